// Corrections: what was done when, and what is in force.

import { get, post } from "./api.js";
import { attempt, report } from "./correct.js";
import { button, h } from "./dom.js";
import { counted, moment } from "./format.js";
import { empty, heading, pager, tabs } from "./parts.js";
import { articleHref, entityHref, relink } from "./route.js";

const PAGE = 20;
const MOST_NAMED = 4;
const TYPING_MS = 250;
const KINDS = { same: "Same", different: "Different", known: "Confirmed", ignore: "Ignored" };

const strong = (text) => h("b", h("bdi", text));
const orDeletion = (id, line) => line ?? { id, delete: true };

function listed(items, separator = ", ") {
  const rest = items.length - MOST_NAMED;
  return [items.slice(0, MOST_NAMED).map((item, at) => [at > 0 && separator, item]), rest > 0 && ` and ${rest} more`];
}

function knownChange(before, after) {
  const pins = (after.chains?.length ?? 0) - (before?.chains?.length ?? 0);
  const names = (after.names ?? []).filter((name) => name !== before?.name && !before?.names?.includes(name));
  const details = [
    after.about && after.about !== before?.about && ["described as “", h("bdi", after.about), "”"],
    names.length > 0 && ["also written ", listed(names.map((name) => h("bdi", name)))],
    pins !== 0 && `${counted(Math.abs(pins), "mention")} ${pins > 0 ? "pinned" : "released"}`,
  ].filter(Boolean);
  let verb = before ? "Changed " : "Confirmed ";
  if (Boolean(after.watch) !== Boolean(before?.watch)) verb = after.watch ? "Started watching " : "Stopped watching ";
  else if (before && before.name !== after.name) verb = ["Renamed ", strong(before.name), " to "];
  return [verb, strong(after.name), details.length > 0 && h("small", listed(details, "; "))];
}

/** One line's change, in words. */
function describe({ before, after }) {
  const line = after ?? before;
  if (line.known) return after ? knownChange(before?.known, after.known) : ["Removed the confirmation of ", strong(line.known.name)];
  if (line.ignore) return [after ? "Ignored " : "Stopped ignoring ", listed(line.ignore.map(strong))];
  const names = (line.same ?? line.different).map(({ name, doc }) => strong(name ?? `a mention in ${doc}`));
  return [after ? "Said that " : "Withdrew that ", listed(names, " and "), line.same ? " are the same" : " are different"];
}

function correctionRow({ number, time, changes, state }) {
  const undo = () => attempt(async () => {
    await post(changes.map(({ id, before }) => orDeletion(id, before)));
    const [verb, subject] = describe(changes[0]);
    report(["Taken back: ", verb, subject, "."], { undoing: changes.map(({ id, after }) => orDeletion(id, after)) });
  });
  return h("li.correction", { "data-key": `correction ${number}` },
    h("time", { datetime: time }, moment(time)),
    h("div", changes.slice(0, MOST_NAMED).map((change) => h("p", describe(change))),
      changes.length > MOST_NAMED && h("small", `and ${counted(changes.length - MOST_NAMED, "more change")}`)),
    state === "current"
      ? button("", "Undo", undo, { "data-stop": true })
      : h("span.hint", state === "undone" ? "Undone" : "Changed since"));
}

function ruledMention({ doc, chain, entity, name, entity_name: entityName, stale }) {
  if (!entity) return h("span", h("bdi", name ?? "A mention"), h("small", stale ? "no longer in its article" : "its article is not here"));
  return h("span", h("a.name", { href: entityHref(entity, {}) }, h("bdi", entityName)),
    h("small", h("a.action", { href: articleHref(doc, chain) }, name === entityName ? "in this article" : ["as ", h("bdi", name)])));
}

export function rulingRow({ id, kind, line, chains, time, stale, overridden, entity }) {
  const withdraw = () => attempt(async () => {
    await post([{ id, delete: true }]);
    report([describe({ before: line }), "."], { undoing: [line] });
  });
  const name = line.known && h("bdi", line.known.name);
  const subject = {
    known: () => h("p", entity ? h("a.name", { href: entityHref(entity, {}) }, name) : h("b", name),
      line.known.watch && h("span.tag.watched", "Watched"),
      h("small", [line.known.about, entity ? `${counted(chains.length, "mention")} pinned` : "not in any article yet"].filter(Boolean).join(" · "))),
    ignore: () => h("p", listed(line.ignore.map(strong))),
  }[kind]?.() ?? h("div.ruled", chains.slice(0, MOST_NAMED).map(ruledMention));
  return h("li.correction", { "data-key": `ruling ${id}` },
    h("div.when", h("span.tag", { title: id }, KINDS[kind]), time && h("time", { datetime: time }, moment(time))),
    h("div", subject,
      overridden && h("p.problem", "Overridden: another correction says otherwise, and wins."),
      stale && h("p.problem", "Stale: an article was edited, and no longer has the name that this was about.")),
    button("", "Withdraw", withdraw, { "data-stop": true }));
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
  const rows = show ? found.rulings.map(rulingRow) : found.corrections.map(correctionRow);
  const otherwise = q ? "No correction has that name in it." : "Nothing has been corrected yet. Start from anyone's page, or from Review.";
  return h("div.narrow",
    heading("Corrections", "They hold for later articles too, until you take them back."),
    h("div.toolbar", tabs({ path: "corrections", values: { q, show } }, "show", "View", { "": "History", rulings: "In force" }), searchBox(route)),
    h("section.panel", { "data-list": true }, rows.length ? h("ul.rows", rows) : empty(otherwise), pager(route, found, PAGE)));
}
