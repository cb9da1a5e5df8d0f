//! Classes of consistent nouns, from what the heuristics link in unlabelled text.

use std::collections::{BTreeMap, BTreeSet};

use coreflow_anaphora::cocktail::{Cocktail, PartialChains};
use coreflow_anaphora::heuristics::ClassLists;
use coreflow_anaphora::language::{Language, WordHash};
use coreflow_anaphora::phrases::Discourse;

/// In how many chains two nouns must have met.
const LEAST_CHAINS: usize = 2;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum ClassMember {
    NameType(String),
    Noun(WordHash),
}

pub fn grow<'a>(
    cocktail: &Cocktail,
    discourses: impl Iterator<Item = &'a Discourse>,
) -> ClassLists {
    let mut counts: BTreeMap<(Language, ClassMember, WordHash), usize> = BTreeMap::new();
    let mut spellings: BTreeMap<(Language, WordHash), &str> = BTreeMap::new();
    for discourse in discourses {
        for chain in members(cocktail, discourse) {
            for member in &chain {
                let others = chain.iter().filter(|&other| other != member);
                if let ClassMember::Noun(noun) = member {
                    others.for_each(|other| {
                        *counts.entry((discourse.language, other.clone(), *noun)).or_default() += 1
                    });
                }
            }
        }
        for phrase in discourse.phrases.iter().filter(|phrase| phrase.form.is_nominal()) {
            // The shortest form seen is the nearest to the lemma.
            let spelling = discourse.text.normal(phrase.head);
            let known =
                spellings.entry((discourse.language, phrase.noun.lemma)).or_insert(spelling);
            *known = std::cmp::min_by_key(*known, spelling, |word| word.len());
        }
    }
    let mut lists = ClassLists::new();
    for ((language, member, noun), _) in
        counts.into_iter().filter(|&(_, count)| count >= LEAST_CHAINS)
    {
        let label = match member {
            ClassMember::NameType(label) => label,
            ClassMember::Noun(other) => spellings[&(language, other)].to_owned(),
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
fn members(
    cocktail: &Cocktail,
    discourse: &Discourse,
) -> impl Iterator<Item = BTreeSet<ClassMember>> {
    let partial_chains = PartialChains::linked(&discourse.phrases, &cocktail.resolve(discourse));
    let mut chains: BTreeMap<usize, BTreeSet<ClassMember>> = BTreeMap::new();
    for (place, phrase) in discourse.phrases.iter().enumerate() {
        let name_type = phrase
            .attributes
            .name
            .map(|chain| ClassMember::NameType(discourse.name_types[chain].to_string()));
        let noun = (phrase.form.is_nominal() && !phrase.noun.senses.is_empty())
            .then_some(ClassMember::Noun(phrase.noun.lemma));
        chains.entry(partial_chains.root(place)).or_default().extend(name_type.or(noun));
    }
    chains.into_values()
}
