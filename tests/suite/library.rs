//! The public `Engine`, as another program uses it.

use std::time::Duration;

use coreflow::{Config, Engine, Event};
use serde_json::{Value, json};

use crate::support::coreflow;

fn document(id: impl ToString, name: &str) -> Value {
    let mention = json!({"start": 0, "end": name.chars().count()});
    let chain = json!({"id": "c1", "type": "PER", "mentions": [mention]});
    json!({"id": id.to_string(), "text": format!("{name} spoke."), "chains": [chain]})
}

fn start(configure: impl FnOnce(&mut Config)) -> Engine {
    let mut config = Config::default();
    configure(&mut config);
    Engine::start(config).unwrap()
}

fn resolve(engine: &mut Engine, lines: impl IntoIterator<Item = Value>) -> Vec<Event> {
    lines.into_iter().for_each(|line| engine.push(line.to_string()).unwrap());
    engine.events().unwrap()
}

#[test]
fn the_events_are_the_commands() {
    let mut cited = document("a", "Ann Roe");
    (cited["date"], cited["url"]) = (json!("2026-03-02"), json!("https://example.org/a"));
    let lines = [
        json!({"id": "k1", "known": {"type": "PER", "name": "Ann Roe", "watch": true}}),
        cited,
        document("b", "Антон Брежник"),
        document("c", "Li Na"),
        json!({"id": "r", "same": [{"doc": "b", "chain": "c1"}, {"doc": "c", "chain": "c1"}]}),
        json!({"id": "r", "delete": true}),
        json!({"id": "c", "delete": true}),
    ];
    let feed: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let printed = coreflow(&["run", "--epoch-docs", "1", "--mentions"], feed).ok();
    for field in ["\"alert\"", "\"merge\"", "\"split\"", "\"latin\"", "\"known\"", "\"mentions\""] {
        assert!(printed.contains(field), "{field} in {printed}");
    }
    let printed: Vec<Event> =
        printed.lines().map(|event| serde_json::from_str(event).unwrap()).collect();
    let mut engine = start(|config| config.mentions = true);
    assert_eq!(lines.map(|line| resolve(&mut engine, [line])).concat(), printed);
}

#[test]
fn old_documents_expire_over_many_epochs() {
    let mut engine = start(|config| config.retain = Some(Duration::from_secs(10 * 86_400)));
    let hourly = (0..3_000).map(|hour| {
        let mut line = document(hour, "Ann Roe");
        line["date"] = json!(1_700_000_000 + hour * 3_600);
        line
    });
    let events = resolve(&mut engine, hourly);
    let mut live = std::collections::HashSet::new();
    for event in &events {
        match event {
            Event::Assign { doc, .. } => _ = live.insert(doc.as_str()),
            Event::Retract { doc, .. } => _ = live.remove(doc.as_str()),
            _ => {}
        }
    }
    assert!(live.contains("2999") && !live.contains("1500"), "{}", live.len());
    assert!(matches!(events.last(), Some(Event::Epoch { lines: 3_000, .. })));
}

#[test]
fn a_dropped_engine_frees_its_folder_and_the_next_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    for id in ["a", "b"] {
        let mut engine = start(|config| config.state = Some(folder.path().into()));
        let events = resolve(&mut engine, [document(id, "Ann Roe")]);
        let is_assigned = |event: &Event| matches!(event, Event::Assign { doc, entity, .. } if doc == id && entity == "e1");
        assert!(events.iter().any(is_assigned), "{events:?}");
        assert_eq!(events.iter().any(|event| matches!(event, Event::Entity { .. })), id == "a");
    }
}

#[test]
fn bad_lines_are_events_and_missing_bodies_are_warnings() {
    let mut engine = start(|_| {});
    let events = resolve(&mut engine, [json!({"title": "talks"}), json!({"id": "b"})]);
    assert!(
        matches!(&events[0], Event::Rejected { line: 2, cause, .. } if cause.contains("no text"))
    );
    assert!(engine.warnings()[0].contains("line:1: no body was found"));
    assert!(engine.events().unwrap().is_empty() && engine.warnings().is_empty());
}
