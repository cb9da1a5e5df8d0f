//! Questions about a state folder, for the command line and the HTTP server alike.
//!
//! Counts come from a [`Catalog`] in memory, which is of one closed epoch, and texts from the store.

mod alerts;
mod appearance;
mod article;
mod catalog;
mod corrections;
mod duplicates;
mod evidence;
mod explain;
mod export;
mod filter;
mod known;
mod latin;
mod lineage;
mod lines;
mod missing;
mod models;
mod paging;
mod passage;
mod profile;
mod review;
mod rulings;
mod scope;
mod search;
mod search_index;
mod stories;
mod summary;
mod trends;
mod wording;

pub use self::alerts::{Alerts, alerts};
pub use self::article::{Article, article};
pub use self::catalog::Catalog;
pub use self::corrections::corrections;
pub use self::explain::{Explanation, ShownStep, explain};
pub use self::export::{Format, export};
pub use self::filter::{Filter, parse_lang, parse_since, parse_until};
pub use self::known::known;
pub use self::lineage::{parse_entity, successor};
pub use self::missing::Missing;
pub use self::models::Models;
pub use self::paging::{More, Page};
pub use self::passage::Passage;
pub use self::profile::{Profile, chains, profile};
pub use self::review::review;
pub use self::rulings::{Ruled, RulingOrder, Rulings, RulingsQuery, rulings};
pub use self::search::{Hit, most_mentioned, search};
pub use self::search_index::SearchIndex;
pub use self::stories::Stories;
pub use self::summary::{Heading, Listed, Summary};
pub use self::trends::{overview, rising};
