//! `run` as a Unix filter.

use std::io::{BufRead, BufReader, Write};
use std::process::Command;

use crate::consumer::document;
use crate::random_feed::feed;
use crate::support::{arg, command, coreflow};

#[test]
fn a_quiet_pipe_is_answered_and_an_interrupt_writes_the_table() {
    let folder = tempfile::tempdir().unwrap();
    let clusters = folder.path().join("clusters.tsv");
    let mut child = command(&["run", "--clusters", arg(&clusters)]).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut events = BufReader::new(child.stdout.take().unwrap()).lines();
    for id in ["a", "b"] {
        writeln!(stdin, "{}", document(id, "spoke", &[("PER", "Lucia Fenmore")])).unwrap();
        assert!(events.any(|line| line.unwrap().contains(r#""event":"epoch""#)));
    }
    assert!(
        Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(0));
    assert_eq!(
        std::fs::read_to_string(clusters).unwrap(),
        "doc\tchain\tentity\ttype\tlang\tname\n\
         a\tc1\te1\tPER\ten\tLucia Fenmore\n\
         b\tc1\te1\tPER\ten\tLucia Fenmore\n"
    );
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let mut child = command(&["run"]).spawn().unwrap();
    drop(child.stdout.take());
    let mut stdin = child.stdin.take().unwrap();
    writeln!(stdin, "{}", feed(1, 20, 20, false).join("\n")).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_bad_line_is_reported_and_the_rest_goes_on() {
    let good = |id| document(id, "spoke", &[("PER", "Lucia Fenmore")]);
    let input = [good("a"), "{broken".into(), good("b")].join("\n");
    for name in ["run", "batch"] {
        let ran = coreflow(&[name], &input);
        assert_eq!(ran.status, 3);
        assert!(ran.stderr.starts_with("stdin:2: "), "{}", ran.stderr);
        assert!(ran.stdout.contains(r#""doc":"b""#) && ran.stdout.ends_with("\"lines\":3}\n"));
    }
    let ran = coreflow(&["run", "--strict"], &input);
    assert_eq!(ran.status, 1);
    assert!(ran.stdout.contains(r#""doc":"a""#) && !ran.stdout.contains(r#""doc":"b""#));
}

#[test]
fn an_unwritable_table_fails_before_any_input_is_read() {
    let ran =
        coreflow(&["run", "--clusters", "no/such/folder/out.tsv"], feed(1, 5, 5, false).join("\n"));
    assert_eq!((ran.status, ran.stdout.as_str()), (1, ""));
    assert!(ran.stderr.contains("cannot write no/such/folder/out.tsv"), "{}", ran.stderr);
}

#[test]
fn a_mistake_in_a_dataflow_file_is_named_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    for (text, cause) in [
        ("version = 1\n[cluster]\nacept = 0.5\n", "mine.toml:3: unknown field `acept`"),
        ("[cluster]\n\n\naccept = 50\n", "mine.toml:4: 50 is not a score from 0 to 1"),
        ("\u{feff}\r\nversion = 2\r\n", "mine.toml:2: format version 2"),
    ] {
        std::fs::write(&path, text).unwrap();
        let ran = coreflow(&["run", "--dataflow", arg(&path)], "");
        assert_eq!(ran.status, 1);
        assert!(ran.stderr.contains(cause), "{}", ran.stderr);
    }
}

#[test]
fn names_stay_text_in_the_table_and_the_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let clusters = folder.path().join("clusters.tsv");
    let line = document("a\tb", "spoke", &[("PER", "Lucia\n\u{1b}[2JFenmore")]);
    let shown = coreflow(&["run", "--format", "entities", "--clusters", arg(&clusters)], line).ok();
    assert!(shown.contains("Fenmore") && !shown.contains('\u{1b}'));
    let table = std::fs::read_to_string(clusters).unwrap();
    let widths: Vec<_> = table.lines().map(|row| row.split('\t').count()).collect();
    assert_eq!(widths, [6, 6]);
}
