//! Reading everything back at a restart.

use anyhow::{Context, Result, ensure};
use coreflow_core::document::EntityType;
use coreflow_core::keys::DocKey;
use coreflow_pipeline::packing::{Guessed, Stored, unpack_correction};
use coreflow_pipeline::record::{Entry, Label, Update};
use coreflow_pipeline::registry::{EntityId, Memory, Remembered};
use hashbrown::HashMap;
use rusqlite::Connection;

use crate::checksum::{Checksum, Visit, scan};
use crate::log::each_entity;
use crate::sql::{count, first};
use crate::store::{Reuse, Store};

impl Store {
    /// Sends each ruling and document, with as much of the work on it as still holds.
    pub fn replay(&self, send: &mut dyn FnMut(Stored)) -> Result<()> {
        self.view.read(|database| {
            replay_documents(database, self.reuse, send)?;
            replay_rulings(database, send)
        })
    }

    /// The table as consumers last saw it. Labels are left out where cached records have them too,
    /// so [`recall_labels`](Self::recall_labels) must follow.
    pub fn memory(&self) -> Result<Memory> {
        self.view.read(|database| {
            let (epoch, last_entity) = (count(database, "epoch")?, count(database, "last_entity")?);
            let logged =
                database.query_row("SELECT max(epoch) FROM epochs", [], first::<Option<i64>>)?;
            ensure!(logged.unwrap_or(0) as u64 == epoch, "it is damaged: its epochs do not agree");
            let mut memory = Memory::new(epoch, last_entity);
            let mut unseen = HashMap::<u64, i64>::new();
            each_entity(database, |entity, heading, chains| {
                memory.add_entity(entity, heading);
                unseen.insert(entity.0, chains);
                Ok(())
            })?;
            let mut select = database.prepare("SELECT watch, event ->> 'doc' FROM alerts")?;
            for alert in select.query_map([], |row| row.try_into())? {
                let (watch, doc): (String, String) = alert.context("it is damaged")?;
                memory.add_alert(&watch, DocKey::of(&doc));
            }
            let (mut entities, mut labels) = (Vec::new(), Vec::new());
            let needs_labels = self.reuse != Reuse::Records;
            scan(database, |item| {
                match item {
                    Visit::Chain(_, chain) => {
                        *unseen.entry(chain.entity).or_default() -= 1;
                        entities.push(EntityId(chain.entity));
                        if needs_labels {
                            labels.push(label(
                                chain.id,
                                chain.entity_type,
                                chain.name,
                                chain.mentions,
                            )?);
                        }
                    }
                    Visit::Document(document, _) => {
                        let entities = entities.drain(..).collect();
                        let labels = needs_labels.then(|| labels.drain(..).collect());
                        let remembered = Remembered { id: document.id.into(), entities, labels };
                        memory.add_document(DocKey::of(document.id), remembered);
                    }
                }
                Ok(())
            })?;
            let agree = unseen.iter().all(|(&id, &chains)| chains == 0 && id <= last_entity);
            ensure!(agree, "it is damaged: its chains and entities do not agree");
            Ok(memory)
        })
    }

    /// Adds the labels of the documents that have not come back as they were, such as expired ones.
    pub fn recall_labels(&self, memory: &mut Memory, restored: &[Update]) -> Result<()> {
        self.view.read(|database| {
            let mut select = database.prepare(
                "SELECT chains.id, type, name, mentions FROM documents JOIN chains ON document = slot
                 WHERE key = ? ORDER BY position",
            )?;
            for Update { key, entry, packed, .. } in restored {
                let Some(old) = memory.document_mut(*key).filter(|old| old.labels.is_none()) else { continue };
                let has_as_many = matches!(entry, Entry::Document(new) if new.chains.len() == old.entities.len());
                if has_as_many && packed.is_none() {
                    continue;
                }
                let labels = select.query_and_then([key.bytes()], |row| {
                    let text = |column| anyhow::Ok(row.get_ref(column)?.as_str()?);
                    label(text(0)?, text(1)?, text(2)?, row.get_ref(3)?.as_str_or_null()?)
                })?;
                old.labels = Some(labels.collect::<Result<_>>()?);
            }
            Ok(())
        })
    }
}

fn label(id: &str, entity_type: &str, name: &str, mentions: Option<&str>) -> Result<Label> {
    let mentions: Option<Vec<_>> =
        mentions.map(serde_json::from_str).transpose().context("it is damaged")?;
    Ok(Label::new(id, &EntityType::parse(entity_type), name, &mentions.unwrap_or_default()))
}

fn replay_documents(
    database: &Connection,
    reuse: Reuse,
    send: &mut dyn FnMut(Stored),
) -> Result<()> {
    let mut select_body = database.prepare("SELECT body, guessed FROM bodies WHERE slot = ?")?;
    let mut select = database.prepare(
        "SELECT slot, time, iif(?, record, NULL), records.slot IS NOT NULL
         FROM documents LEFT JOIN records USING (slot) ORDER BY slot",
    )?;
    let mut rows = select.query([reuse == Reuse::Records])?;
    let mut documents = 0;
    while let Some(row) = rows.next()? {
        let (slot, time, record, was_read_alone): (i64, _, _, bool) = row.try_into()?;
        documents += 1;
        if let Some(record) = record {
            send(Stored::Record { record, time });
            continue;
        }
        let body = select_body.query_row([slot], |row| Ok((row.get(0)?, Guessed(row.get(1)?))));
        let (body, guessed) = body.context("it is damaged: a document's text is missing")?;
        send(if reuse == Reuse::Chains && was_read_alone {
            Stored::Annotated { body, guessed, time }
        } else {
            Stored::Body { body, guessed, time }
        });
    }
    ensure!(documents == count(database, "documents")?, "it is damaged: documents are missing");
    Ok(())
}

fn replay_rulings(database: &Connection, send: &mut dyn FnMut(Stored)) -> Result<()> {
    let mut select = database.prepare("SELECT kind, ruling, checksum FROM rulings")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let (kind, json) = (row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str()?);
        let is_whole = Checksum::of_ruling(kind, json) == row.get::<_, i64>(2)?;
        ensure!(is_whole, "it is damaged: a ruling fails its checksum");
        send(Stored::Correction(unpack_correction(json).context("it is damaged")?));
    }
    Ok(())
}
