//! Searching what users have said.

use coreflow_core::correction::Correction;
use coreflow_core::text::fold;

/// The texts that a search for a line looks in.
pub(crate) fn texts(line: &Correction) -> impl Iterator<Item = &str> {
    let about = line.listed().and_then(|listed| listed.about.as_deref());
    let chains = line.references().flat_map(|it| [&*it.doc].into_iter().chain(it.name.as_deref()));
    [&*line.id].into_iter().chain(line.names()).chain(about).chain(chains)
}

/// A test for texts that hold the query, whatever the letter case and accents.
pub(crate) fn holding(query: &str) -> impl Fn(&str) -> bool {
    let query = fold(query.trim());
    move |text| query.is_empty() || fold(text).contains(&query)
}
