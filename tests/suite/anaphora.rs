//! Pronouns and noun phrases: COCKTAIL, SWIZZLE and their training.

use serde_json::{Value, json};

use crate::support::{arg, coreflow, json_lines};

const ENGLISH: &str = "Helen Marsh, the chairwoman, met Peter Holt in Leeds on Monday. \
    She thanked him for his work.\n\"I am proud of my team,\" Holt said.";
const ROMANIAN: &str = "Helen Marsh, președinta băncii, s-a întâlnit luni cu Peter Holt la Leeds. \
    Ea l-a lăudat pentru munca lui.\n„Sunt mândru de echipa mea”, a spus Holt.";

fn annotate(options: &[&str], documents: &[Value]) -> Vec<Value> {
    let feed: String = documents.iter().map(|document| format!("{document}\n")).collect();
    json_lines(&coreflow(&[&["annotate"], options].concat(), feed).ok())
}

fn document(lang: &str, text: &str) -> Value {
    json!({"id": lang, "lang": lang, "pair": "p", "text": text})
}

fn list(value: &Value) -> impl Iterator<Item = &Value> + Clone {
    value.as_array().unwrap().iter()
}

/// The mentions of the chain that has a mention with this text.
#[track_caller]
fn chain<'a>(document: &'a Value, text: &str) -> Vec<&'a str> {
    let texts = |chain: &'a Value| {
        list(&chain["mentions"])
            .map(|mention| mention["text"].as_str().unwrap())
            .collect::<Vec<_>>()
    };
    list(&document["chains"])
        .map(texts)
        .find(|texts| texts.contains(&text))
        .unwrap_or_else(|| panic!("no {text:?} in {document}"))
}

/// The heuristic that linked the first anaphor with this text.
#[track_caller]
fn heuristic<'a>(document: &'a Value, text: &str) -> &'a str {
    let link = list(&document["links"]).find(|link| link["anaphor"]["text"] == text);
    link.unwrap_or_else(|| panic!("no link from {text:?} in {document}"))["heuristic"]
        .as_str()
        .unwrap()
}

#[test]
fn english_pronouns_and_nouns_join_their_names() {
    let found = &annotate(&["--links"], &[document("en", ENGLISH)])[0];
    assert_eq!(chain(found, "Helen Marsh"), ["Helen Marsh", "chairwoman", "She"]);
    assert_eq!(chain(found, "Peter Holt"), ["Peter Holt", "him", "his", "I", "my", "Holt"]);
    assert_eq!(heuristic(found, "chairwoman"), "H1Nom");
    let kinds: Vec<_> =
        list(&found["chains"][0]["mentions"]).map(|mention| mention["kind"].as_str()).collect();
    assert_eq!(kinds, [None, Some("NOM"), Some("PRO")]);
}

#[test]
fn a_noun_that_modifies_another_is_linked_only_by_a_heuristic_that_asks_for_it() {
    let text = [document("en", "They passed the deficit bill. The deficit cuts begin in May.")];
    let seeds = concat!(env!("CARGO_MANIFEST_DIR"), "/models/heuristics-seeds.toml");
    let found = &annotate(&["--links", "--heuristics", seeds], &text)[0];
    assert_eq!(heuristic(found, "deficit"), "H2Nom-adjunct");
    let found = &annotate(&["--links"], &text)[0];
    assert!(list(&found["links"]).all(|link| link["anaphor"]["text"] != "deficit"));
}

#[test]
fn romanian_pronouns_and_clitics_join_their_names() {
    let found = &annotate(&[], &[document("ro", ROMANIAN)])[0];
    assert_eq!(chain(found, "Helen Marsh"), ["Helen Marsh", "președinta", "Ea"]);
    assert_eq!(chain(found, "Peter Holt"), ["Peter Holt", "l", "lui", "mea", "Holt"]);
}

#[test]
fn names_only_gives_the_same_names_and_nothing_else() {
    let documents = [document("en", ENGLISH), document("ro", ROMANIAN)];
    let mut full = annotate(&[], &documents);
    for chains in full.iter_mut().map(|document| document["chains"].as_array_mut().unwrap()) {
        for chain in &mut *chains {
            chain["mentions"]
                .as_array_mut()
                .unwrap()
                .retain(|mention| mention.get("kind").is_none());
        }
        chains.retain(|chain| chain["mentions"] != json!([]));
    }
    assert_eq!(full, annotate(&["--names-only"], &documents));
}

#[test]
fn supplied_chains_are_extended_only_on_request() {
    let mut supplied = document("en", ENGLISH);
    supplied["chains"] =
        json!([{"id": "boss", "type": "PER", "mentions": [{"text": "Helen Marsh"}]}]);
    let supplied = [supplied];
    assert_eq!(chain(&annotate(&[], &supplied)[0], "Helen Marsh"), ["Helen Marsh"]);
    let extended = &annotate(&["--extend"], &supplied)[0];
    assert_eq!(chain(extended, "Helen Marsh"), ["Helen Marsh", "chairwoman", "She"]);
    assert_eq!(extended["chains"][0]["id"], "boss");
}

#[test]
fn each_kind_of_seed_makes_its_link() {
    let seeds = concat!(env!("CARGO_MANIFEST_DIR"), "/models/heuristics-seeds.toml");
    for (text, anaphor, name) in [
        ("Peter Holt said that he lost his keys.", "his", "H1Pron"),
        ("Peter Holt resigned. He was tired.", "He", "H2Pron"),
        ("We saw the children and waved at them.", "them", "H3Pron"),
        ("They found serious accounting errors. The errors were old.", "errors", "H2Nom"),
        ("The Harbour Safety Board met today. The board has nine members.", "board", "H3Nom"),
        ("Peter Holt hurt himself.", "himself", "reflexive"),
        ("They met a farmer who grows rice.", "who", "relative"),
        ("They passed new rules. These are strict.", "These", "demonstrative"),
        ("We watched a film. The movie was long.", "movie", "synonym"),
        ("We bought a yacht. The boat was small.", "boat", "similar-noun"),
        ("We bought a terrier. The animal was small.", "animal", "hypernym"),
        ("We joined a regiment. The battalion marched north.", "battalion", "meronym"),
        ("Police arrested a thief. The arrest was quick.", "arrest", "derivation"),
    ] {
        let found = &annotate(&["--links", "--heuristics", seeds], &[document("en", text)])[0];
        assert_eq!(heuristic(found, anaphor), name, "{text}");
    }
}

#[test]
fn a_faulty_file_of_heuristics_is_refused_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.toml");
    let own = "version = 1\nsimilarity = 90\n[[heuristic]]\nname = \"x\"\nclass = \"indicator\"\nwhen = [\"nearby\"]\n";
    std::fs::write(&path, own).unwrap();
    let ran = coreflow(&["annotate", "--heuristics", arg(&path)], "");
    assert_eq!(ran.status, 1);
    assert!(
        ["own.toml", "line 6", "nearby"].iter().all(|part| ran.stderr.contains(part)),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_translation_corrects_a_link() {
    // Romanian "său" may be hers or his, and the subject is the likelier.
    let pair = [
        document("en", "Helen Marsh met Peter Holt in Leeds and praised his book."),
        document("ro", "Helen Marsh s-a întâlnit cu Peter Holt la Leeds și a lăudat cartea sa."),
    ];
    assert_eq!(chain(&annotate(&[], &pair)[1], "sa"), ["Helen Marsh", "sa"]);
    let together = &annotate(&["--parallel", "--links"], &pair)[1];
    assert_eq!(chain(together, "sa"), ["Peter Holt", "sa"]);
    assert_eq!(heuristic(together, "sa"), "SWIZZLE-H1");
}

#[test]
fn a_pair_may_come_in_either_order_or_lose_a_half() {
    let (english, romanian) = (document("en", ENGLISH), document("ro", ROMANIAN));
    let other = json!({"id": "gone", "delete": true});
    let mut reversed =
        annotate(&["--parallel"], &[romanian.clone(), other.clone(), english.clone()]);
    reversed.reverse();
    assert_eq!(annotate(&["--parallel"], &[english.clone(), other, romanian]), reversed);
    let alone = [english];
    assert_eq!(annotate(&["--parallel"], &alone), annotate(&[], &alone));
}

#[test]
fn any_jumble_of_words_gives_output_that_reads_back() {
    let mut random = fastrand::Rng::with_seed(6);
    let words: Vec<_> = [ENGLISH, ROMANIAN, "\" ( ) , . \n - l‑a -i 's n't — „ ” é\u{301} 𝔘 İ"]
        .iter()
        .flat_map(|text| text.split(' '))
        .collect();
    let jumble = |number: usize| {
        let text: String = (0..random.usize(..400))
            .flat_map(|_| {
                [words[random.usize(..words.len())], [" ", " ", " ", ""][random.usize(..4)]]
            })
            .collect();
        json!({"id": number.to_string(), "lang": (["en", "ro"][number % 2]), "pair": (number / 2).to_string(), "text": text + "A"})
    };
    let documents: Vec<_> = (0..120).map(jumble).collect();
    for options in [&["--parallel"][..], &["--phrases"]] {
        let found = annotate(options, &documents);
        assert_eq!(found.len(), documents.len());
        assert_eq!(annotate(&[], &found), found);
    }
}

#[test]
fn training_is_repeatable_and_its_heuristics_can_be_used() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let marked = "<COREF ID=\"1\">Peter Holt</COREF> met <COREF ID=\"2\">a farmer</COREF>. \
        <COREF ID=\"3\" REF=\"1\">He</COREF> paid <COREF ID=\"4\" REF=\"2\">the farmer</COREF>. There was no wind in the trees, and no sign of rain.";
    let corpus: String = (0..20)
        .map(|id| format!("<DOC><DOCNO>{id}</DOCNO><TEXT>{marked}</TEXT></DOC>\n"))
        .collect();
    std::fs::write(path("key.sgml"), corpus).unwrap();
    let train = |out: &str| {
        let ran = coreflow(
            &["train", "heuristics", arg(&path("key.sgml")), "--out", arg(&path(out))],
            "",
        );
        assert!(ran.stderr.starts_with("40 links expand to 40"), "{}", ran.stderr);
        std::fs::read_to_string(path(out)).unwrap()
    };
    assert_eq!(train("one.toml"), train("two.toml"));
    let args = [
        "annotate",
        arg(&path("key.sgml")),
        "--corpus",
        "muc",
        "--heuristics",
        arg(&path("one.toml")),
    ]
    .map(str::to_owned);
    std::fs::write(path("found.sgml"), coreflow(&args.each_ref().map(String::as_str), "").ok())
        .unwrap();
    let scores = coreflow(
        &["eval", "chains", arg(&path("key.sgml")), arg(&path("found.sgml")), "--json"],
        "",
    )
    .ok();
    assert_eq!(json_lines(&scores)[0]["conll"]["f1"], 100.0);
}

#[test]
fn the_tagger_learns_a_small_treebank() {
    let folder = tempfile::tempdir().unwrap();
    let (treebank, model) = (folder.path().join("tiny.conllu"), folder.path().join("pos.bin"));
    let sentence = "1\tDogs\tdog\tNOUN\t_\tNumber=Plur\t2\tnsubj\t_\t_\n2\tbark\tbark\tVERB\t_\t_\t0\troot\t_\t_\n\n";
    std::fs::write(&treebank, sentence.repeat(12)).unwrap();
    let ran = coreflow(
        &["train", "pos", arg(&treebank), "--test", arg(&treebank), "--out", arg(&model)],
        "",
    );
    assert!(ran.stderr.contains("whole tag 100.0%, governor 100.0%"), "{}", ran.stderr);
    assert!(std::fs::read(model).unwrap().starts_with(b"coreflow pos 1\n"));
}
