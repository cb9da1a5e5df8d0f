//! Closing an epoch: the registry takes it, the store keeps it, and only then is it told.

use std::io::Write;

use anyhow::{Context, Result};
use coreflow_pipeline::registry::{Changes, Event, Registry, Settled};
use coreflow_pipeline::retention::Advance;
use coreflow_store::{Draft, Store};

pub struct Committer {
    pub registry: Registry,
    pub store: Option<Store>,
}

impl Committer {
    /// Writes the epoch's events, if they are wanted.
    pub fn close(
        &mut self,
        changes: Changes,
        advance: Advance,
        lines: u64,
        out: Option<&mut dyn Write>,
    ) -> Result<Settled> {
        let Some(out) = out else { return self.close_with(changes, advance, lines, &mut |_| {}) };
        let mut written = Ok(());
        let settled = if let Some(store) = &mut self.store {
            let (draft, settled) =
                Draft::close(&mut self.registry, changes, advance, lines, &mut |_| {});
            store.commit(&draft)?;
            written = out.write_all(&draft.events);
            settled
        } else {
            // An event is written in many small pieces, which are cheaper to gather here.
            let mut events = Vec::new();
            self.registry.close(changes, lines, &mut |event| {
                if written.is_err() {
                    return;
                }
                written = event.write(&mut events);
                if events.len() >= 1 << 16 || matches!(event, Event::Epoch { .. }) {
                    written = out.write_all(&events);
                    events.clear();
                }
            })
        };
        written.and_then(|()| out.flush()).context("cannot write the events")?;
        Ok(settled)
    }

    /// `observe` sees the events before they are stored. They hold only if this succeeds.
    pub fn close_with(
        &mut self,
        changes: Changes,
        advance: Advance,
        lines: u64,
        observe: &mut dyn FnMut(&Event),
    ) -> Result<Settled> {
        let Some(store) = &mut self.store else {
            return Ok(self.registry.close(changes, lines, &mut |event| observe(&event)));
        };
        let (draft, settled) = Draft::close(&mut self.registry, changes, advance, lines, observe);
        store.commit(&draft)?;
        Ok(settled)
    }
}
