//! From a document to the bags of its chains. The text is mapped once, whatever their number.

use std::ops::Range;

use hashbrown::HashMap;

use super::bag::{BagWord, CHAIN_WORDS};
use super::stretches::{Depth, stretches};
use super::{Bag, Contexts};
use coreflow_core::document::{Chain, Document, EntityType, Lang, Mention, MentionKind};
use coreflow_core::text::{boilerplate_near, sentences};
use coreflow_lexicon::Mapped;

/// Rates in a billion words. More frequent words tell nothing, and rarer ones tell no more.
const FREQUENT: u32 = 1_000_000;
const SCARCE: u32 = 5000;
/// What a use in one of the chain's sentences adds to the word's count.
const NEAR: f32 = 6.0;
/// As how many more such uses one counts among so many telling words before and after a mention.
const BESIDE: u32 = 3;
const NEIGHBOURS: [usize; 2] = [4, 2];
const NAME_GAIN: f32 = 1.2;
/// Bounds on the work for one chain, in mentions and in telling words.
const MOST_MENTIONS: usize = 24;
const LONGEST_NAME: usize = 8;
const REACH: usize = 16;

fn weight(rate: u32) -> u32 {
    log_quarters(FREQUENT).saturating_sub(log_quarters(rate.max(SCARCE)))
}

/// About four times the binary logarithm.
fn log_quarters(number: u32) -> u32 {
    u128::from(number).pow(4).ilog2()
}

impl Contexts {
    /// The bag of a user's few words about someone.
    pub fn describe(&self, name: &str, about: &str, lang: Lang) -> Bag {
        let mention =
            Mention { span: Some(0..name.len()), text: name.into(), kind: MentionKind::Name };
        let chain = Chain::new(String::new(), EntityType::Person, vec![mention]);
        let document =
            Document { lang: Some(lang), text: format!("{name}, {about}"), ..Document::default() };
        Reading::new(self, &document, Depth(100)).bag(&chain)
    }

    /// One bag for each of `chains`, which are chains of `document`; empty unless it is wanted.
    pub fn read(
        &self,
        document: &Document,
        chains: &[&Chain],
        depth: Depth,
        is_wanted: impl Fn(&Chain) -> bool,
    ) -> Vec<Bag> {
        if !chains.iter().any(|chain| is_wanted(chain)) {
            return Vec::new();
        }
        let mut reading = Reading::new(self, document, depth);
        let bag =
            |chain: &&Chain| if is_wanted(chain) { reading.bag(chain) } else { Bag::default() };
        chains.iter().map(bag).collect()
    }
}

pub struct Reading<'document> {
    contexts: &'document Contexts,
    text: &'document str,
    lang: Lang,
    /// The telling words, in the order of the text.
    tokens: Vec<Token>,
    /// The first token of each sentence, with the sentence's bytes.
    sentences: Vec<(usize, Range<usize>)>,
    uses: Vec<Use>,
    /// Each word's place in `uses`; `None` if it tells nothing.
    places: HashMap<u32, Option<u32>>,
    /// The places of the words that say most about the whole document.
    theme: Vec<u32>,
    /// The places whose `near` or `is_own` is set for the current chain.
    touched: Vec<u32>,
    weighed: Vec<(u32, u32)>,
}

struct Token {
    start: u32,
    place: u32,
}

/// How the document uses a word.
struct Use {
    id: u32,
    weight: u32,
    first: Range<usize>,
    count: u32,
    /// How often it is capitalised or within a name.
    as_name: u32,
    /// How often it is in the current chain's sentences; more often if beside a mention.
    near: u32,
    /// Whether it is part of the current chain's name.
    is_own: bool,
}

impl Use {
    fn score(&self) -> u32 {
        let name = if self.as_name >= self.count { NAME_GAIN } else { 1.0 };
        let uses = self.count as f32 + NEAR * self.near as f32;
        (self.weight as f32 * name * uses.sqrt() * 8.0) as u32
    }
}

impl<'document> Reading<'document> {
    pub fn new(contexts: &'document Contexts, document: &'document Document, depth: Depth) -> Self {
        let text = &*document.text;
        let stretches = stretches(document, depth);
        let expected = (stretches.iter().map(Range::len).sum::<usize>() / 8).min(1024);
        let mut reading = Self {
            contexts,
            text,
            lang: document.lang.unwrap_or(Lang::UNKNOWN),
            tokens: Vec::with_capacity(expected),
            sentences: Vec::new(),
            uses: Vec::with_capacity(expected),
            places: HashMap::with_capacity(expected),
            theme: Vec::new(),
            touched: Vec::new(),
            weighed: Vec::new(),
        };
        // An outlet's bylines and footers would make all of its articles alike.
        let skipped = boilerplate_near(text, &stretches, reading.lang);
        let sentences = stretches.into_iter().flat_map(|Range { start, end }| {
            sentences(&text[start..end]).map(move |within| start + within.start..start + within.end)
        });
        for sentence in sentences {
            let start = sentence.start;
            reading.sentences.push((reading.tokens.len(), sentence.clone()));
            contexts.lexicon.map(&text[sentence], reading.lang, |mapped| {
                let at = start + mapped.span.start;
                let next = skipped.get(skipped.partition_point(|skip| skip.span.end <= at));
                if next.is_none_or(|skip| at < skip.span.start) {
                    reading.count(start, mapped);
                }
            });
        }
        for mention in document.chains.iter().flatten().flat_map(Chain::names) {
            for index in
                reading.tokens_within(mention.span.clone().unwrap_or_default()).take(LONGEST_NAME)
            {
                reading.uses[reading.tokens[index].place as usize].as_name += 1;
            }
        }
        reading.choose_theme();
        reading
    }

    fn count(&mut self, sentence: usize, Mapped { span, term, is_listed }: Mapped) {
        let span = sentence + span.start..sentence + span.end;
        let written = &self.text[span.clone()];
        let id = BagWord::id_of(term);
        let place = *self.places.entry(id).or_insert_with(|| {
            let weight = weight(self.contexts.background.rate(term));
            // Without a lexicon or counts for the language, only length tells its function words.
            let is_slight =
                !is_listed && written.len() <= 3 && !written.starts_with(char::is_uppercase);
            (weight > 0 && !is_slight).then(|| {
                let first = span.clone();
                self.uses.push(Use {
                    id,
                    weight,
                    first,
                    count: 0,
                    as_name: 0,
                    near: 0,
                    is_own: false,
                });
                self.uses.len() as u32 - 1
            })
        });
        if let Some(place) = place {
            let used = &mut self.uses[place as usize];
            used.count += 1;
            used.as_name +=
                u32::from(span.start > sentence && written.starts_with(char::is_uppercase));
            self.tokens.push(Token { start: span.start as u32, place });
        }
    }

    fn tokens_within(&self, bytes: Range<usize>) -> Range<usize> {
        let at = |byte: usize| self.tokens.partition_point(|token| (token.start as usize) < byte);
        at(bytes.start)..at(bytes.end)
    }

    fn choose_theme(&mut self) {
        let scores = self.uses.iter().map(|used| (used.score(), used.id));
        let mut ranked: Vec<_> = scores.zip(0..).collect();
        // Some will be the chain's own name.
        let dropped = ranked.len().saturating_sub(CHAIN_WORDS + 4);
        if dropped > 0 {
            ranked.select_nth_unstable(dropped);
        }
        self.theme = ranked[dropped..].iter().map(|&(_, place)| place).collect();
    }

    /// The words of the chain's sentences and of the document's theme, but for the chain's names.
    pub fn bag(&mut self, chain: &Chain) -> Bag {
        self.mark_names(chain);
        self.mark_sentences(chain);
        self.mark_neighbours(chain);
        self.weighed.clear();
        let untouched = self.theme.iter().map(|&place| &self.uses[place as usize]);
        let untouched = untouched.filter(|used| used.near == 0 && !used.is_own);
        self.weighed.extend(untouched.map(|used| (used.score(), used.id)));
        for place in self.touched.drain(..) {
            let used = &mut self.uses[place as usize];
            if !used.is_own {
                self.weighed.push((used.score(), used.id));
            }
            (used.near, used.is_own) = (0, false);
        }
        Bag::new(&mut self.weighed, CHAIN_WORDS, Some(self.lang))
    }

    /// The first spelling in the document of a word of one of its bags.
    pub fn written(&self, id: u32) -> Option<&'document str> {
        let place = (*self.places.get(&id)?)?;
        Some(&self.text[self.uses[place as usize].first.clone()])
    }

    fn mark_names(&mut self, chain: &Chain) {
        let mut previous = "";
        for mention in chain.names().take(MOST_MENTIONS) {
            if std::mem::replace(&mut previous, &mention.text) == mention.text {
                continue;
            }
            self.contexts.lexicon.map(&mention.text, self.lang, |mapped| {
                if let Some(&Some(place)) = self.places.get(&BagWord::id_of(mapped.term))
                    && !std::mem::replace(&mut self.uses[place as usize].is_own, true)
                {
                    self.touched.push(place);
                }
            });
        }
    }

    fn mark_sentences(&mut self, chain: &Chain) {
        let spans = chain.mentions.iter().filter_map(|mention| mention.span.as_ref());
        let mut windows: Vec<_> =
            spans.take(MOST_MENTIONS).filter_map(|span| self.window(span.start)).collect();
        windows.sort_unstable_by_key(|window| (window.start, window.end));
        let mut done = 0;
        for window in windows {
            for token in &self.tokens[window.start.max(done)..window.end.max(done)] {
                let used = &mut self.uses[token.place as usize];
                if used.near == 0 && !used.is_own {
                    self.touched.push(token.place);
                }
                used.near += 1;
            }
            done = done.max(window.end);
        }
    }

    /// Titles and offices stand beside a name, and tell apart the people of one story.
    fn mark_neighbours(&mut self, chain: &Chain) {
        let spans = chain.mentions.iter().filter_map(|mention| mention.span.as_ref());
        for span in spans.take(MOST_MENTIONS) {
            let Some(window) = self.window(span.start) else { continue };
            let name = self.tokens_within(span.clone());
            let start = name.start.saturating_sub(NEIGHBOURS[0]).max(window.start);
            let end = (name.end + NEIGHBOURS[1]).min(window.end);
            for token in &self.tokens[start..end.max(start)] {
                self.uses[token.place as usize].near += BESIDE;
            }
        }
    }

    /// The tokens of the sentence around a byte, or the nearest of them if it is very long. `None`
    /// if the sentence was not read.
    fn window(&self, byte: usize) -> Option<Range<usize>> {
        let next = self.sentences.partition_point(|(_, bytes)| bytes.start <= byte);
        let &(start, _) = self.sentences[..next].last().filter(|(_, bytes)| byte <= bytes.end)?;
        let end = self.sentences.get(next).map_or(self.tokens.len(), |&(token, _)| token);
        let before = self.tokens[start..end].partition_point(|token| (token.start as usize) < byte);
        Some(start + before.saturating_sub(REACH)..end.min(start + before + REACH))
    }
}
