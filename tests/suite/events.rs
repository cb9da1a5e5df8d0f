//! What the events say as documents come, change and go.

use serde_json::{Value, json};

use crate::consumer::{delete, document, step_through};
use crate::support::{coreflow, json_lines};

fn bank(id: &str, names: &str) -> String {
    document(id, &format!("raised its lending rate in {id}"), &[("ORG", names)])
}

/// The events of the last line, without their confidences.
fn last_epoch(lines: &[String]) -> Vec<Value> {
    let mut events = json_lines(&coreflow(&["run", "--epoch-docs", "1"], lines.join("\n")).ok());
    events.retain(|event| event["epoch"] == lines.len());
    events.iter_mut().for_each(|event| drop(event.as_object_mut().unwrap().remove("confidence")));
    events
}

#[test]
fn a_first_document_announces_and_assigns() {
    assert_eq!(
        last_epoch(&[bank("a", "Kestrel Bank")]),
        [
            json!({"event": "entity", "epoch": 1, "entity": "e1", "type": "ORG", "name": "Kestrel Bank"}),
            json!({"event": "assign", "epoch": 1, "doc": "a", "chain": "c1", "entity": "e1", "type": "ORG", "name": "Kestrel Bank"}),
            json!({"event": "epoch", "epoch": 1, "lines": 1}),
        ]
    );
}

#[test]
fn repeating_a_line_or_deleting_an_unknown_id_changes_nothing() {
    for line in [bank("a", "Kestrel Bank"), delete("unknown")] {
        let events = last_epoch(&[bank("a", "Kestrel Bank"), line]);
        assert_eq!(events, [json!({"event": "epoch", "epoch": 2, "lines": 2})]);
    }
}

#[test]
fn an_alias_merges_and_its_deletion_splits() {
    let mut lines = vec![
        bank("a", "Kestrel Harbour Bank"),
        bank("b", "Kestrel Harbour Bank"),
        bank("c", "Osprey Credit"),
        bank("d", "Kestrel Harbour Bank|Osprey Credit"),
    ];
    let merge = json!({"event": "merge", "epoch": 4, "entity": "e2", "into": "e1"});
    assert!(last_epoch(&lines).contains(&merge));
    lines.push(delete("d"));
    let events = last_epoch(&lines);
    assert!(events.contains(&json!({"event": "retract", "epoch": 5, "doc": "d", "chain": "c1"})));
    assert!(events.contains(&json!({"event": "split", "epoch": 5, "entity": "e3", "from": "e1"})));
    let assigned: Vec<_> = events.iter().filter(|event| event["event"] == "assign").collect();
    assert!(matches!(assigned[..], [only] if only["doc"] == "c" && only["entity"] == "e3"));
}

#[test]
fn an_entity_outlives_its_first_document() {
    let states = step_through(&[bank("a", "Kestrel Bank"), bank("b", "Kestrel Bank"), delete("a")]);
    assert_eq!(states[2].entity("b", "c1"), states[0].entity("a", "c1"));
}

#[test]
fn a_correction_keeps_the_id_and_another_name_does_not() {
    let states = step_through(&[
        bank("a", "Kestrl Bank"),
        bank("a", "Kestrel Bank"),
        bank("a", "Osprey Credit"),
    ]);
    let ids: Vec<_> = states.iter().map(|state| state.entity("a", "c1")).collect();
    assert_eq!(ids, ["e1", "e1", "e2"]);
    assert_eq!(states[1].names["e1"], "Kestrel Bank");
}

#[test]
fn the_last_line_of_an_id_wins_within_an_epoch() {
    let lines = [
        bank("a", "Osprey Credit"),
        delete("a"),
        bank("a", "Kestrel Bank"),
        bank("b", "Osprey Credit"),
        delete("b"),
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, lines.join("\n")).unwrap();
    let events =
        json_lines(&coreflow(&["run", "--workers", "3", file.path().to_str().unwrap()], "").ok());
    let names: Vec<_> = events.iter().filter_map(|event| event["name"].as_str()).collect();
    assert_eq!(names, ["Kestrel Bank", "Kestrel Bank"]);
}

#[test]
fn mention_offsets_count_code_points() {
    let line = r#"{"id":"a","lang":"ru","text":"Да: Вера Брежник","chains":[{"id":"c","type":"PER","mentions":[{"text":"Вера Брежник"}]}]}"#;
    let events = json_lines(&coreflow(&["run", "--mentions"], line).ok());
    assert_eq!(events[1]["mentions"], json!([[4, 16]]));
}

#[test]
fn the_list_for_people_has_no_places() {
    let line = crate::consumer::document("a", "met", &[("PER", "Ida Holm"), ("LOC", "Ostravia")]);
    let listed = coreflow(&["run", "--format", "entities"], line).ok();
    assert!(listed.contains("Ida Holm") && !listed.contains("Ostravia"), "{listed}");
}
