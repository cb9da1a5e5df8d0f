//! Fits the classifier on true pairs of names and on their look-alikes.

use fastrand::Rng;

use super::row::Row;
use coreflow_names::classifier::{SIZE, applies, classifier_features};
use coreflow_names::logistic::{Example, fit};
use coreflow_names::model::Model;
use coreflow_names::{Name, Relation};

const L1: f32 = 1.0;
const EPOCHS: usize = 3;
/// One in so many rows of the lists of single words is used, for they outnumber all else.
const SINGLE_WORDS: usize = 4;
const ORDERS: usize = 3;

struct Entry {
    name: Name,
    /// Equal for the names of one entity.
    entity: usize,
}

pub fn learn(model: &Model, rows: &[&Row]) -> Vec<u8> {
    let mut random = Rng::with_seed(2);
    let (mut entries, mut pairs) = (Vec::new(), Vec::new());
    for rows in rows.chunk_by(|one, other| one.source.english == other.source.english) {
        let is_word = rows[0].source.is_person() && rows[0].english.len() == 1;
        if !rows[0].source.is_typed() || is_word && random.usize(..SINGLE_WORDS) > 0 {
            continue;
        }
        let entity = entries.len();
        let keys =
            [&rows[0].source.english].into_iter().chain(rows.iter().map(|row| &row.source.name));
        entries.extend(keys.map(|key| Entry { name: model.analyse(key), entity }));
        for at in entity + 1..entries.len() {
            pairs.push((at, entity));
            pairs.push((at, random.usize(entity + 1..entries.len())));
        }
    }
    pairs.retain(|pair| pair.0 != pair.1);

    let shelves = Shelves::new(&entries);
    let mut examples = Vec::new();
    let mut add = |one: &Entry, other: &Entry| {
        if let Relation::Aligned(names, pairs) = model.relate(&one.name, &other.name)
            && applies(names, &pairs)
            && one.name.sounds != other.name.sounds
        {
            let mut found = Vec::new();
            classifier_features(names, &pairs, &mut |feature, value| {
                found.push((feature as u32, value))
            });
            examples.push(Example { features: found, label: one.entity == other.entity });
        }
    };
    for (one, other) in pairs {
        add(&entries[one], &entries[other]);
        for order in 0..ORDERS {
            let near = &entries[shelves.near(other, order, &mut random)];
            if near.entity != entries[one].entity {
                add(&entries[one], near);
            }
        }
    }
    fit(&examples, 2 * SIZE, L1, EPOCHS).iter().flat_map(|weight| weight.to_le_bytes()).collect()
}

/// The names of each type and language: by their start, by their end, and in blocking order.
struct Shelves {
    orders: [Vec<usize>; ORDERS],
    positions: [Vec<usize>; ORDERS],
}

impl Shelves {
    fn new(entries: &[Entry]) -> Self {
        let orders = std::array::from_fn(|order| {
            let key = |name: &Name| match order {
                0 => name.sounds.to_vec(),
                1 => name.sounds.iter().rev().copied().collect(),
                _ => name.order().to_be_bytes().to_vec(),
            };
            let mut sorted: Vec<_> = (0..entries.len()).collect();
            sorted.sort_by_cached_key(|&at| {
                let name = &entries[at].name;
                (name.seed, name.lang(), name.word_count() > 1, key(name))
            });
            sorted
        });
        let positions = orders.each_ref().map(|order| {
            let mut positions = vec![0; order.len()];
            order.iter().enumerate().for_each(|(position, &at)| positions[at] = position);
            positions
        });
        Self { orders, positions }
    }

    fn near(&self, entry: usize, order: usize, random: &mut Rng) -> usize {
        let (position, step) = (self.positions[order][entry], random.usize(1..=3));
        let position = if random.bool() { position + step } else { position.saturating_sub(step) };
        self.orders[order].get(position).copied().unwrap_or(entry)
    }
}
