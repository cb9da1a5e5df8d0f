// The keyboard. A key only ever presses a button that is on the screen.

import { byId, isOnScreen } from "./dom.js";

const [view, query] = ["view", "query"].map(byId);

export const stops = () => [...view.querySelectorAll("[data-stop]")].filter((stop) => stop.checkVisibility());
const currentStop = () => stops().findIndex((stop) => (stop.closest(".passage") ?? stop).contains(document.activeElement));

function move(by) {
  const [all, at] = [stops(), currentStop()];
  const next = at < 0 ? (all.find(isOnScreen) ?? all[0]) : all[at + by];
  next?.focus({ preventScroll: true });
  (next?.closest(".passage") ?? next)?.scrollIntoView({ block: "nearest" });
}

/** One that is out of sight is brought into view instead, for the next press. */
function press(target) {
  if (!target?.checkVisibility()) return;
  if (isOnScreen(target)) target.click();
  else target.scrollIntoView({ block: "center" });
}

/** A key that writes another script stands for the Latin one in its place. */
function latinKey({ key, code }) {
  if (!/^[ -~]+$/.test(key)) return { Period: ".", Slash: "/" }[code] ?? code.match(/^Key(.)$/)?.[1].toLowerCase();
  return key.length === 1 ? key.toLowerCase() : key;
}

function actionFor(event) {
  const [key, { repeat, target }] = [latinKey(event), event];
  if (target === query) return { ArrowDown: () => move(1), Escape: () => view.focus() }[key];
  if (target.matches("input:not([type=checkbox]), select")) return null;
  const shortcut = () => {
    const targets = [...view.querySelectorAll(`[data-shortcut="${key}"]`)];
    press(targets.find(isOnScreen) ?? targets.at(-1));
  };
  return {
    "/": () => (query.focus(), query.select()),
    j: () => move(1),
    k: () => move(-1),
    ...(currentStop() >= 0 && { ArrowDown: () => move(1), ArrowUp: () => move(-1) }),
    ...(!repeat && {
      s: shortcut,
      d: shortcut,
      n: shortcut,
      p: shortcut,
      x: () => press(target.closest(".passage")?.querySelector("[data-mention]")),
      u: () => press(document.querySelector("#notice .undo")),
      ".": () => press(byId("pending")),
    }),
  }[key];
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
