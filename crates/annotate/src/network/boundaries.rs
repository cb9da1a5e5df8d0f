//! Where one name ends and the next begins, judged with the passage's other names in view.
//!
//! The network sees a few words at a time. It may take "told Veldanov Marta Brastel" for one name,
//! which would then draw the mentions of both people into one chain, or leave a long name in two.

use std::ops::Range;
use std::sync::LazyLock;

use coreflow_names::vocabulary::{Part, Roles, is_patronymic};
use coreflow_names::{Weights, features};
use hashbrown::HashMap;

use super::agreement::{Keys, keys_of};
use super::passage::Passage;
use super::tags::{LONGEST_NAME, NAT, Name, NameType, Scores};
use super::units::{Case, Kind};

features! {
    /// Of a seam between two parts, which are one name or two.
    SeamFeature {
        /// The network has one name there, or two; and by how much it prefers two.
        Within,
        Between,
        Margin,
        /// Apart, the network would give the parts different types.
        TypesDiffer,
        /// What stands in the seam.
        Hyphen,
        Comma,
        And,
        /// Both parts are whole names elsewhere, and only a space stands between them, or more.
        BothAreNames,
        LinkedNames,
        /// The doublings of how many other names have the two words of the seam.
        PairsElsewhere,
    }
}

features! {
    /// Of each part.
    PartFeature {
        IsLone,
        /// It is a whole name elsewhere: at all, earlier on, and as one of another type.
        IsName,
        CameBefore,
        HasOtherType,
        /// Its last word ends somebody else's full name.
        IsSurname,
        /// Its word at the seam lacks a capital; and what the lists have that word as.
        IsSmall,
        GivenName,
        Person,
        Ordinary,
        Organisation,
        Place,
    }
}

const SEAM_FEATURES: usize = SeamFeature::NAMES.len();
const PART_FEATURES: usize = PartFeature::NAMES.len();

/// The kind of the model's file.
pub const BOUNDARY_MODEL: &str = "boundaries";

/// A seam numbers its features as they stand here. People have weights of their own.
pub fn boundary_features() -> Vec<String> {
    let groups =
        [("", SeamFeature::NAMES), ("First", PartFeature::NAMES), ("Second", PartFeature::NAMES)];
    let mut features = Vec::new();
    for kind in ["Person", "Body"] {
        for (part, names) in groups {
            features.extend(names.iter().map(|name| format!("{kind}{part}{name}")));
        }
    }
    features
}

static WEIGHTS: LazyLock<Box<[f32]>> = LazyLock::new(|| {
    let weights = Weights::parse(BOUNDARY_MODEL, include_str!("../../../../models/boundaries.txt"));
    weights.expect("the built-in boundary model").of(&boundary_features())
});

/// The units of two neighbouring parts.
#[derive(Clone)]
pub struct Seam {
    pub parts: [Range<usize>; 2],
    is_within: bool,
}

/// What the names of a passage say of each other.
pub struct Boundaries<'a> {
    passage: &'a Passage<'a>,
    scores: &'a [Scores],
    /// By their stems.
    names: HashMap<u64, Uses>,
    /// How many names have these two stems in a row.
    pairs: HashMap<[u64; 2], u32>,
    /// How many people's full names end in a stem, and in two.
    surnames: HashMap<(Option<u64>, u64), u32>,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    by_type: [u32; 3],
    /// The unit where the first one starts.
    first: usize,
}

fn whole_key(stems: &[u64]) -> u64 {
    stems.iter().fold(0, |key, stem| key.rotate_left(7) ^ stem)
}

impl<'a> Boundaries<'a> {
    pub fn of(passage: &'a Passage<'a>, names: &[Name], scores: &'a [Scores]) -> Self {
        let (pairs, surnames) = Default::default();
        let mut known = Self { passage, scores, names: HashMap::new(), pairs, surnames };
        for name in names {
            let stems = known.stems(&name.units);
            let unused = Uses { by_type: [0; 3], first: name.units.start };
            let uses = known.names.entry(whole_key(&stems)).or_insert(unused);
            uses.by_type[name.name_type as usize] += 1;
            stems.array_windows().for_each(|&pair| *known.pairs.entry(pair).or_default() += 1);
            if let (NameType::Person, &[.., before, last]) = (name.name_type, &stems[..]) {
                for key in [(None, last), (Some(before), last)] {
                    *known.surnames.entry(key).or_default() += 1;
                }
            }
        }
        known
    }

    /// The names parted and joined, if the model finds fault with any.
    pub fn revise(&self, found: &[Name]) -> Option<Vec<Name>> {
        let mut names = Vec::<Name>::with_capacity(found.len());
        for name in found {
            let seam = names.last().and_then(|last| self.seam_between(last, name));
            match (names.last_mut(), seam.filter(|seam| self.logit(seam) < 0.0)) {
                (Some(last), Some(_)) => *last = self.likeliest(last.units.start..name.units.end).1,
                _ => self.part(name.clone(), &mut names),
            }
        }
        (names != found).then_some(names)
    }

    fn part(&self, name: Name, parts: &mut Vec<Name>) {
        let seams = self.seams_within(&name).map(|seam| (self.logit(&seam), seam));
        match seams.max_by(|one, other| one.0.total_cmp(&other.0)).filter(|best| best.0 > 0.0) {
            Some((_, seam)) => {
                seam.parts.into_iter().for_each(|units| self.part(self.likeliest(units).1, parts));
            }
            None => parts.push(name),
        }
    }

    /// All that the model is asked about these names.
    pub fn seams(&self, names: &[Name]) -> Vec<Seam> {
        let between = names.array_windows().filter_map(|[one, next]| self.seam_between(one, next));
        between.chain(names.iter().flat_map(|name| self.seams_within(name))).collect()
    }

    fn seams_within(&self, Name { units, name_type }: &Name) -> impl Iterator<Item = Seam> {
        let is_open = *name_type != NameType::Location && units.len() <= LONGEST_NAME;
        let ends = (units.start + 1..units.end).filter(move |_| is_open);
        ends.filter_map(|end| {
            let start = end + usize::from(self.link(end).is_some());
            let seam = self.seam([units.start..end, start..units.end], true)?;
            if *name_type == NameType::Person && self.completes_name(&seam) {
                return None;
            }
            // A body's name may hold any words, so it takes more to part one.
            let is_person =
                |part: &Range<usize>| self.likeliest(part.clone()).1.name_type == NameType::Person;
            let is_name = |part| self.names.contains_key(&whole_key(&self.stems(part)));
            let is_in_doubt = *name_type == NameType::Person
                || seam.parts.iter().any(is_person)
                || start > end && seam.parts.iter().all(is_name);
            is_in_doubt.then_some(seam)
        })
    }

    /// Whether the second part is a number or an initial, or what follows a family name in a register.
    fn completes_name(&self, Seam { parts: [first, second], .. }: &Seam) -> bool {
        let word = self.passage.word(second.end - 1);
        match (first.len(), second.len()) {
            (_, 1) => word.len() <= 4 && word.chars().all(char::is_uppercase),
            (1, 2) => is_patronymic(&word.to_lowercase()),
            _ => false,
        }
    }

    fn seam_between(&self, one: &Name, next: &Name) -> Option<Seam> {
        let (end, start) = (one.units.end, next.units.start);
        let are_near = start == end || start == end + 1 && self.link(end).is_some();
        // Without capitals to go by, half of a person's name is easily taken for something else.
        let is_open = match [one, next].map(|name| name.name_type == NameType::Person) {
            [true, true] => true,
            [false, false] => false,
            _ => self.passage.unit(start).case == Case::Uncased,
        };
        (are_near
            && is_open
            && self.passage.proclitics(start) == 0
            && next.units.end - one.units.start <= LONGEST_NAME)
            .then(|| self.seam([one.units.clone(), next.units.clone()], false))?
    }

    fn seam(&self, parts: [Range<usize>; 2], is_within: bool) -> Option<Seam> {
        let is_word = |at| self.passage.unit(at).kind == Kind::Word && self.link(at).is_none();
        // "Jr", "Ltd" and "bin" go with the word before them.
        let may_part = || {
            let roles =
                Roles::of(&self.passage.word(parts[1].start).to_lowercase(), self.passage.lang);
            ![Part::Junior, Part::Senior, Part::Legal, Part::Son]
                .into_iter()
                .any(|it| roles.has(it))
        };
        (!parts[1].is_empty() && is_word(parts[0].end - 1) && is_word(parts[1].start) && may_part())
            .then_some(Seam { parts, is_within })
    }

    /// Whether a unit may stand between two names as well as inside one.
    fn link(&self, place: usize) -> Option<SeamFeature> {
        match self.passage.units.mark(place) {
            Some('-') => Some(SeamFeature::Hyphen),
            Some(',') => Some(SeamFeature::Comma),
            _ => (self.passage.unit(place).case != Case::Capital
                && self.passage.is_one_of(place, &self.passage.rules.and))
            .then_some(SeamFeature::And),
        }
    }

    /// The name that the network would make of just these units, after its total score.
    fn likeliest(&self, units: Range<usize>) -> (i32, Name) {
        let names = NameType::ALL.map(|name_type| Name { units: units.clone(), name_type });
        let scored = names.map(|name| (name.score(self.scores) * units.len() as i32, name));
        scored.into_iter().max_by_key(|(score, _)| *score).expect("there are types")
    }

    /// Of the words alone, so that a name is the same with a hyphen and without.
    fn stems(&self, units: &Range<usize>) -> Keys {
        let (mut stems, mut places) = (keys_of(self.passage, units), units.clone());
        stems.retain(|_| places.next().is_some_and(|place| self.passage.unit(place).is_word()));
        stems
    }

    /// That the seam is a boundary.
    fn logit(&self, seam: &Seam) -> f32 {
        let mut logit = 0.0;
        self.describe(seam, &mut |feature, value| logit += WEIGHTS[feature] * value);
        logit
    }

    pub fn describe(&self, seam: &Seam, emit: &mut impl FnMut(usize, f32)) {
        let [first, second] = &seam.parts;
        let (joined, whole) = self.likeliest(first.start..second.end);
        let [one, other] = seam.parts.clone().map(|units| self.likeliest(units));
        let margin = (one.0.max(0) + other.0.max(0) - joined) as f32 / NAT as f32;
        let stems = seam.parts.each_ref().map(|units| self.stems(units));
        let last = stems[0][stems[0].len() - 1];

        // What is being judged is no witness for itself.
        let (own_whole, own_part) = (u32::from(seam.is_within), u32::from(!seam.is_within));
        let pairs =
            self.pairs.get(&[last, stems[1][0]]).map_or(0, |it| it.saturating_sub(own_whole));
        let uses =
            stems.each_ref().map(|it| self.names.get(&whole_key(it)).copied().unwrap_or_default());
        let mut is_name = uses.map(|uses| uses.by_type.iter().sum::<u32>() > own_part);
        let bearers = |before, stem| self.surnames.get(&(before, stem)).copied().unwrap_or(0);
        let is_surname = [0, 1].map(|side| match (side, &stems[side][..]) {
            (0, &[only]) => bearers(None, only) > 0,
            (_, &[only]) => bearers(None, only) > bearers(Some(last), only),
            (_, &[.., before, surname]) => {
                bearers(Some(before), surname) > own_part.max(side as u32)
            }
            _ => false,
        });
        let words = [first.end - 1, second.start];
        let facts = words.map(|place| self.passage.facts(place));
        // A family name may stand first, and then alone for this very name.
        let is_lone_person = stems[0].len() == 1 && uses[0].by_type[NameType::Person as usize] > 0;
        is_name[0] &= !is_lone_person || is_surname[0] || is_name[1] || facts[1].given_name() > 0;

        let offset =
            usize::from(whole.name_type != NameType::Person) * (SEAM_FEATURES + 2 * PART_FEATURES);
        let link = self.link(first.end);
        let of_seam = [
            (if seam.is_within { SeamFeature::Within } else { SeamFeature::Between }, 1.0),
            (SeamFeature::Margin, margin.clamp(-12.0, 12.0) / 4.0),
            (SeamFeature::TypesDiffer, (one.1.name_type != other.1.name_type).into()),
            (
                link.map_or(SeamFeature::BothAreNames, |_| SeamFeature::LinkedNames),
                (is_name == [true; 2]).into(),
            ),
            (SeamFeature::PairsElsewhere, (1 + pairs).ilog2().min(3) as f32),
        ];
        for (feature, value) in of_seam.into_iter().chain(link.map(|link| (link, 1.0))) {
            emit(offset + feature as usize, value);
        }
        for side in 0..2 {
            use PartFeature::*;
            let (is_name, uses, facts) = (is_name[side], uses[side], facts[side]);
            let level = |level: u8| f32::from(level) / 3.0;
            let of_part = [
                (IsLone, (stems[side].len() == 1).into()),
                (IsName, is_name.into()),
                (CameBefore, (is_name && uses.first < first.start).into()),
                (HasOtherType, (is_name && uses.by_type[whole.name_type as usize] == 0).into()),
                (IsSurname, is_surname[side].into()),
                (IsSmall, (self.passage.unit(words[side]).case == Case::Lower).into()),
                (GivenName, level(facts.given_name())),
                (Person, level(facts.person())),
                (Ordinary, level(facts.ordinary())),
                (Organisation, facts.is_organisation().into()),
                (Place, level(facts.place())),
            ];
            for (feature, value) in of_part {
                emit(offset + SEAM_FEATURES + side * PART_FEATURES + feature as usize, value);
            }
        }
    }
}
