//! Which names of one document are chained, and `train chains`.
//!
//! In these texts `[A Some Name]` is a name of entity A. The spans are given, so the tagger has no say.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{arg, coreflow, json_lines, weight_in};

/// The plain text, and the letter and span of each name.
fn read(marked: &str) -> (String, Vec<(&str, Value)>) {
    let mut parts = marked.split('[');
    let (mut text, mut names) = (parts.next().unwrap().to_owned(), Vec::new());
    for part in parts {
        let (letter, rest) = part.split_once(' ').unwrap();
        let (name, after) = rest.split_once(']').unwrap();
        let start = text.chars().count();
        names.push((letter, json!({"start": start, "end": start + name.chars().count()})));
        text.extend([name, after]);
    }
    (text, names)
}

/// Entities are lettered in the order of their first mentions.
#[track_caller]
fn assert_chained(lang: &str, label: &str, marked: &str) {
    let (text, names) = read(marked);
    let labelled = |(_, span): &(_, Value)| json!({"start": span["start"], "end": span["end"], "label": label});
    let line = json!({"id": "d", "lang": lang, "text": text, "ents": Vec::from_iter(names.iter().map(labelled))});
    let document = json_lines(&coreflow(&["annotate", "--names-only"], line.to_string()).ok());
    let mut letters = BTreeMap::new();
    for (chain, letter) in document[0]["chains"].as_array().unwrap().iter().zip('A'..) {
        let mentions = chain["mentions"].as_array().unwrap();
        letters.extend(mentions.iter().map(|it| (it["start"].as_u64(), letter)));
    }
    let expected: String = names.iter().map(|(letter, _)| *letter).collect();
    assert_eq!(String::from_iter(letters.into_values()), expected, "{text}");
}

#[test]
fn a_surname_stays_with_the_main_person_after_a_relative_is_named() {
    assert_chained(
        "en",
        "PER",
        "Mayor [A Oswin Tarrack] denied the claim. It concerns his son [B Felix Tarrack], a builder. \
         [A Tarrack] will stand again in May, and [A Tarrack] leads the polls.",
    );
}

#[test]
fn a_pronoun_gives_a_surname_to_the_relative() {
    assert_chained(
        "en",
        "PER",
        "The painter [A Hugo Lindqvarn] left no will. His widow [B Ingrid Lindqvarn] went to court. \
         [B Lindqvarn] said that she had paid for the studio.",
    );
}

#[test]
fn a_whole_family_is_none_of_its_members() {
    assert_chained(
        "en",
        "PER",
        "[A Anton Brezhik] and [B Pavel Brezhik] run the mill. The [C Brezhiks] bought it in 2004.",
    );
}

#[test]
fn a_son_is_not_his_father() {
    assert_chained(
        "ar",
        "PER",
        "التقى [A زايد بن حمد بن راشد] بالوزير، كما حضر [B حمد بن راشد] الحفل.",
    );
    assert_chained("en", "PER", "[A Alden Prewitt Jr.] thanked his father, [B Alden Prewitt].");
}

#[test]
fn what_the_text_says_outright_joins_unlike_names() {
    assert_chained("en", "PER", "[A Marla Denwick], better known as [A Zephyrine], sang.");
    assert_chained("fr", "PER", "[A Odile Vaudrec], née [A Perrochon], a gagné.");
    assert_chained(
        "en",
        "ORG",
        "[A Brenntal Pumps], formerly [A Ostrava Valve Works], is for sale.",
    );
    assert_chained("de", "ORG", "Der [A Verband der Hafenlotsen] ([A BULO]) streikt.");
}

#[test]
fn a_body_is_not_its_subsidiary_organ_or_splinter() {
    for marked in [
        "[A Tarnovale] is to close its unit [B Tarnovale Marine].",
        "The [A Dravenia League Ethics Committee] wrote to the [B Dravenia League].",
        "The [A Harbour Reform Party] lost two seats to the [B New Harbour Reform Party].",
        "[A FC Olvenau] beat [B TSV Olvenau].",
    ] {
        assert_chained("en", "ORG", marked);
    }
}

#[test]
fn shortened_and_inflected_names_join_their_full_ones() {
    assert_chained("en", "PER", "[A Joris van Dorvik] won. [A Van Dorvik] is 23.");
    assert_chained(
        "en",
        "ORG",
        "[A Quorvane Pharmaceuticals Inc] grew. [A Quorvane] makes vaccines.",
    );
    assert_chained(
        "pl",
        "PER",
        "[A Marek Dolbiński] wygrał. Pytano [A Marka Dolbińskiego] o plany.",
    );
    assert_chained("ja", "PER", "[A 岸本健太郎]が会見した。[A 岸本]は辞任しない。");
}

#[test]
fn the_trainer_learns_what_its_documents_show() {
    let folder = tempfile::tempdir().unwrap();
    let weight_of_surname = |marked: &str| -> f32 {
        let (text, names) = read(marked);
        let mut chains = BTreeMap::<_, Vec<_>>::new();
        names.into_iter().for_each(|(letter, span)| chains.entry(letter).or_default().push(span));
        let chain = |(id, mentions)| json!({"id": id, "type": "PER", "mentions": mentions});
        let line = json!({"id": "d", "lang": "en", "text": text, "chains": Vec::from_iter(chains.into_iter().map(chain))});
        let [documents, model] = ["docs.jsonl", "chains.txt"].map(|name| folder.path().join(name));
        std::fs::write(&documents, line.to_string()).unwrap();
        coreflow(&["train", "chains", arg(&documents), "--out", arg(&model)], "").ok();
        weight_in(&model, "Surname")
    };
    assert!(weight_of_surname("[A Ida Holmvik] spoke. [A Holmvik] left.") > 0.0);
    assert!(weight_of_surname("[A Ida Holmvik] spoke. [B Holmvik] left.") < 0.0);
}

#[test]
fn a_former_name_that_one_raw_article_gives_joins_the_others() {
    let texts = [
        "The company Brenntal Energy, formerly known as Tarnovale Mining, made a loss at its coal mine.",
        "The company Tarnovale Mining opened its coal mine in May.",
    ];
    let line =
        |(id, text): (usize, &&str)| format!("{}\n", json!({"id": id.to_string(), "text": text}));
    let events = json_lines(
        &coreflow(&["batch"], texts.iter().enumerate().map(line).collect::<String>()).ok(),
    );
    let bodies = events.iter().filter(|event| event["event"] == "assign" && event["type"] == "ORG");
    let entities: Vec<_> = bodies.map(|event| &event["entity"]).collect();
    assert_eq!(entities, [entities[0]; 2]);
}
