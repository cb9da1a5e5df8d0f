//! Who entities are, asking in words, and naming an entity on the command line.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::serve::Served;
use crate::support::{Ran, arg, coreflow, json_lines};

/// `[Name]` marks a person and `{Name}` an organisation.
fn article(id: &str, lang: &str, marked: &str) -> String {
    let mut chains = Vec::new();
    for (open, close, kind) in [('[', ']', "PER"), ('{', '}', "ORG")] {
        for name in marked.split(open).skip(1).map(|rest| rest.split(close).next().unwrap()) {
            chains.push(json!({"id": format!("c{}", chains.len()), "type": kind, "mentions": [{"text": name}]}));
        }
    }
    json!({"id": id, "lang": lang, "text": marked.replace(['[', ']', '{', '}'], ""), "chains": chains}).to_string()
}

struct Folder(TempDir);

impl Folder {
    fn of(articles: &[(&str, &str)]) -> Self {
        let lines = articles
            .iter()
            .enumerate()
            .map(|(id, (lang, text))| article(&format!("d{id}"), lang, text));
        let folder = Self(tempfile::tempdir().unwrap());
        folder.feed(&Vec::from_iter(lines).join("\n"));
        folder
    }

    fn feed(&self, lines: &str) {
        coreflow(&["run", "--state", arg(self.0.path())], lines).ok();
    }

    fn run(&self, args: &[&str]) -> Ran {
        coreflow(&[args, &["--state", arg(self.0.path())]].concat(), "")
    }

    fn ask(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[args, &["--json"]].concat()).ok()).unwrap()
    }

    fn names(&self, args: &[&str]) -> Vec<String> {
        let found = self.ask(&[&["search"], args].concat());
        found["entities"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["name"].as_str().unwrap().to_owned())
            .collect()
    }
}

#[test]
fn the_words_beside_a_name_describe_it_and_nobody_else() {
    let cases = [
        ("en", "Kenya's Energy Minister [Wanjiru Okelto] spoke.", Some("Energy minister, Kenya")),
        (
            "en",
            "[Orla Brandvold], the former head of {Quillon Yards}, spoke.",
            Some("Former head, Quillon Yards"),
        ),
        ("en", "The Kenyan party {Umoja Mbele} won.", Some("Party, Kenya")),
        ("en", "The French ambassador to Peru, [Luc Ferrandin], left.", Some("Ambassador, France")),
        ("en", "The Liberal senator [Edda Voskuil] agreed.", Some("Liberal senator")),
        ("en", "A spokesman for [Tobias Lindqvern] declined.", None),
        ("en", "They met [Ines Carvalhe], Norwegian President [Nils Aakerud] and others.", None),
        ("en", "After a call with [Pavel Dorostin], the president left.", None),
        (
            "ar",
            "قال وزير الخارجية المصري [سامر الحدراوي] إن الزيارة انتهت.",
            Some("Foreign minister, Egypt"),
        ),
        (
            "ru",
            "Об этом заявил бывший министр обороны Украины [Игорь Велданов].",
            Some("Former defence minister, Ukraine"),
        ),
        (
            "de",
            "Das sagte der österreichische Innenminister [Jörg Haselwandt].",
            Some("Interior minister, Austria"),
        ),
        ("fr", "Le ministre des Finances [Yves Montrachel] a parlé.", Some("Finance minister")),
        ("ja", "[山下健太郎]首相は話した。", Some("Prime minister")),
    ];
    let folder = Folder::of(&cases.map(|(lang, text, _)| (lang, text)));
    for (_, text, expected) in cases {
        let name = text.split(['[', ']', '{', '}']).nth(1).unwrap();
        assert_eq!(
            folder.ask(&["show", name])["profile"]["description"].as_str(),
            expected,
            "{text}"
        );
    }
}

#[test]
fn copies_have_one_vote_and_each_claim_its_sentence() {
    let copy = "The lawyer [Orla Brandvold] told the court on Monday that the harbour dues had been paid in full.";
    let folder = Folder::of(&[
        ("en", copy),
        ("en", copy),
        ("en", copy),
        ("en", "Orders rose. {Quillon Yards} chairwoman [Orla Brandvold] was glad."),
        ("en", "[Orla Brandvold], chairwoman of Norway's {Quillon Yards}, named a ship."),
    ]);
    let profile = &folder.ask(&["show", "Brandvold"])["profile"];
    assert_eq!(profile["description"], "Chairwoman, Quillon Yards, Norway");
    assert_eq!([&profile["roles"][0]["stories"], &profile["roles"][1]["stories"]], [2, 1]);
    assert_eq!(profile["country"]["doc"], "d4");
    assert_eq!(
        profile["country"]["sentence"],
        "Orla Brandvold, chairwoman of Norway's Quillon Yards, named a ship."
    );
    let firm = folder.ask(&["show", "Quillon Yards"]);
    assert_eq!(
        [&firm["people"][0]["name"], &firm["people"][0]["role"]],
        ["Orla Brandvold", "chairwoman"]
    );

    let tail = format!(
        "\"Chairwoman, Quillon Yards, Norway\",\"Norway\",{},\"Quillon Yards\"",
        firm["entity"]
    );
    assert!(folder.run(&["export"]).ok().contains(&tail));
    let ftm = json_lines(&folder.run(&["export", "--format", "ftm", "--entity", "Brandvold"]).ok());
    assert_eq!(ftm[0]["properties"]["position"], json!(["chairwoman", "lawyer"]));
    assert_eq!(ftm[0]["properties"]["country"], json!(["no"]));
    assert!(folder.run(&["export", "--format", "gexf"]).ok().contains("Chairwoman, Quillon Yards"));
    assert!(
        folder.run(&["run", "--format", "entities"]).ok().contains("Chairwoman, Quillon Yards")
    );
    folder.run(&["correct", "watch", "Orla Brandvold"]).ok();
    assert_eq!(folder.ask(&["alerts"])["alerts"][0]["description"], profile["description"]);
}

#[test]
fn words_find_their_articles_in_any_script_and_inflection_until_those_are_deleted() {
    let folder = Folder::of(&[
        ("en", "[Orla Brandvold] opposed the harbour strikes."),
        ("en", "[Nils Aakerud] painted the harbour."),
        ("ru", "[Игорь Велданов] говорил о забастовках."),
        ("ar", "تحدث [سامر الحدراوي] عن الانتخابات."),
        ("zh", "[王建明]谈到港口罢工问题。"),
        ("ko", "[김민준]은 파업을 반대했다."),
    ]);
    for (words, expected) in [
        ("STRIKE harbour", &["Orla Brandvold"][..]),
        ("забастовка", &["Игорь Велданов"]),
        ("انتخابات", &["سامر الحدراوي"]),
        ("罢工", &["王建明"]),
        ("工罢", &[]),
        ("파업", &["김민준"]),
        ("harbour\" OR \"x", &[]),
        ("*", &[]),
    ] {
        assert_eq!(folder.names(&["--text", words]), expected, "{words}");
    }
    assert_eq!(folder.run(&["export", "--text", "painted"]).ok().lines().count(), 2);
    folder.feed(
        &[
            json!({"id": "d0", "delete": true}).to_string(),
            article("d1", "en", "[Nils Aakerud] sang."),
        ]
        .join("\n"),
    );
    assert!(folder.names(&["--text", "harbour"]).is_empty());
    let served = Served::start(&["--state", arg(folder.0.path())], "");
    assert_eq!(served.get("/overview?text=sang")["documents"], 1);
}

#[test]
fn a_name_stands_for_an_id_unless_several_have_it() {
    let folder = Folder::of(&[
        ("en", "[Orla Brandvold] met [Nils Aakerud]. It rained."),
        ("en", "[Orla Brandvold] left. Later [Nils Aakerud] left."),
        ("en", "The sculptor [Sigrun Brandvold] had a show."),
    ]);
    let ambiguous = folder.run(&["correct", "rename", "Brandvold", "Someone"]);
    assert_eq!(ambiguous.status, 1);
    assert!(
        ambiguous.stderr.contains("Orla Brandvold")
            && ambiguous.stderr.contains("Sigrun Brandvold — Sculptor")
    );
    assert_eq!(folder.run(&["correct", "watch", "Nils Akerud"]).status, 1);
    let together = &folder.ask(&["show", "orla", "brandvold", "--with", "Aakerud"])["together"];
    assert_eq!((together.as_array().unwrap().len(), &together[0]["doc"]), (1, &json!("d0")));
    assert_eq!(folder.ask(&["explain", "Orla Brandvold", "Sigrun Brandvold"])["together"], false);
    folder.run(&["correct", "join", "Orla", "Sigrun"]).ok();
    assert_eq!(folder.ask(&["show", "Brandvold"])["document_count"], 3);
}

#[test]
fn a_surname_is_found_across_scripts_though_it_is_two_words_there() {
    let folder =
        Folder::of(&[("ar", "وصل [سامر داود زاده] أمس."), ("ar", "غادر [منير جواد ظافر] اليوم.")]);
    assert_eq!(folder.names(&["Davutzade"]), ["سامر داود زاده"]);
    assert_eq!(folder.names(&["Zafer"]), ["منير جواد ظافر"]);
}

#[test]
fn a_span_counts_back_from_now() {
    let folder = Folder::of(&[]);
    for (name, days) in [("Orla Brandvold", 2), ("Nils Aakerud", 9)] {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let mut line: Value =
            serde_json::from_str(&article(name, "en", &format!("[{name}] spoke."))).unwrap();
        line["date"] = json!(now - days * 86_400);
        folder.feed(&line.to_string());
    }
    assert_eq!(folder.names(&["--since", "7d"]), ["Orla Brandvold"]);
}

#[test]
fn a_newcomer_is_told_the_remedy() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        arg(&folder.path().join(name)).to_owned()
    };
    let (table, book) = (
        file("names.csv", "id,name\n1,Orla Brandvold\n"),
        file("all.txt", &"It rained today.\n".repeat(20_000)),
    );
    for (args, remedy) in [
        (&["run", "--format", "alerts"][..], "--watchlist"),
        (&["run", "--dataflow", &table], "--watchlist"),
        (&["run", &book], "one article"),
    ] {
        let told = coreflow(args, "").stderr;
        assert!(told.contains(remedy), "{told}");
    }
    let help = coreflow(&["--help"], "").ok();
    let [search, heading, train] =
        ["  search", "For corpora and training", "  train"].map(|it| help.find(it).unwrap());
    assert!(search < heading && heading < train);
}
