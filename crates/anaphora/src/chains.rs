//! From links to chains, in either of the ways in which corpora mark mentions.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::HashSet;

use super::cocktail::{AnaphoricLink, PartialChains};
use super::conditions::Condition;
use super::language::Number;
use super::phrases::{Attributes, Discourse, Phrase, PhraseForm};
use coreflow_core::document::{Chain, EntityType, Mention, MentionKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// A name without its titles, and of a noun phrase the head.
    Heads,
    /// Whole noun phrases with their appositions, and no chain of one mention, as in OntoNotes.
    Phrases,
}

/// `names` are the chains that the discourse was made with. Under `Extent::Heads` they keep their ids,
/// types and names, and chains without a name follow them.
pub fn chains(
    source: &str,
    discourse: &Discourse,
    links: &[AnaphoricLink],
    names: &[Chain],
    extent: Extent,
) -> Vec<Chain> {
    let partial_chains = PartialChains::linked(&discourse.phrases, links);
    let hidden: HashSet<_> =
        links.iter().filter(|link| is_hidden(link, extent)).map(|link| link.anaphor).collect();
    let mut chains = names.to_vec();
    if extent == Extent::Phrases {
        chains.iter_mut().for_each(|chain| chain.mentions.clear());
    }
    let mut spans: HashSet<_> = chains
        .iter()
        .flat_map(|chain| &chain.mentions)
        .filter_map(|mention| mention.span.clone())
        .collect();
    let mut nameless: BTreeMap<usize, Chain> = BTreeMap::new();
    for (place, phrase) in discourse.phrases.iter().enumerate() {
        let (entity, span) = (partial_chains.of(place), span(discourse, phrase, extent));
        if entity.size > 1 && !hidden.contains(&place) && spans.insert(span.clone()) {
            let chain = match entity.attributes.name {
                Some(name) => &mut chains[name],
                None => nameless
                    .entry(partial_chains.root(place))
                    .or_insert_with(|| unnamed(entity.attributes)),
            };
            chain.mentions.push(Mention {
                text: source[span.clone()].into(),
                span: Some(span),
                kind: kind(phrase),
            });
        }
    }
    let start = |mention: &Mention| mention.span.as_ref().map_or(usize::MAX, |span| span.start);
    let mut nameless: Vec<_> =
        nameless.into_values().filter(|chain| chain.mentions.len() > 1).collect();
    nameless.sort_by_key(|chain| start(&chain.mentions[0]));
    let mut ids = (1..).map(|number| format!("c{number}"));
    let taken: HashSet<_> = names.iter().map(|chain| &chain.id).collect();
    for mut chain in nameless {
        chain.id = ids.find(|id| !taken.contains(id)).unwrap_or_default();
        chains.push(chain);
    }
    chains.retain(|chain| extent == Extent::Heads || chain.mentions.len() > 1);
    chains.iter_mut().for_each(|chain| chain.mentions.sort_by_key(start));
    chains
}

pub fn span(discourse: &Discourse, phrase: &Phrase, extent: Extent) -> Range<usize> {
    match extent {
        Extent::Phrases if !phrase.form.is_pronoun() => discourse.text.span(&phrase.words),
        _ => phrase.core.clone(),
    }
}

/// Whether the anaphor counts as part of its antecedent's mention.
fn is_hidden(link: &AnaphoricLink, extent: Extent) -> bool {
    match link.construction {
        Some(Condition::RelativeClause | Condition::Title) => true,
        Some(Condition::Apposition | Condition::Copula) => extent == Extent::Phrases,
        _ => false,
    }
}

/// Only the name tagger makes names, so that clustering sees the same ones with and without anaphora.
fn kind(phrase: &Phrase) -> MentionKind {
    match phrase.form {
        PhraseForm::Name if phrase.attributes.name.is_some() => MentionKind::Name,
        form if form.is_pronoun() => MentionKind::Pronoun,
        _ => MentionKind::Nominal,
    }
}

/// A noun's category is too unsure to go by, so only "he" and "she" give a type.
fn unnamed(attributes: Attributes) -> Chain {
    let is_person = attributes.gender.is_some() && attributes.number == Some(Number::Singular);
    let entity_type = if is_person { EntityType::Person } else { EntityType::parse("MISC") };
    Chain::new(String::new(), entity_type, Vec::new())
}
