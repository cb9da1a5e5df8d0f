//! `--retain`.

use std::collections::BTreeSet;

use crate::consumer::{Consumer, document, epochs, from_scratch};
use crate::random_feed::feed;
use crate::support::{arg, coreflow, json_lines};

fn dated(id: &str, date: &str) -> String {
    let line = document(id, "spoke", &[("PER", "Lucia Fenmore")]);
    if date.is_empty() { line } else { line.replacen('{', &format!(r#"{{"date":"{date}","#), 1) }
}

fn day(prefix: &str, date: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| dated(&format!("{prefix}{number}"), date)).collect()
}

/// The first letters of the live documents' ids.
fn live(consumer: &Consumer) -> String {
    let letters: BTreeSet<_> = consumer.table.keys().map(|(doc, _)| &doc[..1]).collect();
    letters.into_iter().collect()
}

fn retain(lines: &[Vec<String>]) -> String {
    let args = ["run", "--retain", "30d", "--workers", "3", "--epoch-docs", "2"];
    live(epochs(&coreflow(&args, lines.concat().join("\n")).ok()).last().unwrap())
}

#[test]
fn time_moves_with_the_fifth_latest_date() {
    let january = day("a", "2026-01-01", 6);
    assert_eq!(retain(&[january.clone(), day("b", "2026-01-31", 5)]), "ab");
    assert_eq!(retain(&[january.clone(), day("b", "2026-02-01", 5)]), "b");
    assert_eq!(retain(&[january.clone(), day("z", "2099-01-01", 4)]), "az");
    assert_eq!(retain(&[january, vec![dated("z", "2099-01-01"); 9]]), "az");
}

#[test]
fn time_does_not_go_back() {
    assert_eq!(retain(&[day("b", "2026-06-01", 5), day("a", "2026-01-01", 9)]), "b");
}

#[test]
fn an_undated_document_takes_the_streams_time() {
    let lines =
        [day("u", "", 2), day("a", "2026-01-01", 6), day("b", "2026-01-20", 6), day("v", "", 2)];
    assert_eq!(retain(&lines), "abuv");
    assert_eq!(retain(&[lines.concat(), day("c", "2026-02-10", 6)]), "bcv");
}

#[test]
fn time_and_undated_documents_survive_a_restart() {
    let state = tempfile::tempdir().unwrap();
    let mut consumer = Consumer::default();
    let mut run = |span: &str, lines: &[Vec<String>]| {
        let args = ["run", "--retain", span, "--state", arg(state.path())];
        consumer.read(&coreflow(&args, lines.concat().join("\n")).ok());
        live(&consumer)
    };
    assert_eq!(run("30d", &[day("u", "", 1)]), "u");
    assert_eq!(run("30d", &[day("b", "2026-06-01", 5)]), "bu");
    assert_eq!(run("30d", &[day("a", "2026-01-01", 5), day("c", "2026-06-20", 5)]), "bcu");
    assert_eq!(run("1w", &[]), "c");
    assert_eq!(run("30d", &[]), "c");
}

#[test]
fn what_is_left_is_resolved_as_if_it_were_all() {
    let lines: Vec<_> = feed(4, 400, 1 << 40, false)
        .into_iter()
        .zip(0..)
        .map(|(line, number)| {
            line.replacen('{', &format!(r#"{{"date":"2026-03-{:02}","#, 1 + number / 20), 1)
        })
        .collect();
    let output = coreflow(&["run", "--retain", "5d", "--epoch-docs", "9"], lines.join("\n")).ok();
    assert!(json_lines(&output).iter().any(|event| event["event"] == "retract"));
    let last = epochs(&output).pop().unwrap();
    assert_eq!(last.partition(), from_scratch(&[], &lines[14 * 20..]).partition());
}

#[test]
fn a_span_needs_a_unit_of_fixed_length() {
    for span in ["30", "1 month", "0d"] {
        assert_eq!(coreflow(&["run", "--retain", span], "").status, 2, "{span}");
    }
}
