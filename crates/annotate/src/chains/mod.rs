//! Which names of one document are one entity's.
//!
//! 1. [`spellings`]: the distinct names, as the name matcher analyses them.
//! 2. [`cues`]: what the text says outright of two neighbouring names.
//! 3. [`grouping`]: the fullest spellings found the entities, and each shorter one gets those that it fits.
//! 4. [`choice`]: a mention that fits several entities goes to the likeliest, or to none.
//!
//! The last two steps are logistic regressions, whose weights are in `models/chains.txt`.

mod choice;
mod cues;
mod examples;
mod grouping;
mod spellings;

use std::ops::Range;
use std::sync::LazyLock;

use coreflow_core::document::{Chain, EntityType, Lang, Mention, MentionKind};
use coreflow_names::{ShorteningFeature, Weights};
use smallvec::SmallVec;

use self::choice::{ChoiceFeature, likeliest};
use self::grouping::{Entities, SettingFeature};
use self::spellings::Spellings;
use crate::found::FoundName;
use crate::{language, network};
pub use examples::{choice_examples, fit_examples};

/// The kind of the chain model's file.
pub const CHAIN_MODEL: &str = "chains";

/// The features of the model's two steps. An example numbers them as they stand here.
pub fn chain_features() -> [Vec<&'static str>; 2] {
    [[ShorteningFeature::NAMES, SettingFeature::NAMES].concat(), ChoiceFeature::NAMES.into()]
}

static WEIGHTS: LazyLock<[Box<[f32]>; 2]> = LazyLock::new(|| {
    let weights = Weights::parse(CHAIN_MODEL, include_str!("../../../../models/chains.txt"));
    let weights = weights.expect("the built-in chain model");
    chain_features().map(|features| weights.of(&features))
});

/// Groups typed names, given as byte ranges of `text`, into chains `c1`, `c2`, … in the order of
/// their first mentions. Ranges that are empty, repeated or not in the text are left out.
pub fn chain_names(
    text: &str,
    lang: Option<Lang>,
    spans: Vec<(Range<usize>, EntityType)>,
) -> Vec<Chain> {
    let lang = lang.unwrap_or_else(|| language::identify(text));
    chain_found(text, lang, spans.into_iter().map(FoundName::from).collect())
}

/// As `chain_names`, with a score for each chain whose names have odds. The mentions that are nobody's
/// have chains of their own, which score 0.
pub fn chain_found(text: &str, lang: Lang, names: Vec<FoundName>) -> Vec<Chain> {
    let [fit_weights, choice_weights] = &*WEIGHTS;
    let spellings = Spellings::read(text, lang, names);
    let entities = Entities::group(&spellings, fit_weights);
    let owners = entities.assign(|_, candidates| likeliest(candidates, choice_weights));

    let mut chains: Vec<(Chain, bool, SmallVec<[i32; 4]>)> = Vec::new();
    let mut chain_of = vec![None; entities.list.len() + spellings.list.len()];
    for (at, (name, owner)) in spellings.names.iter().zip(owners).enumerate() {
        let group = owner.unwrap_or(entities.list.len() + spellings.of_mention[at]);
        let place = *chain_of[group].get_or_insert_with(|| {
            let id = format!("c{}", chains.len() + 1);
            let chain = Chain::new(id, name.entity_type.clone(), Vec::new());
            chains.push((chain, owner.is_some(), SmallVec::new()));
            chains.len() - 1
        });
        let ((chain, _, odds), text) = (&mut chains[place], text[name.span.clone()].into());
        chain.mentions.push(Mention {
            span: Some(name.span.clone()),
            text,
            kind: MentionKind::Name,
        });
        odds.extend(name.log_odds);
    }
    let scored = |(chain, is_owned, odds): (Chain, bool, SmallVec<_>)| Chain {
        score: score(&odds).map(|score| if is_owned { score } else { 0 }),
        ..chain
    };
    chains.into_iter().map(scored).collect()
}

/// A chain is as sure as its surest mention, whose odds allow for its being repeated.
fn score(log_odds: &[i32]) -> Option<u8> {
    log_odds.iter().copied().max().map(network::percent)
}
