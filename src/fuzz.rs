//! What the targets in `fuzz/` run. Each takes any bytes, and panics only if coreflow is wrong.

use std::path::Path;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use coreflow_annotate::chain_names;
use coreflow_annotate::{self as annotate, Annotator};
use coreflow_core::document::{Document, Lang};
use coreflow_engine::config::File;
use coreflow_eval::{ChainOptions, ChainTally};
use coreflow_formats::corpus::ace::{apf, record};
use coreflow_formats::corpus::{Annotated, Format, Writer};
use coreflow_formats::input;
use coreflow_lexicon::{self as lexicon, Background, Lexicon};
use coreflow_names::Matcher;
use coreflow_paper::Classifier;
use coreflow_paper::topics::TopicModel;

const ARTICLE: &str = "Mira Oskel of the Survey Office met a captain.";

/// An `.sgm` file, then its APF from `<?xml` on.
pub fn sgm(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (source, xml) = text.split_at(text.find("<?xml").unwrap_or(text.len()));
    let annotations = apf::read(xml).unwrap_or_default();
    for record in record::join(source, &annotations).iter().flat_map(|joined| &joined.records) {
        let document = &record.document;
        for mention in document.chains.iter().flatten().flat_map(|chain| &chain.mentions) {
            assert!(mention.span.clone().is_none_or(|span| document.text[span] == *mention.text));
        }
        input::to_json(document);
    }
    let mut copy = Vec::new();
    if !annotations.is_empty() {
        apf::relink(xml, |_| Some("e1"), &mut copy).unwrap();
        assert_eq!(apf::read(str::from_utf8(&copy).unwrap()).unwrap().len(), annotations.len());
    }
}

/// A MUC file.
pub fn muc(bytes: &[u8]) {
    corpus(Format::Muc, bytes);
}

/// A CoNLL-2012 or CorefUD file.
pub fn conll(bytes: &[u8]) {
    corpus(Format::Conll, bytes);
    corpus(Format::Corefud, bytes);
}

/// Whatever is read can be scored, and reads back from each format with the mentions it can hold.
fn corpus(format: Format, bytes: &[u8]) {
    let mentions = |document: &Annotated| -> usize {
        document.chains.iter().map(|chain| chain.mentions.len()).sum()
    };
    for document in format.parse(&String::from_utf8_lossy(bytes), chain_names).iter().flatten() {
        ChainTally::default().add(document, document, &ChainOptions::default()).unwrap();
        Writer::new(Format::Jsonl).write(document, &mut std::io::sink()).unwrap();
        for format in [Format::Conll, Format::Corefud, Format::Muc] {
            let mut written = Vec::new();
            let left_out = Writer::new(format).write(document, &mut written).unwrap();
            let written = String::from_utf8(written).unwrap();
            match &format.parse(&written, chain_names)[..] {
                [Ok(copy)] if mentions(copy) + left_out == mentions(document) => {}
                read => panic!("{written:?} reads back as {read:?}"),
            }
        }
    }
}

/// A dataflow file. It is not loaded, since it may name any file or command.
pub fn dataflow(bytes: &[u8]) {
    drop(File::parse("fuzzed", &String::from_utf8_lossy(bytes)));
}

/// A model file. Its checksum is put right, or it would stop nearly every input. A model that
/// opens is used.
pub fn model(bytes: &[u8]) {
    let Some(end) = memchr::memchr(b'\n', bytes) else { return };
    let (header, rest) = bytes.split_at(end + 1);
    let Some(body) = rest.get(size_of::<u64>()..) else { return };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, [header, &xxh3_64(body).to_le_bytes(), body].concat()).unwrap();
    let header = String::from_utf8_lossy(header);
    drop(use_model(header.split(' ').nth(1).unwrap_or_default(), file.path()));
}

/// Each kind of model that a user can supply.
fn use_model(kind: &str, path: &Path) -> Result<()> {
    let (here, lang) = (Path::new(""), Lang::ENGLISH);
    match kind {
        "names" => _ = Matcher::open(path)?,
        "tagger" => {
            let mut settings = annotate::Settings::default();
            settings.tagger.replace(path.into());
            let mut article =
                Document { text: ARTICLE.into(), lang: Some(lang), ..Document::default() };
            Annotator::new(&settings, here)?.annotate(&mut article);
        }
        "lexicon" => {
            let settings = lexicon::Settings { files: vec![path.into()], ..Default::default() };
            Lexicon::open(&settings, here)?.map(ARTICLE, lang, drop);
        }
        "background" => {
            let background = Background::open(path)?;
            let lexicon = Lexicon::open(&lexicon::Settings::default(), here)?;
            lexicon.map(ARTICLE, lang, |mapped| _ = background.rate(mapped.term));
        }
        "topics" => {
            let model = TopicModel::read(path)?;
            for lang in model.languages() {
                model.best_topics(ARTICLE, lang);
                model.ranked_words(lang);
            }
        }
        "paper-names" => _ = Classifier::read(path)?.probability("mra scl", "mra awscl"),
        _ => {}
    }
    Ok(())
}
