//! Which mention of a response is which mention of the key.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::{Result, ensure};

use coreflow_core::annotated::{Annotated, MarkedChain};
use coreflow_core::document::{EntityType, MentionKind};

#[derive(Clone, Default)]
pub struct ChainOptions {
    /// Demand the whole span, even where the key gives a minimal one.
    pub exact: bool,
    /// Leave out chains of one mention, on both sides.
    pub no_singletons: bool,
    /// Leave out chains of other types. Those without a type stay.
    pub types: Option<Vec<EntityType>>,
}

/// A mention of the key, of the response or of both, with the number of its chain in each.
pub struct Aligned {
    pub key: Option<usize>,
    pub response: Option<usize>,
    pub is_pronoun: bool,
    place: Range<usize>,
    minimal: Vec<Range<usize>>,
    optional: bool,
}

/// All the mentions of both sides, in the order of the text.
pub fn align(
    key: &Annotated,
    response: &Annotated,
    options: &ChainOptions,
) -> Result<Vec<Aligned>> {
    let (key_ruler, response_ruler) = rulers(key, response)?;
    let mut aligned = mentions(key, &key_ruler, options, |chain| (Some(chain), None));
    let by_place: HashMap<_, _> =
        aligned.iter().enumerate().map(|(index, mention)| (mention.place.clone(), index)).collect();
    let mut inexact = Vec::new();
    for mention in mentions(response, &response_ruler, options, |chain| (None, Some(chain))) {
        match by_place.get(&mention.place) {
            Some(&index) => aligned[index].response = mention.response,
            None => inexact.push(mention),
        }
    }
    if !options.exact {
        match_minimal_spans(&mut aligned, &mut inexact);
    }
    waive_optional_mentions(&mut aligned, &inexact);
    aligned.append(&mut inexact);
    aligned.sort_by_key(|mention| (mention.place.start, mention.place.end));
    Ok(aligned)
}

/// Where the units start in which both sides count alike: letters if their texts differ only in
/// white space, and otherwise tokens, since the reference scorer never looks at the words.
fn rulers(key: &Annotated, response: &Annotated) -> Result<(Vec<usize>, Vec<usize>)> {
    fn letters(document: &Annotated) -> impl Iterator<Item = (usize, char)> {
        document.text.char_indices().filter(|(_, letter)| !letter.is_whitespace())
    }
    let same = letters(key).zip(letters(response)).take_while(|(one, other)| one.1 == other.1);
    let agreed = same.count();
    let starts = |document| letters(document).map(|(start, _)| start).collect::<Vec<_>>();
    let (key_letters, response_letters) = (starts(key), starts(response));
    if agreed == key_letters.len() && agreed == response_letters.len() {
        return Ok((key_letters, response_letters));
    }
    let tokens = |side: &Annotated| side.tokens().map(|token| token.span.start).collect::<Vec<_>>();
    let (key_tokens, response_tokens) = (tokens(key), tokens(response));
    let excerpt = |side: &Annotated, starts: &[usize]| -> String {
        side.text[starts.get(agreed).copied().unwrap_or(side.text.len())..]
            .chars()
            .take(20)
            .collect()
    };
    ensure!(
        !key_tokens.is_empty() && key_tokens.len() == response_tokens.len(),
        "the texts of document {:?} differ: the key has {:?} where the response has {:?}",
        key.id,
        excerpt(key, &key_letters),
        excerpt(response, &response_letters),
    );
    Ok((key_tokens, response_tokens))
}

/// A span that is marked twice stays in the first of its chains, as in the reference scorer.
fn mentions(
    document: &Annotated,
    ruler: &[usize],
    options: &ChainOptions,
    sides: fn(usize) -> (Option<usize>, Option<usize>),
) -> Vec<Aligned> {
    let units_before = |byte: usize| ruler.partition_point(|start| *start < byte);
    let place = |span: &Range<usize>| units_before(span.start)..units_before(span.end);
    let wanted = |chain: &&MarkedChain| match (&options.types, &chain.entity_type) {
        (Some(types), Some(entity_type)) => types.contains(entity_type),
        _ => true,
    };
    let (mut seen, mut mentions) = (HashSet::new(), Vec::new());
    for (number, chain) in document.chains.iter().filter(wanted).enumerate() {
        let (key, response) = sides(number);
        let fresh: Vec<_> =
            chain.mentions.iter().filter(|mention| seen.insert(place(&mention.span))).collect();
        if options.no_singletons && fresh.len() == 1 {
            seen.remove(&place(&fresh[0].span));
            continue;
        }
        mentions.extend(fresh.into_iter().map(|mention| Aligned {
            key,
            response,
            is_pronoun: document.kind(mention) == MentionKind::Pronoun,
            place: place(&mention.span),
            minimal: mention.minimal.iter().map(place).collect(),
            optional: mention.optional,
        }));
    }
    mentions
}

/// Pairs each response mention with the shortest free key mention that holds it and whose minimal
/// span it covers. Those that find none stay in `response`.
fn match_minimal_spans(key: &mut [Aligned], response: &mut Vec<Aligned>) {
    let mut minimal = Vec::new();
    for (index, mention) in key.iter().enumerate() {
        minimal.extend(mention.minimal.iter().map(|span| (span.start, span.end, index)));
    }
    minimal.sort_unstable();
    response.sort_by_key(|mention| (mention.place.len(), mention.place.start));
    response.retain(|mention| {
        let Range { start, end } = mention.place;
        let best = minimal[minimal.partition_point(|span| span.0 < start)..]
            .iter()
            .take_while(|span| span.0 < end)
            .filter(|span| span.1 <= end)
            .map(|span| span.2)
            .filter(|&index| key[index].response.is_none())
            .filter(|&index| key[index].place.start <= start && end <= key[index].place.end)
            .min_by_key(|&index| key[index].place.len());
        if let Some(index) = best {
            key[index].response = mention.response;
        }
        best.is_none()
    });
}

/// An optional mention stays in the key only if the response links it to its chain. A mention
/// that is alone once those are gone is not asked for either.
fn waive_optional_mentions(key: &mut [Aligned], unmatched: &[Aligned]) {
    let mut shared = HashMap::new();
    let mut response_sizes = HashMap::new();
    for mention in key.iter().chain(unmatched).filter(|mention| mention.response.is_some()) {
        *shared.entry((mention.key, mention.response)).or_insert(0) += 1;
        *response_sizes.entry(mention.response).or_insert(0) += 1;
    }
    let is_waived = |mention: &Aligned| {
        mention.optional
            && shared.get(&(mention.key, mention.response)).is_none_or(|size| *size < 2)
    };
    let mut kept_and_waived = HashMap::new();
    for mention in key.iter() {
        kept_and_waived.entry(mention.key).or_insert([0, 0])[usize::from(is_waived(mention))] += 1;
    }
    for mention in key {
        let left_alone = matches!(kept_and_waived[&mention.key], [1, waived] if waived > 0);
        if left_alone || is_waived(mention) {
            mention.key = None;
            mention.response = mention.response.filter(|_| response_sizes[&mention.response] > 1);
        }
    }
}
