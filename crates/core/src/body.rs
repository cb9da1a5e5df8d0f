//! A document in few bytes, as it is kept for showing and for reading again. State folders hold
//! this layout, so a change here needs a migration.

use std::borrow::Cow;

use anyhow::{Context, Result};
use bincode::Options;
use serde::{Deserialize, Serialize};

use crate::document::{Chain, Document, EntityType, Lang, Mention, MentionKind};

/// What the annotator added to a document, and other models might make differently.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Guessed {
    pub chains: bool,
    pub lang: bool,
}

#[derive(Serialize, Deserialize)]
struct Body<'a> {
    guessed: Guessed,
    id: &'a str,
    lang: Option<Lang>,
    date: Option<i64>,
    /// The title, link, outlet, translation and pair.
    #[serde(borrow)]
    fields: [Option<&'a str>; 5],
    text: &'a str,
    chains: Vec<BodyChain<'a>>,
    /// Those of all chains, in order.
    mentions: Vec<BodyMention<'a>>,
}

#[derive(Serialize, Deserialize)]
struct BodyChain<'a> {
    id: &'a str,
    entity_type: Cow<'a, EntityType>,
    score: Option<u8>,
    boilerplate: bool,
    mentions: usize,
}

#[derive(Serialize, Deserialize)]
struct BodyMention<'a> {
    /// Its start and its length.
    span: Option<[usize; 2]>,
    /// Unless it is that of the span.
    text: Option<&'a str>,
    kind: MentionKind,
}

impl Guessed {
    /// To be asked before the document is annotated.
    pub fn in_document(document: &Document) -> Self {
        Self { chains: document.chains.is_none(), lang: document.lang.is_none() }
    }

    /// Makes the document as it was before it was annotated.
    pub fn undo(self, document: &mut Document) {
        document.chains.take_if(|_| self.chains);
        document.lang.take_if(|_| self.lang);
    }
}

/// Of an annotated document.
pub fn encode(document: &Document, guessed: Guessed) -> Vec<u8> {
    let Document { id, lang, date, title, url, source, text, translation, pair, chains } = document;
    let chains = chains.as_deref().unwrap_or_default();
    let mentions = chains.iter().flat_map(|chain| &chain.mentions).map(|mention| {
        let spanned = mention.span.clone().and_then(|span| text.get(span));
        BodyMention {
            span: mention.span.as_ref().map(|span| [span.start, span.len()]),
            text: Some(&*mention.text).filter(|own| Some(*own) != spanned),
            kind: mention.kind,
        }
    });
    let chains = chains.iter().map(|chain| BodyChain {
        id: &chain.id,
        entity_type: Cow::Borrowed(&chain.entity_type),
        score: chain.score,
        boilerplate: chain.boilerplate,
        mentions: chain.mentions.len(),
    });
    let fields = [title, url, source, translation, pair].map(Option::as_deref);
    let (lang, date, chains, mentions) = (*lang, *date, chains.collect(), mentions.collect());
    let body = Body { guessed, id, lang, date, fields, text, chains, mentions };
    let mut bytes = Vec::with_capacity(text.len() + 10 * (body.mentions.len() + 32));
    bincode::options().serialize_into(&mut bytes, &body).expect("memory takes every write");
    bytes
}

pub fn decode(bytes: &[u8]) -> Result<(Document, Guessed)> {
    let body: Body = bincode::options().deserialize(bytes).context("a text cannot be read")?;
    let mut mentions = body.mentions.iter().map(|mention| {
        let span = mention.span.map(|[start, length]| start..start + length);
        let text = mention.text.or_else(|| body.text.get(span.clone()?)).unwrap_or_default();
        Mention { span, text: text.into(), kind: mention.kind }
    });
    let chains = body.chains.iter().map(|chain| Chain {
        id: chain.id.into(),
        entity_type: chain.entity_type.as_ref().clone(),
        mentions: mentions.by_ref().take(chain.mentions).collect(),
        score: chain.score,
        boilerplate: chain.boilerplate,
    });
    let [title, url, source, translation, pair] = body.fields.map(|it| it.map(str::to_owned));
    let (id, text, chains) = (body.id.into(), body.text.into(), Some(chains.collect()));
    let Body { lang, date, .. } = body;
    let document = Document { id, lang, date, title, url, source, text, translation, pair, chains };
    Ok((document, body.guessed))
}
