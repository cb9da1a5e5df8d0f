//! Answers as lines for a person to read. Whoever prints them makes them safe for a terminal.

use std::collections::BTreeMap;

use coreflow_context::Comparison;
use coreflow_query::{
    Alerts, Article, Claim, Details, Explanation, Heading, Hit, Listed, More, Passage, Piece,
    Riser, Ruled, Rulings, ShownStep, Summary,
};
use coreflow_table::{Alert, Confidence};

const MOST_PERIODS: usize = 16;
const MOST_SOURCES: usize = 10;
const BAR_WIDTH: u32 = 40;

pub fn hits(listed: &Listed<Hit>) -> Vec<String> {
    if listed.entities.is_empty() {
        return vec!["No entity found.".into()];
    }
    hit_rows(&listed.entities).into_iter().chain(more(&listed.more)).collect()
}

pub fn hit_rows<'a>(hits: impl IntoIterator<Item = &'a Hit>) -> Vec<String> {
    let mut lines = vec!["entity    type  chains  stories  score  name".to_owned()];
    for Hit { summary, found } in hits {
        let Summary { heading, chains, story_count: stories, .. } = summary;
        let score = found.as_ref().map_or(String::new(), |found| format!("{:.2}", found.score));
        let matched = found.as_ref().map(|found| &*found.matched);
        let matched = matched.filter(|name| ![&*heading.name, heading.readable()].contains(name));
        let matched = matched.map_or(String::new(), |matched| format!(" (as {matched})"));
        let known = heading.known.as_ref().map_or(String::new(), |id| format!(" [{id}]"));
        let (entity, entity_type) = (heading.entity.to_string(), heading.entity_type.as_str());
        let figures = format!("{entity:<9} {entity_type:<4} {chains:>7}  {stories:>7}  {score:>5}");
        let described = described(&summary.profile.description);
        lines.push(format!("{figures}  {}{known}{matched}{described}", name(heading)));
    }
    lines
}

pub fn risers(listed: &Listed<Riser>) -> Vec<String> {
    if listed.entities.is_empty() {
        return vec!["Nobody stands out against the earlier articles.".into()];
    }
    let rows = listed.entities.iter().map(|Riser { summary, recent, expected }| {
        let described = described(&summary.profile.description);
        format!("{recent:>6}  {expected:>7.1}  {}{described}", identity(&summary.heading))
    });
    ["lately  usually  name".to_owned()].into_iter().chain(rows).chain(more(&listed.more)).collect()
}

/// To end the line that has its name.
pub fn described(description: &Option<String>) -> String {
    description.as_ref().map_or(String::new(), |description| format!(" — {description}"))
}

pub fn details(details: &Details) -> Vec<String> {
    let Summary { heading, document_count, story_count, names, profile, .. } = &details.summary;
    let mut lines = vec![format!(
        "{}, {}, {}",
        identity(heading),
        counted(*document_count as usize, "document", "documents"),
        counted(*story_count as usize, "story", "stories"),
    )];
    lines.extend(profile.description.clone());
    lines.extend(heading.known.iter().map(|id| format!("Known as {id}")));
    lines.extend(heading.watch.iter().map(|id| format!("On the watchlist as {id}")));
    let claims = profile.roles.iter().chain(&profile.organisations).chain(&profile.country);
    section(&mut lines, "Profile", claims.flat_map(|it| claim(it.label(), it)));
    let people = details.people.iter();
    let people = people.flat_map(|it| claim(identity(&it.heading) + &described(&it.role), &it.tie));
    section(&mut lines, "People", people);
    let together = details.together.iter().flatten().flat_map(|it| {
        let cited = spaced([
            Some(&it.citation.doc),
            it.citation.date.as_ref(),
            it.citation.source.as_ref(),
        ]);
        [cited, format!("    {}", bracketed(&it.sentence))]
    });
    section(&mut lines, "Sentences with both", together);

    let mut by_lang = BTreeMap::<_, Vec<_>>::new();
    for spelling in names {
        let counted = format!("{} ({})", spelling.name, spelling.chains);
        by_lang.entry(spelling.lang.as_str()).or_default().push(counted);
    }
    let names = by_lang.iter().map(|(lang, names)| format!("{lang:<3} {}", names.join(", ")));
    section(&mut lines, "Names", names);
    section(&mut lines, "Over time", timeline(details));
    let sources = details.facets.sources.iter().take(MOST_SOURCES);
    let sources = sources.map(|count| format!("{:>5}  {}", count.documents, count.source));
    section(&mut lines, "Outlets", sources);
    let documents = details.documents.iter().flat_map(|shown| {
        let copies = shown.folded.iter().map(|folded| folded.copy_count).filter(|count| *count > 0);
        let copies = copies.map(|count| format!("    and {}", counted(count, "copy", "copies")));
        passage(&shown.passage).into_iter().chain(copies)
    });
    section(&mut lines, "Documents", documents.chain(more(&details.more)));
    let companions = details.seen_with.iter();
    let companions =
        companions.map(|other| format!("{:>5}  {}", other.documents, identity(&other.heading)));
    section(&mut lines, "Seen with", companions);
    let history = details.history.iter().map(|change| {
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
    section(&mut lines, "Rulings", explanation.rulings.iter().map(ruling));
    section(&mut lines, "Document with both", explanation.shared_document.clone());
    section(&mut lines, "Names", explanation.steps.iter().flat_map(step));
    section(&mut lines, "Context", explanation.context.iter().flat_map(context));
    lines
}

pub fn article(article: &Article) -> Vec<String> {
    let origin = &article.origin;
    let lang = origin.lang.to_string();
    let byline = [Some(&origin.id), Some(&lang), origin.date.as_ref(), origin.source.as_ref()];
    let mut lines = Vec::from_iter(article.title.clone());
    lines.push(spaced(byline));
    lines.extend(origin.url.clone());
    section(&mut lines, "Text", article.text.lines().map(str::to_owned));
    let chains = article.chains.iter().map(|chain| {
        let (entity, name) =
            (chain.entity, chain.entity_latin.as_ref().unwrap_or(&chain.entity_name));
        format!("{}  {}: {name} ({}, {entity})", chain.id, chain.name, chain.entity_type)
    });
    section(&mut lines, "Chains", chains);
    let copies = article.copies.iter();
    let copies =
        copies.map(|copy| spaced([Some(&copy.id), copy.source.as_ref(), copy.url.as_ref()]));
    section(&mut lines, "Copies", copies);
    lines
}

pub fn rulings(rulings: &Rulings) -> Vec<String> {
    let none = rulings.rulings.is_empty().then(|| "No ruling found.".to_owned());
    rulings.rulings.iter().map(ruling).chain(none).chain(more(&rulings.more)).collect()
}

pub fn alerts(alerts: &Alerts) -> Vec<String> {
    let mut lines = Vec::from_iter(alerts.alerts.is_empty().then(|| "No alert found.".to_owned()));
    for alert in &alerts.alerts {
        let field = |name| Some(alert.event.get(name)?.as_str()?.to_owned());
        let heading = [
            alert.watch_name.clone(),
            field("watch").map(|id| format!("[{id}]")),
            field("doc"),
            field("date"),
            field("source"),
            field("title"),
        ];
        lines.push(spaced(heading.each_ref().map(Option::as_ref)));
        lines.extend(
            [alert.description.clone(), field("sentence"), field("url")]
                .iter()
                .flatten()
                .map(|it| format!("    {it}")),
        );
    }
    lines.extend(more(&alerts.more));
    lines
}

/// As it is raised.
pub fn alert(alert: &Alert) -> Vec<String> {
    let watch = format!("Alert: {} [{}]", alert.name, alert.watch);
    let heading =
        spaced([Some(&watch), alert.date.as_ref(), alert.source.as_ref(), alert.title.as_ref()]);
    let body = [&alert.sentence, alert.url.as_ref().unwrap_or(&alert.doc)];
    [heading].into_iter().chain(body.map(|line| format!("    {line}"))).collect()
}

fn ruling(ruled: &Ruled) -> String {
    let names = ruled.line.names().into_iter().map(str::to_owned);
    let chains =
        ruled.chains.iter().map(|at| spaced([Some(&at.doc), Some(&at.chain), at.name.as_ref()]));
    let subjects = names.chain(chains).collect::<Vec<_>>().join(", ");
    let overridden = if ruled.overridden { ", overridden" } else { "" };
    let stale = if ruled.stale { ", stale" } else { "" };
    format!("{}: {} ({subjects}){overridden}{stale}", ruled.id, ruled.kind)
}

/// With its romanisation, if it is in another script.
fn name(heading: &Heading) -> String {
    heading.latin.iter().fold(heading.name.to_string(), |name, latin| format!("{latin} / {name}"))
}

pub fn identity(heading: &Heading) -> String {
    format!("{} ({}, {})", name(heading), heading.entity_type, heading.entity)
}

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn spaced<const N: usize>(parts: [Option<&String>; N]) -> String {
    parts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join("  ")
}

fn section(lines: &mut Vec<String>, heading: &str, body: impl IntoIterator<Item = String>) {
    let mut body = body.into_iter().map(|line| format!("  {line}")).peekable();
    if body.peek().is_some() {
        lines.extend([String::new(), heading.to_owned()].into_iter().chain(body));
    }
}

fn more(more: &More) -> Option<String> {
    more.next.map(|offset| format!("{} in all; more with --offset {offset}", more.total))
}

/// By day, month or year: the finest that gives a short list.
fn timeline(details: &Details) -> Vec<String> {
    let mut periods = BTreeMap::<&str, u32>::new();
    for dropped in ["", "-DD", "-MM-DD"] {
        periods.clear();
        for day in &details.timeline {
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

fn passage(passage: &Passage) -> Vec<String> {
    let Passage { doc, chain, lang, date, title, url, source, .. } = passage;
    let reference = format!("{doc} {chain}");
    let heading = spaced([
        Some(&reference),
        Some(&lang.to_string()),
        date.as_ref(),
        source.as_ref(),
        title.as_ref(),
    ]);
    let body = [bracketed(&passage.sentence)].into_iter().chain(url.clone());
    [heading].into_iter().chain(body.map(|line| format!("    {line}"))).collect()
}

fn bracketed(sentence: &[Piece]) -> String {
    sentence
        .iter()
        .map(|it| if it.mention { format!("[{}]", it.text) } else { it.text.clone() })
        .collect()
}

fn claim(label: String, claim: &Claim) -> [String; 2] {
    let stories = counted(claim.stories, "story", "stories");
    let grounds = if claim.inferred { "not stated but named nearby in" } else { "by" };
    [format!("{label}, {grounds} {stories}"), format!("    {}: {}", claim.doc, claim.sentence)]
}

fn step(ShownStep { step, weakest, .. }: &ShownStep) -> Vec<String> {
    let share = |score: Confidence| format!("{:.2}", f32::from(score.0) / 1000.0);
    let [one, other] = &step.names;
    let link = step.link_score.map_or(String::new(), |score| format!(", link {}", share(score)));
    let weakest = if *weakest { " (the weakest link)" } else { "" };
    let (verdict, score) = (step.verdict, share(step.name_score));
    let mut lines = vec![format!("{one} / {other}: {verdict}, score {score}{link}{weakest}")];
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
