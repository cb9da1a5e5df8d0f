//! What users have said, as the API shows it: known entities, the rulings list, history and review.

use serde_json::{Value, json};

use crate::consumer::{delete, document, ruling};
use crate::context::{PIANIST, PILOT};
use crate::query::arabic;
use crate::serve::Served;
use crate::stories::feed;

fn person(id: &str, name: &str) -> String {
    document(id, &format!("opened the port on day {id}"), &[("PER", name)])
}

fn people(prefix: &str, count: usize, name: &str) -> Vec<String> {
    (0..count).map(|at| person(&format!("{prefix}{at}"), name)).collect()
}

#[test]
fn a_known_entity_is_found_by_its_id_and_names_and_exported_with_its_id() {
    let served = Served::keeping(&[]);
    let known = |names: &[&str]| json!({"id": "Q42", "known": {"type": "PER", "name": "Anton Brezhnik", "names": names, "watch": true}});
    served.post(&[arabic("d1"), person("d2", "Lucia Fenmore"), known(&[]).to_string()]);
    served.post(&[known(&["Captain Nightjar"]).to_string()]);
    let entity = served.table().entity("d1", "c1").to_owned();
    for query in ["Q42", "nightjar", "anton+brezhnik", &entity] {
        let best = &served.get(&format!("/entities?q={query}"))["entities"][0];
        assert_eq!(json!([best["entity"], best["known"]]), json!([entity, "Q42"]), "{query}");
    }
    assert_eq!(served.get("/known/Q42")["entity"], entity);
    for format in ["csv", "ftm", "mentions", "gexf"] {
        let exported = served.send(&format!("GET /export?format={format}"), &[], "").body;
        assert!(exported.contains("\"Q42\""), "{exported}");
    }
    let alert = &served.get("/alerts")["alerts"][0];
    assert_eq!(json!([alert["doc"], alert["watch_name"]]), json!(["d1", "Anton Brezhnik"]));
    assert_eq!(served.get(&format!("/alerts?after={}", alert["number"]))["total"], 0);
}

#[test]
fn the_list_marks_rulings_that_are_overridden_or_stale() {
    let served = Served::keeping(&[]);
    let named = |doc, name| json!({"doc": doc, "chain": "c1", "name": name});
    let same = [named("d3", "Piet Oudekerk"), named("d4", "Odile Crannock")];
    served.post(&[
        person("d1", "Anton Brezhnik"),
        person("d2", "Lucia Fenmore"),
        person("d3", "Piet Oudekerk"),
        person("d4", "Odile Crannock"),
        ruling("r1", "different", &[("d1", "c1"), ("d2", "c1")]),
        ruling("r2", "same", &[("d1", "c1"), ("d2", "c1")]),
        json!({"id": "r3", "same": same}).to_string(),
        json!({"id": "x", "ignore": ["Harbour Post"]}).to_string(),
        json!({"id": "y", "known": {"name": "Nobody Yet"}}).to_string(),
    ]);
    let marks = |query: &str| -> Value {
        let listed = served.get(&format!("/rulings?{query}"));
        let mark = |it: &Value| json!([it["id"], it["kind"], it["overridden"], it["stale"]]);
        listed["rulings"].as_array().unwrap().iter().map(mark).collect()
    };
    let expected = json!([
        ["r1", "different", false, false],
        ["r2", "same", true, false],
        ["r3", "same", false, false],
        ["x", "ignore", false, false],
        ["y", "known", false, false],
    ]);
    assert_eq!(marks(""), expected);
    assert_eq!(marks("q=FENMORE&kind=same"), json!([expected[1]]));

    served.post(&[document("d3", "met", &[("PER", "Samira Daloumi"), ("PER", "Piet Oudekerk")])]);
    assert_eq!(served.get("/rulings?q=piet")["rulings"][0]["chains"][0]["chain"], "c2");
    served.post(&[person("d3", "Samira Daloumi")]);
    assert_eq!(marks("q=piet"), json!([["r3", "same", false, true]]));
}

#[test]
fn the_history_gives_the_lines_that_take_a_correction_back() {
    let served = Served::keeping(&[]);
    let known = |name| json!({"id": "k", "known": {"type": "PER", "name": name}}).to_string();
    for line in [known("Anton Brezhnik"), known("A. Brezhnik"), delete("k")] {
        served.post(&[line]);
    }
    let before = &served.get("/corrections")["corrections"][0]["changes"][0]["before"];
    served.post(&[before.to_string()]);
    assert_eq!(served.get("/known/k")["line"]["known"]["name"], "A. Brezhnik");
    let history = served.get("/corrections");
    let states = history["corrections"].as_array().unwrap().iter().map(|it| &it["state"]);
    assert!(
        states.eq(&["current", "undone", "current", "superseded"].map(Value::from)),
        "{history}"
    );
    assert_eq!(served.get("/corrections?q=anton")["total"], 2);
}

#[test]
fn review_asks_first_what_moves_most_and_nothing_twice() {
    let served = Served::keeping(&[]);
    let arabs = |count| Vec::from_iter((0..count).map(|at| arabic(&format!("ar{at}"))));
    let lucias = [people("lucia", 3, "Lucia Fenmore"), vec![person("lucy", "Люсия Фенмор")]];
    served.post(&[people("anton", 30, "Anton Brezhnik"), arabs(20), lucias.concat()].concat());
    let first = &served.get("/review")["pairs"][0];
    let asked = json!([first["kind"], first["mentions"], first["entities"][0]["name"]]);
    assert_eq!(asked, json!(["member", 20, "Anton Brezhnik"]));

    // This takes out one chain, and leaves nineteen of its name.
    served.post(&[json!({"id": "r", "different": first["chains"]}).to_string()]);
    let queue = served.get("/review");
    assert!(!queue["pairs"].to_string().contains("Brezhnik"), "{queue}");
}

#[test]
fn review_offers_a_likely_duplicate_until_it_is_answered() {
    let served = Served::keeping(&[]);
    served.post(&[feed("David Brown", &[PILOT, PIANIST].concat())]);
    let question = &served.get("/review")["pairs"][0];
    assert_eq!(json!([question["kind"], question["mentions"]]), json!(["duplicate", 3]));
    served.post(&[json!({"id": "r", "different": question["chains"]}).to_string()]);
    assert_eq!(served.get("/review")["total"], 0);
}
