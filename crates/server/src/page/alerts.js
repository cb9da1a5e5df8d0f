// The articles that name someone who is watched.

import { get } from "./api.js";
import { askToWatch, toggleWatch } from "./correct.js";
import { button, byId, h } from "./dom.js";
import { number, percent } from "./format.js";
import { empty, heading, pager, sidePanel } from "./parts.js";
import { byline, original, sentence } from "./passage.js";
import { articleHref, entityHref, relink } from "./route.js";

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

function alertRow(alert) {
  const href = articleHref(alert.doc, alert.chain);
  const [before, ...after] = (alert.sentence ?? alert.name).split(alert.name);
  const pieces = [{ text: before }, ...after.flatMap((text) => [{ text: alert.name, mention: true }, { text }])];
  return h("article.passage.alert", { "data-key": `alert ${alert.number}` },
    h("header",
      h("a.name", { href: entityHref(alert.entity, {}) }, h("bdi", alert.watch_name ?? alert.watch)),
      alert.number > seenBefore && h("span.tag.watched", "New"),
      byline(alert),
      h("span.actions",
        h("span.hint", `${percent(alert.score)} sure`),
        h("a.action", { href, "data-stop": true, "data-key": `read ${alert.number}` }, "Read"),
        original(alert.url, "Original"))),
    alert.title && h("h3", { dir: "auto" }, h("a", { href, tabindex: "-1" }, alert.title)),
    sentence(pieces, alert.lang));
}

export async function alerts(route) {
  seenBefore ??= lastSeen();
  const [found, watched] = await Promise.all([
    get("alerts", { ...route.values, limit: PAGE }),
    get("rulings", { kind: "watch", order: "newest", limit: MOST_WATCHED }),
  ]);
  const watchedRow = ({ id, line: { known } }) => h("li",
    h("a.name", { href: relink(route, { watch: id }), "aria-current": id === route.values.watch }, h("bdi", known.name)),
    button(".quiet", "Stop", () => toggleWatch({ known: id, watch: id, name: known.name }, location.hash)));
  const chosen = route.values.watch && (watched.rulings.find(({ id }) => id === route.values.watch)?.line.known.name ?? route.values.watch);
  const otherwise = watched.total ? "No article has named them yet." : "Choose Watch on anyone's page, or watch a name that is not in the news yet.";
  const content = [
    heading("Alerts", "One for each article that names someone you watch.", button(".primary", "Watch a name…", askToWatch, { "data-key": "watch" })),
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
