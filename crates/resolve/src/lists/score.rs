//! The probability that a name in the news means a listed one.
//!
//! It rests on the classifier that a run links names with. But most of a list is absent from any
//! feed, so the same likeness says less here, and it is weighed again against listed strangers.

use std::path::Path;
use std::sync::Arc;

use coreflow_core::document::Lang;
use coreflow_lexicon::{Background, Lexicon};
use coreflow_names::logistic::sigmoid;
use coreflow_names::{Matcher, Name, Spelling, Weights, features};

use crate::node::CERTAIN;

/// Fainter fits are not kept, whatever the least score of an alert is.
pub(super) const FAINTEST: i16 = 50;
/// Occurrences in a billion words: of the rarest that the background knows, and of "the".
const RATES: [f32; 2] = [2e3, 5e7];
/// Lists of so many entries are taken to be picked by hand, and to be mostly of strangers.
const LIST_LENGTHS: [f32; 2] = [500.0, 50_000.0];

features! {
    /// Of a name in the feed against a listed one, of a listed name in a text, and of the list.
    ListFeature {
        /// The names have the same letters.
        SameName,
        SamePerson,
        /// How common the name is, from 0 to 1.
        SameCommon,
        /// Every country has a body of that name.
        SameOpen,
        /// Two full names that differ, and the classifier's logit of them.
        LikePerson,
        LikePersonNames,
        LikeBody,
        LikeBodyNames,
        LikeCommon,
        /// One person's name has more words.
        LengthsDiffer,
        /// The feed's name is a short one, or else the list's: a person's one word, or another.
        ShortPerson,
        ShortBody,
        ListedSurname,
        ListedShort,
        PartNames,
        PartCommon,
        /// They differ by case endings alone, or else within one script, where spellings vary less.
        Inflected,
        InOneScript,
        /// The doubt of the least alike words, within one script.
        Respelt,
        /// A person's lone name meets a full one only through the gazetteer.
        LoneByGazetteer,
        /// One stands word for word in the other.
        HoldsListed,
        WithinListed,
        /// How common the word is that a listed name in capitals spells.
        AcronymIsWord,
        /// The listed name is a mention of a chain of its type, or of another.
        Mention,
        OtherType,
        Untagged,
        /// It is only a part of a mention, which may be a person's where it is not, or the reverse.
        WithinMention,
        WithinOther,
        /// It is such a part, and other bodies may have those words too.
        WithinPlain,
        TextPerson,
        TextCommon,
        TextOpen,
        /// How common its words are in ordinary text, and the same for one word of the dictionary.
        Everyday,
        EverydayWord,
        PlaceName,
        /// It has capitals where the list has none, or the reverse; or only fewer.
        OtherCase,
        FewerCapitals,
        Respaced,
        /// A word that the start of a sentence gives its capital.
        OpensSentence,
        BesideCapital,
        /// The places around the mention point to the list's country, or to another.
        SameCountry,
        OtherCountry,
        /// 1 for a list that is picked by hand, down to 0 for a long one.
        ShortList,
    }
}

pub type Emit<'a> = dyn FnMut(ListFeature, f32) + 'a;

pub struct Scorer {
    pub matcher: Arc<Matcher>,
    /// The built-in ones, on which the weights were fitted.
    words: (Lexicon, Background),
    weights: Box<[f32]>,
    /// The value of [`ListFeature::ShortList`].
    shortness: f32,
}

impl Scorer {
    pub const MODEL: &str = "lists";

    pub fn new(matcher: Arc<Matcher>) -> Self {
        let weights = Weights::parse(Self::MODEL, include_str!("../../../../models/lists.txt"));
        let weights = weights.expect("the built-in list model").of(ListFeature::NAMES);
        let lexicon = Lexicon::open(&Default::default(), Path::new("")).expect("no file is read");
        Self { matcher, words: (lexicon, Background::shipped()), weights, shortness: 1.0 }
    }

    /// Takes the number of entries in the user's files. Lines do not count, so that no score
    /// depends on what else has been sent.
    pub(super) fn set_length(&mut self, entries: usize) {
        let [short, long] = LIST_LENGTHS;
        self.shortness =
            ((long / entries.max(1) as f32).ln() / (long / short).ln()).clamp(0.0, 1.0);
    }

    /// In thousandths, from the features of a fit or a sighting.
    pub(super) fn score(&self, describe: impl FnOnce(&mut Emit)) -> i16 {
        let prior = self.weigh(|emit| emit(ListFeature::ShortList, self.shortness));
        thousandths(prior + self.weigh(describe))
    }

    /// The logit of some features.
    pub(super) fn weigh(&self, describe: impl FnOnce(&mut Emit)) -> f32 {
        let mut logit = 0.0;
        describe(&mut |feature, value| logit += self.weights[feature as usize] * value);
        logit
    }

    /// Whether it is a body's name that says nothing of whose body it is, such as "Senate".
    pub(super) fn is_open(&self, listed: &Spelling) -> bool {
        let name = self.matcher.name(listed);
        !listed.is_person() && name.fullness() == 0 && !name.is_acronym()
    }

    /// How often ordinary text has the rarest of these words, from 0 to 1, and whether all are in
    /// the dictionary.
    pub(super) fn everydayness(&self, text: &str, lang: Lang) -> (f32, bool) {
        let ((lexicon, background), [rarest, commonest]) = (&self.words, RATES);
        let (mut least, mut are_listed) = (commonest, true);
        lexicon.map(text, lang, |word| {
            least = least.min(background.rate(word.term) as f32);
            are_listed &= word.is_listed;
        });
        ((least / rarest).max(1.0).ln() / (commonest / rarest).ln(), are_listed)
    }
}

pub(super) fn thousandths(logit: f32) -> i16 {
    (sigmoid(logit) * f32::from(CERTAIN)) as i16
}

pub(super) fn commonness(name: &Name) -> f32 {
    f32::from(name.commonness()) / 255.0
}

pub(super) fn is_acronym(text: &str) -> bool {
    !text.contains(' ') && !text.contains(char::is_lowercase) && text.contains(char::is_uppercase)
}
