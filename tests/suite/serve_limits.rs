//! What no client can make the server do, and what its probe says of a stalled feed.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::serve::Served;
use crate::state::person;
use crate::stopping::terminate;
use crate::support::command;

fn address_of(child: &mut Child) -> String {
    let mut line = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    line.split_once("http://").expect(&line).1.trim().to_owned()
}

fn ask(address: &str, request: &str, body: &[u8]) -> (u16, Value) {
    let mut socket = TcpStream::connect(address).unwrap();
    write!(socket, "{request} HTTP/1.0\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
    socket.write_all(body).unwrap();
    let mut reply = String::new();
    socket.read_to_string(&mut reply).unwrap();
    let (head, body) = reply.split_once("\r\n\r\n").unwrap();
    (head[9..12].parse().unwrap(), serde_json::from_str(body).unwrap())
}

#[test]
fn the_limit_of_a_body_holds_once_it_is_decompressed() {
    let served = Served::start(&[], "");
    let line = format!("{}\n", json!({"id": "a", "delete": true, "padding": " ".repeat(1 << 20)}));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(line.as_bytes()).unwrap();
    for packed in [gzip.finish().unwrap(), zstd::encode_all(line.as_bytes(), 1).unwrap()] {
        let lines = served.get("/status")["lines"].clone();
        assert_eq!(ask(&served.address, "POST /documents", &packed.repeat(33)).0, 413);
        assert_eq!(served.get("/status")["lines"], lines);
        assert_eq!(ask(&served.address, "POST /documents", &packed.repeat(3)).1["accepted"], 3);
    }
}

#[test]
fn large_posts_at_once_are_all_taken() {
    let served = Served::start(&[], "");
    let post = |poster: usize| {
        let lines: Vec<_> =
            (0..80).map(|line| person(&format!("{poster}-{line:02000}"), "Ada Orrery")).collect();
        assert_eq!(served.post(&lines)["accepted"], 80);
    };
    std::thread::scope(|scope| (0..6).for_each(|poster| drop(scope.spawn(move || post(poster)))));
    assert_eq!(served.table().table.len(), 480);
}

#[test]
fn a_reply_lists_the_first_rejected_lines_and_counts_the_rest() {
    let mut child = command(&["run", "--serve", "0"]).stdout(Stdio::null()).spawn().unwrap();
    let address = address_of(&mut child);
    drop(child.stderr.take());
    let (status, reply) = ask(&address, "POST /documents", "{oops}\n".repeat(1500).as_bytes());
    terminate(&child);
    assert_eq!(child.wait().unwrap().code(), Some(3));
    let listed = reply["rejected"].as_array().unwrap().len();
    assert_eq!((status, listed, &reply["more_rejected"]), (422, 1000, &json!(500)));
}

#[test]
fn silent_connections_give_way_and_are_closed() {
    let script = r#"ulimit -n 200; exec "$0" run --serve 0"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_coreflow")]).stdin(Stdio::null());
    let mut child = shell.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let address = address_of(&mut child);
    let mut silent: Vec<_> = (0..250).map(|_| TcpStream::connect(&address).unwrap()).collect();
    assert_eq!(ask(&address, "POST /documents", person("a", "Ada Orrery").as_bytes()).0, 200);
    let last = silent.last_mut().unwrap();
    last.set_read_timeout(Some(Duration::from_secs(300))).unwrap();
    last.read_to_end(&mut Vec::new()).unwrap();
    terminate(&child);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_stalled_stdout_fails_the_probe_and_one_signal_ends_the_run() {
    let mut child = command(&["run", "--serve", "0"]).spawn().unwrap();
    let address = address_of(&mut child);
    assert_eq!(ask(&address, "GET /healthz", b"").0, 200);
    let lines: Vec<_> = (0..50).map(|id| person(&format!("{id:04000}"), "Ada Orrery")).collect();
    writeln!(child.stdin.as_mut().unwrap(), "{}", lines.join("\n")).unwrap();
    let mut probes = (0..3000).map(|_| {
        std::thread::sleep(Duration::from_millis(100));
        ask(&address, "GET /healthz", b"")
    });
    let (_, report) = probes.find(|(status, _)| *status == 503).unwrap();
    assert!(report["error"].as_str().unwrap().contains("stdout"), "{report}");
    assert_eq!(ask(&address, "DELETE /documents/a", b"").0, 503);
    terminate(&child);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn events_open_with_an_id_and_ask_not_to_be_buffered() {
    let served = Served::start(&[], "");
    let epoch = &served.post(&[person("a", "Ada Orrery")])["epoch"];
    let lines = served.open("GET /events", &[], "").lines().map(Result::unwrap);
    let mut lines = lines.skip_while(|line| line != "x-accel-buffering: no");
    assert_eq!(lines.find(|line| line.starts_with("id:")), Some(format!("id: {epoch}")));
}

#[test]
fn a_restart_serves_the_stored_table_less_what_it_expires() {
    let state = tempfile::tempdir().unwrap();
    let dated = |(id, date): (usize, &str)| {
        let name = if id == 0 { "Ada Orrery" } else { "Lucia Fenmore" };
        person(&id.to_string(), name).replacen('{', &format!(r#"{{"date":"{date}","#), 1)
    };
    let dates = ["2026-01-01"].into_iter().chain(["2026-01-20"; 6]);
    crate::state::run(state.path(), &[], &Vec::from_iter(dates.enumerate().map(dated))).ok();
    let served = Served::start(&["--state", state.path().to_str().unwrap(), "--retain", "5d"], "");
    assert_eq!(served.get("/entities?q=fenmore")["entities"][0]["chains"], 6);
    served.post(&[person("new", "Lucia Fenmore")]);
    assert_eq!(served.get("/entities?q=orrery")["entities"], json!([]));
    assert_eq!(served.get("/status")["documents"], 7);
}
