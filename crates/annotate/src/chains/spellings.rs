//! The distinct spellings among a document's names.

use std::rc::Rc;

use coreflow_core::document::{EntityType, Lang};
use coreflow_core::text::Gender;
use coreflow_names::Name;
use coreflow_names::name_table::spelling;
use coreflow_names::recent::Recent;
use coreflow_names::vocabulary::hash_in;
use hashbrown::HashMap;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::cues::{Cue, Cues, retype_glosses};
use crate::found::FoundName;
use crate::rules::Rules;
use crate::well_known::MATCHER;

/// A spelling is weighed against at most so many others for each of its keys, and by its cues.
pub const MOST_PARTNERS: usize = 32;

pub struct Spellings<'a> {
    pub text: &'a str,
    pub cues: &'static Cues,
    /// In the order of the text.
    pub names: Vec<FoundName>,
    pub list: Vec<Spelling<'a>>,
    pub of_mention: Vec<usize>,
}

pub struct Spelling<'a> {
    pub text: &'a str,
    pub analysis: Rc<Analysis>,
    /// What a title before it says.
    pub title: Option<Gender>,
    pub first_mention: usize,
    /// What the text says of it and other spellings.
    pub cues: SmallVec<[(usize, Cue); 2]>,
    /// What the word says by which the text brings it in as somebody's relative.
    pub kinship: Option<Gender>,
}

pub struct Analysis {
    /// Without its gender, which an inflection may feign.
    pub name: Name,
    pub gender: Option<Gender>,
    /// Sorted and distinct.
    pub index_keys: Vec<u32>,
    /// Keeps the analysis in the name table, where the resolver will look for it.
    _entry: coreflow_names::Spelling,
}

impl<'a> Spellings<'a> {
    pub fn read(text: &'a str, lang: Lang, mut names: Vec<FoundName>) -> Self {
        names.retain(|name| text.get(name.span.clone()).is_some_and(|name| !name.is_empty()));
        names.sort_by_key(|name| (name.span.start, name.span.end, name.entity_type.clone()));
        names.dedup();
        retype_glosses(text, lang, &mut names);

        let (cues, mut list, mut known) = (Cues::of(lang), Vec::new(), HashMap::new());
        let number = |(at, FoundName { span, entity_type, .. }): (usize, &FoundName)| {
            let (before, name) = (&text[..span.start], &text[span.clone()]);
            let title = (*entity_type == EntityType::Person).then(|| cues.title(before)).flatten();
            *known.entry((name, entity_type.clone(), title)).or_insert_with(|| {
                let restored = Rules::of(lang).restored_article(before, name);
                let restored = restored.map(|lost| [lost, name].concat());
                let analysis = Analysis::of(restored.as_deref().unwrap_or(name), entity_type, lang);
                let cues = SmallVec::new();
                list.push(Spelling {
                    text: name,
                    analysis,
                    title,
                    first_mention: at,
                    cues,
                    kinship: None,
                });
                list.len() - 1
            })
        };
        let of_mention = names.iter().enumerate().map(number).collect();
        let mut spellings = Self { text, cues, names, list, of_mention };
        spellings.note_cues();
        spellings
    }

    /// Reads the text between each name and the last one of its type.
    fn note_cues(&mut self) {
        let mut last_of_type = HashMap::new();
        for (at, name) in self.names.iter().enumerate() {
            let Some(last) = last_of_type.insert(&name.entity_type, at) else { continue };
            let [one, other] = [last, at].map(|at| self.of_mention[at]);
            let cue = self.cues.between(self.text, &self.names[last], name, last + 1 == at);
            let Some(cue) = cue.filter(|_| one != other) else { continue };
            if let Cue::Relative(gender) = cue {
                self.list[other].kinship = Some(gender);
            }
            for (own, partner) in [(one, other), (other, one)] {
                let cues = &mut self.list[own].cues;
                if cues.len() < MOST_PARTNERS && !cues.contains(&(partner, cue)) {
                    cues.push((partner, cue));
                }
            }
        }
    }

    pub fn entity_type(&self, spelling: usize) -> &EntityType {
        &self.names[self.list[spelling].first_mention].entity_type
    }
}

impl Spelling<'_> {
    pub fn cues_with(&self, partner: usize) -> impl Iterator<Item = Cue> {
        self.cues.iter().filter(move |cue| cue.0 == partner).map(|cue| cue.1)
    }

    pub fn is_lone(&self) -> bool {
        self.analysis.name.word_count() == 1
    }
}

impl Analysis {
    pub fn of(text: &str, entity_type: &EntityType, lang: Lang) -> Rc<Self> {
        thread_local! {
            static RECENT: Recent<Rc<Analysis>> = Recent::default();
        }
        let analyse = || {
            let spelling = spelling(text, entity_type, lang);
            let mut name = Name::clone(MATCHER.name(&spelling));
            let (gender, mut index_keys) = (name.take_gender(), Vec::from_iter(name.index_keys()));
            index_keys.sort_unstable();
            index_keys.dedup();
            Rc::new(Self { name, gender, index_keys, _entry: spelling })
        };
        let hash = hash_in(lang, text) ^ xxh3_64(entity_type.as_str().as_bytes());
        RECENT.with(|recent| recent.get_or(hash, analyse))
    }
}
