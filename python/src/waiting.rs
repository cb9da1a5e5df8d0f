//! Waiting for another thread without the GIL, and without missing Ctrl-C.

use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};
use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

create_exception!(coreflow, Error, PyException, "coreflow cannot start, go on or answer.");

/// Python only notes a signal; its handler runs when the waiting thread asks.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

pub type Reply<Value> = Receiver<anyhow::Result<Value>>;

/// After an interrupt the other thread goes on, and its reply is dropped.
pub fn wait<Value: Send>(py: Python<'_>, reply: &Reply<Value>) -> PyResult<Value> {
    loop {
        match py.detach(|| reply.recv_timeout(SIGNAL_INTERVAL)) {
            Ok(result) => return result.map_err(|error| Error::new_err(format!("{error:#}"))),
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::new_err("the engine has stopped"));
            }
        }
    }
}

pub fn in_background<Value: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce() -> anyhow::Result<Value> + Send + 'static,
) -> PyResult<Value> {
    let (sender, reply) = bounded(1);
    std::thread::Builder::new().spawn(move || drop(sender.send(job())))?;
    wait(py, &reply)
}
