//! Fills in a document's language and chains.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use coreflow_anaphora::{self as anaphora, Extent, Heuristics, Resolver};
use coreflow_core::document::{Chain, Document, Lang};
use coreflow_core::text::{Boilerplate, boilerplate};
use serde::{Deserialize, Serialize};

use crate::chains::chain_found;
use crate::found::FoundName;
use crate::language;
use crate::tagger::Tagger;

/// The `[annotate]` table of a dataflow file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A model from `coreflow train tagger`, in place of the built-in one.
    pub tagger: Option<PathBuf>,
    /// Chains that the tagger scores lower are left out. Raise it for precision.
    pub min_score: f64,
    /// Add pronouns and noun phrases to the chains of English and Romanian text.
    pub anaphora: bool,
    /// Resolve the documents of a `pair` together. It implies `anaphora` for them.
    pub parallel: bool,
    /// Apply `anaphora` to supplied chains too.
    pub extend: bool,
    /// A file from `coreflow train heuristics`, in place of the built-in one.
    pub heuristics: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tagger: None,
            min_score: 0.5,
            anaphora: false,
            parallel: false,
            extend: false,
            heuristics: None,
        }
    }
}

/// What the annotator could do for a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// It brought its own chains.
    Supplied,
    Tagged,
    /// It has no capitals to go by, or the user's model does not cover its script, so it has no
    /// chains. The user must be told.
    Untagged(Lang),
}

impl Coverage {
    /// Whether pronouns and noun phrases may be added to the document's chains.
    pub fn is_open(self, extend: bool) -> bool {
        self == Self::Tagged || extend && self == Self::Supplied
    }
}

pub struct Annotator {
    settings: Settings,
    /// Both are made when first needed, unless the settings name a file, whose faults must show at once.
    tagger: OnceLock<Tagger>,
    resolver: OnceLock<Resolver>,
}

impl Annotator {
    /// Paths in the settings are relative to `base_dir`.
    pub fn new(settings: &Settings, base_dir: &Path) -> Result<Self> {
        ensure!(
            (0.0..=1.0).contains(&settings.min_score),
            "[annotate] min_score is {}, and must be from 0 to 1",
            settings.min_score
        );
        let tagger = match &settings.tagger {
            Some(path) => Tagger::read(&base_dir.join(path))?.into(),
            None => OnceLock::new(),
        };
        let resolver = match &settings.heuristics {
            Some(path) => {
                Resolver::new(Heuristics::read(&base_dir.join(path))?, Extent::Heads).into()
            }
            None => OnceLock::new(),
        };
        Ok(Self { tagger, settings: settings.clone(), resolver })
    }

    fn resolver(&self) -> &Resolver {
        self.resolver.get_or_init(|| Resolver::new(Heuristics::built_in(), Extent::Heads))
    }

    pub fn heuristics(&self) -> Heuristics {
        self.resolver().heuristics().clone()
    }

    /// `find_names`, and then pronouns and noun phrases if the settings ask for them.
    pub fn annotate(&self, document: &mut Document) -> Coverage {
        let coverage = self.find_names(document);
        if self.settings.anaphora
            && coverage.is_open(self.settings.extend)
            && let Some(reading) = anaphora::read(document)
        {
            self.resolver().resolve(document, &reading);
        }
        coverage
    }

    pub fn reads_pairs(&self) -> bool {
        self.settings.parallel
    }

    /// Whether the document is for `annotate_pair`.
    pub fn waits_for_pair(&self, document: &Document) -> bool {
        self.settings.parallel && document.pair.is_some() && document.chains.is_none()
    }

    /// Annotates all the live documents of one pair, sorted by id. The result depends on nothing else.
    pub fn annotate_pair(&self, documents: &mut [Document]) -> Vec<Coverage> {
        let coverage: Vec<_> =
            documents.iter_mut().map(|document| self.find_names(document)).collect();
        let open =
            documents.iter_mut().zip(&coverage).filter(|(_, coverage)| coverage.is_open(false));
        self.resolver()
            .resolve_together(&mut open.map(|(document, _)| document).collect::<Vec<_>>());
        coverage
    }

    /// Fills in `lang` and `chains` where they are absent. A language that cannot be told is `und`.
    pub fn find_names(&self, document: &mut Document) -> Coverage {
        let text = &document.text;
        let lang = *document.lang.get_or_insert_with(|| language::identify(text));
        if document.chains.is_some() {
            return Coverage::Supplied;
        }
        let min_score = (self.settings.min_score * 100.0).round() as u8;
        let Some(names) = self.tagger.get_or_init(Tagger::built_in).tag(text, lang, min_score)
        else {
            document.chains = Some(Vec::new());
            return Coverage::Untagged(lang);
        };
        document.chains = Some(chain(text, lang, names, min_score));
        Coverage::Tagged
    }
}

/// Leaves out the names in notices and the doubtful chains, and marks those that are only credited.
fn chain(text: &str, lang: Lang, mut names: Vec<FoundName>, min_score: u8) -> Vec<Chain> {
    let parts = boilerplate(text, lang);
    let around = |offset: usize| -> Option<&Boilerplate> {
        let part = parts.get(parts.partition_point(|part| part.span.end <= offset));
        part.filter(|part| part.span.contains(&offset))
    };
    names.retain(|name| around(name.span.start).is_none_or(|part| part.is_credit));
    let mut chains = chain_found(text, lang, names);
    chains.retain(|chain| chain.score.is_none_or(|score| score >= min_score));
    for (number, chain) in (1..).zip(&mut chains) {
        let mut spans = chain.mentions.iter().flat_map(|mention| &mention.span);
        chain.boilerplate = spans.all(|span| around(span.start).is_some());
        chain.id = format!("c{number}");
    }
    chains
}
