//! What a feed says of two senses beyond their names: contexts, aliases, dates and counts.

use coreflow_context::SensePair;
use coreflow_core::document::EntityType;
use coreflow_names::{Name, Spelling};

use crate::link_weights::EdgeFeature;
use crate::senses::Sense;

/// The logit of names that have nothing in common, and of names that are the same.
const UNRELATED: f32 = -4.0;
const SAME: f32 = 6.0;
/// Below this logit, names are not alike.
const UNLIKE: f32 = -1.0;
/// From here on a lone name is a common given name.
const GIVEN_NAME: f32 = 0.7;
/// Below this logit names leave doubt, and below this agreement contexts do.
pub const SURE: f32 = 3.0;
const USUAL_AGREEMENT: f32 = 0.33;
/// After so many years a family name starts to be somebody else's, and after so many more it is.
const GENERATION: [f32; 2] = [8.0, 30.0];

/// A name, and one of its senses.
#[derive(Clone, Copy)]
pub struct End<'a> {
    pub spelling: &'a Spelling,
    pub name: &'a Name,
    pub sense: &'a Sense,
}

#[derive(Clone, Copy)]
pub struct Evidence {
    agreement: f32,
    disagreement: f32,
    alias: Option<AliasUse>,
    is_short: bool,
    pub are_people: bool,
    pub are_full_people: bool,
    /// Whether one name has more words.
    pub lengths_differ: bool,
    /// Whether both are organisations' names in one language, and neither is an acronym.
    are_neighbours: bool,
    is_tagged: bool,
    years: i16,
    /// From 0 if either sense has one story, to 1 if both have many.
    attestation: f32,
    /// Whether the two are often separate chains of one document.
    pub are_often_together: bool,
}

/// What the chains that use both names say.
#[derive(Clone, Copy)]
struct AliasUse {
    /// False if it is a third name that both use.
    is_direct: bool,
    documents: u16,
    /// One of those documents.
    witness: u32,
}

/// The logit of a probability in thousandths, within the range that the model was fitted on.
pub fn names_logit(score: i16) -> f32 {
    let probability = (f32::from(score) + 0.5) / 1001.0;
    (probability / (1.0 - probability)).ln().clamp(UNRELATED, SAME)
}

impl Evidence {
    pub fn of(one: End, other: End, contexts: &SensePair) -> Self {
        let ranks = [one, other].map(|end| end.sense.node.rank);
        let [short, full] = if ranks[0] < ranks[1] { ranks } else { [ranks[1], ranks[0]] };
        let is_person = one.spelling.is_person();
        // That one Ahmed Somebody is also called Ahmed says nothing of the Ahmeds of other documents.
        let is_bare = [one, other].iter().any(|end| end.name.as_given_name() > GIVEN_NAME);
        Self {
            agreement: contexts.agreement,
            disagreement: contexts.disagreement,
            alias: AliasUse::between(one, other).filter(|_| !(is_bare && full.is_full())),
            is_short: !short.is_full(),
            lengths_differ: one.name.word_count() != other.name.word_count(),
            are_neighbours: *one.spelling.entity_type() == EntityType::Organisation
                && one.name.lang() == other.name.lang()
                && !(one.name.is_acronym() || other.name.is_acronym()),
            is_tagged: one.sense.is_tagged || other.sense.is_tagged,
            are_people: is_person,
            are_full_people: is_person && short.is_full(),
            years: if is_person && !short.is_full() {
                one.sense.years_from(other.sense)
            } else {
                0
            },
            attestation: (f32::from(short.doublings().min(full.doublings())) / 3.0).min(1.0),
            are_often_together: often_together(one.sense, other.sense),
        }
    }

    pub fn describe(&self, names_logit: f32, emit: &mut impl FnMut(EdgeFeature, f32)) {
        use EdgeFeature::*;
        emit(Edge, 1.0);
        emit(Names, names_logit);
        emit(ContextAgrees, self.agreement);
        emit(ContextDisagrees, self.disagreement);
        if self.are_full_people {
            // Many stories on one person share words, so the lack of them says more the more there are.
            let lack = (1.0 - self.agreement / USUAL_AGREEMENT).max(0.0);
            let doubt = ((SURE - names_logit) / SURE).clamp(0.0, 1.0);
            emit(WellKnownStrangers, self.attestation * lack * doubt);
        }
        if !self.are_people {
            emit(BodyEdge, 1.0);
            emit(BodyContextAgrees, self.agreement);
        }
        if self.is_short {
            emit(ShortEdge, 1.0);
            emit(ShortContextAgrees, self.agreement);
            emit(ShortContextDisagrees, self.disagreement);
            emit(
                YearsApart,
                ((f32::from(self.years) - GENERATION[0]) / GENERATION[1]).clamp(0.0, 1.0),
            );
        }
        if let Some(alias) = self.alias {
            emit(if alias.is_direct { Alias } else { SharedAlias }, 1.0);
            // Names with nothing in common are chained only where the text says that they are one.
            emit(TaggedAlias, (self.is_tagged && names_logit > UNRELATED).into());
            emit(AliasDocuments, f32::from(alias.documents.min(8)).ln());
            let rareness = self.attestation / f32::from(alias.documents);
            emit(RareAliasOfWellKnown, if self.are_people { 0.0 } else { rareness });
            emit(AliasOfUnlikeBody, (!self.are_people && names_logit < UNLIKE).into());
            emit(AliasOfUnlikePerson, (self.are_people && names_logit < UNLIKE).into());
        }
    }

    /// A body, its units and its rivals are all in the same stories, so within a language nothing but
    /// a document that uses both names adds to what the names say.
    pub fn rests_on_names(&self) -> bool {
        self.are_neighbours && !self.is_short && self.alias.is_none()
    }

    pub fn has_alias(&self) -> bool {
        self.alias.is_some()
    }

    /// The document, if just one is all that links two names that are not alike.
    pub fn only_witness(&self, names_logit: f32) -> Option<u32> {
        let alias = self.alias.filter(|alias| alias.documents == 1 && names_logit < UNLIKE);
        alias.map(|alias| alias.witness)
    }
}

impl AliasUse {
    fn between(one: End, other: End) -> Option<Self> {
        let direct = [(one.sense, other.spelling), (other.sense, one.spelling)]
            .into_iter()
            .filter_map(|(sense, name)| sense.alias(name.stem_form()))
            .map(|alias| Self { is_direct: true, documents: alias.chains, witness: alias.witness })
            .reduce(|forth, back| Self { documents: forth.documents + back.documents, ..forth });
        // Two people who use one short name share a surname and no more. Within a language, two names
        // with one acronym are more often two bodies.
        if direct.is_some() || one.spelling.is_person() || one.name.lang() == other.name.lang() {
            return direct;
        }
        let shared = one.sense.aliases.iter().filter_map(|&ours| {
            let theirs = other.sense.alias(ours.form)?;
            let rarer = if ours.chains <= theirs.chains { ours } else { theirs };
            Some(Self { is_direct: false, documents: rarer.chains, witness: rarer.witness })
        });
        shared.max_by_key(|shared| shared.documents)
    }
}

/// Two chains of one document are two entities. But one document with a mistake must not keep two
/// large senses apart, so a quarter of the smaller one's documents must have both.
fn often_together(one: &Sense, other: &Sense) -> bool {
    let (fewer, more) = if one.documents.len() <= other.documents.len() {
        (&one.documents, &other.documents)
    } else {
        (&other.documents, &one.documents)
    };
    let shared = fewer.iter().filter(|document| more.binary_search(document).is_ok()).count();
    shared > 0 && shared * 4 >= fewer.len()
}
