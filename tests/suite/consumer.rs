//! A program on the other end of the pipe: it rebuilds the table from events, and checks as it
//! goes that they keep the contract.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::{coreflow, json_lines};

pub type Chain = (String, String);
pub type Partition = BTreeSet<BTreeSet<Chain>>;

#[derive(Clone, Default)]
pub struct Consumer {
    pub table: BTreeMap<Chain, String>,
    pub types: BTreeMap<Chain, String>,
    pub mentions: BTreeMap<Chain, Value>,
    /// Display names, by entity.
    pub names: BTreeMap<String, String>,
    /// The ids of known entities, by entity.
    pub known: BTreeMap<String, String>,
    /// Watched id and document.
    pub alerts: BTreeSet<(String, String)>,
    pub lines: u64,
    pub epoch: u64,
    ended: BTreeSet<String>,
    live: BTreeSet<String>,
}

fn text(event: &Value, field: &str) -> String {
    event[field].as_str().unwrap_or_else(|| panic!("no {field} in {event}")).to_owned()
}

impl Consumer {
    /// Takes an event, and says whether it closed an epoch.
    pub fn take(&mut self, event: &Value) -> bool {
        match text(event, "event").as_str() {
            "assign" => {
                let (chain, entity) =
                    ((text(event, "doc"), text(event, "chain")), text(event, "entity"));
                assert!(self.names.contains_key(&entity), "not announced: {event}");
                assert!(!self.ended.contains(&entity), "id reused: {event}");
                self.types.insert(chain.clone(), text(event, "type"));
                self.mentions.insert(chain.clone(), event["mentions"].clone());
                self.table.insert(chain, entity);
            }
            "retract" => {
                let chain = (text(event, "doc"), text(event, "chain"));
                self.mentions.remove(&chain);
                let known = self.table.remove(&chain);
                assert!(known.is_some(), "never assigned: {event}");
            }
            "entity" => {
                let entity = text(event, "entity");
                self.known.remove(&entity);
                self.known.extend(event["known"].as_str().map(|id| (entity.clone(), id.into())));
                self.names.insert(entity, text(event, "name"));
            }
            "alert" => {
                let is_first = self.alerts.insert((text(event, "watch"), text(event, "doc")));
                assert!(is_first, "an alert came twice: {event}");
                assert_eq!(
                    self.entity(&text(event, "doc"), &text(event, "chain")),
                    event["entity"]
                );
            }
            "merge" => {
                assert!(self.live.contains(&text(event, "entity")), "not live: {event}");
                self.ended.insert(text(event, "entity"));
            }
            "split" => assert!(self.live.contains(&text(event, "from")), "not live: {event}"),
            "snapshot" => self.table.clear(),
            "epoch" => {
                let live: BTreeSet<_> = self.table.values().cloned().collect();
                assert!(live.is_disjoint(&self.ended), "a merged entity still has chains: {event}");
                self.ended.extend(self.live.difference(&live).cloned());
                self.live = live;
                let epoch = event["epoch"].as_u64().unwrap();
                assert!(epoch > self.epoch, "an epoch came twice: {event}");
                self.epoch = epoch;
                self.lines = event["lines"].as_u64().unwrap();
                return true;
            }
            other => panic!("unknown event {other}"),
        }
        false
    }

    pub fn read(&mut self, output: &str) {
        for event in json_lines(output) {
            self.take(&event);
        }
    }

    pub fn entities(&self) -> BTreeMap<&str, BTreeSet<Chain>> {
        let mut entities = BTreeMap::<_, BTreeSet<_>>::new();
        for (chain, entity) in &self.table {
            entities.entry(entity.as_str()).or_default().insert(chain.clone());
        }
        entities
    }

    pub fn partition(&self) -> Partition {
        self.entities().into_values().collect()
    }

    /// The chains of each known entity, which must be one entity.
    pub fn known_chains(&self) -> BTreeMap<&str, BTreeSet<Chain>> {
        let mut known = BTreeMap::new();
        for (entity, chains) in self.entities() {
            let Some(id) = self.known.get(entity) else { continue };
            assert!(known.insert(id.as_str(), chains).is_none(), "{id} is two entities");
        }
        known
    }

    pub fn entity(&self, doc: &str, chain: &str) -> &str {
        &self.table[&(doc.to_owned(), chain.to_owned())]
    }
}

/// The consumer's state after each epoch of an output.
pub fn epochs(output: &str) -> Vec<Consumer> {
    let mut consumer = Consumer::default();
    let events = json_lines(output);
    let mut states = Vec::new();
    for event in &events {
        if consumer.take(event) {
            states.push(consumer.clone());
        }
    }
    states
}

/// Runs lines through the binary, one an epoch.
pub fn step_through(lines: &[String]) -> Vec<Consumer> {
    epochs(&coreflow(&["run", "--epoch-docs", "1"], lines.join("\n")).ok())
}

pub fn from_scratch(args: &[&str], lines: &[String]) -> Consumer {
    epochs(&coreflow(&[&["batch"], args].concat(), lines.join("\n")).ok()).pop().unwrap()
}

/// An English document whose chains `c1`, `c2`, … have these types and names, `|` between names.
pub fn document(id: &str, about: &str, chains: &[(&str, &str)]) -> String {
    let names: Vec<_> = chains.iter().flat_map(|(_, names)| names.split('|')).collect();
    let text = format!("{} {about}.", names.join(", "));
    let chains = chains.iter().zip(1..).map(|((entity_type, names), number)| {
        let mentions: Vec<_> =
            names.split('|').map(|name| serde_json::json!({"text": name})).collect();
        serde_json::json!({"id": format!("c{number}"), "type": entity_type, "mentions": mentions})
    });
    let chains: Vec<_> = chains.collect();
    serde_json::json!({"id": id, "lang": "en", "text": text, "chains": chains}).to_string()
}

pub fn delete(id: &str) -> String {
    serde_json::json!({"id": id, "delete": true}).to_string()
}

/// `verdict` is `same` or `different`.
pub fn ruling(id: &str, verdict: &str, chains: &[(&str, &str)]) -> String {
    let chains: Vec<_> =
        chains.iter().map(|(doc, chain)| serde_json::json!({"doc": doc, "chain": chain})).collect();
    serde_json::json!({"id": id, verdict: chains}).to_string()
}
