// The small pieces that the views share.

import { download } from "./api.js";
import { button, h } from "./dom.js";
import { counted, coverage, number, percent, readable, typeName } from "./format.js";
import { dismiss, notify } from "./notice.js";
import { entityHref, link, relink } from "./route.js";

const MOST_SPELLINGS = 3;

export const empty = (...content) => h("p.empty", content);
export const panel = (title, ...content) => h("section.panel", h("h2", title), content);
export const heading = (title, lede, ...rest) => h("header.heading", h("div", h("h1", title), lede && h("p.lede", lede)), rest);

/** A panel beside the main column. On a phone it stands above it, closed. */
export function sidePanel(title, ...content) {
  const open = matchMedia("(min-width: 821px)").matches;
  return h("details.panel", { open, "data-key": title }, h("summary", h("h2", title)), content);
}

/** A name in Latin letters, and after it the original where that is in another script. */
export function fullName(named) {
  return [h("bdi", readable(named)), named.latin && [" ", h("bdi.original", named.name)]];
}

export function entityLink(entity) {
  return h("a.name", { href: entityHref(entity.entity), title: entity.latin && entity.name }, h("bdi", readable(entity)));
}

export function tags({ known, watch }) {
  return [watch && h("span.tag.watched", "Watched"), known && h("span.tag.good", "Known")];
}

export function meter(share) {
  return h("span.meter", h("span", { style: { width: percent(Math.min(share, 1)) } }));
}

export const description = (about) => about?.description && h("span.description", { dir: "auto" }, about.description);

/** An entity's name, who it is, its type and a few other spellings. */
export function who(entity) {
  const others = new Set([entity.latin && entity.name, entity.matched, ...entity.names.map(({ name }) => name)]);
  const spellings = [...others].filter((name) => name && name !== readable(entity));
  return h("span.who",
    h("strong", h("bdi", readable(entity)), tags(entity)),
    description(entity.profile),
    h("small", h("span.kind", typeName(entity.type)), spellings.slice(0, MOST_SPELLINGS).map((name) => h("bdi", name))));
}

export function size({ document_count: documents, story_count: stories }) {
  return h("span.size", { title: coverage(documents, stories) },
    counted(documents, "article"), stories < documents && h("small", counted(stories, "story", "stories")));
}

/** Links that each set one of the route's values. */
export function tabs(route, name, label, choices) {
  const tab = ([value, text]) => h("a", {
    href: relink(route, { [name]: value }),
    "aria-current": (route.values[name] ?? "") === value,
    "data-key": `${name}=${value}`,
  }, text);
  return h("nav.tabs", { "aria-label": label }, Object.entries(choices).map(tab));
}

export function typeTabs(route) {
  return tabs(route, "type", "Type", { "": "All", PER: "People", ORG: "Organisations", LOC: "Places" });
}

/** A long list has one at its "top" too. */
export function pager(route, { next, total }, pageSize, end = "foot") {
  const offset = Number(route.values.offset ?? 0);
  const to = (start, label) => h("a.button", {
    href: link(route.path, { ...route.values, offset: start }),
    "data-key": `${label} ${end}`,
    "data-shortcut": label[0].toLowerCase(),
  }, label);
  const range = offset < total ? `${number(offset + 1)}–${number(next ?? total)} of ${number(total)}` : "";
  return (offset > 0 || next) && h(`nav.pager.${end}`, { "aria-label": "Pages" },
    h("span", range),
    offset > 0 && to(Math.max(Math.min(offset, total) - pageSize, 0), "Previous"),
    next && to(next, "Next"));
}

export function exportButton(label, filename, values) {
  const save = () => {
    notify("Preparing the file…");
    download(filename, values).then(dismiss, (error) => notify(error.message));
  };
  return button(".quiet", label, save);
}
