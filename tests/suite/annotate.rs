//! `coreflow annotate`.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::support::{arg, command, coreflow, fixture, json_lines};

pub fn annotate(options: &[&str], document: Value) -> Value {
    let output = coreflow(&[&["annotate"], options].concat(), document.to_string()).ok();
    json_lines(&output).remove(0)
}

/// Each chain with a name, as `TYPE: name, name`.
pub fn chains(document: &Value) -> Vec<String> {
    let show = |chain: &Value| {
        let mentions = chain["mentions"].as_array().unwrap().iter();
        let names = mentions.filter(|mention| mention.get("kind").is_none());
        let names: Vec<_> = names.map(|name| name["text"].as_str().unwrap()).collect();
        let entity_type = chain["type"].as_str().unwrap();
        (!names.is_empty()).then(|| format!("{entity_type}: {}", names.join(", ")))
    };
    document["chains"].as_array().unwrap().iter().filter_map(show).collect()
}

#[track_caller]
fn assert_chains(lang: &str, text: &str, expected: &[&str]) {
    let document = annotate(&[], json!({"id": "d", "text": text}));
    assert_eq!(document["lang"], lang);
    assert_eq!(chains(&document), expected);
}

#[test]
fn a_surname_joins_its_full_name_and_an_acronym_its_organisation() {
    assert_chains(
        "en",
        "Igor Veldanov said in Lisbon that the Harbour Safety Commission (HSC) was to blame. \
         The HSC did not reply to Mr Veldanov.",
        &[
            "PER: Igor Veldanov, Veldanov",
            "LOC: Lisbon",
            "ORG: Harbour Safety Commission, HSC, HSC",
        ],
    );
}

#[test]
fn two_people_with_one_surname_stay_apart() {
    let text = "Mrs Anna Brastel said that she had met Mr Peter Brastel at the port. \
                Mrs Brastel was pleased with the talks, but Mr Brastel was not.";
    let document = annotate(&[], json!({"id": "d", "text": text}));
    assert_eq!(chains(&document), ["PER: Anna Brastel, Brastel", "PER: Peter Brastel, Brastel"]);
    let of_anna = document["chains"][0]["mentions"].as_array().unwrap();
    assert!(of_anna.iter().any(|mention| mention["start"] == text.find("Brastel was").unwrap()));
}

#[test]
fn a_cue_at_one_mention_types_the_others() {
    assert_chains(
        "en",
        "The company Nordelka has ordered four ships. He said that Nordelka had paid for them.",
        &["ORG: Nordelka, Nordelka"],
    );
}

#[test]
fn a_comma_may_be_within_a_name_but_a_dash_parts_two() {
    assert_chains(
        "en",
        "The Ministry of Roads, Ports and Canals said that it had closed the road Lisbon - Madrid.",
        &["ORG: Ministry of Roads, Ports and Canals", "LOC: Lisbon", "LOC: Madrid"],
    );
}

#[test]
fn an_organisation_is_not_its_committee() {
    assert_chains(
        "en",
        "The Senate Fisheries Committee said that it would report to the Senate in the spring.",
        &["ORG: Senate Fisheries Committee", "ORG: Senate"],
    );
}

#[test]
fn inflected_forms_are_one_chain() {
    assert_chains(
        "ru",
        "Министр Игорь Велданов заявил, что порт не закроют. По словам Велданова, это было ошибкой.",
        &["PER: Игорь Велданов, Велданова"],
    );
}

#[test]
fn arabic_clitics_are_left_out_of_names() {
    assert_chains(
        "ar",
        "قال الوزير إيغور فيلدانوف إن المحادثات ستعقد في لشبونة وباريس. وأضاف فيلدانوف أن القرار قريب.",
        &["PER: إيغور فيلدانوف, فيلدانوف", "LOC: لشبونة", "LOC: باريس"],
    );
}

#[test]
fn a_language_without_a_model_of_its_own_is_tagged() {
    assert_chains(
        "it",
        "Il ministro Marco Veldani ha detto che il porto non sarà chiuso e che i lavori sono \
         finiti. Per la prima volta Veldani ha parlato anche dei costi della nuova linea.",
        &["PER: Marco Veldani, Veldani"],
    );
}

#[test]
fn a_text_without_any_capital_is_reported() {
    let document =
        json!({"id": "d", "lang": "en", "text": "igor veldanov said that the port is open"});
    let ran = coreflow(&["annotate", "--names-only"], document.to_string());
    assert!(ran.stderr.contains("documents left untagged: en 1"), "{}", ran.stderr);
    assert_eq!(json_lines(&ran.ok())[0]["chains"], json!([]));
}

#[test]
fn deletes_rulings_and_supplied_chains_pass_and_bad_lines_are_reported() {
    let kept = [
        json!({"id": "d1", "lang": "en", "text": "Igor Veldanov spoke.", "chains": []}),
        json!({"id": "d1", "delete": true}),
        json!({"id": "r", "different": [{"doc": "a", "chain": "c1"}, {"doc": "b", "chain": "c1"}]}),
    ];
    let ran = coreflow(&["annotate"], format!("{}\nnonsense\n{}\n{}\n", kept[0], kept[1], kept[2]));
    assert_eq!((ran.status, json_lines(&ran.stdout)), (3, kept.to_vec()));
    assert!(ran.stderr.starts_with("stdin:2: "), "{}", ran.stderr);
}

#[test]
fn any_text_gets_true_offsets_in_input_order_whatever_the_workers() {
    let pieces = [
        "Igor",
        "Veldanov",
        "Mr",
        "U.S.",
        "A",
        "Bank",
        "of",
        "the",
        " ",
        " ",
        " ",
        " ",
        ".",
        "-",
        "'",
        "\"",
        "(",
        ")",
        "\n",
        "Ь",
        "Иван",
        "وب",
        "لل",
        "محمد",
        "\u{64e}",
        "7",
        "😀",
        "İ",
        "ǅ",
        "王",
        "東京",
        "タカ\u{3099}",
        "김\u{1100}\u{1161}",
        "นำ",
        "ול",
        "www.",
        "@",
        "«",
        "\u{200c}",
        ",",
        "©",
        "Photo:",
        "By ",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let line = |id: usize| {
        let text: String =
            (0..random.usize(1..40)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let lang = ["en", "ar", "ru", "zh", "he"][id % 5];
        format!("{}\n", json!({"id": id.to_string(), "lang": lang, "text": text + "."}))
    };
    let feed: String = (0..2000).map(line).collect();
    let output = coreflow(&["annotate", "--workers", "3"], &feed).ok();
    assert_eq!(output, coreflow(&["annotate", "--workers", "1"], &feed).ok());
    let ids = json_lines(&output).into_iter().map(|document| document["id"].clone());
    assert!(ids.eq((0..2000).map(|id| json!(id.to_string()))));
    // Reading it back checks each mention's offsets against its text.
    assert_eq!(coreflow(&["annotate"], &output).ok().lines().count(), 2000);
}

#[test]
fn a_live_feed_is_answered_line_by_line() {
    let mut child = command(&["annotate"]).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for id in ["first", "second"] {
        let line = json!({"id": id, "text": "Igor Veldanov spoke."});
        writeln!(child.stdin.as_mut().unwrap(), "{line}").unwrap();
        assert!(answers.next().unwrap().unwrap().contains(id));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_sample_feed_gives_clean_entities_across_scripts() {
    let events = json_lines(&coreflow(&["batch", arg(&fixture("news.jsonl"))], "").ok());
    let assigned = || events.iter().filter(|event| event["event"] == "assign");
    let names_with = |name: &str| -> BTreeSet<&str> {
        let entity = &assigned().find(|event| event["name"] == name).expect(name)["entity"];
        let members = assigned().filter(|event| event["entity"] == *entity);
        members.map(|event| event["name"].as_str().unwrap()).collect()
    };
    for names in [
        ["Marta Veldanova", "Марта Велданова", "مارتا فيلدانوفا"],
        ["Samir Haldouni", "Самир Халдуни", "سمير حلدوني"],
        ["Elena Brastel", "Елена Брастел", "إيلينا براستيل"],
    ] {
        assert_eq!(names_with(names[0]), names.into());
    }
}

#[test]
fn scripts_without_capitals_or_spaces_are_tagged() {
    let person = |lang, text, name: &str| {
        let document = annotate(&[], json!({"id": "d", "text": text}));
        assert_eq!(document["lang"], lang);
        assert!(chains(&document).contains(&format!("PER: {name}")), "{:?}", chains(&document));
    };
    person(
        "zh",
        "交通部长伊戈尔·韦尔达诺夫周二说，新港口将于明年开放。韦尔达诺夫还会见了记者。",
        "伊戈尔·韦尔达诺夫, 韦尔达诺夫",
    );
    person(
        "ja",
        "運輸大臣の森川健一氏は火曜日、新しい港を視察した。森川氏は記者の質問に答えた。",
        "森川健一, 森川",
    );
    person(
        "ko",
        "박성우 장관은 화요일 새 항구를 방문했다. 기자들은 박성우에게 비용을 물었다.",
        "박성우, 박성우",
    );
    person(
        "hi",
        "मंत्री रमेश वर्मा ने कहा कि नया बंदरगाह अगले साल खुलेगा। वर्मा ने पत्रकारों से बात की।",
        "रमेश वर्मा, वर्मा",
    );
    person("fa", "رضا کریمی، وزیر راه، گفت که بندر جدید در سال آینده باز می‌شود.", "رضا کریمی");
    person(
        "he",
        "השר איגור ולדנוב אמר כי הנמל ייפתח בשנה הבאה. העיתונאים פנו לאיגור ולדנוב עם שאלות.",
        "איגור ולדנוב, איגור ולדנוב",
    );
    person("th", "นายสมชาย วงศ์ทอง รัฐมนตรี กล่าวว่าท่าเรือใหม่จะเปิดในปีหน้า", "นายสมชาย วงศ์ทอง");
    person(
        "tr",
        "Bakan Kemal Veldan, limanın gelecek yıl açılacağını söyledi. Gazeteciler Veldan'a bir soru sordu.",
        "Kemal Veldan, Veldan",
    );
}

#[test]
fn a_headline_is_read_by_its_article_and_a_name_may_wrap() {
    assert_chains(
        "en",
        "VELDANOV CLOSES PORT AS STORM NEARS\n\nThe order was signed on Monday by the minister, Igor\n\
         Veldanov, who said that the storm would reach the port\nby night. See https://example.org/Port-News.",
        &["PER: VELDANOV, Igor\nVeldanov"],
    );
}

#[test]
fn a_credit_is_marked_and_a_notice_gives_no_names() {
    let text = "By Anna Brastel\nIgor Veldanov said that the port was open.\n\
                © 2026 Harbour Media Group. All rights reserved.";
    let document = annotate(&[], json!({"id": "d", "text": text}));
    assert_eq!(chains(&document), ["PER: Anna Brastel", "PER: Igor Veldanov"]);
    assert_eq!(document["chains"][0]["boilerplate"], true);
    assert_eq!(document["chains"][1].get("boilerplate"), None);
}

#[test]
fn min_score_trades_precision_for_recall() {
    let folder = tempfile::tempdir().unwrap();
    let (dataflow, news) = (folder.path().join("own.toml"), fixture("news.jsonl"));
    let run = |min_score: f64| {
        std::fs::write(&dataflow, format!("[annotate]\nmin_score = {min_score:?}\n")).unwrap();
        coreflow(&["annotate", "--names-only", "--dataflow", arg(&dataflow), arg(&news)], "")
    };
    let counts = [0.05, 0.8, 0.95].map(|min_score| {
        let documents = json_lines(&run(min_score).ok());
        let chains = documents.iter().flat_map(|document| document["chains"].as_array().unwrap());
        chains.inspect(|chain| assert!(chain["score"].as_f64().unwrap() >= min_score)).count()
    });
    assert!(counts[0] > counts[1] && counts[1] > counts[2], "{counts:?}");
    assert!(run(60.0).stderr.contains("min_score is 60, and must be from 0 to 1"));
}

#[test]
fn every_kernel_gives_the_same_names_and_scores() {
    let news = fixture("news.jsonl");
    let with = |kernel| {
        let mut command = command(&["annotate", "--names-only", arg(&news)]);
        String::from_utf8(command.env("COREFLOW_KERNEL", kernel).output().unwrap().stdout).unwrap()
    };
    let portable = with("portable");
    assert!(portable.contains("\"score\""));
    for kernel in ["avx2", "avxvnni", "avx512vnni", "neon"] {
        assert_eq!(with(kernel), portable, "{kernel}");
    }
}

#[test]
fn a_long_text_loses_no_name_between_its_passages() {
    let text = "The minister, Igor Veldanov, said that the port was open. ".repeat(2500);
    let document = annotate(&["--names-only"], json!({"id": "d", "text": text}));
    assert_eq!(chains(&document), [format!("PER: {}", ["Igor Veldanov"; 2500].join(", "))]);
}

#[test]
fn a_spelling_in_brackets_joins_the_name_before_it() {
    assert_chains(
        "ru",
        "Вчера министр Антон Брежник (Anton Brezhnik) заявил, что порт откроется в мае.",
        &["PER: Антон Брежник, Anton Brezhnik"],
    );
}

#[test]
fn a_well_known_acronym_is_not_any_body_with_its_initials() {
    let spans = |names: [&str; 2]| {
        let text = format!("{} criticised the {}.", names[0], names[1]);
        let span = |name: &str| {
            let start = text.find(name).unwrap();
            json!({"start": start, "end": start + name.len(), "label": "ORG"})
        };
        let document = json!({"id": "d", "lang": "en", "ents": names.map(span), "text": text});
        chains(&annotate(&["--names-only"], document))
    };
    assert_eq!(spans(["Engineers Union", "EU"]), ["ORG: Engineers Union", "ORG: EU"]);
    assert_eq!(spans(["European Union", "EU"]), ["ORG: European Union, EU"]);
}

#[test]
fn a_coined_word_and_a_trade_make_a_firm() {
    assert_chains(
        "en",
        "Tarnovale Energy spokesman Igor Veldanov said that the power would be back by Friday.",
        &["ORG: Tarnovale Energy", "PER: Igor Veldanov"],
    );
}

#[test]
fn a_state_is_a_place_even_where_it_acts() {
    let text = "Zjednoczone Emiraty Arabskie podpisały umowę z Rosją.";
    let document = annotate(&[], json!({"id": "d", "lang": "pl", "text": text}));
    assert_eq!(chains(&document), ["LOC: Zjednoczone Emiraty Arabskie", "LOC: Rosją"]);
}

#[test]
fn accents_typed_after_their_letters_give_the_same_names() {
    let names = |name: &str| {
        let text = format!("The port director, {name}, said that the talks had failed.");
        chains(&annotate(&[], json!({"id": "d", "lang": "en", "text": text})))
    };
    for name in ["Ren\u{e9}-Luc Vaudrec", "Rene\u{301}-Luc Vaudrec"] {
        assert_eq!(names(name), [format!("PER: {name}")]);
    }
}
