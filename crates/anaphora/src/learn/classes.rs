//! Classes of consistent nouns, from what the heuristics link in unlabelled text.

use std::collections::{BTreeMap, BTreeSet};

use crate::cocktail::{Cocktail, Entities};
use crate::heuristics::ClassLists;
use crate::language::{Key, Language};
use crate::phrases::Reading;

/// In how many chains two nouns must have met.
const LEAST_CHAINS: usize = 2;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Member {
    NameType(String),
    Noun(Key),
}

pub fn grow<'a>(cocktail: &Cocktail, readings: impl Iterator<Item = &'a Reading>) -> ClassLists {
    let mut counts: BTreeMap<(Language, Member, Key), usize> = BTreeMap::new();
    let mut spellings: BTreeMap<(Language, Key), &str> = BTreeMap::new();
    for reading in readings {
        for chain in members(cocktail, reading) {
            for member in &chain {
                let others = chain.iter().filter(|&other| other != member);
                if let Member::Noun(noun) = member {
                    others.for_each(|other| {
                        *counts.entry((reading.language, other.clone(), *noun)).or_default() += 1
                    });
                }
            }
        }
        for phrase in reading.phrases.iter().filter(|phrase| phrase.form.is_nominal()) {
            // The shortest form seen is the nearest to the lemma.
            let spelling = reading.text.normal(phrase.head);
            let known = spellings.entry((reading.language, phrase.noun.lemma)).or_insert(spelling);
            *known = std::cmp::min_by_key(*known, spelling, |word| word.len());
        }
    }
    let mut lists = ClassLists::new();
    for ((language, member, noun), _) in
        counts.into_iter().filter(|&(_, count)| count >= LEAST_CHAINS)
    {
        let label = match member {
            Member::NameType(label) => label,
            Member::Noun(other) => spellings[&(language, other)].to_owned(),
        };
        lists
            .entry(language)
            .or_default()
            .entry(label)
            .or_default()
            .push(spellings[&(language, noun)].to_owned());
    }
    lists.values_mut().flat_map(BTreeMap::values_mut).for_each(|nouns| nouns.sort());
    lists
}

/// The known nouns of each chain, and the type of its name.
fn members(cocktail: &Cocktail, reading: &Reading) -> impl Iterator<Item = BTreeSet<Member>> {
    let entities = Entities::linked(&reading.phrases, &cocktail.resolve(reading));
    let mut chains: BTreeMap<usize, BTreeSet<Member>> = BTreeMap::new();
    for (place, phrase) in reading.phrases.iter().enumerate() {
        let name_type =
            phrase.traits.name.map(|chain| Member::NameType(reading.name_types[chain].to_string()));
        let noun = (phrase.form.is_nominal() && !phrase.noun.senses.is_empty())
            .then_some(Member::Noun(phrase.noun.lemma));
        chains.entry(entities.root(place)).or_default().extend(name_type.or(noun));
    }
    chains.into_values()
}
