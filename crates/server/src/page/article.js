// One article in full, with every mention marked and linked to its entity.

import { get } from "./api.js";
import { h } from "./dom.js";
import { number, readable, typeName } from "./format.js";
import { empty, fullName, sidePanel } from "./parts.js";
import { byline, copyRow, original, writing } from "./passage.js";
import { entityHref } from "./route.js";

const LONGEST_HEADLINE = 140;

const entityOf = (chain) => ({ name: chain.entity_name, latin: chain.entity_latin });

/** The marked pieces of `letters[start, end)`. A mention inside another interrupts it. */
function marked(letters, spans, start, end, focus) {
  const own = spans.filter((span) => span.start < end && span.end > start);
  const cuts = [...new Set([start, end, ...own.flatMap((span) => [span.start, span.end])])]
    .filter((cut) => cut >= start && cut <= end).sort((one, other) => one - other);
  let [open, next] = [[], 0];
  return cuts.slice(1).map((to, at) => {
    const from = cuts[at];
    while (own[next]?.start <= from) open.push(own[next++]);
    open = open.filter((span) => span.end > from);
    const text = letters.slice(from, to).join("");
    const chain = open.at(-1)?.chain;
    if (!chain) return open.length ? h("mark.focus", text) : text;
    const title = `${readable(entityOf(chain))} (${typeName(chain.type)})`;
    return h(chain.id === focus ? "a.mention.focus" : "a.mention", { href: entityHref(chain.entity), title, "data-type": chain.type }, text);
  });
}

/** Each line of the text, as its plain words and as marked pieces. */
function paragraphs({ text, chains }, { at: focus, words }) {
  const letters = [...text];
  const spans = chains.flatMap((chain) => chain.mentions.map(([start, end]) => ({ start, end, chain })));
  if (words && text.includes(words)) {
    const start = [...text.slice(0, text.indexOf(words))].length;
    spans.push({ start, end: start + [...words].length });
  }
  spans.sort((one, other) => one.start - other.start || other.end - one.end);
  let start = 0;
  const lines = text.split("\n").map((line) => {
    const end = start + [...line].length;
    const pieces = marked(letters, spans, start, end, focus);
    start = end + 1;
    return { line: line.trim(), pieces };
  });
  return lines.filter(({ line }) => line);
}

function cast(chains) {
  const row = (alike) => h("li",
    h("a.name", { href: entityHref(alike[0].entity), "data-stop": true, "data-key": alike[0].entity }, fullName(entityOf(alike[0]))),
    h("span", number(alike.reduce((sum, { mentions }) => sum + Math.max(mentions.length, 1), 0))));
  const group = ([type, alike]) => [
    h("h3.legend", { "data-type": type }, typeName(type)),
    h("ul.brief", [...Map.groupBy(alike, ({ entity }) => entity).values()].map(row)),
  ];
  const byMentions = chains.toSorted((one, other) => (other.type === "PER") - (one.type === "PER") || other.mentions.length - one.mentions.length);
  return chains.length ? [...Map.groupBy(byMentions, ({ type }) => type)].map(group) : empty("No names were found in it.");
}

/** A line, cut between words if it is too long for a heading. */
function opening(line) {
  return line.length > LONGEST_HEADLINE ? `${line.slice(0, LONGEST_HEADLINE).toWellFormed().replace(/\s\S*$|\ufffd$/, "")}…` : line;
}

export async function article(route) {
  const shown = await get(`documents/${encodeURIComponent(route.values.doc)}`);
  const lines = paragraphs(shown, route.values);
  // A title is read with its text, as the first or last line; it is shown once, with its marks.
  // Without one, the first line stands in.
  const titled = shown.title
    ? [0, lines.length - 1].find((at) => lines[at]?.line === shown.title.trim())
    : [0].find((at) => lines[at]?.line.length <= LONGEST_HEADLINE);
  const title = shown.title || opening(lines[0]?.line ?? "Untitled article");
  const [headline] = titled === undefined ? [] : lines.splice(titled, 1);
  const content = h("div.columns",
    h("aside",
      sidePanel("Named in this article", cast(shown.chains)),
      shown.copies.length > 0 && sidePanel("Copies of this story", h("ul.brief", shown.copies.map((copy) => copyRow({ ...copy, doc: copy.id }))))),
    h("article.panel.reading",
      h("header", byline(shown), original(shown.url)),
      h("h1", writing(shown.lang), headline?.pieces ?? title),
      lines.map(({ pieces }) => h("p", writing(shown.lang), pieces)),
      shown.translation && h("section.translation", h("h2.kicker", "In English"), shown.translation.split("\n").map((line) => h("p", line))),
      h("p.hint", "Article ", h("bdi", shown.id))));
  return { content, title };
}
