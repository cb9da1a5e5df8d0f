// Telling the reader how a correction is getting on, and what came of it.

import { Conflict, perform } from "./actions.js";
import { button, h } from "./dom.js";
import { notify } from "./notice.js";
import { run } from "./status.js";
import { describe } from "./wording.js";

export function progress(doing = "Saving") {
  return h("span.progress", h("progress", { "aria-label": doing }), `${doing}…`, run.busy && " It waits for the articles that are loading.");
}

/** Shows `href`, or the present view afresh. */
export function showChange(href) {
  if (href && href !== location.hash) history.pushState(null, "", href);
  dispatchEvent(new Event("corrected"));
}

/** A conflict brings the view up to date. Any other failure can be tried again. */
export function reportFailure(error, again) {
  if (!(error instanceof Conflict)) return notify(h("span", error.message), button("", "Try again", again));
  showChange();
  const why = error.later ? ["Nothing was saved, because this has been corrected since you saw it: ", describe(error.later), "."] : error.message;
  notify(h("span", why, " The page now shows how things stand."));
}

/** Runs a change that has no dialog to fail in. */
export async function attempt(change) {
  notify(progress());
  try {
    await change();
  } catch (error) {
    reportFailure(error, () => attempt(change));
  }
}

/**
 * Carries out an action, says so, and offers to undo it while the reader stays on that view.
 * `outcome` takes the moved mentions and gives `{message, href}`, where `href` is the view to show next.
 */
export async function save(action, outcome) {
  const origin = location.hash || "#/";
  const { correction, epoch, moved } = await perform(action);
  const { message, href, isFinal } = outcome(moved);
  const undo = async () => {
    const left = location.hash;
    await perform({ action: "undo", correction, epoch });
    showChange(location.hash === left && origin);
    notify(h("span", "Undone: ", message));
  };
  // The reader may have gone elsewhere during a slow save.
  showChange((location.hash || "#/") === origin && href);
  notify(h("span", message), !isFinal && button(".undo", "Undo", () => attempt(undo)));
}
