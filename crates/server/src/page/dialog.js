// Asking the reader something in a modal form.

import { get } from "./api.js";
import { button, fill, h } from "./dom.js";
import { empty, size, who } from "./parts.js";

const TYPING_MS = 150;
const MOST_CHOICES = 6;

/** `submit` takes the form's data. If it throws, the dialog stays open and says why. */
export function ask({ title, hint, fields, action, submit }) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("button.primary", action);
  const onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(new FormData(event.target));
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
      confirm.disabled = false;
    }
  };
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", onclose: () => dialog.remove() },
    h("form", { onsubmit },
      h("h2", { id: "dialog-title" }, title),
      hint && h("p.hint", hint),
      fields,
      problem,
      h("div.buttons", button("", "Cancel", () => dialog.close()), confirm)));
  document.body.append(dialog);
  dialog.showModal();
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
    if (turn !== latest) return;
    found = entities.filter(({ entity }) => entity !== own.entity).slice(0, MOST_CHOICES);
    const row = (entity) => choice("radio", "other", entity.entity, false, who(entity), size(entity));
    fill(list, found.length ? found.map(row) : empty("No other entity has a name like that."));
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
