//! The examples that end each command's `--help`.

use clap::Command;

/// By command: what it does, and the line that does it.
const EXAMPLES: &[(&str, &str, &str)] = &[
    ("coreflow", "List who is in a feed", "coreflow run news.jsonl"),
    (
        "coreflow",
        "Monitor feeds in a browser",
        "coreflow run --feeds feeds.opml --every 10min --state state --serve 8080",
    ),
    (
        "run",
        "Monitor feeds for a list of names",
        "coreflow run --feeds feeds.opml --every 10min --watchlist clients.csv --state state --serve 8080",
    ),
    ("run", "Resolve a file into a table", "coreflow run news.jsonl --clusters table.tsv"),
    (
        "run",
        "Follow a file, keep a month of it and serve the page",
        "coreflow run --follow feed.jsonl --state state --retain 30d --serve 8080",
    ),
    ("replay", "Resolve a corpus and write its key", "coreflow replay ace --gold gold.tsv"),
    ("batch", "The same table as run gives", "coreflow batch news.jsonl --clusters table.tsv"),
    ("search", "By a whole name or a part", "coreflow search --state state veldanova"),
    ("search", "In another script", "coreflow search --state state --json 'Марта Велданова'"),
    (
        "search",
        "Who is in the articles about something",
        "coreflow search --state state --text 'harbour strike' --since 7d",
    ),
    (
        "show",
        "The sentences that name two",
        "coreflow show --state state veldanova --with Nordelka",
    ),
    ("show", "An entity's Arabic documents", "coreflow show --state state e17 --lang ar"),
    (
        "show",
        "One week of one outlet",
        "coreflow show --state state e17 --since 2026-03-01 --until 2026-03-07 --source Mina",
    ),
    ("document", "Who is in it", "coreflow document --state state harbour-1"),
    ("rulings", "Those about someone", "coreflow rulings --state state veldanova"),
    ("alerts", "For one watched id", "coreflow alerts --state state --watch k1"),
    ("explain", "Why two entities are apart", "coreflow explain --state state e17 e40"),
    ("explain", "Chain c1 of d1 and chain c3 of d2", "coreflow explain --state state d1 c1 d2 c3"),
    ("correct", "Two entities are one", "coreflow correct --state state join e17 e40"),
    ("correct", "Set its name", "coreflow correct --state state rename e17 'Marta Veldanova'"),
    (
        "correct",
        "See what would follow a chain",
        "coreflow correct --state state part e17 d7 c2 --preview",
    ),
    ("correct", "It is another's chain", "coreflow correct --state state move e17 d7 c2 --to e40"),
    ("correct", "Raise alerts for it", "coreflow correct --state state watch e17"),
    ("correct", "No more alerts", "coreflow correct --state state unwatch e17"),
    ("correct", "That is no name", "coreflow correct --state state ignore --name 'Read More'"),
    ("correct", "Take one back", "coreflow correct --state state undo correction-0000000012"),
    ("backup", "Beside a busy run", "coreflow backup --state state backups/monday"),
    ("export", "For a spreadsheet", "coreflow export --state state > entities.csv"),
    ("export", "For Aleph", "coreflow export --state state --format ftm > entities.ftm.jsonl"),
    ("export", "For pandas", "coreflow export --state state --format mentions > mentions.csv"),
    ("annotate", "Find the chains in raw text", "coreflow annotate raw.jsonl > chains.jsonl"),
    ("names", "Score pairs of names", "coreflow names match pairs.tsv"),
    ("eval", "Score a table", "coreflow eval entities gold.tsv table.tsv"),
    ("eval", "Score chains within documents", "coreflow eval chains key.jsonl chains.jsonl"),
    ("convert", "From CoNLL-2012", "coreflow convert --to jsonl story.conll > story.jsonl"),
    ("events", "What came after epoch 40", "coreflow events --state state --since 40"),
    ("train", "What one model is built from", "coreflow train names --help"),
    (
        "tune",
        "Fit Model 2 to a folder with docs.jsonl and gold.tsv",
        "coreflow tune corpus --out tuned.toml",
    ),
    ("topics", "The built-in model in two languages", "coreflow topics --languages en,ar"),
    ("completions", "For this bash session", "source <(coreflow completions bash)"),
    ("completions", "For zsh", "coreflow completions zsh > \"${fpath[1]}/_coreflow\""),
];

/// Gives the command and those below it their examples. One with none of its own takes those that
/// call it.
pub fn add_to(command: Command) -> Command {
    let name = command.get_name();
    let is_top = EXAMPLES.iter().any(|(owner, ..)| *owner == name);
    let examples = EXAMPLES.iter().filter(|(owner, _, line)| {
        if is_top { *owner == name } else { line.contains(&format!("{owner} {name} ")) }
    });
    let text: String = examples.map(|(_, aim, line)| format!("\n  # {aim}\n  {line}\n")).collect();
    let command = command.mut_subcommands(add_to);
    if text.is_empty() { command } else { command.after_help(format!("Examples:{text}")) }
}
