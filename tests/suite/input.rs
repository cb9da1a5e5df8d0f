//! Bad lines, limits and ways of saving a file.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Ran, arg, coreflow, json_lines};

fn document(id: &str) -> Value {
    let chain = json!({"id": "c1", "type": "PER", "mentions": [{"start": 0, "end": 7}]});
    json!({"id": id, "lang": "en", "text": "Ann Roe spoke.", "chains": [chain]})
}

fn with_mention(text: &str, mention: Value) -> String {
    let chain = json!({"id": "c1", "type": "PER", "mentions": [mention]});
    json!({"id": "d1", "text": text, "chains": [chain]}).to_string()
}

/// One field of each `assign` event, sorted.
fn assigned(ran: &Ran, field: &str) -> Vec<String> {
    let events = json_lines(&ran.stdout);
    let assigns = events.iter().filter(|event| event["event"] == "assign");
    let mut values: Vec<_> = assigns.map(|event| event[field].as_str().unwrap().into()).collect();
    values.sort();
    values
}

#[track_caller]
fn assert_refused(line: impl AsRef<[u8]>, cause: &str) {
    let (before, after) = (format!("{}\n", document("a")), format!("\n{}\n", document("b")));
    let ran = coreflow(&["batch"], [before.as_bytes(), line.as_ref(), after.as_bytes()].concat());
    let report = ran.stderr.lines().next().unwrap();
    assert!(report.starts_with("stdin:2: ") && report.contains(cause), "{}", ran.stderr);
    assert_eq!((ran.status, assigned(&ran, "doc")), (3, vec!["a".into(), "b".into()]));
}

#[test]
fn a_bad_line_is_named_with_its_cause_and_the_rest_goes_on() {
    let chain = &document("")["chains"][0];
    let repeated = json!({"id": "d1", "text": "Ann Roe", "chains": [chain, chain]});
    assert_refused(repeated.to_string(), "repeated chain id \"c1\"");
    assert_refused(b"{\"id\":\"d1\",\"text\":\"caf\xe9\"}", "invalid UTF-8 at byte 23");
    for (line, cause) in [
        (r#"{"id":"d1","text":"cut he"#, "broken JSON"),
        (r#"{"id":"d1","chains":["#, "broken JSON"),
        (r#"{"id":"d1","#, "broken JSON"),
        (r#"{'id':'d1'}"#, "broken JSON at byte 2"),
        (r#"{"id":"d1","text":None}"#, "expected value near \"None}\""),
        (r#"{"text":"Ann","ents":[{"start":0,"label":"PER"}]}"#, "a span needs start and end"),
        (r#"{"story":"Ann","ents":[{"start":0,"end":3,"label":"PER"}]}"#, "--text-field"),
        (
            r#"{"text":"Ann","annotations":[{"result":[{"value":{"end":3,"labels":["PER"]}}]}]}"#,
            "a span needs start and end",
        ),
        ("[", "broken JSON"),
        ("id,text", "broken JSON"),
        (r#":"remains"}"#, "broken JSON"),
        ("42", "expected a JSON object"),
        (r#"{"id":"d1","story":"Ann Roe"}"#, "--text-field (found: id, story)"),
        (r#"{"id":"d1","text":7}"#, "in \"text\""),
        (r#"{"id":"d1","text":"x","date":"01/02/2026"}"#, "--date-order"),
        (r#"{"id":" ","text":"Ann Roe"}"#, "the id is empty"),
        (r#"{"delete":true}"#, "a delete needs an id"),
        (r#"{"id":"a","delete":"no"}"#, "not true or false"),
        (r#"{"id":"r","same":[{"doc":"a","chain":"c1"}]}"#, "two or more chains"),
    ] {
        assert_refused(line, cause);
    }
    for (mention, cause) in [
        (json!({"start": 4, "end": 99}), "outside the text, which has 7 code points"),
        (json!({"start": 4, "end": 2}), "do not end after they start"),
        (json!({"start": -1, "end": 4}), "a whole number from 0"),
        (json!({"start": 0}), "both start and end"),
        (json!({"start": 0, "end": 3, "text": "Roe"}), "it has \"Ann\" there, not \"Roe\""),
        (json!({"start": 0, "end": 7, "text": "Ann"}), "it has \"Ann Roe\" there"),
        (json!({"text": "Ann", "kind": "verb"}), "not NAM, NOM or PRO"),
    ] {
        assert_refused(with_mention("Ann Roe", mention), cause);
    }
}

#[test]
fn offsets_in_another_unit_are_recognised_and_can_be_chosen() {
    for (unit, start, end) in [("bytes", 5, 11), ("utf16", 3, 6)] {
        let line = with_mention("😀 Рой ушёл", json!({"start": start, "end": end, "text": "Рой"}));
        assert_refused(&line, &format!("(--offsets {unit})"));
        let events = coreflow(&["batch", "--mentions", "--offsets", unit], line).ok();
        assert!(events.contains(r#""mentions":[[2,5]]"#), "{events}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = format!(r#"{{"text":"x","a":{}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    assert_refused(nested, "nested deeper than the limit of 512");
    assert_refused("[".repeat(100_000), "nested deeper than the limit of 512");
    let name = json!({"text": "a".repeat(100_000)});
    assert_refused(with_mention("", name), "limit of 1000 characters in a name");
    let chains: Vec<_> =
        (0..20_001).map(|id| json!({"id": id, "type": "PER", "mentions": []})).collect();
    assert_refused(json!({"text": "", "chains": chains}).to_string(), "limit of 20000 chains");
    assert_refused(document(&"d".repeat(5_000)).to_string(), "limit of 4096 bytes in an id");
}

#[test]
fn a_found_name_past_the_limit_is_refused_like_a_given_one() {
    let text = format!("Mr John A{} said so.", "b".repeat(100_000));
    let line = json!({"lang": "en", "pair": "p", "text": text}).to_string();
    let cause = "limit of 1000 characters in a name";
    assert_refused(&line, cause);
    for args in [&["annotate"][..], &["annotate", "--parallel"]] {
        let ran = coreflow(args, format!("{}\n{line}\n", document("a")));
        assert!(
            ran.stderr.starts_with("stdin:2: ") && ran.stderr.contains(cause),
            "{}",
            ran.stderr
        );
        assert_eq!((ran.status, ran.stdout.lines().count()), (3, 1));
    }
}

#[test]
fn a_line_larger_than_memory_is_refused() {
    let capped = r#"ulimit -v 524288 && exec "$0" batch"#;
    let mut child = Command::new("sh")
        .args(["-c", capped, env!("CARGO_BIN_EXE_coreflow")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut pipe, mebibyte) = (child.stdin.take().unwrap(), vec![b'a'; 1 << 20]);
    (0..1024).for_each(|_| pipe.write_all(&mebibyte).unwrap());
    writeln!(pipe, "\n{}", document("next")).unwrap();
    drop(pipe);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(output.stderr.starts_with(b"stdin:1: the line is longer than the limit of 16 MiB"));
    assert!(String::from_utf8(output.stdout).unwrap().contains(r#""doc":"next""#));
}

#[test]
fn bad_lines_are_kept_for_resending_or_stop_a_strict_run() {
    let folder = tempfile::tempdir().unwrap();
    let kept = folder.path().join("rejects.jsonl");
    let feed = format!("{{oops}}\n{}\n", json!([document("a"), {"id": "b"}]));
    let ran = coreflow(&["batch", "--rejects", arg(&kept)], &feed);
    assert!(ran.stderr.contains("stdin:2: item 2: no text"), "{}", ran.stderr);
    assert_eq!(assigned(&ran, "doc"), ["a"]);
    assert_eq!(std::fs::read_to_string(&kept).unwrap(), "{oops}\n{\"id\":\"b\"}\n");

    let again = coreflow(&["batch", arg(&kept), "--rejects", arg(&kept)], "");
    assert!(again.stderr.contains("is both an input and --rejects"), "{}", again.stderr);
    let strict = coreflow(&["batch", "--strict"], &feed);
    assert_eq!((strict.status, assigned(&strict, "doc").len()), (1, 0));
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_feed_reads_the_same_however_it_was_saved() {
    let (first, second) = (document("a"), document("b"));
    let (list, clean) = (json!([first, second]), format!("{first}\n{second}\n"));
    let texts = [
        format!("\u{feff}{first}\r\n\r\n  {second}"),
        format!("{first}{second}"),
        format!("{first},\n{second},\n"),
        format!("{first:#}\n{second:#}\n"),
        format!("{list}"),
        format!("{list:#}"),
        format!("[{first},\n{second}]\n"),
        format!("{:#}", json!({"status": "ok", "articles": list})),
        format!("data: {first}\n\n: keep-alive\n\nid: 2\nretry: 3000\ndata: {second}\n\n"),
    ];
    let archives = [
        [gzip(&format!("{first}\n")), gzip(&format!("{second}\n"))].concat(),
        zstd::encode_all(clean.as_bytes(), 0).unwrap(),
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    for saved in texts.map(String::into_bytes).into_iter().chain(archives) {
        std::fs::write(&file, &saved).unwrap();
        for ran in [coreflow(&["batch"], &saved), coreflow(&["batch", arg(file.path())], "")] {
            assert_eq!(ran.status, 0, "{}", ran.stderr);
            assert_eq!(assigned(&ran, "doc"), ["a", "b"]);
        }
    }
}

#[test]
fn every_line_is_counted() {
    let feed = format!("\n{}\n\n{{oops}}\n{:#}\n\n", document("a"), document("b"));
    let events = json_lines(&coreflow(&["batch"], &feed).stdout);
    assert_eq!(events.last().unwrap()["lines"], feed.lines().count());
}

#[test]
fn a_cut_archive_gives_what_it_holds_and_says_so() {
    let archive = gzip(&format!("{}\n{}\n", document("a"), document("b")));
    let ran = coreflow(&["batch"], &archive[..archive.len() - 30]);
    assert!(ran.stderr.starts_with("stdin:2: the gzip archive is cut short"), "{}", ran.stderr);
    assert_eq!((ran.status, assigned(&ran, "doc")), (3, vec!["a".into()]));
}

#[test]
fn prefixes_keep_two_sources_apart() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let delete = json!({"id": 2, "delete": true});
    std::fs::write(&file, format!("{}\n{}\n{delete}\n", document("1"), document("2"))).unwrap();
    let path = arg(file.path());
    let ran = coreflow(&["batch", "--id-prefix", "x/", "--id-prefix", "y/", path, path], "");
    assert_eq!(assigned(&ran, "doc"), ["x/1", "y/1"]);
    assert_eq!(coreflow(&["batch", "--id-prefix", "x", "--id-prefix", "y", path], "").status, 2);
}

#[test]
fn a_missing_file_fails_before_any_work() {
    let ran = coreflow(&["batch", "-", "no-such-feed.jsonl"], document("a").to_string());
    assert_eq!((ran.status, ran.stdout.as_str()), (1, ""));
    assert!(ran.stderr.contains("cannot read no-such-feed.jsonl"), "{}", ran.stderr);
}
