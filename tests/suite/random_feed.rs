//! Seeded feeds of adds, replacements, deletes and corrections over a few confusable names.

use fastrand::Rng;
use serde_json::json;

use crate::consumer::{delete, document, ruling};

const NAMES: &[(&str, &[&str])] = &[
    ("PER", &["Anton Brezhnik", "Антон Брежник", "Антона Брежника", "أنطون بريجنيك", "Brezhnik"]),
    (
        "PER",
        &["Anton Ilyich Brezhnik", "Anton Pavlovich Brezhnik", "A. Brezhnik", "Anton Brezhnik"],
    ),
    ("PER", &["Vera Brezhnik", "Вера Брежник", "Brezhnik", "Vera"]),
    ("PER", &["John Smith", "Smith", "Джон Смит", "J. Smith"]),
    ("PER", &["Lucia Fenmore", "Lucía Fenmore", "Λουσία Φένμορ", "Fenmore"]),
    ("ORG", &["Kestrel Harbour Bank", "KHB", "Kestrel Bank", "Kestrel Harbour Bank Ltd"]),
    ("ORG", &["Dunmore Mill 1", "Dunmore Mill 2", "Dunmore Mill", "Lucia Fenmore"]),
    ("LOC", &["Ostravia", "Остравия", "Ostravie"]),
];

/// Names that no entity may hold together.
pub const CONFLICTS: &[[&str; 2]] = &[
    ["Anton Ilyich Brezhnik", "Anton Pavlovich Brezhnik"],
    ["Dunmore Mill 1", "Dunmore Mill 2"],
    ["Anton Brezhnik", "Vera Brezhnik"],
];

const TOPICS: &[&str] = &[
    "striker goal match league stadium coach referee penalty season cup",
    "senator budget vote parliament tax minister election coalition law debate",
    "violin concert orchestra symphony opera conductor festival piano choir sonata",
];

pub fn feed(seed: u64, lines: usize, ids: usize, with_rulings: bool) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    (0..lines).map(|_| line(&mut random, ids, with_rulings)).collect()
}

/// Dates from here on are wrong.
pub const WILD_FROM: i64 = 1_780_000_000;

/// With rulings, and a document an hour from January 2026, but for some months or centuries ahead.
pub fn dated_feed(seed: u64, lines: usize, ids: usize) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let add_date = |(line, hour): (String, i64)| {
        let wild = [WILD_FROM, 4 * WILD_FROM].get(random.usize(..16)).copied();
        let date = wild.unwrap_or(1_767_225_600) + 3600 * hour;
        let is_document = line.contains(r#""text""#);
        if is_document { line.replacen('{', &format!(r#"{{"date":{date},"#), 1) } else { line }
    };
    // A document whose chains are all ignored could not be told from one that has expired.
    let lines = feed(seed, lines, ids, true).into_iter().filter(|line| !line.contains("ignore"));
    lines.zip(0..).map(add_date).collect()
}

fn line(random: &mut Rng, ids: usize, with_rulings: bool) -> String {
    if with_rulings && random.usize(..7) == 0 {
        return correction(random, ids);
    }
    let mut doc = || format!("d{}", random.usize(..ids));
    let (id, other) = (doc(), doc());
    let rule = format!("r{}", random.usize(..8));
    let mut chain = || ["c1", "c2"][random.usize(..2)];
    let chains = [(id.as_str(), chain()), (other.as_str(), chain())];
    match random.usize(..if with_rulings && chains[0] != chains[1] { 14 } else { 10 }) {
        0 | 1 => delete(&id),
        10 | 11 => ruling(&rule, "same", &chains),
        12 => ruling(&rule, "different", &chains),
        13 => delete(&rule),
        _ => article(random, &id),
    }
}

/// A known entity, an `ignore` line, a ruling with a name and a doubt, or the delete of one.
fn correction(random: &mut Rng, ids: usize) -> String {
    let id = format!("k{}", random.usize(..6));
    let (entity_type, names) = NAMES[random.usize(..NAMES.len())];
    let name = names[random.usize(..names.len())];
    let first = random.usize(..ids);
    let references = [first, (first + 1) % ids].map(|doc| {
        let (name, chain) = (random.choice([None, None, Some(name)]), random.choice(["c1", "c2"]));
        json!({"doc": format!("d{doc}"), "chain": chain, "name": name, "doubt": random.bool()})
    });
    let known = json!({
        "type": random.bool().then_some(entity_type),
        "name": name,
        "about": TOPICS.get(random.usize(..2 * TOPICS.len())),
        "watch": random.bool(),
        "chains": references[..random.usize(..3)],
    });
    match random.usize(..10) {
        0 => delete(&id),
        1 => json!({"id": id, "ignore": [name]}).to_string(),
        2 => json!({"id": id, "different": references}).to_string(),
        _ => json!({"id": id, "known": known}).to_string(),
    }
}

fn article(random: &mut Rng, id: &str) -> String {
    let words = TOPICS[random.usize(..TOPICS.len())].split(' ');
    let about: Vec<_> = words.filter(|_| random.usize(..3) > 0).collect();
    let chains: Vec<_> = (0..random.usize(1..5))
        .map(|_| {
            let (entity_type, names) = NAMES[random.usize(..NAMES.len())];
            let names: Vec<_> =
                (0..random.usize(1..3)).map(|_| names[random.usize(..names.len())]).collect();
            (entity_type, names.join("|"))
        })
        .collect();
    let chains: Vec<_> =
        chains.iter().map(|(entity_type, names)| (*entity_type, names.as_str())).collect();
    document(id, &about.join(" "), &chains)
}
