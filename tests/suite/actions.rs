//! Watching changes nothing, and an action does what it says and no more.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::consumer::{Chain, Consumer, document, epochs, from_scratch};
use crate::known::{POLITICS, SPORT, person};
use crate::random_feed::feed;
use crate::serve::Served;
use crate::state::run;
use crate::support::{arg, coreflow, fixture, json_lines};

/// Raw news in several scripts, for the tagger to read, and then confusable names.
fn news(seed: u64) -> Vec<String> {
    let raw = std::fs::read_to_string(fixture("news.jsonl")).unwrap();
    raw.lines().map(str::to_owned).chain(feed(seed, 70, 1 << 40, false)).collect()
}

fn references<'a>(chains: impl IntoIterator<Item = &'a Chain>) -> Value {
    chains.into_iter().map(|(doc, chain)| json!({"doc": doc, "chain": chain})).collect()
}

fn chain(doc: &str) -> Value {
    json!([{"doc": doc, "chain": "c1"}])
}

fn moves(answer: &Value) -> BTreeSet<Chain> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    answer["moved"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (text(&it["doc"]), text(&it["chain"])))
        .collect()
}

#[test]
fn watches_change_no_chain_name_or_id() {
    for seed in 0..3 {
        let (lines, mut random) = (news(seed), Rng::with_seed(seed));
        let table = |lines: &[String]| {
            epochs(&coreflow(&["run", "--epoch-docs", "1"], lines.join("\n")).ok()).pop().unwrap()
        };
        let (plain, mut watched) = (table(&lines), lines);
        for (number, (entity, chains)) in plain.entities().into_iter().enumerate() {
            let name = &plain.names[entity];
            let watch = match random.usize(..3) {
                0 => json!({"chains": references(chains.first())}),
                1 => json!({"name": name.rsplit(' ').next()}),
                _ => json!({"name": name}),
            };
            let line = json!({"id": format!("w{number}"), "watch": watch}).to_string();
            watched.insert(random.usize(..=watched.len()), line);
        }
        let watched = table(&watched);
        assert!(watched.alerts.len() > plain.entities().len(), "seed {seed}");
        assert_eq!((watched.table, watched.names), (plain.table, plain.names), "seed {seed}");
    }
}

/// An action on the table, the entities that it names, and the chains that it must move.
fn draw(table: &Consumer, random: &mut Rng) -> (Value, Vec<String>, Vec<Chain>) {
    let mut entities = Vec::from_iter(table.entities());
    random.shuffle(&mut entities);
    let (one, chains) = entities.iter().find(|(_, chains)| chains.len() > 1).unwrap();
    let (other, _) = entities.iter().find(|(other, _)| other != one).unwrap();
    let count = random.usize(1..chains.len());
    let chosen = random.choose_multiple(chains.iter().cloned(), count);
    let (named, selected) = (vec![(*one).to_owned(), (*other).to_owned()], references(&chosen));
    match random.usize(..6) {
        0 => (
            json!({"action": "rename", "entity": one, "name": table.names[*other]}),
            vec![],
            vec![],
        ),
        1 => (json!({"action": "watch", "entity": one}), vec![], vec![]),
        2 => (json!({"action": "join", "entities": named}), named, vec![]),
        3 => (
            json!({"action": "move", "entity": one, "to": other, "chains": selected}),
            named,
            chosen,
        ),
        _ => (
            json!({"action": "part", "entity": one, "chains": selected}),
            named[..1].into(),
            chosen,
        ),
    }
}

#[test]
fn an_action_changes_only_what_it_names_as_previewed_and_an_undo_restores_the_ids() {
    for seed in 0..4 {
        let (served, mut random) = (Served::keeping(&news(seed)), Rng::with_seed(seed));
        let mut before = served.table();
        for step in 0..25 {
            let (action, named, chosen) = draw(&before, &mut random);
            let case = format!("seed {seed}, step {step}: {action}");
            let mut preview = action.clone();
            preview["preview"] = json!(true);
            let (preview, answer, after) =
                (served.act(preview), served.act(action.clone()), served.table());
            let moved =
                before.table.iter().filter(|(chain, entity)| after.table[*chain] != **entity);
            let moved: BTreeSet<_> = moved.map(|(chain, _)| chain.clone()).collect();
            assert_eq!((&moves(&preview), &moves(&answer)), (&moved, &moved), "{case}");
            assert!(chosen.iter().all(|chain| moved.contains(chain)), "{case}");
            for chain in &moved {
                let (from, to) = (&before.table[chain], &after.table[chain]);
                let is_new = !before.entities().contains_key(&**to);
                assert!(
                    named.contains(from) && (named.contains(to) || is_new),
                    "{case}: {chain:?}"
                );
            }
            let live =
                named.iter().filter(|entity| after.entities().contains_key(&***entity)).count();
            assert_eq!(live, named.len() - usize::from(action["action"] == "join"), "{case}");
            if random.usize(..3) > 0 && after.epoch > before.epoch {
                served.act(json!({"action": "undo", "correction": answer["correction"]}));
                let undone = served.table();
                assert_eq!(undone.table, before.table, "{case}");
                assert!(
                    before.entities().keys().all(|it| undone.names[*it] == before.names[*it]),
                    "{case}"
                );
            }
            before = served.table();
        }
        let lines = served.get("/rulings?limit=1000")["rulings"].as_array().unwrap().clone();
        let lines = lines.iter().map(|ruled| ruled["line"].to_string()).chain(news(seed));
        assert_eq!(
            from_scratch(&[], &Vec::from_iter(lines)).partition(),
            before.partition(),
            "seed {seed}"
        );
    }
}

#[test]
fn a_key_stops_double_sending_and_an_old_epoch_a_colleagues_change_being_lost() {
    let served = Served::keeping(&[
        person("a", "Anton Brezhnik", SPORT),
        person("b", "Lucia Fenmore", SPORT),
    ]);
    let table = served.table();
    let rename = |doc, name, key| json!({"action": "rename", "entity": table.entity(doc, "c1"), "name": name, "key": key, "epoch": table.epoch});
    let first = served.act(rename("a", "A. Brezhnik", "k1"));
    assert_eq!(served.act(rename("a", "A. Brezhnik", "k1")), first);
    assert_eq!(served.try_act(rename("a", "Tony Brezhnik", "k2")).status, 409);
    served.act(rename("b", "L. Fenmore", "k3"));

    served.act(json!({"action": "rename", "entity": table.entity("a", "c1"), "name": "Антон"}));
    assert_eq!(
        served.try_act(json!({"action": "undo", "correction": first["correction"]})).status,
        409
    );
    assert_eq!(served.table().names[table.entity("a", "c1")], "Антон");
    assert_eq!(served.get("/corrections?q=anton")["corrections"][0]["action"], "rename");
    for (action, status) in
        [(json!({"action": "watch", "entity": "e99"}), 404), (json!({"action": "sing"}), 400)]
    {
        assert_eq!(served.try_act(action).status, status);
    }
}

#[test]
fn ignoring_one_spelling_keeps_the_entitys_join_name_and_watch() {
    let names = [("a", "Anton Brezhnik"), ("b", "Антон Брежник"), ("c", "Lucia Fenmore")];
    let served = Served::keeping(&names.map(|(id, name)| person(id, name, SPORT)));
    let [one, other] = ["a", "c"].map(|doc| served.table().entity(doc, "c1").to_owned());
    served.act(json!({"action": "join", "entities": [one, other]}));
    served.act(json!({"action": "watch", "entity": one}));
    for name in ["Anton Brezhnik", "Антон Брежник"] {
        let ignored = served.act(json!({"action": "ignore", "name": name}));
        let table = served.table();
        assert_eq!((table.table.len(), table.entities().len()), (2, 1), "{name}");
        assert!(served.get(&format!("/entities/{one}"))["watch"].is_string(), "{name}");
        served.act(json!({"action": "undo", "correction": ignored["correction"]}));
    }
}

#[test]
fn parted_namesakes_stay_parted_when_their_articles_grow_old_or_the_name_is_spaced_otherwise() {
    let state = tempfile::tempdir().unwrap();
    let day = |day: u32, name: &str| {
        let date = format!(r#"{{"date":"2026-03-{day:02}","#);
        let lines = (0..6).map(move |at| {
            (format!("{}{day}-{at}", ["s", "p"][at % 2]), [SPORT, POLITICS][at % 2])
        });
        Vec::from_iter(lines.map(|(id, about)| person(&id, name, about).replacen('{', &date, 1)))
    };
    let mut consumer = Consumer::default();
    consumer.read(&run(state.path(), &["--retain", "7d"], &day(1, "Abdulrahman Brezhnik")).ok());
    let entity = consumer.entity("s1-0", "c1").to_owned();
    assert_eq!(consumer.entity("p1-1", "c1"), entity);
    let part = ["correct", "--state", arg(state.path()), "part", &entity, "p1-1", "c1", "--json"];
    assert_eq!(moves(&json_lines(&coreflow(&part, "").ok())[0]).len(), 3);
    let later = (2..20)
        .flat_map(|at| day(at, ["Abdulrahman Brezhnik", "Abdul Rahman Brezhnik"][at as usize % 2]));
    consumer.read(&run(state.path(), &["--since", "1"], &Vec::from_iter(later)).ok());
    assert!(!consumer.table.keys().any(|(doc, _)| doc == "s5-0"));
    assert_eq!(consumer.entities().len(), 2);
    assert!(consumer.table.iter().all(|((doc, _), id)| doc.starts_with('s') == (*id == entity)));
}

#[test]
fn a_watched_name_alerts_for_someone_who_has_been_corrected() {
    let served = Served::keeping(&[
        person("a", "Anton Brezhnik", SPORT),
        person("b", "Anton Brezhnik", POLITICS),
    ]);
    served.act(json!({"action": "part", "entity": "e1", "chains": chain("b")}));
    let before = served.table();
    let watch = json!({"action": "watch", "name": "Anton Brezhnik"});
    assert_eq!(served.act(watch.clone())["correction"], served.act(watch)["correction"]);
    served.post(&[document("c", SPORT, &[("PER", "Anton Brezhnik")])]);
    let alerts = served.get("/alerts");
    assert_eq!(
        (&alerts["total"], &alerts["alerts"][0]["watch_name"]),
        (&json!(3), &json!("Anton Brezhnik"))
    );
    assert!(before.table.iter().all(|(chain, entity)| served.table().table[chain] == *entity));
}

#[test]
fn a_server_without_a_state_folder_refuses_corrections_with_the_remedy() {
    let served = Served::start(&[], "");
    served.post(&[person("a", "Anton Brezhnik", SPORT)]);
    assert_eq!(served.get("/status")["keeps_corrections"], false);
    let line =
        served.send("POST /documents", &[], r#"{"id":"w","watch":{"name":"Anton Brezhnik"}}"#);
    let action = served.try_act(json!({"action": "watch", "entity": "e1"}));
    assert_eq!((line.status, action.status), (422, 409));
    assert!(line.body.contains("--state") && action.body.contains("--state"));
}
