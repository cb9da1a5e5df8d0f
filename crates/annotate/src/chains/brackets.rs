//! A name in brackets that explains the one before it: an acronym, or its spelling in another script.

use coreflow_core::document::{EntityType, Lang};
use coreflow_core::text::Script;
use hashbrown::HashMap;

use crate::found::FoundName;
use crate::well_known;

/// Whether the second name stands alone in brackets just after the first.
pub fn is_bracketed(text: &str, first: &FoundName, second: &FoundName) -> bool {
    let gap = text.get(first.span.end..second.span.start).unwrap_or_default();
    matches!(gap.trim_matches([' ', '"', '”', '“', '»']), "(" | "（")
        && text[second.span.end..].starts_with([')', '）'])
}

/// The positions of the names whose next is their spelling in another script. Where the tagger gave
/// the two spellings different types, all their mentions take that of the surer one.
pub fn glosses(text: &str, lang: Lang, names: &mut [FoundName]) -> Vec<usize> {
    let (mut positions, mut types) = (Vec::new(), HashMap::new());
    for (position, [first, second]) in names.array_windows().enumerate() {
        let spellings = [first, second].map(|name| &text[name.span.clone()]);
        let are_bodies =
            [first, second].iter().all(|it| it.entity_type == EntityType::Organisation);
        let is_gloss = is_bracketed(text, first, second)
            && Script::of_text(spellings[0]) != Script::of_text(spellings[1])
            && (first.entity_type == second.entity_type || first.log_odds.is_some())
            && (are_bodies || well_known::are_alike(spellings, lang));
        if is_gloss {
            let surer = if first.log_odds > second.log_odds { first } else { second };
            types.extend(spellings.map(|spelling| (spelling, surer.entity_type.clone())));
            positions.push(position);
        }
    }
    for name in names.iter_mut().filter(|name| name.log_odds.is_some()) {
        if let Some(entity_type) = types.get(&text[name.span.clone()]) {
            name.entity_type = entity_type.clone();
        }
    }
    positions
}
