//! `tune`, `train topics` and `topics`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::consumer::from_scratch;
use crate::paper::{about, dataflow};
use crate::support::{arg, coreflow};

/// Each subject's words in English and Spanish.
const SUBJECTS: [[&str; 2]; 3] = [
    ["goal match league coach stadium", "gol partido liga entrenador estadio"],
    ["vote budget senate law tax", "voto presupuesto senado ley impuesto"],
    ["violin concert choir opera song", "violín concierto coro ópera canción"],
];

fn write_tuples(folder: &Path) -> PathBuf {
    let tuple = |[en, es]: &[&str; 2]| format!("{}\n", json!({"texts": {"en": en, "es": es}}));
    let single = json!({"lang": "es", "text": "gol liga portero partido estadio"});
    let path = folder.join("tuples.jsonl");
    let tuples: String = SUBJECTS.iter().cycle().take(60).map(tuple).collect();
    fs::write(&path, tuples + &format!("{single}\n").repeat(3)).unwrap();
    path
}

/// Four names, each with a bearer for each subject, who is in two documents of each language.
fn write_corpus(folder: &Path) -> Vec<String> {
    let (mut lines, mut gold) = (Vec::new(), "doc\tchain\tentity\n".to_owned());
    for name in ["Ana Sol", "Boris Quint", "Celia Marsh", "Dmitri Huxley"] {
        for (subject, words) in SUBJECTS.iter().enumerate() {
            for (lang, words) in ["en", "es"].into_iter().zip(words).cycle().take(4) {
                let id = format!("d{}", lines.len());
                lines.push(about(&id, lang, name, words));
                gold += &format!("{id}\tc1\t{name} {subject}\n");
            }
        }
    }
    fs::write(folder.join("docs.jsonl"), lines.join("\n")).unwrap();
    fs::write(folder.join("gold.tsv"), gold).unwrap();
    lines
}

#[test]
fn topics_align_across_languages_and_depend_on_the_seed_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (tuples, model) = (write_tuples(folder.path()), folder.path().join("topics.bin"));
    let train = |seed| {
        let args =
            ["train", "topics", arg(&tuples), "--topics", "3", "--seed", seed, "-o", arg(&model)];
        coreflow(&args, "").ok();
        fs::read(&model).unwrap()
    };
    assert_eq!(train("5"), train("5"));
    let shown = coreflow(&["topics", arg(&model), "--words", "6"], "").ok();
    let topic_of = |stem: &str| {
        let row = shown.lines().find(|row| row.split(['\t', ' ']).any(|word| word == stem));
        row.unwrap_or_else(|| panic!("{stem} is not in {shown}")).split('\t').next()
    };
    assert_eq!(["goal", "law", "choir"].map(topic_of), ["gol", "ley", "cor"].map(topic_of));
    assert_ne!(topic_of("goal"), topic_of("law"));
    // This word is only in the single documents.
    assert_eq!(topic_of("porter"), topic_of("goal"));
}

#[test]
fn a_bad_training_line_is_named_and_skipped() {
    let folder = tempfile::tempdir().unwrap();
    let (texts, model) = (folder.path().join("texts.jsonl"), folder.path().join("topics.bin"));
    fs::write(&texts, "{\"lang\":\"en\",\"text\":\"goal\"}\n{\"texts\":{}}\nnonsense\n").unwrap();
    let ran = coreflow(&["train", "topics", arg(&texts), "-o", arg(&model)], "");
    assert!(ran.status == 3 && ran.stderr.contains("texts.jsonl:3:"), "{}", ran.stderr);
    assert!(model.exists());
}

#[test]
fn tuning_finds_the_topics_and_the_distance_that_part_namesakes() {
    let folder = tempfile::tempdir().unwrap();
    let (lines, tuples) = (write_corpus(folder.path()), write_tuples(folder.path()));
    let start = dataflow(folder.path(), "context = 'topics'\ndelta = 2");
    let (tuned, split) = (folder.path().join("tuned.toml"), folder.path().join("split.tsv"));
    let topics = ["--topics", "1,3", "--texts", arg(&tuples), "--split", arg(&split)];
    let tune = ["tune", arg(folder.path()), "--dataflow", &start, "-o", arg(&tuned)];
    coreflow(&[&tune[..], &topics].concat(), "").ok();

    assert_eq!(from_scratch(&["--dataflow", &start], &lines).partition().len(), 4);
    assert!(fs::read_to_string(&tuned).unwrap().contains("topics = \"tuned.topics.bin\""));
    let entities = from_scratch(&["--dataflow", arg(&tuned)], &lines).partition();
    assert_eq!(entities.iter().map(|chains| chains.len()).collect::<Vec<_>>(), [4; 12]);

    let (split, mut part_of) = (fs::read_to_string(split).unwrap(), BTreeMap::new());
    for row in split.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>()) {
        assert_eq!(*part_of.entry(row[2]).or_insert(row[3]), row[3], "an entity is on both sides");
    }
    assert_eq!(part_of.values().filter(|part| **part == "dev").count(), 4);
}

/// The rows of the trials, for a corpus in `folder`.
fn trials(folder: &Path, options: &[&str]) -> Vec<Vec<String>> {
    let tuned = folder.join("tuned.toml");
    let printed = coreflow(&[&["tune", arg(folder), "-o", arg(&tuned)], options].concat(), "").ok();
    printed.lines().skip(1).map(|row| row.split('\t').map(str::to_owned).collect()).collect()
}

#[test]
fn a_kept_setting_is_not_tuned() {
    let folder = tempfile::tempdir().unwrap();
    write_corpus(folder.path());
    let trials = trials(folder.path(), &["--keep", "alpha,min_probability"]);
    let varies = |column: usize| trials.iter().any(|row| row[column] != trials[0][column]);
    assert_eq!([1, 2, 3].map(varies), [false, false, true]);
}

#[test]
fn tuning_identifies_languages_as_a_run_does() {
    let folder = tempfile::tempdir().unwrap();
    let texts = [
        ("en", "said on Monday that the government would raise the price of bread this year."),
        ("ar", "قال يوم الاثنين إن الحكومة سترفع سعر الخبز هذا العام."),
    ];
    let (mut lines, mut gold) = (String::new(), "doc\tchain\tentity\n".to_owned());
    for name in ["Ana", "Boris", "Celia"] {
        for (lang, text) in texts {
            lines += &(about(&format!("{name}-{lang}"), lang, name, text) + "\n");
            gold += &format!("{name}-{lang}\tc1\t{name}\n");
        }
    }
    fs::write(folder.path().join("gold.tsv"), gold).unwrap();
    fs::write(folder.path().join("docs.jsonl"), &lines).unwrap();
    let stated = trials(folder.path(), &[]);
    fs::write(folder.path().join("docs.jsonl"), lines.replace("\"lang\"", "\"unread\"")).unwrap();
    assert_eq!(trials(folder.path(), &[]), stated);
}
