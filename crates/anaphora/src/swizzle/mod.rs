//! SWIZZLE (§3): COCKTAIL runs on a text and on its translation, their links are compared, and it
//! runs again with the heuristics that the comparison gave. Nothing is kept from pair to pair.

mod cases;
mod sentences;
mod translation;

use self::cases::{Comparison, Verdict};
use super::cocktail::{Cocktail, Link};
use super::phrases::Reading;

/// English first.
pub fn resolve(cocktail: &Cocktail, readings: [&Reading; 2]) -> [Vec<Link>; 2] {
    let alignment = translation::align(readings, &sentences::align(readings));
    let comparison =
        Comparison::new(readings, &alignment, readings.map(|reading| cocktail.resolve(reading)));
    [0, 1].map(|side| {
        let mut bridges = Vec::new();
        let mut links = cocktail.resolve_with(readings[side], |anaphor, _, found| {
            if found.as_ref().is_some_and(Link::is_certain) {
                return found;
            }
            match comparison.verdict(side, anaphor) {
                Verdict::Keep => found,
                Verdict::Drop => None,
                Verdict::Redirect(link) => Some(link),
                Verdict::Bridge(link) => {
                    bridges.push(link);
                    found
                }
            }
        });
        let mut entities = super::cocktail::Entities::linked(&readings[side].phrases, &links);
        links.extend(
            bridges.into_iter().filter(|link| entities.join(link.anaphor, link.antecedent)),
        );
        links
    })
}
