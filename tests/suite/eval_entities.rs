//! `eval entities`, against figures worked out by hand.

use serde_json::Value;

use crate::support::{Ran, arg, coreflow};

const GOLD: &str = "doc chain entity type lang
d1 c1 A PER en
d2 c1 A PER ar
d3 c1 A PER en
d1 c2 B ORG en
d3 c2 B ORG en
d1 c3 C LOC en";

/// Spaces stand for tabs.
fn eval(gold: &str, found: &str, options: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let paths = [("gold.tsv", gold), ("found.tsv", found)].map(|(name, table)| {
        std::fs::write(folder.path().join(name), table.replace(' ', "\t")).unwrap();
        folder.path().join(name)
    });
    coreflow(&[&["eval", "entities", arg(&paths[0]), arg(&paths[1])], options].concat(), "")
}

fn scores(gold: &str, found: &str, options: &[&str]) -> Value {
    serde_json::from_str(&eval(gold, found, &[options, &["--json"]].concat()).ok()).unwrap()
}

#[track_caller]
pub fn assert_score(score: &Value, precision: f64, recall: f64) {
    for (part, share) in [("p", precision), ("r", recall)] {
        assert!((score[part].as_f64().unwrap() - 100.0 * share).abs() < 1e-6, "{score}");
    }
}

/// One chain of A has gone to B.
const MOVED: &str = "doc chain entity\nd1 c1 x\nd2 c1 x\nd3 c1 y\nd1 c2 y\nd3 c2 y\nd1 c3 x";

#[test]
fn every_metric_has_its_textbook_value() {
    let scores = scores(GOLD, MOVED, &[]);
    assert_score(&scores["b3"], 11.0 / 15.0, 11.0 / 15.0);
    assert_score(&scores["b3_target"], 7.0 / 9.0, 5.0 / 9.0);
    assert_score(&scores["muc"], 2.0 / 3.0, 2.0 / 3.0);
    assert_score(&scores["ceaf_m"], 0.8, 0.8);
    assert_score(&scores["ceaf_e"], 0.8, 0.8);
    let variation = 2.0 * (0.4 * 1.5f64.ln() + 0.2 * 3f64.ln());
    let entropy = -(0.6 * 0.6f64.ln() + 0.4 * 0.4f64.ln());
    assert!((scores["vi"].as_f64().unwrap() - variation).abs() < 1e-9);
    assert!((scores["nvi"].as_f64().unwrap() - variation / entropy).abs() < 1e-9);
    assert_score(&scores["by_type"]["PER"]["b3"], 1.0, 5.0 / 9.0);
    assert_score(&scores["by_type"]["ORG"]["b3"], 1.0, 1.0);
}

#[test]
fn the_target_weight_is_what_other_chains_cost() {
    assert_score(&scores(GOLD, MOVED, &["--target-weight", "0"])["b3_target"], 1.0, 5.0 / 9.0);
    let half = scores(GOLD, MOVED, &["--target-weight", "0.5"]);
    assert_score(&half["b3_target"], 2.5 / 3.0, 5.0 / 9.0);
    assert_eq!(eval(GOLD, MOVED, &["--target-weight", "2"]).status, 2);
}

#[test]
fn types_and_languages_come_from_either_file() {
    let swapped = scores(MOVED, GOLD, &[]);
    assert_eq!((&swapped["chains"], &swapped["target_gold_entities"]), (&5.into(), &1.into()));
    assert_eq!(scores(GOLD, MOVED, &["--types", "loc"])["chains"], 1);
    assert_eq!(scores(GOLD, MOVED, &["--types", "all"])["chains"], 6);
}

#[test]
fn a_chain_that_the_clustering_lacks_is_a_singleton() {
    let found = "doc chain entity\nd1 c1 x\nd2 c1 x\nd9 c1 x";
    let scores = scores(GOLD, found, &[]);
    assert_eq!((&scores["missing"], &scores["extra"]), (&3.into(), &1.into()));
    assert_score(&scores["b3"], 1.0, 8.0 / 15.0);
    assert!(eval(GOLD, found, &[]).stderr.contains("scored as singletons: 3"));
}

#[test]
fn a_chain_in_two_entities_is_refused_with_its_line() {
    let ran = eval(GOLD, &format!("{MOVED}\nd1 c1 z"), &[]);
    assert_eq!((ran.status, &*ran.stdout), (1, ""));
    assert!(ran.stderr.contains("found.tsv:8: this chain is already in entity \"x\""));
}

#[test]
fn ceaf_pairs_up_one_long_path_of_overlaps() {
    let table = |shift: usize| {
        let rows = (0..20_000).map(|chain| format!("d{chain} c {}\n", (chain + shift) / 2));
        "doc chain entity\n".to_owned() + &rows.collect::<String>()
    };
    assert_score(&scores(&table(0), &table(1), &[])["ceaf_m"], 0.5, 0.5);
}

#[test]
fn blocking_is_measured_on_the_true_pairs_that_match() {
    let folder = tempfile::tempdir().unwrap();
    let names = [
        "Anton Brezhnik",
        "Антон Брежник",
        "Orla Quillon",
        "Антона Брежника",
        "The Harbourmaster",
        "Anton Brezhnik",
    ];
    let (mut docs, mut key) = (String::new(), String::from("doc\tchain\tentity\n"));
    for (id, name) in names.iter().enumerate() {
        docs += &(crate::consumer::document(&id.to_string(), "spoke", &[("PER", name)]) + "\n");
        key += &format!("{id}\tc1\t{}\n", if name.starts_with("Orla") { "orla" } else { "anton" });
    }
    std::fs::write(folder.path().join("docs.jsonl"), docs).unwrap();
    std::fs::write(folder.path().join("gold.tsv"), key).unwrap();
    let counts = coreflow(&["eval", "blocking", crate::support::arg(folder.path())], "").ok();
    assert_eq!(counts.trim(), r#"{"accepted":3,"in_one_block":3,"compared":3,"connected":3}"#);
}

#[test]
fn entity_labels_that_look_the_same_are_one_entity() {
    let gold = "doc chain entity\nd1 c1 Zoë\u{a0}Roe\nd2 c1 Zoe\u{308}\u{2009}Roe";
    assert_eq!(scores(gold, MOVED, &[])["gold_entities"], 1);
}

#[test]
fn chains_left_out_for_their_type_are_counted() {
    let ran = eval(&GOLD.replacen("PER", "PER.", 1), MOVED, &[]);
    assert!(ran.stderr.contains("not scored: 1 LOC, 1 PER.;"), "{}", ran.stderr);
}
