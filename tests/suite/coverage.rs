//! Counting by date and outlet, articles with their links, stories, and the exports that agree with them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::consumer::{delete, document, ruling};
use crate::serve::Served;
use crate::support::{arg, coreflow};

const PEOPLE: [&str; 6] = [
    "Anton Brezhnik",
    "Lucia Fenmore",
    "Yoshiro Quillabeck",
    "Samira Daloumi",
    "Piet Oudekerk",
    "Odile Crannock",
];
const OUTLETS: [&str; 2] = ["Harbour Post", "Mina"];

/// A document with these fields added.
fn with(line: String, fields: Value) -> String {
    let mut line: Value = serde_json::from_str(&line).unwrap();
    line.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    line.to_string()
}

fn dated(id: &str, date: &str, names: &[&str]) -> String {
    let chains: Vec<_> = names.iter().map(|name| ("PER", *name)).collect();
    with(document(id, &format!("spoke in {id}"), &chains), json!({"date": date}))
}

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// The server's catalog is revised epoch by epoch; this counts from the printed table each time.
#[test]
fn filtered_counts_equal_a_count_from_scratch_after_every_epoch() {
    let (served, mut random) = (Served::keeping(&[]), fastrand::Rng::with_seed(18));
    let mut live = BTreeMap::<String, (Option<u32>, &str)>::new();
    for _ in 0..25 {
        let mut lines = Vec::new();
        for _ in 0..6 {
            let [id, other] = [(); 2].map(|()| format!("d{}", random.u32(..20)));
            lines.push(match random.u32(..8) {
                0 => {
                    live.remove(&id);
                    delete(&id)
                }
                1 if id != other => ruling("r", "same", &[(&id, "c1"), (&other, "c1")]),
                _ => {
                    let names = random.choose_multiple(PEOPLE.map(|name| ("PER", name)), 2);
                    let day = Some(random.u32(1..10)).filter(|_| random.u32(..5) > 0);
                    // Another outlet may not take a live id.
                    let source = live.get(&id).map_or(OUTLETS[random.usize(..2)], |held| held.1);
                    live.insert(id.clone(), (day, source));
                    let date = day.map(|day| format!("2026-03-0{day}T23:30:00Z"));
                    with(document(&id, "met", &names), json!({"date": date, "source": source}))
                }
            });
        }
        served.post(&lines);

        let (since, until) = (random.u32(1..6), random.u32(4..10));
        let filter = format!("since=2026-03-0{since}&until=2026-03-0{until}&source=harbour+post");
        let passes = |doc: &String| {
            let (day, source) = live[doc];
            source == OUTLETS[0] && day.is_some_and(|day| (since..=until).contains(&day))
        };
        let mut members = BTreeMap::<String, Vec<String>>::new();
        let mut first_days = BTreeMap::<String, BTreeSet<u32>>::new();
        for ((doc, _), entity) in served.table().table {
            first_days.entry(entity.clone()).or_default().extend(live[&doc].0);
            if passes(&doc) {
                members.entry(entity).or_default().push(doc);
            }
        }
        let counts = |query: &str| -> BTreeMap<String, u64> {
            let listed = served.get(&format!("/entities?{query}"));
            let count =
                |hit: &Value| Some((hit["entity"].as_str()?.into(), hit["chains"].as_u64()?));
            listed["entities"].as_array().unwrap().iter().filter_map(count).collect()
        };
        let expected = members.iter().map(|(entity, docs)| (entity.clone(), docs.len() as u64));
        assert_eq!(counts(&filter), expected.collect());
        first_days.retain(|_, days| days.first() >= Some(&2));
        assert!(counts("new_since=2026-03-02").keys().eq(first_days.keys()));

        for (entity, docs) in &members {
            let shown = served.get(&format!("/entities/{entity}?{filter}"));
            let mut listed: Vec<String> =
                serde_json::from_value(column(&shown["documents"], "doc")).unwrap();
            listed.sort();
            assert_eq!(&listed, docs);
            for companion in shown["seen_with"].as_array().unwrap() {
                let theirs = &members[companion["entity"].as_str().unwrap()];
                let shared = BTreeSet::from_iter(docs.iter().filter(|doc| theirs.contains(doc)));
                assert_eq!(companion["documents"], shared.len());
            }
        }
    }
}

#[test]
fn an_article_comes_back_whole_with_its_link_and_its_mentions() {
    let served = Served::start(&[], "");
    let mentions = json!([{"start": 2, "end": 15}, {"start": 23, "end": 30}]);
    let line = json!({
        "id": "wire/1", "lang": "ru", "date": "2026-03-02", "title": "Порт",
        "url": "https://news.example/1", "source": {"name": "Вестник"},
        "text": "😀 Антон Брежник ушёл.\n\nБрежник молчит.",
        "chains": [{"id": "c7", "type": "PER", "mentions": mentions}],
    });
    served.post(&[line.to_string()]);
    let article = served.get("/documents/wire%2F1");
    for field in ["id", "lang", "date", "title", "url", "text"] {
        assert_eq!(article[field], line[field], "{field}");
    }
    assert_eq!(article["source"], "Вестник");
    let chain = &article["chains"][0];
    assert_eq!(chain["mentions"], json!([[2, 15], [23, 30]]));
    assert_eq!(chain["entity"], served.table().entity("wire/1", "c7"));
    assert_eq!(chain["entity_latin"], "Anton Brezhnik");

    let shown = served.get(&format!("/entities/{}", chain["entity"].as_str().unwrap()));
    let passage = &shown["documents"][0];
    assert_eq!(json!([passage["url"], passage["source"]]), json!([line["url"], "Вестник"]));
    assert_eq!(column(&passage["other_sentences"][0], "text"), json!(["Брежник", " молчит."]));
    for (path, status) in [("/documents/none", 404), ("/entities?since=soon", 400)] {
        assert_eq!(served.send(&format!("GET {path}"), &[], "").status, status, "{path}");
    }
}

#[test]
fn copies_with_another_header_are_one_story_and_are_all_listed() {
    let served = Served::start(&[], "");
    let mut random = fastrand::Rng::with_seed(1);
    let mut body = || (0..200).map(|_| format!("{} ", random.u32(..))).collect::<String>();
    let (wire, other, footer) = (body(), body(), "Read more in our daily newsletter for members");
    let texts =
        [format!("PORT (Wire) {wire}"), format!("{wire}{footer}"), format!("{other}{footer}")];
    let lines = texts
        .iter()
        .zip(1..)
        .map(|(text, at)| document(&format!("d{at}"), text, &[("PER", PEOPLE[0])]));
    served.post(&Vec::from_iter(lines));

    let shown = served.get("/entities/e1");
    assert_eq!(json!([shown["document_count"], shown["story_count"]]), json!([3, 2]));
    assert_eq!(column(&shown["documents"], "doc"), json!(["d3", "d2", "d1"]));
    let folded = served.get("/entities/e1?fold=true");
    assert_eq!(column(&folded["documents"], "copy_count"), json!([0, 1]));
    assert_eq!(column(&served.get("/documents/d1")["copies"], "id"), json!(["d2"]));
}

#[test]
fn seen_with_counts_every_document_and_takes_a_type() {
    let served = Served::start(&[], "");
    let cast = [("PER", PEOPLE[0]), ("ORG", "Nordelka"), ("PER", PEOPLE[1])];
    let line = |at| document(&format!("d{at}"), "met", &cast[..if at < 250 { 3 } else { 2 }]);
    served.post(&Vec::from_iter((0..520).map(line)));
    let entity = served.table().entity("d0", "c1").to_owned();
    let seen_with = |query| {
        column(&served.get(&format!("/entities/{entity}{query}"))["seen_with"], "documents")
    };
    assert_eq!(seen_with(""), json!([520, 250]));
    assert_eq!(seen_with("?type=PER"), json!([250]));
}

#[test]
fn rising_goes_by_dates_and_not_by_arrival() {
    let served = Served::start(&[], "");
    let late = (0..4).map(|at| dated(&format!("late{at}"), "2026-03-20", &[PEOPLE[0]]));
    let archive =
        (1..=12).map(|day| dated(&format!("old{day}"), &format!("2026-02-{day:02}"), &[PEOPLE[1]]));
    served.post(&Vec::from_iter(late));
    served.post(&Vec::from_iter(archive));
    assert_eq!(column(&served.get("/rising")["entities"], "name"), json!([PEOPLE[0]]));
    assert_eq!(served.get("/overview")["recent_since"], "2026-03-20");
}

#[test]
fn the_command_line_and_the_exports_give_the_counts_of_the_api() {
    let state = tempfile::tempdir().unwrap();
    let served = Served::start(&["--state", arg(state.path())], "");
    let hostile = json!({"source": "=cmd|\"x\"", "url": "https://news.example/?a=1,b=2"});
    served.post(&[
        dated("d0", "2026-02-01", &[PEOPLE[0], PEOPLE[2]]),
        with(dated("d1", "2026-03-01", &["Anton Brezhnik|Brezhnik", "Lucia <&> Fenmore"]), hostile),
        dated("d2", "2026-03-02", &[PEOPLE[0], "Lucia <&> Fenmore"]),
    ]);
    let ask = |question: &[&str]| {
        let filter = ["--state", arg(state.path()), "--since", "1 March 2026"];
        coreflow(&[question, &filter].concat(), "").ok()
    };
    let anton = served.table().entity("d0", "c1").to_owned();
    for (question, path) in [
        (&["search", "--json"][..], "/entities?".to_owned()),
        (&["search", "--json", "anton"], "/entities?q=anton&".to_owned()),
        (&["show", "--json", &anton], format!("/entities/{anton}?")),
    ] {
        let answer: Value = serde_json::from_str(&ask(question)).unwrap();
        assert_eq!(answer, served.get(&format!("{path}since=2026-03-01")), "{path}");
    }

    let mentions = ask(&["export", "--format", "mentions"]);
    assert!(mentions.starts_with("entity,doc,start,end,text,date,url,source,"), "{mentions}");
    let rows: Vec<_> =
        csv::Reader::from_reader(mentions.as_bytes()).into_records().flatten().collect();
    assert_eq!(rows.len(), 5);
    let expected = [&*anton, "d1", "16", "24", "Brezhnik", "2026-03-01"];
    assert!(rows[1].iter().take(6).eq(expected), "{mentions}");
    assert_eq!([&rows[1][6], &rows[1][7]], ["https://news.example/?a=1,b=2", "'=cmd|\"x\""]);
    assert_eq!(&rows[1][15], "Anton Brezhnik, Brezhnik, Lucia <&> Fenmore spoke in d1.");

    let graph = ask(&["export", "--format", "gexf"]);
    assert_eq!((graph.matches("<node ").count(), graph.matches("<edge ").count()), (2, 1));
    assert!(
        graph.contains(r#"weight="2""#) && graph.contains("Lucia &lt;&amp;&gt; Fenmore"),
        "{graph}"
    );
    assert_eq!(served.send("GET /export?format=gexf&since=2026-03-01", &[], "").body, graph);
}

#[test]
fn a_long_list_of_names_adds_weight_to_the_graph_but_no_edges() {
    let folder = tempfile::tempdir().unwrap();
    let state = arg(folder.path());
    let strangers: Vec<_> = (0..300).map(|number| format!("Candidate {number}")).collect();
    let listed: Vec<_> = strangers.iter().map(String::as_str).chain(PEOPLE).collect();
    let lines = [dated("list", "2026-03-01", &listed), dated("story", "2026-03-02", &PEOPLE[..2])];
    coreflow(&["run", "--state", state], lines.join("\n")).ok();
    let graph = coreflow(&["export", "--state", state, "--format", "gexf"], "").ok();
    assert_eq!((graph.matches("<node ").count(), graph.matches("<edge ").count()), (306, 1));
    assert!(graph.contains(r#"weight="2""#));
}
