//! Reading everything back at a restart.

use anyhow::{Context, Result, ensure};
use hashbrown::HashMap;
use rusqlite::Connection;

use super::{Guessed, Store, Stored, count};
use coreflow_core::document::EntityType;
use coreflow_core::keys::DocKey;
use coreflow_pipeline::packing::unpack_correction;
use coreflow_pipeline::record::Label;
use coreflow_pipeline::registry::{EntityId, Memory, Remembered};

impl Store {
    /// Sends each ruling and document: its cached record if that is still good, else its body.
    pub fn replay(&self, send: &mut dyn FnMut(Stored)) -> Result<()> {
        let outdated = self.is_outdated()?;
        self.view.read(|database| {
            let mut body = database.prepare("SELECT body, guessed FROM bodies WHERE slot = ?")?;
            let mut select = database.prepare(
                "SELECT slot, time, iif(?, NULL, record)
                 FROM documents LEFT JOIN records USING (slot) ORDER BY slot",
            )?;
            let mut rows = select.query([outdated])?;
            let mut documents = 0;
            while let Some(row) = rows.next()? {
                let time = row.get(1)?;
                send(match row.get(2)? {
                    Some(record) => Stored::Record { record, time },
                    None => body.query_row([row.get::<_, i64>(0)?], |row| {
                        Ok(Stored::Body { body: row.get(0)?, guessed: Guessed(row.get(1)?), time })
                    })?,
                });
                documents += 1;
            }
            ensure!(
                documents == count(database, "documents")?,
                "it is damaged: documents are missing"
            );

            let mut select = database.prepare("SELECT ruling FROM rulings")?;
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                let correction = unpack_correction(row.get_ref(0)?.as_str()?);
                send(Stored::Correction(correction.context("it is damaged")?));
            }
            Ok(())
        })
    }

    /// The table as consumers last saw it.
    pub fn memory(&self) -> Result<Memory> {
        self.view.read(|database| {
            let mut memory =
                Memory::new(count(database, "epoch")?, count(database, "last_entity")?);
            let mut unseen = HashMap::<EntityId, i64>::new();
            let mut select =
                database.prepare("SELECT id, type, name, watch, chains FROM entities")?;
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                let (entity_type, name) = (row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_str()?);
                memory.add_entity(
                    row.get(0)?,
                    entity_type,
                    name,
                    row.get_ref(3)?.as_str_or_null()?,
                );
                unseen.insert(row.get(0)?, row.get(4)?);
            }
            read_documents(database, |key, document| {
                for &entity in &document.entities {
                    *unseen.entry(entity).or_default() -= 1;
                }
                memory.add_document(key, document);
            })?;
            let agree = unseen.values().all(|&chains| chains == 0);
            ensure!(agree, "it is damaged: its chains and entities do not agree");
            Ok(memory)
        })
    }
}

fn read_documents(database: &Connection, mut take: impl FnMut(DocKey, Remembered)) -> Result<()> {
    let mut documents = database.prepare("SELECT slot, id FROM documents ORDER BY slot")?;
    let mut chains = database.prepare(
        "SELECT entity, id, type, name, mentions FROM chains WHERE document = ? ORDER BY position",
    )?;
    let mut documents = documents.query([])?;
    while let Some(document) = documents.next()? {
        let id = document.get_ref(1)?.as_str()?;
        let (mut entities, mut labels) = (Vec::new(), Vec::new());
        let mut rows = chains.query([document.get::<_, i64>(0)?])?;
        while let Some(row) = rows.next()? {
            entities.push(row.get(0)?);

            let mentions = row.get_ref(4)?.as_str_or_null()?.map(serde_json::from_str);
            labels.push(Label {
                id: row.get(1)?,
                entity_type: EntityType::parse(row.get_ref(2)?.as_str()?),
                name: row.get(3)?,
                mentions: mentions.transpose()?.unwrap_or_default(),
            });
        }
        take(
            DocKey::of(id),
            Remembered { id: id.into(), entities: entities.into(), labels: labels.into() },
        );
    }
    Ok(())
}
