//! Known entities, `ignore` lines and references by name.

use serde_json::{Value, json};

use crate::consumer::{Consumer, delete, document, epochs, from_scratch, ruling, step_through};
use crate::support::{arg, coreflow, json_lines};

pub const SPORT: &str = "striker goal match league stadium coach referee penalty season trophy";
pub const POLITICS: &str = "senator budget vote parliament tax minister election coalition debate";
const MUSIC: &str = "violin concert orchestra symphony opera conductor festival piano choir sonata";

pub fn person(id: &str, name: &str, about: &str) -> String {
    document(id, &format!("{about} in {id}"), &[("PER", name)])
}

pub fn known(id: &str, entity: Value) -> String {
    json!({"id": id, "known": entity}).to_string()
}

fn pinning(id: &str, name: &str, doc: &str) -> String {
    known(id, json!({"type": "PER", "name": name, "chains": [{"doc": doc, "chain": "c1"}]}))
}

fn ignore(id: &str, name: &str) -> String {
    json!({"id": id, "ignore": [name]}).to_string()
}

fn known_id<'a>(state: &'a Consumer, doc: &str) -> Option<&'a str> {
    state.known.get(state.entity(doc, "c1")).map(String::as_str)
}

fn with_table(file: &str, contents: &str, lines: &[String]) -> crate::support::Ran {
    let folder = tempfile::tempdir().unwrap();
    let dataflow = folder.path().join("mine.toml");
    std::fs::write(&dataflow, format!("[knowledge]\nknown = '{file}'\n")).unwrap();
    std::fs::write(folder.path().join(file), contents).unwrap();
    coreflow(&["run", "--dataflow", arg(&dataflow)], lines.join("\n"))
}

#[test]
fn a_known_entity_names_and_unites_its_chains_until_it_is_deleted() {
    let states = step_through(&[
        person("a", "Anton Brezhnik", POLITICS),
        person("b", "Антона Брежника", POLITICS),
        person("c", "Lucia Fenmore", POLITICS),
        person("d", "Vera Brezhnik", POLITICS),
        known("k", json!({"name": "A. I. Brezhnik", "names": ["Anton Brezhnik", "Lucia Fenmore"]})),
        delete("k"),
    ]);
    let entity = states[4].entity("a", "c1");
    assert_eq!(entity, states[3].entity("a", "c1"));
    assert_eq!(states[4].names[entity], "A. I. Brezhnik");
    let ids = ["a", "b", "c", "d"].map(|doc| known_id(&states[4], doc));
    assert_eq!(ids, [Some("k"), Some("k"), Some("k"), None]);
    assert_eq!(states[5].partition(), states[3].partition());
    assert_eq!(known_id(&states[5], "a"), None);
}

#[test]
fn a_surname_follows_its_cluster_into_a_known_entity() {
    let lines = [
        known("k", json!({"type": "PER", "name": "Anton Brezhnik"})),
        person("a", "Anton Brezhnik", POLITICS),
        person("b", "Brezhnik", POLITICS),
    ];
    assert_eq!(known_id(&from_scratch(&[], &lines), "b"), Some("k"));
}

#[test]
fn later_namesakes_go_by_context_and_a_stranger_stays_outside() {
    let name = "Lucia Fenmore";
    let last = step_through(&[
        person("a", name, SPORT),
        pinning("sport", name, "a"),
        known("politics", json!({"type": "PER", "name": name, "about": "senator, tax minister"})),
        person("b", name, "scored a goal for the coach in the league match"),
        person("c", name, POLITICS),
        person("d", name, MUSIC),
    ]);
    let ids = ["a", "b", "c", "d"].map(|doc| known_id(&last[5], doc));
    assert_eq!(ids, [Some("sport"), Some("sport"), Some("politics"), None]);
}

#[test]
fn a_chain_pinned_twice_goes_to_the_lowest_id_in_any_order() {
    let mut lines = [
        pinning("k2", "Lucia Fenmore", "a"),
        person("a", "Anton Brezhnik", SPORT),
        pinning("k1", "Vera Oblonska", "a"),
    ];
    for _ in 0..3 {
        lines.rotate_left(1);
        let ran = coreflow(&["run", "--epoch-docs", "1"], lines.join("\n"));
        assert!(ran.stderr.contains("pinned by both \"k1\" and \"k2\""), "{}", ran.stderr);
        assert_eq!(known_id(&epochs(&ran.ok())[2], "a"), Some("k1"));
    }
}

#[test]
fn a_known_entity_without_a_name_is_rejected() {
    let ran = coreflow(&["run"], known("k", json!({"type": "PER"})));
    assert_eq!(ran.status, 3);
    assert!(ran.stderr.contains("stdin:1: known entity: it needs a \"name\""), "{}", ran.stderr);
}

#[test]
fn a_line_with_a_text_stays_a_document() {
    let line = person("a", "Anton Brezhnik", SPORT).replacen('{', r#"{"known":1,"ignore":2,"#, 1);
    assert_eq!(from_scratch(&[], &[line]).table.len(), 1);
}

#[test]
fn same_brings_a_whole_entity_into_a_known_one_but_never_joins_two() {
    let mut lines = vec![
        person("a", "Anton Brezhnik", POLITICS),
        person("b", "Lucia Fenmore", SPORT),
        person("c", "Lucia Fenmore", SPORT),
        known("k1", json!({"name": "Anton Brezhnik"})),
        ruling("r", "same", &[("a", "c1"), ("b", "c1")]),
    ];
    assert_eq!(known_id(&from_scratch(&[], &lines), "c"), Some("k1"));
    lines.push(known("k2", json!({"name": "Lucia Fenmore"})));
    let ran = coreflow(&["run", "--epoch-docs", "1"], lines.join("\n"));
    assert!(ran.stderr.contains("\"r\" (same) is set aside"), "{}", ran.stderr);
    let last = epochs(&ran.ok()).pop().unwrap();
    assert_eq!(["a", "b", "c"].map(|doc| known_id(&last, doc)), ["k1", "k2", "k2"].map(Some));
}

#[test]
fn the_doubted_chain_moves_unless_it_is_pinned() {
    for (doubted, other) in [("a", "b"), ("b", "a")] {
        let references = json!([
            {"doc": doubted, "chain": "c1", "doubt": true}, {"doc": other, "chain": "c1"}
        ]);
        let mut lines = Vec::from(["a", "b", "c"].map(|id| person(id, "Anton Brezhnik", SPORT)));
        lines.push(json!({"id": "r", "different": references}).to_string());
        let last = from_scratch(&[], &lines);
        assert_eq!(last.entity(other, "c1"), last.entity("c", "c1"));
        assert_ne!(last.entity(doubted, "c1"), last.entity("c", "c1"));

        lines.push(pinning("k", "Anton Brezhnik", doubted));
        let last = from_scratch(&[], &lines);
        let ids = [doubted, other, "c"].map(|doc| known_id(&last, doc));
        assert_eq!(ids, [Some("k"), None, Some("k")]);
    }
}

#[test]
fn a_ruling_follows_its_name_through_an_edit_and_is_told_when_stale() {
    let both = |first, second| document("a", SPORT, &[("PER", first), ("PER", second)]);
    let references =
        json!([{"doc": "a", "chain": "c1", "name": "Anton Brezhnik"}, {"doc": "b", "chain": "c1"}]);
    let lines = [
        both("Anton Brezhnik", "Vera Oblonska"),
        person("b", "Lucia Fenmore", SPORT),
        json!({"id": "r", "same": references}).to_string(),
        both("Vera Oblonska", "Anton Brezhnik"),
        both("Vera Oblonska", "Hugo Marchetti"),
    ];
    let ran = coreflow(&["run", "--epoch-docs", "1"], lines.join("\n"));
    assert!(ran.stderr.contains("\"r\" has a stale reference"), "{}", ran.stderr);
    let states = epochs(&ran.ok());
    assert_eq!(states[3].entity("a", "c2"), states[3].entity("b", "c1"));
    assert_eq!((states[3].partition().len(), states[4].partition().len()), (2, 3));
}

#[test]
fn ignore_leaves_out_every_inflection_but_not_a_pinned_chain() {
    let russian = |id, name| person(id, name, SPORT).replace(r#""en""#, r#""ru""#);
    let states = step_through(&[
        russian("a", "Антон Брежник"),
        ignore("x", "Антон Брежник"),
        russian("b", "Антона Брежника"),
        russian("c", "Вера Брежник"),
        pinning("k", "Anton Brezhnik", "a"),
        delete("x"),
    ]);
    let docs = |state: &Consumer| String::from_iter(state.table.keys().map(|(doc, _)| &**doc));
    assert_eq!(Vec::from_iter(states.iter().map(docs)), ["a", "", "", "c", "ac", "abc"]);
}

#[test]
fn known_entities_and_ignored_names_outlive_a_restart() {
    let state = tempfile::tempdir().unwrap();
    let mut consumer = Consumer::default();
    let mut run = |lines: &[String]| {
        let output = coreflow(&["run", "--state", arg(state.path())], lines.join("\n")).ok();
        consumer.read(&output);
        let mut stored = Consumer::default();
        stored.read(&coreflow(&["run", "--snapshot", "--state", arg(state.path())], "").ok());
        assert_eq!((&stored.table, known_id(&stored, "b")), (&consumer.table, Some("k")));
        consumer.table.len()
    };
    let a = document("a", SPORT, &[("ORG", "Harbour Post"), ("PER", "Anton Brezhnik")]);
    let k = known("k", json!({"name": "Anton Brezhnik"}));
    assert_eq!(run(&[a, person("b", "Anton Brezhnik", SPORT), k]), 3);
    assert_eq!(run(&[ignore("x", "harbour post")]), 2);
    assert_eq!(run(&[]), 2);
    assert_eq!(run(&[delete("x")]), 3);
}

#[test]
fn a_table_gives_many_known_entities_and_a_line_replaces_one() {
    let table = "\u{feff}ID;Name;Names;Watch\r\nQ1;Anton Brezhnik;Kestrel | Tosha Brezh;Yes\r\n\
                 Q2;Vera Oblonska;;\r\nQ1;Hugo Marchetti;;\r\n";
    let lines = [
        person("a", "Kestrel", SPORT),
        person("b", "Hugo Marchetti", SPORT),
        person("c", "Vera Oblonska", SPORT),
        person("d", "Lucia Fenmore", SPORT),
        known("Q2", json!({"name": "Lucia Fenmore"})),
    ];
    let last = epochs(&with_table("people.csv", table, &lines).ok()).pop().unwrap();
    let ids = ["a", "b", "c", "d"].map(|doc| known_id(&last, doc));
    assert_eq!(ids, [Some("Q1"), Some("Q1"), None, Some("Q2")]);
    assert_eq!(last.alerts.len(), 2);

    let ran = with_table("people.csv", "id,name,watch\nQ1,Ann Roe,perhaps\n", &[]);
    assert!(ran.stderr.contains("people.csv:2: watch is \"perhaps\""), "{}", ran.stderr);
}

#[test]
fn a_follow_the_money_file_gives_its_people_and_organisations() {
    let entities = [
        json!({"id": "NK-1", "schema": "Person", "caption": "Anton Brezhnik", "properties":
            {"name": ["Антон Брежник", "Anton Brezhnik"], "alias": ["Hugo Marchetti"]}}),
        json!({"id": "NK-2", "schema": "Vessel", "properties": {"name": ["Lucia Fenmore"]}}),
    ];
    let file = entities.map(|entity| entity.to_string() + "\n").concat();
    let lines = [person("a", "Hugo Marchetti", SPORT), person("b", "Lucia Fenmore", SPORT)];
    let events = json_lines(&with_table("entities.ftm.json", &file, &lines).ok());
    let known = events.iter().filter(|it| it["event"] == "entity" && it["known"].is_string());
    let known = Vec::from_iter(known.map(|event| (&event["known"], &event["name"])));
    assert_eq!(known, [(&json!("NK-1"), &json!("Anton Brezhnik"))]);

    let ran = with_table("entities.ftm.json", &(file + "{\"id\":\"NK-3\"}"), &[]);
    assert!(ran.stderr.contains("ftm.json:3: not a FollowTheMoney entity"), "{}", ran.stderr);
}
