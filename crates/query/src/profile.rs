//! Who an entity is: its roles, organisations and country, each with a sentence that says so.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use coreflow_core::document::{EntityType, Lang};
use coreflow_formats::input::format_date;
use coreflow_profile::{Elected, Fact, Grounds, Statement, Support, elect};
use coreflow_resolve::lists::country_code;
use coreflow_table::{At, Entity, EntityId, Texts};
use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use crate::catalog::Catalog;
use crate::heading::Heading;
use crate::latin::MATCHER;
use crate::paging::Page;
use crate::statements::{Said, read_all};

/// A profile rests on at most so many stories, of which a third are the latest.
const MOST_STORIES: usize = 36;
/// An organisation's people are sought in so many.
const MOST_STORIES_FOR_PEOPLE: usize = 120;
/// What is said of so many takes some 200 MB.
const CHAINS_AT_ONCE: usize = 1 << 19;

#[derive(Default, Serialize)]
pub struct Profile {
    /// One line in English.
    pub description: Option<String>,
    pub country: Option<Claim>,
    /// The best supported first. Those of an organisation are its kinds.
    pub roles: Vec<Claim>,
    pub organisations: Vec<Claim>,
    /// How many stories were read for it.
    pub stories: usize,
}

/// A fact, with the latest sentence that states it, in English if there is one.
#[derive(Serialize)]
pub struct Claim {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<EntityId>,
    /// A country's, by ISO 3166.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<&'static str>,
    pub former: bool,
    /// No sentence states it, but the articles are about that country or organisation.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inferred: bool,
    /// Of those that were read.
    pub stories: usize,
    pub first_date: Option<String>,
    pub last_date: Option<String>,
    pub doc: String,
    pub chain: String,
    pub sentence: String,
}

/// Someone whom the articles tie to an organisation.
#[derive(Serialize)]
pub struct Member {
    #[serde(flatten)]
    pub heading: Heading,
    pub role: Option<String>,
    pub tie: Claim,
}

/// One entity's chain in each of some stories, the latest first, and what is said of it.
#[derive(Default)]
struct Testimony {
    sources: Vec<(At, Arc<Said>)>,
    statements: Vec<Vec<Statement<EntityId>>>,
}

impl Profile {
    /// Empty but for people and organisations. It goes by all documents, whatever the filter.
    pub fn of(texts: &dyn Texts, catalog: &Catalog, entity: &Entity) -> Result<Self> {
        let mut testimony = Testimony::default();
        for chain in witnesses(catalog, entity) {
            let said = catalog.statements.of(texts, &catalog.table, &[chain])?;
            said.into_iter().for_each(|said| testimony.add(catalog, chain, said));
        }
        Ok(Self::by(catalog, &testimony))
    }

    /// Of many entities, in order. A document is read once for a great many of them, on all cores.
    pub fn of_each<'a>(
        texts: &dyn Texts,
        catalog: &Catalog,
        entities: &[&'a Entity],
        mut take: impl FnMut(&'a Entity, Self) -> Result<()>,
    ) -> Result<()> {
        let (mut batch, mut chains) = (Vec::new(), Vec::new());
        for (count, &entity) in (1..).zip(entities) {
            let own = witnesses(catalog, entity);
            chains.extend(&own);
            batch.push((entity, own));
            if chains.len() >= CHAINS_AT_ONCE || count == entities.len() {
                let mut said = read_all(texts, &catalog.table, std::mem::take(&mut chains))?;
                for (entity, own) in batch.drain(..) {
                    let mut testimony = Testimony::default();
                    for chain in own {
                        testimony.add(catalog, chain, said.remove(&chain).unwrap_or_default());
                    }
                    take(entity, Self::by(catalog, &testimony))?;
                }
            }
        }
        Ok(())
    }

    fn by(catalog: &Catalog, testimony: &Testimony) -> Self {
        let elected = elect(&testimony.statements);
        let claim = |support| testimony.claim(catalog, support);
        Self {
            description: describe(catalog, &elected),
            country: elected.country.as_ref().and_then(claim),
            roles: elected.roles.iter().filter_map(claim).collect(),
            organisations: elected.organisations.iter().filter_map(claim).collect(),
            stories: testimony.sources.len(),
        }
    }

    /// For a format that cannot say that it is inferred.
    pub(crate) fn stated_country(&self) -> Option<&Claim> {
        self.country.as_ref().filter(|country| !country.inferred)
    }
}

impl Claim {
    /// Its name, with "former" if that is said.
    pub fn label(&self) -> String {
        label(&self.name, self.former)
    }
}

/// The best supported first.
pub(crate) fn people(texts: &dyn Texts, catalog: &Catalog, body: &Entity) -> Result<Vec<Member>> {
    let (table, tie) = (&catalog.table, Fact::Organisation(body.id, Grounds::Named));
    if body.heading.entity_type != EntityType::Organisation {
        return Ok(Vec::new());
    }
    let mut testimonies = HashMap::<EntityId, Testimony>::new();
    for slot in sample(catalog, body, MOST_STORIES_FOR_PEOPLE).into_iter().map(At::slot) {
        let chains =
            table.docs[slot].assigned().map(|(index, entity)| (At::new(slot, index), entity));
        let (chains, entities): (Vec<_>, Vec<_>) = chains
            .filter(|(chain, _)| *table.name(*chain).entity_type() == EntityType::Person)
            .unzip();
        let said = catalog.statements.of(texts, table, &chains)?;
        for ((chain, entity), said) in chains.into_iter().zip(entities).zip(said) {
            if said.statements(table, chain).iter().any(|statement| statement.fact == tie) {
                testimonies.entry(entity).or_default().add(catalog, chain, said);
            }
        }
    }
    let member = |(&id, testimony): (&EntityId, &Testimony)| {
        let elected = elect(&testimony.statements);
        let tie = elected.organisations.iter().find(|it| *it.fact == tie)?;
        let role = elected.roles.iter().find(|role| role.goes_with(tie));
        Some(Member {
            heading: Heading::of(table.entity(id)?),
            role: role.and_then(|role| Some(label(role.role()?, role.is_former()))),
            tie: testimony.claim(catalog, tie)?,
        })
    };
    let mut members = Vec::from_iter(testimonies.iter().filter_map(member));
    members.sort_unstable_by_key(|member| (Reverse(member.tie.stories), member.heading.entity));
    Ok(members)
}

/// The chains that its profile rests on.
fn witnesses(catalog: &Catalog, entity: &Entity) -> Vec<At> {
    let is_described = entity.heading.entity_type.is_person_or_organisation();
    if is_described { sample(catalog, entity, MOST_STORIES) } else { Vec::new() }
}

/// One chain of each story, the latest first. Beyond the latest, they are picked by a hash, so the
/// choice changes little as documents come and most of it has been read before.
fn sample(catalog: &Catalog, entity: &Entity, most: usize) -> Vec<At> {
    let listing = |chain: &At| &catalog.listings[chain.slot()];
    let age = |chain: &At| Reverse((listing(chain).date, *chain));
    let scattered = |chain: &At| chain.slot().wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut stories = HashSet::new();
    let mut pick = |chains: Vec<At>, count: usize| {
        Vec::from_iter(
            chains.into_iter().filter(|it| stories.insert(listing(it).story)).take(count),
        )
    };
    let chains = || entity.chains.iter().copied();
    // Several times as many are ranked, since most may be copies.
    let mut picked = pick(least(chains(), 4 * most, age), most / 3);
    picked.extend(pick(least(chains(), 8 * most, scattered), most - picked.len()));
    picked.sort_unstable_by_key(age);
    picked
}

fn least<Key: Ord>(
    chains: impl Iterator<Item = At>,
    limit: usize,
    key: impl Fn(&At) -> Key,
) -> Vec<At> {
    let (least, _) = Page { offset: 0, limit }.cut_least(chains.map(|it| (key(&it), it)).collect());
    least.into_iter().map(|(_, chain)| chain).collect()
}

/// "Former chief executive, Halden Marine, Norway". It has only what is named outright.
fn describe(catalog: &Catalog, elected: &Elected<EntityId>) -> Option<String> {
    let role = elected.roles.first()?;
    let body = elected
        .organisations
        .iter()
        .filter(|it| it.grounds() == Grounds::Named)
        .find(|body| role.goes_with(body));
    let country = elected
        .country
        .as_ref()
        .filter(|it| it.grounds() == Grounds::Named && role.stated_with(it) > 0);
    let mut line = label(role.role()?, role.is_former());
    line.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    let rest = body.into_iter().chain(country).filter_map(|support| name(catalog, support));
    Some(rest.fold(line, |line, name| format!("{line}, {name}")))
}

fn label(name: &str, is_former: bool) -> String {
    format!("{}{name}", if is_former { "former " } else { "" })
}

fn name<'a>(catalog: &'a Catalog, support: &'a Support<EntityId>) -> Option<&'a str> {
    match *support.fact {
        Fact::Role(_) | Fact::Rank(_) => support.role(),
        Fact::Organisation(body, _) => Some(catalog.table.entity(body)?.heading.readable()),
        Fact::Country(country, _) => MATCHER.country_name(country),
    }
}

impl Testimony {
    fn add(&mut self, catalog: &Catalog, chain: At, said: Arc<Said>) {
        self.statements.push(said.statements(&catalog.table, chain));
        self.sources.push((chain, said));
    }

    fn claim(&self, catalog: &Catalog, support: &Support<EntityId>) -> Option<Claim> {
        let former = support.is_former();
        let agreeing = support.stories.iter().filter(|(_, it)| it.is_former == former);
        let lang = |story: usize| catalog.table.record(self.sources[story].0).header.lang;
        let (story, statement) = agreeing.min_by_key(|(story, _)| lang(*story) != Lang::ENGLISH)?;
        let (chain, said) = &self.sources[*story];
        let record = catalog.table.record(*chain);
        let date =
            |(story, _): &(usize, _)| catalog.table.record(self.sources[*story].0).header.date;
        let dates = support.stories.iter().filter_map(date);
        Some(Claim {
            name: name(catalog, support)?.to_owned(),
            entity: if let Fact::Organisation(body, _) = support.fact { Some(*body) } else { None },
            code: match support.fact {
                Fact::Country(country, _) => country_code(*country),
                _ => None,
            },
            former,
            inferred: support.grounds() == Grounds::Setting,
            stories: support.stories.len(),
            first_date: dates.clone().min().and_then(format_date),
            last_date: dates.max().and_then(format_date),
            doc: record.id().to_owned(),
            chain: record.chain_id(chain.index()).to_owned(),
            sentence: said.sentence(&statement.mention).to_owned(),
        })
    }
}
