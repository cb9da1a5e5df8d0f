//! Which referring expressions of two aligned sentences translate each other (§3.2).

use std::ops::Range;

use super::sentences::Bead;
use crate::conditions::Condition;
use crate::language::{Category, Gender, compatible};
use crate::phrases::{Discourse, Person, Phrase, PhraseForm};
use crate::syntax::Relation;
use crate::wordnet::{Noun, Synset, Wordnet};
use coreflow_core::text::fold;

/// A pair must score this much, after the cost of standing in different parts of their sentences.
const LEAST_SCORE: f32 = 0.3;

/// For each side, English and then Romanian, what is known of each phrase.
pub struct PhraseAlignment {
    pub partners: [Vec<Option<usize>>; 2],
    /// The phrases of the sentences that translate its own.
    pub opposite: [Vec<Range<usize>>; 2],
}

pub fn align(discourses: [&Discourse; 2], beads: &[Bead]) -> PhraseAlignment {
    let mut alignment = PhraseAlignment {
        partners: discourses.map(|discourse| vec![None; discourse.phrases.len()]),
        opposite: discourses.map(|discourse| vec![0..0; discourse.phrases.len()]),
    };
    for bead in beads {
        let [english, romanian] = [0, 1].map(|side| BeadSide::new(discourses[side], &bead[side]));
        // Pronouns go last, to be placed by the nouns that they belong to.
        let nouns = alignment.pair_off(&english, &romanian, |_, one, other| {
            noun_score(&english, &romanian, one, other)
        });
        let has_nouns = [&english, &romanian]
            .iter()
            .all(|side| side.phrases().filter(|(_, phrase)| !phrase.form.is_pronoun()).count() > 2);
        if nouns == 0 && has_nouns {
            continue;
        }
        alignment.pair_off(&english, &romanian, |known, one, other| {
            pronoun_score(discourses, known, one, other)
        });
        alignment.pair_off(&english, &romanian, |_, one, other| {
            spelling_out_score(one.1, other.1).or_else(|| spelling_out_score(other.1, one.1))
        });
        alignment.opposite[0][english.places.clone()].fill(romanian.places.clone());
        alignment.opposite[1][romanian.places.clone()].fill(english.places.clone());
    }
    alignment
}

/// One side of a bead.
struct BeadSide<'a> {
    discourse: &'a Discourse,
    words: Range<usize>,
    places: Range<usize>,
    /// The words of each phrase's name or head, without diacritics.
    spellings: Vec<Vec<String>>,
    collapsed_senses: Vec<Vec<Synset>>,
}

impl<'a> BeadSide<'a> {
    fn new(discourse: &'a Discourse, sentences: &Range<usize>) -> Self {
        let words = discourse.text.sentences[sentences.start].start
            ..discourse.text.sentences[sentences.end - 1].end;
        let [first, end] = [words.start, words.end]
            .map(|word| discourse.phrases.partition_point(|phrase| phrase.head < word));
        let spell = |phrase: &Phrase| {
            discourse
                .text
                .words_in(&phrase.core)
                .take(6)
                .map(|word| fold(discourse.text.normal(word)))
                .collect()
        };
        Self {
            discourse,
            words,
            places: first..end,
            spellings: discourse.phrases[first..end].iter().map(spell).collect(),
            collapsed_senses: discourse.phrases[first..end]
                .iter()
                .map(|phrase| Wordnet::collapsed_senses(&phrase.noun, discourse.language))
                .collect(),
        }
    }

    fn phrases(&self) -> impl Iterator<Item = (usize, &'a Phrase)> {
        let all = self.places.clone().zip(&self.discourse.phrases[self.places.clone()]);
        all.filter(|(_, phrase)| !phrase.is_coordination && phrase.form != PhraseForm::Verb)
    }

    fn position(&self, phrase: &Phrase) -> f32 {
        (phrase.head - self.words.start) as f32 / self.words.len() as f32
    }
}

type Placed<'a> = (usize, &'a Phrase);

impl PhraseAlignment {
    /// Pairs the best first, one to one, and says how many pairs that made.
    fn pair_off(
        &mut self,
        english: &BeadSide,
        romanian: &BeadSide,
        score: impl Fn(&Self, Placed, Placed) -> Option<f32>,
    ) -> usize {
        let mut pairs = Vec::new();
        for one in english.phrases() {
            for other in romanian.phrases() {
                let distance = (english.position(one.1) - romanian.position(other.1)).abs();
                let score = score(self, one, other)
                    .map(|score| score - distance)
                    .filter(|&score| score >= LEAST_SCORE);
                pairs.extend(score.map(|score| (score, one.0, other.0)));
            }
        }
        pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
        pairs.retain(|&(_, one, other)| {
            let is_free = self.partners[0][one].is_none() && self.partners[1][other].is_none();
            if is_free {
                (self.partners[0][one], self.partners[1][other]) = (Some(other), Some(one));
            }
            is_free
        });
        pairs.len()
    }
}

fn noun_score(
    english: &BeadSide,
    romanian: &BeadSide,
    (place, one): Placed,
    (other_place, other): Placed,
) -> Option<f32> {
    if one.form.is_pronoun() || other.form.is_pronoun() {
        return None;
    }
    let (own, theirs) = (
        &english.spellings[place - english.places.start],
        &romanian.spellings[other_place - romanian.places.start],
    );
    let cognates =
        own.iter().filter(|word| theirs.iter().any(|other| are_cognate(word, other))).count();
    let is_named = [one, other].map(|phrase| phrase.attributes.name.is_some());
    match is_named {
        [true, true] if cognates > 0 => {
            Some(1.3 + cognates as f32 / own.len().max(theirs.len()) as f32)
        }
        [true, true] => (one.attributes.category == other.attributes.category).then_some(0.5),
        _ if is_circular(&one.noun, &other.noun) => Some(1.2),
        _ if cognates > 0 => Some(1.0),
        _ => is_dense(
            &english.collapsed_senses[place - english.places.start],
            &romanian.collapsed_senses[other_place - romanian.places.start],
        )
        .then_some(0.6),
    }
}

/// Equal, or alike in their first five letters.
fn are_cognate(one: &str, other: &str) -> bool {
    let common = one.bytes().zip(other.bytes()).take_while(|(one, other)| one == other).count();
    common >= 5 || common >= 3 && common == one.len()
}

/// Circularity: going from one noun to its synsets, across, and back to words leads to the other.
fn is_circular(english: &Noun, romanian: &Noun) -> bool {
    english.senses.iter().any(|sense| romanian.senses.contains(sense))
}

/// Semantic density: circularity again, after synsets with a word in common have been collapsed.
fn is_dense(english: &[Synset], romanian: &[Synset]) -> bool {
    english.iter().any(|synset| romanian.binary_search(synset).is_ok())
}

/// A translator may put a name for a pronoun.
fn spelling_out_score(pronoun: &Phrase, name: &Phrase) -> Option<f32> {
    let fits = pronoun.as_anaphor.has(Condition::HeOrShe)
        && name.attributes.name.is_some()
        && name.attributes.category == Some(Category::Person)
        && compatible(pronoun.attributes.gender.or(pronoun.inflection), name.attributes.gender)
        && (pronoun.role == Relation::Subject) == (name.role == Relation::Subject);
    fits.then_some(0.6)
}

fn pronoun_score(
    discourses: [&Discourse; 2],
    known: &PhraseAlignment,
    (_, one): Placed,
    (_, other): Placed,
) -> Option<f32> {
    let is_kind = |form| one.form == form || other.form == form;
    let agrees = one.person == other.person
        && (compatible(one.attributes.number, other.attributes.number)
            || one.person == Person::Second)
        && compatible::<Gender>(one.attributes.gender, other.inflection);
    if !one.form.is_pronoun()
        || !other.form.is_pronoun()
        || is_kind(PhraseForm::Relative)
        || !agrees
    {
        return None;
    }
    // Romanian leaves most subjects out, so an English one must not take the object's place.
    if (one.role == Relation::Subject) != (other.role == Relation::Subject) {
        return None;
    }
    let owned = |side: usize, pronoun: &Phrase| {
        discourses[side].phrase_at(discourses[side].text.words[pronoun.head].governor?)
    };
    let translated = owned(0, one).and_then(|noun| known.partners[0][noun]);
    Some(match (one.form == other.form, is_kind(PhraseForm::Possessive)) {
        (true, true) if translated.is_some() && translated == owned(1, other) => 1.2,
        (true, _) if one.role == other.role => 0.75,
        (true, _) => 0.6,
        (false, _) => 0.45,
    })
}
