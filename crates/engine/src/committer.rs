//! Closing an epoch: the registry takes it, the store keeps it, and only then is it told.

use std::io::Write;

use anyhow::{Context, Result};

use coreflow_pipeline::registry::{Changes, Event, Registry, Settled};
use coreflow_pipeline::retention::Clock;
use coreflow_store::{Draft, Store};

pub struct Committer {
    pub registry: Registry,
    pub store: Option<Store>,
}

impl Committer {
    /// Writes the epoch's events, if they are wanted.
    pub fn close(
        &mut self,
        mut changes: Changes,
        clock: Option<Clock>,
        lines: u64,
        mut out: Option<&mut dyn Write>,
    ) -> Result<Settled> {
        let mut written = Ok(());
        let settled = if let Some(store) = &mut self.store {
            let mut draft = Draft::new(&mut changes.entries, clock);
            let settled = self.registry.close(changes, lines, &mut |event| draft.add(&event));
            store.commit(&draft, &self.registry, &settled)?;
            written = out.as_mut().map_or(Ok(()), |out| out.write_all(&draft.events));
            settled
        } else {
            // An event is written in many small pieces, which are cheaper to gather here.
            let mut events = Vec::new();
            self.registry.close(changes, lines, &mut |event| {
                let Some(out) = out.as_mut().filter(|_| written.is_ok()) else { return };
                written = event.write(&mut events);
                if events.len() >= 1 << 16 || matches!(event, Event::Epoch { .. }) {
                    written = out.write_all(&events);
                    events.clear();
                }
            })
        };
        let flushed = written.and_then(|()| out.map_or(Ok(()), Write::flush));
        flushed.context("cannot write the events")?;
        Ok(settled)
    }
}
