//! What the elements of RSS and Atom mean, and feeds that are broken or cut.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use super::formats::{annotate, item, reports, rss, texts};
use crate::support::{command, coreflow, json_lines};

const ATOM: &str = "http://www.w3.org/2005/Atom";
const XHTML: &str = "http://www.w3.org/1999/xhtml";

fn field(feed: &str, name: &str) -> Value {
    json_lines(&annotate(&[], feed).ok()).iter().map(|document| document[name].clone()).collect()
}

fn atom(entry: &str) -> String {
    let base = "https://example.org/news/";
    format!("<feed xmlns='{ATOM}' xml:base='{base}'><entry><id>a</id>{entry}</entry></feed>")
}

#[test]
fn an_element_is_known_by_its_namespace() {
    for children in [
        format!("<x:content xmlns:x='{ATOM}'>Roe left.</x:content><description>No</description>"),
        "<content xmlns='urn:media'>No</content><description>Roe left.</description>".into(),
        format!("<body xmlns='{XHTML}'><p>Roe left.</p></body>"),
    ] {
        assert_eq!(field(&rss(&format!("<item>{children}</item>")), "text"), json!(["Roe left."]));
    }
    let alone = format!("<a:entry xmlns:a='{ATOM}'><a:summary>Roe left.</a:summary></a:entry>");
    assert_eq!(field(&alone, "text"), json!(["Roe left."]));
}

#[test]
fn atoms_content_is_read_as_its_type_says() {
    for (content, text) in [
        ("type='text'>Use &lt;b>it&lt;/b> &amp;lt;", "Use <b>it</b> &lt;"),
        ("type='html'>Use &lt;b>it&lt;/b> &amp;lt;", "Use it <"),
        ("type='xhtml'><div><p>Use &lt;style></p><p>now</p></div>", "Use <style>\nnow"),
        ("type='image/png'>AAAA", "Summary"),
    ] {
        let feed = atom(&format!("<content {content}</content><summary>Summary</summary>"));
        assert_eq!(field(&feed, "text"), json!([text]));
    }
}

#[test]
fn links_are_found_and_made_absolute() {
    let url = "https://example.org/news/7";
    let titled = |children: &str| format!("<item><title>Roe</title>{children}</item>");
    for feed in [
        atom("<title>Roe</title><link rel='edit' href='x'/><link href='7'/>"),
        atom("<title>Roe</title><link xml:base='old/' href='../7'/>"),
        rss(&titled(&format!("<x:link xmlns:x='{ATOM}' href='{url}'/>"))),
        rss(&titled(&format!("<guid>{url}</guid>"))),
        rss(&format!("<link>https://example.org/</link>{}", titled("<link>/news/7</link>"))),
    ] {
        assert_eq!(field(&feed, "url"), json!([url]), "{feed}");
    }
    let opaque = rss(&titled(&format!("<guid isPermaLink='false'>{url}</guid>")));
    assert_eq!(field(&opaque, "url"), json!([null]));
}

#[test]
fn items_with_one_link_stay_apart() {
    let linked = |text| format!("<item><link>live</link><title>{text}</title></item>");
    let ids = field(&rss(&[linked("One"), linked("Two")].concat()), "id");
    assert_ne!(ids[0], ids[1]);
    assert_eq!(field(&rss(&[linked("Three"), linked("Two")].concat()), "id")[1], ids[1]);
    assert_eq!(field(&rss(&linked("One")), "id"), json!(["live"]));
    let about = linked("One").replace("<item>", "<item rdf:about='urn:1'>");
    assert_eq!(field(&format!("<rdf:RDF>{about}</rdf:RDF>"), "id"), json!(["urn:1"]));
}

#[test]
fn any_fault_in_an_item_is_reported_and_spares_the_next() {
    for broken in [
        item("a", "Less < Roe's plan"),
        item("a", "<![if x]>One"),
        item("a", "<![CDATA[One"),
        item("a", "<!-- One"),
        item("a", "One").replace("</item>", ""),
        item("a", "One").replace("<item>", ""),
        item("a", "One").replace("</description>", ""),
        item("a", "One").replace("<guid>", "<enclosure url='x'><guid>"),
        item("a", "One").replace("<guid>", "<category>1 < 2</category><guid>"),
        "<item></item>".into(),
    ] {
        let items = [broken.clone(), item("b", "Roe's"), item("c", "<![CDATA[Three]]>")];
        let ran = annotate(&[], rss(&items.join("\n")));
        assert_eq!(texts(&ran), json!([["b", "Roe's"], ["c", "Three"]]), "{broken}");
        assert!(matches!(reports(&ran)[..], [it] if it.starts_with("stdin:2:")), "{}", ran.stderr);
    }
}

#[test]
fn a_feed_that_is_cut_anywhere_spares_the_next() {
    let first = rss(&item("a", "<![CDATA[<p>One</p>]]><!-- x -->"));
    let cuts = (first.find("<item").unwrap()..first.find("</item").unwrap()).map(|at| &first[..at]);
    let cuts: Vec<_> = cuts.collect();
    for (declaration, text) in [("<?xml version='1.0'?>", "<![CDATA[Two]]>"), ("", "Two")] {
        let next = format!("{declaration}{}", rss(&item("b", text)).replace("Post", "Next"));
        let ran = annotate(&[], String::from_iter(cuts.iter().flat_map(|cut| [*cut, &next])));
        let documents = json_lines(&ran.stdout);
        assert_eq!([documents.len(), reports(&ran).len()], [cuts.len(); 2], "{}", ran.stderr);
        assert!(documents.iter().all(|it| it["text"] == "Two" && it["source"] == "Next"));
    }
}

#[test]
fn json_after_a_cut_feed_is_read() {
    let whole = rss(&item("a", "One"));
    let cut = &whole[..whole.find("One").unwrap()];
    let ran = annotate(&[], format!("{cut}\n{}\n", json!({"id": "b", "text": "Two"})));
    let texts = Vec::from_iter(json_lines(&ran.stdout).into_iter().map(|it| it["text"].clone()));
    assert_eq!((texts, reports(&ran).len()), (vec![json!("Two")], 1), "{}", ran.stderr);
}

#[test]
fn a_feed_after_a_cut_one_does_not_wait_for_the_pipe_to_end() {
    let mut child = command(&["run", "--lang", "en"]).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let next = rss(&item("b", "Ingrid Valdemar met Tomas Okoro on Monday."));
    write!(pipe, "<rss><channel><item><title><![CDATA[On{next}").unwrap();
    let mut events = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(events.any(|event| event.unwrap().contains(r#""doc":"b""#)));
    drop(pipe);
    events.for_each(drop);
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn feeds_of_both_kinds_share_a_pipe() {
    let reply = json!({"title": "Blog", "items": [{"id": "j", "content_text": "Two"}]});
    let feed = rss(&item("r", "One"));
    for (reply, feed, gap) in [
        (format!("{reply}"), feed.clone(), "\n"),
        (format!("{reply:#}"), format!("{feed}<!-- cached -->"), ""),
        (format!("{reply}"), feed.replace('\n', ""), ""),
    ] {
        let input = [&*reply, &feed, &reply, &feed].join(gap);
        assert_eq!(field(&input, "id"), json!(["j", "r", "j", "r"]), "{input}");
    }
}

#[test]
fn an_item_in_another_script_than_its_feed_has_its_own_language() {
    let items = [item("a", "Roe"), item("b", "قال الوزير إن العمل في الميناء سيبدأ من جديد.")];
    let feed = rss(&format!("<language>de</language>{}", items.concat()));
    let documents = json_lines(&coreflow(&["annotate", "--names-only"], feed).ok());
    assert_eq!([&documents[0]["lang"], &documents[1]["lang"]], ["de", "ar"]);
}

#[test]
fn a_placeholder_is_no_date() {
    for date in ["Thu, 01 Jan 1970 00:00:00 +0000", "0001-01-01T00:00:00Z"] {
        let dates = format!("<published>{date}</published><updated>2026-03-02</updated>");
        assert_eq!(
            field(&atom(&format!("<title>Roe</title>{dates}")), "date"),
            json!(["2026-03-02"])
        );
    }
}
