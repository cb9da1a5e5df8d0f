//! Events as dicts, with the fields that the command prints.

use coreflow::Event;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

/// Sets fields of a dict. Each name is made into a Python string only once.
macro_rules! set {
    ($dict:ident; $($name:literal: $value:expr),*) => {{
        $($dict.set_item(intern!($dict.py(), $name), $value)?;)*
    }};
}

/// As `set`, for the options that have a value.
macro_rules! set_some {
    ($dict:ident; $($name:literal: $value:expr),*) => {{
        $(if let Some(value) = $value { set!($dict; $name: value) })*
    }};
}

/// `events` are whole epochs, each ended by the event that has its number.
pub fn to_list<'py>(py: Python<'py>, events: &[Event]) -> PyResult<Bound<'py, PyList>> {
    let list = PyList::empty(py);
    for events in events.split_inclusive(|event| matches!(event, Event::Epoch { .. })) {
        let epoch = if let Some(Event::Epoch { epoch, .. }) = events.last() { *epoch } else { 0 };
        for event in events {
            list.append(to_dict(py, event, epoch)?)?;
        }
    }
    Ok(list)
}

fn to_dict<'py>(py: Python<'py>, event: &Event, epoch: u64) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    match event {
        Event::Assign {
            doc,
            chain,
            entity,
            entity_type,
            name,
            confidence,
            watch,
            known,
            mentions,
            ..
        } => {
            set!(dict; "event": "assign", "epoch": epoch, "doc": doc, "chain": chain);
            set!(dict; "entity": entity, "type": entity_type, "name": name);
            set!(dict; "confidence": rounded(*confidence));
            set_some!(dict; "watch": watch, "known": known);
            set_some!(dict; "mentions": Some(mentions).filter(|spans| !spans.is_empty()));
        }
        Event::Retract { doc, chain, .. } => {
            set!(dict; "event": "retract", "epoch": epoch, "doc": doc, "chain": chain);
        }
        Event::Entity { entity, entity_type, name, watch, known, latin, .. } => {
            set!(dict; "event": "entity", "epoch": epoch, "entity": entity);
            set!(dict; "type": entity_type, "name": name);
            set_some!(dict; "latin": latin, "watch": watch, "known": known);
        }
        Event::Merge { entity, into, .. } => {
            set!(dict; "event": "merge", "epoch": epoch, "entity": entity, "into": into);
        }
        Event::Split { entity, from, .. } => {
            set!(dict; "event": "split", "epoch": epoch, "entity": entity, "from": from);
        }
        Event::Alert {
            watch,
            doc,
            chain,
            entity,
            name,
            score,
            matched,
            reason,
            sentence,
            title,
            url,
            source,
            date,
            late,
            ..
        } => {
            set!(dict; "event": "alert", "epoch": epoch, "watch": watch, "doc": doc);
            set!(dict; "chain": chain, "entity": entity, "name": name);
            set!(dict; "score": rounded(*score), "matched": matched, "reason": reason);
            set!(dict; "sentence": sentence);
            set!(dict; "title": title, "url": url, "source": source, "date": date);
            set_some!(dict; "late": late.then_some(true));
        }
        Event::Epoch { lines, .. } => set!(dict; "event": "epoch", "epoch": epoch, "lines": lines),
        Event::Rejected { line, cause, .. } => {
            set!(dict; "event": "rejected", "line": line, "cause": cause);
        }
        _ => unreachable!("every event of this build is listed"),
    }
    Ok(dict)
}

/// Shares are counted in thousandths; widened as it is, 0.93 would read 0.9300000071525574.
pub fn rounded(share: f32) -> f64 {
    (f64::from(share) * 1000.0).round() / 1000.0
}
