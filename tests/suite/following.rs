//! `--follow`.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::mock_feeds::eventually;
use crate::serve::Served;
use crate::support::{arg, command, coreflow, json_lines};

fn append(path: &Path, text: &str) {
    OpenOptions::new()
        .create(true)
        .append(true)
        .open(path)
        .unwrap()
        .write_all(text.as_bytes())
        .unwrap();
}

fn line(id: &str) -> String {
    json!({"id": id, "lang": "en", "text": format!("Report {id}."), "chains": []}).to_string()
        + "\n"
}

/// An article that is read twice would leave no trace, so one article is edited all along: the stored
/// events would show it going back to an earlier name.
#[test]
fn a_hundred_kills_while_a_file_grows_and_rotates_lose_and_repeat_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (file, state) = (folder.path().join("feed.jsonl"), folder.path().join("state"));
    let options = ["--follow", arg(&file), "--state", arg(&state), "--workers", "1"];
    append(&file, &line("first"));
    let served = Served::start(&options, "");
    eventually("the first line is stored", || served.get("/status")["documents"] == 1);
    drop(served);
    let (mut sent, mut rest) = (1, String::new());
    for round in 0..100_u64 {
        let mut run = command(&[&["run"], &options[..]].concat());
        let mut child = run.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        for step in 0..4 {
            let name = format!("Yard {sent}");
            let chains = [json!({"id": "c", "type": "ORG", "mentions": [{"text": name}]})];
            let edit = json!({"id": "edited", "lang": "en", "text": name, "chains": chains});
            let next = line(&format!("{round}-{step}"));
            let (half, other) = next.split_at(next.len() / 2);
            append(&file, &format!("{rest}{edit}\n{half}"));
            (rest, sent) = (other.to_owned(), sent + 1);
            std::thread::sleep(Duration::from_millis((round * 7 + step * 13) % 45));
            if (round * 4 + step) % 37 == 36 {
                append(&file, &std::mem::take(&mut rest));
                fs::rename(&file, folder.path().join(format!("feed.jsonl.{round}"))).unwrap();
                append(&file, "");
            }
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    append(&file, &(rest + &line("last")));
    let served = Served::start(&options, "");
    eventually("the last line is stored", || {
        served.send("GET /documents/last", &[], "").status == 200
    });
    let status = served.get("/status");
    assert_eq!((&status["documents"], &status["rejected"]), (&json!(sent + 2), &json!(0)));
    drop(served);
    let events =
        json_lines(&coreflow(&["events", "--state", arg(&state), "--since", "0"], "").ok());
    let names =
        events.iter().filter(|it| it["event"] == "assign").map(|it| it["name"].as_str().unwrap());
    let versions = Vec::from_iter(names.map(|name| name["Yard ".len()..].parse::<u64>().unwrap()));
    assert!(versions.is_sorted() && versions.last() == Some(&(sent - 1)), "{versions:?}");

    // Nothing is left to read.
    append(&file, &line("after"));
    let served = Served::start(&options, "");
    eventually("a further line is stored", || served.get("/status")["documents"] == sent + 3);
    assert_eq!(served.get("/status")["lines"], 1);
}

#[test]
fn a_table_goes_on_under_its_header_and_a_truncated_file_is_read_anew() {
    let folder = tempfile::tempdir().unwrap();
    let (file, state) = (folder.path().join("feed.csv"), folder.path().join("state"));
    let options = ["--follow", arg(&file), "--state", arg(&state)];
    append(&file, "id,text\n1,It rained.\n2,It snowed.\n");
    let served = Served::start(&options, "");
    eventually("two rows are stored", || served.get("/status")["documents"] == 2);
    served.post(&[json!({"id": "1", "delete": true}).to_string()]);
    drop(served);
    append(&file, "3,It thawed.\n");
    let served = Served::start(&options, "");
    eventually("the third row is stored", || {
        served.send("GET /documents/3", &[], "").status == 200
    });
    assert_eq!(served.get("/status")["documents"], 2);
    fs::write(&file, "text,id\nIt froze.,4\n").unwrap();
    eventually("the new file is read", || served.send("GET /documents/4", &[], "").status == 200);
}
