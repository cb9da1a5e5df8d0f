//! Model 1: translations from a field or a command, and translators that fail.

use std::path::Path;

use serde_json::{Value, json};

use crate::consumer::{epochs, from_scratch};
use crate::paper::{about, dataflow, groups};
use crate::support::{arg, coreflow};

const MODEL: &str = "context = 'translation'\nbeta = 1\ndelta = 0.8\n";

fn feed() -> Vec<String> {
    vec![
        about("a", "en", "Pablo Ruiz", "plays the piano with the orchestra."),
        about("b", "en", "Pablo Ruiz", "sells red apples and green oranges."),
        about("c", "es", "Pablo Ruiz", "toca el piano con la orquesta."),
        about("d", "es", "Pablo Ruiz", "vende manzanas rojas y naranjas verdes."),
    ]
}

fn with_translation(line: &str, translation: &str) -> String {
    let mut document: Value = serde_json::from_str(line).unwrap();
    document["translation"] = json!(translation);
    document.to_string()
}

fn with_translator(folder: &Path, command: &[&str], more: &str) -> String {
    dataflow(folder, &format!("{MODEL}[paper.translator]\ncommand = {command:?}\n{more}"))
}

#[test]
fn the_translation_field_gives_the_context_line_for_line() {
    let folder = tempfile::tempdir().unwrap();
    let args = ["--dataflow", &dataflow(folder.path(), MODEL)];
    let mut lines = feed();
    let ran = coreflow(&["batch", args[0], args[1]], lines.join("\n"));
    assert_eq!(ran.stderr.matches("a document in es has no translation").count(), 1);
    assert_eq!(groups(&epochs(&ran.ok())[0]), "a | b | c | d");

    let two_lines = about("c", "es", "Pablo Ruiz", "toca el piano con la orquesta.\n\nOtra cosa.");
    lines[2] = with_translation(
        &two_lines,
        "Pablo Ruiz plays the piano with the orchestra.\r\nHe sells red apples and green oranges.\n",
    );
    lines[3] = with_translation(&lines[3], "Pablo Ruiz sells red apples and green oranges.");
    assert_eq!(groups(&from_scratch(&args, &lines)), "a c | b d");

    let ran = coreflow(&["batch", args[0], args[1]], with_translation(&two_lines, "One line."));
    assert_eq!(ran.status, 3);
    assert!(ran.stderr.contains("stdin:1: the text has 2 lines and the translation 1"));
}

#[test]
fn one_running_command_serves_all_documents() {
    let folder = tempfile::tempdir().unwrap();
    // The second line's answer is right only if it is the same process's second.
    let script = "1s/toca.*/plays the piano with the orchestra/;2s/vende.*/sells red apples and green oranges/";
    let path = with_translator(folder.path(), &["sed", "-u", script], "");
    assert_eq!(groups(&from_scratch(&["--dataflow", &path], &feed())), "a c | b d");
}

#[test]
#[ignore = "needs Debian's apertium-eng-spa"]
fn apertium_translates_spanish() {
    let folder = tempfile::tempdir().unwrap();
    let command = ["apertium", "-u", "-f", "line", "spa-eng"];
    let path =
        with_translator(folder.path(), &command, "per_document = true\ntimeout_seconds = 120");
    assert_eq!(groups(&from_scratch(&["--dataflow", &path], &feed())), "a c | b d");
}

#[test]
fn a_document_that_the_translator_fails_on_is_kept_for_resending() {
    for (script, cause) in [
        ("case $line in *piano*) exit 7;; esac", "stopped (exit status: 7)"),
        ("case $line in *piano*) exec sleep 60;; esac", "timed out"),
        ("case $line in *piano*) continue;; esac", "dropped a line"),
        ("case $line in *piano*) printf 'a\\nb\\n'; continue;; esac", "more than one line"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let script = format!("while read -r line; do {script}; echo \"$line\"; done");
        let path = with_translator(folder.path(), &["sh", "-c", &script], "timeout_seconds = 2");
        let rejects = folder.path().join("rejects.jsonl");
        let args = ["batch", "--dataflow", &path, "--rejects", arg(&rejects)];
        let ran = coreflow(&args, feed().join("\n"));
        assert_eq!(ran.status, 3, "{}", ran.stderr);
        assert!(
            ran.stderr.contains("stdin:3: the translator \"sh\"") && ran.stderr.contains(cause)
        );
        assert_eq!(groups(&epochs(&ran.stdout)[0]), "a | b | d");
        assert_eq!(std::fs::read_to_string(rejects).unwrap().trim_end(), feed()[2]);
    }
}

#[test]
fn a_translator_that_never_works_stops_the_run_before_its_lines_count() {
    let folder = tempfile::tempdir().unwrap();
    let lines: Vec<_> = ["a", "b", "c", "d"].map(|id| about(id, "es", "Ana Sol", "habla.")).into();
    for (program, cause) in
        [("false", "3 documents in a row"), ("no-such-translator", "cannot be started")]
    {
        let path = with_translator(folder.path(), &[program], "");
        let ran = coreflow(&["run", "--dataflow", &path, "--workers", "1"], lines.join("\n"));
        assert!(ran.status == 1 && ran.stderr.contains(cause), "{}", ran.stderr);
        assert!(epochs(&ran.stdout).iter().all(|state| state.lines < 3));
    }
}
