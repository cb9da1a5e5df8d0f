//! From raw text to chains: the language, then the names, then which of them belong together.

mod chains;
mod inflection;
mod language;
pub mod letters;
pub mod tagger;
pub mod tokens;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::chains::chain_names;
pub use self::language::identify as identify_language;
use self::tagger::Tagger;
use self::tagger::arabic::is_arabic;
use self::tokens::{Shape, Tokens};
use coreflow_anaphora::{self as anaphora, Extent, Heuristics, Resolver};
use coreflow_core::document::{Document, Lang};

static BUILT_IN: &[u8] = include_bytes!("../../../models/tagger.bin");

/// The `[annotate]` table of a dataflow file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A model from `coreflow train tagger`, in place of the built-in one.
    pub tagger: Option<PathBuf>,
    /// Add pronouns and noun phrases to the chains of English and Romanian text.
    pub anaphora: bool,
    /// Resolve the documents of a `pair` together. It implies `anaphora` for them.
    pub parallel: bool,
    /// Apply `anaphora` to supplied chains too.
    pub extend: bool,
    /// A file from `coreflow train heuristics`, in place of the built-in one.
    pub heuristics: Option<PathBuf>,
}

/// What the annotator could do for a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// It brought its own chains.
    Supplied,
    Tagged,
    /// No model covers its language, or it has no capitals to go by, so it has no chains. The user must be told.
    Untagged(Lang),
}

impl Coverage {
    /// Whether pronouns and noun phrases may be added to the document's chains.
    pub fn is_open(self, extend: bool) -> bool {
        self == Self::Tagged || extend && self == Self::Supplied
    }
}

pub struct Annotator {
    tagger: Tagger<'static>,
    settings: Settings,
    /// Made when it is first needed, unless the settings name a file, whose faults must show at once.
    resolver: OnceLock<Resolver>,
}

impl Annotator {
    /// Paths in the settings are relative to `base_dir`.
    pub fn new(settings: &Settings, base_dir: &Path) -> Result<Self> {
        let tagger = match &settings.tagger {
            Some(path) => tagger::FORMAT.read(&base_dir.join(path))?,
            None => tagger::FORMAT.embedded(BUILT_IN),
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
        let tokens = Tokens::new(text);
        let Some(read_as) = tagging_language(text, &tokens, lang) else {
            document.chains = Some(Vec::new());
            return Coverage::Untagged(lang);
        };
        let names = self.tagger.tag(text, &tokens, read_as);
        document.chains = Some(chain_names(text, Some(read_as), names));
        Coverage::Tagged
    }
}

/// The language to tag a text as, if any will do: its own, unless its letters belie that.
fn tagging_language(text: &str, tokens: &Tokens, lang: Lang) -> Option<Lang> {
    let (mut cased, mut uncased, mut has_capitals) = (0, 0, false);
    for word in tokens.words().filter(|word| word.shape != Shape::Number) {
        *(if word.shape == Shape::Uncased { &mut uncased } else { &mut cased }) += word.span.len();
        has_capitals |= word.shape.has_capital();
    }
    if uncased > cased {
        [lang]
            .into_iter()
            .chain(std::iter::once_with(|| language::identify(text)))
            .find(|&lang| is_arabic(lang))
    } else if cased > 0 && !has_capitals {
        None
    } else {
        Some(if is_arabic(lang) { language::identify(text) } else { lang })
    }
}
