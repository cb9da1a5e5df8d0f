//! What a person is told on stderr: a progress line on a terminal, warnings, a closing summary.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::time::Instant;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use coreflow_core::document::Lang;
use coreflow_table::Snapshot;

use super::output;

pub struct Progress {
    line: ProgressBar,
    started: Instant,
    lines: u64,
}

impl Progress {
    /// There is no progress line where events scroll through the same terminal.
    pub fn start(prints_events: bool) -> Self {
        let shown = io::stderr().is_terminal() && !(prints_events && io::stdout().is_terminal());
        let line = if shown { ProgressBar::no_length() } else { ProgressBar::hidden() };
        line.set_style(ProgressStyle::with_template("{wide_msg}").expect("a valid template"));
        Self { line, started: Instant::now(), lines: 0 }
    }

    pub fn update(&mut self, lines: u64, table: &Snapshot) {
        self.lines = lines;
        if !self.line.is_hidden() {
            self.line.set_message(self.describe(table));
        }
    }

    /// Takes the progress line away while something else is printed.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.line.suspend(print)
    }

    pub fn warn(&self, warning: impl Display) {
        self.aside(|| output::tell(format_args!("coreflow: {warning}")));
    }

    pub fn clear(&self) {
        self.line.finish_and_clear();
    }

    pub fn summarise(
        &self,
        table: &Snapshot,
        rejected: u64,
        expired: u64,
        untagged: &BTreeMap<Lang, u64>,
    ) {
        let mut summary = self.describe(table);
        if rejected > 0 {
            summary += &format!("; {} rejected", HumanCount(rejected));
        }
        if expired > 0 {
            summary += &format!("; {} too old to keep", HumanCount(expired));
        }
        if !untagged.is_empty() {
            summary += &format!("; {}", describe_untagged(untagged));
        }
        self.warn(summary);
    }

    fn describe(&self, table: &Snapshot) -> String {
        let [documents, chains, entities] = [table.docs.len(), table.chains, table.entity_count()]
            .map(|count| HumanCount(count as u64));
        format!(
            "{} lines in {:.1} s: {documents} documents, {chains} chains, {entities} entities",
            HumanCount(self.lines),
            self.started.elapsed().as_secs_f64(),
        )
    }
}

pub fn describe_untagged(untagged: &BTreeMap<Lang, u64>) -> String {
    let counts: Vec<_> = untagged.iter().map(|(lang, count)| format!("{lang} {count}")).collect();
    format!("documents left untagged: {}", counts.join(", "))
}
