//! Users' own tables: aliases, names to ignore and a watchlist.

use crate::consumer::{document, epochs};
use crate::support::{Ran, arg, coreflow, json_lines};

fn resolve(setting: &str, table: &str, names: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let dataflow = folder.path().join("mine.toml");
    std::fs::write(&dataflow, format!("[knowledge]\n{setting} = 'table.csv'\n")).unwrap();
    std::fs::write(folder.path().join("table.csv"), table).unwrap();
    let lines = names.iter().zip('a'..).map(|(name, id)| {
        document(&id.to_string(), "spoke at the harbour", &[("PER", name)]) + "\n"
    });
    coreflow(&["run", "--dataflow", arg(&dataflow)], lines.collect::<String>())
}

#[test]
fn an_alias_joins_its_name_in_any_script() {
    let table = "\u{feff}Name;Alias\r\nLucia Fenmore;Anton Brezhnik\r\nAnton Brezhnik;Kestrel\r\n";
    let names = ["Lucia Fenmore", "Антон Брежник", "KESTREL", "Vera Oblonska"];
    let last = epochs(&resolve("aliases", table, &names).ok()).pop().unwrap();
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|doc| last.entity(doc, "c1"));
    assert!(a == b && b == c && c != d, "{:?}", last.table);
}

#[test]
fn an_alias_of_two_names_is_refused_with_its_line() {
    let ran = resolve("aliases", "name,alias\nLucia Fenmore,Lu\nLuka Brezhnik,Lu\n", &[]);
    assert_eq!(ran.status, 1);
    assert!(ran.stderr.contains("table.csv:3: \"Lu\" is an alias of another"), "{}", ran.stderr);
}

#[test]
fn ignored_names_are_left_out_within_their_type() {
    let table = "name\ttype\nstaff reporter\tPER\nLucia Fenmore\tORG\n";
    let output = resolve("ignore", table, &["Staff Reporter", "Lucia Fenmore"]).ok();
    let table = epochs(&output).pop().unwrap().table;
    assert_eq!(table.keys().map(|(doc, _)| doc).collect::<Vec<_>>(), ["b"]);
}

#[test]
fn a_watched_entity_carries_its_id_beside_ours() {
    let names = ["Антон Брежник", "Vera Brezhnik"];
    let events = json_lines(&resolve("watchlist", "id,name\nW-7,Anton Brezhnik\n", &names).ok());
    let named: Vec<_> = events.iter().filter(|event| event["name"].is_string()).collect();
    assert_eq!(named.len(), 5, "two entities, two chains and an alert");
    for event in named {
        assert_eq!(event["watch"].as_str(), (event["name"] == names[0]).then_some("W-7"));
        assert!(event["entity"].as_str().unwrap().starts_with('e'));
    }
}

#[test]
fn a_type_may_have_a_stop_or_wide_letters() {
    for label in ["PER.", "ＰＥＲ"] {
        let table = format!("id,name,type\nW-7,Anton Brezhnik,{label}\n");
        let events = json_lines(&resolve("watchlist", &table, &["Anton Brezhnik"]).ok());
        assert_eq!(events[0]["watch"], "W-7", "{label}");
    }
}
