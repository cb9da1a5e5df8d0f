// What the views are built from. Text only ever enters the page as text nodes.

import { queryOf } from "./api.js";

const TYPES = { PER: "Person", ORG: "Organisation", LOC: "Place" };
const RIGHT_TO_LEFT = new Set(["ar", "he", "fa", "ur", "ps", "yi", "ckb", "sd", "ug", "dv"]);
const languages = new Intl.DisplayNames(["en"], { type: "language" });
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** `h("p.note", {title: "…"}, "text", child)`; the attributes may be left out. */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on")) element[name] = value;
    else if (value) element.setAttribute(name, value);
  }
  element.append(...content.flat(Infinity).filter(Boolean));
  return element;
}

export const number = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const typeName = (type) => TYPES[type] ?? type;
export const languageName = (code) => (code === "und" ? "Unknown" : languages.of(code));
export const link = (path, values = {}) => `#/${path}${queryOf(values)}`;
export const empty = (text) => h("p.empty", text);
export const panel = (title, ...content) => h("section.panel", h("h2", title), content);
export const entityLink = (id, name) => h("a", { href: link(`entity/${id}`) }, h("bdi", name ?? id));

export function day(date) {
  const parsed = new Date(date);
  return Number.isNaN(parsed.getTime()) ? date : days.format(parsed);
}

export function pairOf(one, other) {
  return { doc1: one.doc, chain1: one.chain, doc2: other.doc, chain2: other.chain };
}

export function meter(share) {
  return h("span.meter", h("span", { style: { width: percent(Math.min(share, 1)) } }));
}

/** Links that each set one of the route's values. */
export function tabs(route, name, choices) {
  const tab = ([value, label]) => {
    const href = link(route.path, { ...route.values, offset: "", [name]: value });
    return h("a", { href, "aria-current": (route.values[name] ?? "") === value }, label);
  };
  return h("nav.tabs", { "aria-label": `Filter by ${name}` }, choices.map(tab));
}

export function typeTabs(route) {
  const choices = { "": "All", PER: "People", ORG: "Organisations", LOC: "Places" };
  return tabs(route, "type", Object.entries(choices));
}

export function pager(route, next, size) {
  const offset = Number(route.values.offset ?? 0);
  const to = (offset, label) => h("a.button", { href: link(route.path, { ...route.values, offset }) }, label);
  return h("nav.pager", { "aria-label": "Pages" },
    offset > 0 && to(Math.max(offset - size, 0), "Previous"),
    next && to(next, "Next"));
}

/** A chain in its sentence, with where that is from. */
export function passage(chain, ...actions) {
  const writing = { lang: chain.lang, dir: RIGHT_TO_LEFT.has(chain.lang) ? "rtl" : "auto" };
  const pieces = chain.sentence.map(({ text, mention }) => (mention ? h("mark", text) : text));
  return h("article.passage",
    h("header",
      h("span.tag", languageName(chain.lang)),
      chain.date && h("time", { datetime: chain.date }, day(chain.date)),
      h("bdi.source", chain.doc),
      actions),
    chain.title && h("h3", writing, chain.title),
    h("p", writing, pieces));
}

export function notify(...content) {
  const notice = document.getElementById("notice");
  const close = { "aria-label": "Dismiss", onclick: () => notice.replaceChildren() };
  notice.replaceChildren(h("div", content, h("button", close, "✕")));
}
