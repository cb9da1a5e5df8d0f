//! What the built-in tagger takes for a name, and `coreflow train tagger`.

use std::path::Path;

use serde_json::json;

use crate::annotate::{annotate, chains};
use crate::support::{arg, coreflow, weight_in};

/// Its people and organisations, whatever chains they are in.
fn names(options: &[&str], lang: &str, text: &str) -> Vec<String> {
    let document = annotate(
        &[&["--names-only"], options].concat(),
        json!({"id": "d", "lang": lang, "text": text}),
    );
    chains(&document).into_iter().filter(|chain| !chain.starts_with("LOC")).collect()
}

#[track_caller]
fn assert_names(lang: &str, text: &str, expected: &[&str]) {
    assert_eq!(names(&[], lang, text), expected, "{text}");
}

#[test]
fn a_platform_or_an_agency_that_acts_or_is_cited_is_an_organisation() {
    assert_names("en", "A court ordered Twitter to pay damages on Friday.", &["ORG: Twitter"]);
    assert_names(
        "en",
        "Shares in Zovanta slid after Zovanta cut its forecast.",
        &["ORG: Zovanta, Zovanta"],
    );
    assert_names("en", "The port has reopened. (AFP, dpa)", &["ORG: AFP", "ORG: dpa"]);
}

#[test]
fn a_town_is_a_club_only_where_it_plays() {
    assert_names(
        "en",
        "Bremen drew 2-2 with Augsburg and stay fourth in the league.",
        &["ORG: Bremen", "ORG: Augsburg"],
    );
    assert_names("en", "The road from Bremen to Augsburg was closed by snow.", &[]);
}

#[test]
fn an_arabic_preposition_comes_off_a_given_name_even_in_a_text_too_short_to_tell_its_language() {
    let text = "وقدم الأهالي الشكر لمنير الحدراوي وزير النقل.";
    assert_names("ar", text, &["PER: منير الحدراوي"]);
    assert_names("und", text, &["PER: منير الحدراوي"]);
}

#[test]
fn a_street_is_no_person() {
    assert_names("ru", "Новую школу построят на улице Игоря Велданова.", &[]);
    assert_names("fr", "La nouvelle école ouvrira rue Marcel Vaudrec.", &[]);
}

#[test]
fn a_dateline_has_a_place_and_an_agency() {
    assert_names(
        "en",
        "PORT LOUIS, Oct 12 (Nordwire) - The harbour reopened on Monday.",
        &["ORG: Nordwire"],
    );
}

#[test]
fn damaged_and_oddly_typed_names_are_found_whole() {
    for (before, name, after) in [
        ("The prize went to ", "Igor Veldanov", "The jury praised his bridge."),
        ("The mayor, ", "S\u{fffd}ren Br\u{fffd}stel", ", opened the bridge."),
        ("It was opened by the mayor, ", "Igor\nVeldanov", ", on Monday."),
        ("The race was won by ", "Veldanov I.P.", " on Monday."),
        ("The singer ", "Anna \"Sparrow\" Brastel", " opened the bridge."),
        ("It was opened by ", "Anna Brastel", " CBE on Monday."),
    ] {
        let found = names(&[], "en", &[before, name, after].concat());
        let found: Vec<_> = found.iter().map(|name| name.trim_end_matches('.')).collect();
        assert_eq!(found, [format!("PER: {name}").trim_end_matches('.')]);
    }
}

#[test]
fn a_partner_without_a_surname_is_a_person() {
    let text = "The farm is run by Agnes and Tobias Wrenholt, who keep bees.";
    assert_names("en", text, &["PER: Agnes", "PER: Tobias Wrenholt"]);
}

#[test]
fn a_name_does_not_end_within_a_bracket() {
    let found = names(&[], "en", "The painter Odile Marchwell (née Tarnsey) has died at 91.");
    assert_eq!(found, ["PER: Odile Marchwell, Tarnsey"]);
}

#[test]
fn a_portfolio_is_no_body() {
    assert_names(
        "en",
        "The Secretary of Defense met the EU Health Commissioner on Monday.",
        &["ORG: EU"],
    );
    assert_names("en", "The Liberal leader and U.S. Treasury Secretary met.", &[]);
}

#[test]
fn a_name_goes_on_after_a_particle_or_a_fathers_mark() {
    assert_names(
        "en",
        "The driver, Arunan s/o Velusamy, was fined on Monday.",
        &["PER: Arunan s/o Velusamy"],
    );
    assert_names(
        "en",
        "The court heard that the notary, Joris van den\nDorvik, had left.",
        &["PER: Joris van den\nDorvik"],
    );
}

#[test]
fn two_names_in_a_row_are_parted_by_their_other_mentions() {
    let text = "Rzecznik Nordelki Marek Dolbiński odmówił komentarza. \
                Nordelka ma długi, a Marek Dolbiński odchodzi.";
    let found = names(&[], "pl", text);
    let found: Vec<_> = found.iter().map(|chain| &chain["PER: ".len()..]).collect();
    assert_eq!(found, ["Nordelki, Nordelka", "Marek Dolbiński, Marek Dolbiński"]);
}

#[test]
fn a_family_name_that_stands_first_stays_in_its_name() {
    let text =
        "Пак ушёл в отставку\nМинистр Пак Бён Сок заявил об отставке. Пак не объяснил причин.";
    assert_names("ru", text, &["PER: Пак, Пак Бён Сок, Пак"]);
    let text = "Сурганін подав скаргу.\nДиректором призначено: Сурганін Гліб Олегович.\nСурганін уже працює.";
    assert_names("uk", text, &["PER: Сурганін, Сурганін Гліб Олегович, Сурганін"]);
}

#[test]
fn the_boundary_trainer_learns_what_its_documents_show() {
    let folder = tempfile::tempdir().unwrap();
    let [documents, model] = ["docs.jsonl", "boundaries.txt"].map(|name| folder.path().join(name));
    let weight_of_a_cut = |spans: &[[usize; 2]]| -> f32 {
        let chain = |[start, end]: &[usize; 2]| json!({"id": start.to_string(), "type": "PER", "mentions": [{"start": start, "end": end}]});
        let chains = Vec::from_iter(spans.iter().map(chain));
        let line =
            json!({"id": "d", "lang": "en", "text": "Igor Veldanov said no.", "chains": chains});
        std::fs::write(&documents, line.to_string()).unwrap();
        coreflow(&["train", "boundaries", arg(&documents), "--out", arg(&model)], "").ok();
        weight_in(&model, "PersonWithin")
    };
    assert!(weight_of_a_cut(&[[0, 4], [5, 13]]) > 0.0);
    assert!(weight_of_a_cut(&[[0, 13]]) < 0.0);
}

/// Trains on a file of this name, and returns a dataflow that uses the model.
fn adapt(folder: &Path, file: &str, labelled: &str) -> String {
    let [file, model, dataflow] = [file, "own.bin", "own.toml"].map(|name| folder.join(name));
    std::fs::write(&file, labelled).unwrap();
    coreflow(&["train", "tagger", "--labelled", arg(&file), "--out", arg(&model)], "").ok();
    std::fs::write(&dataflow, "[annotate]\ntagger = \"own.bin\"\n").unwrap();
    arg(&dataflow).to_owned()
}

#[test]
fn an_adapted_tagger_learns_the_labels_keeps_what_it_knew_and_is_reproducible() {
    let sentence =
        |name| format!("We O\nsailed O\naboard O\n{name} B-ORG\n. O\n\nIt O\nsank O\n\n");
    let labelled = ["Alba", "Brisa", "Corva", "Maria"].map(sentence).concat().repeat(6);
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [dataflow, _] = folders.each_ref().map(|it| adapt(it.path(), "en-train.conll", &labelled));
    let [one, other] =
        folders.each_ref().map(|it| std::fs::read(it.path().join("own.bin")).unwrap());
    assert!(one == other);

    let (own, ship) = (["--dataflow", &dataflow], "We sailed aboard Peter.");
    assert_ne!(names(&[], "en", ship), ["ORG: Peter"]);
    assert_eq!(names(&own, "en", ship), ["ORG: Peter"]);
    // The file marks no people, which does not make them no names.
    assert_eq!(names(&own, "ru", "Министр Игорь Велданов открыл порт."), ["PER: Игорь Велданов"]);
}

#[test]
fn a_tagger_is_adapted_from_characters_or_documents_in_a_script_without_spaces() {
    let (text, wanted) = ("大家都说小红船今天很忙。", ["ORG: 小红船"]);
    let tag = |place| match place {
        4 => "B-ORG",
        5 | 6 => "I-ORG",
        _ => "O",
    };
    let rows =
        text.chars().enumerate().map(|(place, letter)| format!("{letter}\t{}\n", tag(place)));
    let chain = json!({"id": "c", "type": "ORG", "mentions": [{"start": 4, "end": 7}]});
    let document = |id| format!("{}\n", json!({"id": id, "text": text, "chains": [chain]}));
    assert_ne!(names(&[], "zh", text), wanted);
    for (file, labelled) in [
        ("zh.conll", (rows.collect::<String>() + "\n").repeat(60)),
        ("own.jsonl", (0..60).map(document).collect()),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let dataflow = adapt(folder.path(), file, &labelled);
        assert_eq!(names(&["--dataflow", &dataflow], "zh", text), wanted, "{file}");
    }
}

#[test]
fn labels_that_cannot_be_used_are_refused_with_their_cause() {
    let folder = tempfile::tempdir().unwrap();
    let [labelled, model] = ["en.conll", "own.bin"].map(|name| folder.path().join(name));
    for (option, text, cause) in [
        ("--labelled", "Igor B-PER\nspoke VERB\n", "en.conll:2: \"VERB\" is not O"),
        ("--labelled", "Igor O\nspoke O\n", "en.conll: no name is marked"),
        ("--held-out", "Igor B-PER\nspoke O\n", "--held-out needs 200 names of each type"),
    ] {
        std::fs::write(&labelled, text).unwrap();
        let ran = coreflow(&["train", "tagger", option, arg(&labelled), "--out", arg(&model)], "");
        assert_eq!(ran.status, 1);
        assert!(ran.stderr.contains(cause), "{}", ran.stderr);
        assert!(!model.exists());
    }
}

#[test]
fn scores_are_fitted_to_how_often_names_are_right() {
    let sentence = |number: usize| {
        let [first, last] = if number.is_multiple_of(5) { ["B-PER", "I-PER"] } else { ["O", "O"] };
        format!("Igor {first}\nVeldanov {last}\nleft O\nUNESCO B-ORG\nin O\nLisbon B-LOC\n. O\n\n")
    };
    let folder = tempfile::tempdir().unwrap();
    let [file, model, dataflow] =
        ["en.conll", "own.bin", "own.toml"].map(|name| folder.path().join(name));
    std::fs::write(&file, (0..250).map(sentence).collect::<String>()).unwrap();
    coreflow(&["train", "tagger", "--held-out", arg(&file), "--out", arg(&model)], "").ok();
    std::fs::write(&dataflow, "[annotate]\ntagger = \"own.bin\"\nmin_score = 0.1\n").unwrap();
    let document = json!({"id": "d", "lang": "en", "text": "Igor Veldanov left UNESCO in Lisbon."});
    let chains = &annotate(&["--dataflow", arg(&dataflow)], document)["chains"];
    let [person, body] = [0, 1].map(|chain| chains[chain]["score"].as_f64().unwrap());
    assert!((0.15..0.25).contains(&person) && body > 0.95, "{chains}");
}
