//! What the chain model sees of two names of one document, of which the first may be short for the second.
//!
//! A document says a name in full once, and then shortens and inflects it freely. So far more pairs can be
//! one here than in a feed, and what matters is which words the shorter name keeps.

use xxhash_rust::xxh3::xxh3_64;

use crate::align::Reason;
use crate::compare::Relation;
use crate::features;
use crate::matcher::Matcher;
use crate::name::{Name, NameWord};
use crate::overlap::Overlap;
use crate::sounds::{Writing, skeleton};
use crate::tokens::Kind;
use crate::vocabulary::Class;

features! {
    ShorteningFeature {
        Person,
        /// That of the least alike pair of words: where they differ only at their ends, and elsewhere.
        PersonDoubtAtEnd,
        PersonDoubt,
        /// Doubt of words that the lists have as two names.
        TwoNames,
        /// The second doubt, where one word is all there is to go by.
        LoneDoubt,
        /// The shorter name is all of the other's words, its family name, its first word, or one between.
        SameWords,
        Surname,
        GivenName,
        MiddleName,
        /// It is several of the other's words, and lacks the last.
        LacksLastWord,
        /// It has words that the other lacks.
        PersonHasOtherWords,
        WordsReordered,
        /// Only one of the two has a number, or "Jr" or the like: the shorter, or the other.
        ShortIsNumbered,
        FullIsNumbered,
        /// Two names of organisations.
        Body,
        BodyDoubt,
        /// Neither has a word that the other lacks, but for the likes of "Group".
        SameBodyWords,
        /// The gazetteer has both, as one body or as two.
        ListedAsOne,
        ListedAsTwo,
        /// An acronym has the other's initials, just two of them, all but one, or two but for one.
        Acronym,
        TwoLetters,
        NearAcronym,
        NearTwoLetters,
        /// The gazetteer has the acronym for another name.
        AcronymOfAnother,
        TwoLettersOfAnother,
        BodyHasOtherWords,
        /// The shorter name is the start of the other, or its end.
        Opens,
        Closes,
        /// What it keeps: the rarest word, an acronym, or only countries.
        KeepsRarestWord,
        KeepsAcronym,
        KeepsOnlyCountry,
        /// What it leaves out: the logarithm of how many words, only a country, or the word for an organ.
        WordsLeftOut,
        LeavesOutCountry,
        LeavesOutOrgan,
        /// The gazetteer has only the shorter name, and the other has more words after it, or before.
        ListedOpens,
        ListedCloses,
        /// It has a legal form that the other lacks.
        HasOwnForm,
        BodyIsNumbered,
        /// Two names of places, and their doubt; the one has more words.
        Place,
        PlaceDoubt,
        PlaceIsShorter,
    }
}

type Emit<'a> = dyn FnMut(ShorteningFeature, f32) + 'a;

impl Name {
    /// A name is short for one that is at least as long by this measure.
    pub fn length(&self) -> (usize, usize, usize) {
        let spelt_out = self.words.iter().filter(|word| word.kind != Kind::Initial).count();
        let syllables = self.words.iter().filter(|word| word.writing >= Writing::Han);
        let sounds = syllables.map(|word| usize::from(word.end - word.start)).sum();
        (if self.is_acronym() { 0 } else { spelt_out }, self.words.len(), sounds)
    }

    /// Two names of a document can be one only if they share one of these.
    pub fn index_keys(&self) -> impl Iterator<Item = u32> {
        self.readings().flat_map(|name| {
            let of_words =
                name.words.iter().filter(|word| word.kind != Kind::Initial).flat_map(|word| {
                    let sounds = name.spelt(word).stem();
                    let start =
                        sounds.iter().take(2).fold(0, |start, &it| start << 8 | u32::from(it));
                    [start, 1 << 16 | u32::from(skeleton(sounds, word.writing, 0) >> 4)]
                });
            let initial = name.words.first().filter(|_| !name.is_person);
            let initial = initial.map(|word| 2 << 16 | u32::from(word.initial));
            of_words.chain(initial).map(|key| key ^ name.seed)
        })
    }

    /// A hash of each word's stem.
    pub fn stems(&self) -> impl Iterator<Item = u64> {
        self.words.iter().map(|word| xxh3_64(self.spelt(word).stem()))
    }

    /// Whether this is an acronym of the other's initials, with one more or less: for a small word, for a
    /// legal form, or for the second part of a compound.
    fn nearly_spells(&self, full: &Self) -> bool {
        let letters = |mut packed: u64| {
            std::iter::from_fn(move || {
                let letter = packed & 31;
                packed >>= 5;
                (letter | packed != 0).then_some(letter)
            })
        };
        let (fewer, more) = (self.letters.min(full.letters), self.letters.max(full.letters));
        let mut rest = letters(more);
        self.is_acronym()
            && full.words.len() > 1
            && self.words[0].initial == full.words[0].initial
            && letters(more).count() == letters(fewer).count() + 1
            && letters(fewer).all(|letter| rest.any(|other| other == letter))
    }

    /// Without spaces, a surname is the start of a full name.
    fn opens_unspaced(&self, full: &Self) -> bool {
        self.is_person
            && self.words.len() == 1
            && matches!(self.words[0].writing, Writing::Han | Writing::Hangul)
            && full.words[0].writing == self.words[0].writing
            && full.sounds.len() > self.sounds.len()
            && full.sounds.starts_with(&self.sounds)
    }
}

impl Matcher {
    /// Emits the features; `None` if the names conflict, and false if they have nothing in common.
    pub fn describe_shortening(&self, short: &Name, full: &Name, emit: &mut Emit) -> Option<bool> {
        use ShorteningFeature::*;
        let mut when = |applies: bool, feature, value| applies.then(|| emit(feature, value));
        let relation = self.model.relate(short, full);
        let listed = short.listed_as.zip(full.listed_as);
        let is_near = short.nearly_spells(full);
        let overlap = match &relation {
            Relation::Conflict => return None,
            _ if short.seed != full.seed || short.words.is_empty() || full.words.is_empty() => {
                return Some(false);
            }
            _ if short.opens_unspaced(full) => {
                when(true, Person, 1.0);
                when(true, Surname, 1.0);
                return Some(true);
            }
            Relation::Aligned(names, pairs) => Some(Overlap::of(*names, pairs)),
            Relation::Unrelated if !is_near => return Some(false),
            Relation::Unrelated | Relation::Initials { .. } => None,
        };
        let Some(overlap) = overlap.filter(|overlap| !is_near || overlap.covered() > 1.0) else {
            let (letters, is_listed) = match relation {
                Relation::Initials { letters, is_listed, .. } => (letters, is_listed),
                _ => (0, short.listed_as.is_some()),
            };
            when(true, if letters > 0 { Acronym } else { NearAcronym }, 1.0);
            when(letters == 2, TwoLetters, 1.0);
            when(letters == 0 && short.letters.min(full.letters) < 1 << 10, NearTwoLetters, 1.0);
            let of_another = if letters == 2 { TwoLettersOfAnother } else { AcronymOfAnother };
            when(is_listed, of_another, 1.0);
            when(listed.is_some_and(|(one, other)| one != other), ListedAsTwo, 1.0);
            return Some(true);
        };
        let side = usize::from(short.readings().any(|it| std::ptr::eq(it, overlap.names[1])));
        if overlap.pairs.iter().all(|pair| pair.reason == Reason::Initial) {
            return Some(false);
        }
        if short.is_person {
            overlap.describe_shorter_person(side, emit);
        } else {
            let listed =
                listed.map(|(one, other)| if one == other { ListedAsOne } else { ListedAsTwo });
            listed.into_iter().for_each(|feature| emit(feature, 1.0));
            if overlap.is_splinter() {
                return None;
            }
            overlap.describe_shorter_body(side, [short, full], emit);
        }
        Some(true)
    }
}

impl Overlap<'_> {
    fn holds(&self, side: usize, word: usize) -> bool {
        self.pairs.iter().any(|pair| pair.words[side].contains(&word))
    }

    fn describe_shorter_person(&self, short: usize, emit: &mut Emit) {
        use ShorteningFeature::*;
        let full = 1 - short;
        let theirs = &self.rests[full];
        // A particle is a word of its own only where it opens a name.
        let is_major = |word: &&NameWord| word.kind == Kind::Plain && !word.is_particle;
        let has_other_words = self.unshared(short).any(|word| is_major(&word));
        let is_lone = self.names[short].words.iter().filter(|word| !word.is_particle).count() <= 1;
        let differs_at_end = self.weakest().is_some_and(|pair| self.differs_at_end(pair));
        let [is_numbered, other_is_numbered] =
            [short, full].map(|side| self.names[side].traits.is_numbered());
        let mut when = |applies: bool, feature, value| applies.then(|| emit(feature, value));

        when(true, Person, 1.0);
        when(true, if differs_at_end { PersonDoubtAtEnd } else { PersonDoubt }, self.doubt());
        when(self.weakest_spells_one_name() == Some(false), TwoNames, self.doubt());
        when(is_lone && !differs_at_end, LoneDoubt, self.doubt());
        match (theirs.words, theirs.last) {
            (0, _) => when(!has_other_words, SameWords, 1.0),
            (_, false) => when(is_lone, Surname, 1.0),
            _ if !is_lone => when(true, LacksLastWord, 1.0),
            _ => when(true, if self.holds(full, 0) { GivenName } else { MiddleName }, 1.0),
        };
        let initials = |side| self.unshared(side).any(|word| word.kind == Kind::Initial);
        let is_contradicted = initials(short) && (initials(full) || theirs.words > 0);
        when(has_other_words || is_contradicted, PersonHasOtherWords, 1.0);
        when(self.is_crossed(), WordsReordered, 1.0);
        when(is_numbered && !other_is_numbered, ShortIsNumbered, 1.0);
        when(other_is_numbered && !is_numbered && !is_lone, FullIsNumbered, 1.0);
    }

    fn describe_shorter_body(&self, short: usize, [own, other]: [&Name; 2], emit: &mut Emit) {
        use ShorteningFeature::*;
        let has_own_form = own.legal_form != 0 && own.legal_form != other.legal_form;
        let is_listed_alone = own.listed_as.is_some() && other.listed_as.is_none();
        let full = 1 - short;
        let (own, theirs) = (&self.rests[short], &self.rests[full]);
        let (kept, words) = (&self.names[short].words, &self.names[full].words);
        let is_numbered = self.names.map(|name| name.traits.is_numbered());
        let mut when = |applies: bool, feature, value| applies.then(|| emit(feature, value));

        let is_place = !self.names[short].is_organisation();
        when(true, if is_place { Place } else { Body }, 1.0);
        when(true, if is_place { PlaceDoubt } else { BodyDoubt }, self.doubt());
        when(is_numbered[0] != is_numbered[1], BodyIsNumbered, 1.0);
        if own.words > 0 || own.minor > 0 && theirs.words + theirs.minor > 0 {
            when(true, BodyHasOtherWords, 1.0);
        } else if theirs.words == 0 {
            when(true, SameBodyWords, 1.0);
        } else if is_place {
            when(true, PlaceIsShorter, 1.0);
        } else {
            let rarest = (0..words.len()).max_by_key(|&at| words[at].rarity).unwrap_or(0);
            let is_minor = |word: &NameWord| word.is_country || word.kind == Kind::Epithet;
            when(self.holds(full, 0), Opens, 1.0);
            when(self.holds(full, words.len() - 1), Closes, 1.0);
            when(self.holds(full, rarest), KeepsRarestWord, 1.0);
            when(self.names[short].is_acronym(), KeepsAcronym, 1.0);
            when(kept.iter().all(|word| word.is_country), KeepsOnlyCountry, 1.0);
            when(true, WordsLeftOut, (theirs.words as f32).ln());
            when(self.unshared(full).all(is_minor), LeavesOutCountry, 1.0);
            when(self.unshared(full).any(|word| word.is(Class::Organ)), LeavesOutOrgan, 1.0);
            when(has_own_form, HasOwnForm, 1.0);
            when(is_listed_alone, if theirs.last { ListedOpens } else { ListedCloses }, 1.0);
        }
    }
}
