//! The causes that an explanation can give, for programs and for people.

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    SameChain,
    SameName,
    Linked,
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
    pub fn sentence(self) -> &'static str {
        match self {
            Self::SameChain => "They are one and the same chain.",
            Self::SameName => "They have the same name, and their contexts do not tell them apart.",
            Self::Linked => "Their names are linked, and nothing forbids it.",
            Self::RuledSame => "A ruling joins them.",
            Self::RuledDifferent => "A ruling keeps them apart.",
            Self::Types => "They are of different types.",
            Self::OneDocument => "They are two chains of one document.",
            Self::SharedDocuments => "A document mentions both entities, as two different ones.",
            Self::SetApart => {
                "They share a name, but one was set apart from it by a ruling, \
                 or by another chain of its document."
            }
            Self::ConflictingNames => "These names cannot belong to one entity.",
            Self::Namesakes => "This name has several bearers, and the contexts tell them apart.",
            Self::Contexts => "The names match, but their bearers' contexts are too far apart.",
            Self::WeakLink => "The best link between them is too weak.",
            Self::Outweighed => {
                "There is a link, but it was outweighed: one of them had a better candidate, \
                 or its other names give too little support."
            }
            Self::UnrelatedNames => {
                "The names are unrelated, and no document uses one for the other."
            }
            Self::Unreadable => "A name without a letter or digit matches nothing.",
            Self::Unknown => "The evidence that joined them cannot be found again.",
        }
    }
}
