//! The chains that a document brings: read within the limits, then checked against its text.

use anyhow::{Context, Result, bail, ensure};
use hashbrown::HashSet;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer};

use super::frame::quote;
use super::limits;
use super::locate::locate_mentions;
use super::offsets::{self, Claim, Offset, OffsetUnit};
use super::record::{Word, capped, checked};
use coreflow_core::document::{Chain, EntityType, Mention, MentionKind};

pub struct GivenChains<'a>(pub Vec<GivenChain<'a>>);

#[derive(Deserialize)]
#[serde(expecting = "a chain, with id, type and mentions")]
pub struct GivenChain<'a> {
    #[serde(borrow)]
    id: Word<'a>,
    #[serde(borrow, rename = "type")]
    label: Word<'a>,
    #[serde(borrow, deserialize_with = "read_mentions")]
    mentions: Vec<GivenMention<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a mention, with start and end or with text")]
struct GivenMention<'a> {
    start: Option<Offset>,
    end: Option<Offset>,
    #[serde(borrow)]
    text: Option<Word<'a>>,
    #[serde(borrow)]
    kind: Option<Word<'a>>,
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

pub fn check_chains(given: Vec<GivenChain>, text: &str, unit: OffsetUnit) -> Result<Vec<Chain>> {
    check_ids(&given)?;
    let spans = offsets::to_bytes(text, unit, &claims(&given))?;
    // Each span is about to be copied, and they may overlap.
    let copied = spans.iter().map(|span| span.len()).sum();
    limits::check(copied, limits::LINE_BYTES, MENTION_BYTES)?;

    let mut spans = spans.into_iter();
    let mut check_mention = |given: GivenMention| {
        let (span, text) = match (given.start, given.end, given.text) {
            (Some(_), Some(_), _) => {
                let span = spans.next().context("a claim for each pair of offsets")?;
                (Some(span.clone()), text[span].to_owned())
            }
            (None, None, Some(Word(text))) => (None, text.into_owned()),
            _ => bail!("a mention needs both start and end, or else text alone"),
        };
        ensure!(!text.trim_start().is_empty(), "a mention is blank");
        let kind = given.kind.map_or(Ok(MentionKind::Name), |kind| parse_kind(&kind.0))?;
        if kind == MentionKind::Name {
            limits::check_name(&text)?;
        }
        Ok(Mention { span, text, kind })
    };
    let mut chains = Vec::with_capacity(given.len());
    for GivenChain { id: Word(id), label, mentions } in given {
        let mentions: Result<_> = mentions.into_iter().map(&mut check_mention).collect();
        let mentions = mentions.with_context(|| format!("chain {}", quote(&id)))?;
        chains.push(Chain::new(id.into(), entity_type(&label.0)?, mentions));
    }
    locate_mentions(&mut chains, text);
    Ok(chains)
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
    for GivenChain { id: Word(id), .. } in chains {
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
