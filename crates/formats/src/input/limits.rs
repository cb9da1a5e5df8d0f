//! The most that one line may hold. docs/input.md states these.

pub const LINE_BYTES: usize = 16 << 20;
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
