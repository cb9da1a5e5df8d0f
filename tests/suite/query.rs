//! Asking a state folder: search, show, explain and export.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::consumer::{Consumer, document, epochs, ruling};
use crate::support::{Ran, arg, coreflow, json_lines};

const HOSTILE: &str = "=SUM(1) <script>\"Quill\"\tBarrow\nmere\u{1b}[2J";

struct Folder {
    path: TempDir,
    table: Consumer,
}

impl Folder {
    fn of(options: &[&str], lines: &[String]) -> Self {
        let path = tempfile::tempdir().unwrap();
        let run = [&["run", "--state", arg(path.path())], options].concat();
        let table = epochs(&coreflow(&run, lines.join("\n")).ok()).pop().unwrap();
        Self { path, table }
    }

    fn ask(&self, question: &[&str]) -> Ran {
        coreflow(&[question, &["--state", arg(self.path.path())]].concat(), "")
    }

    fn json(&self, question: &[&str]) -> Value {
        serde_json::from_str(&self.ask(&[question, &["--json"]].concat()).ok()).unwrap()
    }
}

pub fn arabic(id: &str) -> String {
    let chains = json!([{"id": "c1", "type": "PER", "mentions": [{"text": "أنطون بريجنيك"}]}]);
    let text = "بدأت المحادثات. وصل أنطون بريجنيك إلى الميناء. ثم غادر.";
    json!({"id": id, "lang": "ar", "date": "2026-03-02", "text": text, "chains": chains})
        .to_string()
}

fn newsroom() -> Vec<String> {
    let bank = ("ORG", "Kestrel Harbour Bank");
    vec![
        document("d1", "opened the port", &[("PER", "Anton Brezhnik"), bank]),
        document("d2", "visited the port", &[("PER", "Anton Brezhnik"), bank]),
        arabic("d3"),
        document("d4", "sang", &[("PER", "Lucia Fenmore"), ("ORG", "Dunmore Mill 1")]),
        document("d5", "closed", &[("ORG", "Dunmore Mill 2")]),
        document("d6", "lent", &[("ORG", "Kestrel Harbour Bank|Moneyhouse")]),
        document("d7", "lent", &[("ORG", "Moneyhouse")]),
    ]
}

#[test]
fn search_crosses_scripts_and_forgives_spelling() {
    let folder = Folder::of(&[], &newsroom());
    for name in
        ["Anton Brezhnik", "Антон Брежник", "بريجنيك", "anton brezhink", "BREZH", "President Anton"]
    {
        let found = folder.json(&["search", name]);
        assert_eq!(found["entities"][0]["entity"], folder.table.entity("d1", "c1"), "{name}");
    }
    assert_eq!(folder.json(&["search", "Yoshiro Watanabe"])["entities"], json!([]));
    assert_eq!(folder.json(&["search", "Fenmore", "--type", "org"])["entities"], json!([]));
    assert!(folder.ask(&["search", "fenmore"]).ok().contains("Lucia Fenmore"));
}

#[test]
fn search_puts_the_well_known_before_strays_and_lone_exact_names() {
    let many = |prefix: &'static str, count, chain: (&'static str, &'static str)| {
        (0..count).map(move |at| document(&format!("{prefix}{at}"), &format!("met {at}"), &[chain]))
    };
    let mut lines: Vec<_> = many("union", 40, ("ORG", "Tarsimar Union"))
        .chain(many("states", 3, ("ORG", "Quorland Federation")))
        .chain(many("man", 30, ("PER", "Anton Brezhnik")))
        .chain(many("town", 1, ("LOC", "Brezhnik")))
        .chain(many("stray", 1, ("ORG", "Quorland")))
        .collect();
    lines.push(json!({"id": "k", "known": {"type": "ORG", "name": "Tarsimar Union", "chains": [{"doc": "stray0", "chain": "c1"}]}}).to_string());
    let folder = Folder::of(&[], &lines);
    for (name, doc) in [("Quorland", "states0"), ("Brezhnik", "man0")] {
        let found = folder.json(&["search", name]);
        assert_eq!(found["entities"][0]["entity"], folder.table.entity(doc, "c1"), "{found}");
        assert_eq!(found["total"], 2, "{found}");
    }
}

#[test]
fn a_surname_in_latin_letters_finds_a_name_that_is_only_written_in_arabic() {
    let folder = Folder::of(&[], &[arabic("d1").replace("أنطون بريجنيك", "كريم الزفراني")]);
    assert_eq!(folder.json(&["search", "Zeffrouni"])["total"], 1);
}

#[test]
fn show_gives_names_days_sentences_and_companions() {
    let folder = Folder::of(&[], &newsroom());
    let entity = folder.table.entity("d1", "c1");
    let shown = folder.json(&["show", entity, "--limit", "1"]);
    assert_eq!(shown["names"][1], json!({"name": "أنطون بريجنيك", "lang": "ar", "chains": 1}));
    assert_eq!(shown["timeline"], json!([{"date": "2026-03-02", "chains": 1}]));
    assert_eq!(shown["seen_with"][0]["name"], "Kestrel Harbour Bank");
    assert_eq!(shown["next"], 1);
    let text = folder.ask(&["show", entity]).ok();
    assert!(text.contains("    وصل [أنطون بريجنيك] إلى الميناء.\n"), "{text}");

    let missing = folder.ask(&["show", "e999"]);
    assert_eq!(missing.status, 1);
    assert!(missing.stderr.contains("there is no entity e999"), "{}", missing.stderr);
}

#[test]
fn explain_names_what_decided() {
    let mut lines = newsroom();
    lines.extend([
        document("d8", "visited the port", &[("PER", "Anton Brezhnik")]),
        document("d9", "sang", &[("PER", "Nightingale")]),
        ruling("r1", "different", &[("d1", "c1"), ("d8", "c1")]),
        ruling("r2", "same", &[("d4", "c1"), ("d9", "c1")]),
    ]);
    let folder = Folder::of(&[], &lines);
    let explain = |pair: &str| {
        folder.json(&["explain"].into_iter().chain(pair.split(' ')).collect::<Vec<_>>())
    };
    for (pair, together, cause) in [
        ("d1 c2 d2 c2", true, "same_name"),
        ("d2 c1 d3 c1", true, "linked"),
        ("d4 c1 d9 c1", true, "ruled_same"),
        ("d1 c1 d8 c1", false, "ruled_different"),
        ("d1 c1 d2 c2", false, "types"),
        ("d4 c2 d5 c1", false, "conflicting_names"),
        ("d2 c1 d4 c1", false, "unrelated_names"),
    ] {
        let answer = explain(pair);
        assert_eq!(
            json!([answer["together"], answer["cause"]]),
            json!([together, cause]),
            "{pair}"
        );
    }
    let aligned = &explain("d2 c1 d3 c1")["steps"][0]["aligned"];
    assert_eq!(
        json!([aligned[0]["words"], aligned[1]["words"][1]]),
        json!([["Anton", "انطون"], "بريجنيك"])
    );
    assert_eq!(explain("d1 c2 d7 c1")["steps"][0]["alias_documents"], json!(["d6"]));
    assert_eq!(explain("d1 c1 d8 c1")["rulings"][0]["id"], "r1");
    assert_eq!(
        explain("d1 c1 d2 c1")["context"]["shared"].as_array().map(Vec::is_empty),
        Some(false)
    );
    let text = folder.ask(&["explain", "d2", "c1", "d3", "c1"]).ok();
    assert!(text.starts_with("Together in e"), "{text}");
    assert_eq!(folder.ask(&["explain", "d1", "c1", "d1", "c9"]).status, 1);
}

#[test]
fn a_hostile_name_stays_text_in_a_terminal_and_in_exports() {
    let folder = Folder::of(&[], &[document("d1", "spoke", &[("PER", HOSTILE)]), arabic("d2")]);
    let entity = folder.table.entity("d1", "c1");
    for question in
        [&["search", "quill"][..], &["show", entity], &["explain", "d1", "c1", "d2", "c1"]]
    {
        let text = folder.ask(question).ok();
        assert!(text.contains("Quill") && !text.contains(['\t', '\u{1b}']), "{text}");
        assert!(!text.contains("\nmere"), "{text}");
    }

    let csv = folder.ask(&["export"]).ok();
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).records().flatten().collect();
    assert_eq!((rows.len(), csv.lines().count()), (2, 3));
    assert!(rows.iter().any(|row| row[2].starts_with("'=SUM(1) <script>\"Quill\"")), "{csv}");

    let exported = json_lines(&folder.ask(&["export", "--format", "ftm"]).ok());
    let person = exported.iter().find(|line| line["id"] == entity).unwrap();
    assert_eq!(person["schema"], "Person");
    assert_eq!(person["properties"]["name"][0], folder.table.names[entity]);
}

#[test]
fn every_command_has_examples_and_completions() {
    let help = coreflow(&["--help"], "").ok();
    let listed =
        help.lines().take_while(|line| *line != "Options:").filter(|it| it.starts_with(' '));
    let commands: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"explain"));
    let script = coreflow(&["completions", "bash"], "").ok();
    for command in commands {
        assert!(coreflow(&[command, "--help"], "").ok().contains("Examples:"), "{command}");
        assert!(script.contains(command), "{command}");
    }
}
