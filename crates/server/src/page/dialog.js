// Asking the reader something in a modal form.

import { Conflict } from "./actions.js";
import { get } from "./api.js";
import { button, fill, h } from "./dom.js";
import { notify } from "./notice.js";
import { empty, size, who } from "./parts.js";
import { progress, reportFailure } from "./saving.js";

const TYPING_MS = 150;
const MOST_CHOICES = 6;

/**
 * `read` makes a request of the form's data, or throws what is amiss. `preview` gives what the reader
 * must see before a request can be sent. If `submit` throws, the dialog stays open and says why.
 */
export function ask({ title, hint, fields, label, read, preview, submit }) {
  const [foreseen, problem] = [h("div.preview", { "aria-live": "polite" }), h("p.problem", { role: "alert" })];
  const [confirm, waiting] = [h("button.primary", label), h("div.waiting", { role: "status" })];
  const controls = h("fieldset", fields, foreseen);
  /** The request that is previewed, as JSON. */
  let previewed = null;

  const fail = (error, again) => {
    if (error instanceof Conflict) dialog.close();
    if (dialog.open) problem.textContent = error.message;
    else reportFailure(error, again);
  };
  const request = () => read(new FormData(form));
  const showPreview = async () => {
    let wanted = null;
    try {
      wanted = JSON.stringify(request());
    } catch {
      fill(foreseen);
    }
    if (wanted === previewed) return;
    [previewed, confirm.disabled, problem.textContent] = [wanted, Boolean(wanted), ""];
    fill(waiting, wanted && progress("Working out what would move"));
    if (!wanted) return;
    const [content, error] = await preview(JSON.parse(wanted)).then((shown) => [shown], (failure) => [null, failure]);
    if (wanted !== previewed || !dialog.open) return;
    const [focused, scroll] = [document.activeElement.dataset.key, foreseen.querySelector(".choices")?.scrollTop];
    fill(waiting);
    fill(foreseen, content);
    foreseen.querySelector(".choices")?.scrollTo(0, scroll ?? 0);
    if (focused) foreseen.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
    confirm.disabled = false;
    if (!error) return;
    previewed = null;
    fail(error);
  };
  const send = async (asked) => {
    [controls.disabled, confirm.disabled, problem.textContent] = [true, true, ""];
    if (dialog.open) fill(waiting, progress());
    else notify(progress());
    try {
      await submit(asked);
      dialog.close();
    } catch (error) {
      fill(waiting);
      fail(error, () => send(asked));
    }
    [controls.disabled, confirm.disabled] = [false, false];
  };
  const onsubmit = (event) => {
    event.preventDefault();
    try {
      const asked = request();
      if (preview && JSON.stringify(asked) !== previewed) showPreview();
      else send(asked);
    } catch (error) {
      fail(error);
    }
  };
  const onclose = () => {
    // Closing does not stop a save that is under way.
    if (controls.disabled) notify(progress());
    dialog.remove();
  };
  const form = h("form", { onsubmit, onchange: preview && showPreview },
    h("h2", { id: "dialog-title" }, title),
    hint && h("p.hint", hint),
    controls,
    problem,
    waiting,
    h("div.buttons", button("", "Cancel", () => dialog.close()), confirm));
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", onclose }, form);
  document.body.append(dialog);
  dialog.showModal();
  if (preview) showPreview();
}

export function field(label, name, value, attributes = {}) {
  return h("label.field", h("span", label), h("input", { name, value, dir: "auto", autocomplete: "off", ...attributes }));
}

export function choice(type, name, value, checked, ...label) {
  return h("label.choice", h("input", { type, name, value, checked }), label);
}

/** A search for any entity but `own`. `chosen()` gives the one that the reader picked. */
export function entityPicker(own, query) {
  const list = h("div.choices", { role: "radiogroup", "aria-label": "Entities found" });
  let [found, latest, typing] = [[], 0, null];
  const search = async (q) => {
    const turn = ++latest;
    const { entities } = await get("entities", { q, limit: MOST_CHOICES + 1 });
    if (turn !== latest || list.closest(":disabled")) return;
    found = entities.filter(({ entity }) => entity !== own.entity).slice(0, MOST_CHOICES);
    const row = (entity) => choice("radio", "other", entity.entity, false, who(entity), size(entity));
    fill(list, found.length ? found.map(row) : empty("No other entity has a name like that."));
    list.dispatchEvent(new Event("change", { bubbles: true }));
  };
  const look = (q) => search(q).catch((error) => fill(list, empty(error.message)));
  const oninput = ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => look(target.value), TYPING_MS);
  };
  look(query);
  return {
    fields: [field("Find by name", "q", query, { type: "search", oninput, onfocus: ({ target }) => target.select() }), list],
    chosen() {
      const picked = found.find(({ entity }) => entity === list.querySelector(":checked")?.value);
      if (!picked) throw new Error("Choose one from the list first.");
      return picked;
    },
  };
}
