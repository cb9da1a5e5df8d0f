//! The layouts of news feeds and of other taggers' output.

use serde_json::{Value, json};

use crate::support::{arg, coreflow, fixture, json_lines};

const STORY: &str = "Ingrid Valdemar met Tomas Okoro at the Harbour Council on Monday.";
const URL: &str = "https://example.org/port";

fn read_fixture(name: &str) -> Vec<Value> {
    json_lines(&coreflow(&["annotate", arg(&fixture("feeds").join(name))], "").ok())
}

fn read(options: &[&str], line: Value) -> Value {
    json_lines(&coreflow(&[&["annotate"], options].concat(), line.to_string()).ok()).remove(0)
}

#[test]
fn each_feed_gives_its_id_text_language_and_date() {
    let titled = format!("{STORY}\n\nPort talks resume");
    for (name, id, text) in [
        ("news-please.jsonl", URL, titled.as_str()),
        ("newsapi.json", URL, &titled),
        ("gdelt.json", URL, STORY),
        ("cc-news.jsonl", URL, &titled),
        ("media-cloud.jsonl", "5f1c", &titled),
        ("event-registry.json", "8812", &titled),
        ("webz.jsonl", "a77e", &titled),
        ("feedparser.jsonl", "tag:example.org,2026:1", &titled),
        ("mastodon.jsonl", "113990", STORY),
    ] {
        let document = &read_fixture(name)[0];
        let found = ["id", "text", "lang", "date"].map(|field| document[field].as_str());
        assert_eq!(found, [id, text, "en", "2026-03-02T09:30:00Z"].map(Some), "{name}");
    }
}

#[test]
fn a_null_body_leaves_the_summary_and_the_headline() {
    assert_eq!(read_fixture("newsapi.json")[1]["text"], "Fares go up in May.\n\nFerry fares rise");
}

#[test]
fn each_taggers_spans_become_the_same_chains() {
    for name in [
        "spacy.jsonl",
        "spacy-groups.jsonl",
        "prodigy.jsonl",
        "hugging-face.jsonl",
        "hugging-face-tokens.jsonl",
        "label-studio.json",
    ] {
        let document = &read_fixture(name)[0];
        let describe = |chain: &Value| {
            let mentions = chain["mentions"].as_array().unwrap().iter();
            json!([chain["type"], mentions.map(|mention| &mention["text"]).collect::<Vec<_>>()])
        };
        let chains: Value = document["chains"].as_array().unwrap().iter().map(describe).collect();
        let expected = json!([
            ["PER", ["Ingrid Valdemar", "Valdemar"]],
            ["PER", ["Tomas Okoro"]],
            ["ORG", ["Harbour Council"]],
        ]);
        assert_eq!(chains, expected, "{name}");
    }
}

#[test]
fn options_name_other_fields() {
    let line =
        json!({"key": {"n": 12}, "text": 3, "story": [STORY], "in": "Polish", "on": "1/2/2026"});
    let options = "--id-field key.n --text-field story.0 --lang-field in --date-field on \
                   --date-order mdy";
    let document = read(&options.split(' ').collect::<Vec<_>>(), line);
    let found = ["id", "text", "lang", "date"].map(|field| document[field].as_str());
    assert_eq!(found, ["12", STORY, "pl", "2026-01-02"].map(Some));
}

#[test]
fn an_id_is_kept_to_the_digit_or_made_from_the_content() {
    let id = |line| read(&[], line)["id"].clone();
    assert_eq!(id(json!({"id": u64::MAX, "text": STORY})), u64::MAX.to_string());
    assert_eq!(id(json!({"text": STORY})), id(json!({"body": STORY, "id": null})));
    assert_ne!(id(json!({"text": STORY})), id(json!({"text": "Another story."})));
    let span = |score, start| json!([{"entity_group": "PER", "word": "Ann", "score": score, "start": start}]);
    assert_eq!(id(span(0.9, 0)), id(span(0.8, 0)));
    assert_ne!(id(span(0.9, 0)), id(span(0.9, 5)));
}

#[test]
fn verbatim_text_keeps_its_markup() {
    let text = "<b>Fish &amp; chips</b>";
    assert_eq!(read(&[], json!({"text": text}))["text"], "Fish & chips");
    assert_eq!(read(&[], json!({"text": text, "title": "Menu", "verbatim": true}))["text"], text);
}

#[test]
fn mastodons_stream_adds_edits_and_deletes() {
    let post = |id: &str, name: &str| {
        let chain = json!({"id": "c1", "type": "PER", "mentions": [{"text": name}]});
        json!({"id": id, "content": name, "chains": [chain]})
    };
    let edit = json!({"event": "status.update", "payload": post("1", "Tomas Okoro").to_string()});
    let feed = format!(
        ":thump\nevent: update\ndata: {}\n\nevent: update\ndata: {}\n\n{edit}\n\
         event: filters_changed\ndata: undefined\n\nevent: delete\ndata: 2\n\n",
        post("1", "Ann Roe"),
        post("2", "Ingrid Valdemar"),
    );
    let events = json_lines(&coreflow(&["batch"], feed).ok());
    let assigns = events.iter().filter(|event| event["event"] == "assign");
    let live: Value = assigns.map(|event| json!([event["doc"], event["name"]])).collect();
    assert_eq!(live, json!([["1", "Tomas Okoro"]]));
}
