//! `--state`: restarts, crashes, catching up, and folders that must be refused.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

use tempfile::tempdir;

use crate::consumer::{Consumer, delete, document, from_scratch};
use crate::random_feed::feed;
use crate::support::{Ran, arg, command, coreflow, fixture, json_lines};

pub fn run(state: &Path, args: &[&str], lines: &[String]) -> Ran {
    coreflow(&[&["run", "--state", arg(state)], args].concat(), lines.join("\n"))
}

pub fn person(id: &str, name: &str) -> String {
    document(id, "spoke at the harbour", &[("PER", name)])
}

pub fn snapshot(state: &Path) -> Consumer {
    let mut consumer = Consumer::default();
    consumer.read(&coreflow(&["events", "--state", arg(state)], "").ok());
    consumer
}

#[test]
fn restarts_with_any_workers_go_on_as_one_run() {
    let (state, lines) = (tempdir().unwrap(), feed(3, 400, 90, true));
    let mut consumer = Consumer::default();
    for (part, workers) in lines.chunks(100).zip(["1", "3", "2", "4"]) {
        consumer.read(&run(state.path(), &["--workers", workers, "--epoch-docs", "7"], part).ok());
    }
    assert_eq!(consumer.partition(), from_scratch(&[], &lines).partition());
    assert_eq!(snapshot(state.path()).table, consumer.table);

    let idle = run(state.path(), &[], &[]).ok();
    assert_eq!(
        idle,
        format!("{{\"event\":\"epoch\",\"epoch\":{},\"lines\":0}}\n", consumer.epoch + 1)
    );
}

#[test]
fn a_killed_run_loses_no_line_that_it_acknowledged() {
    let (state, lines) = (tempdir().unwrap(), feed(5, 600, 150, true));
    let (mut consumer, mut acknowledged) = (Consumer::default(), 0);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..6 {
        let since = consumer.epoch.to_string();
        let args = ["run", "--state", arg(state.path()), "--since", &since, "--epoch-docs", "5"];
        let mut child = command(&args).spawn().unwrap();
        let (mut stdin, rest) = (child.stdin.take().unwrap(), lines[acknowledged..].join("\n"));
        let writer = std::thread::spawn(move || drop(writeln!(stdin, "{rest}")));
        let mut output = vec![0; random.usize(1..20_000)];
        child.stdout.as_mut().unwrap().read_exact(&mut output).unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
        writer.join().unwrap();
        // A consumer only keeps whole epochs.
        let output = String::from_utf8_lossy(&output);
        let end = output.match_indices("}\n").map(|(end, _)| end + 2).filter(|&end| {
            output[..end].lines().last().unwrap().starts_with(r#"{"event":"epoch""#)
        });
        consumer.lines = 0;
        consumer.read(&output[..end.last().unwrap_or(0)]);
        acknowledged += consumer.lines as usize;
    }
    assert!(acknowledged > 0);
    let since = consumer.epoch.to_string();
    consumer.read(&run(state.path(), &["--since", &since], &lines[acknowledged..]).ok());
    assert_eq!(consumer.partition(), from_scratch(&[], &lines).partition());
    assert_eq!(snapshot(state.path()).table, consumer.table);
}

#[test]
fn replacements_neither_grow_the_folder_nor_keep_events_for_ever() {
    let state = tempdir().unwrap();
    let mut sizes = Vec::new();
    for round in 0..4 {
        run(state.path(), &["--epoch-docs", "50"], &feed(round, 5000, 100, false)).ok();
        let files = state.path().read_dir().unwrap();
        sizes.push(files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>());
    }
    assert!(sizes[3] < sizes[1] * 13 / 10, "{sizes:?}");
    let old = coreflow(&["events", "--state", arg(state.path()), "--since", "1"], "").ok();
    assert!(old.starts_with(r#"{"event":"snapshot""#), "{}", &old[..100]);
}

#[test]
fn a_changed_dataflow_is_said_and_keeps_ids_by_overlap() {
    let (state, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let mut consumer = Consumer::default();
    let lines = [("a", "Lucia Fenmore"), ("b", "Lucia Fenmore"), ("c", "Anton Brezhnik")];
    consumer.read(&run(state.path(), &[], &lines.map(|(id, name)| person(id, name))).ok());
    let lucia = consumer.entity("a", "c1").to_owned();

    let dataflow = folder.path().join("mine.toml");
    std::fs::write(&dataflow, "[knowledge]\naliases = 'aliases.tsv'\n").unwrap();
    let aliases = folder.path().join("aliases.tsv");
    for (table, is_one) in [("Lucia Fenmore\tAnton Brezhnik\n", true), ("", false)] {
        std::fs::write(&aliases, format!("name\talias\n{table}")).unwrap();
        let ran = run(state.path(), &["--dataflow", arg(&dataflow)], &[]);
        assert!(ran.stderr.contains("resolved again"), "{}", ran.stderr);
        assert_eq!(ran.stdout.matches("\"assign\"").count(), 1, "{}", ran.stdout);
        consumer.read(&ran.ok());
        assert_eq!(consumer.entity("a", "c1"), lucia);
        assert_eq!(consumer.entity("c", "c1") == lucia, is_one);
    }
    std::fs::write(&dataflow, "# A comment changes nothing.\n[knowledge]\naliases = 'aliases.tsv'")
        .unwrap();
    assert!(!run(state.path(), &["--dataflow", arg(&dataflow)], &[]).stderr.contains("again"));
}

#[test]
fn a_folder_remembers_its_dataflow_until_another_is_named() {
    let (state, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let dataflow = folder.path().join("mine.toml");
    std::fs::write(&dataflow, "[knowledge]\naliases = 'aliases.tsv'\n").unwrap();
    let aliases = "name\talias\nLucia Fenmore\tAnton Brezhnik\n";
    std::fs::write(folder.path().join("aliases.tsv"), aliases).unwrap();
    let entities = |args: &[&str], lines: &[String]| {
        let ran = run(state.path(), args, lines);
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        (snapshot(state.path()).entities().len(), ran.stderr)
    };
    entities(&["--dataflow", arg(&dataflow)], &[person("a", "Lucia Fenmore")]);
    let (count, stderr) = entities(&[], &[person("b", "Anton Brezhnik")]);
    assert!(count == 1 && !stderr.contains("again"), "{stderr}");
    std::fs::write(&dataflow, "").unwrap();
    let (count, stderr) = entities(&[], &[]);
    assert!(count == 1 && stderr.contains("has been edited"), "{stderr}");
    assert_eq!(entities(&["--dataflow", "news"], &[]).0, 2);
}

#[test]
fn a_setting_that_the_annotator_does_not_read_keeps_its_chains() {
    let state = tempdir().unwrap();
    let feed = std::fs::read_to_string(fixture("news.jsonl")).unwrap();
    let raw = json_lines(&feed).into_iter().map(|mut line| {
        line.as_object_mut().unwrap().remove("chains");
        line.to_string()
    });
    let lines: Vec<_> = raw.collect();
    let mut consumer = Consumer::default();
    consumer.read(&run(state.path(), &[], &lines).ok());
    let ran = run(state.path(), &["--mentions"], &[]);
    assert!(ran.stderr.contains("with the chains that they have"), "{}", ran.stderr);
    consumer.read(&ran.ok());
    let expected = from_scratch(&["--mentions"], &lines);
    assert_eq!(
        (consumer.partition(), &consumer.mentions),
        (expected.partition(), &expected.mentions)
    );
}

#[test]
fn ids_are_not_reused_after_a_restart() {
    let state = tempdir().unwrap();
    run(state.path(), &["--epoch-docs", "1"], &[person("a", "Lucia Fenmore"), delete("a")]).ok();
    let events = json_lines(&run(state.path(), &[], &[person("b", "Anton Brezhnik")]).ok());
    assert_eq!((&events[0]["entity"], &events[0]["epoch"]), (&"e2".into(), &3.into()));
}

#[test]
fn a_second_writer_is_refused() {
    let state = tempdir().unwrap();
    let mut first = command(&["run", "--state", arg(state.path())]).spawn().unwrap();
    writeln!(first.stdin.as_mut().unwrap(), "{}", person("a", "Lucia Fenmore")).unwrap();
    let mut events = BufReader::new(first.stdout.take().unwrap()).lines();
    assert!(events.any(|line| line.unwrap().contains(r#""event":"epoch""#)));

    let second = run(state.path(), &[], &[delete("a")]);
    assert_eq!(second.status, 1);
    assert!(second.stderr.contains("another coreflow is writing"), "{}", second.stderr);
    assert_eq!(snapshot(state.path()).table.len(), 1);
    assert!(first.wait().unwrap().success());
}

#[test]
fn a_newer_or_damaged_folder_is_refused_and_left_as_it_is() {
    type Harm = fn(&mut Vec<u8>);
    let harms: [(&str, Harm, &str); 5] = [
        ("FORMAT", |bytes| *bytes = b"coreflow state 99\n".into(), "newer coreflow"),
        ("FORMAT", |bytes| bytes.truncate(3), "damaged"),
        ("coreflow.sqlite", |bytes| bytes.truncate(bytes.len() / 2), "damaged"),
        ("coreflow.sqlite", |bytes| bytes.clear(), "damaged"),
        ("coreflow.sqlite", |bytes| bytes[100..].fill(7), "damaged"),
    ];
    for (file, harm, cause) in harms {
        let state = tempdir().unwrap();
        run(state.path(), &[], &feed(1, 200, 200, false)).ok();
        let path = state.path().join(file);
        let mut bytes = std::fs::read(&path).unwrap();
        harm(&mut bytes);
        std::fs::write(&path, &bytes).unwrap();
        let ran = run(state.path(), &[], &[person("a", "Lucia Fenmore")]);
        assert_eq!((ran.status, ran.stdout.as_str()), (1, ""), "{}", ran.stderr);
        assert!(ran.stderr.contains(cause), "{}", ran.stderr);
        assert!(std::fs::read(&path).unwrap() == bytes);
    }
}

#[test]
fn a_failed_write_ends_the_run_and_keeps_the_closed_epochs() {
    let (state, lines) = (tempdir().unwrap(), feed(9, 3000, 3000, false));
    let input = state.path().join("feed.jsonl");
    std::fs::write(&input, lines.join("\n")).unwrap();
    // A limit on the size of files stands in for a full disk.
    let script = r#" ulimit -f 1500; exec "$0" run --epoch-docs 100 --state "$1" "$2""#;
    let args = ["-c", script, env!("CARGO_BIN_EXE_coreflow"), arg(state.path()), arg(&input)];
    let full = std::process::Command::new("sh").args(args).output().unwrap();
    assert_eq!(full.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&full.stderr).contains("the disk is full"));

    let mut consumer = Consumer::default();
    consumer.read(std::str::from_utf8(&full.stdout).unwrap());
    assert!(consumer.lines > 0);
    consumer.read(&run(state.path(), &[], &lines[consumer.lines as usize..]).ok());
    assert_eq!(consumer.partition(), from_scratch(&[], &lines).partition());
}

/// Every later version must pass this with the folders as they are.
#[test]
fn a_folder_of_each_format_opens() {
    for folder in ["state-1", "state-2", "state-3"].map(fixture) {
        let state = tempdir().unwrap();
        for file in ["FORMAT", "coreflow.sqlite"] {
            std::fs::copy(folder.join(file), state.path().join(file)).unwrap();
        }
        let mut consumer = Consumer::default();
        consumer.read(&std::fs::read_to_string(folder.join("events.jsonl")).unwrap());
        let before = consumer.table.clone();
        assert_eq!(snapshot(state.path()).table, before);

        let args = ["--since", &consumer.epoch.to_string()];
        consumer.read(&run(state.path(), &args, &[person("new", "Lucia Fenmore")]).ok());
        // Raw text is tagged again, and a later tagger may differ on a name or two.
        let kept: Vec<_> = before.iter().filter(|it| consumer.table.contains_key(it.0)).collect();
        assert!(kept.iter().all(|&(chain, entity)| consumer.table[chain] == *entity));
        assert!(kept.len() * 20 >= before.len() * 19);
        assert!((consumer.table.len() - kept.len() - 1) * 20 <= before.len());
        assert_eq!(consumer.entity("new", "c1"), consumer.entity("harbour-en", "c1"));
    }
}
