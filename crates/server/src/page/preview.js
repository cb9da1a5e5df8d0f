// What an action would move, shown before it is saved.

import { keyOf, reference } from "./actions.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { counted, number } from "./format.js";
import { byline, sentence } from "./passage.js";
import { articleHref } from "./route.js";
import { listed } from "./wording.js";

const MOST_QUOTED = 20;
const REACH_LETTERS = 70;

/** "3 mentions", then `fate`, then their spellings. */
export function tally(moved, ...fate) {
  const groups = [...Map.groupBy(moved, ({ name }) => name).values()].sort((one, other) => other.length - one.length);
  const spellings = groups.map((group) => [h("bdi", group[0].name), ` (${number(group.length)})`]);
  return h("p", h("strong", counted(moved.length, "mention")), " ", fate, moved.length > 0 && [": ", listed(spellings)], ".");
}

export function followersOf(moved, chosen) {
  const keys = new Set(chosen.map(keyOf));
  return moved.filter((mention) => !keys.has(keyOf(mention)));
}

function excerpt(article, { chain, name }) {
  const [start, end] = article?.chains.find(({ id }) => id === chain)?.mentions[0] ?? [];
  if (start === undefined) return sentence([{ text: name, mention: true }]);
  const letters = [...article.text];
  const piece = (from, to, mention) => ({ text: letters.slice(Math.max(from, 0), to).join(""), mention });
  return sentence([piece(start - REACH_LETTERS, start), piece(start, end, true), piece(end, end + REACH_LETTERS)], article.lang);
}

/** The mentions that would follow the chosen ones, each with a box that the reader can clear to keep it back. */
export class Followers {
  #staying = new Map();
  #articles = new Map();
  /** All that any preview has shown, so that no row jumps or goes when a box is cleared. */
  #seen = new Map();

  get stay() {
    return [...this.#staying.values()].map(reference);
  }

  async #row(mention, isMoving) {
    const { doc, chain } = mention;
    if (!this.#articles.has(doc)) this.#articles.set(doc, get(`documents/${encodeURIComponent(doc)}`).catch(() => null));
    const [article, key] = [await this.#articles.get(doc), keyOf(mention)];
    const onchange = ({ target }) => (target.checked ? this.#staying.delete(key) : this.#staying.set(key, mention));
    return h("label.choice",
      h("input", { type: "checkbox", "data-key": key, checked: isMoving, disabled: !isMoving && !this.#staying.has(key), onchange }),
      h("div", excerpt(article, mention), article && byline(article), " ", h("a.action", { href: articleHref(doc, chain), target: "_blank" }, "Read")));
  }

  async show(followers) {
    const moving = new Set(followers.map(keyOf));
    for (const mention of followers) if (this.#seen.size < MOST_QUOTED) this.#seen.set(keyOf(mention), mention);
    const rows = await Promise.all([...this.#seen].map(([key, mention]) => this.#row(mention, moving.has(key))));
    const unquoted = followersOf(followers, [...this.#seen.values()]);
    return [
      followers.length ? tally(followers, "will follow, being more like those") : h("p", "No other mention will follow."),
      rows.length > 0 && h("div.choices", { role: "group", "aria-label": "Mentions that follow" }, rows),
      unquoted.length > 0 && h("p.hint", `And ${number(unquoted.length)} more.`),
    ];
  }
}
