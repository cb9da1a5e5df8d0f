// Choosing the view for an address, and keeping it up to date.

import { alerts, countUnread } from "./alerts.js";
import { forgetLatestDay, forgetToken } from "./api.js";
import { article } from "./article.js";
import { button, byId, h } from "./dom.js";
import { entity } from "./entity.js";
import { explain } from "./explain.js";
import { corrections } from "./history.js";
import { stops } from "./keys.js";
import { front, list, results } from "./lists.js";
import { heading } from "./parts.js";
import { review } from "./review.js";
import { currentRoute, go, link, scope } from "./route.js";
import { draw, drawLiveParts, place } from "./screen.js";
import { selectIn } from "./selection.js";
import { sources } from "./sources.js";
import { readStatus } from "./status.js";

/**
 * A view gives its content, or `{content, title, subject, isStill, isWaiting, isEarly, onShown}`. A still
 * view never follows the feed, and a waiting one is drawn again unasked: at each new epoch, or at each
 * poll while it is early. `subject` is the entity that it is about.
 */
const VIEWS = { search: results, list, entity, article, explain, review, alerts, sources, corrections, rulings: corrections };
const POLL_MS = 1500;
const POLL_PATIENCE_MS = 10_000;
const TYPING_MS = 120;

const [view, query, live, pending] = ["view", "query", "live", "pending"].map(byId);
/** Where the reader left each entry of the browser's history. */
const places = new Map();
let shown = {};
/** Counts the times that a view was asked for, so that a slow answer cannot replace a later one. */
let turn = 0;
let isOffline = false;

function failure(error) {
  const isMissing = error.status === 404;
  const advice = isMissing ? " It may have been deleted or ignored, or have expired." : "";
  const content = h("div.narrow",
    heading(isMissing ? "That is not here" : "That did not load", error.message + advice),
    h("div.buttons",
      isMissing ? button(".primary", "Search by name", () => query.focus()) : button(".primary", "Try again", () => show(place)),
      h("a.button", { href: link("") }, "Go to the front page")));
  return { content, error };
}

async function build(route) {
  forgetLatestDay();
  const name = route.path.split("/")[0];
  const built = await (Object.hasOwn(VIEWS, name) ? VIEWS[name] : front)(route).catch(failure);
  const { content, ...rest } = built.content ? built : { content: built };
  return { content: h("div", content), route, ...rest };
}

function showStatus() {
  const status = isOffline ? "Offline" : pending.hidden ? "Live" : "Paused";
  if (live.textContent !== status) live.textContent = live.dataset.status = status;
  live.title = { Offline: "coreflow does not answer. Trying again.", Paused: "Updates are waiting.", Live: "" }[status];
}

/** Draws the present address. `where` gives the place to show it at, once it has been built. */
async function show(where) {
  const own = ++turn;
  view.ariaBusy = "true";
  const built = await build(currentRoute());
  if (own !== turn) return;
  if (!history.state) history.replaceState(Math.random(), "");
  draw(built.content, where(built));
  shown = { ...built, entry: history.state, hash: location.hash };
  if (!built.subject) selectIn();
  built.onShown?.();
  document.title = `${built.title ?? view.querySelector("h1").textContent} · coreflow`;
  for (const tab of document.querySelectorAll(".masthead nav a")) {
    tab.ariaCurrent = tab.hash.split("?")[0] === link(built.route.path) ? "page" : null;
  }
  byId("now").href = link("", scope());
  if (document.activeElement !== query) query.value = built.route.path === "search" ? built.route.values.q ?? "" : "";
  [view.ariaBusy, pending.hidden] = [null, true];
  showStatus();
}

/** Back and Forward return to where the reader was. A filter keeps the place, and a pager goes to the list's top. */
function navigate() {
  const before = shown.route;
  places.set(shown.entry, place());
  return show(({ route }) => {
    if (places.has(history.state) && history.state !== shown.entry) return places.get(history.state);
    if (route.path !== before?.path || route.path === "article") return {};
    // Taken now, since the reader may have typed on while the view was fetched.
    const left = place();
    const top = (view.querySelector("[data-list]")?.getBoundingClientRect().top ?? -scrollY) + scrollY;
    const isPaged = route.values.offset !== before.values.offset;
    return { ...left, anchor: null, ...(isPaged && { scroll: Math.min(left.scroll, Math.max(top - 80, 0)), focus: null }) };
  });
}

/** Brings in what the feed has changed. Says whether there is nothing left to try again. */
async function refresh() {
  if (view.ariaBusy) return false;
  if (shown.error || shown.isWaiting) return show(place).then(() => true);
  if (shown.isStill) return true;
  const own = turn;
  const built = await build(shown.route);
  if (own !== turn || (built.error && built.error.status !== 404)) return false;
  pending.hidden = drawLiveParts(built.content);
  if (built.error) pending.textContent = "This is no longer in the feed";
  else if (built.subject !== shown.subject) pending.textContent = `Now joined to ${built.title} · Show`;
  else if (built.title !== shown.title) pending.textContent = `Now called ${built.title} · Show`;
  else pending.textContent = "Show updates";
  // A part that was in use is drawn as soon as it is free.
  return pending.hidden || !view.querySelector(".thirds");
}

async function poll(seen) {
  if (!document.hidden) {
    try {
      const { epoch } = await readStatus({ signal: AbortSignal.timeout(POLL_PATIENCE_MS) });
      isOffline = false;
      if (epoch !== seen || shown.isEarly) {
        await countUnread();
        if (await refresh()) seen = epoch;
      }
    } catch {
      [isOffline, seen] = [true, null];
    }
    showStatus();
  }
  setTimeout(poll, POLL_MS, seen);
}

/** The results for what has been typed, under the filters in force. */
function searchHref() {
  const [q, { path, values }] = [query.value.trim(), currentRoute()];
  const type = ["", "search", "list"].includes(path.split("/")[0]) && values.type;
  return link(q ? "search" : "", { q, type, ...scope() });
}

function search() {
  if (currentRoute().path === "search") location.replace(searchHref());
  else go(searchHref());
}

function setTheme(theme) {
  if (!theme) return;
  document.documentElement.style.colorScheme = theme;
  localStorage.setItem("theme", theme);
}

let typing;
query.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_MS);
};
byId("search").onsubmit = (event) => {
  event.preventDefault();
  clearTimeout(typing);
  const isShown = shown.route?.path === "search" && shown.route.values.q === query.value.trim();
  if (!isShown || !stops().length) return search();
  query.blur();
  stops()[0].click();
};
byId("theme").onclick = () => {
  const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const now = localStorage.getItem("theme") ?? (isDark ? "dark" : "light");
  setTheme(now === "dark" ? "light" : "dark");
};
byId("lock").onclick = forgetToken;
pending.onclick = () => show(place);
addEventListener("hashchange", navigate);
addEventListener("corrected", () => (location.hash === shown.hash ? show(place) : navigate()));

history.scrollRestoration = "manual";
setTheme(localStorage.getItem("theme"));
// The first view says so itself if the server does not answer.
await readStatus().catch(() => {});
await navigate();
poll(null);
