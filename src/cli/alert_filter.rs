//! Picking the alerts out of a stream of events, however it is cut into pieces.

/// How each alert's line begins.
const START: &[u8] = br#"{"event":"alert""#;

#[derive(Clone, Copy)]
pub enum AlertFilter {
    /// So many bytes of this line agree with `START`.
    Matching(usize),
    Keeping,
    Skipping,
}

impl AlertFilter {
    pub const AT_START: Self = Self::Matching(0);

    pub fn filter(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut kept = Vec::new();
        for mut piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if let Self::Matching(matched) = *self {
                let rest = &START[matched..];
                if let Some(after) = piece.strip_prefix(rest) {
                    kept.extend(START);
                    (*self, piece) = (Self::Keeping, after);
                } else if rest.starts_with(piece) {
                    *self = Self::Matching(matched + piece.len());
                } else {
                    *self = Self::Skipping;
                }
            }
            if let Self::Keeping = self {
                kept.extend(piece);
            }
            if piece.ends_with(b"\n") {
                *self = Self::AT_START;
            }
        }
        kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pieces_do_not_matter() {
        let alert = "{\"event\":\"alert\",\"doc\":\"a\"}\n";
        let events = format!("{{\"event\":\"assign\"}}\n{alert}{{}}\n{alert}");
        for size in 1..events.len() {
            let mut filter = AlertFilter::AT_START;
            let pieces = events.as_bytes().chunks(size).flat_map(|piece| filter.filter(piece));
            assert_eq!(pieces.collect::<Vec<_>>(), alert.repeat(2).as_bytes(), "{size}");
        }
    }
}
