//! Where to look for an antecedent. Every list is bounded, so time is linear in the text.

use hashbrown::HashMap;

use crate::conditions::Condition;
use crate::language::{Category, Language, Number, WordHash};
use crate::phrases::{Discourse, Person, Phrase, PhraseForm};
use crate::wordnet::Wordnet;

const MOST_RECENT: usize = 36;
const RECENT_SENTENCES: usize = 3;
/// How many phrases of one kind count, however far back they are.
const MOST_OF_A_KIND: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum IndexKey {
    Head(WordHash),
    Verb(WordHash),
    Adjunct(WordHash),
    /// "I", "we" or "you".
    Participant(bool, bool),
    Named(u8),
    HeOrShe,
}

/// The phrases read so far, listed under each kind of anaphor that may refer to them.
#[derive(Default)]
pub struct AntecedentIndex(HashMap<IndexKey, Vec<usize>>);

impl AntecedentIndex {
    pub fn insert(&mut self, discourse: &Discourse, place: usize) {
        let phrase = &discourse.phrases[place];
        let mut file = |kind| self.0.entry(kind).or_default().push(place);
        match phrase.form {
            PhraseForm::Verb => file(IndexKey::Verb(phrase.noun.lemma)),
            _ if phrase.person != Person::Third => file(participant(phrase)),
            _ if phrase.as_anaphor.has(Condition::HeOrShe) => file(IndexKey::HeOrShe),
            form if form.is_pronoun() => {}
            _ if is_inner_noun(phrase) => file(IndexKey::Adjunct(phrase.noun.lemma)),
            form => {
                file(IndexKey::Head(phrase.noun.lemma));
                if form == PhraseForm::Name {
                    phrase.adjuncts.iter().for_each(|&word| file(IndexKey::Head(word)));
                    phrase
                        .attributes
                        .category
                        .into_iter()
                        .for_each(|category| file(IndexKey::Named(category as u8)));
                }
            }
        }
    }

    fn latest(&self, kind: IndexKey) -> impl Iterator<Item = usize> {
        self.0
            .get(&kind)
            .into_iter()
            .flat_map(|places| places.iter().rev().take(MOST_OF_A_KIND).copied())
    }

    /// The closest first, and last any that lie ahead.
    pub fn candidates(
        &self,
        discourse: &Discourse,
        place: usize,
        ahead: impl Iterator<Item = usize>,
    ) -> Vec<usize> {
        let anaphor = &discourse.phrases[place];
        if is_inner_noun(anaphor) {
            return self.latest(IndexKey::Adjunct(anaphor.noun.lemma)).collect();
        }
        let mut found = Vec::with_capacity(MOST_RECENT + 3 * MOST_OF_A_KIND);
        if anaphor.form.is_pronoun() || anaphor.form == PhraseForm::Definite {
            let is_recent = |&other: &usize| {
                discourse.phrases[other].sentence + RECENT_SENTENCES >= anaphor.sentence
            };
            let is_open = |&other: &usize| {
                discourse.phrases[other].form != PhraseForm::Verb
                    && !is_inner_noun(&discourse.phrases[other])
            };
            found.extend((0..place).rev().take(MOST_RECENT).take_while(is_recent).filter(is_open));
        }
        if anaphor.person != Person::Third {
            found.extend(self.latest(participant(anaphor)));
        } else if anaphor.as_anaphor.has(Condition::HeOrShe) {
            found.extend(
                self.latest(IndexKey::HeOrShe)
                    .chain(self.latest(IndexKey::Named(Category::Person as u8))),
            );
        } else if !anaphor.form.is_pronoun() {
            found.extend(self.latest(IndexKey::Head(anaphor.noun.lemma)));
        }
        if anaphor.form == PhraseForm::Definite {
            found.extend(
                anaphor
                    .attributes
                    .category
                    .into_iter()
                    .flat_map(|category| self.latest(IndexKey::Named(category as u8))),
            );
            if discourse.language == Language::English {
                let verbs = Wordnet::built_in().source_verbs(anaphor.noun.lemma);
                found.extend(verbs.flat_map(|verb| self.latest(IndexKey::Verb(verb)).next()));
            }
        }
        found.extend(ahead.filter(|&other| other != place));
        found.sort_unstable_by_key(|&other| (other > place, other.abs_diff(place)));
        found.dedup();
        found
    }
}

fn participant(pronoun: &Phrase) -> IndexKey {
    let is_first = pronoun.person == Person::First;
    IndexKey::Participant(is_first, is_first && pronoun.attributes.number == Some(Number::Plural))
}

/// Like "tax" in "the tax law", which only modifies another noun.
pub fn is_inner_noun(phrase: &Phrase) -> bool {
    phrase.form.is_nominal()
        && phrase.as_anaphor.has(Condition::Modifier)
        && phrase.constructions.is_empty()
}
