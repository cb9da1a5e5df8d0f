// Routing, live updates and the keyboard.

import { follow } from "./api.js";
import { entity } from "./entity.js";
import { explain } from "./explain.js";
import { front, results } from "./lists.js";
import { empty, h, link, panel } from "./parts.js";
import { review, rulings } from "./review.js";

const VIEWS = { search: results, entity, explain, review, rulings };
const REFRESH_MS = 1500;
const TYPING_MS = 120;

const [view, query, live] = ["view", "query", "live"].map((id) => document.getElementById(id));
let latest = 0;
let isStale = false;

function currentRoute() {
  const [path, values] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, values: Object.fromEntries(new URLSearchParams(values)) };
}

const stops = () => [...view.querySelectorAll("[data-stop]")];
const currentStop = () => stops().findIndex((stop) => stop.contains(document.activeElement));

/** Puts in new content, and the focus back on the same item, or on the one that took its place. */
function refresh(content) {
  if (content.isEqualNode(view.firstChild)) return;
  const [focused, at] = [document.activeElement, currentStop()];
  const hadFocus = focused !== view && view.contains(focused);
  const key = stops()[at]?.dataset.stop;
  view.replaceChildren(content);
  if (!hadFocus) return;
  const alike = [...view.querySelectorAll("a, button")].find((other) => other.isEqualNode(focused));
  const heir = at < 0 ? alike : (stops().find((stop) => stop.dataset.stop === key) ?? stops()[at]);
  (heir ?? view).focus({ preventScroll: true });
}

async function render(isNavigation) {
  const [turn, route] = [++latest, currentRoute()];
  const name = route.path.split("/")[0];
  const build = Object.hasOwn(VIEWS, name) ? VIEWS[name] : front;
  const failed = (error) => [h("h1", "Nothing to show"), panel("Cause", empty(error.message))];
  const content = h("div", await build(route).catch(failed));
  if (turn !== latest) return;
  document.title = `${content.querySelector("h1").textContent} · coreflow`;
  if (!isNavigation && view.dataset.route === location.hash) return refresh(content);

  view.dataset.route = location.hash;
  view.replaceChildren(content);
  for (const tab of document.querySelectorAll(".masthead nav a")) {
    tab.ariaCurrent = tab.hash === link(name) ? "page" : null;
  }
  if (document.activeElement !== query) {
    query.value = route.values.q ?? "";
    view.focus({ preventScroll: true });
  }
  scrollTo(0, 0);
}

function search() {
  const q = query.value.trim();
  const target = q ? link("search", { q }) : link("");
  if (currentRoute().path === "search") location.replace(target);
  else location.hash = target;
}

function move(by) {
  const all = stops();
  all[Math.min(Math.max(currentStop() + by, 0), all.length - 1)]?.focus();
}

function press(key) {
  const doubt = document.activeElement.closest(".doubt");
  const scope = key === "u" ? document : (doubt ?? view.querySelector(".outcome"));
  scope?.querySelector(`[data-key="${key}"]`)?.click();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const actions = event.target.matches("input")
    ? event.target === query && { ArrowDown: () => move(1), Escape: () => view.focus() }
    : {
        "/": () => (query.focus(), query.select()),
        j: () => move(1),
        k: () => move(-1),
        ...(currentStop() >= 0 && { ArrowDown: () => move(1), ArrowUp: () => move(-1) }),
        ...(!event.repeat && { s: () => press("s"), d: () => press("d"), u: () => press("u") }),
      };
  if (actions[event.key]) {
    event.preventDefault();
    actions[event.key]();
  }
}

function setTheme(theme) {
  if (!theme) return;
  document.documentElement.style.colorScheme = theme;
  localStorage.setItem("theme", theme);
}

/** The queue holds still under a reviewer's hand, and so does text that is being selected. */
async function keepFresh() {
  const holds = document.hidden || view.querySelector(".doubt") || !getSelection().isCollapsed;
  if (isStale && !holds) {
    isStale = false;
    await render(false);
  }
  setTimeout(keepFresh, REFRESH_MS);
}

function showLive(isLive) {
  live.textContent = isLive ? "Live" : "Offline";
  live.classList.toggle("on", isLive);
  isStale = isLive;
}

let typing;
query.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_MS);
};
document.getElementById("search").onsubmit = (event) => {
  event.preventDefault();
  const isShown = view.dataset.route === link("search", { q: query.value.trim() });
  if (!isShown || !stops().length) return search();
  query.blur();
  stops()[0].click();
};
document.getElementById("theme").onclick = () => {
  const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const now = localStorage.getItem("theme") ?? (isDark ? "dark" : "light");
  setTheme(now === "dark" ? "light" : "dark");
};
addEventListener("keydown", onKey);
addEventListener("hashchange", () => render(true));
addEventListener("ruled", () => render(false));

setTheme(localStorage.getItem("theme"));
follow(() => showLive(true), () => showLive(false));
await render(true);
keepFresh();
