//! Where to look for an antecedent. Every list is bounded, so time is linear in the text.

use hashbrown::HashMap;

use crate::conditions::Condition;
use crate::language::{Key, Language, Number, Sort};
use crate::phrases::{Form, Person, Phrase, Reading};
use crate::wordnet::Wordnet;

const MOST_RECENT: usize = 36;
const RECENT_SENTENCES: usize = 3;
/// How many phrases of one kind count, however far back they are.
const MOST_OF_A_KIND: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Head(Key),
    Verb(Key),
    /// "I", "we" or "you".
    Participant(bool, bool),
    Named(u8),
    HeOrShe,
}

/// The phrases read so far, by kind.
#[derive(Default)]
pub struct Memory(HashMap<Kind, Vec<usize>>);

impl Memory {
    pub fn remember(&mut self, reading: &Reading, place: usize) {
        let phrase = &reading.phrases[place];
        let mut file = |kind| self.0.entry(kind).or_default().push(place);
        match phrase.form {
            Form::Verb => file(Kind::Verb(phrase.noun.lemma)),
            _ if phrase.person != Person::Third => file(participant(phrase)),
            _ if phrase.as_anaphor.has(Condition::HeOrShe) => file(Kind::HeOrShe),
            form if form.is_pronoun() || is_inner_noun(phrase) => {}
            form => {
                file(Kind::Head(phrase.noun.lemma));
                if form == Form::Name {
                    phrase.adjuncts.iter().for_each(|&word| file(Kind::Head(word)));
                    phrase.traits.sort.into_iter().for_each(|sort| file(Kind::Named(sort as u8)));
                }
            }
        }
    }

    fn recall(&self, kind: Kind) -> impl Iterator<Item = usize> {
        self.0
            .get(&kind)
            .into_iter()
            .flat_map(|places| places.iter().rev().take(MOST_OF_A_KIND).copied())
    }

    /// The closest first, and last any that lie ahead.
    pub fn candidates(
        &self,
        reading: &Reading,
        place: usize,
        ahead: impl Iterator<Item = usize>,
    ) -> Vec<usize> {
        let anaphor = &reading.phrases[place];
        let mut found = Vec::with_capacity(MOST_RECENT + 3 * MOST_OF_A_KIND);
        if anaphor.form.is_pronoun() || anaphor.form == Form::Definite {
            let is_recent = |&other: &usize| {
                reading.phrases[other].sentence + RECENT_SENTENCES >= anaphor.sentence
            };
            let is_open = |&other: &usize| {
                reading.phrases[other].form != Form::Verb && !is_inner_noun(&reading.phrases[other])
            };
            found.extend((0..place).rev().take(MOST_RECENT).take_while(is_recent).filter(is_open));
        }
        if anaphor.person != Person::Third {
            found.extend(self.recall(participant(anaphor)));
        } else if anaphor.as_anaphor.has(Condition::HeOrShe) {
            found.extend(
                self.recall(Kind::HeOrShe).chain(self.recall(Kind::Named(Sort::Person as u8))),
            );
        } else if !anaphor.form.is_pronoun() {
            found.extend(self.recall(Kind::Head(anaphor.noun.lemma)));
        }
        if anaphor.form == Form::Definite {
            found.extend(
                anaphor
                    .traits
                    .sort
                    .into_iter()
                    .flat_map(|sort| self.recall(Kind::Named(sort as u8))),
            );
            if reading.language == Language::English {
                let verbs = Wordnet::built_in().source_verbs(anaphor.noun.lemma);
                found.extend(verbs.flat_map(|verb| self.recall(Kind::Verb(verb)).next()));
            }
        }
        found.extend(ahead.filter(|&other| other != place));
        found.sort_unstable_by_key(|&other| (other > place, other.abs_diff(place)));
        found.dedup();
        found
    }
}

fn participant(pronoun: &Phrase) -> Kind {
    let is_first = pronoun.person == Person::First;
    Kind::Participant(is_first, is_first && pronoun.traits.number == Some(Number::Plural))
}

/// Like "tax" in "the tax law", which refers to nothing.
pub fn is_inner_noun(phrase: &Phrase) -> bool {
    phrase.form.is_nominal() && phrase.as_anaphor.has(Condition::Modifier) && phrase.ties.is_empty()
}
