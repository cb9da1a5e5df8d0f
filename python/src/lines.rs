//! Python's objects as lines of input. `json.dumps` is slower, and writes NaN, which is no JSON.

use pyo3::exceptions::{PyUnicodeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

/// The engine's own limit, which also stops an object that holds itself.
const NESTING: usize = 512;

/// The line's JSON, or why it has none.
pub type Line = Result<Vec<u8>, String>;

/// A string or bytes are taken to be JSON already.
pub fn line_of(value: &Bound<'_, PyAny>) -> PyResult<Line> {
    let mut json = Vec::new();
    let written = if let Ok(bytes) = value.cast::<PyBytes>() {
        return Ok(Ok(bytes.as_bytes().trim_ascii().into()));
    } else if let Ok(text) = value.cast::<PyString>() {
        text.to_str().map(|text| json.extend_from_slice(text.trim_ascii().as_bytes()))
    } else {
        write(value, 0, &mut json)
    };
    match written {
        Ok(()) => Ok(Ok(json)),
        Err(error) if error.is_instance_of::<PyUnicodeError>(value.py()) => {
            Ok(Err(format!("a text is not valid Unicode: {}", error.value(value.py()))))
        }
        Err(error) if error.is_instance_of::<PyValueError>(value.py()) => {
            Ok(Err(error.value(value.py()).to_string()))
        }
        Err(error) => Err(error),
    }
}

fn write(value: &Bound<'_, PyAny>, depth: usize, json: &mut Vec<u8>) -> PyResult<()> {
    static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

    if depth > NESTING {
        return Err(PyValueError::new_err(format!("nested deeper than the limit of {NESTING}")));
    }
    let written = if let Ok(text) = value.cast::<PyString>() {
        serde_json::to_writer(json, text.to_str()?)
    } else if let Ok(flag) = value.cast::<PyBool>() {
        serde_json::to_writer(json, &flag.is_true())
    } else if value.is_instance_of::<PyInt>() {
        let Ok(number) = value.extract::<i64>() else {
            json.extend_from_slice(value.str()?.to_str()?.as_bytes());
            return Ok(());
        };
        serde_json::to_writer(json, &number)
    } else if let Ok(fields) = value.cast::<PyDict>() {
        return write_object(fields, depth, json);
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        return write_list(value, depth, json);
    } else if let Ok(number) = value.cast::<PyFloat>() {
        // NaN, which stands for a missing value in a DataFrame, becomes null.
        serde_json::to_writer(json, &number.value())
    } else if value.is_none() {
        serde_json::to_writer(json, &())
    } else {
        let plain = PLAIN.import(value.py(), "coreflow._values", "plain")?.call1((value,))?;
        return write(&plain, depth + 1, json);
    };
    written.map_err(|error| PyValueError::new_err(error.to_string()))
}

fn write_object(fields: &Bound<'_, PyDict>, depth: usize, json: &mut Vec<u8>) -> PyResult<()> {
    json.push(b'{');
    for (index, (name, value)) in fields.iter().enumerate() {
        json.extend((index > 0).then_some(b','));
        write(name.str()?.as_any(), depth, json)?;
        json.push(b':');
        write(&value, depth + 1, json)?;
    }
    json.push(b'}');
    Ok(())
}

fn write_list(items: &Bound<'_, PyAny>, depth: usize, json: &mut Vec<u8>) -> PyResult<()> {
    json.push(b'[');
    for (index, item) in items.try_iter()?.enumerate() {
        json.extend((index > 0).then_some(b','));
        write(&item?, depth + 1, json)?;
    }
    json.push(b']');
    Ok(())
}
