//! The vocabulary of heuristics: everything that can be asked about an anaphor and an antecedent.

use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

macro_rules! conditions {
    ($($(#[$doc:meta])* $name:ident),+ $(,)?) => {
        /// A heuristics file spells these in lower case, with hyphens.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Condition { $($(#[$doc])* $name),+ }

        impl Condition {
            pub const ALL: &[Self] = &[$(Self::$name),+];
        }
    };
}

conditions! {
    // The anaphor's kind: five of pronoun, three of nominal, and names.
    Pronoun, Personal, Possessive, Reflexive, Demonstrative, Relative,
    Nominal, Definite, Bare, Indefinite, Name,

    // More about the anaphor.
    FirstPerson, SecondPerson, HeOrShe, It, They, Plural,
    Subject, Object,
    /// The subject of a verb of communication.
    Speaks,
    /// The first part of a compound.
    Modifier,
    Predicate, Coordination, Quoted, OpensSentence,
    /// Like "it" in "it is clear that".
    Expletive,
    Modified, Postmodified, Counted, Possessed,
    /// After "this" or "those".
    Pointing,
    /// After "another", "no" or "every".
    Contrasted,
    Person, Group, Place, Time,
    /// Found by the name tagger.
    Tagged,
    /// It is linked, but its chain has no name and describes nobody new, so it searches once more.
    Nameless,

    // The antecedent.
    ToName, ToPronoun, ToDefinite, ToIndefinite, ToBare, ToPlural,
    ToSubject, ToMainSubject, ToObject, ToPossessor, ToModifier, ToPredicate,
    /// Part of another noun phrase.
    ToEmbedded,
    ToCoordination, ToConjunct, ToQuoted, ToModified, ToPostmodified, ToContrasted,
    ToSentenceOpener, ToBracketed,
    /// The subject of a verb of communication.
    ToSpeaker,

    // The antecedent's chain so far.
    ToPerson, ToGroup, ToPlace, ToTime, ToThing, ToNamed, ToChained, ToFrequent, ToTopic,
    /// The first person that the document names.
    ToFirstNamed,

    // Constructions, which tie two phrases before any search.
    RepeatedName, Apposition, Title, Copula, RelativeClause,
    /// A Romanian clitic and the object that it doubles.
    Doubling,

    // Where the two stand.
    SameSentence, WithinOneSentence, WithinTwoSentences, WithinFiveSentences, WithinTwentySentences,
    WithinFiveWords, WithinFifteenWords,
    /// Counted among the candidates that agree with the anaphor.
    Closest, AmongThreeClosest, ClosestName, ClosestNoun, ClosestSubject, ClosestPerson,
    ClosestSameHead,
    /// The antecedent comes later.
    Ahead,
    /// The antecedent's phrase holds the anaphor.
    Enclosing,
    /// The antecedent is a subject in the same sentence, or in the one before.
    SubjectHere, SubjectBefore,
    ClauseSubject, ClauseObject, HigherSubject, EarlierConjunct, SameRole, SameGovernor,
    /// Both are the narrator's words, or both one speaker's.
    SameVoice,
    /// The antecedent says the quotation that holds the anaphor.
    QuotedSpeaker,

    // Agreement and words.
    SameGender, SameNumber, SameSort, OtherSort, SamePronoun, SameText, SameHead, SameAdjuncts,
    /// The anaphor has no adjunct that the antecedent lacks.
    LessSpecific,
    SharedAdjunct,
    /// Each has an adjunct that the other lacks.
    RivalAdjuncts,
    /// The anaphor's head is a word of the antecedent's name.
    HeadInName,

    // Semantic consistency, from the wordnets and from counts in text.
    Synonym, Similar, SameClass,
    /// The anaphor is a noun for the type of thing that the antecedent names.
    NounForType,

    // Coercion.
    Hypernym, Meronym, Derivation,

    // The share of salience that the antecedent's chain has, among all candidates and none.
    MostSalient, Salience20, Salience30, Salience40, Salience50, Salience70, Salience85,
}

pub const COUNT: usize = Condition::ALL.len();
const _: () = assert!(COUNT <= 128);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conditions(u128);

impl Conditions {
    pub const ALL: Self = Self::of(Condition::ALL);

    /// A noun and its antecedent are the same word, and each modifies another noun: "the tax law
    /// ... tax cuts". Only a heuristic that asks for all of this links such nouns.
    pub const EQUAL_ADJUNCTS: Self = Self::of(&[
        Condition::Nominal,
        Condition::Modifier,
        Condition::ToModifier,
        Condition::SameHead,
    ]);

    pub const fn of(conditions: &[Condition]) -> Self {
        let (mut bits, mut place) = (0, 0);
        while place < conditions.len() {
            bits |= 1 << conditions[place] as u32;
            place += 1;
        }
        Self(bits)
    }

    #[inline(always)]
    pub fn has(self, condition: Condition) -> bool {
        self.0 >> condition as u32 & 1 == 1
    }

    #[inline(always)]
    pub fn add_if(&mut self, condition: Condition, holds: bool) {
        self.0 |= u128::from(holds) << condition as u32;
    }

    #[inline(always)]
    pub fn has_all(self, others: Self) -> bool {
        self.0 & others.0 == others.0
    }

    #[inline(always)]
    pub fn has_any(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }
}

impl Iterator for Conditions {
    type Item = Condition;

    #[inline(always)]
    fn next(&mut self) -> Option<Condition> {
        let lowest = *Condition::ALL.get(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(lowest)
    }
}

impl From<Condition> for Conditions {
    fn from(condition: Condition) -> Self {
        Self(1 << condition as u32)
    }
}

impl<Other: Into<Self>> BitOr<Other> for Conditions {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Other) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<Other: Into<Self>> BitOrAssign<Other> for Conditions {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Other) {
        self.0 |= other.into().0;
    }
}

/// A file has a set as a list of words.
pub mod listed {
    use serde::de::IntoDeserializer;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{Condition, Conditions};

    pub fn serialize<Out: Serializer>(set: &Conditions, out: Out) -> Result<Out::Ok, Out::Error> {
        out.collect_seq(*set)
    }

    pub fn deserialize<'a, In: Deserializer<'a>>(input: In) -> Result<Conditions, In::Error> {
        let words = Vec::<String>::deserialize(input)?.into_iter();
        let conditions = words.map(|word| Condition::deserialize(word.into_deserializer()));
        Ok(Conditions::of(&conditions.collect::<Result<Vec<_>, In::Error>>()?))
    }
}

/// The set of those conditions whose tests hold.
macro_rules! holding {
    ($($name:ident: $test:expr),+ $(,)?) => {{
        let mut set = $crate::conditions::Conditions::default();
        $(set.add_if($crate::conditions::Condition::$name, $test);)+
        set
    }};
}
pub(super) use holding;
