//! Following JSON's brackets without parsing it.

/// The brackets that are outside strings, each with its position and whether it opens.
pub struct Brackets<'a> {
    bytes: &'a [u8],
    position: usize,
    /// Set once the bytes have ended within a string.
    pub in_string: bool,
}

impl<'a> Brackets<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0, in_string: false }
    }
}

impl Iterator for Brackets<'_> {
    type Item = (usize, bool);

    fn next(&mut self) -> Option<(usize, bool)> {
        loop {
            if self.in_string {
                self.position += memchr::memchr2(b'"', b'\\', self.bytes.get(self.position..)?)?;
            }
            let position = self.position;
            self.position += 1;
            match self.bytes.get(position)? {
                b'"' => self.in_string = !self.in_string,
                b'\\' if self.in_string => self.position += 1,
                b'{' | b'[' => return Some((position, true)),
                b'}' | b']' => return Some((position, false)),
                _ => {}
            }
        }
    }
}

pub fn is_deeper_than(bytes: &[u8], limit: usize) -> bool {
    // Counting is vectorised, and spares nearly every line the scan.
    let count = |bracket| memchr::memchr_iter(bracket, bytes).count();
    let mut depth = 0_usize;
    count(b'{') + count(b'[') > limit
        && Brackets::new(bytes).any(|(_, opens)| {
            depth = if opens { depth + 1 } else { depth.saturating_sub(1) };
            depth > limit
        })
}
