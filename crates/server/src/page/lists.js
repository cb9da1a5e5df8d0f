// The front page, the whole lists behind it, and the search results.

import { get } from "./api.js";
import { h } from "./dom.js";
import { filterBar } from "./filters.js";
import { day, number } from "./format.js";
import { empty, exportButton, heading, pager, panel, size, typeTabs, who } from "./parts.js";
import { entityHref, link, scope } from "./route.js";

const FRONT_ROWS = 10;
const PAGE = 25;

const rise = ({ recent, expected }) =>
  h("span.size", `↑ ${number(recent)}`, h("small", expected >= 0.5 ? `usually ${number(Math.round(expected))}` : "usually none"));

const NO_PAST = "There are no earlier articles to hold these against.";

/** Whether any article is older than the latest period. Without one, everybody would be new and rising. */
async function hasPast({ recent_since: since }, filters) {
  if (!since) return true;
  const until = new Date(Date.parse(since) - 1000).toISOString();
  return (await get("overview", { ...filters, until })).documents > 0;
}

/** Each list's title, how it is fetched, the filters of the `past` that it needs, and what it shows beside a name. */
const LISTS = {
  top: {
    title: () => "Most mentioned",
    fetch: (values) => get("entities", values),
    figure: size,
    otherwise: "Names appear here as articles arrive.",
  },
  rising: {
    title: (since) => (since ? `Rising since ${day(since)}` : "Rising"),
    fetch: (values) => get("rising", values),
    past: ({ source, lang, text }) => ({ source, lang, text }),
    figure: rise,
    otherwise: "Nobody stands out against the earlier articles.",
  },
  new: {
    title: (since) => (since ? `New since ${day(since)}` : "New"),
    fetch: (values, since) => (since ? get("entities", { ...values, new_since: since }) : { entities: [] }),
    past: () => ({}),
    figure: size,
    otherwise: "Nobody is new. This list goes by the articles' dates.",
  },
};

/** A page of a list. One that cannot be made says why in `lack`. */
async function fetchList({ fetch, past }, values, overview) {
  const isPossible = !past || (await hasPast(overview, past(values)));
  return isPossible ? fetch(values, overview.recent_since) : { entities: [], lack: NO_PAST };
}

function rows(entities, figure, list) {
  const row = (entity) => h("li",
    h("a.row", { href: entityHref(entity.entity), "data-stop": true, "data-key": `${list} ${entity.entity}` },
      who(entity), figure(entity)));
  return h("ol.rows", entities.map(row));
}

const narrowing = (route, overview) => h("div.toolbar", typeTabs(route), filterBar(route, overview));
const isNarrowed = (route) => route.values.type || Object.values(scope()).some(Boolean);

export async function front(route) {
  const values = { ...scope(), type: route.values.type };
  const overview = await get("overview", scope());
  const column = async ([name, { title, figure, otherwise }]) => {
    const { entities, next, lack } = await fetchList(LISTS[name], { ...values, limit: FRONT_ROWS }, overview);
    return h("section.panel", { "data-live": name },
      h("h2", title(overview.recent_since)),
      entities.length ? rows(entities, figure, name) : empty(lack ?? (isNarrowed(route) ? "Nobody, with these filters." : otherwise)),
      next && h("a.action.onward", { href: link(`list/${name}`, values) }, "See all"));
  };
  const figure = (label, value) => h("div", h("dt", label), h("dd", number(value)));
  return [
    heading("In the news", null, h("dl.figures", { "data-live": "figures" },
      figure("Articles", overview.documents), figure("Stories", overview.stories), figure("Names", overview.entities))),
    h("div", { "data-live": "filters" }, narrowing(route, overview)),
    h("div.thirds", await Promise.all(Object.entries(LISTS).map(column))),
    h("p.downloads", "Download, with these filters:",
      exportButton("Names (CSV)", "entities.csv", { ...values, format: "csv" }),
      exportButton("Mentions (CSV)", "mentions.csv", { ...values, format: "mentions" }),
      exportButton("Network (GEXF)", "network.gexf", { ...values, format: "gexf" })),
  ];
}

export async function list(route) {
  const name = route.path.split("/")[1];
  const chosen = Object.hasOwn(LISTS, name) ? LISTS[name] : LISTS.top;
  const { title, figure, otherwise } = chosen;
  const overview = await get("overview", scope());
  const found = await fetchList(chosen, { ...route.values, limit: PAGE }, overview);
  return h("div.narrow",
    heading(title(overview.recent_since)),
    h("div", { "data-live": "filters" }, narrowing(route, overview)),
    h("section.panel", { "data-list": true },
      found.entities.length ? rows(found.entities, figure, name) : empty(found.lack ?? otherwise), pager(route, found, PAGE)));
}

export async function results(route) {
  const { q } = route.values;
  const [found, overview] = await Promise.all([get("entities", { ...route.values, limit: PAGE }), get("overview", scope())]);
  const otherwise = isNarrowed(route)
    ? ["Nobody has a name like that, with these filters. ", h("a.action", { href: link("search", { q }) }, "Search everything")]
    : ["Nobody has a name like that. Try the surname alone, or ", h("a.action", { href: link("alerts") }, "watch for it"), "."];
  const inText = h("a.action", { href: link("", { ...scope(), text: q }) }, "Who is in the articles with these words?");
  return h("div.narrow",
    heading(["Results for ", h("bdi", q)], inText),
    h("div", { "data-live": "filters" }, narrowing(route, overview)),
    h("div", { "data-list": true },
      panel("Best first", found.entities.length ? rows(found.entities, size, "found") : empty(otherwise), pager(route, found, PAGE))));
}
