//! Lists of names to watch or to vouch for: their formats, and what fits them.

use serde_json::{Value, json};

use crate::support::{Ran, arg, coreflow, json_lines};

/// Every occurrence of a chain's names is a mention of it, unless it is within an earlier one.
fn article(id: &str, text: &str, chains: &[(&str, &[&str])]) -> String {
    let mut taken = Vec::<std::ops::Range<usize>>::new();
    let chains = chains.iter().zip(1..).map(|((entity_type, names), number)| {
        let mut mentions = Vec::new();
        for (at, name) in names.iter().flat_map(|name| text.match_indices(name)) {
            if !taken.iter().any(|span| span.contains(&at)) {
                taken.push(at..at + name.len());
                let start = text[..at].chars().count();
                mentions.push(json!({"start": start, "end": start + name.chars().count()}));
            }
        }
        json!({"id": format!("c{number}"), "type": entity_type, "mentions": mentions})
    });
    json!({"id": id, "text": text, "chains": Vec::from_iter(chains)}).to_string()
}

/// With the list as a watchlist, or else as known entities that are all watched.
fn run(list: &str, is_known: bool, flags: &[&str], lines: &[String]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let [file, dataflow] = ["list", "mine.toml"].map(|name| folder.path().join(name));
    std::fs::write(&file, list).unwrap();
    std::fs::write(&dataflow, "[knowledge]\nknown = 'list'\nwatch_known = true\n").unwrap();
    let source =
        if is_known { ["--dataflow", arg(&dataflow)] } else { ["--watchlist", arg(&file)] };
    coreflow(&[&["run"], &source[..], flags].concat(), lines.join("\n"))
}

fn events(kind: &str, ran: Ran) -> Vec<Value> {
    json_lines(&ran.ok()).into_iter().filter(|it| it["event"] == kind).collect()
}

fn alerts(list: &str, flags: &[&str], lines: &[String]) -> Vec<Value> {
    events("alert", run(list, false, flags, lines))
}

fn each<'a>(field: &str, events: &'a [Value]) -> Vec<&'a str> {
    let mut values = Vec::from_iter(events.iter().filter_map(|it| it[field].as_str()));
    values.sort_unstable();
    values
}

fn meeting() -> [String; 1] {
    let text = "Odile Marchetov met Ruben Halvorsk and Petra Lindqvar at Tessvik Marine.";
    let people = [["Odile Marchetov"], ["Ruben Halvorsk"], ["Petra Lindqvar"]];
    let mut chains = Vec::from_iter(people.iter().map(|names| ("PER", &names[..])));
    chains.push(("ORG", &["Tessvik Marine"]));
    [article("a", text, &chains)]
}

#[test]
fn a_simple_csv_gives_its_types_and_quoted_aliases_and_names_unused_columns_once() {
    let list = r#"id,schema,name,aliases,birth_date,countries,sanctions
ship,Vessel,ODILE MARCHETOV,,,,
firm,Company,TM Holding,"""Oar; Sons"";Tessvik Marine",,no,
man,Person,Ruben Halvorsk,,1961,se;atlantis,
"#;
    for is_known in [false, true] {
        let ran = run(list, is_known, &[], &meeting());
        assert_eq!(ran.stderr.matches("not used: birth_date, sanctions\n").count(), 1);
        assert_eq!(ran.stderr.matches("count for nothing: atlantis\n").count(), 1);
        let found = events("alert", ran);
        assert_eq!(each("watch", &found), ["firm", "man"]);
        assert_eq!(each("matched", &found), ["Ruben Halvorsk", "Tessvik Marine"]);
    }
}

#[test]
fn follow_the_money_gives_its_targets_but_not_their_weak_aliases() {
    let person = |id, target, properties| {
        json!({"id": id, "schema": "Person", "target": target, "properties": properties})
            .to_string()
    };
    let list = [
        person("parts", true, json!({"firstName": ["Odile"], "lastName": ["Marchetov"]})),
        person("relative", false, json!({"name": ["Ruben Halvorsk"]})),
        person("weak", true, json!({"name": ["Ines Dorrow"], "weakAlias": ["Petra Lindqvar"]})),
    ];
    for is_known in [false, true] {
        let found = events("alert", run(&list.join("\n"), is_known, &[], &meeting()));
        assert_eq!(each("watch", &found), ["parts"]);
    }
}

#[test]
fn a_name_that_no_chain_has_alerts_from_the_text() {
    let list = "name,type\nQuorvex,ORG\nVera Brezhnik,PER\nسالم الدرقاوي,PER\nThis,ORG\n";
    let lines = [
        article("firm", "The loan that went to Quorvex was never paid back.", &[]),
        article("opening", "Quorvex said that the loan had been paid back.", &[]),
        article("person", "The prize went to Vera Brezhnik. This was no surprise.", &[]),
        article("clitic", "حضر الوزير وسالم الدرقاوي الاجتماع الذي عقد في المدينة.", &[]),
        article("comma", "When they asked for Vera, Brezhnik had already left.", &[]),
        article("stop", "They asked for Vera. Brezhnik had already left.", &[]),
    ];
    let found = alerts(list, &[], &lines);
    assert_eq!(each("doc", &found), ["clitic", "firm", "opening", "person"]);
    assert_eq!(each("reason", &found), ["text"; 4]);
    assert!(found.iter().all(|it| it["chain"].is_null() && it["entity"].is_null()));
}

#[test]
fn bare_mentions_of_a_firm_alert_beside_its_subsidiary() {
    let text =
        "Quorvex Ireland Ltd is closing. ".to_owned() + &"It is a blow to Quorvex. ".repeat(10);
    let lines = [
        article("one chain", &text, &[("ORG", &["Quorvex Ireland Ltd", "Quorvex"])]),
        json!({"id": "raw", "lang": "en", "text": text}).to_string(),
    ];
    let found = alerts("name,type\nQuorvex,ORG\n", &[], &lines);
    assert_eq!(each("doc", &found), ["one chain", "raw"]);
}

#[test]
fn a_listed_surname_alerts_on_its_bearer() {
    assert_eq!(each("name", &alerts("name\nHalvorsk\n", &[], &meeting())), ["Ruben Halvorsk"]);
}

#[test]
fn alert_at_is_the_least_score() {
    let list = "name,type\nRuben Halvorsk,PER\nOdile Marchetof,PER\n";
    let found = alerts(list, &["--alert-at", "0.1"], &meeting());
    let score = |watch| found.iter().find(|it| it["watch"] == watch).unwrap()["score"].as_f64();
    let [same, like] = ["Ruben Halvorsk", "Odile Marchetof"].map(|it| score(it).unwrap());
    assert!(same > 0.9 && like < same);
    let between = format!("{:.3}", (same + like) / 2.0);
    let found = alerts(list, &["--alert-at", &between], &meeting());
    assert_eq!(each("watch", &found), ["Ruben Halvorsk"]);
}

#[test]
fn a_country_counts_by_its_name_or_its_code() {
    let list = "id,name,type,country\n\
        name,Tessvik,ORG,Norway\ncode,Tessvik,ORG,no\nlong,Tessvik,ORG,\"ke, NOR\"\n\
        none,Tessvik,ORG,\nother,Tessvik,ORG,\"Korea, Republic of\"\n";
    let text = "Norway's Tessvik is to build a new yard near Oslo.";
    let found =
        alerts(list, &["--alert-at", "0.1"], &[article("a", text, &[("ORG", &["Tessvik"])])]);
    let score = |watch| found.iter().find(|it| it["watch"] == watch).unwrap()["score"].as_f64();
    assert_eq!([score("code"), score("long")], [score("name"); 2]);
    assert!(score("name") > score("none") && score("none") > score("other"));
}

#[test]
fn a_stranger_with_a_like_name_gets_no_known_id() {
    let list = "id,name,type\nsame,Ruben Halvorsk,PER\nlike,Peter Lundqvist,PER\n\
        other,Adela Marchetti,PER\nfirm,Tessvik Mining,ORG\n";
    assert_eq!(each("known", &events("entity", run(list, true, &[], &meeting()))), ["same"]);
}
