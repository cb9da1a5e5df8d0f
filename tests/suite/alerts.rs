//! `alert` events, for watched known entities and the watchlist.

use serde_json::{Value, json};

use crate::consumer::ruling;
use crate::known::{POLITICS, SPORT, known, person};
use crate::support::{arg, coreflow, json_lines};

fn watched() -> String {
    known("k", json!({"type": "PER", "name": "Anton Brezhnik", "watch": true}))
}

fn alerts(args: &[&str], lines: &[String]) -> Vec<Value> {
    let run = ["run", "--format", "alerts", "--epoch-docs", "1"];
    json_lines(&coreflow(&[&run, args].concat(), lines.join("\n")).ok())
}

fn docs(alerts: &[Value]) -> Vec<&str> {
    alerts.iter().map(|alert| alert["doc"].as_str().unwrap()).collect()
}

#[test]
fn an_alert_quotes_its_article_and_is_late_if_that_came_first() {
    let article = json!({
        "id": "a", "lang": "en", "title": "Talks end", "url": "https://example.org/a",
        "source": {"name": "Harbour Post"}, "date": "2026-03-01T10:00:00Z",
        "text": "It rained. Then Anton Brezhnik left the talks. Nobody followed.",
        "chains": [{"id": "c1", "type": "PER", "mentions": [{"start": 16, "end": 30}]}],
    });
    let found = alerts(&[], &[article.to_string(), watched(), person("b", "Антон Брежник", SPORT)]);
    let expected = json!({
        "event": "alert", "epoch": 2, "watch": "k", "doc": "a", "chain": "c1", "entity": "e1",
        "name": "Anton Brezhnik", "score": found[0]["score"], "matched": "Anton Brezhnik",
        "reason": "name", "sentence": "Then Anton Brezhnik left the talks.",
        "title": "Talks end", "url": "https://example.org/a", "source": "Harbour Post",
        "date": "2026-03-01T10:00:00Z", "late": true,
    });
    assert_eq!(found[0], expected);
    assert!(found[0]["score"].as_f64() > Some(0.9));
    assert_eq!((docs(&found), &found[1]["late"]), (vec!["a", "b"], &Value::Null));
}

#[test]
fn beginning_to_watch_a_known_entity_raises_its_alerts() {
    let unwatched = known("k", json!({"type": "PER", "name": "Anton Brezhnik"}));
    let found = alerts(&[], &[unwatched, person("a", "Anton Brezhnik", SPORT), watched()]);
    assert_eq!((docs(&found), &found[0]["epoch"]), (vec!["a"], &json!(3)));
}

#[test]
fn every_watch_alerts_and_says_whether_the_name_or_only_the_entity_fits() {
    let folder = tempfile::tempdir().unwrap();
    let dataflow = folder.path().join("mine.toml");
    std::fs::write(&dataflow, "[knowledge]\nwatchlist = 'list.csv'\n").unwrap();
    std::fs::write(folder.path().join("list.csv"), "id,name\nW-7,Anton Brezhnik\n").unwrap();
    let lines = [
        person("a", "Anton Brezhnik", POLITICS),
        person("b", "Lucia Fenmore", POLITICS),
        ruling("r", "same", &[("a", "c1"), ("b", "c1")]),
        watched(),
    ];
    let found = alerts(&["--dataflow", arg(&dataflow)], &lines);
    let told = found
        .iter()
        .map(|it| ["watch", "doc", "reason"].map(|field| it[field].as_str().unwrap()).join(" "));
    assert_eq!(Vec::from_iter(told), ["W-7 a name", "W-7 b entity", "k a name", "k b entity"]);
}

#[test]
fn none_comes_twice_across_edits_and_restarts_and_since_repeats_them() {
    let state = tempfile::tempdir().unwrap();
    let args = ["--state", arg(state.path())];
    let article = |id, about| person(id, "Anton Brezhnik", about);
    assert_eq!(
        docs(&alerts(&args, &[watched(), article("a", SPORT), article("a", POLITICS)])),
        ["a"]
    );
    assert_eq!(docs(&alerts(&args, &[article("a", SPORT), article("b", SPORT)])), ["b"]);
    assert_eq!(docs(&alerts(&[&args[..], &["--since", "0"]].concat(), &[])), ["a", "b"]);
    assert_eq!(docs(&alerts(&[&args[..], &["--since", "2"]].concat(), &[])), ["b"]);
}
