//! `coreflow._native`: the engine, the questions and the command, for the Python package.

mod engine;
mod events;
mod lines;
mod table;
mod waiting;

use std::ffi::OsString;

use pyo3::prelude::*;

use self::engine::Engine;
use self::waiting::{Error, in_background};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the command line, and gives its exit status.
#[pyfunction]
fn main(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| coreflow::cli::run(args))
}

/// The JSON that `search`, `show` or `explain` prints with these arguments.
#[pyfunction]
fn ask(py: Python<'_>, args: Vec<OsString>) -> PyResult<String> {
    in_background(py, move || coreflow::cli::bindings::answer(args))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("Error", module.py().get_type::<Error>())?;
    module.add_class::<Engine>()?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(ask, module)?)
}
