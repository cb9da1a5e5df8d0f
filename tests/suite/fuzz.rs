//! The checks of the fuzz targets, on seeded changes to the fixtures. They assert for themselves.

use coreflow::fuzz;

use crate::support::{arg, coreflow, fixture};

/// Runs `check` on copies of the files, each with a few stretches cut out or copied elsewhere.
fn check_spliced(check: fn(&[u8]), files: &[&str]) {
    let clean: Vec<_> =
        files.iter().flat_map(|name| std::fs::read(fixture(name)).unwrap()).collect();
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..2000 {
        let mut bytes = clean.clone();
        for _ in 0..random.usize(1..5) {
            let (from, to) = (random.usize(..clean.len() - 12), random.usize(..bytes.len() - 12));
            let piece = &clean[from..from + random.usize(..12)];
            bytes.splice(to..to + random.usize(..12), piece.iter().copied());
        }
        check(&bytes);
    }
}

#[test]
fn damaged_corpora_are_refused_or_read_back_whole() {
    check_spliced(fuzz::muc, &["corpora/story.muc"]);
    check_spliced(fuzz::conll, &["corpora/story.conll"]);
    check_spliced(fuzz::conll, &["corpora/story.conllu"]);
}

#[test]
fn damaged_ace_files_never_misplace_a_mention() {
    let stem = "ace/data/English/nw/adj/wire.0001";
    check_spliced(fuzz::sgm, &[&format!("{stem}.sgm"), &format!("{stem}.apf.xml")]);
}

/// Such files were once taken, and failed only when results were written back.
#[test]
fn apf_that_cannot_be_copied_is_refused_when_read() {
    let stem = "ace/data/English/nw/adj/wire.0001";
    let apf = std::fs::read_to_string(fixture(&format!("{stem}.apf.xml"))).unwrap();
    let corpus = tempfile::tempdir().unwrap();
    std::fs::copy(fixture(&format!("{stem}.sgm")), corpus.path().join("wire.0001.sgm")).unwrap();
    let replay = |apf: &str| {
        std::fs::write(corpus.path().join("wire.0001.apf.xml"), apf).unwrap();
        coreflow(&["replay", arg(corpus.path())], "")
    };
    assert!(replay(&apf).ok().contains("assign"));
    let bare_attribute = "<entity CDOCID='x' ID='e' TYPE='PER' CLASS ";
    for broken in [format!("{apf}</entity>"), apf.replacen("<entity ", bare_attribute, 1)] {
        let ran = replay(&broken);
        assert_eq!((ran.status, ran.stdout.as_str()), (1, ""), "{}", ran.stderr);
        assert!(ran.stderr.contains("wire.0001.apf.xml:"), "{}", ran.stderr);
    }
}

#[test]
fn a_topic_model_with_any_byte_wrong_is_refused_or_usable() {
    let folder = tempfile::tempdir().unwrap();
    let [texts, model] = ["texts.jsonl", "topics.bin"].map(|name| folder.path().join(name));
    std::fs::write(&texts, r#"{"texts":{"en":"survey office","es":"oficina"}}"#).unwrap();
    coreflow(&["train", "topics", arg(&texts), "--topics", "2", "-o", arg(&model)], "").ok();
    let clean = std::fs::read(model).unwrap();
    for place in 0..clean.len() {
        let mut bytes = clean.clone();
        bytes[place] ^= 0x42;
        fuzz::model(&bytes);
    }
}
