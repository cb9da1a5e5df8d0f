//! `names match` and `train names`, and the names that chains and entities go by.

use serde_json::json;

use crate::support::{arg, coreflow, json_lines};

/// The columns that `names match` adds to each row.
fn judge(options: &[&str], rows: &[[&str; 3]]) -> Vec<Vec<String>> {
    let table: String = rows.iter().map(|row| row.join("\t") + "\n").collect();
    let args = [&["names", "match"], options].concat();
    let out = coreflow(&args, format!("one\tother\ttype\n{table}")).ok();
    let added = |line: &str| line.split('\t').skip(3).map(str::to_owned).collect();
    let judged: Vec<_> = out.lines().skip(1).map(added).collect();
    assert_eq!(judged.len(), rows.len());
    judged
}

#[track_caller]
fn assert_verdicts(rows: &[[&str; 3]], verdict: &str) {
    let judged = rows.iter().zip(judge(&[], rows));
    let wrong: Vec<_> = judged.filter(|(_, added)| added[1] != verdict).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn a_name_matches_itself_in_other_scripts() {
    let others = [
        "Мартин Долберг",
        "مارتن دولبرغ",
        "Μάρτιν Ντόλμπεργκ",
        "מרטין דולברג",
        "マーティン・ドルバーグ",
        "마틴 돌버그",
        "मार्टिन डोलबर्ग",
        "马丁·多尔贝格",
    ];
    assert_verdicts(&others.map(|other| ["Martin Dolberg", other, "PER"]), "1");
}

#[test]
fn names_that_share_a_part_do_not_match() {
    let rows = [
        ["Martin Dolberg", "مارتن دوفال", "PER"],
        ["Martin Dolberg", "Helga Dolberg", "PER"],
        ["Martin A. Dolberg", "Martin K. Dolberg", "PER"],
        ["Ministry of Transport", "Ministry of Health", "ORG"],
        ["Quorvane Mill 2", "Quorvane Mill 7", "ORG"],
        ["???", "!!!", "PER"],
    ];
    assert_verdicts(&rows, "0");
}

#[test]
fn any_text_gets_one_score_whichever_name_comes_first() {
    let pieces: Vec<_> =
        "Al bin of the Jr II 3 Dr , - ' ال عبد بن وال بي سي ович 의 世 十 李 ที่ เ แห่ง ー ь İ ß \
                          Marten Мартина Dolberg United Kingdom Group A B ΣΑΣ 😀 1234567890123"
            .split(' ')
            .collect();
    let mut random = fastrand::Rng::with_seed(4);
    let mut name = || -> String {
        let most = if random.u8(..10) == 0 { 80 } else { 5 };
        let parts = (0..random.usize(1..most)).flat_map(|_| {
            [pieces[random.usize(..pieces.len())], ["", " ", " "][random.usize(..3)]]
        });
        parts.collect()
    };
    let names: Vec<_> = (0..1500).map(|_| [name(), name()]).collect();
    let rows = |first: usize| -> Vec<_> {
        let types = ["PER", "ORG"].into_iter().cycle();
        names
            .iter()
            .zip(types)
            .map(|(pair, label)| [&*pair[first], &*pair[1 - first], label])
            .collect()
    };
    assert_eq!(judge(&[], &rows(0)), judge(&[], &rows(1)));
}

#[test]
fn explain_pairs_the_words() {
    let judged = judge(&["--explain"], &[["Dolberg, Martin", "Мартин Петрович Долберг", "PER"]]);
    let words = &json_lines(&judged[0][2])[0];
    assert_eq!(words["aligned"][1]["words"], json!(["Dolberg", "Долберг"]));
    assert_eq!(words["unaligned"], json!([[], ["Петрович"]]));
}

#[test]
fn a_bad_row_is_named_and_the_rest_are_judged() {
    let table = "a\tb\tlang1\nIda Holm\tIda Holm\tx1\nIda Holm\tIda Holm\tsv\n";
    let ran = coreflow(&["names", "match"], table);
    assert_eq!(ran.status, 3);
    assert!(ran.stderr.contains("stdin:2: \"x1\" is not a language code"), "{}", ran.stderr);
    assert_eq!(ran.stdout, "a\tb\tlang1\tscore\tmatch\nIda Holm\tIda Holm\tsv\t1.000\t1\n");
}

#[test]
fn the_type_may_be_the_first_column() {
    let out = coreflow(&["names", "match"], "type\ta\tb\nPER\tIda Holm\tIda Holm\n").ok();
    assert_eq!(out, "type\ta\tb\tscore\tmatch\nPER\tIda Holm\tIda Holm\t1.000\t1\n");
}

#[test]
fn a_name_in_another_script_comes_with_latin_letters() {
    let latin = |lang: &str, label: &str, name: &str| {
        let chains = json!([{"id": "c", "type": label, "mentions": [{"text": name}]}]);
        let line = json!({"id": "d", "lang": lang, "text": name, "chains": chains});
        let events = json_lines(&coreflow(&["batch"], line.to_string()).ok());
        events.into_iter().find(|event| event["event"] == "entity").unwrap()["latin"].clone()
    };
    assert_eq!(latin("ru", "PER", "Игорь Велданов"), "Igor Veldanov");
    assert_eq!(latin("ar", "PER", "حمد بن سلمان"), "Hamad bin Salman");
    assert_eq!(latin("ja", "PER", "岸本健太郎"), "Kentaro Kishimoto");
    assert_eq!(latin("zh", "ORG", "联合国"), "United Nations");
    assert_eq!(latin("pl", "PER", "Łucja Wrona"), json!(null));
}

#[test]
fn training_is_repeatable_and_learns_the_words_of_the_lists() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let places = ["Arden", "Belmor", "Corvin", "Dunlow", "Elsby", "Farrow", "Gilmar", "Holt"];
    let rows = places.map(|place| format!("Zumbak {place}\t{place} Observatory\tORG\n")).concat();
    std::fs::write(path("eo-en.tsv"), format!("name\tenglish\ttype\n{rows}")).unwrap();
    let models = ["one.bin", "two.bin"].map(|model| {
        coreflow(
            &["train", "names", "--names", arg(folder.path()), "--out", arg(&path(model))],
            "",
        )
        .ok();
        std::fs::read(path(model)).unwrap()
    });
    assert!(models[0] == models[1]);

    std::fs::write(path("own.toml"), "[names]\nmodel = \"one.bin\"\n").unwrap();
    let table = "a\tb\ttype\tlang1\tlang2\nZumbak Ivel\tIvel Observatory\tORG\teo\ten\n";
    let out =
        coreflow(&["names", "match", "--explain", "--dataflow", arg(&path("own.toml"))], table);
    assert!(out.ok().contains(r#""reason":"meaning""#));
}

/// The chains' own names and the entity's name, for one Russian document a list of mentions.
fn names_of(documents: &[&[&str]]) -> (Vec<String>, String) {
    let line = |(id, texts): (usize, &&[&str])| {
        let mentions: Vec<_> = texts.iter().map(|text| json!({"text": text})).collect();
        let chains = json!([{"id": "c", "type": "PER", "mentions": mentions}]);
        let text = format!("{} {id}", texts.join(", "));
        format!("{}\n", json!({"id": id.to_string(), "lang": "ru", "text": text, "chains": chains}))
    };
    let feed: String = documents.iter().enumerate().map(line).collect();
    let events = json_lines(&coreflow(&["batch"], feed).ok());
    let names = |kind: &str| -> Vec<_> {
        let events = events.iter().filter(|event| event["event"] == kind);
        events.map(|event| event["name"].as_str().unwrap().to_owned()).collect()
    };
    (names("assign"), names("entity").concat())
}

#[test]
fn a_chain_goes_by_its_fullest_name_whatever_its_spaces() {
    let (own, _) = names_of(&[&["Сурганин", "Глеба Сурганина", "Глеб\u{a0}Сурганин", "Сурганин"]]);
    assert_eq!(own, ["Глеб\u{a0}Сурганин"]);
}

#[test]
fn an_entity_is_shown_by_its_full_base_form_not_its_commonest() {
    let (inflected, short): (&[_], &[_]) = (&["Глеба Сурганина"], &["Сурганин"]);
    let (_, shown) = names_of(&[inflected, inflected, inflected, short, short, &["Глеб Сурганин"]]);
    assert_eq!(shown, "Глеб Сурганин");
}

#[test]
fn a_name_that_an_english_article_quotes_in_another_script_is_not_preferred() {
    let line = |(id, (lang, name)): (usize, (&str, &str))| {
        let chains = json!([{"id": "c", "type": "PER", "mentions": [{"text": name}]}]);
        let text = format!("{name} {id}");
        format!("{}\n", json!({"id": id.to_string(), "lang": lang, "text": text, "chains": chains}))
    };
    let (base, inflected) = ("Глеб Сурганин", "Глеба Сурганина");
    let uses = [("ru", base), ("ru", base), ("ru", inflected), ("en", inflected)];
    let feed: String = uses.into_iter().enumerate().map(line).collect();
    let events = json_lines(&coreflow(&["batch"], feed).ok());
    let entities = events.iter().filter(|event| event["event"] == "entity");
    assert_eq!(entities.map(|event| &event["name"]).collect::<Vec<_>>(), [base]);
}

#[test]
fn a_body_is_shown_by_its_usual_name_without_stray_marks() {
    let shown = |lang: &str, names: &[&str]| {
        let line = |(id, name): (usize, &&str)| {
            let chains = json!([{"id": "c", "type": "ORG", "mentions": [{"text": name}]}]);
            let text = format!("{name} {id}");
            format!(
                "{}\n",
                json!({"id": id.to_string(), "lang": lang, "text": text, "chains": chains})
            )
        };
        let feed: String = names.iter().enumerate().map(line).collect();
        let events = json_lines(&coreflow(&["batch"], feed).ok());
        let entities = events.iter().filter(|event| event["event"] == "entity");
        entities.map(|event| event["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(shown("en", &["KTVN", "KTVN", "KTVN", "KTVN", "KTVN Group"]), ["KTVN"]);
    assert_eq!(shown("en", &["Tarnovale\nMarine”"]), ["Tarnovale Marine"]);
    // It only looks inflected.
    assert_eq!(shown("cs", &[["Norveli"; 16].as_slice(), &["Klub Norveli"]].concat()), ["Norveli"]);
}

#[test]
fn a_word_of_a_listed_name_is_not_its_acronym() {
    let table =
        "one\tother\ttype\tlang1\tlang2\nUnite\tООН\tORG\ten\tru\nUnite\t联合国\tORG\ten\tzh\n";
    let out = coreflow(&["names", "match", "--explain"], table).ok();
    assert_eq!(out.matches("Unrelated").count(), 2, "{out}");
}
