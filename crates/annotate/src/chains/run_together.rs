//! Parts a tagger's span that runs over two people, as in "told Veldanov Marta Brastel". Being the
//! fullest name, it would draw the mentions of both into one chain.

use coreflow_core::document::{EntityType, Lang};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::spellings::{Analysis, MOST_PARTNERS, Spellings};
use crate::found::FoundName;

/// The names of a text with such spans parted, if it has any.
pub fn parted(spellings: &Spellings, lang: Lang) -> Option<Vec<FoundName>> {
    let people = spellings.list.iter().filter(|spelling| {
        let name = &spellings.names[spelling.first_mention];
        name.entity_type == EntityType::Person && name.log_odds.is_some() && !spelling.is_lone()
    });
    let mut by_surname = HashMap::<u64, SmallVec<[&Analysis; 2]>>::new();
    for spelling in people.clone() {
        let bearers = by_surname.entry(spelling.analysis.name.stems().last()?).or_default();
        bearers.extend((bearers.len() < MOST_PARTNERS).then_some(&*spelling.analysis));
    }
    // Whether somebody has this surname, and not the other word.
    let is_borne = |surname: u64, other: u64| {
        let mut bearers = by_surname.get(&surname).into_iter().flatten();
        bearers.any(|bearer| bearer.name.stems().all(|stem| stem != other))
    };
    let analyse = |text| Analysis::of(text, &EntityType::Person, lang);
    let cuts = people.filter_map(|spelling| {
        let (text, name) = (spelling.text, &spelling.analysis.name);
        let last = name.stems().last()?;
        name.stems().find(|&stem| is_borne(stem, last))?;
        let is_cut = |&(cut, _): &(usize, &str)| {
            let word = analyse(text[..cut].rsplit(' ').next().unwrap_or_default());
            let (first, second) = (&word.name, &analyse(&text[cut + 1..]).name);
            first.stems().last().is_some_and(|stem| {
                is_borne(stem, last)
                    && first.as_given_name() == 0.0
                    && (second.word_count() > 1 || is_borne(last, stem))
            })
        };
        Some((text, text.match_indices(' ').find(is_cut)?.0))
    });
    let cuts: HashMap<_, _> = cuts.collect();
    let parts = |name: &FoundName| {
        let span = name.span.clone();
        let spans = match cuts.get(&spellings.text[span.clone()]) {
            Some(cut) => vec![span.start..span.start + cut, span.start + cut + 1..span.end],
            None => Vec::from([span]),
        };
        spans.into_iter().map(|span| FoundName { span, ..name.clone() }).collect::<Vec<_>>()
    };
    (!cuts.is_empty()).then(|| spellings.names.iter().flat_map(parts).collect())
}
