//! A run that stops before its input ends says so, and how far it got.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command};

use tempfile::TempDir;

use crate::consumer::{Consumer, epochs};
use crate::state::person;
use crate::support::{arg, command, coreflow};

/// A run on a file whose events are far more than a pipe holds.
fn start_on_a_file(options: &[&str]) -> (Child, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let lines: Vec<_> = (0..5000).map(|id| person(&id.to_string(), "Lucia Fenmore")).collect();
    std::fs::write(folder.path().join("feed"), lines.join("\n")).unwrap();
    let mut run = command(&[&["run", "feed", "--epoch-docs", "50"], options].concat());
    let mut child = run.current_dir(folder.path()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    (child, folder)
}

pub fn terminate(child: &Child) {
    assert!(Command::new("kill").arg(child.id().to_string()).status().unwrap().success());
}

fn status_and_stderr(child: Child) -> (i32, String) {
    let output = child.wait_with_output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn stored_documents(folder: &TempDir) -> usize {
    let mut consumer = Consumer::default();
    consumer.read(&coreflow(&["events", "--state", arg(&folder.path().join("state"))], "").ok());
    consumer.table.len()
}

#[test]
fn a_closed_stdout_is_quiet_only_if_nothing_else_was_asked_for() {
    let close = |options| {
        let (mut child, folder) = start_on_a_file(options);
        drop(child.stdout.take());
        (status_and_stderr(child), folder)
    };
    assert_eq!(close(&[]).0, (0, String::new()));

    let ((status, stderr), folder) = close(&["--state", "state"]);
    let stored = stored_documents(&folder);
    assert!(status == 1 && stored < 5000, "{stderr}");
    assert!(stderr.contains(&format!("after {stored} lines (up to feed:{stored})")), "{stderr}");

    let ((status, stderr), folder) = close(&["--clusters", "table"]);
    assert!(status == 1 && stderr.contains("--clusters is not written"), "{stderr}");
    assert!(!folder.path().join("table").exists());
}

#[test]
fn a_signal_that_leaves_a_file_unread_is_no_success() {
    let (child, folder) = start_on_a_file(&["--state", "state"]);
    terminate(&child);
    let (status, stderr) = status_and_stderr(child);
    let reached = format!("by a signal after {} lines", stored_documents(&folder));
    assert!(status == 1 && stderr.contains(&reached), "{stderr}");
}

#[test]
fn a_signal_is_the_usual_end_of_a_pipe() {
    let state = tempfile::tempdir().unwrap();
    let mut child = command(&["run", "--state", arg(state.path())]).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    writeln!(stdin, "{}", person("a", "Lucia Fenmore")).unwrap();
    let mut events = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    assert!(events.any(|line| line.unwrap().contains(r#""event":"epoch""#)));
    terminate(&child);
    let (status, stderr) = status_and_stderr(child);
    assert!(status == 0 && stderr.contains("after 1 lines (up to stdin:1)"), "{stderr}");
}

#[test]
fn a_feed_without_chains_gets_a_hint() {
    let ran = coreflow(&["run"], r#"{"id":"a","text":"Lucia Fenmore spoke.","chains":[]}"#);
    assert!(ran.stderr.contains("leave the field out"), "{}", ran.stderr);
    let ran = coreflow(&["run"], person("a", "Lucia Fenmore"));
    assert!(!ran.stderr.contains("leave the field out"), "{}", ran.stderr);
    assert_eq!(epochs(&ran.ok())[0].table.len(), 1);
}
