//! Training lexicons and word frequencies, and using one's own.

use std::path::Path;

use serde_json::json;

use crate::stories::{entities, feed, resolve};
use crate::support::{Ran, arg, coreflow};

const NAME: &str = "David Brown";
const STORIES: [&str; 3] = [
    "en @ sold cattle, sheep, goats, barley, wheat, oats, apples, honey, butter, cheese, wool and a tractor.",
    "en @ played violin, cello, flute, trumpet, harp, piano, organ, guitar, drums, jazz, opera and ballet.",
    "fi @ myi karjaa, lampaita, vuohia, ohraa, vehnää, kauraa, omenoita, hunajaa, juustoa, villaa, voita.",
];
const FINNISH: &str =
    "source\tenglish\nkarjaa\tcattle\nlampaita\tsheep\nohraa\tbarley\nvehnää\twheat\n";

fn write(folder: &Path, name: &str, text: &str) -> String {
    std::fs::write(folder.join(name), text).unwrap();
    arg(&folder.join(name)).to_owned()
}

/// Trains `lexicon.bin` in `folder`, and returns its rows.
fn train(folder: &Path, inputs: &[&str]) -> (Ran, String) {
    let (model, table) = (folder.join("lexicon.bin"), folder.join("chosen.tsv"));
    let options = ["train", "lexicon", "--out", arg(&model), "--tsv", arg(&table)];
    let ran = coreflow(&[&options, inputs].concat(), "");
    (ran, std::fs::read_to_string(table).unwrap_or_default())
}

fn with_lexicon(folder: &Path, settings: &str, stories: &[&str]) -> Ran {
    resolve(folder, &format!("[context.lexicon]\n{settings}"), &feed(NAME, stories))
}

#[test]
fn a_users_table_or_model_links_a_new_language() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let table = write(folder, "fi-en.tsv", FINNISH);
    let saved =
        "\u{feff}My words\r\nEnglish;Lang;Source\r\nCattle;FI;karjaa\r\nsheep;Finnish;lampaita\r\n";
    write(folder, "words.csv", saved);
    train(folder, &[&table]).0.ok();
    let resolved = |settings: &str| entities(with_lexicon(folder, settings, &STORIES));
    assert_eq!(resolved(""), "ABC");
    for file in ["fi-en.tsv", "words.csv", "lexicon.bin"] {
        assert_eq!(resolved(&format!("files = ['{file}']")), "ABA", "{file}");
    }
    assert_eq!(resolved("files = ['lexicon.bin']\nmax_entries = 0"), "ABC");
}

#[test]
fn the_longest_phrase_wins_unless_punctuation_breaks_it() {
    let folder = tempfile::tempdir().unwrap();
    let rows = "source\tenglish\nkarjaa\tcattle sheep\nkarjaa lampaita\twheat barley\nkarjaa lampaita vuohia\tviolin cello\n";
    write(folder.path(), "fi-en.tsv", rows);
    let unbroken = STORIES[2].replace(',', "");
    for (story, expected) in [(STORIES[2], "ABA"), (&unbroken, "ABB")] {
        let ran =
            with_lexicon(folder.path(), "files = ['fi-en.tsv']", &[STORIES[0], STORIES[1], story]);
        assert_eq!(entities(ran), expected);
    }
}

#[test]
fn conflicts_go_by_vote_and_the_cap_keeps_the_most_used() {
    let folder = tempfile::tempdir().unwrap();
    let rows = "source\tenglish\nBank\tbench\nBank\tbank\nBanken\tbanks\nHund\tdog\n";
    let table = write(folder.path(), "de-en.tsv", rows);
    let chosen = "lang\tsource\tenglish\tvotes\nde\tBank\tbank\t2\n";
    assert_eq!(train(folder.path(), &[&table]).1, format!("{chosen}de\tHund\tdog\t1\n"));
    assert_eq!(train(folder.path(), &[&table, "--max-entries", "1"]).1, chosen);
}

#[test]
fn translations_are_induced_from_parallel_text() {
    let words =
        [("koira", "dog"), ("kissa", "cat"), ("talo", "house"), ("vene", "boat"), ("puu", "tree")];
    let mut chance = fastrand::Rng::with_seed(3);
    let tuples = (0..40).map(|_| {
        let (finnish, mut english): (Vec<_>, Vec<_>) =
            chance.choose_multiple(words, 3).into_iter().unzip();
        chance.shuffle(&mut english);
        format!("{}\n", json!({"texts": {"fi": finnish.join(" "), "en": english.join(" ")}}))
    });
    let unaligned = json!({"texts": {"fi": "talo\npuu", "en": "house"}});
    let folder = tempfile::tempdir().unwrap();
    let corpus =
        write(folder.path(), "tuples.jsonl", &format!("{}{unaligned}", tuples.collect::<String>()));
    let (ran, rows) = train(folder.path(), &["--parallel", &corpus]);
    assert_eq!(ran.status, 3);
    assert!(
        ran.stderr.contains("tuples.jsonl:41: 2 lines in \"fi\", but 1 in English"),
        "{}",
        ran.stderr
    );
    for (finnish, english) in words {
        assert!(rows.contains(&format!("fi\t{finnish}\t{english}\t")), "{rows}");
    }
    let first = std::fs::read(folder.path().join("lexicon.bin")).unwrap();
    train(folder.path(), &["--parallel", &corpus]);
    assert_eq!(first, std::fs::read(folder.path().join("lexicon.bin")).unwrap());
}

#[test]
fn a_bad_lexicon_is_named_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text, cause) in [
        ("words.tsv", FINNISH, "words.tsv: no language"),
        (
            "fi-en.tsv",
            "source\tenglish\nkoira\tdog\nkissa\t\n",
            "fi-en.tsv:3: the source or the English is empty",
        ),
        ("et-en.tsv", "koer\tdog\n", "et-en.tsv: no header"),
        ("cut.bin", "coreflow lexicon 1\n\0\0\0\0\0\0\0\0\0", "cut.bin: the model file is damaged"),
    ] {
        write(folder.path(), name, text);
        let ran = with_lexicon(folder.path(), &format!("files = ['{name}']"), &STORIES);
        assert!(ran.status != 0 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
}

#[test]
fn a_background_of_ones_own_feed_discounts_its_boilerplate() {
    let footer =
        "Subscribe to the Harbour Gazette newsletter. Cookies, privacy, copyright, advertising.";
    let stories = [STORIES[0], STORIES[1]].map(|story| format!("{story} {footer}"));
    let folder = tempfile::tempdir().unwrap();
    let corpus = write(
        folder.path(),
        "feed.jsonl",
        &feed(NAME, &vec![format!("en @ and a friend. {footer}"); 20]),
    );
    coreflow(&["train", "background", &corpus, "--out", arg(&folder.path().join("own.bin"))], "")
        .ok();
    let resolved = |dataflow| entities(resolve(folder.path(), dataflow, &feed(NAME, &stories)));
    assert_eq!(resolved(""), "AA");
    assert_eq!(resolved("[context]\nbackground = 'own.bin'"), "AB");
}
