//! A chain as the paper's method sees it.

use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Paper;
use super::contexts::Context;
use super::elm::Elm;
use super::leaves::Leaf;
use super::names::Name;
use super::prior::Prior;
use super::settings::NameMatching;
use super::translation::Untranslatable;
use coreflow_core::document::{Chain, Document};
use coreflow_core::keys::{ChainKey, DocKey};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaperChain {
    pub key: ChainKey,
    /// A hash of the document's and the chain's ids. It settles ties.
    pub id: u64,
    pub name: Arc<Name>,
    /// `None` if the dataflow uses no context.
    pub context: Option<Context>,
}

impl PaperChain {
    pub fn leaf(&self, prior: &Prior, beta: f64) -> Leaf {
        let model = |context: &Context| {
            let words = context.iter().map(|&(word, count)| (word.into(), count, prior.of(word)));
            Rc::new(Elm::new(words, beta))
        };
        let context = self.context.as_ref().map(model);
        Leaf { document: self.key.doc.short(), name: self.name.id, context }
    }
}

/// The representative mention (§3.4.1): the name that comes first in the text.
pub fn first_name(chain: &Chain) -> Option<&str> {
    let first =
        chain.names().min_by_key(|name| name.span.as_ref().map_or(usize::MAX, |span| span.start));
    first.map(|name| name.text.as_str())
}

impl Paper {
    /// Reads a document's named chains, but for those that can match no other.
    pub fn read(
        &self,
        document: &Document,
        named: &[(&Chain, &str)],
    ) -> Result<Box<[Arc<PaperChain>]>, Untranslatable> {
        if self.settings.names == NameMatching::None || named.is_empty() {
            return Ok(Box::default());
        }
        let text = self.mapper.map(document, self.settings.unknown_words)?;
        let doc = DocKey::of(&document.id);
        let chains = named.iter().zip(0..).filter_map(|((chain, name), index)| {
            Some(Arc::new(PaperChain {
                key: ChainKey { doc, index },
                id: xxh3_64_with_seed(chain.id.as_bytes(), doc.short()),
                name: Arc::new(Name::new(name, &chain.entity_type)?),
                context: text.as_ref().map(|text| text.context_of(chain)),
            }))
        });
        Ok(chains.collect())
    }
}
