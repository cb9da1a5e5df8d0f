//! SWIZZLE (§3): COCKTAIL runs on a text and on its translation, their links are compared, and it
//! runs again with the heuristics that the comparison gave. Nothing is kept from pair to pair.

mod cases;
mod sentences;
mod translation;

use self::cases::{LinkComparison, LinkRevision};
use super::cocktail::{AnaphoricLink, Cocktail};
use super::phrases::Discourse;

/// English first.
pub fn resolve(cocktail: &Cocktail, discourses: [&Discourse; 2]) -> [Vec<AnaphoricLink>; 2] {
    let alignment = translation::align(discourses, &sentences::align(discourses));
    let comparison = LinkComparison::new(
        discourses,
        &alignment,
        discourses.map(|discourse| cocktail.resolve(discourse)),
    );
    [0, 1].map(|side| {
        let mut bridges = Vec::new();
        let mut links = cocktail.resolve_with(discourses[side], |anaphor, _, found| {
            if found.as_ref().is_some_and(AnaphoricLink::is_certain) {
                return found;
            }
            match comparison.revision(side, anaphor) {
                LinkRevision::Keep => found,
                LinkRevision::Drop => None,
                LinkRevision::Redirect(link) => Some(link),
                LinkRevision::Bridge(link) => {
                    bridges.push(link);
                    found
                }
            }
        });
        let mut partial_chains =
            super::cocktail::PartialChains::linked(&discourses[side].phrases, &links);
        links.extend(
            bridges.into_iter().filter(|link| partial_chains.join(link.anaphor, link.antecedent)),
        );
        links
    })
}
