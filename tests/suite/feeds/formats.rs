//! Input that is not JSON: RSS and Atom, tables, text files, and formats that are not read.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::support::{Ran, arg, command, coreflow, fixture, json_lines};

pub fn annotate(options: &[&str], input: impl AsRef<[u8]>) -> Ran {
    coreflow(&[&["annotate", "--names-only", "--lang", "en"], options].concat(), input)
}

pub fn texts(ran: &Ran) -> Value {
    let documents = json_lines(&ran.stdout);
    documents.iter().map(|document| json!([document["id"], document["text"]])).collect()
}

pub fn reports(ran: &Ran) -> Vec<&str> {
    ran.stderr.lines().filter(|line| line.starts_with("stdin:")).collect()
}

pub fn rss(items: &str) -> String {
    format!("<rss version=\"2.0\"><channel><title>Post</title>\n{items}\n</channel></rss>")
}

pub fn item(id: &str, text: &str) -> String {
    format!("<item><guid>{id}</guid><description>{text}</description></item>")
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for saved in [
        "id,text\na,\"Roe, Ann said \"\"no\"\"\"\nb,Okoro\n",
        "\u{feff}Text;ID;\r\n;;\r\n\"Roe, Ann said \"\"no\"\"\";a;\r\n\r\nOkoro;b;",
        "Port news,\n# exported today\n\nID ,Body Text\ra,\"Roe, Ann said \"\"no\"\"\"\rb, Okoro \r",
        "sep=;\nid;text\na;Roe, Ann said \"no\"\nid;text\nb;Okoro\n",
        "id, text\na, \"Roe, Ann said \"\"no\"\"\"\nb, Okoro\n",
        "\tid\ttext\n0\ta\tRoe, Ann said \"no\"\n1\tb\tOkoro\n",
    ] {
        let ran = annotate(&[], saved);
        assert_eq!(texts(&ran), json!([["a", "Roe, Ann said \"no\""], ["b", "Okoro"]]), "{saved}");
        assert_eq!(ran.status, 0, "{}", ran.stderr);
    }
}

#[test]
fn a_typed_language_is_understood() {
    let documents = json_lines(&annotate(&[], "text,language\nOne,De.\nTwo,ｆｒ\n").ok());
    assert_eq!([&documents[0]["lang"], &documents[1]["lang"]], ["de", "fr"]);
}

#[test]
fn a_bad_row_is_named_and_the_rest_is_read() {
    let table =
        b"id,text\na,\"Two\nlines\"\nb,Roe, Ann\nc\nd,\"Open\ne,Okoro\nf,\"Shut\"\ng,\xe9\nh,\"Cut";
    let ran = annotate(&[], table);
    assert_eq!(texts(&ran), json!([["a", "Two\nlines"], ["e", "Okoro"], ["f", "Shut"]]));
    let expected = [
        "stdin:4: the header has 2 columns, but this row has 3",
        "stdin:5: the header has 2 columns, but this row has 1",
        "stdin:6: a cell opens with a quote",
        "stdin:9: invalid UTF-8",
        "stdin:10: a cell opens with a quote",
    ];
    let found = reports(&ran);
    assert_eq!((ran.status, found.len()), (3, expected.len()), "{found:?}");
    assert!(found.iter().zip(expected).all(|(found, start)| found.starts_with(start)), "{found:?}");
}

#[test]
fn a_tab_separated_text_may_start_with_a_quotation() {
    let ran = annotate(&[], "id\ttext\na\t\"No,\" said Roe\nb\t\"Open\nc\t\"Two\nlines\"\n");
    assert_eq!(
        texts(&ran),
        json!([["a", "\"No,\" said Roe"], ["b", "\"Open"], ["c", "Two\nlines"]])
    );
}

#[test]
fn a_table_may_bring_chains_deletes_and_its_own_column_names() {
    let chains = r#"[{""id"":""c1"",""type"":""PER"",""mentions"":[{""start"":1,""end"":4}]}]"#;
    let table = format!("id,Story,chains,delete\na, Roe left,\"{chains}\",\nb,,,TRUE\n");
    let lines = json_lines(&annotate(&["--text-field", "story"], table).ok());
    assert_eq!(lines[0]["chains"][0]["mentions"][0]["text"], "Roe");
    assert_eq!(lines[1], json!({"id": "b", "delete": true}));
}

#[test]
fn any_table_that_a_writer_makes_reads_back() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = ["Ann", "Рой", ",", ";", "\t", "\"", "\"\"", "\n", "\r\n", " ", "{", "'"];
    for separator in *b",;\t" {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["id", "text", "chains"]).unwrap();
        let mut expected = Vec::new();
        // Enough rows to straddle the chunks in which input is read.
        for id in 0..3_000 {
            let text: String =
                (0..random.usize(..20)).filter_map(|_| random.choice(pieces)).collect();
            let (id, text) = (id.to_string(), text + ".");
            writer.write_record([&id, &text, "[]"]).unwrap();
            expected.push(json!([id, text]));
        }
        assert_eq!(texts(&annotate(&[], writer.into_inner().unwrap())), json!(expected));
    }
}

#[test]
fn a_feed_is_read_in_the_encoding_that_it_declares() {
    let feed = rss(&item("a", "@"));
    let (before, after) = feed.split_once('@').unwrap();
    let body = [before.as_bytes(), b"\xd0\xee\xe9 &amp; &eacute;&#x41; R&D", after.as_bytes()];
    let declared = [b"<?xml version='1.0' encoding='windows-1251'?>", &body.concat()[..]].concat();
    assert_eq!(texts(&annotate(&[], declared)), json!([["a", "Рой & éA R&D"]]));
    let undeclared = annotate(&[], body.concat());
    assert!(reports(&undeclared)[0].starts_with("stdin:2: invalid UTF-8"), "{}", undeclared.stderr);
}

#[test]
fn a_broken_item_costs_only_itself() {
    let items = [item("a", "One<br>Two"), item("b", "1 < 2"), item("c", "<![CDATA[</rss>]]>Three")];
    let cut = rss(&[item("d", "Four"), item("e", "Five")].join("\n"));
    let feeds = format!("{}\n{}", rss(&items.join("\n")), &cut[..cut.find("Five").unwrap()]);
    let ran = annotate(&[], feeds);
    assert_eq!(texts(&ran), json!([["a", "One\nTwo"], ["c", "Three"], ["d", "Four"]]));
    let found = reports(&ran);
    assert!(found[0].starts_with("stdin:3: broken XML"), "{found:?}");
    assert_eq!(found[1..], ["stdin:8: broken XML: the feed ends too soon"]);
}

#[test]
fn a_feeds_own_entities_are_never_expanded() {
    let secret = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&secret, "Ann Roe").unwrap();
    let tenfold =
        |level: usize| format!("<!ENTITY e{level} '{}'>", format!("&e{};", level - 1).repeat(10));
    let entities: String = (1..12).map(tenfold).collect();
    let outside = format!("<!ENTITY file SYSTEM 'file://{}'>", arg(secret.path()));
    let items = [item("a", "&e11;"), item("b", "&file;"), item("c", "Okoro")].join("\n");
    let ran = annotate(
        &[],
        format!("<!DOCTYPE rss [<!ENTITY e0 'ha'>{entities}{outside}]>{}", rss(&items)),
    );
    assert_eq!(texts(&ran), json!([["c", "Okoro"]]));
    assert_eq!(reports(&ran)[0], "stdin:2: the feed's own entity \"&e11;\" is not expanded");
    assert_eq!(reports(&ran).len(), 2);
}

#[test]
fn limits_hold_in_every_format() {
    let long = "a".repeat(17 << 20);
    for (options, input, cause) in [
        (
            &[][..],
            format!("id,text\na,{long}\nb,Roe\n"),
            "stdin:2: the row is longer than the limit",
        ),
        (
            &[],
            rss(&[item("a", &long), item("b", "Roe")].concat()),
            "stdin:2: the document is longer",
        ),
        (&[], rss(&[item("b", "Roe"), "<i>".repeat(9_999)].concat()), "limit of 512 levels"),
        (&["--input-format", "text"], long.clone(), "stdin:1: the text is longer than the limit"),
    ] {
        let ran = annotate(options, input);
        assert!(matches!(reports(&ran)[..], [report] if report.contains(cause)), "{}", ran.stderr);
        let rest = if options.is_empty() { json!([["b", "Roe"]]) } else { json!([]) };
        assert_eq!((ran.status, texts(&ran)), (3, rest));
    }
}

#[test]
fn a_format_that_is_not_read_gets_one_message() {
    let lines = "\nsome words\n".repeat(20_000);
    for (start, cause) in [
        ("PAR1", "this is Parquet, which is not read"),
        ("%PDF-1.7", "this is PDF"),
        ("<!DOCTYPE html>\n<html>", "this is a web page"),
        ("<?xml version=\"1.0\"?><urlset>", "XML with the root <urlset>"),
        ("name,age", "\"name,age\" is not JSON, RSS, Atom or a table with a column of text"),
    ] {
        let ran = annotate(&[], format!("{start}{lines}"));
        assert!(matches!(reports(&ran)[..], [report] if report.contains(cause)), "{}", ran.stderr);
        assert_eq!(ran.status, 3);
    }
}

#[test]
fn json_lines_after_a_bad_start_are_read() {
    for start in ["cut\": 1}", "<html>\n<h1>Bad Gateway</h1>\n</html>", "<html>", "\0\0\0"] {
        let ran = annotate(&[], format!("{start}\n{}\n", json!({"id": "a", "text": "Roe"})));
        assert_eq!((texts(&ran), reports(&ran).len()), (json!([["a", "Roe"]]), 1), "{start}");
    }
}

#[test]
fn a_stream_of_events_may_open_without_data() {
    let ran = annotate(&[], "retry: 3000\n\n");
    assert_eq!((ran.status, texts(&ran)), (0, json!([])), "{}", ran.stderr);
}

#[test]
fn a_folder_gives_a_document_for_each_text_and_the_articles_of_each_feed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("in/old")).unwrap();
    for (name, content) in [
        ("a.TXT", "\u{feff}[Oslo] One,\r\ntext\r\n"),
        ("old/17", "Two"),
        ("rows.txt", "id\ttext\nr1\tThree\n"),
        ("lines.txt", "{\"id\": \"j1\", \"text\": \"Four\"}\n"),
        (".hidden", "Five"),
    ] {
        std::fs::write(folder.path().join("in").join(name), content).unwrap();
    }
    let output = command(&["annotate", "./in"]).current_dir(&folder).output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let ran = Ran { status: output.status.code().unwrap(), stdout, stderr: String::new() };
    let expected = json!([
        ["in/a.TXT", "[Oslo] One,\ntext"],
        ["j1", "Four"],
        ["in/old/17", "Two"],
        ["r1", "Three"]
    ]);
    assert_eq!((ran.status, texts(&ran)), (0, expected));
}

#[test]
fn every_line_is_counted_in_every_format() {
    for name in ["rss.xml", "atom.xml", "articles.csv", "texts/port.txt"] {
        let path = fixture("feeds").join(name);
        let events = json_lines(&coreflow(&["run", arg(&path)], "").ok());
        let lines = std::fs::read_to_string(&path).unwrap().lines().count();
        assert_eq!(events.last().unwrap()["lines"], lines, "{name}");
    }
}

#[test]
fn a_pipe_is_answered_before_it_ends() {
    let chains = r#""[{""id"":1,""type"":""PER"",""mentions"":[{""text"":""Roe""}]}]""#;
    let story = "Ingrid Valdemar met Tomas Okoro on Monday.";
    for pieces in [
        [format!("id,text,chains\na,Roe,{chains}\n"), format!("b,Roe,{chains}\n")],
        [rss(&item("a", story)), format!("<!-- cached -->\n{}", rss(&item("b", story)))],
    ] {
        let mut child = command(&["run", "--lang", "en"]).spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let mut events = BufReader::new(child.stdout.take().unwrap()).lines();
        for (piece, id) in pieces.iter().zip(["a", "b"]) {
            pipe.write_all(piece.as_bytes()).unwrap();
            let field = format!("\"doc\":\"{id}\"");
            assert!(events.any(|event| event.unwrap().contains(&field)));
        }
        drop(pipe);
        events.for_each(drop);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn utf16_is_read_in_every_format() {
    let feed = format!("<?xml version='1.0' encoding='UTF-16'?>{}", rss(&item("a", "Рой 😀")));
    for text in [&feed, "id\ttext\r\na\tРой 😀\r\n", r#"{"id":"a","text":"Рой 😀"}"#] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
            assert_eq!(texts(&annotate(&[], bytes)), json!([["a", "Рой 😀"]]), "{text}");
        }
    }
}

#[test]
fn a_rejected_row_is_kept_as_json() {
    let kept = tempfile::NamedTempFile::new().unwrap();
    annotate(&["--rejects", arg(kept.path())], "id,text,date,chains\na,null,soon,[]\n");
    let row = json!({"id": "a", "text": "null", "date": "soon", "chains": []});
    assert_eq!(json_lines(&std::fs::read_to_string(&kept).unwrap()), [row]);
}

#[test]
fn an_unclosed_quote_in_a_list_of_names_is_an_error() {
    let ran = coreflow(&["names", "match"], "one,other\nAnn Roe,\"Ann\nOkoro,Okoro\n");
    assert!(ran.stderr.contains("stdin:2: a cell opens with a quote"), "{}", ran.stderr);
    assert!(ran.stdout.contains("Okoro\tOkoro"), "{}", ran.stdout);
}
