//! Tokens, their tags with gender and number, and an approximate dependency tree.

pub mod linear;
mod parsed;
pub mod parser;
mod spelling;
mod tag;
pub mod tagger;
mod tokens;

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use self::linear::{HashedFeatures, Linear};
pub use self::parsed::{LONGEST_SENTENCE, ParsedText, ParsedWord};
use self::parser::ParserState;
pub use self::tag::{Pos, PosTag, Relation, TagFeature};
pub use self::tokens::split;
use super::language::Language;
use coreflow_core::model_file::Format;

pub const FORMAT: Format = Format { kind: "pos", version: 1 };

#[derive(Serialize, Deserialize)]
pub struct SyntaxModel<'a> {
    pub tags: Vec<PosTag>,
    #[serde(borrow)]
    pub tagger: Linear<'a>,
    pub parser: Linear<'a>,
    pub labeller: Linear<'a>,
}

impl SyntaxModel<'_> {
    pub fn built_in(language: Language) -> &'static SyntaxModel<'static> {
        static ENGLISH: LazyLock<SyntaxModel> = LazyLock::new(|| {
            FORMAT.embedded_as("pos-en", include_bytes!("../../../../models/pos-en.bin"))
        });
        static ROMANIAN: LazyLock<SyntaxModel> = LazyLock::new(|| {
            FORMAT.embedded_as("pos-ro", include_bytes!("../../../../models/pos-ro.bin"))
        });
        match language {
            Language::English => &ENGLISH,
            Language::Romanian => &ROMANIAN,
        }
    }

    /// Tags and parses. The words for which `ends_name` holds are known to be proper nouns.
    pub fn analyse(&self, text: &mut ParsedText, ends_name: impl Fn(usize) -> bool) {
        let mut features = HashedFeatures::default();
        for sentence in &text.sentences {
            let words = &mut text.words[sentence.clone()];
            for index in 0..words.len() {
                tagger::describe(words, index, &mut features);
                let is_name = ends_name(sentence.start + index);
                let allowed = |class: usize| !is_name || self.tags[class].pos == Pos::Proper;
                words[index].tag = self.tags[self.tagger.best(&features, allowed)];
            }
            let mut state = ParserState::new(words);
            while !state.is_done() {
                state.describe(&mut features);
                state.apply(self.parser.best(&features, |step| state.allows(step)));
            }
            for (index, word) in words.iter_mut().enumerate() {
                state.describe_arc(index, &mut features);
                word.relation = Relation::ALL[self.labeller.best(&features, |_| true)].0;
                let governor = sentence.start + state.governors[index];
                word.governor = (governor < sentence.end).then_some(governor);
            }
        }
        text.index_dependents();
    }
}
