//! A document with its tokens and chains, whichever format it came from.

use std::ops::Range;
use std::sync::LazyLock;

use crate::document::{Chain, Document, EntityType, Lang, Mention, MentionKind};
use crate::languages::{self, WordClasses};

/// The type that a `Document` gives to a chain that has none.
const UNTYPED: &str = "MISC";

/// Every span counts bytes of `text`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotated {
    pub id: String,
    pub lang: Option<Lang>,
    pub text: String,
    /// Empty if the format has no tokens.
    pub sentences: Vec<Vec<Token>>,
    pub chains: Vec<MarkedChain>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Token {
    pub span: Range<usize>,
    pub lemma: Option<String>,
    /// The Universal Dependencies tag.
    pub upos: Option<String>,
    /// The treebank's own tag.
    pub xpos: Option<String>,
    pub feats: Option<String>,
    /// The governor's place in the sentence, from 1; the root has 0.
    pub head: Option<usize>,
    pub deprel: Option<String>,
    pub speaker: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarkedChain {
    pub id: String,
    pub entity_type: Option<EntityType>,
    pub mentions: Vec<Markable>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Markable {
    pub span: Range<usize>,
    pub kind: Option<MentionKind>,
    /// A response may stop short of `span` if it covers one of these: MUC's `MIN`, CorefUD's head.
    pub minimal: Vec<Range<usize>>,
    /// Whether a response may leave the mention unlinked: MUC's `STATUS="OPT"`.
    pub optional: bool,
}

impl Markable {
    pub fn new(span: Range<usize>) -> Self {
        Self { span, ..Self::default() }
    }
}

impl Annotated {
    pub fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.sentences.iter().flatten()
    }

    pub fn form(&self, token: &Token) -> &str {
        &self.text[token.span.clone()]
    }

    /// The mention's kind as marked, or else as its tags or its spelling suggest.
    pub fn kind(&self, mention: &Markable) -> MentionKind {
        mention.kind.unwrap_or_else(|| {
            let core = mention.minimal.first().unwrap_or(&mention.span);
            let is_one_word = !self.text[mention.span.clone()].contains(char::is_whitespace);
            let tag =
                self.last_token(core).and_then(|token| token.upos.as_ref().or(token.xpos.as_ref()));
            match tag.map(String::as_str) {
                Some("PRON" | "DET" | "PRP" | "PRP$" | "WP" | "WP$" | "WDT" | "DT")
                    if is_one_word =>
                {
                    MentionKind::Pronoun
                }
                Some("PROPN" | "NNP" | "NNPS") => MentionKind::Name,
                Some(_) => MentionKind::Nominal,
                None => kind_by_spelling(&self.text[core.clone()]),
            }
        })
    }

    /// The last token within `span`, not counting a possessive ending.
    fn last_token(&self, span: &Range<usize>) -> Option<&Token> {
        let is_before_end = |token: &Token| token.span.start < span.end;
        let begun =
            self.sentences.partition_point(|tokens| tokens.first().is_none_or(is_before_end));
        let sentence = self.sentences[..begun].last()?;
        let tokens = sentence[..sentence.partition_point(is_before_end)].iter().rev();
        tokens
            .take_while(|token| token.span.end > span.start)
            .find(|token| token.xpos.as_deref() != Some("POS"))
    }

    pub fn to_document(&self) -> Document {
        let mention = |mention: &Markable| Mention {
            span: Some(mention.span.clone()),
            text: self.text[mention.span.clone()].into(),
            kind: self.kind(mention),
        };
        let chain = |chain: &MarkedChain| Chain {
            id: chain.id.clone(),
            entity_type: chain.entity_type.clone().unwrap_or_else(|| EntityType::parse(UNTYPED)),
            mentions: chain.mentions.iter().map(mention).collect(),
            score: None,
            boilerplate: false,
        };
        Document {
            id: self.id.clone(),
            lang: self.lang,
            text: self.text.clone(),
            chains: Some(self.chains.iter().map(chain).collect()),
            ..Document::default()
        }
    }
}

/// Mentions that are not in the text are left out.
impl From<&Document> for Annotated {
    fn from(document: &Document) -> Self {
        let markable = |mention: &Mention| {
            Some(Markable { kind: Some(mention.kind), ..Markable::new(mention.span.clone()?) })
        };
        let chains = document.chains.iter().flatten().map(|chain| MarkedChain {
            id: chain.id.clone(),
            entity_type: Some(chain.entity_type.clone()),
            mentions: chain.mentions.iter().filter_map(markable).collect(),
        });
        Self {
            id: document.id.clone(),
            lang: document.lang,
            text: document.text.clone(),
            sentences: Vec::new(),
            chains: chains.filter(|chain| !chain.mentions.is_empty()).collect(),
        }
    }
}

/// For mentions with neither a kind nor tags.
fn kind_by_spelling(text: &str) -> MentionKind {
    static PRONOUNS: LazyLock<WordClasses> = LazyLock::new(|| {
        WordClasses::new(languages::all(), "pronouns", &["pronoun"], str::to_owned)
    });
    let word = text.trim_matches(|letter: char| !letter.is_alphanumeric());
    // "US" and "WHO" are names.
    let is_acronym = word.len() > 1 && word.chars().all(char::is_uppercase);
    let lower = word.to_lowercase().replace('ş', "ș").replace('ţ', "ț");
    if !is_acronym && PRONOUNS.of(&lower) != 0 {
        return MentionKind::Pronoun;
    }
    let last_word = text.split_whitespace().rfind(|word| word.starts_with(char::is_alphabetic));
    match last_word {
        Some(word) if !word.starts_with(char::is_lowercase) => MentionKind::Name,
        _ => MentionKind::Nominal,
    }
}
