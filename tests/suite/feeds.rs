//! The layouts of news feeds and of other taggers' output.

mod formats;
mod rss;

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::support::{arg, command, coreflow, fixture, json_lines};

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
        ("event-registry-stream.json", "8812", &titled),
        ("guardian.json", "world/port", &titled),
        ("json-feed.json", "p1", &titled),
        ("rss.xml", "port-1", &titled),
        ("rdf.xml", URL, &titled),
        ("atom.xml", "tag:example.org,2026:1", &titled),
        ("articles.csv", "p1", &titled),
        ("new-york-times.json", "article/7", &titled),
        ("telegram.json", "5", STORY),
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
        "flair.jsonl",
    ] {
        let chains = chains(&read_fixture(name)[0]);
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

/// The documents that `annotate` makes of this input, and what it says on stderr.
fn read_all(options: &[&str], input: impl AsRef<[u8]>) -> (Vec<Value>, String) {
    let ran = coreflow(&[&["annotate", "--names-only"], options].concat(), input);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    (json_lines(&ran.stdout), ran.stderr)
}

/// Each chain as its type and then its mentions.
fn chains(document: &Value) -> Value {
    let describe = |chain: &Value| {
        let mentions = chain["mentions"].as_array().unwrap().iter();
        json!([chain["type"], mentions.map(|mention| &mention["text"]).collect::<Vec<_>>()])
    };
    document["chains"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn each_feed_gives_its_link_and_outlet() {
    for (name, source) in [
        ("newsapi.json", "Example"),
        ("gdelt.json", "example.org"),
        ("cc-news.jsonl", "example.org"),
        ("media-cloud.jsonl", "example.org"),
        ("event-registry.json", "example.org"),
        ("event-registry-stream.json", "Harbour Post"),
        ("guardian.json", "Harbour Post"),
        ("new-york-times.json", "Harbour Post"),
        ("json-feed.json", "Harbour Post"),
        ("rss.xml", "Harbour Post"),
        ("rdf.xml", "Harbour Post"),
        ("atom.xml", "Harbour Post"),
        ("articles.csv", "Harbour Post"),
    ] {
        let document = &read_fixture(name)[0];
        assert_eq!([&document["url"], &document["source"]], [URL, source], "{name}");
    }
    for name in ["news-please.jsonl", "webz.jsonl", "feedparser.jsonl", "mastodon.jsonl"] {
        assert_eq!(read_fixture(name)[0]["url"], URL, "{name}");
    }
    let line = json!({"text": STORY, "url": 7, "at": [URL], "by": {"desk": "Ports"}});
    let document = read(&["--url-field", "at.0", "--source-field", "by.desk"], line);
    assert_eq!([&document["url"], &document["source"]], [URL, "Ports"]);
}

#[test]
fn an_option_names_the_list_in_any_reply() {
    let reply =
        json!({"page": {"found": [{"id": "a", "text": STORY}, {"id": "b", "text": STORY}]}});
    let refused = coreflow(&["batch"], reply.to_string());
    assert!(refused.stderr.contains("--list-field page.found"), "{}", refused.stderr);
    let feed = format!("{reply}\n{}\n", json!({"id": "a", "delete": true}));
    let (lines, _) = read_all(&["--list-field", "page.found"], feed);
    assert_eq!(lines.iter().map(|line| &line["id"]).collect::<Vec<_>>(), ["a", "b", "a"]);
}

#[test]
fn a_body_that_is_not_found_is_told_but_not_for_every_line() {
    let line =
        |id| json!({"id": id, "title": "Talks", "story": {"words": STORY}}).to_string() + "\n";
    for command in ["annotate", "batch", "run"] {
        let ran = coreflow(&[command], (0..12).map(line).collect::<String>());
        let told: Vec<_> = ran.stderr.lines().filter(|line| line.contains("no body")).collect();
        assert_eq!((ran.status, told.len()), (0, 4), "{}", ran.stderr);
        assert!(told[0].contains("stdin:1: ") && told[0].contains("\"story.words\""), "{told:?}");
        assert!(told[3].contains("10 such so far"), "{told:?}");
    }
    for (line, is_told) in [
        (json!({"title": "Talks", "content": null}), true),
        (json!({"id": "a", "text": ""}), true),
        (json!({"summary": "Talks go on.", "story": STORY}), true),
        (json!({"story": STORY, "chains": []}), true),
        (json!({"title": "Talks", "summary": STORY, "author": "Ann Roe"}), false),
        (json!({"text": STORY, "story": STORY}), false),
    ] {
        assert_eq!(read_all(&[], line.to_string()).1.contains("no body"), is_told, "{line}");
    }
}

#[test]
fn gdelts_faults_cost_no_article() {
    let reply = "{\"articles\": [\
        {\"url\": \"a\", \"title\": \"Fares \\ ferries\tand Roe\\'s plan\"},\
        {\"url\": \"b\", \"title\": \"Anne - Marie Dea , 61\", \"language\": \"English\"}]}\n{}";
    let (documents, said) = read_all(&[], reply);
    let titles: Vec<_> = documents.iter().map(|document| &document["title"]).collect();
    assert_eq!(titles, ["Fares \\ ferries and Roe's plan", "Anne-Marie Dea, 61"]);
    assert!(said.contains("stdin:1: stray backslashes"), "{said}");
}

#[test]
fn a_feeds_unreadable_date_costs_only_the_date() {
    let line = json!({"summary": STORY, "published": "Montag, früh", "published_parsed": null});
    let (documents, said) = read_all(&[], line.to_string());
    assert_eq!((&documents[0]["text"], &documents[0]["date"]), (&json!(STORY), &Value::Null));
    assert!(said.contains("stdin:1: taken without a date") && said.contains("früh"), "{said}");
}

#[test]
fn a_name_that_runs_into_a_cut_is_dropped_whole() {
    let line = json!({
        "content": "The talks began with Tomas Ok... [980 chars]",
        "description": "Tomas Okoro met the minister, Ingrid Va…",
    });
    assert_eq!(read(&[], line)["text"], "The talks began with\n\nTomas Okoro met the minister,");
}

#[test]
fn pieces_of_one_name_are_joined_and_two_names_are_not() {
    let group =
        |word, start, end| json!({"entity_group": "PER", "word": word, "start": start, "end": end});
    let bare = |start, end| json!({"entity_group": "PER", "start": start, "end": end});
    let token = |tag, start, end| json!({"entity": tag, "word": "", "start": start, "end": end});
    for (text, spans, names) in [
        ("Tomas Okoro left", [group("To", 0, 2), group("mas Okoro", 2, 11)], &["Tomas Okoro"][..]),
        ("林小雨周大海", [group("林小雨", 0, 3), group("周大海", 3, 6)], &["林小雨", "周大海"]),
        ("Tomas Okoro left", [bare(0, 2), bare(2, 11)], &["Tomas Okoro"]),
        ("Tomas\r\nOkoro", [token("B-PER", 0, 5), token("I-PER", 7, 12)], &["Tomas\r\nOkoro"]),
        ("Tomas\n\nIngrid", [token("B-PER", 0, 5), token("I-PER", 7, 13)], &["Tomas", "Ingrid"]),
    ] {
        let expected: Value = names.iter().map(|name| json!(["PER", [name]])).collect();
        assert_eq!(chains(&read(&[], json!({"text": text, "entities": spans}))), expected);
    }
}

#[test]
fn label_studios_spans_fit_as_it_writes_them() {
    let task = |text: &str, value: Value| {
        let data = json!({"text": text, "date": "2021-05-04"});
        let attempts = json!([{"result": [{"value": value}]}]);
        read(&[], json!({"created_at": "2026-03-02", "data": data, "annotations": attempts}))
    };
    let wrapped = json!({"start": 0, "end": 12, "text": "Tomas\\nOkoro", "labels": ["PER"]});
    assert_eq!(chains(&task("Tomas \nOkoro left", wrapped)), json!([["PER", ["Tomas \nOkoro"]]]));
    let document = task("🚢 Tomas Okoro left", json!({"start": 2, "end": 13, "labels": ["PER"]}));
    assert_eq!(chains(&document), json!([["PER", ["Tomas Okoro"]]]));
    assert_eq!(document["date"], "2021-05-04");
}

#[test]
fn prodigys_questions_about_one_text_each_count() {
    let task = |start, end, answer| {
        let spans = json!([{"start": start, "end": end, "label": "BOAT"}]);
        json!({"text": STORY, "_task_hash": start, "spans": spans, "answer": answer})
    };
    let tasks = json!([task(0, 15, "accept"), task(20, 31, "accept"), task(58, 64, "ignore")]);
    let events = json_lines(&coreflow(&["batch"], tasks.to_string()).ok());
    let boats = events.iter().filter(|event| event["event"] == "assign" && event["type"] == "BOAT");
    let mut names: Vec<_> = boats.map(|event| event["name"].as_str().unwrap()).collect();
    names.sort();
    assert_eq!(names, ["Ingrid Valdemar", "Tomas Okoro"]);
}

#[test]
fn labels_of_other_languages_models_mean_the_same() {
    let labels = ["PS", "OG", "LC", "GPE_ORG", "DT", "QT", "NUMERIC_VALUE", "TME", "NORP"];
    let span = |(at, label)| json!({"start": 3 * at, "end": 3 * at + 2, "label": label});
    let spans: Vec<_> = labels.iter().enumerate().map(span).collect();
    let document = read(&[], json!({"text": "Ab Cd Ef Gh Ij Kl Mn Op Qr", "ents": spans}));
    let types = document["chains"].as_array().unwrap().iter().map(|chain| &chain["type"]);
    assert_eq!(types.collect::<Vec<_>>(), ["PER", "ORG", "LOC", "LOC", "NORP"]);
}

#[test]
fn server_sent_events_follow_the_standard() {
    let feed = format!(
        "event: story\ndata: {{\"id\": \"a\",\ndata: \"text\":\ndata: \"{STORY}\"}}\n\n\
         event: ping\ndata: 17\n\n\
         event: update\ndata: {}\n\n\
         data: a\nevent: delete\n\n\
         event: delete\ndata: {{\"id\": \"b\", \"text\": \"gone\"}}\n\n",
        json!({"id": "boost", "content": "", "reblog": {"id": "b", "content": STORY}})
    );
    let (lines, _) = read_all(&[], feed);
    let found: Value = lines.iter().map(|line| json!([line["id"], line["text"]])).collect();
    assert_eq!(found, json!([["a", STORY], ["b", STORY], ["a", null], ["b", null]]));
}

#[test]
fn a_blank_mention_costs_only_itself_and_a_repeated_span_counts_once() {
    let mentions = json!([
        {"text": " "},
        {"start": 6, "end": 7},
        {"start": 3, "end": 3},
        {"start": 0, "end": 15, "kind": "NOM"},
        {"start": 0, "end": 15},
    ]);
    let line =
        json!({"text": STORY, "chains": [{"id": "c1", "type": "PER", "mentions": mentions}]});
    let ran = coreflow(&["batch", "--mentions"], line.to_string());
    assert!(ran.stderr.contains("chain \"c1\": a blank mention is left out"), "{}", ran.stderr);
    assert!(ran.ok().contains(r#""mentions":[[0,15]]"#));
}

#[test]
fn an_event_may_be_named_after_its_data() {
    let lines = |feed: &str| -> Value {
        let feed = format!("data: {{\"id\":\"a\",\"text\":\"One\"}}\n{feed}");
        read_all(&[], feed).0.iter().map(|line| json!([line["id"], line["delete"]])).collect()
    };
    let expected = json!([["a", null], ["a", true]]);
    assert_eq!(lines("\ndata: {\"id\":\"a\"}\nevent: delete\n\n"), expected);
    assert_eq!(lines("event: delete\ndata: a\n"), expected);
}

#[test]
fn plain_text_keeps_what_looks_like_markup() {
    let text = "A stray <script> tag costs<a third -> more. Tomas Okoro said so.";
    assert_eq!(read(&[], json!({"text": text}))["text"], text);
    let declared = format!("{text} Write <b>R&amp;D</b>.");
    assert_eq!(read(&[], json!({"content_text": declared}))["text"], declared);
    assert_eq!(read_all(&["--input-format", "text"], &declared).0[0]["text"], declared);
}

#[test]
fn a_data_frames_headings_and_missing_numbers_are_read() {
    let row = r#"{"ID":"a","Text":"NaN said \"NaN\".","tone":NaN,"low":-Infinity,"Published At":"2026-03-01"}"#;
    let document = &read_all(&[], row).0[0];
    let found = ["id", "text", "date"].map(|field| &document[field]);
    assert_eq!(found, ["a", "NaN said \"NaN\".", "2026-03-01"]);
    assert_eq!(
        read(&[], json!({"id": "a", "ID": "b", "Text": "One", "text": "Two"}))["text"],
        "Two"
    );
}

#[test]
fn a_pause_within_an_event_does_not_end_it() {
    let mut child = command(&["run"]).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let mut events = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    writeln!(pipe, "data: {}", json!({"id": "a", "text": STORY})).unwrap();
    assert!(events.any(|event| event.contains(r#""event":"assign""#)));
    let other = json!({"id": "b", "text": STORY});
    write!(pipe, "\ndata: {other}\n\ndata: {{\"id\":\"a\"}}\n").unwrap();
    assert!(events.any(|event| event.contains(r#""doc":"b""#)));
    pipe.write_all(b"event: delete\n\n").unwrap();
    drop(pipe);
    assert!(events.any(|event| event.contains(r#""event":"retract""#)));
    events.for_each(drop);
    assert!(child.wait().unwrap().success());
}
