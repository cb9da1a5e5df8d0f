//! The text beside a mention, as the tokens that descriptions are made of.

use std::ops::Range;

use coreflow_core::document::{Document, EntityType, Lang};
use coreflow_core::text::{abbreviation, tokens};
use coreflow_lexicon::Lexicon;
use coreflow_names::{Country, Matcher, OtherMeaning};

use crate::vocabulary::{Class, Vocabulary, Word, translated};

/// A town's club is sought among so many of the first names of organisations.
const MOST_BEARERS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'text> {
    Word(Word),
    /// An organisation, by the index of its chain.
    Body(usize),
    Place(Place),
    Person,
    /// A place after "to" or "in".
    Aside,
    Comma,
    Bracket,
    /// The end of a sentence, or other punctuation that no description crosses.
    Stop,
    Unknown(&'text str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub country: Country,
    /// It is the country's own name or adjective, and not one of its towns or regions.
    pub is_whole: bool,
    /// An organisation of the document that is named after this town, as clubs are.
    pub namesake: Option<usize>,
}

impl Token<'_> {
    pub fn is(&self, class: Class) -> bool {
        matches!(self, Self::Word(word) if word.class == class)
    }
}

pub struct Tokeniser<'a> {
    text: &'a str,
    lang: Lang,
    lexicon: &'a Lexicon,
    matcher: &'a Matcher,
    /// The names of all chains.
    names: Vec<(Range<usize>, Token<'a>)>,
}

impl<'a> Tokeniser<'a> {
    pub fn new(
        (document, lang): (&'a Document, Lang),
        matcher: &'a Matcher,
        lexicon: &'a Lexicon,
    ) -> Self {
        let mut names = Vec::new();
        for (index, chain) in document.chains.iter().flatten().enumerate() {
            names.extend(chain.names().filter_map(|mention| {
                let token = match chain.entity_type {
                    EntityType::Person => Token::Person,
                    EntityType::Organisation => Token::Body(index),
                    // The place finder does not read "U.S." as a word.
                    _ if mention.text.contains('.') => {
                        let country = Country::named(&mention.text.replace('.', ""))?;
                        Token::Place(Place { country, is_whole: true, namesake: None })
                    }
                    _ => return None,
                };
                Some((mention.span.clone()?, token))
            }));
        }
        names.sort_unstable_by_key(|(span, _)| span.start);
        Self { text: &document.text, lang, lexicon, matcher, names }
    }

    /// Where each organisation is named, in order.
    pub fn bodies(&self) -> impl Iterator<Item = (Range<usize>, usize)> + Clone {
        self.names.iter().filter_map(|(span, token)| match token {
            Token::Body(body) => Some((span.clone(), *body)),
            _ => None,
        })
    }

    /// The longer stretch, unless the shorter shows that the mention's neighbour describes nobody.
    pub fn read_outwards(
        &self,
        [short, long]: [Range<usize>; 2],
        neighbour: for<'read> fn(&'read [Token<'a>]) -> Option<&'read Token<'a>>,
    ) -> Vec<Token<'a>> {
        let glance = self.read(short);
        let is_plain =
            matches!(neighbour(&glance), Some(Token::Unknown(_) | Token::Stop | Token::Person));
        if is_plain { glance } else { self.read(long) }
    }

    /// Fillers are left out. A name goes before a listed phrase, that before a place, and that
    /// before a translation.
    fn read(&self, bytes: Range<usize>) -> Vec<Token<'a>> {
        let (text, vocabulary) = (self.text, Vocabulary::of(self.lang));
        let shifted = |span: Range<usize>| bytes.start + span.start..bytes.start + span.end;
        let spans = tokens(&text[bytes.clone()]).map(shifted);
        let spans = Vec::from_iter(spans.filter(|span| !is_transparent(&text[span.clone()])));
        let keys = Vec::from_iter(spans.iter().map(|span| vocabulary.key(&text[span.clone()])));
        let place = |(span, country): (Range<usize>, _)| {
            let is_whole = match self.matcher.other_meaning(&text[span.clone()], self.lang) {
                Some(OtherMeaning::Country) => true,
                Some(OtherMeaning::Place) => false,
                // An inflected adjective, unless it is a place of two words.
                _ => !text[span.clone()].contains(' '),
            };
            let mut bearers = self
                .bodies()
                .take(if is_whole { 0 } else { MOST_BEARERS })
                .filter(|(name, _)| text[name.clone()].contains(&text[span.clone()]));
            let namesake = bearers.next().map(|(_, body)| body);
            (span, Token::Place(Place { country, is_whole, namesake }))
        };
        let places = self.matcher.places(text, self.lang).within(bytes.clone());
        let mut others = Vec::from_iter(places.into_iter().map(place));
        if self.lang != Lang::ENGLISH {
            self.lexicon.map(&text[bytes.clone()], self.lang, |mapped| {
                let word = translated(mapped.term).filter(|_| mapped.is_listed);
                others.extend(word.map(|word| (shifted(mapped.span), Token::Word(word))));
            });
        }

        let (mut read, mut done) = (Vec::new(), bytes.start);
        for (at, span) in spans.iter().enumerate() {
            if span.start < done {
                continue;
            }
            let covers =
                |(own, _): &&(Range<usize>, _)| own.start < span.end && span.start < own.end;
            let started = self.names.partition_point(|(name, _)| name.start < span.end);
            let name = self.names[..started].last().filter(covers).cloned();
            let listed = || {
                let (word, length) = vocabulary.find(&keys[at..])?;
                Some((span.start..spans[at + length - 1].end, Token::Word(word)))
            };
            let (own, token) = name
                .or_else(listed)
                .or_else(|| others.iter().find(covers).cloned())
                .unwrap_or_else(|| (span.clone(), unlisted(&text[span.clone()])));
            read.extend(text[done..span.start].contains('\n').then_some(Token::Stop));
            let has_dot = text[own.end..].starts_with('.')
                && matches!(token, Token::Word(_))
                && abbreviation(&text[own.clone()], self.lang).is_some();
            done = own.end + usize::from(has_dot);
            match (&mut read[..], token) {
                _ if token.is(Class::Filler) => {}
                ([.., last], Token::Place(_)) if last.is(Class::Toward) => *last = Token::Aside,
                // An acronym in brackets says nothing new.
                ([.., Token::Body(_), Token::Bracket, Token::Body(_)], Token::Stop) => {
                    read.truncate(read.len() - 2)
                }
                // After "Swedish" comes a noun or another adjective, listed or not.
                ([.., Token::Place(_)], Token::Unknown(word))
                    if word.starts_with(char::is_lowercase)
                        && at > 0
                        && vocabulary.is_adjective(&keys[at - 1]) => {}
                _ => read.push(token),
            }
        }
        let rest = text.get(done..bytes.end).unwrap_or_default();
        read.extend(rest.contains('\n').then_some(Token::Stop));
        read
    }
}

/// Hyphens and apostrophes only join words.
fn is_transparent(token: &str) -> bool {
    ["-", "‐", "‑", "'", "’", "«", "»", "・"].contains(&token)
}

fn unlisted(token: &str) -> Token<'_> {
    match token {
        "," | "،" | "，" | "、" => Token::Comma,
        "(" | "（" => Token::Bracket,
        _ if token.starts_with(char::is_alphanumeric) => Token::Unknown(token),
        _ => Token::Stop,
    }
}
