// Corrections: what was done when, and what is in force.

import { persist } from "./actions.js";
import { get, remove } from "./api.js";
import { h } from "./dom.js";
import { counted, moment } from "./format.js";
import { notify } from "./notice.js";
import { empty, heading, pager, tabs } from "./parts.js";
import { articleHref, entityHref, link, relink } from "./route.js";
import { attempt, save, showChange } from "./saving.js";
import { correctionButton } from "./status.js";
import { MOST_NAMED, describe, describeChange, listed, strong, watchedName } from "./wording.js";

const PAGE = 20;
const TYPING_MS = 250;
const KINDS = { same: "Same", different: "Different", known: "Known", watch: "Watched", label: "Renamed", ignore: "Ignored", join: "Joined", move: "Moved" };

function correctionRow(entry, epoch) {
  const { correction, time, state } = entry;
  const undo = () => attempt(() => save({ action: "undo", correction, epoch }, () => ({ message: ["Taken back: ", describe(entry), "."] })));
  return h("li.correction", { "data-key": correction },
    h("time", { datetime: time }, moment(time)),
    h("p", describe(entry)),
    state === "current"
      ? correctionButton("", "Undo", undo, { "data-stop": true })
      : h("span.hint", state === "undone" ? "Undone" : "Changed since"));
}

function ruledMention({ doc, chain, entity, name, entity_name: entityName, stale }) {
  if (!entity) return h("span", h("bdi", name ?? "A mention"), h("small", stale ? "no longer in its article" : "its article is not here"));
  return h("span", h("a.name", { href: entityHref(entity, {}) }, h("bdi", entityName)),
    h("small", h("a.action", { href: articleHref(doc, chain) }, name === entityName ? "in this article" : ["as ", h("bdi", name)])));
}

export function rulingRow(ruling) {
  const { id, kind, line, chains, time, stale, overridden, entity } = ruling;
  const withdraw = () => attempt(async () => {
    await persist(() => remove(id));
    showChange();
    notify(h("span", describeChange({ before: line }), "."), h("a", { href: link("corrections") }, "History"));
  });
  const called = (name) => (entity ? h("a.name", { href: entityHref(entity, {}) }, h("bdi", name)) : strong(name));
  const ruled = (shown) => h("div.ruled", shown.slice(0, MOST_NAMED).map(ruledMention));
  const subject = {
    known: () => h("p", called(line.known.name),
      line.known.watch && h("span.tag.watched", "Watched"),
      h("small", [line.known.about, entity ? `${counted(chains.length, "mention")} pinned` : "not in any article yet"].filter(Boolean).join(" · "))),
    watch: () => h("p", called(watchedName(ruling))),
    label: () => h("p", called(line.label.name)),
    ignore: () => h("p", listed(line.ignore.map(strong))),
    join: () => ruled([...new Map(chains.map((chain) => [chain.name, chain])).values()]),
    move: () => [h("p", describeChange({ after: line })), ruled(chains.slice(0, line.move.chains.length))],
  }[kind]?.() ?? ruled(chains);
  return h("li.correction", { "data-key": `ruling ${id}` },
    h("div.when", h("span.tag", line.move && !line.move.to ? "Parted" : KINDS[kind]), time && h("time", { datetime: time }, moment(time))),
    h("div", subject,
      overridden && h("p.problem", "Overridden: another correction says otherwise, and wins."),
      stale && h("p.problem", "Stale: an article was edited, and no longer has the name that this was about.")),
    correctionButton("", "Withdraw", withdraw, { "data-stop": true }));
}

function searchBox(route) {
  let typing;
  const oninput = ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => location.replace(relink(route, { q: target.value })), TYPING_MS);
  };
  const label = "Search the corrections";
  return h("input", { type: "search", value: route.values.q, placeholder: label, "aria-label": label, "data-key": "corrections", oninput });
}

export async function corrections(route) {
  const { show = route.path === "rulings" ? "rulings" : "", q, offset } = route.values;
  const found = await get(show ? "rulings" : "corrections", { q, offset, order: "newest", limit: PAGE });
  const rows = show ? found.rulings.map(rulingRow) : found.corrections.map((entry) => correctionRow(entry, found.epoch));
  const otherwise = q ? "No correction has that name in it." : "Nothing has been corrected yet. Start from anyone's page, or from Review.";
  return h("div.narrow",
    heading("Corrections", "They hold for later articles too, until you take them back."),
    h("div.toolbar", tabs({ path: "corrections", values: { q, show } }, "show", "View", { "": "History", rulings: "In force" }), searchBox(route)),
    h("section.panel", { "data-list": true }, rows.length ? h("ul.rows", rows) : empty(otherwise), pager(route, found, PAGE)));
}
