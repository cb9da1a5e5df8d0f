//! The options of every command that reads a feed, and the reporting of its bad lines.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::error::ErrorKind;

use super::rejects_file::RejectsFile;
use super::{Outcome, output};
use coreflow_core::document::Lang;
use coreflow_formats::input::{
    DateOrder, FieldNames, InputFormat, OffsetUnit, Options, Rejection, Source, parse_language,
};
use coreflow_sources::Address;

/// The help heading of these options.
const INPUT: &str = "Input";

#[derive(clap::Args)]
pub struct InputArgs {
    /// Files or folders of JSON Lines, JSON, RSS, Atom, CSV, TSV or text, also gzip or zstd [default: stdin]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// json, rss, csv or text [default: tell it from each input's content and name]
    #[arg(long, help_heading = INPUT, value_name = "FORMAT", value_parser = input_format)]
    input_format: Option<InputFormat>,
    /// What mentions' offsets count: chars (code points), bytes or utf16
    #[arg(long, help_heading = INPUT, value_name = "UNIT", default_value = "chars", value_parser = offset_unit)]
    offsets: OffsetUnit,
    /// Put this before every id; give it once, or once for each file
    #[arg(long, help_heading = INPUT, value_name = "PREFIX")]
    id_prefix: Vec<String>,
    /// The language of documents that name none [default: identify it]
    #[arg(long, help_heading = INPUT, value_parser = language)]
    lang: Option<Lang>,
    /// How to read a date like 01/02/2026: dmy or mdy
    #[arg(long, help_heading = INPUT, value_name = "ORDER", value_parser = date_order)]
    date_order: Option<DateOrder>,
    /// The field that holds the id; a dot steps into an object, as in meta.url
    #[arg(long, help_heading = INPUT, value_name = "FIELD")]
    id_field: Option<String>,
    /// The field that holds the text
    #[arg(long, help_heading = INPUT, value_name = "FIELD")]
    text_field: Option<String>,
    /// The field that holds the title
    #[arg(long, help_heading = INPUT, value_name = "FIELD")]
    title_field: Option<String>,
    /// The field that holds the language
    #[arg(long, help_heading = INPUT, value_name = "FIELD")]
    lang_field: Option<String>,
    /// The field that holds the date
    #[arg(long, help_heading = INPUT, value_name = "FIELD")]
    date_field: Option<String>,
    /// The field that holds the article's link
    #[arg(long, help_heading = INPUT, value_name = "FIELD")]
    url_field: Option<String>,
    /// The field that holds the outlet's name
    #[arg(long, help_heading = INPUT, value_name = "FIELD")]
    source_field: Option<String>,
    /// The field in which an API's reply lists its articles, such as response.hits
    #[arg(long, help_heading = INPUT, value_name = "FIELD")]
    list_field: Option<String>,
    /// Stop at the first bad line
    #[arg(long, help_heading = INPUT)]
    pub strict: bool,
    /// Add bad lines to this file, to mend and send again
    #[arg(long, help_heading = INPUT, value_name = "FILE")]
    rejects: Option<PathBuf>,
}

impl InputArgs {
    pub fn options(&self) -> Options {
        Options {
            format: self.input_format,
            offsets: self.offsets,
            fields: FieldNames {
                id: self.id_field.clone(),
                text: self.text_field.clone(),
                title: self.title_field.clone(),
                lang: self.lang_field.clone(),
                date: self.date_field.clone(),
                url: self.url_field.clone(),
                source: self.source_field.clone(),
                list: self.list_field.clone(),
            },
            id_prefixes: self.id_prefix.clone(),
            lang: self.lang,
            date_order: self.date_order,
        }
    }

    /// Each with the prefix of its ids.
    pub fn prefixed_files(&self) -> impl Iterator<Item = (&PathBuf, &str)> {
        let (prefixes, files) = (self.id_prefix.len(), self.files.len());
        if prefixes > 1 && prefixes != files {
            misuse(&format!(
                "--id-prefix is given {prefixes} times for {files} files; give it once, or once for each"
            ));
        }
        let prefixes = self.id_prefix.iter().map(String::as_str).cycle();
        self.files.iter().zip(prefixes.chain(std::iter::repeat("")))
    }

    pub fn source(&self) -> Result<Source> {
        if self.prefixed_files().any(|(path, _)| path.to_str().is_some_and(Address::is_meant)) {
            misuse("only `coreflow run` fetches an address; give this command a file");
        }
        if self.files.is_empty() && io::stdin().is_terminal() {
            output::warn(
                "waiting for articles on stdin, until Ctrl-D; to read a file instead, name it, \
                 and see --help",
            );
        }
        Source::open(&self.files, &self.options())
    }

    pub fn rejects(&self) -> Result<Rejects> {
        let kept = self.rejects.as_deref().map(RejectsFile::open).transpose()?;
        Ok(Rejects { strict: self.strict, kept, count: 0 })
    }
}

/// Whether these inputs have an end, as files do, where a pipe may go on for ever.
pub fn is_finite(files: &[PathBuf]) -> bool {
    let is_stdin = |path: &PathBuf| path == Path::new("-");
    let reads_stdin = files.is_empty() || files.iter().any(is_stdin);
    (!reads_stdin || Path::new("/dev/stdin").is_file())
        && files.iter().all(|path| is_stdin(path) || path.is_file() || path.is_dir())
}

/// Ends the process as for any other wrong usage.
pub fn misuse(cause: &str) -> ! {
    clap::Error::raw(ErrorKind::ArgumentConflict, format!("{cause}\n")).exit()
}

pub struct Rejects {
    strict: bool,
    kept: Option<RejectsFile>,
    count: u64,
}

impl Rejects {
    /// Bad lines are reported, but not kept.
    pub fn reported(strict: bool) -> Self {
        Self { strict, kept: None, count: 0 }
    }

    /// Prints `FILE:LINE: cause` and keeps the line. Under `--strict`, then fails.
    pub fn report(&mut self, rejection: &Rejection) -> Result<()> {
        self.count += 1;
        output::tell(format_args!("{}: {rejection}", rejection.place));
        if let Some(file) = self.kept.as_mut().filter(|_| !rejection.bytes.is_empty()) {
            file.add(&rejection.bytes)?;
        }
        if self.strict {
            bail!("stopped at the first bad line (--strict)");
        }
        Ok(())
    }

    /// Fails unless every line that was to be kept is safe on disk.
    pub fn sync(&mut self) -> Result<()> {
        self.kept.as_mut().map_or(Ok(()), RejectsFile::sync)
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn outcome(&self) -> Outcome {
        if self.count() == 0 { Outcome::Complete } else { Outcome::Rejected }
    }
}

fn input_format(name: &str) -> Result<InputFormat> {
    Ok(match name.to_lowercase().as_str() {
        "json" | "jsonl" => InputFormat::Json,
        "rss" | "atom" => InputFormat::Rss,
        "csv" | "tsv" => InputFormat::Table,
        "text" | "txt" => InputFormat::Text,
        _ => bail!("choose json, rss, csv or text"),
    })
}

fn offset_unit(name: &str) -> Result<OffsetUnit> {
    Ok(match name.to_lowercase().replace(['-', '_'], "").as_str() {
        "chars" | "characters" | "codepoints" => OffsetUnit::CodePoints,
        "bytes" | "utf8" => OffsetUnit::Bytes,
        "utf16" => OffsetUnit::Utf16,
        _ => bail!("choose chars, bytes or utf16"),
    })
}

fn date_order(name: &str) -> Result<DateOrder> {
    Ok(match name.to_lowercase().as_str() {
        "dmy" => DateOrder::DayFirst,
        "mdy" => DateOrder::MonthFirst,
        _ => bail!("choose dmy or mdy"),
    })
}

pub fn language(tag: &str) -> Result<Lang> {
    parse_language(tag).context("not a known language; give its code, such as en")
}
