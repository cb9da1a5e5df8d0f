//! From raw text to chains: the language, then the names, then which of them belong together.

mod chains;
mod inflection;
mod language;
mod letters;
mod tagger;
mod tokens;
pub mod training;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::chains::chain_names;
use self::tagger::Tagger;
use self::tagger::arabic::is_arabic;
use self::tokens::{Shape, Tokens};
use crate::document::{Document, Lang};

static BUILT_IN: &[u8] = include_bytes!("../../models/tagger.bin");

/// The `[annotate]` table of a dataflow file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A model from `coreflow train tagger`, in place of the built-in one.
    pub tagger: Option<PathBuf>,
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

pub struct Annotator {
    tagger: Tagger<'static>,
}

impl Annotator {
    /// Paths in the settings are relative to `base_dir`.
    pub fn new(settings: &Settings, base_dir: &Path) -> Result<Self> {
        let tagger = match &settings.tagger {
            Some(path) => tagger::FORMAT.read(&base_dir.join(path))?,
            None => tagger::FORMAT.embedded(BUILT_IN),
        };
        Ok(Self { tagger })
    }

    /// Fills in `lang` and `chains` where they are absent. A language that cannot be told is `und`.
    pub fn annotate(&self, document: &mut Document) -> Coverage {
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
