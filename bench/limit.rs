//! The least that any resolver must do: parse each document and split the sentences that hold a
//! mention into words. `bench/speed.py` compares coreflow's time with this program's.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader};

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    text: Cow<'a, str>,
    chains: Vec<Chain>,
}

#[derive(Deserialize)]
struct Chain {
    mentions: Vec<Mention>,
}

#[derive(Deserialize)]
struct Mention {
    start: Option<usize>,
}

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).context("usage: limit DOCS_JSONL")?;
    let mut feed = BufReader::with_capacity(1 << 16, File::open(path)?);
    let (mut line, mut words) = (String::new(), 0);
    while feed.read_line(&mut line)? > 0 {
        words += words_around_mentions(&serde_json::from_str(&line)?);
        line.clear();
    }
    println!("{words} words");
    Ok(())
}

fn words_around_mentions(document: &Document) -> usize {
    let mentions = document.chains.iter().flat_map(|chain| &chain.mentions);
    let mut starts: Vec<_> = mentions.filter_map(|mention| mention.start).collect();
    starts.sort_unstable();
    let (mut ahead, mut end, mut words) = (&starts[..], 0, 0);
    for sentence in document.text.split_inclusive(['.', '!', '?', '\n']) {
        end += sentence.chars().count();
        let inside = ahead.partition_point(|&start| start < end);
        if inside > 0 {
            let parts_words = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
            let pieces = sentence.as_bytes().split(parts_words);
            words += pieces.filter(|piece| !piece.is_empty()).count();
            ahead = &ahead[inside..];
        }
    }
    words
}
