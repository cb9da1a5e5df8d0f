//! The most that one line may hold. docs/input.md states these.

pub const LINE_BYTES: usize = 16 << 20;
/// One RSS or Atom document, which is held whole.
pub const FEED_BYTES: usize = 64 << 20;
pub const NESTING: usize = 512;
/// In one document or ruling.
pub const CHAINS: usize = 20_000;
/// In one document.
pub const MENTIONS: usize = 200_000;
pub const NAME_CHARACTERS: usize = 1_000;
/// Of a document, ruling or chain, and of a type's label.
pub const ID_BYTES: usize = 4_096;
/// Of what describes a known entity.
pub const ABOUT_BYTES: usize = 64 << 10;
/// Of a reply or list that comes as one value.
pub const ITEMS: usize = 200_000;

/// Of a feed's title or language, which is copied into each of its articles.
const INHERITED_BYTES: usize = 256;

pub fn inherited(value: &str) -> &str {
    &value[..value.floor_char_boundary(INHERITED_BYTES)]
}

pub fn too_long(what: &str, limit: usize) -> String {
    format!("the {what} is longer than the limit of {} MiB", limit >> 20)
}

/// `what` completes "more than the limit of 20000 …".
pub fn check(count: usize, limit: usize, what: &str) -> anyhow::Result<()> {
    anyhow::ensure!(count <= limit, "more than the limit of {limit} {what}");
    Ok(())
}

pub fn check_name(name: &str) -> anyhow::Result<()> {
    if name.len() <= NAME_CHARACTERS {
        return Ok(());
    }
    check(name.chars().count(), NAME_CHARACTERS, "characters in a name")
}
