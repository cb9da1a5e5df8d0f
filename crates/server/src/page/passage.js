// A mention in its sentence, with the article that it is from.

import { h } from "./dom.js";
import { counted, day, languageName, number } from "./format.js";
import { entityLink } from "./parts.js";
import { articleHref } from "./route.js";

/** The server gives no more than this. */
const MOST_SENTENCES = 50;
const RIGHT_TO_LEFT = new Set(["ar", "he", "fa", "ur", "ps", "yi", "ckb", "sd", "ug", "dv"]);

/** The attributes of text in that language. */
export const writing = (lang) => ({ lang, dir: RIGHT_TO_LEFT.has(lang) ? "rtl" : "auto" });

/** A link to an article's own site. Any other scheme than these could run a script. */
export function original(url, label) {
  const parsed = URL.canParse(url) && new URL(url);
  if (!["http:", "https:"].includes(parsed.protocol)) return null;
  const attributes = { href: parsed.href, target: "_blank", rel: "noopener noreferrer", title: parsed.host };
  return h("a.action.outward", attributes, label ?? `Original at ${parsed.host}`, " ↗");
}

export function byline({ source, date, lang }) {
  return h("span.byline",
    source && h("bdi.outlet", source),
    date ? h("time", { datetime: date }, day(date)) : h("span", "No date"),
    lang && h("span", languageName(lang)));
}

export function sentence(pieces, lang) {
  return h("p.quote", writing(lang), pieces.map(({ text, mention }) => (mention ? h("mark", text) : text)));
}

export function copyRow(copy) {
  return h("li", h("a", { href: articleHref(copy.doc, copy.chain) }, byline(copy)), original(copy.url, "Original"));
}

function folded(key, summary, content) {
  return h("details.folded", { "data-key": key }, h("summary", summary), content);
}

/** `leading` and `actions` go at the two ends of the first line. */
export function passage(mention, { leading, actions } = {}) {
  const { doc, chain, lang, title, other_sentences: others, copies = [], copy_count: copyCount, beside = [] } = mention;
  const href = articleHref(doc, chain);
  const atLeast = others.length >= MOST_SENTENCES ? "At least " : "";
  return h("article.passage", { "data-key": `${doc} ${chain}` },
    h("header", leading, byline(mention), h("span.actions",
      actions, h("a.action", { href, "data-stop": true, "data-key": `read ${doc} ${chain}` }, "Read"), original(mention.url, "Original"))),
    title && h("h3", writing(lang), h("a", { href, tabindex: "-1" }, title)),
    sentence(mention.sentence, lang),
    (mention.latin || beside.length > 0) && h("p.beside",
      mention.latin && h("span", "Reads as ", h("i", mention.latin)),
      beside.length > 0 && h("span", "With ", beside.map((other, at) => [at > 0 && ", ", entityLink(other)]))),
    others.length > 0 && folded(`more ${doc} ${chain}`, `${atLeast}${counted(others.length, "more sentence")} in this article`,
      others.map((pieces) => sentence(pieces, lang))),
    copies.length > 0 && folded(`copies ${doc} ${chain}`, `${counted(copyCount, "copy", "copies")} of this story`,
      [h("ul.brief", copies.map(copyRow)), copyCount > copies.length && h("p.hint", `And ${number(copyCount - copies.length)} more.`)]));
}
