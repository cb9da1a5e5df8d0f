//! What speaks against a name that the network has found. A chain goes by its surest mention, so a
//! surname beside its full name loses nothing.

use coreflow_names::OtherMeaning;

use super::passage::Passage;
use super::tags::{NAT, Name, NameType};
use super::units::{Case, Kind, normalise};
use crate::well_known;

const LONE_WORD: i32 = NAT;
const LONE_UNCASED_WORD: i32 = 2 * NAT;
const ORDINARY_WORD: i32 = NAT;
/// "The Union" is a name, but says too little to be found elsewhere.
const KIND_OF_BODY: i32 = 2 * NAT;
/// A line of ordinary words, such as a heading or an item of a menu.
const HEADING: i32 = 3 * NAT;
/// A person's name of ordinary words alone.
const PHRASE: i32 = 2 * NAT;
/// Its only capital is that of its sentence, and no list has it.
const SENTENCE_START: i32 = NAT;
/// The network is too sure of itself in scripts without spaces.
const UNSPACED: i32 = NAT * 3 / 4;

/// What to take off the log odds of a name, which is written as `text`.
pub fn doubt(passage: &Passage, name: &Name, text: &str) -> i32 {
    let (first, before) = (passage.unit(name.units.start), name.units.start - 1);
    let facts = passage.vocabulary.facts(&normalise(text).to_lowercase());
    let is_word = first.kind == Kind::Word;
    let is_lone = is_word && name.units.len() == 1;
    let mut words = name.units.clone();

    let is_heading =
        [before, name.units.end].iter().all(|&place| passage.unit(place).kind == Kind::LineBreak)
            && words.clone().all(|place| {
                passage.is_capitalised_noun(place) && passage.facts(place).given_name() < 2
            });
    let opens_sentence = passage.unit(before).kind == Kind::LineBreak
        || matches!(passage.units.mark(before), Some('.' | '!' | '?'));
    let has_one_capital =
        first.case == Case::Capital && !text.chars().skip(1).any(char::is_uppercase);
    let when = |applies: bool, cost: i32| if applies { cost } else { 0 };
    let of_any = when(is_heading, HEADING)
        + when(opens_sentence && has_one_capital && facts.name() == 0, SENTENCE_START)
        + when(!is_word, UNSPACED);
    let of_type = match name.name_type {
        NameType::Organisation => {
            let meaning = is_lone.then(|| well_known::other_meaning(text, passage.lang)).flatten();
            when(facts.ordinary() >= 2 && !facts.is_organisation(), ORDINARY_WORD)
                + when(meaning == Some(OtherMeaning::CommonNoun), KIND_OF_BODY)
        }
        NameType::Person => {
            let (as_name, lone_word) = match first.case {
                Case::Capital => (facts.person(), LONE_WORD),
                _ => (0, LONE_UNCASED_WORD),
            };
            let is_ordinary = |place| {
                let facts = passage.facts(place);
                facts.ordinary() > facts.person()
            };
            when(facts.ordinary() > as_name, ORDINARY_WORD)
                + when(is_lone, lone_word)
                + when(is_word && !is_lone && words.all(is_ordinary), PHRASE)
        }
        NameType::Location => 0,
    };
    of_any + of_type
}
