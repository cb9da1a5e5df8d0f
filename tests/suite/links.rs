//! The link model: its training, its file, and its accuracy on a small feed with a tagger's slips.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{arg, coreflow, json_lines};

/// Each person in English, Russian and Arabic, with the words of their articles.
const PEOPLE: [([&str; 3], &str); 8] = [
    (["Martin Dolberg", "Мартин Долберг", "مارتن دولبرغ"], "airliner runway pilot airport crew"),
    (["Viktor Dolberg", "Виктор Долберг", "فيكتور دولبرغ"], "sonata orchestra pianist concerto"),
    (["Martin Kesselring", "Мартин Кессельринг", "مارتن كيسلرينغ"], "cattle wheat harvest farmer"),
    (["Robert Tarnak", "Роберт Тарнак", "روبرت تارناك"], "striker penalty stadium goalkeeper"),
    (["Samir Balduz", "Самир Балдуз", "سمير بالدوز"], "vaccine surgeon hospital virus"),
    (["Oskar Felnitz", "Оскар Фельниц", "أوسكار فيلنيتز"], "telescope comet astronomer orbit"),
    (["Hamad bin Rashid", "Хамад бен Рашид", "حمد بن راشد"], "pipeline refinery tanker barrel"),
    (["Rashid bin Hamad", "Рашид бен Хамад", "راشد بن حمد"], "museum sculpture gallery painter"),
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
        let text = format!("{name}: {subject}, item{id} story{}.", random.u8(..));
        let mentions = [json!({"start": 0, "end": name.chars().count()})];
        let chains = [json!({"id": "c", "type": "PER", "mentions": mentions})];
        let (id, lang) = (format!("d{id}"), ["en", "ru", "ar"][lang]);
        lines += &format!("{}\n", json!({"id": id, "lang": lang, "text": text, "chains": chains}));
        gold.insert(id, entity);
    }
    (lines, gold)
}

/// How many entities hold two of the people, and the share of their chains in each one's largest.
fn judge(events: &[Value], gold: &BTreeMap<String, usize>) -> (usize, f64) {
    let mut counts = BTreeMap::<(usize, &str), usize>::new();
    for event in events.iter().filter(|event| event["event"] == "assign") {
        let who = gold[event["doc"].as_str().unwrap()];
        if who < PEOPLE.len() {
            *counts.entry((who, event["entity"].as_str().unwrap())).or_default() += 1;
        }
    }
    let entities: BTreeSet<_> = counts.keys().map(|(_, entity)| entity).collect();
    let largest = |who| counts.iter().filter(move |(key, _)| key.0 == who).map(|it| *it.1).max();
    let together: usize = (0..PEOPLE.len()).filter_map(largest).sum();
    (counts.len() - entities.len(), together as f64 / counts.values().sum::<usize>() as f64)
}

#[test]
fn people_stay_whole_and_apart_in_a_feed_with_slips() {
    let (feed, gold) = feed();
    let (mixed, together) = judge(&json_lines(&coreflow(&["batch"], feed).ok()), &gold);
    assert!(mixed == 0 && together > 0.95, "{mixed} mixed entities, {together} together");
}

#[test]
fn a_model_fitted_on_a_feed_resolves_it_and_a_bad_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let (feed, gold) = feed();
    let rows: String = gold.iter().map(|(doc, entity)| format!("{doc}\tc\t{entity}\n")).collect();
    std::fs::write(path("docs.jsonl"), &feed).unwrap();
    std::fs::write(path("gold.tsv"), format!("doc\tchain\tentity\n{rows}")).unwrap();
    std::fs::write(path("own.toml"), "[cluster]\nmodel = \"links.txt\"\n").unwrap();
    coreflow(&["train", "links", arg(folder.path()), "--out", arg(&path("links.txt"))], "").ok();

    let run = || coreflow(&["batch", "--dataflow", arg(&path("own.toml"))], &feed);
    let (mixed, together) = judge(&json_lines(&run().ok()), &gold);
    assert!(mixed == 0 && together > 0.95, "{mixed} mixed entities, {together} together");

    std::fs::write(path("links.txt"), "coreflow links 1\r\n\r\nEdge -20\r\n").unwrap();
    assert!(judge(&json_lines(&run().ok()), &gold).1 < 0.6);
    std::fs::write(path("links.txt"), "coreflow links 1\nEdge much\n").unwrap();
    let ran = run();
    assert!(ran.status != 0 && ran.stderr.contains("links.txt: line 2 is not"), "{}", ran.stderr);
}
