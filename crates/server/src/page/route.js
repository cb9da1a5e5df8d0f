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
  const { since, until, source, lang } = currentRoute().values;
  return { since, until, source, lang };
}

export const entityHref = (id, values = scope()) => link(`entity/${id}`, values);
export const articleHref = (doc, chain) => link("article", { doc, at: chain });

export function explainHref(one, other) {
  return link("explain", { doc1: one.doc, chain1: one.chain, doc2: other.doc, chain2: other.chain });
}

export function go(href) {
  location.hash = href;
}
