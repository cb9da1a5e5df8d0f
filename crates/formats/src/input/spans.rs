//! Names that another tagger has found: spaCy, Hugging Face, Flair, Prodigy, Label Studio.

use std::ops::Range;

use anyhow::{Context, Result};
use coreflow_core::text::Script;
use serde::Deserialize;

use super::chains::{check_found, entity_type};
use super::limits;
use super::offsets::{self, Claim, Offset, OffsetUnit};
use super::record::{Field, Record};
use coreflow_core::document::{Chain, EntityType, Lang};

/// Fields that hold a list of spans, or in spaCy's `spans` a map of lists.
const SURE_LISTS: &[&str] = &["ents", "spans"];
/// Fields that may also hold something else, such as a feed's own keywords.
const OTHER_LISTS: &[&str] = &["entities", "ner", "label", "labels"];
/// Label Studio's lists of attempts at a task: people's before a model's.
const ATTEMPTS: &[&str] = &["annotations", "completions", "predictions"];
/// What the published models of these tools call dates, numbers and all else that is no name.
const NOT_NAMES: &str = "O DATE TIME DATETIME DATE_TIME PERIOD DURATION TIMEX DT TI TME DAT TIM \
    PERCENT PERCENTAGE MONEY QUANTITY ORDINAL CARDINAL NUMBER NUMERIC_VALUE NUMEX NUM QT MSR AGE \
    PHONE PHONE_NUMBER TITLE_AFFIX";

/// Groups the typed names of a text, given as byte ranges, into chains.
pub type Chainer = fn(&str, Option<Lang>, Vec<(Range<usize>, EntityType)>) -> Vec<Chain>;

/// A label, or Flair's object of a label and its confidence.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a label")]
enum Label {
    Plain(String),
    Scored {
        #[serde(alias = "_value")]
        value: String,
    },
}

#[derive(Default, Deserialize)]
struct Span {
    #[serde(alias = "start_char", alias = "start_offset", alias = "start_pos")]
    start: Option<Offset>,
    #[serde(alias = "end_char", alias = "end_offset", alias = "end_pos")]
    end: Option<Offset>,
    label: Option<String>,
    labels: Option<Vec<Label>>,
    entity_group: Option<String>,
    entity: Option<String>,
    entity_type: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    /// The text between the offsets.
    text: Option<String>,
    /// That text as a tokeniser spells it, perhaps lower-cased or as a `##piece`.
    word: Option<String>,
}

impl Span {
    fn read(item: Field) -> Result<Self> {
        if !item.is_list() {
            return item.parse();
        }
        let (start, end, label) = item.parse()?;
        Ok(Self { start: Some(start), end: Some(end), label: Some(label), ..Self::default() })
    }

    fn label(&self) -> Option<&str> {
        let listed = self.labels.as_ref().and_then(|labels| labels.first());
        let listed = listed.map(|(Label::Plain(value) | Label::Scored { value })| value);
        let named = [&self.entity_group, &self.label, &self.entity, &self.entity_type, &self.kind];
        listed.or_else(|| named.into_iter().flatten().next()).map(String::as_str)
    }

    /// The label without its `B-` or `I-`, and whether it goes on with the span before.
    fn tag(&self) -> (&str, bool) {
        let label = self.label().unwrap_or_default();
        match label.split_once('-') {
            Some(("I" | "E" | "L", bare)) => (bare, true),
            Some(("B" | "S" | "U", bare)) => (bare, false),
            _ => (label, false),
        }
    }

    fn is_piece(&self) -> bool {
        self.word.as_ref().is_some_and(|word| word.starts_with("##"))
    }
}

/// Whether this is a tagger's span, and not a document or something else under the same name.
pub fn is_span(item: Field) -> bool {
    Span::read(item).is_ok_and(|span| {
        span.label().is_some()
            && (span.word.is_some() || span.start.is_some() && span.end.is_some())
    })
}

pub struct Spans {
    spans: Vec<Span>,
    is_label_studio: bool,
}

impl Spans {
    /// `None` if no tagger has been over the document.
    pub fn find(record: &Record) -> Result<Option<Self>> {
        // In Prodigy, these are spans that a person has found to be wrong, or would not judge.
        if record.get("answer").is_some_and(|answer| answer.is("reject") || answer.is("ignore")) {
            return Ok(None);
        }
        let mut found_none = false;
        for name in SURE_LISTS.iter().chain(OTHER_LISTS) {
            let items = match record.get(name) {
                Some(list) if list.is_list() => list.items()?,
                Some(groups) if *name == "spans" => grouped_items(groups)?,
                _ => continue,
            };
            let is_sure = SURE_LISTS.contains(name);
            if items.iter().any(|item| is_sure || is_span(*item)) {
                return Self::from_items(&items)
                    .map(Some)
                    .with_context(|| format!("in \"{name}\""));
            }
            found_none |= is_sure;
        }
        for name in ATTEMPTS {
            let attempts = record.get(name).filter(|field| field.is_list());
            let attempts = attempts.map(Field::items).transpose()?.unwrap_or_default();
            let is_kept = |attempt: &&Field| {
                attempt.get("was_cancelled").is_none_or(|cancelled| cancelled.0 != "true")
            };
            if let Some(result) = attempts.iter().rfind(is_kept).and_then(|last| last.get("result"))
            {
                // Beside the spans are relations and choices about the whole text.
                let values = result.items()?.into_iter().filter_map(|region| region.get("value"));
                let items: Vec<_> = values.filter(|value| value.get("labels").is_some()).collect();
                return Ok(Some(Self { is_label_studio: true, ..Self::from_items(&items)? }));
            }
        }
        found_none.then(|| Self::from_items(&[])).transpose()
    }

    pub fn from_items(items: &[Field]) -> Result<Self> {
        limits::check(items.len(), limits::MENTIONS, "spans in a document")?;
        let mut spans: Vec<_> =
            items.iter().map(|item| Span::read(*item)).collect::<Result<_>>()?;
        spans.retain(|span| span.start.zip(span.end).is_none_or(|(start, end)| start.0 != end.0));
        Ok(Self { spans, is_label_studio: false })
    }

    /// The span, as `#0-15`, if this is Prodigy's yes-or-no question about one span.
    pub fn question(&self, record: &Record) -> Option<String> {
        let [Span { start: Some(start), end: Some(end), .. }] = self.spans[..] else { return None };
        let is_manual = record.get("_view_id").is_some_and(|view| !view.is("ner"));
        let is_task = record.get("_task_hash").and(record.get("answer")).is_some();
        (is_task && !is_manual).then(|| format!("#{}-{}", start.0, end.0))
    }

    /// What tells one list from another, however it was written: the words and their offsets.
    pub fn content(&self) -> String {
        let describe = |span: &Span| {
            let start = span.start.map_or(0, |start| start.0);
            format!("{start} {}\0", span.word.as_deref().unwrap_or_default())
        };
        self.spans.iter().map(describe).collect()
    }

    /// Where there is no text, the spans' own words become it.
    pub fn into_chains(
        self,
        text: &mut String,
        lang: Option<Lang>,
        unit: OffsetUnit,
        chain_names: Chainer,
    ) -> Result<Vec<Chain>> {
        let is_spelled_out = text.is_empty();
        let places = if is_spelled_out { self.spell_out(text)? } else { self.place(text, unit)? };
        let mut names = Vec::new();
        for (place, label) in join_tokens(self.spans.iter().zip(places), text, is_spelled_out) {
            limits::check_name(&text[place.clone()])?;
            if let Some(entity_type) = name_type(label)? {
                names.push((place, entity_type));
            }
        }
        let chains = chain_names(text, lang, names);
        check_found(&chains)?;
        Ok(chains)
    }

    fn place(&self, text: &str, unit: OffsetUnit) -> Result<Vec<Range<usize>>> {
        let claims = self.spans.iter().map(|span| {
            let (start, end) = span.start.zip(span.end).context("a span needs start and end")?;
            Ok(Claim { chain: None, start: start.0, end: end.0, text: span.text.as_deref() })
        });
        let claims = claims.collect::<Result<Vec<_>>>()?;
        if !self.is_label_studio {
            return offsets::to_bytes(text, unit, &claims);
        }
        // It once counted UTF-16 units, which the text of its spans shows where it is given.
        let unchecked: Vec<_> = claims.iter().map(|claim| Claim { text: None, ..*claim }).collect();
        let fitting = [unit, OffsetUnit::Utf16].into_iter().find_map(|unit| {
            let places = offsets::to_bytes(text, unit, &unchecked).ok()?;
            let agrees = |(place, claim): (&Range<usize>, &Claim)| {
                claim.text.is_none_or(|shown| reads_as(&text[place.clone()], shown))
            };
            places.iter().zip(&claims).all(agrees).then_some(places)
        });
        fitting.map_or_else(|| offsets::to_bytes(text, unit, &claims), Ok)
    }

    /// Writes the words out, and gives their places. Those that were not neighbours get a line each.
    fn spell_out(&self, text: &mut String) -> Result<Vec<Range<usize>>> {
        let mut previous_end: Option<Offset> = None;
        let places = self.spans.iter().map(|span| {
            let advice = "the spans have no text to refer to; name its field with --text-field";
            let word = span.word.as_ref().context(advice)?;
            let gap = previous_end.zip(span.start).map(|(end, start)| start.0.abs_diff(end.0));
            let starts_word = word.starts_with(['▁', 'Ġ', ' ']);
            text.push_str(match gap {
                _ if text.is_empty() || span.is_piece() => "",
                Some(0) if !starts_word => "",
                Some(0 | 1) | None if span.tag().1 => " ",
                _ => "\n",
            });
            previous_end = span.end;
            let start = text.len();
            text.push_str(word.trim_start_matches(['#', '▁', 'Ġ', ' ']));
            Ok(start..text.len())
        });
        places.collect()
    }
}

/// Label Studio writes a line break as `\n`, and folds spaces as a browser does.
fn reads_as(text: &str, shown: &str) -> bool {
    text == shown || text.split_whitespace().eq(shown.replace("\\n", " ").split_whitespace())
}

fn grouped_items(groups: Field<'_>) -> Result<Vec<Field<'_>>> {
    let groups = groups.object().unwrap_or_default();
    let lists = groups.values().filter(|list| list.is_list()).map(Field::items);
    Ok(lists.collect::<Result<Vec<_>>>()?.concat())
}

/// Joins tagged tokens and pieces of words into names. Of two that overlap, the earlier stays, or
/// the longer if they start together.
fn join_tokens<'a>(
    spans: impl Iterator<Item = (&'a Span, Range<usize>)>,
    text: &str,
    is_spelled_out: bool,
) -> Vec<(Range<usize>, &'a str)> {
    let mut spans: Vec<_> = spans.collect();
    spans.sort_by_key(|(_, place)| (place.start, std::cmp::Reverse(place.end)));
    let mut names: Vec<(Range<usize>, &str)> = Vec::new();
    for (span, place) in spans {
        if names.last().is_some_and(|(last, _)| place.start < last.end) {
            continue;
        }
        // Some tokenisers count the space before a word as part of it.
        let start = place.end - text[place.clone()].trim_start().len();
        let end = place.start + text[place].trim_end().len();
        let (label, goes_on) = span.tag();
        let joins = |(last, last_label): &&mut (Range<usize>, &str)| {
            let gap = &text[last.end..start];
            let is_within_word = text[..start].ends_with(char::is_alphanumeric)
                && text[start..].starts_with(char::is_alphanumeric);
            let is_token = (span.word.is_some() || is_within_word) && *last_label == label;
            // Grouping stops at a piece that is tagged as a start, even within a word. But without
            // spaces, two names may touch.
            let is_one_word = span.entity.is_some() || !text[start..].starts_with(is_unspaced);
            // A name may be wrapped, but does not go on into the next paragraph.
            let line_breaks = usize::from(!is_spelled_out);
            let is_space = gap.trim_start().is_empty() && gap.matches('\n').count() <= line_breaks;
            gap.is_empty() && (span.is_piece() || is_token && is_one_word)
                || goes_on && *last_label == label && is_space
        };
        if start < end {
            match names.last_mut().filter(joins) {
                Some((last, _)) => last.end = end,
                None => names.push((start..end, label)),
            }
        }
    }
    names
}

fn is_unspaced(letter: char) -> bool {
    Script::of_char(letter).is_some_and(Script::is_unspaced)
}

fn name_type(label: &str) -> Result<Option<EntityType>> {
    Ok(match label.to_uppercase().as_str() {
        "PERSNAME" | "PRS" | "PS" | "PEOPLE" => Some(EntityType::Person),
        "ORGNAME" | "OG" | "COMPANY" => Some(EntityType::Organisation),
        "GPE" | "GPE_LOC" | "GPE_ORG" | "LC" | "PLACE" | "PLACENAME" | "GEOGNAME" => {
            Some(EntityType::Location)
        }
        other if NOT_NAMES.split(' ').any(|known| known == other) => None,
        _ => Some(entity_type(label)?),
    })
}
