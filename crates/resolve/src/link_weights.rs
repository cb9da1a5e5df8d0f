//! The features and weights of the link model's second and third steps.

use coreflow_names::{Weights, features};

use crate::node::Rank;

features! {
    /// The features of the link model's second step. "Short" means that a name is not full.
    EdgeFeature {
        Edge,
        /// The logit that the first step gives the names.
        Names,
        /// How much the contexts share, and how surely they share too little. Both run from 0 to 1.
        ContextAgrees,
        ContextDisagrees,
        ShortContextAgrees,
        ShortContextDisagrees,
        /// Two people, each in many stories, with doubtful names and next to no context in common.
        WellKnownStrangers,
        ShortEdge,
        /// The chains of one use the other's name too.
        Alias,
        /// The logarithm of the number of sampled documents in which they do.
        AliasDocuments,
        /// That alias makes one person of two names that are not alike.
        AliasOfUnlikePerson,
        /// The same of two bodies' names.
        AliasOfUnlikeBody,
        /// Few documents use the alias, though both bodies have many.
        RareAliasOfWellKnown,
        /// The chain model guessed the alias, among the tagger's names.
        TaggedAlias,
        /// Two bodies, and how much their contexts share.
        BodyEdge,
        BodyContextAgrees,
        /// Two bodies in different languages use one acronym.
        SharedAlias,
        /// The years between the documents of a person's short name and those of the other.
        YearsApart,
    }
}

features! {
    /// The features of the link model's third step. They describe a node.
    NodeFeature {
        Node,
        /// How common the name is in the name lists, from 0 to 1.
        CommonName,
        ShortName,
        /// The name has other senses.
        SeveralSenses,
        /// The doublings of the number of its stories: a well-known owner crowds out the namesakes.
        Stories,
        /// The mean affinity of two of its contexts.
        Cohesion,
    }
}

pub type NodeFeatures = [f32; NodeFeature::NAMES.len()];

/// In the order of [`NodeFeature`].
pub fn node_features(commonness: u8, rank: Rank, senses: usize, cohesion: f32) -> NodeFeatures {
    let (is_short, has_others) = (!rank.is_full(), senses > 1);
    let commonness = f32::from(commonness) / 255.0;
    let (is_short, stories) = (f32::from(is_short), f32::from(rank.doublings()));
    [1.0, commonness, is_short, has_others.into(), stories, cohesion.sqrt()]
}

/// The link model's weights but for those of names, which the matcher has.
pub struct LinkWeights {
    pub(crate) edges: Box<[f32]>,
    pub(crate) nodes: Box<[f32]>,
}

impl LinkWeights {
    pub fn of(weights: &Weights) -> Self {
        Self { edges: weights.of(EdgeFeature::NAMES), nodes: weights.of(NodeFeature::NAMES) }
    }
}
