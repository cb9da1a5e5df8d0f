//! A feed's address, and the names that it goes by. None of those gives its credentials away.

use anyhow::{Result, anyhow, ensure};
use url::{Position, Url};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone)]
pub struct Address(Url);

impl Address {
    /// Whether an argument is meant as an address, and not as a path.
    pub fn is_meant(text: &str) -> bool {
        text.split_once("://").is_some_and(|(scheme, _)| {
            !scheme.is_empty() && scheme.bytes().all(|letter| letter.is_ascii_alphabetic())
        })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut url = Url::parse(text).map_err(|cause| anyhow!("it is no address: {cause}"))?;
        ensure!(["http", "https"].contains(&url.scheme()), "only http and https are fetched");
        url.set_fragment(None);
        Ok(Self(url))
    }

    pub(crate) fn with_credentials(&self) -> &str {
        self.0.as_str()
    }

    /// Any parameter may be a key, so a hash stands for the query.
    pub fn name(&self) -> String {
        let query = self.0.query().map(|_| format!("?…{:08x}", self.hash() as u32));
        let place = &self.0[Position::BeforeHost..Position::AfterPath];
        format!("{}://{place}{}", self.0.scheme(), query.unwrap_or_default())
    }

    /// Its ids start with this. It stays when the password changes, or the feed moves to https.
    pub fn id_prefix(&self) -> String {
        format!("{}/{:012x}/", self.0.host_str().unwrap_or_default(), self.hash() >> 16)
    }

    fn hash(&self) -> u64 {
        xxh3_64(format!("{}@{}", self.0.username(), &self.0[Position::BeforeHost..]).as_bytes())
    }
}
