//! Pronouns and noun phrases in English and Romanian, after Harabagiu and Maiorano (2000).
//!
//! `syntax` tags and parses, `phrases` finds the referring expressions, `cocktail` links them by the
//! ordered `heuristics`, `swizzle` lets a translation correct the links, and `chains` turns them
//! into chains. The trainers are in the `train` crate.

mod chains;
pub mod cocktail;
pub mod conditions;
pub mod heuristics;
pub mod language;
pub mod phrases;
mod swizzle;
pub mod syntax;
pub mod wordnet;

use std::ops::Range;

pub use self::chains::Extent;
use self::cocktail::{AnaphoricLink, Cocktail};
pub use self::heuristics::Heuristics;
use self::language::Language;
pub use self::phrases::Discourse;
use coreflow_core::annotated::Annotated;
use coreflow_core::document::{Chain, Document};

/// Tags and parses a document whose chains hold its names, if it is in English or Romanian.
pub fn read(document: &Document) -> Option<Discourse> {
    let language = Language::of(document.lang)?;
    let names = document.chains.as_deref().unwrap_or_default();
    Some(Discourse::new(&document.text, &syntax::split(&document.text, language), language, names))
}

/// As `read`, but from the tokens that a corpus gives for the document. Its tags are not looked at.
pub fn read_tokens(document: &Document, corpus: &Annotated) -> Option<Discourse> {
    if corpus.sentences.is_empty() {
        return read(document);
    }
    let spans = |tokens: &Vec<coreflow_core::annotated::Token>| {
        tokens.iter().map(|token| token.span.clone()).collect()
    };
    let sentences: Vec<_> = corpus.sentences.iter().map(spans).collect();
    let names = document.chains.as_deref().unwrap_or_default();
    Some(Discourse::new(&document.text, &sentences, Language::of(document.lang)?, names))
}

/// Why a mention is in its chain. The spans count bytes.
pub struct Reason {
    pub anaphor: Range<usize>,
    pub antecedent: Range<usize>,
    pub heuristic: String,
}

pub struct Resolver {
    cocktail: Cocktail,
    extent: Extent,
}

impl Resolver {
    pub fn new(heuristics: Heuristics, extent: Extent) -> Self {
        Self { cocktail: Cocktail::new(heuristics), extent }
    }

    pub fn heuristics(&self) -> &Heuristics {
        &self.cocktail.heuristics
    }

    /// COCKTAIL: adds to the chains of a document, which `discourse` was made from.
    pub fn resolve(&self, document: &mut Document, discourse: &Discourse) -> Vec<Reason> {
        self.apply(document, discourse, self.cocktail.resolve(discourse))
    }

    /// SWIZZLE on the first English and the first Romanian document, which translate each other,
    /// and COCKTAIL on any others in those languages.
    pub fn resolve_together(&self, documents: &mut [&mut Document]) -> Vec<Vec<Reason>> {
        let discourses: Vec<_> = documents.iter().map(|document| read(document)).collect();
        let first = |language| {
            let mut discourses = discourses.iter().enumerate();
            discourses.find_map(|(place, discourse)| {
                Some((
                    place,
                    discourse.as_ref().filter(|discourse| discourse.language == language)?,
                ))
            })
        };
        let mut links = vec![None; documents.len()];
        if let Some((english, romanian)) = first(Language::English).zip(first(Language::Romanian)) {
            [links[english.0], links[romanian.0]] =
                swizzle::resolve(&self.cocktail, [english.1, romanian.1]).map(Some);
        }
        let finish = |((document, discourse), links): (
            (&mut &mut Document, &Option<Discourse>),
            Option<Vec<AnaphoricLink>>,
        )| {
            let Some(discourse) = discourse else { return Vec::new() };
            self.apply(
                document,
                discourse,
                links.unwrap_or_else(|| self.cocktail.resolve(discourse)),
            )
        };
        documents.iter_mut().zip(&discourses).zip(links).map(finish).collect()
    }

    fn apply(
        &self,
        document: &mut Document,
        discourse: &Discourse,
        mut links: Vec<AnaphoricLink>,
    ) -> Vec<Reason> {
        let names: Vec<Chain> = document.chains.take().unwrap_or_default();
        document.chains =
            Some(chains::chains(&document.text, discourse, &links, &names, self.extent));
        links.sort_by_key(|link| link.anaphor);
        let span = |phrase: usize| chains::span(discourse, &discourse.phrases[phrase], self.extent);
        let reason = |link: AnaphoricLink| Reason {
            anaphor: span(link.anaphor),
            antecedent: span(link.antecedent),
            heuristic: link.heuristic,
        };
        links.into_iter().map(reason).collect()
    }
}
