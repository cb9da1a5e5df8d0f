//! `eval chains`, against figures worked out by hand.

use serde_json::Value;

use crate::eval_entities::assert_score;
use crate::support::{Ran, arg, coreflow, fixture};

fn eval(key: &str, response: &str, options: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key");
    std::fs::write(&path, key).unwrap();
    coreflow(&[&["eval", "chains", "--json", arg(&path), "-"], options].concat(), response)
}

pub fn scores(key: &str, response: &str, options: &[&str]) -> Value {
    serde_json::from_str(&eval(key, response, options).ok()).unwrap()
}

pub fn story(extension: &str) -> String {
    std::fs::read_to_string(fixture(&format!("corpora/story.{extension}"))).unwrap()
}

/// A token for each of these chain columns.
fn conll(name: &str, columns: &str) -> String {
    let rows: String = columns.split(' ').map(|chains| format!("word {chains}\n")).collect();
    format!("#begin document ({name});\n{rows}#end document\n")
}

/// The worked example of Pradhan et al. 2014, with one mention missed and two invented.
#[test]
fn mentions_on_one_side_only_count_as_in_the_reference_scorer() {
    let key = conll("d", "(1) (1) (1) (2) (2) (2) (2) - -");
    let scores = scores(&key, &conll("d", "(1) (1) (2) (2) - (3) (3) (3) (3)"), &[]);
    assert_score(&scores["mentions"], 6.0 / 8.0, 6.0 / 7.0);
    assert_score(&scores["muc"], 0.4, 0.4);
    assert_score(&scores["b3"], 0.5, 5.0 / 12.0);
    assert_score(&scores["ceaf_m"], 0.5, 4.0 / 7.0);
    assert_score(&scores["ceaf_e"], 1.3 / 3.0, 0.65);
    assert_score(&scores["blanc"], (2.0 / 8.0 + 8.0 / 20.0) / 2.0, (2.0 / 9.0 + 8.0 / 12.0) / 2.0);
    let mean = (40.0 + 500.0 / 11.0 + 52.0) / 3.0;
    assert!((scores["conll"]["f1"].as_f64().unwrap() - mean).abs() < 1e-6);
}

#[test]
fn any_format_is_scored_against_any_other() {
    for key in ["conll", "conllu", "muc"] {
        for response in ["conll", "conllu", "muc"] {
            let scores = scores(&story(key), &story(response), &["--exact"]);
            assert_score(&scores["conll"], 1.0, 1.0);
            assert_eq!(scores["key_pronominal_links"], 3, "{key}");
            assert_eq!(scores["key_nominal_links"], 1, "{key}");
        }
    }
}

#[test]
fn a_wrong_pronoun_costs_only_the_pronominal_score() {
    let scores = scores(&story("muc"), &story("muc").replace("REF=\"5\"", "REF=\"2\""), &[]);
    assert_score(&scores["nominal"], 1.0, 1.0);
    assert_score(&scores["pronominal"], 2.0 / 3.0, 2.0 / 3.0);
    assert_score(&scores["muc"], 0.75, 0.75);
}

#[test]
fn a_response_may_stop_at_the_minimal_span_unless_exact() {
    let long = "<COREF ID=\"1\" MIN=\"Mira Oskel\">Captain ";
    let short = story("muc").replace(long, "Captain <COREF ID=\"1\">");
    for key in [story("muc"), story("conllu")] {
        assert_score(&scores(&key, &short, &[])["muc"], 1.0, 1.0);
        assert_score(&scores(&key, &short, &["--exact"])["muc"], 0.75, 0.75);
    }
}

#[test]
fn an_optional_link_may_be_made_or_not() {
    let key = story("muc").replace("REF=\"2\"", "REF=\"2\" STATUS=\"OPT\"");
    for response in [story("muc"), story("muc").replace("REF=\"2\"", "")] {
        assert_score(&scores(&key, &response, &[])["conll"], 1.0, 1.0);
    }
}

#[test]
fn singletons_count_unless_left_out() {
    let (key, response) = (conll("d", "(1) (1) (2)"), conll("d", "(1) (1) -"));
    assert_score(&scores(&key, &response, &[])["b3"], 1.0, 2.0 / 3.0);
    assert_score(&scores(&key, &response, &["--no-singletons"])["b3"], 1.0, 1.0);
}

#[test]
fn a_document_that_the_response_lacks_is_named_and_missed() {
    let response = conll("one", "(1) (1)");
    let key = response.clone() + &conll("two", "(1) (1)");
    assert_score(&scores(&key, &response, &[])["muc"], 1.0, 0.5);
    assert!(eval(&key, &response, &[]).stderr.contains("lacks document \"two\""));
}

#[test]
fn another_text_is_refused() {
    let ran = eval(&story("muc"), &story("muc").replace("thanked", "sued"), &[]);
    assert_eq!((ran.status, &*ran.stdout), (1, ""));
    assert!(ran.stderr.contains("the texts of document \"story\" differ"), "{}", ran.stderr);
}
