//! What the workers hand to the store for one document.

use coreflow_core::document::Document;
use serde::{Deserialize, Serialize};

use crate::sketch::Sketch;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Packed {
    pub body: Vec<u8>,
    pub guessed: Guessed,
    /// Absent if the record depends on other documents too.
    pub record: Option<Vec<u8>>,
    pub title: Option<String>,
    pub url: Option<String>,
    pub source: Option<String>,
    pub sketch: Option<Sketch>,
}

/// What the annotator added to a document, and other models might make differently.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Guessed(pub u8);

impl Guessed {
    const CHAINS: u8 = 1;
    const LANG: u8 = 2;

    /// To be asked before the document is annotated.
    pub fn in_document(document: &Document) -> Self {
        let chains = if document.chains.is_none() { Self::CHAINS } else { 0 };
        Self(chains | if document.lang.is_none() { Self::LANG } else { 0 })
    }

    pub fn undo(self, document: &mut Document) {
        document.chains.take_if(|_| self.0 & Self::CHAINS != 0);
        document.lang.take_if(|_| self.0 & Self::LANG != 0);
    }
}
