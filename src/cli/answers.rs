//! Answers as lines for a person to read. Whoever prints them makes them safe for a terminal.

use std::collections::BTreeMap;

use coreflow_context::Comparison;
use coreflow_pipeline::registry::Confidence;
use coreflow_store::query::{Explanation, Hit, Listed, More, Passage, Profile, Step, Summary};

const MOST_PERIODS: usize = 16;
const BAR_WIDTH: u32 = 40;

pub fn hits(listed: &Listed<Hit>) -> Vec<String> {
    if listed.entities.is_empty() {
        return vec!["No entity found.".into()];
    }
    let mut lines = vec!["entity    type  chains  score  name".to_owned()];
    for Hit { summary, found } in &listed.entities {
        let Summary { entity, entity_type, chains, name, .. } = summary;
        let score = found.as_ref().map_or(String::new(), |found| format!("{:.2}", found.score));
        let matched = found.as_ref().map(|found| &found.matched).filter(|found| *found != name);
        let matched = matched.map_or(String::new(), |matched| format!(" (as {matched})"));
        let entity = entity.to_string();
        lines
            .push(format!("{entity:<9} {entity_type:<4} {chains:>7}  {score:>5}  {name}{matched}"));
    }
    lines.extend(more(&listed.more));
    lines
}

pub fn profile(profile: &Profile) -> Vec<String> {
    let Summary { entity, entity_type, name, chains, watch, names } = &profile.summary;
    let plural = if *chains == 1 { "" } else { "s" };
    let mut lines = vec![format!("{name} ({entity_type}, {entity}), {chains} chain{plural}")];
    lines.extend(watch.iter().map(|id| format!("On the watchlist as {id}")));

    let mut by_lang = BTreeMap::<_, Vec<_>>::new();
    for spelling in names {
        let counted = format!("{} ({})", spelling.name, spelling.chains);
        by_lang.entry(&spelling.lang).or_default().push(counted);
    }
    let names = by_lang.iter().map(|(lang, names)| format!("{lang:<3} {}", names.join(", ")));
    section(&mut lines, "Names", names);
    section(&mut lines, "Over time", timeline(profile));
    let documents = profile.documents.iter().flat_map(passage);
    section(&mut lines, "Documents", documents.chain(more(&profile.more)));
    let companions = profile.seen_with.iter().map(|other| {
        format!("{:>5}  {} ({}, {})", other.documents, other.name, other.entity_type, other.entity)
    });
    section(&mut lines, "Seen with", companions);
    let history = profile.history.iter().map(|change| {
        let verb = if change.event == "merge" { "merged into" } else { "split from" };
        format!("epoch {}: {} {verb} {}", change.epoch, change.entity, change.other)
    });
    section(&mut lines, "Merges and splits", history);
    lines
}

pub fn explanation(explanation: &Explanation) -> Vec<String> {
    let [one, other] = explanation.chains.each_ref().map(|chain| chain.entity);
    let verdict = if explanation.together {
        format!("Together in {one}.")
    } else {
        format!("Apart, in {one} and {other}.")
    };
    let mut lines = vec![format!("{verdict} {}", explanation.reason)];
    if explanation.outdated {
        lines.push("coreflow or a model has changed since, and so may have the evidence.".into());
    }
    section(&mut lines, "Chains", explanation.chains.iter().flat_map(passage));
    let rulings = explanation.rulings.iter().map(|ruling| {
        let chains = ruling.chains.iter().map(|ruled| &ruled.chain);
        let chains: Vec<_> = chains.map(|chain| format!("{} {}", chain.doc, chain.chain)).collect();
        let kind = if ruling.same { "same" } else { "different" };
        format!("{}: {kind} ({})", ruling.id, chains.join(", "))
    });
    section(&mut lines, "Rulings", rulings);
    section(&mut lines, "Document with both", explanation.shared_document.clone());
    section(&mut lines, "Names", explanation.steps.iter().flat_map(step));
    section(&mut lines, "Context", explanation.context.iter().flat_map(context));
    lines
}

fn section(lines: &mut Vec<String>, heading: &str, body: impl IntoIterator<Item = String>) {
    let mut body = body.into_iter().map(|line| format!("  {line}")).peekable();
    if body.peek().is_some() {
        lines.extend([String::new(), heading.to_owned()].into_iter().chain(body));
    }
}

fn more(more: &More) -> Option<String> {
    more.next.map(|offset| format!("More with --offset {offset}"))
}

/// By day, month or year: the finest that gives a short list.
fn timeline(profile: &Profile) -> Vec<String> {
    let mut periods = BTreeMap::<&str, u32>::new();
    for dropped in ["", "-DD", "-MM-DD"] {
        periods.clear();
        for day in &profile.timeline {
            *periods.entry(&day.date[..day.date.len() - dropped.len()]).or_default() += day.chains;
        }
        if periods.len() <= MOST_PERIODS {
            break;
        }
    }
    let most = periods.values().copied().fold(BAR_WIDTH, u32::max);
    let bar = |chains: u32| "█".repeat((chains * BAR_WIDTH).div_ceil(most) as usize);
    periods
        .iter()
        .map(|(period, &chains)| format!("{period} {chains:>6} {}", bar(chains)))
        .collect()
}

fn passage(passage: &Passage) -> [String; 2] {
    let Passage { doc, chain, lang, date, title, .. } = passage;
    let heading = [Some(&format!("{doc} {chain}")), Some(lang), date.as_ref(), title.as_ref()]
        .into_iter()
        .flatten()
        .cloned()
        .collect::<Vec<_>>()
        .join("  ");
    let pieces = passage
        .sentence
        .iter()
        .map(|piece| if piece.mention { format!("[{}]", piece.text) } else { piece.text.clone() });
    [heading, format!("    {}", pieces.collect::<String>())]
}

fn step(step: &Step) -> Vec<String> {
    let share = |score: Confidence| format!("{:.2}", f32::from(score.0) / 1000.0);
    let [one, other] = &step.names;
    let link = step.link_score.map_or(String::new(), |score| format!(", link {}", share(score)));
    let mut lines =
        vec![format!("{one} / {other}: {}, score {}{link}", step.verdict, share(step.name_score))];
    lines.extend(step.aligned.iter().map(|pair| {
        let reason = format!("{:?}", pair.reason).to_lowercase();
        format!("    {} = {}  {:.2} ({reason})", pair.words[0], pair.words[1], pair.score)
    }));
    let unaligned = step.unaligned.concat();
    lines.extend(list("    without a partner", &unaligned));
    lines.extend(step.declared.then(|| "    one entity by the alias table".to_owned()));
    lines.extend(list("    aliases in", &step.alias_documents));
    lines
}

fn context(context: &Comparison) -> Vec<String> {
    let shared = context
        .shared
        .iter()
        .map(|[one, other]| if one == other { one.clone() } else { format!("{one} = {other}") });
    let words = [
        list("in both", &shared.collect::<Vec<_>>()),
        list("only in the first", &context.distinct[0]),
        list("only in the second", &context.distinct[1]),
    ];
    let distance = format!("distance {:.2} (0 is equal, 1 is no word in common)", context.distance);
    std::iter::once(distance).chain(words.into_iter().flatten()).collect()
}

fn list(label: &str, items: &[String]) -> Option<String> {
    (!items.is_empty()).then(|| format!("{label}: {}", items.join(", ")))
}
