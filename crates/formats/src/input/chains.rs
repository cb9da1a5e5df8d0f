//! The chains that a document brings: read within the limits, then checked against its text.

use anyhow::{Context, Result, bail, ensure};
use hashbrown::HashSet;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer};
use serde_json::value::RawValue;

use super::frame::quote;
use super::json::{JsonString, capped, checked};
use super::limits;
use super::locate::locate_mentions;
use super::offsets::{self, Claim, Offset, OffsetUnit};
use super::warning::{Cautions, Kind};
use coreflow_core::document::{Chain, EntityType, Mention, MentionKind};

pub struct GivenChains<'a>(pub Vec<GivenChain<'a>>);

#[derive(Debug, Deserialize)]
#[serde(expecting = "a chain, with id, type and mentions")]
pub struct GivenChain<'a> {
    #[serde(borrow)]
    pub id: JsonString<'a>,
    #[serde(borrow, rename = "type")]
    pub label: JsonString<'a>,
    #[serde(borrow, deserialize_with = "read_mentions")]
    pub mentions: Vec<GivenMention<'a>>,
    /// The annotator's notes. Other tools use these names too, so another value is passed over.
    #[serde(borrow)]
    pub score: Option<&'a RawValue>,
    #[serde(borrow)]
    pub boilerplate: Option<&'a RawValue>,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "a mention, with start and end or with text")]
pub struct GivenMention<'a> {
    pub start: Option<Offset>,
    pub end: Option<Offset>,
    #[serde(borrow)]
    pub text: Option<JsonString<'a>>,
    #[serde(borrow)]
    pub kind: Option<JsonString<'a>>,
}

const MENTIONS: &str = "mentions in a document";
const MENTION_BYTES: &str = "bytes in a document's mentions";
const CHAINS: &str = "chains in a document";

impl<'de> Deserialize<'de> for GivenChains<'de> {
    fn deserialize<Reader: Deserializer<'de>>(reader: Reader) -> Result<Self, Reader::Error> {
        let mut mentions = 0;
        let within_limits = checked(|chain: &GivenChain, before| {
            mentions += chain.mentions.len();
            limits::check(mentions, limits::MENTIONS, MENTIONS)?;
            limits::check(before + 1, limits::CHAINS, CHAINS)
        });
        within_limits.deserialize(reader).map(Self)
    }
}

fn read_mentions<'de: 'a, 'a, Reader: Deserializer<'de>>(
    reader: Reader,
) -> Result<Vec<GivenMention<'a>>, Reader::Error> {
    capped(limits::MENTIONS, MENTIONS).deserialize(reader)
}

impl GivenMention<'_> {
    /// Whether it says that it holds nothing. Offsets may also turn out to cover only spaces.
    fn is_blank(&self) -> bool {
        let is_blank_text = || self.text.as_ref().map(|text| text.0.trim_start().is_empty());
        match (self.start, self.end) {
            (Some(start), Some(end)) if start.0 == end.0 => is_blank_text().unwrap_or(true),
            (None, None) => is_blank_text().unwrap_or(false),
            _ => false,
        }
    }
}

pub fn check_chains(
    mut given: Vec<GivenChain>,
    text: &str,
    unit: OffsetUnit,
    cautions: &mut Cautions,
) -> Result<Vec<Chain>> {
    check_ids(&given)?;
    let mut with_blank = None;
    for chain in given.iter_mut().filter(|chain| chain.mentions.iter().any(GivenMention::is_blank))
    {
        with_blank.get_or_insert_with(|| quote(&chain.id.0));
        chain.mentions.retain(|mention| !mention.is_blank());
    }
    let spans = offsets::to_bytes(text, unit, &claims(&given))?;
    // Each span is about to be copied, and they may overlap.
    let copied = spans.iter().map(|span| span.len()).sum();
    limits::check(copied, limits::LINE_BYTES, MENTION_BYTES)?;

    let mut spans = spans.into_iter();
    let mut check_mention = |given: &GivenMention| {
        let (span, text) = match (given.start, given.end, &given.text) {
            (Some(_), Some(_), _) => {
                let span = spans.next().context("a claim for each pair of offsets")?;
                (Some(span.clone()), &text[span])
            }
            (None, None, Some(JsonString(text))) => (None, text.as_ref()),
            _ => bail!("a mention needs both start and end, or else text alone"),
        };
        let kind = given.kind.as_ref().map_or(Ok(MentionKind::Name), |kind| parse_kind(&kind.0))?;
        if kind == MentionKind::Name {
            limits::check_name(text)?;
        }
        Ok(Mention { span, text: text.into(), kind })
    };
    let mut chains = Vec::with_capacity(given.len());
    for GivenChain { id: JsonString(id), label, mentions, score, boilerplate } in given {
        let (given, mut mentions) = (&mentions, Vec::with_capacity(mentions.len()));
        for given in given {
            let mention = check_mention(given).with_context(|| format!("chain {}", quote(&id)))?;
            if mention.text.chars().all(char::is_whitespace) {
                with_blank.get_or_insert_with(|| quote(&id));
            } else {
                mentions.push(mention);
            }
        }
        drop_repeated_spans(&mut mentions);
        let share = score.and_then(|score| score.get().parse::<f32>().ok());
        let share = share.filter(|share| (0.0..=1.0).contains(share));
        chains.push(Chain {
            score: share.map(|share| (share * 100.0).round() as u8),
            boilerplate: boilerplate.is_some_and(|flag| flag.get() == "true"),
            ..Chain::new(id.into(), entity_type(&label.0)?, mentions)
        });
    }
    let left_out = |id| (Kind::BlankMention, format!("chain {id}: a blank mention is left out"));
    cautions.extend(with_blank.map(left_out));
    locate_mentions(&mut chains, text);
    Ok(chains)
}

/// The first stays, and is a name if any of them is.
fn drop_repeated_spans(mentions: &mut Vec<Mention>) {
    let start = |mention: &Mention| mention.span.as_ref().map(|span| span.start);
    if mentions.windows(2).all(|pair| start(&pair[0]) < start(&pair[1])) {
        return;
    }
    let names = mentions.iter().filter(|mention| mention.kind == MentionKind::Name);
    let names: HashSet<_> = names.filter_map(|mention| mention.span.clone()).collect();
    let mut seen = HashSet::new();
    mentions.retain_mut(|mention| {
        let Some(span) = mention.span.clone() else { return true };
        if names.contains(&span) {
            mention.kind = MentionKind::Name;
        }
        seen.insert(span)
    });
}

/// Holds chains that a tagger found to the limits of given ones, so that they can be read back.
pub fn check_found(chains: &[Chain]) -> Result<()> {
    limits::check(chains.len(), limits::CHAINS, CHAINS)?;
    let mentions = || chains.iter().flat_map(|chain| &chain.mentions);
    limits::check(mentions().count(), limits::MENTIONS, MENTIONS)?;
    let bytes = mentions().map(|mention| mention.text.len()).sum();
    limits::check(bytes, limits::LINE_BYTES, MENTION_BYTES)?;
    chains.iter().flat_map(Chain::names).try_for_each(|name| limits::check_name(&name.text))
}

fn check_ids(chains: &[GivenChain]) -> Result<()> {
    let mut seen = HashSet::with_capacity(chains.len());
    for GivenChain { id: JsonString(id), .. } in chains {
        ensure!(!id.is_empty(), "a chain's id is empty");
        limits::check(id.len(), limits::ID_BYTES, "bytes in a chain's id")?;
        ensure!(seen.insert(id), "repeated chain id {}", quote(id));
    }
    Ok(())
}

fn claims<'a>(chains: &'a [GivenChain]) -> Vec<Claim<'a>> {
    let mut claims = Vec::with_capacity(chains.iter().map(|chain| chain.mentions.len()).sum());
    for chain in chains {
        claims.extend(chain.mentions.iter().filter_map(|mention| {
            Some(Claim {
                chain: Some(&chain.id.0),
                start: mention.start?.0,
                end: mention.end?.0,
                text: mention.text.as_ref().map(|text| text.0.as_ref()),
            })
        }));
    }
    claims
}

pub fn entity_type(label: &str) -> Result<EntityType> {
    // The usual spellings are spared the allocation of folding their case.
    Ok(match label {
        "PER" => EntityType::Person,
        "ORG" => EntityType::Organisation,
        "LOC" => EntityType::Location,
        _ => {
            ensure!(!label.trim().is_empty(), "a type is empty");
            limits::check(label.len(), limits::ID_BYTES, "bytes in a type")?;
            EntityType::parse(label)
        }
    })
}

pub fn kind_label(kind: MentionKind) -> &'static str {
    match kind {
        MentionKind::Name => "NAM",
        MentionKind::Nominal => "NOM",
        MentionKind::Pronoun => "PRO",
    }
}

pub fn parse_kind(label: &str) -> Result<MentionKind> {
    [MentionKind::Name, MentionKind::Nominal, MentionKind::Pronoun]
        .into_iter()
        .find(|kind| label.trim().eq_ignore_ascii_case(kind_label(*kind)))
        .with_context(|| format!("kind {} is not NAM, NOM or PRO", quote(label)))
}
