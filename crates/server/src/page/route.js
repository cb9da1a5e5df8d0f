// The page's addresses: `#/path?values`.

import { queryOf } from "./api.js";

export function currentRoute() {
  const [path, values] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, values: Object.fromEntries(new URLSearchParams(values)) };
}

export const link = (path, values = {}) => `#/${path}${queryOf(values)}`;

/** The same view with other values, from its first page. */
export const relink = (route, changes) => link(route.path, { ...route.values, offset: "", ...changes });

/** The filters that follow a reader from view to view. */
export function scope() {
  const { days, since, until, source, lang, text } = currentRoute().values;
  return { days, since, until, source, lang, text };
}

export const entityHref = (id, values = scope()) => link(`entity/${id}`, values);

/** It opens at a mention, or else at some `words`. */
export const articleHref = (doc, chain, words) => link("article", { doc, at: chain, words: !chain && words, ...scope() });

export function explainHref(one, other) {
  return link("explain", { doc1: one.doc, chain1: one.chain, doc2: other.doc, chain2: other.chain, ...scope() });
}

export function go(href) {
  location.hash = href;
}
