//! What two aligned names have in common, and what rules out that they are one.

use coreflow_core::document::Lang;

use crate::align::{Reason, SAME, WordPair};
use crate::model::UNSEEN;
use crate::name::{Name, NameWord};
use crate::rest::Rest;
use crate::sounds::Writing;
use crate::tokens::Kind;
use crate::vocabulary::Class;

/// Grows slowly at first: a word that is very likely the same leaves next to no doubt.
pub fn doubt_of(pair: &WordPair) -> f32 {
    (f32::from(SAME - pair.logit) / f32::from(SAME)).max(0.0).powi(2)
}

/// What two aligned names have in common, and what is left of each.
pub struct Overlap<'a> {
    pub names: [&'a Name; 2],
    pub pairs: &'a [WordPair],
    pub rests: [Rest; 2],
}

impl<'a> Overlap<'a> {
    pub fn of(names: [&'a Name; 2], pairs: &'a [WordPair]) -> Self {
        Self { names, pairs, rests: [0, 1].map(|side| Rest::of(names[side], side, pairs)) }
    }

    /// How much of the two names has a partner, from 0 to 2.
    pub fn covered(&self) -> f32 {
        self.rests[0].covered + self.rests[1].covered
    }

    /// Whether a person's lone name or initials stand against a full name.
    pub fn is_short(&self) -> bool {
        let has_initials = |name: &&Name| name.fullness() == 0 && name.words.len() > 1;
        let is_respaced = self.is_joined() && self.rests.iter().all(|it| it.words + it.minor == 0);
        !is_respaced
            && (self.names[0].fullness() != self.names[1].fullness()
                || self.names.iter().any(has_initials))
    }

    /// Whether the least alike words are spellings of one name, if the lists have both.
    pub fn weakest_spells_one_name(&self) -> Option<bool> {
        self.spells_one_name(self.weakest()?)
    }

    fn spells_one_name(&self, pair: &WordPair) -> Option<bool> {
        let ([ours], [theirs]) = (self.words(pair, 0), self.words(pair, 1)) else { return None };
        ours.spells_name_of(theirs).filter(|_| pair.reason != Reason::Meaning && pair.logit < SAME)
    }

    /// Whether the names give one word different places in a line of descent. Son, father and
    /// grandfather often have the same few names, so their order is what tells them apart.
    pub fn breaks_lineage(&self) -> bool {
        let is_arabic = self.names.iter().all(|name| name.words[0].writing == Writing::Arabic);
        let has_lineage = self.names.iter().any(|name| name.has_lineage);
        let sure = || self.spelt_out().filter(|pair| pair.logit > 0);
        let is_displaced = |side: usize| {
            let (name, other) = (self.names[side], self.names[1 - side]);
            let starts_with_given_name =
                name.words[1].kind == Kind::Father || name.given_share > 127;
            sure().any(|pair| match (pair.words[side].start, pair.words[1 - side].start) {
                (1.., 0) => starts_with_given_name && name.words[0].kind != Kind::Initial,
                // The other name's father is this one's grandfather.
                (2.., 1) => {
                    let is_father = name.words[pair.words[side].start].kind == Kind::Father;
                    is_father && other.words[1].prefixes & 4 == 0
                }
                _ => false,
            })
        };
        // Arabic spells its own names in one way, so two that the lists both know are two names.
        let is_other_name = |pair: &WordPair| {
            let [ours, theirs] = [0, 1].map(|side| &self.words(pair, side)[0]);
            let [a, b] =
                [(0, ours), (1, theirs)].map(|(side, it)| self.names[side].spelt(it).stem());
            matches!(pair.reason, Reason::Sound | Reason::Slip)
                && pair.words.iter().all(|words| words.len() == 1)
                && ours.rarity.max(theirs.rarity) < UNSEEN
                && (ours.meanings[0] == 0 || ours.meanings[0] != theirs.meanings[0])
                && a[..a.len() - 1] != b[..b.len() - 1]
        };
        // A lone name that is only the father's or grandfather's is theirs, whatever a chain says.
        let is_ancestor = |side: usize| {
            let is_father = |pair: &WordPair| self.words(pair, side)[0].kind == Kind::Father;
            self.names[side].has_lineage
                && self.names[1 - side].words.len() == 1
                && self.pairs.iter().all(is_father)
        };
        if (0..2).any(is_ancestor) {
            return true;
        }
        self.names[0].is_person
            && self.names.iter().all(|name| name.words.len() > 1)
            && (is_arabic && has_lineage && self.pairs.iter().any(is_other_name)
                || (is_arabic || has_lineage) && self.is_crossed()
                || (0..2).any(|side| self.names[side].has_lineage && is_displaced(side)))
    }

    pub fn less_and_more(&self) -> (&Rest, &Rest) {
        let [one, other] = &self.rests;
        if (one.words, one.minor) <= (other.words, other.minor) {
            (one, other)
        } else {
            (other, one)
        }
    }

    pub fn is_translation(&self) -> bool {
        self.names[0].lang != self.names[1].lang
    }

    /// Within a language names are spelt and put alike, so a difference says more.
    pub fn is_one_language(&self) -> bool {
        let [one, other] = self.names;
        !self.is_translation()
            && (one.is_person || one.lang != Lang::UNKNOWN)
            && !(one.is_listed || other.is_listed)
            && one.words[0].writing == other.words[0].writing
    }

    /// Whether two words of one script only sound alike, and the lists have both.
    pub fn are_two_known_words(&self, pair: &WordPair) -> bool {
        let [ours, theirs] = [0, 1].map(|side| &self.words(pair, side)[0]);
        matches!(pair.reason, Reason::Sound | Reason::Slip)
            && ours.writing == theirs.writing
            && ours.rarity.max(theirs.rarity) < UNSEEN
            && !self.differs_at_end(pair)
    }

    /// Whether two words differ no more than inflections do.
    pub fn differs_at_end(&self, pair: &WordPair) -> bool {
        let [a, b] = [0, 1].map(|side| self.names[side].joined(pair.words[side].clone()).sounds);
        let shared = a.iter().zip(b).take_while(|(one, other)| one == other).count();
        shared >= 3 && shared + 2 >= a.len().min(b.len())
    }

    pub fn spelt_out(&self) -> impl Iterator<Item = &WordPair> {
        self.pairs.iter().filter(|pair| pair.reason != Reason::Initial)
    }

    pub fn words(&self, pair: &WordPair, side: usize) -> &[NameWord] {
        &self.names[side].words[pair.words[side].clone()]
    }

    pub fn unshared(&self, side: usize) -> impl Iterator<Item = &NameWord> {
        let is_free = move |at: &usize| !self.pairs.iter().any(|it| it.words[side].contains(at));
        (0..self.names[side].words.len()).filter(is_free).map(move |at| &self.names[side].words[at])
    }

    pub fn is_epithet(&self, pair: &WordPair) -> bool {
        (0..2).all(|side| self.words(pair, side).iter().all(|word| word.kind == Kind::Epithet))
    }

    pub fn is_crossed(&self) -> bool {
        self.pairs.windows(2).any(|two| two[0].words[1].start > two[1].words[1].start)
    }

    /// Whether one word of a name stands for several of the other.
    pub fn is_joined(&self) -> bool {
        self.pairs.iter().any(|pair| pair.words.iter().any(|words| words.len() > 1))
    }

    /// Whether the one is a name of several words, and the other that name after "New" or the like.
    pub fn is_splinter(&self) -> bool {
        (0..2).any(|side| {
            let (own, other) = (&self.rests[side], &self.rests[1 - side]);
            (own.words, own.first, other.words + other.minor) == (1, true, 0)
                && self.names[side].words[0].is(Class::Splinter)
                && self.names[1 - side].words.len() > 1
        })
    }

    /// As the Social Democrats are beside the Democrats.
    pub fn is_other_party(&self) -> bool {
        let is_creed = |word: &NameWord| word.is(Class::PartyWord);
        let count = |side: usize| self.names[side].words.iter().filter(|it| is_creed(it)).count();
        (0..2).any(|side| {
            self.unshared(side).any(is_creed)
                && self.unshared(1 - side).all(|it| it.meanings[0] != 0)
        }) && count(0).min(count(1)) > 0
    }

    /// As "Norvex Ireland Ltd" is of "Norvex".
    pub fn is_national_subsidiary(&self) -> bool {
        (0..2).any(|side| {
            let name = self.names[side];
            let ends_in_country = name.words.last().is_some_and(|word| word.is_country);
            name.legal_form != 0
                && ends_in_country
                && self.rests[side].last
                && self.rests[1 - side].words == 0
        })
    }

    /// Whether all that is left of one name is words of its language, which the other may have put
    /// otherwise: "Mad Orvel" and "Orvel el Chiflado".
    pub fn rests_are_common_words(&self) -> bool {
        (0..2).any(|side| self.unshared(side).all(|word| self.names[side].describes(word)))
    }

    pub fn weakest(&self) -> Option<&WordPair> {
        self.spelt_out().min_by_key(|pair| pair.logit)
    }

    pub fn doubt(&self) -> f32 {
        self.weakest().map_or(1.0, doubt_of)
    }

    /// That of the commoner side of a pair; 1 for a word that the name lists do not hold.
    pub fn rarity(&self, pair: &WordPair) -> f32 {
        let of_side =
            |side| self.words(pair, side).iter().map(|it| f32::from(it.rarity)).sum::<f32>();
        of_side(0).min(of_side(1)) / f32::from(UNSEEN)
    }

    pub fn lacking_consonants(&self) -> f32 {
        let lacking = |pair: &WordPair| match [0, 1].map(|side| self.words(pair, side)) {
            [[ours], [theirs]] if pair.reason == Reason::Sound && pair.logit < 0 => {
                ours.lacking(theirs)
            }
            _ => 0,
        };
        self.pairs.iter().map(lacking).sum::<u32>() as f32
    }

    /// The rarity of all that the names share.
    pub fn evidence(&self) -> f32 {
        self.spelt_out().map(|pair| self.rarity(pair)).sum()
    }
}
