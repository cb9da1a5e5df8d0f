//! `convert`, and with it the readers and writers of CoNLL-2012, CorefUD and MUC.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::eval_chains::story;
use crate::support::{coreflow, json_lines};

const FORMATS: [&str; 3] = ["conll", "corefud", "muc"];

fn convert(input: &str, format: &str) -> String {
    coreflow(&["convert", "--to", format], input).ok()
}

/// Each chain as its mentions' texts.
fn chains(document: &Value) -> BTreeSet<BTreeSet<String>> {
    let texts = |chain: &Value| {
        let mentions = chain["mentions"].as_array().unwrap().iter();
        mentions.map(|mention| mention["text"].as_str().unwrap().to_owned()).collect()
    };
    document["chains"].as_array().unwrap().iter().map(texts).collect()
}

fn chains_of(input: &str) -> Vec<BTreeSet<BTreeSet<String>>> {
    json_lines(&convert(input, "jsonl")).iter().map(chains).collect()
}

#[test]
fn every_format_holds_the_same_story_however_it_was_saved() {
    let expected =
        [["Captain Mira Oskel", "her"], ["Brandt & Lowe", "The firm"], ["her crew", "They"]];
    let expected = [BTreeSet::from(expected.map(|chain| chain.map(str::to_owned).into()))];
    for clean in ["conll", "conllu", "muc"].map(story) {
        assert_eq!(chains_of(&clean), expected);
        assert_eq!(chains_of(&format!("\u{feff}\n{}\n", clean).replace('\n', "\r\n")), expected);
        assert_eq!(chains_of(&clean.replace('\n', "\r")), expected);
        for format in FORMATS {
            assert_eq!(chains_of(&convert(&clean, format)), expected, "{format}");
        }
    }
}

#[test]
fn random_nested_chains_survive_every_format() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut document = |id: usize| {
        let words: Vec<_> = (0..16).map(|word| format!("wörd{word}")).collect();
        let mut chains = vec![vec![]; 3];
        for length in [1, 2, 4, 16] {
            for (index, mention) in words.chunks(length).enumerate() {
                let start = words[..index * length].iter().map(|word| word.chars().count() + 1);
                let start: usize = start.sum();
                let end = start + mention.join(" ").chars().count();
                if let Some(chain) = chains.get_mut(random.usize(0..6)) {
                    chain.push(json!({"start": start, "end": end}));
                }
            }
        }
        chains.retain(|mentions| !mentions.is_empty());
        let chain =
            |(id, mentions)| json!({"id": format!("c{id}"), "type": "PER", "mentions": mentions});
        let chains: Vec<_> = chains.iter().enumerate().map(chain).collect();
        json!({"id": format!("d{id}"), "text": words.join(" "), "chains": chains}).to_string()
            + "\n"
    };
    let feed: String = (0..100).map(&mut document).collect();
    for format in FORMATS {
        assert_eq!(chains_of(&convert(&feed, format)), chains_of(&feed), "{format}");
    }
}

#[test]
fn muc_keeps_minimal_spans_and_optional_links() {
    let muc = story("muc").replace("MIN=\"firm\"", "MIN=\"firm\" STATUS=\"OPT\"");
    assert_eq!(convert(&muc, "muc"), muc);
}

#[test]
fn mentions_that_a_format_cannot_hold_are_counted() {
    let chain = |id, start, end| json!({"id": id, "type": "PER", "mentions": [{"start": start, "end": end}]});
    let crossing =
        json!({"id": "d", "text": "aa bb cc", "chains": [chain("x", 0, 5), chain("y", 3, 8)]});
    let ran = coreflow(&["convert", "--to", "muc"], crossing.to_string());
    assert!(ran.stderr.contains("since they cross others: 1"), "{}", ran.stderr);
    assert_eq!(chains_of(&convert(&crossing.to_string(), "conll"))[0].len(), 2);
}

#[test]
fn broken_markup_is_named_by_line_and_the_next_document_is_read() {
    for (format, good, bad, message) in [
        ("muc", "They</COREF>", "They", "6: this <COREF> is never closed"),
        ("muc", "stay.", "stay.</COREF>", "6: </COREF> closes nothing"),
        ("muc", "REF=\"5\"", "REF=\"9\"", "6: REF \"9\" is no ID of this document"),
        ("muc", "ID=\"7\"", "ID=\"1\"", "6: ID \"1\" is already used on line 4"),
        ("muc", "MIN=\"firm\"", "MIN=\"bank\"", "5: MIN \"bank\" is not part of its mention"),
        ("muc", "</DOC>", "", "1: this <DOC> is never closed"),
        ("conll", "* 0)", "* -", "2: chain \"0\" opens here and never closes"),
        ("conll", "* (0\n", "* -\n", "4: chain \"0\" closes here but is not open"),
        ("conll", "* (2)", "* 2", "20: \"2\" is not mention brackets"),
        ("conll", "#end document", "", "1: this document has no #end document"),
        ("conllu", "Entity=e1)", "_", "4: chain \"e1\" opens here and never closes"),
        ("conllu", "Mira\t_", "Mira", "5: a token needs 10 tab-separated columns, not 9"),
        ("conllu", "2\tMira", "7\tMira", "5: token 7 stands where token 2 should"),
    ] {
        let input = story(format).replace(good, bad) + &story(format).replace("story", "next");
        let ran = coreflow(&["convert", "--to", "jsonl"], input);
        assert!(ran.stderr.starts_with(&format!("stdin:{message}")), "{message}: {}", ran.stderr);
        assert_eq!(ran.status, 3);
        let ids: Vec<_> = json_lines(&ran.stdout).iter().map(|line| line["id"].clone()).collect();
        assert_eq!(ids, ["next"]);
    }
}

#[test]
fn mentions_nested_without_end_are_refused() {
    let openings: String = (0..10_000).map(|id| format!("<COREF ID=\"{id}\">a ")).collect();
    let ran = coreflow(&["convert", "--to", "jsonl"], openings);
    assert_eq!(
        (ran.status, &*ran.stderr),
        (3, "stdin:1: more than 256 mentions are open at once\n")
    );
}

#[test]
fn plain_text_is_no_corpus() {
    let ran = coreflow(&["convert", "--to", "muc"], "Some words.\n");
    assert_eq!(ran.status, 1);
    assert!(ran.stderr.contains("stdin: not CoNLL-2012, CorefUD, MUC or JSON Lines"));
}

#[test]
fn a_token_that_is_a_no_break_space_survives_corefud() {
    let conll = story("conll").replace("left", "\u{a0}");
    assert_eq!(chains_of(&convert(&conll, "corefud")), chains_of(&conll));
}
