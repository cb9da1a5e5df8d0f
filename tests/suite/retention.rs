//! `--retain`.

use std::collections::BTreeSet;
use std::path::Path;

use crate::consumer::{Consumer, document, epochs, from_scratch};
use crate::random_feed::feed;
use crate::support::{Ran, arg, coreflow, json_lines};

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

fn resume(state: &Path, options: &[&str], lines: &[String]) -> Ran {
    crate::state::run(state, &[&["--epoch-docs", "10", "--retain"], options].concat(), lines)
}

fn stored(state: &Path) -> String {
    live(&epochs(&coreflow(&["events", "--state", arg(state)], "").ok())[0])
}

#[test]
fn wild_dates_move_the_clock_neither_in_a_run_nor_at_a_restart() {
    for wild in ["2199-01-01", "2026-09-01"] {
        let state = tempfile::tempdir().unwrap();
        let line = |number| match number % 10 {
            9 => dated(&format!("z{number}"), wild),
            _ => dated(&format!("a{number}"), "2026-01-01"),
        };
        resume(state.path(), &["10d"], &Vec::from_iter((0..100).map(line))).ok();
        assert!(!resume(state.path(), &["10d"], &[]).ok().contains("retract"));
        resume(state.path(), &["10d"], &day("b", "2026-01-02", 1)).ok();
        assert_eq!(stored(state.path()), "abz");
    }
    assert_eq!(retain(&[day("a", "2026-01-01", 6), day("z", "2199-01-01", 50)]), "az");
}

#[test]
fn a_wrong_clock_is_said_and_can_be_set() {
    let state = tempfile::tempdir().unwrap();
    resume(state.path(), &["10d"], &[day("z", "2026-09-01", 5), day("u", "", 1)].concat()).ok();
    let dropped = resume(state.path(), &["10d"], &day("a", "2026-01-01", 6));
    assert!(dropped.stderr.contains("2026-09-01") && dropped.stderr.contains("--stream-time"));
    resume(state.path(), &["10d", "--stream-time", "2026-01-01"], &day("a", "2026-01-01", 6)).ok();
    assert_eq!(stored(state.path()), "auz");
    resume(state.path(), &["10d"], &day("b", "2026-01-20", 6)).ok();
    assert_eq!(stored(state.path()), "bz");
}

#[test]
fn a_clock_in_the_far_future_mends_itself() {
    let state = tempfile::tempdir().unwrap();
    resume(state.path(), &["10d", "--stream-time", "2199-01-01"], &day("z", "2199-01-01", 5)).ok();
    let ran = resume(state.path(), &["10d"], &day("a", "2026-01-01", 6));
    assert!(ran.stderr.contains("set back"), "{}", ran.stderr);
    assert_eq!(stored(state.path()), "az");
}

#[test]
fn a_start_that_would_expire_most_of_the_table_stops_unless_allowed() {
    let lines = [day("a", "2026-01-01", 20), day("b", "2026-02-01", 6)].concat();
    for earlier in [&["--retain", "3 months"][..], &[]] {
        let state = tempfile::tempdir().unwrap();
        crate::state::run(state.path(), earlier, &lines).ok();
        let refused = resume(state.path(), &["3d"], &[]);
        assert_eq!((refused.status, stored(state.path()).as_str()), (1, "ab"));
        assert!(refused.stderr.contains("20 of its 26 documents"), "{}", refused.stderr);
        resume(state.path(), &["3d", "--allow-expiry"], &[]).ok();
        assert_eq!(stored(state.path()), "b");
    }
}

#[test]
fn an_expired_undated_document_is_remembered_for_one_further_window() {
    let expire = [day("u", "", 1), day("a", "2026-01-01", 6), day("b", "2026-02-05", 6)];
    assert_eq!(retain(&[expire.concat(), day("b", "2026-02-05", 2), day("u", "", 1)]), "b");

    let state = tempfile::tempdir().unwrap();
    let send = |lines: &[String]| {
        resume(state.path(), &["30d"], lines).ok();
        stored(state.path())
    };
    assert_eq!(expire.map(|lines| send(&lines)), ["u", "au", "b"]);
    assert_eq!(send(&day("u", "", 1)), "b");
    assert_eq!(send(&[dated("u0", "").replace("spoke", "spoke again")]), "bu");
    assert_eq!(send(&day("u", "", 1)), "b");
    assert_eq!(send(&day("c", "2026-03-10", 6)), "c");
    assert_eq!(send(&day("u", "", 1)), "cu");
}

#[test]
fn a_span_needs_a_unit_that_is_not_ambiguous() {
    for (span, status) in
        [("30", 2), ("0d", 2), ("3M", 2), ("3m", 2), ("1 month", 0), ("2years", 0)]
    {
        assert_eq!(coreflow(&["run", "--retain", span], "").status, status, "{span}");
    }
}
