//! The file of `--feeds`: OPML, or an address a line.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use coreflow_formats::input::{Place, Rejection};
use quick_xml::Reader;
use quick_xml::events::Event;

use crate::address::Address;

/// Each entry in order, or why it is none. A rejection does not repeat its line, which may hold a password.
pub fn read_feed_list(path: &Path) -> Result<Vec<Result<Address, Rejection>>> {
    let name = path.display().to_string();
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let entries = if text.trim_start().starts_with('<') {
        outlines(&text)
    } else {
        let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..);
        let lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        lines.map(|(line, number)| (Address::parse(line), number)).collect()
    };
    ensure!(
        entries.iter().any(|(entry, _)| entry.is_ok()),
        "{name} lists no feed; give OPML with xmlUrl attributes, or an http or https address a line"
    );
    let source = name.into();
    let placed = |(entry, line): (Result<Address>, u64)| {
        entry.map_err(|cause| {
            Rejection::new(&Place { source: Clone::clone(&source), line }, &[], cause)
        })
    };
    Ok(entries.into_iter().map(placed).collect())
}

/// Each with its line.
fn outlines(opml: &str) -> Vec<(Result<Address>, u64)> {
    let (mut reader, mut entries) = (Reader::from_str(opml), Vec::new());
    reader.config_mut().check_end_names = false;
    let (mut line, mut counted) = (1, 0);
    loop {
        let start = reader.buffer_position() as usize;
        line += opml[counted..start].matches('\n').count() as u64;
        counted = start;
        let element = match reader.read_event() {
            Ok(Event::Start(element) | Event::Empty(element)) => element,
            Ok(Event::Eof) => return entries,
            Ok(_) => continue,
            Err(error) => {
                entries.push((Err(error).context("broken XML, so the rest is not read"), line));
                return entries;
            }
        };
        for attribute in element.html_attributes() {
            match attribute {
                Ok(it) if it.key.as_ref().eq_ignore_ascii_case("xmlUrl") => {
                    // Readers often leave the & between two parameters as it is.
                    let address = htmlize::unescape_attribute(&*it.value);
                    entries.push((Address::parse(address.trim()), line));
                }
                Ok(_) => {}
                Err(error) => entries.push((Err(error).context("broken XML"), line)),
            }
        }
    }
}
