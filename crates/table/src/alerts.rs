//! Telling the user, once, that a document names someone whom they watch.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use coreflow_core::correction::Correction;
use coreflow_core::document::Document;
use coreflow_core::keys::DocKey;
use coreflow_core::text::{sentences, within_reach};
use coreflow_formats::input::format_date;
use coreflow_names::Spelling;
use coreflow_resolve::CERTAIN;
use coreflow_resolve::lists::{EVEN_ODDS, FitKind, NameList, Sighting, listed_names};

use crate::delta::Delta;
use crate::event::{Alert, Confidence, Reason};
use crate::ids::{At, Slot};
use crate::state::Table;
use crate::watching::Following;

/// In bytes. A longer sentence is cut to so much on each side of the name.
const MARGIN: usize = 200;
const LONGEST_FIELD: usize = 2048;

/// Where the documents of earlier epochs can be read.
pub trait Texts {
    /// `None` if its text could not be kept.
    fn document(&self, slot: Slot) -> Result<Option<Document>>;
}

/// A reason to think that a document means a watched one.
struct Lead<'a> {
    slot: Slot,
    line: &'a Arc<Correction>,
    score: i16,
    reason: Reason,
    matched: Option<&'a Spelling>,
    chain: Option<usize>,
    /// Of the listed name, if it was found in the text.
    span: Option<Range<usize>>,
}

impl Table {
    /// Notes the documents that went, and forgets them a window later, or when another article
    /// takes their id.
    pub(crate) fn revise_alert_log(
        &mut self,
        window: Option<[i64; 2]>,
        delta: &mut Delta,
    ) -> Result<()> {
        let (log, now) = (&mut self.alert_log, window.map(|[now, _]| now));
        let mut changed = Vec::new();
        for (_, record, _) in delta.departures.iter().filter(|(.., is_deleted)| *is_deleted) {
            if let Some(alerted) = log.by_doc.get_mut(&record.key) {
                alerted.gone = Some((record.header.sketch.clone(), now));
                log.gone.extend(now.map(|now| (now, record.key)));
                changed.push(record.key);
            }
        }
        for arrival in &delta.arrivals {
            let key = self.snapshot.docs[arrival.slot].record.key;
            if let Some((sketch, _)) = log.by_doc.get_mut(&key).and_then(|it| it.gone.take()) {
                if !sketch.recurs_in(&arrival.body.open()?.0.text) {
                    log.by_doc.remove(&key);
                }
                changed.push(key);
            }
        }
        let oldest = window.map(|[_, oldest]| oldest);
        while let Some((time, key)) = log.gone.pop_front_if(|(time, _)| Some(*time) < oldest) {
            let went = log.by_doc.get(&key).and_then(|it| it.gone.as_ref()?.1);
            changed.extend((went == Some(time)).then(|| log.by_doc.remove(&key)).map(|_| key));
        }
        delta.alerted.extend(changed.into_iter().map(|key| (key, log.by_doc.get(&key).cloned())));
        Ok(())
    }

    /// Raises the alerts that these chains and sightings are the first to give cause for.
    pub(crate) fn alert(
        &mut self,
        (chains, following): (&[At], &Following),
        mut sightings: Vec<(Slot, Sighting)>,
        texts: &dyn Texts,
        delta: &mut Delta,
    ) -> Result<()> {
        sightings.extend(self.sight_in_earlier_texts(texts, delta)?);
        let mut leads = Vec::new();
        chains.iter().for_each(|&chain| self.leads_of(chain, following, &mut leads));
        sightings
            .iter()
            .for_each(|(slot, sighting)| self.leads_in_text(*slot, sighting, &mut leads));
        // A list's country may yet raise a score.
        let has_country = |lead: &Lead| {
            let entry = lead.line.listed().zip(lead.matched);
            entry.is_some_and(|(entry, name)| !self.tables.scorer.countries(entry, name).is_empty())
        };
        leads.retain(|lead| lead.score >= self.alert_at || has_country(lead));
        leads.retain(|it| !self.alert_log.has(self.snapshot.docs[it.slot].record.key, &it.line.id));
        leads.sort_by_key(|it| {
            let is_own = it.reason == Reason::Name && it.score >= self.alert_at;
            (it.slot, &it.line.id, Reverse((is_own, it.score, it.reason)), it.chain)
        });
        // A chain's own name is the plainest reason, but the best lead sets the score.
        leads.dedup_by(|other, first| {
            let is_repeat = (other.slot, &other.line.id) == (first.slot, &first.line.id);
            is_repeat.then(|| first.score = first.score.max(other.score)).is_some()
        });
        for leads in leads.chunk_by(|one, other| one.slot == other.slot) {
            let slot = leads[0].slot;
            let document = match delta.arrivals.binary_search_by_key(&slot, |it| it.slot) {
                Ok(found) => Some(delta.arrivals[found].body.open()?.0),
                Err(_) => texts.document(slot)?,
            };
            let late = self.is_restoring || slot < delta.first_slot;
            let document = document.unwrap_or_default();
            let alerts = leads.iter().map(|lead| self.alert_of(lead, &document, late));
            delta.alerts.extend(alerts.filter(|alert| alert.score.0 >= self.alert_at));
        }
        for alerts in delta.alerts.chunk_by(|one, other| one.doc == other.doc) {
            let key = DocKey::of(&alerts[0].doc);
            let alerted = self.alert_log.by_doc.entry(key).or_default();
            alerted.watches.extend(alerts.iter().map(|alert| DocKey::of(&alert.watch)));
            delta.alerted.push((key, Some(alerted.clone())));
        }
        Ok(())
    }

    /// Looks for the names of new watches in the documents that were there before them.
    fn sight_in_earlier_texts(
        &self,
        texts: &dyn Texts,
        delta: &Delta,
    ) -> Result<Vec<(Slot, Sighting)>> {
        let (scorer, mut sightings) = (&self.tables.scorer, Vec::new());
        let earlier = self.snapshot.docs.iter().map(|(slot, _)| slot);
        let mut earlier = earlier.take_while(|slot| *slot < delta.first_slot).peekable();
        let mut names = NameList::default();
        for change in delta.lines.iter().filter(|_| earlier.peek().is_some()) {
            let watch = change.after.as_deref().filter(|line| line.watched().is_some());
            let old = change.before.as_deref().filter(|line| line.watched().is_some());
            let old = old.map(listed_names).unwrap_or_default();
            for name in watch.into_iter().flat_map(listed_names).filter(|it| !old.contains(it)) {
                names.list(&name.0, &scorer.matcher);
            }
        }
        for slot in earlier.take_while(|_| !names.is_empty()) {
            let found = texts.document(slot)?.map(|document| scorer.sightings(&names, &document));
            sightings.extend(found.into_iter().flatten().map(|sighting| (slot, sighting)));
        }
        Ok(sightings)
    }

    fn leads_of<'a>(&'a self, chain: At, following: &'a Following, leads: &mut Vec<Lead<'a>>) {
        let row = self.snapshot.row(chain);
        let Some(entity) = row.entity().and_then(|id| self.snapshot.entity(id)) else { return };
        let lead = |line, score, reason, matched| Lead {
            slot: chain.slot(),
            line,
            score,
            reason,
            matched,
            chain: Some(chain.index()),
            span: None,
        };
        let fitting = self.watches_fitting(
            self.snapshot.name(chain),
            entity,
            entity.heading.known.as_deref(),
        );
        leads.extend(
            fitting
                .into_iter()
                .map(|(line, fit)| lead(line, fit.score, Reason::Name, Some(&fit.listed))),
        );
        // The chain is in the entity, so it is at least as likely as not to belong there.
        let belongs = i32::from(row.confidence.max(EVEN_ODDS));
        leads.extend(following.get(&entity.id).into_iter().flatten().map(|follow| {
            let score = (i32::from(follow.score) * belongs / i32::from(CERTAIN)) as i16;
            lead(&follow.line, score, Reason::Entity, follow.matched.as_ref())
        }));
    }

    fn leads_in_text<'a>(&'a self, slot: Slot, sighting: &'a Sighting, leads: &mut Vec<Lead<'a>>) {
        let doc = &self.snapshot.docs[slot];
        let is_its_chain = |(id, _): (&str, &str)| Some(id) == sighting.chain.as_deref();
        let chain = doc.record.chains().position(is_its_chain);
        if let Some(index) = chain {
            // An ignored chain raises no alert, and one with that very name has been judged by it.
            let mut fits = self.fits(&doc.record.names[index]).iter();
            let is_judged = fits.any(|it| it.kind == FitKind::Same && it.listed == sighting.listed);
            if is_judged || doc.rows[index].entity().is_none() {
                return;
            }
        }
        let reason = if chain.is_some() { Reason::Name } else { Reason::Text };
        let holders = self.holders(&sighting.listed).filter(|it| !it.disowns);
        leads.extend(holders.filter(|holder| holder.line.watched().is_some()).map(|holder| {
            let (matched, span) = (Some(&sighting.listed), Some(sighting.span.clone()));
            Lead { slot, line: &holder.line, score: sighting.score, reason, matched, chain, span }
        }));
    }

    /// The document is empty if its text could not be kept.
    fn alert_of(&self, lead: &Lead, document: &Document, late: bool) -> Alert {
        let (doc, text) = (&self.snapshot.docs[lead.slot], &*document.text);
        let chain = lead.chain.map(|index| doc.record.chain_id(index));
        let found = document.chains.iter().flatten().find(|it| Some(&*it.id) == chain);
        let spans =
            found.into_iter().flat_map(|chain| chain.names()).filter_map(|it| it.span.clone());
        let span = lead.span.clone().or_else(|| spans.min_by_key(|span| span.start));
        let own = lead.chain.map(|index| doc.record.names[index].written());
        let name = own.or_else(|| text.get(span.clone()?)).unwrap_or_default();
        let score = match lead.line.listed().zip(lead.matched).zip(span.clone()) {
            Some((entry, span)) => self.tables.scorer.in_country(lead.score, entry, document, span),
            None => lead.score,
        };
        let field = |field: &Option<String>| {
            field.as_deref().map(|it| it[..it.floor_char_boundary(LONGEST_FIELD)].trim().to_owned())
        };
        Alert {
            epoch: self.snapshot.epoch,
            watch: lead.line.id.clone(),
            doc: doc.record.id().into(),
            chain: chain.map(Into::into),
            entity: lead.chain.and_then(|index| doc.rows[index].entity()),
            name: name.into(),
            score: Confidence(score),
            matched: lead.matched.map(|listed| listed.written().into()),
            reason: lead.reason,
            sentence: span.map_or(name, |span| quote(text, &span)).into(),
            title: field(&document.title),
            url: field(&document.url),
            source: field(&document.source),
            date: doc.record.header.date.and_then(format_date),
            late,
        }
    }
}

/// The sentence of a name, within the margin.
fn quote<'a>(text: &'a str, name: &Range<usize>) -> &'a str {
    let sentence =
        sentences(text).find(|sentence| sentence.end > name.start).unwrap_or(name.clone());
    let whole = sentence.start.min(name.start)..sentence.end.max(name.end);
    text[within_reach(text, &whole, name, MARGIN)].trim()
}
