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
    /// Those that rest on an entity, and so on how sure its chain was at the time.
    pub alerts_by_entity: BTreeSet<(String, String)>,
    pub lines: u64,
    pub epoch: u64,
    /// The alerts whose document has changed since, and so may be another under the same id.
    withdrawn: BTreeSet<(String, String)>,
    /// Each with its chains, as of its last epoch.
    ended: BTreeMap<String, BTreeSet<Chain>>,
    live: BTreeMap<String, BTreeSet<Chain>>,
}

fn text(event: &Value, field: &str) -> String {
    event[field].as_str().unwrap_or_else(|| panic!("no {field} in {event}")).to_owned()
}

impl Consumer {
    /// Takes an event, and says whether it closed an epoch.
    pub fn take(&mut self, event: &Value) -> bool {
        if let (Some(doc), false) = (event["doc"].as_str(), event["event"] == "alert") {
            self.withdrawn.extend(self.alerts.iter().filter(|alert| alert.1 == doc).cloned());
        }
        match text(event, "event").as_str() {
            "assign" => {
                let (chain, entity) =
                    ((text(event, "doc"), text(event, "chain")), text(event, "entity"));
                assert!(self.names.contains_key(&entity), "not announced: {event}");
                // An id that has ended may only return to an entity with some of its own chains.
                if self.ended.get(&entity).is_some_and(|own| own.contains(&chain)) {
                    self.ended.remove(&entity);
                }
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
                let alert = (text(event, "watch"), text(event, "doc"));
                let is_first = self.alerts.insert(alert.clone());
                assert!(is_first || self.withdrawn.remove(&alert), "an alert came twice: {event}");
                self.alerts_by_entity.extend((event["reason"] == "entity").then(|| alert.clone()));
                if let Some(chain) = event["chain"].as_str() {
                    assert_eq!(self.entity(&alert.1, chain), event["entity"]);
                }
            }
            "merge" => {
                let merged = self.live.remove_entry(&text(event, "entity"));
                self.ended.extend([merged.unwrap_or_else(|| panic!("not live: {event}"))]);
            }
            "split" => assert!(
                self.live.contains_key(&text(event, "from"))
                    || self.ended.contains_key(&text(event, "from")),
                "not live: {event}"
            ),
            "snapshot" => self.table.clear(),
            "epoch" => {
                let live = self.entities().into_iter().map(|(id, chains)| (id.to_owned(), chains));
                let live: BTreeMap<_, _> = live.collect();
                assert!(!live.keys().any(|id| self.ended.contains_key(id)), "id reused: {event}");
                let before = std::mem::replace(&mut self.live, live);
                self.ended.extend(before.into_iter().filter(|(id, _)| !self.live.contains_key(id)));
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
