// The front page and the search results.

import { get } from "./api.js";
import { counted, empty, h, link, meter, number, pager, panel, typeName, typeTabs } from "./parts.js";

const PAGE = 12;
const MOST_SPELLINGS = 3;

export function entityRow(entity, figure, share) {
  const others = new Set([entity.matched, ...entity.names.map(({ name }) => name)]);
  const spellings = [...others].filter((name) => name && name !== entity.name);
  return h("li",
    h("a.row", { href: link(`entity/${entity.entity}`), "data-stop": entity.entity },
      h("span.who",
        h("strong", h("bdi", entity.name), entity.watch && h("span.tag.alert", "Watchlist")),
        h("small",
          h("span.kind", typeName(entity.type)),
          spellings.slice(0, MOST_SPELLINGS).map((name) => h("bdi", name)))),
      h("span.figure", figure, share && meter(share))));
}

function ranking(entities, size, sign, otherwise) {
  const most = Math.max(...entities.map(size));
  const row = (entity) => entityRow(entity, sign + number(size(entity)), size(entity) / most);
  return entities.length ? h("ol.rows", entities.map(row)) : empty(otherwise);
}

export async function front(route) {
  const { type, offset } = route.values;
  const [status, top, rising] = await Promise.all([
    get("status"),
    get("entities", { type, offset, limit: PAGE }),
    get("rising", { type, limit: PAGE }),
  ]);
  const figure = (name) => h("div", h("dt", name), h("dd", number(status[name])));
  return [
    h("header.heading",
      h("div", h("h1", "In the news now"), typeTabs(route)),
      h("dl.figures", ["documents", "chains", "entities"].map(figure))),
    h("div.halves",
      panel("Most mentioned",
        ranking(top.entities, (entity) => entity.chains, "", "Entities appear here as documents arrive."),
        pager(route, top.next, PAGE)),
      panel("Rising in the latest documents",
        ranking(rising.entities, (entity) => entity.recent, "↑ ", "Nothing stands out yet."))),
  ];
}

export async function results(route) {
  const found = await get("entities", { ...route.values, limit: PAGE });
  const row = (entity) => entityRow(entity, counted(entity.chains, "document"));
  return [
    h("header.heading", h("div", h("h1", "Results for ", h("bdi", route.values.q)), typeTabs(route))),
    panel("Best first",
      found.entities.length ? h("ol.rows", found.entities.map(row)) : empty("No entity has a name like that."),
      pager(route, found.next, PAGE)),
  ];
}
