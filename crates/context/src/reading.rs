//! From a document to the counts of its telling words. The text is mapped once, for all its chains.

use std::cmp::Reverse;
use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::bag::{BagWord, CHAIN_WORDS};
use super::stretches::{Depth, stretches};
use super::word_counts::{Counted, GROUP, MOST_NOTES, Near, WordCounts};
use super::{Bag, Contexts};
use coreflow_core::document::{Chain, Document, EntityType, Lang, Mention, MentionKind};
use coreflow_core::text::{boilerplate_near, sentences};
use coreflow_lexicon::{Mapped, frequency};

/// More frequent words tell nothing, and rarer ones tell no more.
const FREQUENT: u8 = frequency(1_000_000);
const SCARCE: u8 = frequency(5000);
/// As how many more uses in a chain's sentence one counts among so many telling words before and
/// after a mention.
const BESIDE: u16 = 3;
const NEIGHBOURS: [usize; 2] = [4, 2];
/// What the weight of an ordinary word, and of one that is always part of a name, is multiplied by.
const GAINS: [u8; 2] = [5, 6];
/// Bounds on the work for one chain, in mentions and in telling words.
const MOST_MENTIONS: usize = 24;
const LONGEST_NAME: usize = 8;
const REACH: usize = 16;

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

    /// For some chains of a document; those that are `None` get no context.
    pub fn read(&self, document: &Document, chains: &[Option<&Chain>], depth: Depth) -> WordCounts {
        if chains.iter().all(Option::is_none) {
            return WordCounts::default();
        }
        Reading::new(self, document, depth).count_for(chains)
    }
}

pub struct Reading<'document> {
    contexts: &'document Contexts,
    text: &'document str,
    lang: Lang,
    /// The telling words, in the order of the text.
    tokens: Vec<Token>,
    sentences: Vec<Range<usize>>,
    uses: Vec<Use>,
    /// Each word's place in `uses`.
    places: HashMap<u32, u32>,
    /// The places that the current chain has set `near` in.
    touched: Vec<u32>,
}

struct Token {
    start: u32,
    place: u32,
}

struct Use {
    word: Counted,
    first: Range<u32>,
    /// How often it is capitalised or within a name.
    as_name: u8,
    near: Near,
    /// Its place among the words of the current group of chains.
    in_group: u16,
}

impl<'document> Reading<'document> {
    pub fn new(contexts: &'document Contexts, document: &'document Document, depth: Depth) -> Self {
        let (text, lang) = (&*document.text, document.lang.unwrap_or(Lang::UNKNOWN));
        let stretches = stretches(document, depth);
        let expected = (stretches.iter().map(Range::len).sum::<usize>() / 10).min(1024);
        let sentences = stretches.iter().flat_map(|&Range { start, end }| {
            sentences(&text[start..end]).map(move |within| start + within.start..start + within.end)
        });
        let mut reading = Self {
            contexts,
            text,
            lang,
            tokens: Vec::with_capacity(expected),
            sentences: sentences.collect(),
            uses: Vec::with_capacity(expected),
            places: HashMap::with_capacity(expected),
            touched: Vec::new(),
        };
        // An outlet's bylines and footers would make all of its articles alike.
        // A glance takes in little but names, and the tagger leaves out those of footers.
        let skipped = boilerplate_near(text, &stretches, lang);
        let mut sentence = 0;
        contexts.lexicon.map_within(text, &stretches, lang, |mapped| {
            let at = mapped.span.start;
            let next = skipped.get(skipped.partition_point(|skip| skip.span.end <= at));
            while reading.sentences.get(sentence + 1).is_some_and(|next| next.start <= at) {
                sentence += 1;
            }
            if mapped.frequency < FREQUENT && next.is_none_or(|skip| at < skip.span.start) {
                reading.count(mapped, at == reading.sentences[sentence].start);
            }
        });
        let names = document.chains.iter().flatten().flat_map(Chain::names);
        for span in names.filter_map(|mention| mention.span.as_ref()) {
            for index in reading.tokens_within(span).take(LONGEST_NAME) {
                let used = &mut reading.uses[reading.tokens[index].place as usize];
                used.as_name = used.as_name.saturating_add(1);
            }
        }
        for Use { word, as_name, .. } in &mut reading.uses {
            word.weight *= GAINS[usize::from(*as_name >= word.count)];
        }
        reading
    }

    fn count(&mut self, Mapped { span, term, is_listed, frequency }: Mapped, opens_sentence: bool) {
        let is_capitalised = self.text[span.start..].starts_with(char::is_uppercase);
        // Without a lexicon or counts for the language, only length tells its function words.
        if !is_listed && span.len() <= 3 && !is_capitalised {
            return;
        }
        let (id, first) = (BagWord::id_of(term), span.start as u32..span.end as u32);
        let place = *self.places.entry(id).or_insert_with(|| {
            let word = Counted { id, weight: FREQUENT - frequency.max(SCARCE), count: 0 };
            self.uses.push(Use { word, first, as_name: 0, near: Some(0), in_group: 0 });
            self.uses.len() as u32 - 1
        });
        let used = &mut self.uses[place as usize];
        used.word.count = used.word.count.saturating_add(1);
        used.as_name = used.as_name.saturating_add(u8::from(is_capitalised && !opens_sentence));
        self.tokens.push(Token { start: span.start as u32, place });
    }

    fn tokens_within(&self, bytes: &Range<usize>) -> Range<usize> {
        let start = self.tokens.partition_point(|token| (token.start as usize) < bytes.start);
        let within = self.tokens[start..].iter().take_while(|it| (it.start as usize) < bytes.end);
        start..start + within.take(REACH).count()
    }

    /// The places of the words that say most about the whole document.
    fn theme(&self) -> Vec<u32> {
        let rank = |used: &Use| u64::from(used.word.score(0)) << 32 | u64::from(used.word.id);
        let mut ranked: Vec<_> = self.uses.iter().map(rank).zip(0..).collect();
        // Some will be the chain's own name.
        let dropped = ranked.len().saturating_sub(CHAIN_WORDS + 4);
        if dropped > 0 {
            ranked.select_nth_unstable_by_key(dropped, |(rank, _)| *rank);
        }
        ranked[dropped..].iter().map(|&(_, place)| place).collect()
    }

    /// Keeps the document's theme, and the words of each chain's sentences.
    fn count_for(&mut self, chains: &[Option<&Chain>]) -> WordCounts {
        let (mut counts, theme) = (WordCounts::new(self.lang), self.theme());
        for group in chains.chunks(GROUP) {
            let notes: Vec<_> = group.iter().map(|it| it.map(|it| self.notes(it))).collect();
            let noted = notes.iter().flatten().flatten().map(|(place, _)| place);
            let mut kept = Vec::with_capacity(2 * theme.len());
            for &place in theme.iter().chain(noted) {
                let used = &mut self.uses[place as usize];
                if used.near.take().is_some() {
                    kept.push(u64::from(used.word.id) << 32 | u64::from(place));
                }
            }
            kept.sort_unstable();
            for (in_group, place) in (0..).zip(&kept) {
                let used = &mut self.uses[*place as u32 as usize];
                (used.in_group, used.near) = (in_group, Some(0));
            }
            let note = |&(place, near): &(u32, Near)| (self.uses[place as usize].in_group, near);
            counts.push_group(
                kept.iter().map(|place| self.uses[*place as u32 as usize].word),
                notes.iter().map(|notes| notes.as_ref().map(|notes| notes.iter().map(note))),
            );
        }
        counts
    }

    pub fn bag(&mut self, chain: &Chain) -> Bag {
        self.count_for(&[Some(chain)]).bag(0)
    }

    /// The first spelling in the document of a word of one of its bags.
    pub fn written(&self, id: u32) -> Option<&'document str> {
        let first = &self.uses[*self.places.get(&id)? as usize].first;
        Some(&self.text[first.start as usize..first.end as usize])
    }

    fn notes(&mut self, chain: &Chain) -> Vec<(u32, Near)> {
        let mut windows = SmallVec::<[Range<usize>; 4]>::new();
        for mention in chain.mentions.iter().take(MOST_MENTIONS) {
            let is_name = mention.kind == MentionKind::Name;
            let Some(span) = &mention.span else {
                self.mark_absent_name(if is_name { &mention.text } else { "" });
                continue;
            };
            let Some((window, name)) = self.window(span) else { continue };
            // Titles and offices stand beside a name, and tell apart the people of one story.
            let start = name.start.saturating_sub(NEIGHBOURS[0]).max(window.start);
            self.mark(start..(name.end + NEIGHBOURS[1]).min(window.end), Some(BESIDE));
            if is_name {
                self.mark(name, None);
            }
            windows.push(window);
        }
        windows.sort_unstable_by_key(|window| (window.start, window.end));
        let mut done = 0;
        for window in windows {
            self.mark(window.start.max(done)..window.end, Some(1));
            done = done.max(window.end);
        }
        let take = |place| (place, self.uses[place as usize].near.replace(0));
        let mut notes: Vec<_> = self.touched.drain(..).map(take).collect();
        if notes.len() > MOST_NOTES {
            let word = |place: u32| self.uses[place as usize].word;
            notes.sort_by_key(|&(place, near)| near.map(|near| Reverse(word(place).score(near))));
            notes.truncate(MOST_NOTES);
        }
        notes
    }

    fn mark(&mut self, tokens: Range<usize>, more: Near) {
        tokens.for_each(|token| self.add_near(self.tokens[token].place, more));
    }

    fn add_near(&mut self, place: u32, more: Near) {
        let near = &mut self.uses[place as usize].near;
        if *near == Some(0) {
            self.touched.push(place);
        }
        *near = near.zip(more).map(|(near, more)| near + more);
    }

    /// One that does not stand in the text, although its words may.
    fn mark_absent_name(&mut self, name: &str) {
        self.contexts.lexicon.map(name, self.lang, |mapped| {
            if let Some(&place) = self.places.get(&BagWord::id_of(mapped.term)) {
                self.add_near(place, None);
            }
        });
    }

    /// The tokens of a mention's sentence, or the nearest if it is very long, and those of the
    /// mention. `None` if the sentence was not read.
    fn window(&self, mention: &Range<usize>) -> Option<(Range<usize>, Range<usize>)> {
        let next = self.sentences.partition_point(|bytes| bytes.start <= mention.start);
        let sentence = self.sentences[..next].last().filter(|bytes| mention.start <= bytes.end)?;
        let own = self.tokens_within(mention);
        let is_within = |token: &&Token| sentence.contains(&(token.start as usize));
        let (before, after) = self.tokens.split_at(own.start);
        let before = before.iter().rev().take(REACH).take_while(is_within).count();
        let after = after.iter().take(REACH).take_while(is_within).count();
        Some((own.start - before..own.start + after, own))
    }
}
