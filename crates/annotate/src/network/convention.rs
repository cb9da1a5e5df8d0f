//! What the gazetteer settles about a name's type, whatever the sentence suggests.

use coreflow_names::OtherMeaning;
use hashbrown::HashSet;

use super::passage::Passage;
use super::tags::{Name, NameType};
use super::units::Case;
use crate::well_known;

/// A state is a place even where it acts, and a town in an unfamiliar case is easily taken for a surname.
pub fn restore_places(passage: &Passage, names: &mut [Name]) {
    let full_names =
        names.iter().filter(|name| name.name_type == NameType::Person && name.units.len() > 1);
    let of_people: HashSet<_> =
        full_names.flat_map(|name| name.units.clone()).map(|it| passage.stem_key(it, 0)).collect();
    for name in names {
        let first = name.units.start;
        let meaning = || {
            well_known::other_meaning(&passage.units.text[passage.bytes(&name.units)], passage.lang)
        };
        let is_place = match name.name_type {
            NameType::Organisation => meaning() == Some(OtherMeaning::Country),
            NameType::Person => {
                name.units.len() == 1
                    && passage.unit(first).case == Case::Capital
                    && passage.facts(first).person() == 0
                    && !of_people.contains(&passage.stem_key(first, 0))
                    && matches!(meaning(), Some(OtherMeaning::Country | OtherMeaning::Place))
            }
            NameType::Location => false,
        };
        if is_place {
            name.name_type = NameType::Location;
        }
    }
}
