//! The causes that an explanation can give, for programs and for people.

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    SameChain,
    SameName,
    Linked,
    KnownSame,
    KnownDifferent,
    RuledSame,
    RuledDifferent,
    Types,
    OneDocument,
    SharedDocuments,
    SetApart,
    ConflictingNames,
    Namesakes,
    Contexts,
    WeakLink,
    Outweighed,
    UnrelatedNames,
    Unreadable,
    Unknown,
}

impl Cause {
    /// Whether a ruling or a known entity decided.
    pub(crate) fn is_a_users_word(self) -> bool {
        matches!(
            self,
            Self::KnownSame | Self::KnownDifferent | Self::RuledSame | Self::RuledDifferent
        )
    }

    /// In the words of the page: a chain is a mention, and a document an article.
    pub(crate) fn sentence(self) -> &'static str {
        match self {
            Self::SameChain => "They are one and the same mention.",
            Self::SameName => {
                "They have the same name, and the words around them do not tell them apart."
            }
            Self::Linked => "Their names lead to each other, and nothing speaks against it.",
            Self::KnownSame => {
                "Someone confirmed this entity, and both were pinned to it or fit it best."
            }
            Self::KnownDifferent => "Someone confirmed each as an entity of its own.",
            Self::RuledSame => "Someone said that they are the same.",
            Self::RuledDifferent => "Someone said that they are different.",
            Self::Types => "They are of different types.",
            Self::OneDocument => "They are in one article, which was read as naming two.",
            Self::SharedDocuments => "An article names both, as two different ones.",
            Self::SetApart => {
                "They share a name, but one was set apart by a correction, \
                 or because its article has another of that name."
            }
            Self::ConflictingNames => "These names cannot both be of one person or thing.",
            Self::Namesakes => {
                "Several go by this name, and the words around them tell them apart."
            }
            Self::Contexts => "The names match, but the words around them are too different.",
            Self::WeakLink => "The names are not alike enough.",
            Self::Outweighed => {
                "The names are alike, but one of them fits someone else better, \
                 or its other spellings do not bear the match out."
            }
            Self::UnrelatedNames => {
                "The names are unrelated, and no article uses one for the other."
            }
            Self::Unreadable => "A name without a letter or digit matches nothing.",
            Self::Unknown => "The evidence that joined them cannot be found again.",
        }
    }
}
