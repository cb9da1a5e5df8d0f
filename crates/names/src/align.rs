//! Which words of two names stand for each other.

use std::ops::Range;

use smallvec::SmallVec;

use crate::hungarian::assign;
use crate::model::{Model, UNSEEN};
use crate::name::{COMMON_WORD, Name, NameWord};
use crate::sounds::{LONGEST_WORD, Writing};
use crate::spelling::{Spelt, UNIT};
use crate::tokens::{Kind, MOST_WORDS};

/// Words that score less are not paired.
pub const FLOOR: i16 = -4 * UNIT;
pub const SAME: i16 = 6 * UNIT;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Same,
    Sound,
    Meaning,
    /// The lists have both as spellings of one given or family name.
    Variant,
    Initial,
    Clipped,
    Slip,
    Acronym,
    /// The gazetteer has the one as a name of the other.
    Listed,
}

/// One or more words of each name.
#[derive(Clone)]
pub struct WordPair {
    pub words: [Range<usize>; 2],
    pub logit: i16,
    pub reason: Reason,
}

pub type Alignment = SmallVec<[WordPair; 4]>;

impl Name {
    /// Whether an organisation goes by one word in an alphabet, which is no word for a kind of body.
    fn is_brand(&self) -> bool {
        let mut words = self.words.iter().filter(|word| word.kind != Kind::Epithet);
        let is_own = |word: &NameWord| {
            word.kind == Kind::Plain
                && word.writing < Writing::Han
                && !word.is_country
                && word.classes == 0
        };
        !self.is_person
            && words.next().is_some_and(is_own)
            && words.next().is_none()
            && self.is_organisation()
    }

    /// Neighbouring words as one.
    pub(crate) fn joined(&self, words: Range<usize>) -> Spelt<'_> {
        let (first, last) = (self.words[words.start], self.words[words.end - 1]);
        self.spelt(&NameWord { end: last.end, endings: last.endings, ..first })
    }
}

impl NameWord {
    /// How many classes of consonant one of the two must have and the other cannot.
    pub fn lacking(&self, other: &Self) -> u32 {
        ((self.needs & !other.offers) | (other.needs & !self.offers)).count_ones()
    }

    /// Whether the two are spellings of one given or family name, if the lists have both.
    pub fn spells_name_of(&self, other: &Self) -> Option<bool> {
        let is_shared = |name: &u16| *name != 0 && other.spells.contains(name);
        (self.spells[0] != 0 && other.spells[0] != 0).then(|| self.spells.iter().any(is_shared))
    }
}

impl Model<'_> {
    pub fn align(&self, one: &Name, other: &Name) -> Alignment {
        let mut scores = [[(FLOOR, Reason::Sound); MOST_WORDS]; MOST_WORDS];
        let mut any = false;
        for (row, word) in scores.iter_mut().zip(&one.words) {
            for (score, theirs) in row.iter_mut().zip(&other.words) {
                *score = self.liken((one, word), (other, theirs));
                any |= score.0 > FLOOR;
            }
        }
        let mut pairs = Alignment::new();
        if any {
            let weight = |i: usize, j: usize| i32::from(scores[i][j].0.max(FLOOR));
            for (i, j) in assign(one.words.len(), other.words.len(), &weight) {
                let (logit, reason) = scores[i][j];
                if logit > FLOOR {
                    pairs.push(WordPair { words: [i..i + 1, j..j + 1], logit, reason });
                }
            }
        }
        if one.words.len() != other.words.len() {
            self.join([one, other], &mut pairs);
        }
        pairs
    }

    fn liken(
        &self,
        (one, word): (&Name, &NameWord),
        (other, theirs): (&Name, &NameWord),
    ) -> (i16, Reason) {
        let (a, b) = (one.spelt(word), other.spelt(theirs));
        let kinds = [word.kind, theirs.kind];

        if kinds.contains(&Kind::Initial) {
            return (if initials_agree(word, theirs) { UNIT } else { FLOOR }, Reason::Initial);
        }
        // Leon of Tarsa is not Tarsa of Leon.
        let is_misplaced =
            |word: &NameWord, theirs: &NameWord| word.kind == Kind::Epithet && theirs.start == 0;
        if one.is_person
            && (is_misplaced(word, theirs) && other.has_epithet()
                || is_misplaced(theirs, word) && one.has_epithet())
        {
            return (FLOOR, Reason::Sound);
        }
        if a.sounds == b.sounds {
            return (SAME, Reason::Same);
        }
        let mut best = (FLOOR, Reason::Sound);
        let mut consider = |logit: i16, reason| {
            if logit > best.0 {
                best = (logit, reason);
            }
        };
        let several = one.words.len() > 1 && other.words.len() > 1;
        let one_language = one.lang == other.lang && a.writing == b.writing;
        // Within a language, two words with one English word are synonyms at best.
        let most = match (one_language, one.is_person) {
            (true, true) if a.writing != Writing::Latin || !several => -1,
            (true, false) => 0,
            _ => 4,
        };
        let shared = word.offers & theirs.offers & !1;
        let near =
            word.lacking(theirs) <= shared.count_ones().min(2) && kinds != [Kind::Acronym; 2];
        // A brand keeps its sound in another alphabet: Apple is not the party Яблоко.
        let is_translated_brand =
            || one.is_brand() && other.is_brand() && (!near || self.spelling(a, b) < 0);
        if word.spells_name_of(theirs) == Some(true) && (several || near) {
            consider(if one_language { 0 } else { UNIT }, Reason::Variant);
        }
        if let Some(rank) =
            shared_meaning(word, theirs).filter(|rank| *rank <= most && !is_translated_brand())
        {
            let top = if one.is_person { 3 * UNIT } else { 4 * UNIT };
            consider(top - rank * UNIT * 4 / 5, Reason::Meaning);
        }
        if one.lang != other.lang {
            let is_numbered = one.traits.numbers & other.traits.numbers != 0;
            if word.kin != 0 && word.kin == theirs.kin && (several || is_numbered) {
                consider(if one.is_person { 2 * UNIT } else { 0 }, Reason::Meaning);
            }
            let translates = word.glosses.iter().any(|id| *id != 0 && theirs.glosses.contains(id));
            if translates && (one.describes(word) || other.describes(theirs)) {
                consider(2 * UNIT, Reason::Meaning);
            }
        }
        // Sounds add little to a first meaning, and nothing where one language has two common words.
        let is_common = |word: &NameWord| word.meanings[0] != 0 && word.rarity < COMMON_WORD;
        let is_worth_sounding = one.is_person
            || (word.meanings[0] == 0 || word.meanings[0] != theirs.meanings[0])
                && !(one_language && is_common(word) && is_common(theirs));
        if near && share_a_stem(a, b) {
            consider(SAME - UNIT, Reason::Same);
        } else if near && is_worth_sounding {
            let doubt = match a.writing == b.writing {
                _ if kinds.contains(&Kind::Acronym) => 3 * UNIT,
                true if one.lang == other.lang => UNIT * 5 / 2,
                true => UNIT,
                // Two syllabic scripts garble a name twice over.
                false if a.writing.min(b.writing) >= Writing::Han => UNIT * 3 / 2,
                false => 0,
            };
            let logit = (self.spelling(a, b) - doubt).min(SAME - UNIT);
            // Alphabets keep a name's consonants.
            let is_other = logit < FLOOR / 2
                && a.writing.max(b.writing) <= Writing::Greek
                && word.lacking(theirs) > 0;
            // A misspelling of a word in a body's name would be in no list.
            let are_listed =
                one_language && !one.is_person && word.rarity.max(theirs.rarity) < UNSEEN;
            let is_other = is_other || are_listed && logit < 0;
            consider(if is_other { FLOOR } else { logit }, Reason::Sound);
        }
        if word.stock_start > 0 && theirs.stock_start > 0 && best.1 == Reason::Sound {
            return (best.0.min(self.liken_ends([a, b], [word, theirs])), Reason::Sound);
        }
        let mut consider = |logit: i16, reason| {
            if logit > best.0 {
                best = (logit, reason);
            }
        };
        if is_slip(a, b) {
            consider(UNIT * 3 / 2, Reason::Slip);
        }
        let (short, long) = if a.sounds.len() < b.sounds.len() { (a, b) } else { (b, a) };
        if several && short.sounds.len() >= 3 && long.sounds.starts_with(short.sounds) {
            let are_given = word.start == 0 && theirs.start == 0;
            match (one.is_person, short.sounds.len()) {
                (false, 4..) => consider(2 * UNIT, Reason::Clipped),
                // "Air" is a word, and not short for "Airborne".
                (false, _)
                    if one_language
                        && (if a.sounds.len() == 3 { word } else { theirs }).is_stock() => {}
                (false, _) => consider(-UNIT, Reason::Clipped),
                // A letter or two more make another name, often a woman's.
                (true, length) if are_given && length + 3 <= long.sounds.len() => {
                    consider(0, Reason::Clipped);
                }
                (true, _) => {}
            }
        }
        best
    }

    /// The most that two words with a stock first part may score, by what follows it.
    fn liken_ends(&self, spelts: [Spelt; 2], words: [&NameWord; 2]) -> i16 {
        let [a, b] = [0, 1].map(|side| spelts[side].after(words[side].stock_start.into()));
        let left = [0, 1]
            .map(|side| spelts[side].stem_end().saturating_sub(words[side].stock_start.into()));
        match (left[0].min(left[1]), left[0].max(left[1])) {
            (3.., _) => self.spelling(a, b) + 2 * UNIT,
            (_, ..=3) => SAME,
            _ => FLOOR,
        }
    }

    /// Lets one word stand for several: a compound written apart, or an acronym spelt out.
    fn join(&self, names: [&Name; 2], pairs: &mut Alignment) {
        let many = usize::from(names[1].words.len() > names[0].words.len());
        let (longer, shorter) = (names[many], names[1 - many]);
        for (at, word) in shorter.words.iter().enumerate() {
            let own = |pair: &WordPair| pair.words[1 - many].start == at;
            let held = pairs.iter().find(|pair| own(pair)).map_or(0, |pair| pair.logit.max(0));
            if held >= SAME - UNIT || word.kind == Kind::Initial {
                continue;
            }
            let overlaps = |pair: &WordPair, span: &Range<usize>| {
                pair.words[many].start < span.end && span.start < pair.words[many].end
            };
            let spelt = shorter.spelt(word);
            let mut best = (held, 0..0, Reason::Sound);
            for start in 0..longer.words.len() {
                for span in (start + 2..=longer.words.len().min(start + 4)).map(|end| start..end) {
                    if pairs
                        .iter()
                        .any(|pair| !own(pair) && pair.logit > 0 && overlaps(pair, &span))
                    {
                        break;
                    }
                    let (logit, reason) = self.liken_joined((word, spelt), longer, span.clone());
                    if logit > best.0 {
                        best = (logit, span, reason);
                    }
                }
            }
            let (logit, span, reason) = best;
            if !span.is_empty() {
                pairs.retain(|pair| !own(pair) && !overlaps(pair, &span));
                let mut words = [span, at..at + 1];
                words.rotate_left(many);
                pairs.push(WordPair { words, logit, reason });
            }
        }
        pairs.sort_unstable_by_key(|pair| pair.words[0].start);
    }

    fn liken_joined(
        &self,
        (word, spelt): (&NameWord, Spelt),
        name: &Name,
        span: Range<usize>,
    ) -> (i16, Reason) {
        let parts = &name.words[span.clone()];
        let initials = parts.iter().map(|part| part.initial);
        // "U.S. National" does not spell UN.
        let is_spelt_out = parts.iter().all(|part| part.kind != Kind::Acronym);
        if word.kind == Kind::Acronym
            && is_spelt_out
            && initials.eq(spelt.sounds.iter().map(|sound| sound & 31))
        {
            return (2 * UNIT, Reason::Acronym);
        }
        let joined = name.joined(span);
        let (needs, offers) =
            parts.iter().fold((0, 0), |all, part| (all.0 | part.needs, all.1 | part.offers));
        let (ours, theirs) = (spelt.sounds.len(), joined.sounds.len());
        let fits = theirs <= LONGEST_WORD && 2 * ours.abs_diff(theirs) <= ours.max(theirs);
        let missing = (needs & !word.offers) | (word.needs & !offers);
        let logit = match fits && missing.count_ones() <= 1 {
            true if parts.iter().any(|part| part.kind == Kind::Initial) => FLOOR,
            true if share_a_stem(spelt, joined) => SAME - UNIT,
            true => self.spelling(spelt, joined).min(SAME - UNIT) - UNIT / 2,
            false => FLOOR,
        };
        (logit, Reason::Sound)
    }
}

fn share_a_stem(a: Spelt, b: Spelt) -> bool {
    // Only an article is surely a prefix; a single letter may as well belong to the name.
    let [from_a, from_b] = [a, b].map(|word| usize::from(word.prefixes & 4 != 0) * 2);
    a.ends().any(|i| b.ends().any(|j| a.sounds[from_a..i] == b.sounds[from_b..j]))
}

/// Whether two long words differ by one letter, or by two that changed places, before their end.
fn is_slip(a: Spelt, b: Spelt) -> bool {
    if a.writing != b.writing || a.sounds.len().min(b.sounds.len()) < 7 {
        return false;
    }
    let head = a.sounds.iter().zip(b.sounds).take_while(|(one, other)| one == other).count();
    let (a, b) = (&a.sounds[head..], &b.sounds[head..]);
    let tail = a.iter().rev().zip(b.iter().rev()).take_while(|(one, other)| one == other).count();
    match (&a[..a.len() - tail], &b[..b.len() - tail]) {
        ([] | [_], [] | [_]) => tail > 0,
        ([first, second], [third, fourth]) => first == fourth && second == third,
        _ => false,
    }
}

/// The least sum of the ranks at which the words have one meaning.
fn shared_meaning(word: &NameWord, theirs: &NameWord) -> Option<i16> {
    let meanings = word.meanings.iter().take_while(|meaning| **meaning != 0).enumerate();
    let ranks = meanings.filter_map(|(rank, meaning)| {
        Some(rank + theirs.meanings.iter().position(|theirs| theirs == meaning)?)
    });
    ranks.min().map(|rank| rank as i16)
}

fn initials_agree(word: &NameWord, theirs: &NameWord) -> bool {
    const ALIKE: [&[u8]; 7] = [b"ck", b"cs", b"ijye", b"djg", b"ghk", b"aeiou", b"bpfv"];
    let [one, other] = [word, theirs].map(|word| word.initial | 0x60);
    let alike = |letters: &&[u8]| letters.contains(&one) && letters.contains(&other);
    one == other || word.writing != theirs.writing && ALIKE.iter().any(alike)
}
