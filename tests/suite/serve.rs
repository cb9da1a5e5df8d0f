//! `run --serve`, through a socket on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, ChildStderr, Command};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::consumer::{Consumer, document, epochs, ruling};
use crate::query::arabic;
use crate::random_feed::feed;
use crate::support::{arg, command, coreflow};

pub struct Served {
    child: Child,
    pub address: String,
    /// Holds the events, and the run's temporary folder.
    scratch: TempDir,
    pub state: Option<TempDir>,
    _stderr: BufReader<ChildStderr>,
}

pub struct Reply {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Served {
    pub fn start(options: &[&str], token: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let events = std::fs::File::create(scratch.path().join("events")).unwrap();
        let mut run = command(&[&["run", "--serve", "127.0.0.1:0"], options].concat());
        run.env("COREFLOW_TOKEN", token).env("TMPDIR", scratch.path()).stdout(events);
        let mut child = run.spawn().unwrap();
        drop(child.stdin.take());
        let (mut stderr, mut line) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        stderr.read_line(&mut line).unwrap();
        let address = line.split_once("http://").expect(&line).1.trim().to_owned();
        Self { child, address, scratch, state: None, _stderr: stderr }
    }

    /// With a state folder of its own, without which it takes no corrections.
    pub fn keeping(lines: &[String]) -> Self {
        let state = tempfile::tempdir().unwrap();
        let mut served = Self::start(&["--state", arg(state.path())], "");
        served.state = Some(state);
        if !lines.is_empty() {
            served.post(lines);
        }
        served
    }

    pub fn act(&self, action: Value) -> Value {
        self.try_act(action).json()
    }

    pub fn try_act(&self, action: Value) -> Reply {
        self.send("POST /corrections", &[], &action.to_string())
    }

    /// HTTP/1.0 has no chunks, and ends a reply by closing.
    pub fn open(&self, request: &str, headers: &[&str], body: &str) -> BufReader<TcpStream> {
        let mut head = format!("{request} HTTP/1.0\r\n");
        let usual = [format!("Host: {}", self.address), format!("Content-Length: {}", body.len())];
        let is_given = |usual: &&String| headers.iter().any(|given| given[..4] == usual[..4]);
        let usual = usual.iter().filter(|usual| !is_given(usual)).map(String::as_str);
        usual.chain(headers.iter().copied()).for_each(|header| head += &format!("{header}\r\n"));
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(300))).unwrap();
        socket.write_all(format!("{head}\r\n{body}").as_bytes()).unwrap();
        BufReader::new(socket)
    }

    pub fn send(&self, request: &str, headers: &[&str], body: &str) -> Reply {
        let mut text = String::new();
        self.open(request, headers, body).read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    pub fn get(&self, path: &str) -> Value {
        self.send(&format!("GET {path}"), &[], "").json()
    }

    pub fn post(&self, lines: &[String]) -> Value {
        self.send("POST /documents", &[], &lines.join("\n")).json()
    }

    /// What has been printed so far.
    pub fn table(&self) -> Consumer {
        let mut consumer = Consumer::default();
        consumer.read(&self.printed());
        consumer
    }

    pub fn states(&self) -> Vec<Consumer> {
        epochs(&self.printed())
    }

    fn printed(&self) -> String {
        std::fs::read_to_string(self.scratch.path().join("events")).unwrap()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.scratch.path().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        drop((self.child.kill(), self.child.wait()));
    }
}

impl Reply {
    #[track_caller]
    fn json(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }
}

fn person(id: &str, name: &str) -> String {
    document(id, "opened the port", &[("PER", name)])
}

/// Takes events up to the end of that epoch.
fn follow(stream: &mut BufReader<TcpStream>, consumer: &mut Consumer, epoch: &Value) {
    for line in stream.lines().map(Result::unwrap) {
        let Some(data) = line.strip_prefix("data: ") else { continue };
        let event: Value = serde_json::from_str(data).unwrap();
        if event["event"] != "snapshot" && consumer.take(&event) && event["epoch"] == *epoch {
            return;
        }
    }
    panic!("the events ended before epoch {epoch}");
}

#[test]
fn each_item_of_a_posted_list_is_counted() {
    let served = Served::start(&[], "");
    let (one, other) = (person("a", "Anton Brezhnik"), person("b", "Lucia Fenmore"));
    for (body, accepted, rejected) in [
        (format!("[{one},{other},{one}]"), 3, 0),
        (format!("{{\"articles\":[{one},{{\"url\":\"u\"}},{other}]}}\n{one}"), 3, 1),
        (r#"{"articles":[]}"#.into(), 0, 0),
    ] {
        let receipt = served.post(&[body]);
        assert_eq!(receipt["accepted"], accepted);
        assert_eq!(receipt["rejected"].as_array().unwrap().len(), rejected);
    }
}

#[test]
fn writes_are_printed_and_searchable_once_answered() {
    let served = Served::start(&[], "");
    let receipt = served.post(&[person("a/1", "Anton Brezhnik"), "{oops}".into(), arabic("d2")]);
    assert_eq!(json!([receipt["accepted"], receipt["rejected"][0]["line"]]), json!([2, 2]));
    let found = served.get("/entities?q=brezhnik");
    assert_eq!(found["entities"][0]["entity"], served.table().entity("d2", "c1"));
    assert_eq!(found["entities"][0]["chains"], 2);

    for id in ["a%2F1", "d2", "unknown"] {
        served.send(&format!("DELETE /documents/{id}"), &[], "").json();
    }
    assert!(served.table().table.is_empty());
    assert_eq!(served.get("/entities?q=brezhnik")["entities"], json!([]));
    let metrics = served.send("GET /metrics", &[], "").body;
    assert!(metrics.contains("\ncoreflow_rejected_total 1\n"), "{metrics}");
}

#[test]
fn a_merged_id_redirects_and_a_ruled_pair_leaves_the_queue() {
    let served = Served::keeping(&[]);
    served.post(&[person("d1", "Anton Brezhnik"), arabic("d2"), person("d3", "Lucia Fenmore")]);
    let before = served.table();
    assert_eq!(served.get("/review")["pairs"][0]["entity"], before.entity("d1", "c1"));
    served.post(&[ruling("r1", "same", &[("d1", "c1"), ("d2", "c1"), ("d3", "c1")])]);
    assert_eq!(served.get("/review")["pairs"], json!([]));
    assert_eq!(served.get("/rulings")["rulings"][0]["chains"][2]["name"], "Lucia Fenmore");

    let (gone, kept) = (before.entity("d3", "c1"), before.entity("d1", "c1"));
    let moved = served.send(&format!("GET /entities/{gone}?limit=1"), &[], "");
    assert_eq!(moved.status, 307);
    assert!(moved.head.contains(&format!("location: /entities/{kept}?limit=1")), "{}", moved.head);
    assert_eq!(served.get(&format!("/entities/{kept}"))["history"][0]["entity"], gone);
}

#[test]
fn pages_list_each_entity_once_and_newcomers_rise() {
    let served = Served::start(&[], "");
    served.post(&feed(1, 60, 60, false));
    served.post(&["n1", "n2", "n3", "n4", "n5", "n6"].map(|id| person(id, "Yoshiro Quillabeck")));
    assert_eq!(served.get("/rising")["entities"][0]["name"], "Yoshiro Quillabeck");
    let (mut listed, mut next) = (Vec::new(), json!(0));
    while !next.is_null() {
        let page = served.get(&format!("/entities?limit=4&offset={next}"));
        let ids = page["entities"].as_array().unwrap().iter().map(|hit| hit["entity"].as_str());
        listed.extend(ids.flatten().map(str::to_owned));
        next = page["next"].clone();
    }
    listed.sort();
    assert_eq!(listed, Vec::from_iter(served.table().entities().into_keys()));
}

#[test]
fn events_resume_and_a_client_that_never_reads_stalls_nothing() {
    let served = Served::start(&[], "");
    let _deaf = served.open("GET /events?since=0", &[], "");
    let (mut consumer, lines) = (Consumer::default(), feed(2, 200, 40, false));
    let mut stream = served.open("GET /events?since=0", &[], "");
    let first = &served.post(&lines[..100])["epoch"];
    follow(&mut stream, &mut consumer, first);
    drop(stream);

    // Far more than the sockets of the deaf client hold.
    let long_id = |number| format!("{number:04000}");
    served.post(&Vec::from_iter((0..3000).map(|number| person(&long_id(number), "Ada Orrery"))));
    let last = &served.post(&lines[100..])["epoch"];
    let mut stream = served.open("GET /events", &[&format!("Last-Event-ID: {first}")], "");
    follow(&mut stream, &mut consumer, last);
    assert!(consumer.table == served.table().table);

    let mut newcomer = Consumer::default();
    follow(&mut served.open("GET /events?snapshot=true", &[], ""), &mut newcomer, last);
    assert!(newcomer.table == consumer.table);
}

#[test]
fn explain_agrees_with_the_partition_and_always_finds_the_cause() {
    for (seed, dataflow) in [(3, "news"), (4, "news")] {
        let served = Served::start(&["--dataflow", dataflow], "");
        served.post(&feed(seed, 150, 50, true));
        let table = Vec::from_iter(served.table().table);
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..500 {
            let [((doc1, chain1), one), ((doc2, chain2), other)] =
                [(); 2].map(|()| &table[random.usize(..table.len())]);
            let pair = format!("doc1={doc1}&chain1={chain1}&doc2={doc2}&chain2={chain2}");
            let answer = served.get(&format!("/explain?{pair}"));
            let joining = ["same_chain", "same_name", "linked", "ruled_same"];
            assert_eq!(answer["together"], one == other, "{answer}");
            assert_eq!(
                joining.contains(&answer["cause"].as_str().unwrap()),
                one == other,
                "{answer}"
            );
        }
    }
}

#[test]
fn bad_requests_and_other_sites_are_refused() {
    let served = Served::start(&[], "");
    let line = person("d1", "Anton Brezhnik");
    let own_origin = format!("Origin: http://{}", served.address);
    for (request, headers, body, status) in [
        ("POST /documents", &["Origin: https://elsewhere.example"][..], &*line, 403),
        ("POST /documents", &["Origin: null"], &line, 403),
        ("GET /entities", &["Sec-Fetch-Site: cross-site"], "", 403),
        ("GET /entities", &["Host: elsewhere.example"], "", 403),
        ("GET /entities", &[&own_origin], "", 200),
        ("GET /", &["Sec-Fetch-Site: cross-site"], "", 200),
        ("POST /documents", &["Content-Length: 99999999"], "", 413),
        ("POST /documents", &[], "\n", 400),
        ("POST /documents", &[], "{oops}", 422),
        ("GET /entities?limit=0", &[], "", 400),
        ("GET /entities?offset=many", &[], "", 400),
        ("GET /entities/e7", &[], "", 404),
        ("GET /explain?doc1=d1", &[], "", 400),
        ("GET /events", &["Last-Event-ID: soon"], "", 400),
        ("GET /nowhere", &[], "", 404),
    ] {
        assert_eq!(served.send(request, headers, body).status, status, "{request} {headers:?}");
    }
    assert_eq!(served.get("/status")["documents"], 0);
}

#[test]
fn a_token_guards_every_described_route_but_the_probe() {
    let served = Served::start(&[], "sesame");
    for (path, methods) in served.get("/openapi.json")["paths"].as_object().unwrap() {
        let method = methods.as_object().unwrap().keys().next().unwrap().to_uppercase();
        let request = format!("{method} {}", path.replace("{id}", "e1"));
        let status = served.send(&request, &["Authorization: Bearer sesam"], "").status;
        assert_eq!(status, if path == "/healthz" { 200 } else { 401 }, "{request}");
    }
    assert_eq!(served.send("GET /status", &[], "").status, 401);
    served.send("GET /status", &["Authorization: Bearer sesame"], "").json();
}

#[test]
fn an_open_address_without_a_token_is_refused_before_it_is_taken() {
    let refused = coreflow(&["run", "--serve", "0.0.0.0:0"], "");
    assert_eq!(refused.status, 1);
    assert!(refused.stderr.contains("COREFLOW_TOKEN"), "{}", refused.stderr);
}

#[test]
fn a_signal_ends_the_run_its_followers_and_its_temporary_folder() {
    let mut served = Served::start(&[], "");
    let mut stream = served.open("GET /events?since=0", &[], "");
    let epoch = &served.post(&[person("d1", "Anton Brezhnik")])["epoch"];
    follow(&mut stream, &mut Consumer::default(), epoch);
    assert_eq!(served.files().len(), 2);
    Command::new("kill").arg(served.child.id().to_string()).status().unwrap();
    assert!(served.child.wait().unwrap().success());
    stream.read_to_end(&mut Vec::new()).unwrap();
    assert_eq!(served.files().len(), 1);
}
