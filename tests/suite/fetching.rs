//! Feeds by their addresses.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::mock_feeds::{Site, eventually, reply, rss};
use crate::serve::Served;
use crate::support::{arg, coreflow, json_lines};

const MARTA: &str = "President Marta Veldanova said that the harbour would open.";
const IGOR: &str = "Prime Minister Igor Brandvold said that the budget had passed.";

/// Each document's id and name.
fn assigned(events: &str) -> Vec<(String, String)> {
    let text = |event: &Value, field: &str| event[field].as_str().unwrap().to_owned();
    let assigned = json_lines(events).into_iter().filter(|event| event["event"] == "assign");
    assigned.map(|event| (text(&event, "doc"), text(&event, "name"))).collect()
}

#[test]
fn redirected_packed_and_recoded_feeds_with_equal_ids_all_arrive() {
    let site = Site::start(|request| match &*request.path {
        "/moved" => reply(301, &["Location: /plain"], ""),
        "/plain" => reply(200, &[], rss(&[("1", MARTA)])),
        "/packed" => {
            let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
            packed.write_all(rss(&[("1", IGOR)]).as_bytes()).unwrap();
            reply(200, &["Content-Encoding: gzip"], packed.finish().unwrap())
        }
        _ => {
            let feed = rss(&[("1", "President René Fenmore said that it would rain.")]);
            let latin = Vec::from_iter(feed.chars().map(|letter| letter as u8));
            reply(200, &["Content-Type: text/xml; charset=ISO-8859-1"], latin)
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let list = folder.path().join("feeds.opml");
    let outlines =
        ["/packed", "/latin"].map(|path| format!("<outline xmlUrl=\"{}\"/>", site.url(path)));
    std::fs::write(&list, format!("<opml><body>{}</body></opml>", outlines.concat())).unwrap();
    let events = coreflow(&["run", &site.url("/moved"), "--feeds", arg(&list)], "").ok();
    let mut names = Vec::from_iter(assigned(&events).into_iter().map(|(_, name)| name));
    names.sort();
    assert_eq!(names, ["Igor Brandvold", "Marta Veldanova", "René Fenmore"]);
}

#[test]
fn a_cut_wrong_or_missing_feed_is_named_and_the_others_go_on() {
    let site = Site::start(|request| match &*request.path {
        "/good" => reply(200, &[], rss(&[("1", MARTA)])),
        "/cut" => reply(200, &[], rss(&[("1", IGOR)])).split_last_chunk::<40>().unwrap().0.to_vec(),
        "/page" => reply(
            200,
            &[],
            "<!doctype html><html><body><p>President Orla Quillon says hello.</p></body></html>",
        ),
        _ => reply(404, &[], ""),
    });
    let secret = format!("http://reader:hunter2@{}/gone?key=hunter3", site.host);
    let ran =
        coreflow(&["run", &site.url("/good"), &site.url("/cut"), &site.url("/page"), &secret], "");
    assert_eq!(ran.status, 3, "{}", ran.stderr);
    assert_eq!(
        Vec::from_iter(assigned(&ran.stdout).into_iter().map(|it| it.1)),
        ["Marta Veldanova"]
    );
    for (path, cause) in [("/cut", "cut short"), ("/page", "feed"), ("/gone", "404")] {
        assert!(
            ran.stderr.lines().any(|it| it.contains(path) && it.contains(cause)),
            "{}",
            ran.stderr
        );
    }
    assert!(!ran.stderr.contains("hunter"), "{}", ran.stderr);
    assert!(site.requests("/gone?key=hunter3")[0].headers.contains("authorization: basic"));
    assert_eq!(coreflow(&["run", &secret], "").status, 1);
}

#[test]
fn a_monitor_asks_conditionally_obeys_retry_after_and_waits_for_no_stalled_feed() {
    let site = Site::start(|request| match &*request.path {
        "/stalled" => {
            std::thread::sleep(Duration::from_secs(100));
            Vec::new()
        }
        "/busy" if request.number == 0 => reply(429, &["Retry-After: 3"], ""),
        "/busy" => reply(200, &[], rss(&[("1", IGOR)])),
        _ if request.headers.contains("if-none-match: \"v1\"") => reply(304, &[], ""),
        _ => reply(200, &["ETag: \"v1\""], rss(&[("1", MARTA)])),
    });
    let urls = ["/stalled", "/busy", "/calm"].map(|path| site.url(path));
    let served = Served::start(&[&urls[0], &urls[1], &urls[2], "--every", "1s"], "");
    eventually("both answering feeds are read", || served.get("/status")["documents"] == 2);
    let (busy, calm) = (site.requests("/busy"), site.requests("/calm"));
    assert!(busy[1].time - busy[0].time >= Duration::from_secs(3));
    assert!(calm[1].headers.contains("if-none-match") && site.requests("/stalled").len() == 1);
    let sources = &served.get("/status")["sources"];
    assert!(sources[0]["last_success"].is_null() && sources[2]["last_success"].is_string());
    assert!(sources[1]["last_error"].as_str().unwrap().contains("429"));
    let metrics = served.send("GET /metrics", &[], "").body;
    assert!(
        metrics.lines().any(|it| it.contains("last_success") && it.contains(&urls[2])),
        "{metrics}"
    );
}

#[test]
fn a_delete_lasts_across_runs_until_the_item_changes() {
    let is_edited = Arc::new(AtomicBool::new(false));
    let edited = is_edited.clone();
    let site = Site::start(move |request| {
        let text = if edited.load(Ordering::SeqCst) { IGOR } else { MARTA };
        reply(
            200,
            &[],
            rss(&[("1", text), (&format!("note-{}", request.number), "It is raining.")]),
        )
    });
    let state = tempfile::tempdir().unwrap();
    let fetch =
        || assigned(&coreflow(&["run", "--state", arg(state.path()), &site.url("/feed")], "").ok());
    let [(id, _)] = &fetch()[..] else { panic!("one article names someone") };
    coreflow(&["run", "--state", arg(state.path())], json!({"id": id, "delete": true}).to_string())
        .ok();
    assert_eq!(fetch(), []);
    is_edited.store(true, Ordering::SeqCst);
    assert_eq!(fetch(), [(id.clone(), "Igor Brandvold".to_owned())]);
}
