//! What the link model sees of two aligned names.
//!
//! In the name lists, a name that lacks a word of another is mostly the same name. In a feed it is as
//! often a relative, a branch or a body of the same kind. So these features describe what two names
//! share and what is left over, and their weights are fitted on the pairs that blocking proposes.

use crate::align::{Reason, WordPair};
use crate::features;
use crate::name::{Name, NameWord};
use crate::overlap::{Overlap, doubt_of};
use crate::sounds::Writing;
use crate::tokens::Kind;

features! {
    /// "Doubt" is that of the least alike pair of words: 0 for one stem, 1 for even odds.
    NameFeature {
        /// Two people's full names, or two lone ones.
        Person,
        PersonDoubt,
        /// Doubt, where the other words are so common that many people share them.
        DoubtAmongCommonWords,
        /// Doubt where a script of syllables garbles the sounds.
        DoubtInSyllables,
        /// The rarity of all that people's names share.
        PersonShared,
        /// Doubt of words that the lists have as translations of each other.
        DoubtByMeaning,
        /// Doubt of words that the lists have as spellings of one name, and of two.
        DoubtOfOneName,
        DoubtOfTwoNames,
        /// In one script, one word is translated and another only sounds alike.
        TranslatedAndRespelt,
        /// Doubt of all the other pairs of words.
        FurtherDoubt,
        /// How many kinds of consonant one of two paired words has and the other lacks, in alphabets.
        ConsonantsDiffer,
        BothLone,
        BothLoneDoubt,
        BothLoneDoubtAcrossScripts,
        /// Names of several words that share only one.
        OneWordShared,
        /// One name has more words: before the shared ones, after them, or two and more.
        ExtraFirstWord,
        ExtraLastWord,
        ExtraWords,
        /// Each has a word that the other lacks.
        PersonsDiffer,
        /// Those words are epithets or common words, and the languages differ.
        DifferByTranslation,
        NumberInOne,
        NumberInBoth,
        /// The words stand in another order or play other parts.
        Reordered,
        /// A middle initial stands for the other's first or last word.
        InitialOutOfPlace,
        /// In one language: doubt of words that differ before their ends, the same where the lists
        /// have both, and of a family name; and that each name has a word that the other lacks.
        OneLanguageDoubt,
        OneLanguageKnownDoubt,
        OneLanguageSurnameDoubt,
        OneLanguagePersonsDiffer,
        /// A person's lone name or initials against a full name.
        Short,
        ShortDoubt,
        /// The short name is not the other's family name.
        ShortIsNoSurname,
        /// It is a common given name, and no title sets its owner apart.
        ShortIsGivenName,
        ShortHasInitial,
        /// Two names of organisations or places.
        Organisation,
        OrganisationShared,
        /// The share of a name's rarity that has no partner: in the one with more, and with less.
        MoreUncovered,
        LessUncovered,
        /// One name has more words, or each has some that the other lacks.
        OrganisationExtra,
        OrganisationsDiffer,
        /// A ministry, party or the like that does not say whose it is, and the same with that.
        LacksCountry,
        LacksCountryDoubt,
        /// The only further word is a country.
        ExtraCountry,
        /// The rarity of the rarest word that has no partner.
        RarestUnshared,
        /// The further words lack capitals, as a description or a tagger's slip does.
        ExtraSmallWords,
        /// A further word is the likes of "Group" or "Party".
        ExtraKind,
        /// The rarity of the rarest word without a partner, in the name that has fewer such.
        RarestUnsharedOfBoth,
        /// One name stands for a listed one, whose words the other has only in part.
        PartOfListed,
        /// One name is no more than a country.
        OnlyCountry,
        /// In one language: two bodies, and the doubt of words that differ before their ends.
        OneLanguageBodies,
        OneLanguageBodyDoubt,
        /// There, two words of the dictionary are paired, as "Unity" and "United" are.
        OneLanguageOtherWord,
        /// There, one name has more words among the shared ones, or each has some that the other lacks.
        OneLanguageExtraBetween,
        OneLanguageBodiesDiffer,
        /// There, the shorter name has only common words.
        OneLanguageExtraOnCommonWords,
        /// An acronym and a name with those initials.
        Initials,
        InitialsBeyondTwo,
        InitialsInOneLanguage,
        /// The gazetteer has the acronym as that of another name.
        InitialsOfAnother,
        /// The names meet through the gazetteer or the model's list of whole names.
        Listed,
        /// The gazetteer has them as different bodies.
        ListedApart,
    }
}

pub type Emit<'a> = dyn FnMut(NameFeature, f32) + 'a;

impl Overlap<'_> {
    /// Emits the features, or says that the names cannot be one and emits nothing.
    pub fn describe(&self, emit: &mut Emit) -> bool {
        if self.spelt_out().all(|pair| self.is_epithet(pair)) {
            return false;
        }
        if !self.names[0].is_person {
            let is_possible =
                !self.is_splinter() && !self.is_other_party() && !self.is_national_subsidiary();
            return is_possible.then(|| self.describe_organisations(emit)).is_some();
        }
        if !self.is_short() {
            self.describe_people(emit);
        } else if !self.describe_short_name(emit) {
            return false;
        }
        if let Some(is_one) = self.weakest_spells_one_name() {
            emit(
                if is_one { NameFeature::DoubtOfOneName } else { NameFeature::DoubtOfTwoNames },
                self.doubt(),
            );
        }
        true
    }

    fn describe_people(&self, emit: &mut Emit) {
        use NameFeature::*;
        let (less, more) = self.less_and_more();
        let (doubt, evidence) = (self.doubt(), self.evidence());
        let numbered = self.names.map(|name| name.traits.numbers != 0);
        let is_lone =
            |name: &Name| name.words.iter().filter(|it| it.kind != Kind::Epithet).count() == 1;
        let are_lone = self.names.iter().all(|name| name.words.len() == 1);
        let is_syllabic = self.names.iter().any(|name| name.words[0].writing >= Writing::Han);
        let others = evidence - self.weakest().map_or(0.0, |pair| self.rarity(pair));
        let is_respelt = self.weakest().is_some_and(|pair| pair.reason != Reason::Meaning);
        let mut when = |applies: bool, feature, value| applies.then(|| emit(feature, value));

        when(!are_lone, Person, 1.0);
        when(!are_lone, PersonDoubt, doubt);
        when(!are_lone, DoubtAmongCommonWords, doubt * (1.0 - others / 0.9).max(0.0));
        when(!is_respelt, DoubtByMeaning, doubt);
        when(is_syllabic, DoubtInSyllables, doubt);
        when(!are_lone, PersonShared, evidence.min(1.8));
        when(are_lone, BothLone, 1.0);
        when(!is_syllabic, ConsonantsDiffer, self.lacking_consonants());
        when(true, FurtherDoubt, self.spelt_out().map(doubt_of).sum::<f32>() - doubt);
        let is_one_script = self.names[0].words[0].writing == self.names[1].words[0].writing;
        let has = |reasons: [Reason; 2]| self.pairs.iter().any(|it| reasons.contains(&it.reason));
        let differs_twice =
            has([Reason::Meaning, Reason::Variant]) && has([Reason::Sound, Reason::Slip]);
        when(is_one_script && differs_twice, TranslatedAndRespelt, 1.0);
        when(are_lone, BothLoneDoubt, doubt);
        when(are_lone && !is_one_script, BothLoneDoubtAcrossScripts, doubt);
        let shares_one = self.spelt_out().count() == 1 && !self.is_joined();
        let has_rest = more.words + more.minor > 0;
        when(shares_one && has_rest && !are_lone, OneWordShared, 1.0);
        when(more.first || less.first, ExtraFirstWord, 1.0);
        when(more.last || less.last, ExtraLastWord, 1.0);
        when(more.words > 1, ExtraWords, 1.0);
        let differ = less.words + less.minor > 0 && has_rest;
        when(differ, PersonsDiffer, 1.0);
        let are_words = self.rests_are_common_words() || self.names.iter().any(|it| is_lone(it));
        when(differ && self.is_translation() && are_words, DifferByTranslation, 1.0);
        when(numbered[0] != numbered[1], NumberInOne, 1.0);
        when(numbered[0] && numbered[1], NumberInBoth, 1.0);
        when(self.is_crossed() && !is_syllabic, Reordered, 1.0);
        let is_end = |pair: &WordPair, side: usize| {
            pair.words[side].start == 0 || pair.words[side].end == self.names[side].words.len()
        };
        let is_out_of_place = |pair: &WordPair| {
            let is_initial = |side: usize| self.words(pair, side)[0].kind == Kind::Initial;
            (0..2).any(|side| is_initial(side) && !is_end(pair, side) && is_end(pair, 1 - side))
        };
        when(self.pairs.iter().any(is_out_of_place), InitialOutOfPlace, 1.0);
        if self.is_one_language() && !are_lone {
            when(differ, OneLanguagePersonsDiffer, 1.0);
            if let Some(pair) = self.weakest().filter(|it| is_respelt && !self.differs_at_end(it)) {
                when(true, OneLanguageDoubt, doubt);
                when(self.are_two_known_words(pair), OneLanguageKnownDoubt, doubt);
                when(
                    pair.words[0].end == self.names[0].words.len(),
                    OneLanguageSurnameDoubt,
                    doubt,
                );
            }
        }
    }

    /// All of the shorter name must be in the longer.
    fn describe_short_name(&self, emit: &mut Emit) -> bool {
        use NameFeature::*;
        let size = |side: usize| (self.names[side].fullness(), self.names[side].words.len());
        let (short, long) = if size(0) <= size(1) { (0, 1) } else { (1, 0) };
        let (name, words) = (self.names[short], &self.names[long].words);
        let numbered = [short, long].map(|side| self.names[side].traits.numbers != 0);
        let holds = |at: usize| self.spelt_out().any(|pair| pair.words[long].contains(&at));
        let family = words.iter().rposition(|word| word.kind != Kind::Epithet).unwrap_or(0);
        let is_father = |at: usize| words[at].kind == Kind::Father;
        let rests = [short, long].map(|side| &self.rests[side]);
        if rests[0].words > 0
            || !self.pairs.iter().any(|pair| pair.words[short].start == 0)
            || numbered[0] && !numbered[1] && !self.names[long].has_epithet()
            || rests[0].minor > 0 && rests[1].words + rests[1].minor > 0 && !numbered[0]
            || (0..words.len()).filter(|&at| holds(at)).all(is_father)
        {
            return false;
        }
        let mut when = |applies: bool, feature, value| applies.then(|| emit(feature, value));
        let is_surname = holds(family);
        when(true, Short, 1.0);
        when(true, ShortDoubt, self.doubt());
        when(
            words[0].writing.max(name.words[0].writing) >= Writing::Han,
            DoubtInSyllables,
            self.doubt(),
        );
        when(!is_surname, ShortIsNoSurname, 1.0);
        when(true, ShortIsGivenName, name.as_given_name());
        when(self.pairs.iter().any(|pair| pair.reason == Reason::Initial), ShortHasInitial, 1.0);
        when(numbered[0] && numbered[1], NumberInBoth, 1.0);
        when(numbered[0] && !numbered[1], NumberInOne, 1.0);
        true
    }

    fn describe_organisations(&self, emit: &mut Emit) {
        use NameFeature::*;
        let (less, more) = self.less_and_more();
        // A word such as "Party" or "Group" says little by being left out.
        let covered = [0, 1].map(|side| {
            let rest = &self.rests[side];
            rest.covered / (1.0 - 0.7 * rest.epithets)
        });
        let is_country = |word: &NameWord| word.is_country || word.kind == Kind::Epithet;
        let only_country = more.words == 1
            && less.words == 0
            && (0..2).all(|side| self.unshared(side).all(is_country));
        let numbered = self.names.map(|name| name.traits.numbers != 0);
        let mut when = |applies: bool, feature, value| applies.then(|| emit(feature, value));

        when(true, Organisation, 1.0);
        let [one, other] = self.names;
        let is_open =
            one.is_generic || other.is_generic || one.implies_country || other.implies_country;
        if is_open && only_country {
            when(true, LacksCountry, 1.0);
            when(true, LacksCountryDoubt, self.doubt());
            return;
        }
        when(true, OrganisationShared, self.evidence().min(1.8));
        when(true, MoreUncovered, 1.0 - covered[0].min(covered[1]));
        when(true, LessUncovered, 1.0 - covered[0].max(covered[1]));
        when(more.words > 0 && !only_country, OrganisationExtra, 1.0);
        let kinds_differ = less.minor > 0 && more.words + more.minor > 0 && !self.is_translation();
        when(less.words > 0 || kinds_differ, OrganisationsDiffer, 1.0);
        let are_small = (0..2).all(|side| self.unshared(side).all(|word| word.is_small));
        when(more.words > 0 && are_small, ExtraSmallWords, 1.0);
        when(
            more.minor > 0 && !self.names.iter().all(|it| it.is_generic || it.traits.level > 0),
            ExtraKind,
            1.0,
        );
        when(only_country, ExtraCountry, 1.0);
        when(more.words > 0, RarestUnshared, more.rarest.max(less.rarest));
        when(numbered[0] != numbered[1], NumberInOne, 1.0);
        when(less.words > 0, RarestUnsharedOfBoth, more.rarest.min(less.rarest));
        let has_only = |is_such: fn(&NameWord) -> bool| {
            let is_shorter = |side: usize| self.rests[side].words == 0 && more.words > 0;
            (0..2).any(|side| is_shorter(side) && self.names[side].words.iter().all(is_such))
        };
        when(has_only(|word| word.is_country), OnlyCountry, 1.0);
        when((one.is_listed || other.is_listed) && more.words > 0, PartOfListed, 1.0);
        if self.is_one_language() && one.is_organisation() {
            let is_other_word = |pair: &WordPair| {
                let [ours, theirs] = [0, 1].map(|side| &self.words(pair, side)[0]);
                let are_words = ours.meanings[0] != 0 && theirs.meanings[0] != 0;
                are_words
                    && !ours.is_country
                    && !matches!(pair.reason, Reason::Same | Reason::Acronym)
            };
            when(self.pairs.iter().any(is_other_word), OneLanguageOtherWord, 1.0);
            let is_longer = more.words > 0 && less.words == 0 && !only_country;
            when(true, OneLanguageBodies, 1.0);
            let is_respelt = self.weakest().is_some_and(|pair| !self.differs_at_end(pair));
            when(is_respelt, OneLanguageBodyDoubt, self.doubt());
            when(is_longer && !more.first && !more.last, OneLanguageExtraBetween, 1.0);
            when(less.words > 0, OneLanguageBodiesDiffer, 1.0);
            when(has_only(NameWord::is_stock), OneLanguageExtraOnCommonWords, 1.0);
        }
    }
}
