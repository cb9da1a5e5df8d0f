// The one message at the foot of the window. It goes with the view that it was about.

import { button, byId, fill, h } from "./dom.js";

let shownAt = null;

export function notify(...content) {
  shownAt = location.hash;
  fill(byId("notice"), h("div", content, button(".close", "✕", dismiss, { "aria-label": "Dismiss" })));
}

export function dismiss() {
  fill(byId("notice"));
}

addEventListener("hashchange", () => location.hash !== shownAt && dismiss());
