//! An ACE source file: its documents, and what its offsets count.
//!
//! Offsets count characters from the top of the file, leaving out tags. A character reference
//! counts as it is written, but the text has it decoded.

use std::ops::Range;

use crate::corpus::Fault;
use crate::corpus::sgml::{self, SgmlPiece, Tag, TagSyntax};

/// The ways in which a file's offsets may have been counted, the likeliest first.
pub const COUNTINGS: [Counting; 4] = [
    Counting { brackets: TagSyntax::Sgml, counts_returns: true },
    Counting { brackets: TagSyntax::Sgml, counts_returns: false },
    Counting { brackets: TagSyntax::Any, counts_returns: true },
    Counting { brackets: TagSyntax::Any, counts_returns: false },
];

#[derive(Clone, Copy)]
pub struct Counting {
    brackets: TagSyntax,
    /// Whether CR LF is two characters.
    counts_returns: bool,
}

#[derive(Default)]
pub struct SourceFile {
    /// All that is outside tags, headers included.
    pub text: String,
    pub parts: Vec<SourceDocument>,
    /// The byte of `text` at each offset.
    bytes: Vec<usize>,
}

/// One `<DOC>`.
#[derive(Default)]
pub struct SourceDocument {
    pub line: usize,
    pub id: String,
    pub date: String,
    pub first_post_date: String,
    /// The bytes of the source's text that follow the header.
    pub body: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum HeaderField {
    Outside,
    Id,
    Date,
    OtherHeader,
    PostDate,
    Body,
}

impl HeaderField {
    fn after(tag: &Tag) -> Self {
        match tag.name.to_ascii_uppercase().as_str() {
            "DOC" if tag.closes => Self::Outside,
            _ if tag.closes => Self::Body,
            "DOCID" | "DOCNO" => Self::Id,
            "DATETIME" | "DATE_TIME" | "DATE" => Self::Date,
            "DOCTYPE" | "ENDTIME" | "END_TIME" => Self::OtherHeader,
            "POSTDATE" => Self::PostDate,
            _ => Self::Body,
        }
    }
}

impl SourceFile {
    pub fn read(file: &str, counting: Counting) -> Result<Self, Fault> {
        let mut source = Self::default();
        let mut field = HeaderField::Outside;
        for (line, piece) in sgml::scan(file, counting.brackets) {
            match piece {
                SgmlPiece::Tag(tag) if tag.is(&["DOC"]) && !tag.closes => {
                    source.check_closed(field)?;
                    source.parts.push(SourceDocument { line, ..SourceDocument::default() });
                    field = HeaderField::Body;
                }
                SgmlPiece::Tag(_) if field == HeaderField::Outside => {}
                SgmlPiece::Tag(tag) => field = HeaderField::after(&tag),
                SgmlPiece::Text(written) => {
                    let span = source.count(written, counting);
                    source.keep(span, field);
                }
            }
        }
        source.check_closed(field)?;
        source.bytes.push(source.text.len());
        if source.parts.is_empty() { Err(Fault::new(1, "there is no <DOC>")) } else { Ok(source) }
    }

    /// The bytes of `text` between two offsets.
    pub fn span(&self, offsets: &Range<usize>) -> Option<Range<usize>> {
        let span = *self.bytes.get(offsets.start)?..*self.bytes.get(offsets.end)?;
        (!span.is_empty()).then_some(span)
    }

    fn check_closed(&self, field: HeaderField) -> Result<(), Fault> {
        match self.parts.last().filter(|_| field != HeaderField::Outside) {
            Some(part) => Err(Fault::new(part.line, "this <DOC> is never closed")),
            None => Ok(()),
        }
    }

    fn count(&mut self, mut written: &str, counting: Counting) -> Range<usize> {
        let start = self.text.len();
        while let Some(first) = written.chars().next() {
            let (letter, length) = sgml::reference(written).unwrap_or((first, first.len_utf8()));
            if written.starts_with("\r\n") {
                self.bytes.extend(counting.counts_returns.then_some(self.text.len()));
            } else {
                self.bytes.push(self.text.len());
                self.text.push(letter);
                self.bytes.extend(written[..length].chars().skip(1).map(|_| self.text.len()));
            }
            written = &written[length..];
        }
        start..self.text.len()
    }

    fn keep(&mut self, span: Range<usize>, field: HeaderField) {
        let span = crate::corpus::spans::trimmed(&self.text, span);
        let Some(part) = self.parts.last_mut().filter(|_| !span.is_empty()) else { return };
        if matches!(field, HeaderField::Body | HeaderField::PostDate) {
            part.body = if part.body.is_empty() { span.start } else { part.body.start }..span.end;
        }
        let value = match field {
            HeaderField::Id => &mut part.id,
            HeaderField::Date => &mut part.date,
            HeaderField::PostDate => &mut part.first_post_date,
            HeaderField::Outside | HeaderField::OtherHeader | HeaderField::Body => return,
        };
        if value.is_empty() {
            value.push_str(&self.text[span]);
        }
    }
}
