// The mentions that a reader has ticked on an entity's page. They stay ticked from page to page.

import { keyOf } from "./actions.js";
import { mentionsOf } from "./api.js";
import { askToMove, askToPart } from "./correct.js";
import { button, fill, h } from "./dom.js";
import { counted, number } from "./format.js";
import { notify } from "./notice.js";
import { correctionButton } from "./status.js";

const chosen = new Map();
const bar = h("div.selection", { role: "toolbar", "aria-label": "Selected mentions", hidden: true });
/** The entity on show, and the filters that its mentions are shown by. */
let shown = null;

function choose(mentions, isChosen) {
  for (const mention of mentions) isChosen ? chosen.set(keyOf(mention), mention) : chosen.delete(keyOf(mention));
  showSelection();
}

function clear() {
  chosen.clear();
  showSelection();
}

/** Brings the boxes and the bar in line with what is ticked. */
function showSelection() {
  for (const box of document.querySelectorAll("[data-mention]")) box.checked = chosen.has(box.dataset.mention);
  bar.hidden = !chosen.size;
  if (bar.hidden) return;
  const { entity, filters } = shown;
  const all = () => mentionsOf(entity.entity, filters).then((mentions) => choose(mentions, true), (error) => notify(error.message));
  fill(bar,
    h("strong", `${counted(chosen.size, "mention")} selected`),
    chosen.size < entity.chains && button("", `Select all ${number(entity.chains)}`, all),
    correctionButton(".primary", "Part as someone else…", () => askToPart(entity, [...chosen.values()])),
    correctionButton(".primary", "Move to…", () => askToMove(entity, [...chosen.values()])),
    button("", "Clear", clear));
}

/** A box that selects a mention together with those in the copies of its story. */
export function selectionBox(mention) {
  const onchange = ({ target }) => choose([mention, ...(mention.copies ?? [])], target.checked);
  const key = keyOf(mention);
  return h("input", { type: "checkbox", "aria-label": "Select this mention", "data-mention": key, "data-key": key, onchange });
}

/** To be called when a view has been put on the page; without arguments, for any but an entity's. */
export function selectIn(entity, filters) {
  if (entity?.entity !== shown?.entity?.entity) chosen.clear();
  shown = { entity, filters };
  showSelection();
}

document.body.append(bar);
addEventListener("corrected", clear);
