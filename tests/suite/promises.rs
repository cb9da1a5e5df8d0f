//! The contract's three promises, on random feeds.

use std::collections::{BTreeMap, BTreeSet};

use crate::consumer::{Chain, Consumer, delete, epochs, from_scratch};
use crate::random_feed::{CONFLICTS, WILD_FROM, dated_feed, feed};
use crate::support::{arg, coreflow, json_lines};

pub fn stream(args: &[&str], lines: &[String], workers: u64, epoch_docs: usize) -> String {
    let (workers, epoch_docs) = (workers.to_string(), epoch_docs.to_string());
    let run = ["run", "--workers", &workers, "--epoch-docs", &epoch_docs];
    coreflow(&[&run, args].concat(), lines.join("\n")).ok()
}

pub fn assert_equals_batch(args: &[&str], lines: &[String], states: &[Consumer], seed: u64) {
    assert_eq!(states.last().unwrap().lines, lines.len() as u64);
    for state in states {
        let expected = from_scratch(args, &lines[..state.lines as usize]);
        assert_eq!(
            state.partition(),
            expected.partition(),
            "seed {seed}, after line {}",
            state.lines
        );
        assert_eq!(
            state.known_chains(),
            expected.known_chains(),
            "seed {seed}, after line {}",
            state.lines
        );
        assert!(
            state.alerts.is_superset(&(&expected.alerts - &expected.alerts_by_entity)),
            "seed {seed}, after line {}",
            state.lines
        );
    }
}

#[test]
fn the_stream_equals_batch_after_every_epoch() {
    for seed in 0..8 {
        let lines = feed(seed, 120, 40, seed >= 4);
        let states = epochs(&stream(&[], &lines, 1 + seed % 4, [1, 3, 7][seed as usize % 3]));
        assert_equals_batch(&[], &lines, &states, seed);
    }
}

#[test]
fn the_stream_equals_batch_under_many_corrections() {
    for seed in 40..46 {
        let lines = feed(seed, 500, [12, 30, 400][seed as usize % 3], true);
        let states = epochs(&stream(&[], &lines, 1 + seed % 2, 1));
        assert!(states.iter().any(|state| state.known_chains().len() > 1), "seed {seed}");
        assert_equals_batch(
            &[],
            &lines,
            &Vec::from_iter(states.into_iter().skip(24).step_by(25)),
            seed,
        );
    }
}

#[test]
fn the_stream_equals_batch_across_restarts_retention_and_wild_dates() {
    for seed in 0..4 {
        let (state, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
        let (lines, window) = (dated_feed(seed, 160, 70), random.i64(30..60) * 3600);
        let args = ["--state", arg(state.path()), "--retain", &format!("{window}s")];
        let (mut consumer, mut done, mut expired) = (Consumer::default(), 0, 0);
        while done < lines.len() {
            let part = &lines[done..lines.len().min(done + random.usize(..60))];
            let output = stream(&args, part, random.u64(1..4), random.usize(3..15));
            for event in json_lines(&output) {
                if consumer.take(&event) {
                    let sent = &lines[..done + consumer.lines as usize];
                    let deletes = expired_deletes(sent, &consumer, window);
                    let expected = from_scratch(&[], &[sent, &deletes].concat()).partition();
                    assert_eq!(consumer.partition(), expected, "seed {seed}, line {}", sent.len());
                    expired = deletes.len();
                }
            }
            done += part.len();
        }
        assert!(expired > 0, "seed {seed}");
    }
}

/// A delete for each document that was sent but is not in the table. Checks that those are old
/// enough by the true dates, and that the others are young enough.
fn expired_deletes(sent: &[String], consumer: &Consumer, window: i64) -> Vec<String> {
    let lines = json_lines(&sent.join("\n"));
    let dates: BTreeMap<_, _> =
        lines.iter().map(|line| (line["id"].as_str().unwrap(), line["date"].as_i64())).collect();
    let true_dates = lines.iter().filter_map(|line| line["date"].as_i64());
    let latest_first: Vec<_> = true_dates.filter(|date| *date < WILD_FROM).rev().collect();
    let mut deletes = Vec::new();
    for (id, date) in dates.into_iter().filter_map(|(id, date)| Some((id, date?))) {
        let is_older_than =
            |rank: usize| latest_first.get(rank).is_some_and(|now| date < now - window);
        if consumer.table.keys().any(|(doc, _)| doc == id) {
            let is_pinned =
                sent.iter().any(|it| it.contains("known") && it.contains(&format!("\"{id}\"")));
            assert!(is_pinned || !is_older_than(10), "{id} has outlived the window");
        } else {
            assert!(is_older_than(0), "{id} has expired too soon");
            deletes.push(delete(id));
        }
    }
    deletes
}

#[test]
fn the_stream_equals_batch_beyond_samples_and_windows() {
    let folder = tempfile::tempdir().unwrap();
    let dataflow = folder.path().join("narrow.toml");
    std::fs::write(&dataflow, "[cluster]\nwindow = 2\n").unwrap();
    let args = ["--dataflow", dataflow.to_str().unwrap()];
    let lines = feed(11, 3000, 1500, false);
    assert_equals_batch(&args, &lines, &epochs(&stream(&args, &lines, 3, 250)), 11);
}

#[test]
fn order_does_not_matter() {
    let mut lines: Vec<_> = (0..150).map(|seed| feed(seed, 1, 1 << 40, false).remove(0)).collect();
    let expected = from_scratch(&[], &lines).partition();
    assert!(expected.iter().any(|entity| entity.len() > 10));
    for seed in 0..3 {
        fastrand::Rng::with_seed(seed).shuffle(&mut lines);
        let last = epochs(&stream(&[], &lines, 2, 1 + 20 * seed as usize)).pop().unwrap();
        assert_eq!(last.partition(), expected);
    }
}

#[test]
fn no_entity_breaks_a_constraint() {
    for seed in 20..24 {
        let output = stream(&[], &feed(seed, 300, 80, false), 2, 2);
        let mut consumer = Consumer::default();
        let mut names = BTreeMap::<Chain, String>::new();
        for event in json_lines(&output) {
            if let [Some(doc), Some(chain), Some(name)] =
                ["doc", "chain", "name"].map(|field| event[field].as_str())
            {
                names.insert((doc.into(), chain.into()), name.into());
            }
            if !consumer.take(&event) {
                continue;
            }
            for chains in consumer.partition() {
                let docs: BTreeSet<_> = chains.iter().map(|(doc, _)| doc).collect();
                let types: BTreeSet<_> =
                    chains.iter().map(|chain| &consumer.types[chain]).collect();
                assert_eq!((docs.len(), types.len()), (chains.len(), 1), "seed {seed}: {chains:?}");
                let held: Vec<_> = chains.iter().map(|chain| names[chain].as_str()).collect();
                let holds_both = |pair: &[&str; 2]| pair.iter().all(|name| held.contains(name));
                assert!(!CONFLICTS.iter().any(holds_both), "seed {seed}: {held:?}");
            }
        }
    }
}

#[test]
fn the_larger_part_keeps_the_id() {
    let mut moved = 0;
    for seed in 30..34 {
        // With so many ids no document is replaced, so a chain is the same chain throughout.
        let lines = feed(seed, 250, 1 << 40, false);
        for states in epochs(&stream(&[], &lines, 2, 1)).windows(2) {
            let mut overlaps = BTreeMap::<(&str, &str), usize>::new();
            for (chain, before) in &states[0].table {
                *overlaps.entry((before, &states[1].table[chain])).or_default() += 1;
            }
            for (&(before, after), &size) in &overlaps {
                let mut rivals =
                    overlaps.iter().filter(|(pair, _)| (pair.0 == before) != (pair.1 == after));
                if rivals.all(|(_, &other)| other < size) {
                    assert_eq!(before, after, "seed {seed}, line {}", states[1].lines);
                }
                moved += usize::from(before != after);
            }
        }
    }
    assert!(moved > 0, "the feeds never merge or split");
}
