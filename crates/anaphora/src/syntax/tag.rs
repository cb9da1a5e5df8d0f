//! Tags and relations: the part of Universal Dependencies that coreference needs.

use serde::{Deserialize, Serialize};

use crate::language::{Gender, Number};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pos {
    Noun,
    Proper,
    Pronoun,
    Determiner,
    Adjective,
    Numeral,
    Verb,
    Auxiliary,
    Adverb,
    Preposition,
    Coordinator,
    Subordinator,
    Particle,
    Punctuation,
    #[default]
    Other,
}

/// The one feature, beside agreement, that matters most for a part of speech.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TagFeature {
    #[default]
    None,
    Definite,
    Possessive,
    Relative,
    Demonstrative,
    Personal,
    Present,
    Past,
    Participle,
    Gerund,
    Infinitive,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PosTag {
    pub pos: Pos,
    pub mark: TagFeature,
    pub gender: Option<Gender>,
    pub number: Option<Number>,
    /// In the Romanian genitive or dative.
    pub oblique: bool,
}

impl PosTag {
    pub fn from_treebank(upos: &str, feats: &str) -> Self {
        let has = |feature: &str| feats.split('|').any(|listed| listed == feature);
        let first = |marks: &[(&str, TagFeature)]| {
            marks
                .iter()
                .find(|(feature, _)| has(feature))
                .map_or(TagFeature::None, |&(_, mark)| mark)
        };
        let pos = Pos::from_treebank(upos);
        let mark = match pos {
            Pos::Noun | Pos::Adjective => first(&[("Definite=Def", TagFeature::Definite)]),
            Pos::Pronoun | Pos::Determiner => first(&[
                ("Poss=Yes", TagFeature::Possessive),
                ("PronType=Rel", TagFeature::Relative),
                ("PronType=Int,Rel", TagFeature::Relative),
                ("PronType=Dem", TagFeature::Demonstrative),
                ("PronType=Prs", TagFeature::Personal),
            ]),
            Pos::Verb | Pos::Auxiliary => first(&[
                ("VerbForm=Ger", TagFeature::Gerund),
                ("VerbForm=Inf", TagFeature::Infinitive),
                (
                    "VerbForm=Part",
                    if has("Tense=Pres") { TagFeature::Gerund } else { TagFeature::Participle },
                ),
                ("Tense=Pres", TagFeature::Present),
                ("VerbForm=Fin", TagFeature::Past),
            ]),
            _ => TagFeature::None,
        };
        let mut tag = Self { pos, mark, ..Self::default() };
        if matches!(pos, Pos::Noun | Pos::Proper | Pos::Pronoun | Pos::Adjective) {
            let is_plural = has("Number=Plur") || has("Number=Ptan");
            let genders = [("Gender=Masc", Gender::Masculine), ("Gender=Fem", Gender::Feminine)];
            tag.gender = genders.into_iter().find(|(feature, _)| has(feature)).map(|found| found.1);
            tag.number = is_plural.then_some(Number::Plural);
            tag.number = tag.number.or(has("Number=Sing").then_some(Number::Singular));
            tag.oblique = has("Case=Dat,Gen") || has("Case=Dat");
        }
        tag
    }

    /// The tag as a feature, without and with agreement.
    pub fn codes(self) -> (u32, u32) {
        let coarse = 1 + self.pos as u32 + 16 * self.mark as u32 + 256 * u32::from(self.oblique);
        let gender = self.gender.map_or(0, |gender| 1 + gender as u32);
        let number = self.number.map_or(0, |number| 1 + number as u32);
        (coarse, coarse + 512 * gender + 2048 * number)
    }
}

impl Pos {
    fn from_treebank(upos: &str) -> Self {
        match upos {
            "NOUN" => Self::Noun,
            "PROPN" => Self::Proper,
            "PRON" => Self::Pronoun,
            "DET" => Self::Determiner,
            "ADJ" => Self::Adjective,
            "NUM" => Self::Numeral,
            "VERB" => Self::Verb,
            "AUX" => Self::Auxiliary,
            "ADV" => Self::Adverb,
            "ADP" => Self::Preposition,
            "CCONJ" => Self::Coordinator,
            "SCONJ" => Self::Subordinator,
            "PART" => Self::Particle,
            "PUNCT" => Self::Punctuation,
            _ => Self::Other,
        }
    }

    pub fn is_noun(self) -> bool {
        matches!(self, Self::Noun | Self::Proper)
    }
}

/// How a word depends on its governor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Relation {
    Root,
    Subject,
    Object,
    Oblique,
    Expletive,
    Vocative,
    NounModifier,
    Possessor,
    Title,
    Apposition,
    Compound,
    /// A later word of a name or of a fixed expression.
    Flat,
    Adjective,
    Determiner,
    Numeral,
    Case,
    Conjunct,
    Coordinator,
    Copula,
    Auxiliary,
    Marker,
    RelativeClause,
    NounClause,
    Complement,
    OpenComplement,
    AdverbClause,
    Adverb,
    Parataxis,
    Punctuation,
    #[default]
    Other,
}

impl Relation {
    /// In the order of the classes of the model, each with its labels in the treebanks.
    pub const ALL: [(Self, &str); 30] = [
        (Self::Other, "dep"),
        (Self::Root, "root"),
        (Self::Subject, "nsubj"),
        (Self::Object, "obj iobj"),
        (Self::Oblique, "obl"),
        (Self::Expletive, "expl"),
        (Self::Vocative, "vocative"),
        (Self::NounModifier, "nmod"),
        (Self::Possessor, "nmod:poss"),
        (Self::Title, "nmod:desc"),
        (Self::Apposition, "appos"),
        (Self::Compound, "compound"),
        (Self::Flat, "flat fixed goeswith"),
        (Self::Adjective, "amod"),
        (Self::Determiner, "det"),
        (Self::Numeral, "nummod"),
        (Self::Case, "case"),
        (Self::Conjunct, "conj"),
        (Self::Coordinator, "cc"),
        (Self::Copula, "cop"),
        (Self::Auxiliary, "aux"),
        (Self::Marker, "mark"),
        (Self::RelativeClause, "acl:relcl"),
        (Self::NounClause, "acl"),
        (Self::Complement, "ccomp csubj"),
        (Self::OpenComplement, "xcomp"),
        (Self::AdverbClause, "advcl"),
        (Self::Adverb, "advmod"),
        (Self::Parataxis, "parataxis list"),
        (Self::Punctuation, "punct"),
    ];

    /// The class of a treebank's label, by its subtype if that is known.
    pub fn class_of(label: &str) -> usize {
        let find = |wanted| {
            Self::ALL.iter().position(|(_, labels)| labels.split(' ').any(|label| label == wanted))
        };
        find(label).or_else(|| find(label.split(':').next()?)).unwrap_or(0)
    }
}
