//! Ending a run on a signal.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use coreflow_engine::Intake;
use signal_hook::consts::{SIGXFSZ, TERM_SIGNALS};

use super::output;

/// How often a run that is ending checks that its output is still read.
const GRACE: Duration = Duration::from_millis(500);

/// A write past `ulimit -f` then fails with an error, where the signal would kill without a word.
pub fn survive_file_size_limit() -> Result<()> {
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    Ok(())
}

/// Whether a signal has asked the run to end.
pub struct Signalled(Arc<AtomicBool>);

impl Signalled {
    /// The first signal finishes the open epoch, unless nothing reads its events. A second one ends
    /// the process at once.
    pub fn watch(intake: Intake, temporary: Option<PathBuf>) -> Result<Self> {
        let signalled = Arc::new(AtomicBool::new(false));
        for &signal in TERM_SIGNALS {
            signal_hook::flag::register_conditional_shutdown(signal, 1, signalled.clone())?;
            signal_hook::flag::register(signal, signalled.clone())?;
        }
        let mut signals = signal_hook::iterator::Signals::new(TERM_SIGNALS)?;
        thread::spawn(move || {
            signals.forever().next();
            intake.end();
            let stall = loop {
                thread::sleep(GRACE);
                if let Some(stall) = output::stall() {
                    break stall;
                }
            };
            let finished = intake.finished();
            // It may be stderr that is stalled.
            thread::spawn(move || {
                eprintln!("coreflow: stopped by a signal after {finished}; {stall}")
            });
            thread::sleep(GRACE);
            let _ = temporary.map(std::fs::remove_dir_all);
            signal_hook::low_level::exit(1);
        });
        Ok(Self(signalled))
    }

    pub fn get(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
