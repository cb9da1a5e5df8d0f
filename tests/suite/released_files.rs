//! Model files and dataflow files of each released version still open, and still mean the same.
//!
//! The models in `fixtures/models-1` were trained by release 0.1.0 on made-up words, so only they
//! can give the results below. Never train them again.

use serde_json::{Value, json};

use crate::support::{arg, coreflow, fixture, json_lines};

fn with_dataflow(file: &str, command: &[&str], input: &str) -> String {
    let dataflow = fixture("models-1").join(file);
    coreflow(&[command, &["--dataflow", arg(&dataflow)]].concat(), input).ok()
}

fn document(id: &str, lang: &str, entity_type: &str, name: &str, context: &str) -> String {
    let chain = json!({"id": "c1", "type": entity_type, "mentions": [{"text": name}]});
    let text = format!("{name} {context}");
    json!({"id": id, "lang": lang, "text": text, "chains": [chain]}).to_string() + "\n"
}

/// The documents of each entity, in order.
fn groups(events: &[Value]) -> Vec<String> {
    let mut entities = std::collections::BTreeMap::new();
    for event in events.iter().filter(|event| event["event"] == "assign") {
        entities.insert(event["doc"].as_str().unwrap(), &event["entity"]);
    }
    let group =
        |entity| entities.iter().filter(|other| other.1 == entity).map(|other| *other.0).collect();
    let groups: std::collections::BTreeSet<String> = entities.values().map(group).collect();
    groups.into_iter().collect()
}

#[test]
fn a_tagger_and_heuristics_of_version_1_annotate() {
    let raw = r#"{"id":"d","lang":"en","text":"We sailed aboard Peter. It sank."}"#;
    let annotated = &json_lines(&with_dataflow("news.toml", &["annotate", "--links"], raw))[0];
    let chain = &annotated["chains"][0];
    assert_eq!([&chain["type"], &chain["mentions"][0]["text"]], ["ORG", "Peter"]);
    assert_eq!(annotated["links"][0]["heuristic"], "nearest-name");
}

/// The fixture is the built-in tagger of release 0.1.0, less its vectors of subwords and n-grams.
#[test]
fn a_tagger_of_version_2_annotates() {
    let folder = tempfile::tempdir().unwrap();
    let [model, dataflow] = ["tagger.bin", "own.toml"].map(|name| folder.path().join(name));
    let packed = std::fs::File::open(fixture("models-2/tagger.bin.gz")).unwrap();
    let mut file = std::fs::File::create(model).unwrap();
    std::io::copy(&mut flate2::read::GzDecoder::new(packed), &mut file).unwrap();
    std::fs::write(&dataflow, "[annotate]\ntagger = \"tagger.bin\"\n").unwrap();
    let document = json!({"id": "d", "lang": "en", "text": "Igor Veldanov flew from Lisbon."});
    let annotated = crate::annotate::annotate(&["--dataflow", arg(&dataflow)], document);
    assert_eq!(crate::annotate::chains(&annotated), ["PER: Igor Veldanov", "LOC: Lisbon"]);
}

#[test]
fn a_name_model_of_version_1_translates_its_words() {
    let pair = "a\tb\ttype\tlang1\tlang2\nZumbak Ivel\tIvel Observatory\tORG\teo\ten\n";
    let explained = with_dataflow("news.toml", &["names", "match", "--explain"], pair);
    assert!(explained.contains(r#""reason":"meaning""#), "{explained}");
}

#[test]
fn a_dataflow_file_of_version_1_with_every_key_runs() {
    let feed = [
        document("a", "en", "PER", "Ida Holm", "spoke."),
        document("b", "en", "ORG", "Kestrel Line", "grew."),
        document("c", "en", "ORG", "Osprey Shipping", "grew."),
        document("d", "en", "ORG", "Harbour Post", "wrote."),
    ];
    let events = json_lines(&with_dataflow("news.toml", &["run"], &feed.concat()));
    assert_eq!(groups(&events), ["a", "bc"]);
    assert!(events.iter().any(|event| event["watch"] == "w1"));
}

#[test]
fn a_lexicon_a_background_and_topics_of_version_1_map_contexts() {
    let feed = [
        document("a", "en", "PER", "Ida Holm", "ship harbour cargo ship harbour cargo"),
        document("b", "de", "PER", "Ida Holm", "Zumbaken Quorlen Flirsen"),
        document("c", "de", "PER", "Ida Holm", "Drabben Monken Spalten"),
    ];
    for file in ["paper-lexicon.toml", "paper-topics.toml"] {
        let events = json_lines(&with_dataflow(file, &["run"], &feed.concat()));
        assert_eq!(groups(&events), ["ab", "c"], "{file}");
    }
}

#[test]
fn a_paper_name_classifier_of_version_1_scores_as_it_did() {
    let pairs = "a\tb\nSalem Karim\tسالم كريم\nSalem Karim\tهشام بشار\n";
    let table = with_dataflow("paper-lexicon.toml", &["names", "match"], pairs);
    let scores: Vec<_> = table.lines().map(|row| row.split('\t').nth(2).unwrap()).collect();
    assert_eq!(scores, ["score", "0.986", "0.001"]);
}

#[test]
fn a_trainer_builds_on_the_models_of_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let [corpus, out] = ["corpus.jsonl", "out.bin"].map(|name| folder.path().join(name));
    let background = |options: &[&str], lang: &str, text: &str| {
        std::fs::write(&corpus, json!({"lang": lang, "text": text}).to_string()).unwrap();
        coreflow(
            &[&["train"], options, &["background", arg(&corpus), "--out", arg(&out)]].concat(),
            "",
        )
        .ok();
        std::fs::read(&out).unwrap()
    };
    // Only the folder's lexicon translates this word.
    let (models, english) = (fixture("models-1"), background(&[], "en", "ship ship"));
    assert_eq!(background(&["--models", arg(&models)], "de", "Zumbaken Zumbaken"), english);
    assert_ne!(background(&[], "de", "Zumbaken Zumbaken"), english);
}
