// One entity's page.

import { get } from "./api.js";
import {
  counted, day, empty, entityLink, h, languageName, link, notify, number, pager, pairOf, panel,
  passage, tabs, typeName,
} from "./parts.js";

const PAGE = 20;
const DAY_MS = 86_400_000;
const MOST_BARS = 60;
const FEWEST_BARS = 14;
const MOST_SPELLINGS = 6;

const total = (items) => items.reduce((sum, { chains }) => sum + chains, 0);

function timeline(days) {
  const [first, last] = [days[0], days.at(-1)].map(({ date }) => Date.parse(date));
  const span = (last - first) / DAY_MS + 1;
  const step = Math.ceil(span / MOST_BARS);
  const counts = Array(Math.max(Math.ceil(span / step), FEWEST_BARS)).fill(0);
  const start = last - (counts.length * step - 1) * DAY_MS;
  for (const { date, chains } of days) {
    counts[Math.floor((Date.parse(date) - start) / DAY_MS / step)] += chains;
  }
  const most = Math.max(...counts);
  const bar = (count, at) => h("span", {
    title: `${day(start + at * step * DAY_MS)}: ${counted(count, "document")}`,
    style: { height: `${(100 * count) / most}%` },
  });
  const peak = `Peak: ${number(most)} in ${step === 1 ? "a day" : `${step} days`}`;
  return [
    h("div.bars", { role: "img", "aria-label": peak }, counts.map(bar)),
    h("div.axis", h("span", day(start)), h("span", peak), h("span", day(last))),
  ];
}

function names(languages) {
  const spelling = ({ name, lang, chains }) => h("dd", h("bdi", { lang }, name), h("span", number(chains)));
  const group = ([lang, spellings]) => h("div",
    h("dt", languageName(lang)),
    spellings.slice(0, MOST_SPELLINGS).map(spelling),
    spellings.length > MOST_SPELLINGS && h("dd", h("span", `and ${spellings.length - MOST_SPELLINGS} more`)));
  return h("dl.names", languages.map(group));
}

function change({ epoch, event, entity, other }) {
  const verb = event === "merge" ? " merged into " : " split from ";
  return h("li", h("div", entityLink(entity), verb, entityLink(other)), h("span", `epoch ${epoch}`));
}

function lookAlike(anchor, other) {
  const compare = async () => {
    const { documents } = await get(`entities/${other.entity}`, { limit: 1 });
    location.hash = link("explain", pairOf(anchor, documents[0]));
  };
  const onclick = () => compare().catch((error) => notify(error.message));
  return h("li", entityLink(other.entity, other.name), h("button", { onclick }, "Compare"));
}

export async function entity(route) {
  const path = `entities/${encodeURIComponent(route.path.split("/")[1])}`;
  const shown = await get(path, { ...route.values, limit: PAGE });
  const isNarrowed = route.values.lang || route.values.offset;
  const [whole, alike] = await Promise.all([
    isNarrowed ? get(path, { limit: PAGE }) : shown,
    get("entities", { q: shown.name, type: shown.type, limit: 5 }),
  ]);
  // Each mention is explained against one that has the entity's own name, if there is one.
  const anchors = whole.documents.toSorted((a, b) => (b.name === shown.name) - (a.name === shown.name));
  const mention = (chain) => {
    const anchor = anchors.find(({ doc }) => doc !== chain.doc);
    const why = anchor && { href: link("explain", pairOf(chain, anchor)), "data-stop": chain.doc };
    return passage(chain, why && h("a.why", why, "Why here?"));
  };
  const languages = [...Map.groupBy(shown.names, ({ lang }) => lang)];
  languages.sort(([, one], [, other]) => total(other) - total(one));
  const choices = languages.map(([lang, all]) => [lang, `${languageName(lang)} ${number(total(all))}`]);
  const others = alike.entities.filter((other) => other.entity !== shown.entity);
  const side = (title, items) => items.length && panel(title, h("ul.brief", items));
  const companion = (other) => h("li", entityLink(other.entity, other.name), h("span", number(other.documents)));
  return [
    h("header.heading", h("div",
      h("p.kicker", `${typeName(shown.type)} · ${shown.entity}`,
        shown.watch && h("span.tag.alert", "Watchlist: ", h("bdi", shown.watch))),
      h("h1", h("bdi", shown.name)),
      h("p.lede", `${counted(shown.chains, "document")} in ${counted(languages.length, "language")}`))),
    h("div.columns",
      h("div",
        shown.timeline.length && panel("Mentions over time", timeline(shown.timeline)),
        panel("Mentions",
          tabs(route, "lang", [["", "All"], ...choices]),
          shown.documents.length ? shown.documents.map(mention) : empty("No documents here."),
          pager(route, shown.next, PAGE))),
      h("aside",
        panel("Names", names(languages)),
        side("Seen with", shown.seen_with.map(companion)),
        side("Similar names", others.map((other) => lookAlike(anchors[0], other))),
        side("Merges and splits", shown.history.slice(0, 10).map(change)))),
  ];
}
