//! The 2011 paper's presets.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use crate::consumer::{Consumer, document, epochs, from_scratch};
use crate::promises::{assert_equals_batch, stream};
use crate::random_feed::feed;
use crate::support::{arg, coreflow, json_lines};

const PRESETS: [&str; 7] =
    ["naive", "constraints", "model0", "model0-context", "model1", "model2", "model3"];

/// A document with one chain, `c1`, whose name opens the text.
pub fn about(id: &str, lang: &str, name: &str, rest: &str) -> String {
    let chain = json!({"id": "c1", "type": "PER", "mentions": [{"text": name}]});
    json!({"id": id, "lang": lang, "text": format!("{name} {rest}"), "chains": [chain]}).to_string()
}

/// Writes a dataflow file with this `[paper]` table, and gives its path.
pub fn dataflow(folder: &Path, table: &str) -> String {
    let path = folder.join("paper.toml");
    std::fs::write(&path, format!("[paper]\n{table}\n")).unwrap();
    arg(&path).to_owned()
}

/// The documents of each entity, as in `a b | c`.
pub fn groups(state: &Consumer) -> String {
    let group = |chains: &BTreeSet<(String, String)>| {
        chains.iter().map(|(doc, _)| doc.as_str()).collect::<Vec<_>>().join(" ")
    };
    state.partition().iter().map(group).collect::<Vec<_>>().join(" | ")
}

fn grouped(table: &str, lines: &[String]) -> String {
    let folder = tempfile::tempdir().unwrap();
    groups(&from_scratch(&["--dataflow", &dataflow(folder.path(), table)], lines))
}

#[test]
fn each_preset_streams_the_partition_of_batch() {
    for (preset, seed) in PRESETS.into_iter().zip(0..) {
        let (args, lines) = (["--dataflow", preset], feed(seed, 90, 30, seed % 2 == 1));
        let states = epochs(&stream(&args, &lines, 1 + seed % 3, 1 + seed as usize % 4));
        assert_equals_batch(&args, &lines, &states, seed);
        let merged = states.last().unwrap().partition().iter().any(|entity| entity.len() > 3);
        assert_eq!(merged, preset != "naive", "{preset}");
    }
}

#[test]
fn order_does_not_matter_with_either_transitivity() {
    let folder = tempfile::tempdir().unwrap();
    for transitivity in ["cliques", "ad-hoc"] {
        let path =
            dataflow(folder.path(), &format!("alpha = 0.3\ntransitivity = {transitivity:?}"));
        let args = ["--dataflow", &path];
        let mut lines: Vec<_> =
            (0..120).map(|seed| feed(seed, 1, 1 << 40, false).remove(0)).collect();
        let expected = from_scratch(&args, &lines);
        fastrand::Rng::with_seed(1).shuffle(&mut lines);
        let last = epochs(&stream(&args, &lines, 2, 5)).pop().unwrap();
        assert_eq!(last.partition(), expected.partition());
        for chains in last.partition() {
            let types: BTreeSet<_> = chains.iter().map(|chain| &last.types[chain]).collect();
            assert_eq!(types.len(), 1);
        }
    }
}

#[test]
fn only_the_classifier_crosses_scripts() {
    let lines = [
        about("a", "en", "Anton Brezhnik", "spoke."),
        about("b", "en", "Brezhnik, Anton", "spoke."),
        about("c", "ar", "أنطون بريجنيك", "تحدث."),
        about("d", "ar", "سلمى الحداد", "تحدثت."),
    ];
    let with = |preset| groups(&from_scratch(&["--dataflow", preset], &lines));
    assert_eq!(with("naive"), "a | b | c | d");
    assert_eq!(with("model0"), "a b | c | d");
    assert_eq!(with("constraints"), "a b c | d");
}

#[test]
fn the_first_mention_stands_for_a_chain() {
    let lines = [
        document("a", "spoke", &[("PER", "Fenmore|Lucia Fenmore")]),
        document("b", "spoke", &[("PER", "Lucia Fenmore")]),
        document("c", "spoke", &[("PER", "Fenmore")]),
    ];
    assert_eq!(grouped("context = 'none'", &lines), "a c | b");
    let events = json_lines(&coreflow(&["batch", "--dataflow", "model0"], &lines[0]).ok());
    assert!(events.iter().any(|event| event["event"] == "assign" && event["name"] == "Fenmore"));
}

#[test]
fn ad_hoc_transitivity_links_through_a_third_name() {
    let names = [("a", "Marlo"), ("b", "Marlowes"), ("c", "Marlowestone")];
    let lines = names.map(|(id, name)| about(id, "en", name, "spoke."));
    let table = "context = 'none'\nalpha = 0.1\n";
    assert_eq!(grouped(table, &lines).matches('|').count(), 1);
    assert_eq!(grouped(&format!("{table}transitivity = 'ad-hoc'"), &lines), "a b c");
}

fn namesakes() -> [String; 4] {
    [
        about("a", "en", "John Smith", "football player team goal match stadium season."),
        about(
            "b",
            "en",
            "John Smith",
            "government minister election parliament president party law.",
        ),
        about("c", "ar", "جون سميث", "لاعب كرة القدم فريق هدف مباراة ملعب موسم."),
        about("d", "ar", "جون سميث", "وزير الحكومة انتخابات البرلمان رئيس حزب قانون."),
    ]
}

#[test]
fn lexicon_and_topics_part_namesakes_across_languages() {
    for context in ["lexicon", "topics"] {
        let table = format!("context = {context:?}\nbeta = 1\ndelta = 0.9");
        assert_eq!(grouped(&table, &namesakes()), "a c | b d", "{context}");
    }
    assert_eq!(grouped("beta = 1\ndelta = 1.2", &namesakes()), "a b c d");
    assert_eq!(
        grouped("beta = 1\ndelta = 0.9\nlexicon.max_entries = 0", &namesakes()[..3]),
        "a | b | c"
    );
}

#[test]
fn unknown_words_count_by_their_sound_unless_they_are_dropped() {
    let lines = [
        about("a", "en", "Ode", "Brimzak Tarvulin Flodrek."),
        about("b", "ru", "Ode", "Бримзак Тарвулин Флодрек."),
        about("c", "ru", "Ode", "Гнарпуз Мелдрон Скавбир."),
    ];
    for context in ["lexicon", "topics"] {
        let table = format!("context = {context:?}\ndelta = 0.8\n");
        assert_eq!(grouped(&table, &lines), "a b | c", "{context}");
        assert!(grouped(&format!("{table}unknown_words = 'drop'"), &lines).contains("b c"));
    }
}

#[test]
fn the_context_is_the_sentence_of_the_mention() {
    let lines = [
        about(
            "a",
            "en",
            "John Smith",
            "scored a goal. Parliament passed the tax law after a debate.",
        ),
        about(
            "b",
            "en",
            "John Smith",
            "scored a goal. Heavy rain is forecast for many coastal towns.",
        ),
    ];
    assert_eq!(grouped("context = 'words'\ndelta = 0.001", &lines), "a b");
}

#[test]
fn exact_counts_its_prior_on_the_input() {
    // A heavy prior hides every difference only if it is about these very words.
    let folder = tempfile::tempdir().unwrap();
    let path = dataflow(folder.path(), "context = 'words'\nbeta = 1000\ndelta = 0.02");
    let lines = [about("a", "en", "Ode", "zorp zorp."), about("b", "en", "Ode", "blick blick.")];
    assert_eq!(groups(&from_scratch(&["--dataflow", &path, "--exact"], &lines)), "a b");
    assert_eq!(groups(&from_scratch(&["--dataflow", &path], &lines)), "a | b");

    let lines = feed(3, 80, 40, false);
    let model2 = from_scratch(&["--exact", "--dataflow", "model2"], &lines);
    assert_eq!(from_scratch(&["--exact"], &lines).partition(), model2.partition());
}

#[test]
fn a_wrong_setting_is_named_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    for (table, cause) in [
        ("alpha = 3", "paper.toml:2: alpha is 3, but must be from 0 to 1"),
        ("beta = nan", "paper.toml:2: beta is NaN"),
        ("\ncontext = 'mt'", "paper.toml:3: unknown variant `mt`"),
        ("translator.command = 'apertium spa-eng'", "no shell is used"),
        ("context = 'topics'\ntopics = 'none.bin'", "none.bin"),
        ("[cluster]\nwindow = 2", "[cluster] belongs to the news method"),
    ] {
        let ran = coreflow(&["batch", "--dataflow", &dataflow(folder.path(), table)], "");
        assert!(ran.status == 1 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
}

#[test]
fn names_match_uses_the_presets_matcher() {
    let pairs = "name\tenglish\nأنطون بريجنيك\tAnton Brezhnik\nسلمى الحداد\tAnton Brezhnik\n\
                 Brezhnik Anton\tAnton Brezhnik\nVera Quill\tAnton Brezhnik\n";
    let verdicts = |preset| -> String {
        let output = coreflow(&["names", "match", "--dataflow", preset], pairs).ok();
        output.lines().skip(1).filter_map(|row| row.rsplit('\t').next()).collect()
    };
    assert_eq!(["model2", "model0", "naive"].map(verdicts), ["1010", "0010", "0000"]);
}

#[test]
fn jaro_winkler_ignores_the_order_of_words_across_scripts() {
    let folder = tempfile::tempdir().unwrap();
    let dataflow = folder.path().join("baseline.toml");
    std::fs::write(&dataflow, "[paper]\nnames = \"jaro-winkler\"\n").unwrap();
    let pair = "a\tb\nSalem Nasser\tНассер Салем\n";
    let table = coreflow(&["names", "match", "--dataflow", arg(&dataflow)], pair).ok();
    assert!(table.ends_with("\t1.000\t1\n"), "{table}");
}
