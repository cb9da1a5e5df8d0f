//! How surely a listed name that stands in a text is meant as that name, whatever the tagger made of it.

use std::ops::Range;

use coreflow_core::document::{Chain, Document, EntityType, Lang};
use coreflow_core::text::words;
use coreflow_names::{OtherMeaning, Spelling};
use serde::{Deserialize, Serialize};

use super::name_list::NameList;
use super::score::{Emit, FAINTEST, ListFeature, Scorer, commonness, is_acronym};

/// So many occurrences of one name in a text are looked at.
const MOST_OCCURRENCES: usize = 16;

/// The likeliest occurrence of a listed name in a document.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sighting {
    pub listed: Spelling,
    /// In thousandths.
    pub score: i16,
    /// In bytes.
    pub span: Range<usize>,
    /// The id of the chain of which it is a mention.
    pub chain: Option<String>,
}

/// What the tagger made of an occurrence, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Mention,
    OtherType,
    Untagged,
    WithinMention,
}

impl Scorer {
    pub fn sightings(&self, list: &NameList, document: &Document) -> Vec<Sighting> {
        let occurrences = list.occurrences(&document.text, document.lang.unwrap_or(Lang::UNKNOWN));
        let sightings = occurrences.chunk_by(|one, other| one.0 == other.0).map(|occurrences| {
            let mut found = None;
            let score = self.score(|emit| found = Some(self.sight(occurrences, document, emit)));
            found.map(|found| Sighting { score, ..found })
        });
        // A ship may bear a person's name, so it takes a chain to say which is meant.
        let is_told = |it: &Sighting| {
            it.chain.is_some() || EntityType::USUAL.contains(it.listed.entity_type())
        };
        sightings.flatten().filter(is_told).filter(|sighting| sighting.score >= FAINTEST).collect()
    }

    /// Picks among the occurrences of one name, and emits the features in place of a score.
    pub fn sight(
        &self,
        occurrences: &[(&Spelling, Range<usize>)],
        document: &Document,
        emit: &mut Emit,
    ) -> Sighting {
        use ListFeature::*;
        let (listed, text) = (occurrences[0].0, &*document.text);
        let seen = occurrences.iter().take(MOST_OCCURRENCES).map(|(_, span)| {
            let (standing, chain) = standing_of(listed, span, document);
            let is_other_case = case_of(&text[span.clone()]) != case_of(listed.text());
            let doubts = (opens_sentence(&text[..span.start]), is_beside_capital(text, span));
            (
                (is_other_case && standing != Standing::Mention, standing, doubts),
                is_other_case,
                chain,
                span,
            )
        });
        let ((_, standing, (opens, beside_capital)), is_other_case, chain, span) =
            seen.min_by_key(|it| it.0).expect("there is an occurrence");
        let (name, written) = (self.matcher.name(listed), &text[span.clone()]);
        let (length, lang) = (words(written).count(), document.lang.unwrap_or(Lang::UNKNOWN));
        let (everyday, is_in_dictionary) = self.everydayness(written, lang);
        emit(TextPerson, listed.is_person().into());
        emit(TextCommon, commonness(name));
        emit(OtherCase, is_other_case.into());
        match standing {
            Standing::Mention => {
                emit(Mention, 1.0);
                emit(TextOpen, self.is_open(listed).into());
            }
            Standing::OtherType => emit(OtherType, 1.0),
            Standing::Untagged => {
                emit(Untagged, 1.0);
                emit(OpensSentence, (opens && length == 1).into());
                emit(BesideCapital, beside_capital.into());
            }
            Standing::WithinMention => {
                let is_person = chain.is_some_and(|it| it.entity_type == EntityType::Person);
                emit(WithinMention, 1.0);
                emit(WithinOther, (is_person != listed.is_person()).into());
                emit(WithinPlain, (!listed.is_person() && !name.is_distinctive()).into());
            }
        }
        if standing != Standing::Mention {
            let meaning = self.matcher.other_meaning(written, lang);
            let is_place = matches!(meaning, Some(OtherMeaning::Country | OtherMeaning::Place));
            let capitals =
                |name| words(name).filter(|it| it.text.starts_with(char::is_uppercase)).count();
            emit(Everyday, everyday);
            emit(EverydayWord, if length == 1 && is_in_dictionary { everyday } else { 0.0 });
            emit(PlaceName, is_place.into());
            emit(Respaced, (length != words(listed.text()).count()).into());
            // A list in capitals says nothing of which words have one.
            let has_small = listed.text().contains(char::is_lowercase);
            emit(FewerCapitals, (has_small && capitals(written) < capitals(listed.text())).into());
        }
        let chain = chain.filter(|_| standing == Standing::Mention).map(|chain| chain.id.clone());
        Sighting { listed: listed.clone(), score: 0, span: span.clone(), chain }
    }
}

/// Whether a name has no capital, and whether it is a short acronym.
fn case_of(name: &str) -> [bool; 2] {
    [!name.contains(char::is_uppercase), is_acronym(name) && name.chars().count() <= 4]
}

fn opens_sentence(before: &str) -> bool {
    let last = before.trim_end_matches([' ', '"', '\'', '“', '„', '«']).chars().next_back();
    last.is_none_or(|last| ".!?:\n".contains(last))
}

fn is_beside_capital(text: &str, span: &Range<usize>) -> bool {
    let before = text[..span.start].strip_suffix(' ').and_then(|it| it.rsplit(' ').next());
    let before = before.filter(|word| word.ends_with(char::is_alphabetic));
    let mut neighbours = before.into_iter().chain(text[span.end..].strip_prefix(' '));
    neighbours.any(|word| word.starts_with(char::is_uppercase))
}

fn standing_of<'a>(
    listed: &Spelling,
    span: &Range<usize>,
    document: &'a Document,
) -> (Standing, Option<&'a Chain>) {
    let chains = document.chains.iter().flatten();
    let mentions = chains.flat_map(|chain| chain.names().map(move |name| (chain, name)));
    let length = words(&document.text[span.clone()]).count();
    let standings = mentions.filter_map(|(chain, mention)| {
        let own = mention.span.as_ref().filter(|it| it.start < span.end && span.start < it.end)?;
        let both = &document.text[own.start.min(span.start)..own.end.max(span.end)];
        let standing = match words(&mention.text).count() {
            _ if words(both).count() > length => Standing::WithinMention,
            // The tagger has cut the name short.
            count if count < length => return None,
            _ if chain.entity_type == *listed.entity_type() => Standing::Mention,
            _ => Standing::OtherType,
        };
        Some((standing, Some(chain)))
    });
    standings.min_by_key(|(standing, _)| *standing).unwrap_or((Standing::Untagged, None))
}
