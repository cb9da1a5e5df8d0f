//! What tells a name's type better than the network does.

use coreflow_names::OtherMeaning;
use hashbrown::HashSet;

use super::passage::Passage;
use super::tags::{NAT, Name, NameType, Part, Scores};
use super::units::Case;
use crate::well_known;

const INTRODUCED: i32 = 4 * NAT;
const TRADE_NAME: i32 = 3 * NAT;

/// "The airline Nordelka" is no person, however much the word looks like one, nor is "Nordelka Shipping".
pub fn favour_organisations(passage: &Passage, scores: &mut [Scores]) {
    const BODY: usize = NameType::Organisation as usize;
    let units = &passage.units.list;
    for first in (1..units.len()).filter(|&place| units[place].case == Case::Capital) {
        if units[first + 1].case != Case::Capital {
            let is_quoted = matches!(passage.units.mark(first - 1), Some('"' | '«'));
            let cue = first - 1 - usize::from(is_quoted);
            if units[cue].case == Case::Lower
                && passage.is_one_of(cue, &passage.rules.before_organisation)
            {
                scores[first].0[BODY].iter_mut().for_each(|score| *score += INTRODUCED);
            }
        } else if passage.rules.is_head_last && is_trade_name(passage, first) {
            scores[first].0[BODY][Part::Beginning as usize] += TRADE_NAME;
            scores[first + 1].0[BODY][Part::End as usize] += TRADE_NAME;
        }
    }
}

/// A word that no list has, and then a noun that the lists have more in bodies' names than in others.
fn is_trade_name(passage: &Passage, first: usize) -> bool {
    let (own, trade) = (passage.facts(first), passage.facts(first + 1));
    passage.unit(first - 1).case != Case::Capital
        && own.is_coined()
        && own.given_name() == 0
        && trade.ordinary() >= 2
        && trade.in_organisation() >= trade.person().max(trade.place()).max(1)
        && !passage.is_title(first + 1)
        && (passage.unit(first + 2).case != Case::Capital || passage.is_title(first + 2))
}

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
