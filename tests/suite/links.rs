//! The link model: its training, its file, and its accuracy on a small feed with a tagger's slips.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{arg, coreflow, json_lines, weight_in};

/// Each person in English, Russian and Arabic, with the words of their articles.
const PEOPLE: [([&str; 3], [&str; 3]); 8] = [
    (
        ["Martin Dolberg", "Мартин Долберг", "مارتن دولبرغ"],
        ["pilot airport crew", "пилот аэропорт экипаж", "طيار مطار طاقم"],
    ),
    (
        ["Viktor Dolberg", "Виктор Долберг", "فيكتور دولبرغ"],
        ["orchestra piano music", "оркестр пианино музыка", "أوركسترا بيانو موسيقى"],
    ),
    (
        ["Martin Kesselring", "Мартин Кессельринг", "مارتن كيسلرينغ"],
        ["wheat harvest farmer", "пшеница урожай фермер", "قمح حصاد مزارع"],
    ),
    (
        ["Robert Tarnak", "Роберт Тарнак", "روبرت تارناك"],
        ["football stadium referee", "футбол стадион судья", "كرة ملعب حكم"],
    ),
    (
        ["Samir Balduz", "Самир Балдуз", "سمير بالدوز"],
        ["vaccine hospital virus", "вакцина больница вирус", "لقاح مستشفى فيروس"],
    ),
    (
        ["Oskar Felnitz", "Оскар Фельниц", "أوسكار فيلنيتز"],
        ["telescope comet orbit", "телескоп комета орбита", "تلسكوب مذنب مدار"],
    ),
    (
        ["Hamad bin Rashid", "Хамад бен Рашид", "حمد بن راشد"],
        ["petroleum barrel pipe", "нефть бочка труба", "نفط برميل أنبوب"],
    ),
    (
        ["Rashid bin Hamad", "Рашид бен Хамад", "راشد بن حمد"],
        ["museum statue painter", "музей статуя художник", "متحف تمثال رسام"],
    ),
];

/// Documents of one chain each, and the person that each is about. Some have only a surname, some a
/// Russian case ending, and one in twenty a span that runs over two people and is about neither.
fn feed() -> (String, BTreeMap<String, usize>) {
    let mut random = fastrand::Rng::with_seed(15);
    let (mut lines, mut gold) = (String::new(), BTreeMap::new());
    for id in 0..400 {
        let (who, lang) = (random.usize(..PEOPLE.len()), random.usize(..3));
        let (names, subject) = PEOPLE[who];
        let mut name = names[lang].to_owned();
        let mut entity = who;
        match random.u8(..20) {
            0 => {
                name = format!("{name} {}", PEOPLE[(who + random.usize(1..6)) % 6].0[lang]);
                entity = PEOPLE.len() + id;
            }
            1..=3 if who < 6 => name = name.rsplit(' ').next().unwrap().to_owned(),
            4..=9 if lang == 1 && who < 6 => name = format!("{}у", name.replace(' ', "у ")),
            _ => {}
        }
        let text = format!("{name}: {}, item{id} story{}.", subject[lang], random.u8(..));
        let mentions = [json!({"start": 0, "end": name.chars().count()})];
        let chains = [json!({"id": "c", "type": "PER", "mentions": mentions})];
        let (id, lang) = (format!("d{id}"), ["en", "ru", "ar"][lang]);
        lines += &format!("{}\n", json!({"id": id, "lang": lang, "text": text, "chains": chains}));
        gold.insert(id, entity);
    }
    (lines, gold)
}

/// Writes the feed and its key into a folder, and gives them.
fn write_corpus(folder: &std::path::Path) -> (String, BTreeMap<String, usize>) {
    let (feed, gold) = feed();
    let rows: String = gold.iter().map(|(doc, entity)| format!("{doc}\tc\t{entity}\n")).collect();
    std::fs::write(folder.join("docs.jsonl"), &feed).unwrap();
    std::fs::write(folder.join("gold.tsv"), format!("doc\tchain\tentity\n{rows}")).unwrap();
    (feed, gold)
}

/// The share of the people's chains that are of their entity's main person, and the share that are in
/// their person's largest entity.
fn judge(events: &[Value], gold: &BTreeMap<String, usize>) -> (f64, f64) {
    let mut counts = BTreeMap::<(usize, &str), usize>::new();
    for event in events.iter().filter(|event| event["event"] == "assign") {
        let who = gold[event["doc"].as_str().unwrap()];
        if who < PEOPLE.len() {
            *counts.entry((who, event["entity"].as_str().unwrap())).or_default() += 1;
        }
    }
    let entities: BTreeSet<_> = counts.keys().map(|(_, entity)| *entity).collect();
    let main = |entity| counts.iter().filter(move |(key, _)| key.1 == entity).map(|it| *it.1).max();
    let pure: usize = entities.into_iter().filter_map(main).sum();
    let largest = |who| counts.iter().filter(move |(key, _)| key.0 == who).map(|it| *it.1).max();
    let together: usize = (0..PEOPLE.len()).filter_map(largest).sum();
    let all = counts.values().sum::<usize>() as f64;
    (pure as f64 / all, together as f64 / all)
}

#[test]
fn people_stay_whole_and_apart_in_a_feed_with_slips() {
    let (feed, gold) = feed();
    let (pure, together) = judge(&json_lines(&coreflow(&["batch"], feed).ok()), &gold);
    assert!(pure > 0.94 && together > 0.9, "{pure} pure, {together} together");
}

#[test]
fn a_table_of_pairs_teaches_the_names_step_and_a_bad_label_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    write_corpus(folder.path());
    let [pairs, model] = ["pairs.tsv", "links.txt"].map(path);
    let train = |same: &str| {
        let table = format!("a\tb\ttype\tsame\nTarnovale\tTarnovale Marine\tORG\t{same}\n");
        std::fs::write(&pairs, table).unwrap();
        coreflow(
            &["train", "links", arg(folder.path()), "--pairs", arg(&pairs), "--out", arg(&model)],
            "",
        )
    };
    let weight = |same| -> f32 {
        train(same).ok();
        weight_in(&model, "OrganisationExtra")
    };
    assert!(weight("1") > 0.0 && weight("0") < 0.0);
    let ran = train("yes");
    assert!(
        ran.status != 0 && ran.stderr.contains("pairs.tsv:2: same is \"yes\""),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_model_fitted_on_a_feed_resolves_it_and_a_bad_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let (feed, gold) = write_corpus(folder.path());
    std::fs::write(path("own.toml"), "[cluster]\nmodel = \"links.txt\"\n").unwrap();
    coreflow(&["train", "links", arg(folder.path()), "--out", arg(&path("links.txt"))], "").ok();

    let run = || coreflow(&["batch", "--dataflow", arg(&path("own.toml"))], &feed);
    let (pure, together) = judge(&json_lines(&run().ok()), &gold);
    assert!(pure > 0.94 && together > 0.9, "{pure} pure, {together} together");

    std::fs::write(path("links.txt"), "coreflow links 1\r\n\r\nEdge -20\r\n").unwrap();
    assert!(judge(&json_lines(&run().ok()), &gold).1 < 0.6);
    std::fs::write(path("links.txt"), "coreflow links 1\nEdge much\n").unwrap();
    let ran = run();
    assert!(ran.status != 0 && ran.stderr.contains("links.txt: line 2 is not"), "{}", ran.stderr);
}
