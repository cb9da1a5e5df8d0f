// The articles that name someone who is watched.

import { get } from "./api.js";
import { askToWatch, stopWatch } from "./correct.js";
import { byId, h } from "./dom.js";
import { number, percent } from "./format.js";
import { description, empty, heading, pager, sidePanel } from "./parts.js";
import { byline, original, sentence } from "./passage.js";
import { articleHref, entityHref, relink } from "./route.js";
import { correctionButton } from "./status.js";
import { watchedName } from "./wording.js";

const PAGE = 20;
const MOST_WATCHED = 50;

const lastSeen = () => Number(localStorage.getItem("alerts-seen"));
/** What had been seen when the reader came, so that new alerts stay marked during the visit. */
let seenBefore = null;
addEventListener("hashchange", () => (seenBefore = null));

/** Shows on the tab how many alerts the reader has not seen. */
export async function countUnread() {
  const { total } = await get("alerts", { after: lastSeen(), limit: 1 });
  byId("unread").textContent = total > 99 ? "99+" : total || "";
}

function grounds({ reason, name, matched }) {
  const [found, listed] = [name, matched].map((text) => text && ["“", h("bdi", text), "”"]);
  if (reason === "entity") return [found, " is taken to be the same as ", listed ?? "the one that you watch", "."];
  if (reason === "text") return ["The text has the watched name ", listed ?? found, ", though it was not marked as a name there."];
  return [found, matched === name ? " is the watched name." : [" fits the watched name", listed && [" ", listed], "."]];
}

function alertRow(alert) {
  const href = articleHref(alert.doc, alert.chain, alert.name);
  const text = alert.sentence ?? alert.name;
  const [before, ...after] = alert.name ? text.split(alert.name) : [text];
  const pieces = [{ text: before }, ...after.flatMap((rest) => [{ text: alert.name, mention: true }, { text: rest }])];
  const watched = h("bdi", alert.watch_name ?? alert.name);
  return h("article.passage.alert", { "data-key": `alert ${alert.number}` },
    h("header",
      alert.entity ? h("a.name", { href: entityHref(alert.entity, {}) }, watched) : h("span.name", watched),
      alert.number > seenBefore && h("span.tag.watched", "New"),
      byline(alert),
      h("span.actions",
        h("span.hint", `${percent(alert.score)} sure`),
        h("a.action", { href, "data-stop": true, "data-key": `read ${alert.number}` }, "Read"),
        original(alert.url, "Original"))),
    alert.description && h("p", description(alert)),
    alert.title && h("h3", { dir: "auto" }, h("a", { href, tabindex: "-1" }, alert.title)),
    sentence(pieces, alert.lang),
    h("p.beside", h("span", grounds(alert))));
}

export async function alerts(route) {
  seenBefore ??= lastSeen();
  const [found, watched] = await Promise.all([
    get("alerts", { ...route.values, limit: PAGE }),
    get("rulings", { kind: "watch", order: "newest", limit: MOST_WATCHED }),
  ]);
  const watchedRow = (watch) => h("li",
    h("a.name", { href: relink(route, { watch: watch.id }), "aria-current": watch.id === route.values.watch }, h("bdi", watchedName(watch))),
    correctionButton(".quiet", "Stop", () => stopWatch(watch.id, watchedName(watch), watched.epoch)));
  const only = watched.rulings.find(({ id }) => id === route.values.watch);
  const chosen = route.values.watch && (only ? watchedName(only) : found.alerts[0]?.watch_name ?? "one watch");
  const otherwise = watched.total ? "No article has named them yet." : "Choose Watch on anyone's page, or watch a name that is not in the news yet.";
  const content = [
    heading("Alerts", "One for each article that names someone you watch.", correctionButton(".primary", "Watch a name…", askToWatch, { "data-key": "watch" })),
    chosen && h("div.toolbar", h("a.chip", { href: relink(route, { watch: "" }) }, "Only ", h("bdi", chosen), " ✕")),
    h("div.columns",
      h("aside", sidePanel("Watched",
        watched.total ? h("ul.brief", watched.rulings.map(watchedRow)) : empty("Nobody yet."),
        watched.next && h("p.hint", `And ${number(watched.total - watched.next)} more, under Corrections.`))),
      h("section.panel", { "data-list": true },
        h("h2", "The latest first"),
        found.alerts.length ? found.alerts.map(alertRow) : empty(otherwise),
        pager(route, found, PAGE))),
  ];
  const markSeen = () => {
    if (route.values.watch || route.values.offset) return;
    localStorage.setItem("alerts-seen", found.alerts[0]?.number ?? 0);
    byId("unread").textContent = "";
  };
  return { content, onShown: markSeen };
}
