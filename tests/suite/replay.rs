//! `replay`, on copies of `fixtures/ace` that each test alters.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Ran, arg, coreflow, fixture, json_lines};

const WIRE: &str = "data/English/nw/adj/wire.0001";
const POST: &str = "data/English/un/adj/alt.ships-survey.0002";
const RADIO: &str = "data/Arabic/bn/adj/radio.0003";

struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        let copy = Self(tempfile::tempdir().unwrap());
        for stem in [WIRE, POST, RADIO] {
            copy.add(stem, stem);
        }
        copy
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn add(&self, stem: &str, new_stem: &str) {
        for suffix in [".sgm", ".apf.xml"] {
            let target = self.path(&format!("ace/{new_stem}{suffix}"));
            fs::create_dir_all(target.parent().unwrap()).unwrap();
            fs::copy(fixture(&format!("ace/{stem}{suffix}")), target).unwrap();
        }
    }

    fn edit(&self, stem: &str, suffix: &str, change: impl Fn(String) -> String) {
        let path = self.path(&format!("ace/{stem}{suffix}"));
        fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
    }

    fn replay_folder(&self, folder: &str, options: &[&str]) -> Ran {
        let [corpus, docs, gold, found] =
            [folder, "docs", "gold", "found"].map(|name| self.path(name));
        let outputs = ["--docs", arg(&docs), "--gold", arg(&gold), "--clusters", arg(&found)];
        coreflow(&[&["replay", arg(&corpus)], &outputs[..], options].concat(), "")
    }

    fn replay(&self, options: &[&str]) -> Ran {
        self.replay_folder("ace", options)
    }

    fn documents(&self) -> Vec<Value> {
        json_lines(&fs::read_to_string(self.path("docs")).unwrap())
    }

    fn ids(&self) -> Vec<Value> {
        self.documents().iter().map(|document| document["id"].clone()).collect()
    }

    /// The entities of a table, each as the documents of its chains.
    fn partition(&self, table: &str) -> BTreeSet<Vec<String>> {
        let mut entities = BTreeMap::<_, BTreeSet<_>>::new();
        for row in fs::read_to_string(self.path(table)).unwrap().lines().skip(1) {
            let fields: Vec<_> = row.split('\t').map(str::to_owned).collect();
            entities.entry(fields[2].clone()).or_default().insert(fields[0].clone());
        }
        entities.into_values().map(Vec::from_iter).collect()
    }
}

fn true_partition() -> BTreeSet<Vec<String>> {
    let [post, radio, wire] = ["alt.ships-survey.0002", "radio.0003", "wire.0001"];
    let entities = [&[post][..], &[post, wire], &[post, radio, wire]];
    entities.map(|docs| docs.iter().map(|doc| doc.to_string()).collect()).into()
}

#[test]
fn documents_come_in_date_order_with_their_language_and_heads() {
    let copy = Scratch::new();
    copy.replay(&[]).ok();
    assert_eq!(copy.ids(), ["alt.ships-survey.0002", "radio.0003", "wire.0001"]);
    let [post, radio, wire] = &copy.documents()[..] else { panic!() };
    assert_eq!([&post["lang"], &radio["lang"]], ["en", "ar"]);
    assert!(!post["text"].as_str().unwrap().contains("Who commands"));
    assert_eq!(
        wire["chains"][0]["mentions"],
        json!([{"start": 27, "end": 40, "text": "Brandt & Lowe"}])
    );
    let captain = json!([
        {"start": 59, "end": 69, "text": "Mira Oskel"},
        {"start": 103, "end": 106, "text": "She", "kind": "PRO"},
    ]);
    assert_eq!(wire["chains"][1]["mentions"], captain);
}

#[test]
fn the_partition_is_that_of_run_at_any_speed() {
    let copy = Scratch::new();
    for options in [&[][..], &["--speed", "1000000"]] {
        let events = json_lines(&copy.replay(options).ok());
        assert_eq!(events.last().unwrap()["lines"], 3);
        coreflow(&["run", arg(&copy.path("docs")), "--clusters", arg(&copy.path("ran"))], "").ok();
        assert_eq!(copy.partition("found"), copy.partition("ran"));
    }
    assert_eq!(copy.replay(&["--speed", "0"]).status, 2);
}

#[test]
fn every_genre_has_its_date_read() {
    for (written, read) in [
        ("20041130", "2004-11-30"),
        ("11/30/2004", "2004-11-30"),
        ("2004-11-30 18:05:02", "2004-11-30T18:05:02Z"),
        ("2004-11-30T18:05:02", "2004-11-30T18:05:02Z"),
        ("2004-11-30T13:05:02-05:00", "2004-11-30T18:05:02Z"),
        ("20041130-18:05:02", "2004-11-30T18:05:02Z"),
        ("", "2005-03-01T08:30:00Z"),
    ] {
        let copy = Scratch::new();
        // A new length moves the offsets, which is reported but leaves the date alone.
        copy.edit(POST, ".sgm", |sgm| sgm.replace("2005-03-01T09:30:00", written));
        copy.replay(&[]);
        let date = copy.documents()[0]["date"].clone();
        assert!(date.as_str().unwrap().starts_with(read), "{written}: {date}");
    }
}

#[test]
fn a_repeated_document_is_read_once_from_its_best_pass() {
    let copy = Scratch::new();
    for (pass, label) in [("fp1", "LOC"), ("timex2norm", "FAC")] {
        let stem = WIRE.replace("adj", pass);
        copy.add(WIRE, &stem);
        copy.edit(&stem, ".apf.xml", |apf| apf.replace("ORG", label));
    }
    copy.replay(&[]).ok();
    assert_eq!(copy.ids().len(), 3);
    assert_eq!(copy.documents()[2]["chains"][0]["type"], "FAC");
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let copy = Scratch::new();
    copy.replay(&[]).ok();
    let clean = copy.documents();
    for suffix in [".sgm", ".apf.xml"] {
        copy.edit(WIRE, suffix, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    copy.replay(&[]).ok();
    assert_eq!(copy.documents(), clean);
}

/// Takes out each link, and has `mark` put its id into the entity's start tag.
fn move_ids(apf: &str, mark: fn(&str, &str) -> String) -> String {
    let entities = apf.split_inclusive("</entity>").map(|entity| {
        let Some((before, link)) = entity.split_once("<external_link RESOURCE=\"xdoc\" EID=\"")
        else {
            return entity.to_owned();
        };
        let (id, after) = link.split_once("\"/>").unwrap();
        mark(before, id) + after
    });
    entities.collect()
}

#[test]
fn the_key_is_the_same_in_every_form_of_id() {
    let forms: [fn(&str, &str) -> String; 3] = [
        |entity, id| {
            format!("{entity}<external_link RESOURCE=\"other\" EID=\"{id}\"></external_link>")
        },
        |entity, id| entity.replace("<entity ", &format!("<entity CDOCID=\"{id}\" ")),
        |entity, id| entity.replace("<entity ID", &format!("<entity ID=\"{id}\" WAS")),
    ];
    for form in forms {
        let copy = Scratch::new();
        for stem in [WIRE, POST, RADIO] {
            copy.edit(stem, ".apf.xml", |apf| move_ids(&apf, form));
        }
        copy.replay(&[]).ok();
        assert_eq!(copy.partition("gold"), true_partition());
    }
}

#[test]
fn a_side_table_gives_the_key_of_a_corpus_without_ids() {
    let copy = Scratch::new();
    copy.replay(&[]).ok();
    fs::rename(copy.path("gold"), copy.path("side")).unwrap();
    for stem in [WIRE, POST, RADIO] {
        copy.edit(stem, ".apf.xml", |apf| move_ids(&apf, |entity, _| entity.to_owned()));
    }
    assert!(copy.replay(&[]).stderr.contains("6 chains: 6 without a cross-document id"));
    assert_eq!(copy.replay(&["--ids", "cdocid"]).status, 1);
    copy.replay(&["--id-table", arg(&copy.path("side"))]).ok();
    assert_eq!(copy.partition("gold"), true_partition());
}

#[test]
fn results_written_as_apf_read_back_as_a_key() {
    let copy = Scratch::new();
    copy.replay(&["--apf", arg(&copy.path("out"))]).ok();
    let (found, documents) = (copy.partition("found"), copy.documents());
    assert!(copy.replay_folder("out", &[]).stderr.contains("6 by a link to \"coreflow\""));
    assert_eq!((copy.partition("gold"), copy.documents()), (found, documents));

    let ran = copy.replay(&["--apf", arg(&copy.path("ace"))]);
    assert_eq!((ran.status, &*ran.stdout), (1, ""));
    assert!(ran.stderr.contains("it is within the corpus"));
}

#[test]
fn apf_of_ace_2004_gets_links_but_no_external_resource() {
    let copy = Scratch::new();
    copy.edit(WIRE, ".apf.xml", |apf| apf.replace("apf.v5.1.1.dtd", "apf.v4.0.1.dtd"));
    copy.edit(POST, ".apf.xml", |apf| {
        let lines: Vec<_> = apf.lines().filter(|line| !line.starts_with("<!DOCTYPE")).collect();
        lines.join("\n").replace("<source_file ", "<source_file VERSION=\"4.0\" ")
    });
    copy.replay(&["--apf", arg(&copy.path("out"))]).ok();
    for (stem, has_resource) in [(WIRE, false), (POST, false), (RADIO, true)] {
        let written = fs::read_to_string(copy.path(&format!("out/{stem}.apf.xml"))).unwrap();
        assert_eq!(written.contains("<external_resource"), has_resource, "{stem}");
        assert!(written.contains("<external_link RESOURCE=\"coreflow\""), "{stem}");
    }
}

#[test]
fn a_missing_or_broken_file_is_named_and_skipped() {
    let copy = Scratch::new();
    fs::remove_file(copy.path(&format!("ace/{RADIO}.sgm"))).unwrap();
    copy.edit(WIRE, ".apf.xml", |apf| apf.replacen("</head>", "</tail>", 1));
    let ran = copy.replay(&[]);
    assert_eq!(ran.status, 3);
    assert!(ran.stderr.contains("radio.0003.apf.xml: no .sgm file is beside it"), "{}", ran.stderr);
    assert!(ran.stderr.contains("wire.0001.apf.xml:9: "), "{}", ran.stderr);
    assert_eq!(copy.ids(), ["alt.ships-survey.0002"]);
    assert_eq!(copy.replay(&["--strict"]).status, 1);
}

#[test]
fn a_mention_whose_offsets_do_not_fit_is_reported() {
    let copy = Scratch::new();
    copy.edit(WIRE, ".sgm", |sgm| sgm.replace("said that", "said"));
    let ran = copy.replay(&[]);
    assert_eq!(ran.status, 3);
    assert!(
        ran.stderr.contains("apf.xml:14: the offsets of \"Mira Oskel\" hold \"Oskel had\""),
        "{}",
        ran.stderr
    );
    assert!(ran.stderr.contains("taken by their text alone: 3"), "{}", ran.stderr);
    assert_eq!(copy.documents()[2]["chains"][1]["mentions"][0], json!({"text": "Mira Oskel"}));
}
