// Putting a view on the page without costing the reader their place.
//
// An element keeps its focus, its openness and its place on the screen across a redraw by its
// `data-key`. Only the parts marked `data-live` ever change unasked; anything else waits behind a
// button, so the text being read stays where it is.

import { byId, isOnScreen } from "./dom.js";

/** How long after it last moved a pointer counts as aiming at something. */
const AIMING_MS = 3000;

const view = byId("view");
let pointerMoved = -Infinity;
/** What is on show, as it was built: the markup of each live part, and of all the rest. */
let drawn = { parts: new Map(), rest: "" };

addEventListener("pointermove", () => (pointerMoved = performance.now()));

const keyed = (key) => view.querySelector(`[data-key="${CSS.escape(key)}"]`);
const liveParts = (root) => [...root.querySelectorAll("[data-live]")];

function markupOf(content) {
  const copy = content.cloneNode(true);
  const parts = new Map(liveParts(copy).map((part) => [part.dataset.live, part.outerHTML]));
  liveParts(copy).forEach((part) => part.replaceChildren());
  return { parts, rest: copy.outerHTML };
}

function isInUse(part) {
  const selection = getSelection();
  return (!selection.isCollapsed && selection.containsNode(part, true))
    || part.contains(document.activeElement)
    || (part.matches(":hover") && performance.now() - pointerMoved < AIMING_MS);
}

/** Where the reader is: enough to take them back there. */
export function place() {
  const focused = view.contains(document.activeElement) ? document.activeElement : null;
  const anchor = [...view.querySelectorAll("[data-list] [data-key]")].find(isOnScreen);
  return {
    scroll: scrollY,
    anchor: scrollY > 0 && anchor && { key: anchor.dataset.key, top: anchor.getBoundingClientRect().top },
    focus: focused?.dataset.key,
    typed: focused?.type === "search" && { value: focused.value, caret: focused.selectionStart },
    open: [...view.querySelectorAll("details[data-key]")].map((details) => [details.dataset.key, details.open]),
  };
}

/** Shows `content` at a place. Without one, it is at its top, or at its first `.focus` if that is further down. */
export function draw(content, { scroll, anchor, focus, typed, open = [] } = {}) {
  drawn = markupOf(content);
  view.replaceChildren(content);
  for (const [key, isOpen] of open) keyed(key)?.toggleAttribute("open", isOpen);
  scrollTo(0, scroll ?? 0);
  const sought = scroll === undefined && view.querySelector(".focus");
  if (sought && sought.getBoundingClientRect().bottom > innerHeight) sought.scrollIntoView({ block: "center" });
  const anchored = anchor && keyed(anchor.key);
  if (anchored) scrollBy(0, anchored.getBoundingClientRect().top - anchor.top);
  const focused = focus && keyed(focus);
  if (focused || document.activeElement === document.body) (focused || view).focus({ preventScroll: true });
  if (focused && typed) {
    focused.value = typed.value;
    focused.setSelectionRange(typed.caret, typed.caret);
  }
}

/** Updates the live parts that are not in use. Says whether the page is now up to date. */
export function drawLiveParts(content) {
  const fresh = markupOf(content);
  const parts = new Map(liveParts(content).map((part) => [part.dataset.live, part]));
  let isCurrent = fresh.rest === drawn.rest;
  for (const part of liveParts(view)) {
    const name = part.dataset.live;
    if (fresh.parts.get(name) === drawn.parts.get(name)) continue;
    if (isInUse(part) || !parts.has(name)) {
      isCurrent = false;
    } else {
      part.replaceWith(parts.get(name));
      drawn.parts.set(name, fresh.parts.get(name));
    }
  }
  return isCurrent;
}
