// How the run is doing, as last heard.

import { get } from "./api.js";
import { button, byId } from "./dom.js";

export const run = { epoch: 0, busy: false, keeps_corrections: true };

export async function readStatus(options) {
  const status = await get("status", {}, options);
  Object.assign(run, status);
  byId("unkept").hidden = status.keeps_corrections;
  byId("sources").hidden = !status.sources.length;
  byId("failing").textContent = status.sources.filter(({ failures }) => failures).length || "";
  return status;
}

/** A button that starts a correction. It is off in a run that would refuse one. */
export function correctionButton(classes, label, act, attributes = {}) {
  return button(classes, label, act, { disabled: !run.keeps_corrections, ...attributes });
}
