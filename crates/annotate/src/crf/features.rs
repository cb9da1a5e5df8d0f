//! What the model is told about a token.
//!
//! Shapes, senses and name lists are *shared* by all cased languages, so that labelled English,
//! Russian and Romanian teach the others. Words and their affixes are each language's *own*.

use super::lexicon::{Hint, Sense, lang_number};
use super::reading::{Reading, WordReading};
use super::runs::{CLUES, lead_in};
use super::tokens::Shape;
use crate::letters::{self, mix};

/// Training hides a whole group now and then, so that the others learn to do without it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// The word itself, which is of no use for a new name.
    Identity,
    Lists,
    Rest,
}

struct Emitter<Emit> {
    emit: Emit,
    group: Group,
    template: u64,
    shared: u64,
    own: u64,
}

impl<Emit: FnMut(Group, u64)> Emitter<Emit> {
    #[inline]
    fn add(&mut self, scope: u64, value: u64) {
        self.template += 1;
        (self.emit)(self.group, mix(value, scope << 8 | self.template));
    }

    #[inline]
    fn shared<const PARTS: usize>(&mut self, parts: [u8; PARTS]) {
        self.add(self.shared, pack(parts));
    }

    #[inline]
    fn own(&mut self, value: u64) {
        self.add(self.own, value);
    }
}

fn pack<const PARTS: usize>(parts: [u8; PARTS]) -> u64 {
    parts.into_iter().fold(1, |packed, part| packed << 8 | u64::from(part))
}

fn suffix(letters: &[char], length: usize) -> u64 {
    letters::hash(&letters[letters.len().saturating_sub(length)..])
}

impl Reading<'_> {
    /// Gives each feature of a token, which is no break, to `emit`.
    #[inline]
    pub fn features(&self, index: usize, emit: impl FnMut(Group, u64)) {
        let own = lang_number(self.lang);
        let shared = if self.is_arabic { own } else { 0 };
        let mut out = Emitter { emit, group: Group::Identity, template: 0, shared, own };
        let (before, after) = (index - 1, index + 1);
        let far_before = before - usize::from(self.shape(before) != Shape::Break);
        let far_after = after + usize::from(self.shape(after) != Shape::Break);
        let (word, letters, look) = (&self.words[index], self.letters(index), self.look(index));
        let shape = self.shape(index) as u8;
        let cased_hash = |at: usize| self.words[at].hash ^ self.shape(at) as u64;

        out.own(cased_hash(index));
        out.add(shared, !cased_hash(index));
        out.add(shared, letters::hash(&letters[..letters.len().min(5)]) ^ u64::from(shape));
        out.own(mix(self.words[before].hash, word.hash));
        out.own(mix(word.hash, self.words[after].hash));

        out.group = Group::Lists;
        let [levels, inflected] = word.listing.pack().to_le_bytes();
        let listed = |at: usize| self.words[at].listing.summary();
        let plainness = word.usage.plainness();
        out.shared([levels, inflected]);
        out.shared([listed(index), plainness, shape, u8::from(word.opens)]);
        out.own(pack([listed(index), plainness, inflected]));
        out.shared([word.phrase, shape]);
        out.shared([listed(before), self.look(before), listed(index)]);
        out.shared([listed(index), listed(after), self.look(after)]);
        out.shared([self.words[before].usage.sense.0, listed(index)]);

        let hinted = |at: usize| self.words[at].hint.summary();
        if word.hint != Hint::default() {
            word.hint.0.into_iter().for_each(|level| out.shared([level]));
        } else {
            out.template += 3;
        }
        out.shared([hinted(index), listed(index), plainness, shape]);
        out.shared([hinted(before), self.look(before), hinted(index), shape]);
        out.shared([hinted(index), shape, hinted(after), self.look(after)]);

        out.group = Group::Rest;
        let sense = |at: usize| self.words[at].usage.sense.0;
        let seen = [&self.seen_plain, &self.seen_capitalised]
            .map(|seen| u8::from(seen.contains(word.hash)));
        let place = u8::from(word.opens) | u8::from(word.in_headline) << 1;
        out.own(suffix(letters, 2) ^ u64::from(shape));
        out.add(shared, suffix(letters, 3) ^ u64::from(shape));
        out.add(shared, suffix(letters, 4) ^ u64::from(shape));
        out.add(shared, letters::hash(&letters[..letters.len().min(3)]) ^ u64::from(shape));
        out.shared([shape, letters.len().min(12) as u8, place]);
        out.shared([shape, place, plainness, seen[0], seen[1]]);
        out.own(pack([look, place, word.usage.frequency, u8::from(word.usage.in_dictionary)]));
        out.shared([sense(index), shape, place]);
        out.own(pack([sense(index), shape]));
        for near in [before, after] {
            out.own(self.words[near].hash ^ u64::from(shape));
            out.own(suffix(self.letters(near), 2) ^ self.shape(near) as u64);
            out.shared([sense(near), self.look(near), shape]);
            out.shared([sense(near), self.shape(near) as u8, sense(index), shape]);
            out.shared([
                self.words[near].usage.plainness(),
                self.look(near),
                plainness,
                look,
                place,
            ]);
        }
        for (near, far) in [(before, far_before), (after, far_after)] {
            out.own(self.words[far].hash);
            out.shared([sense(far), self.shape(far) as u8, self.look(near), shape]);
            out.shared([self.look(far), self.look(near), look, place]);
        }
        out.own(pack([self.look(before), look, self.look(after)]));
        out.shared([sense(before), self.look(before), shape, sense(after), self.look(after)]);
        out.shared([self.nearest_cue((index.saturating_sub(4)..index).rev()).0, shape]);
        out.shared([self.nearest_cue(after..after + 4).0, shape]);
        out.own(mix(suffix(letters, 2), pack([sense(before), self.look(before), shape])));
        let cue = self.nearest_cue((index.saturating_sub(6)..index).rev()).0;
        out.own(mix(word.hash, pack([cue, self.look(before), self.look(after)])));
        out.own(pack([hinted(index), listed(index), sense(before), inflected]));
        if self.is_arabic {
            let likeness = if plainness < 2 { self.lexicon.name_likeness(letters) } else { 9 };
            out.shared([likeness, listed(index), plainness]);
            out.shared([likeness, sense(before), self.look(before)]);
        }
        if self.shape(index).has_capital() {
            self.run_features(index, &mut out);
        }
    }

    fn run_features(&self, index: usize, out: &mut Emitter<impl FnMut(Group, u64)>) {
        let word = &self.words[index];
        let (first, last) =
            (index - usize::from(word.run_before), index + usize::from(word.run_after));
        let (lead, is_quoted) = lead_in(self, first);
        let sense = |at: usize| self.words[at].usage.sense.0;
        let part = u8::from(index == first) | u8::from(index == last) << 1;
        let length = (last - first).min(3) as u8;
        let foreign = [index - 1, index, index + 1].map(|at| u8::from(self.is_foreign(at)));
        // These mean the same in an Arabic text.
        (out.shared, out.template) = (0, 128);
        out.shared([foreign[0], foreign[1], foreign[2], part, self.shape(index) as u8]);
        out.shared([sense(lead), self.look(lead), u8::from(is_quoted), part]);
        out.shared([self.look(first - 1), self.look(last + 1), part, length]);
        out.own(self.words[lead].hash ^ u64::from(is_quoted));
        out.own(self.words[last + 1].hash);
        out.shared([sense(last + 1), self.look(last + 1), part]);
        out.shared([word.clues, part]);
        out.own(suffix(self.letters(index), 4));
        out.own(mix(suffix(self.letters(lead), 3), u64::from(word.hint.summary())));
        out.own(pack([word.hint.summary(), word.usage.plainness(), part, u8::from(word.opens)]));
        out.own(pack([self.look(first - 1), self.look(last + 1), part, length]));
        for clue in (0..CLUES).filter(|clue| word.clues >> clue & 1 == 1) {
            out.template = 160;
            out.shared([clue, part]);
        }
        if first < last {
            out.template = 192;
            let ends = |value: &dyn Fn(&WordReading) -> u8| {
                [value(&self.words[first]), value(&self.words[last]), part, length]
            };
            out.shared([sense(first), part]);
            out.shared([sense(last), part]);
            out.own(suffix(self.letters(last), 3));
            out.shared(ends(&|word| word.usage.plainness()));
            out.group = Group::Lists;
            out.shared(ends(&|word| word.listing.summary()));
            out.shared(ends(&|word| word.hint.summary()));
            out.group = Group::Identity;
            out.own(self.words[first].hash);
            out.own(self.words[last].hash);
            out.own(self.rough_hash(first) ^ u64::from(part));
        }
    }

    /// The shape with what ties the token to the last; for a mark, which it is; for an Arabic
    /// word, its clitics and article.
    fn look(&self, index: usize) -> u8 {
        let token = &self.tokens.list[index];
        match (token.shape, self.tokens.letters(token)) {
            (Shape::Mark, [mark]) => 128 | *mark as u8,
            (Shape::Uncased, letters) => {
                let (clitics, bare) = letters.split_at(usize::from(self.words[index].clitics));
                let clitic = clitics.last().map_or(0, |&last| if last == 'و' { 1 } else { 2 });
                let has_article = bare.starts_with(&['ا', 'ل']) || letters.starts_with(&['ل', 'ل']);
                64 | clitic << 1 | u8::from(has_article)
            }
            (shape, _) => (shape as u8) << 2 | token.tie as u8,
        }
    }

    /// The first title, kind of body or kind of place among some tokens of the sentence.
    fn nearest_cue(&self, tokens: impl Iterator<Item = usize>) -> Sense {
        let mut senses = tokens
            .take_while(|&at| self.shape(at) != Shape::Break)
            .map(|at| self.words[at].usage.sense);
        senses.find(|sense| (Sense::BODY..=Sense::TITLE).contains(sense)).unwrap_or(Sense::NONE)
    }
}
