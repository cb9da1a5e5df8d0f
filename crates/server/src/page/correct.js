// The dialogs that correct an entity, and the notice that offers to undo a correction.

import { post } from "./api.js";
import { ask, choice, entityPicker, field } from "./dialog.js";
import { button, h } from "./dom.js";
import { counted, readable } from "./format.js";
import * as known from "./known.js";
import { notify } from "./notice.js";
import { fullName } from "./parts.js";
import { entityHref, link } from "./route.js";

const quoted = (text) => ["“", h("bdi", text), "”"];
const named = (entity) => quoted(readable(entity));
const aboutField = (value) => field("Who or what it is (optional)", "about", value, { placeholder: "energy minister, Tarsimar" });
const followChoice = () => choice("checkbox", "follow", "yes", false, "Also take the other mentions that are more like these");

/** Shows `href`, or the present view afresh. */
function showChange(href) {
  if (href && href !== location.hash) history.pushState(null, "", href);
  dispatchEvent(new Event("corrected"));
}

/** Says what was done, and offers to take it back for as long as the reader stays on that view. */
export function report(message, { undoing }, href, origin = location.hash || link("")) {
  const undo = async () => {
    notify("Undoing…");
    await post(undoing);
    showChange(origin);
    notify(h("span", "Undone: ", message));
  };
  showChange(href);
  notify(h("span", message), button(".undo", "Undo", () => attempt(undo)));
}

/** Runs a change that has no dialog to fail in. */
export async function attempt(change) {
  try {
    await change();
  } catch (error) {
    notify(h("span", `That was not saved. ${error.message}`), button("", "Try again", () => attempt(change)));
  }
}

function givenName(form) {
  const name = form.get("name").trim();
  if (!name) throw new Error("Give it a name.");
  return name;
}

const pageOf = ({ entity }) => entity && entityHref(entity);

export function toggleWatch(entity, href) {
  const watch = !entity.known || entity.watch !== entity.known;
  return attempt(async () => {
    const done = await known.setWatch(entity, watch);
    report([watch ? "Watching " : "No longer watching ", named(entity), "."], done, href ?? pageOf(done));
  });
}

export function askToWatch() {
  ask({
    title: "Watch a name",
    hint: "You get an alert for each article that names them, in any language, from the past too.",
    fields: [
      field("Name", "name", "", { required: true }),
      h("div.pair", choice("radio", "type", "PER", true, "A person"), choice("radio", "type", "ORG", false, "An organisation")),
      field("Other spellings, with semicolons between (optional)", "names"),
      aboutField(),
    ],
    action: "Watch",
    async submit(form) {
      const names = form.get("names").split(/[;؛]/).map((name) => name.trim()).filter(Boolean);
      const [name, about] = [givenName(form), form.get("about").trim() || undefined];
      report(["Watching ", quoted(name), "."], await known.watchName({ type: form.get("type"), name, names, about }));
    },
  });
}

export function askToRename(entity, about) {
  ask({
    title: "Rename",
    hint: "The name stays, whatever later articles write. A description helps to tell namesakes apart.",
    fields: [field("Name", "name", readable(entity), { required: true, onfocus: ({ target }) => target.select() }), aboutField(about)],
    action: "Save",
    async submit(form) {
      const name = givenName(form);
      const done = await known.rename(entity, name, form.get("about").trim());
      report(["Renamed ", named(entity), " to ", quoted(name), "."], done, pageOf(done));
    },
  });
}

/** Of two names, the one that the reader chose earlier, can read, or sees more often. */
export async function join(one, other, stay) {
  const merit = (entity) => [Boolean(entity.known), !entity.latin, entity.chains];
  const [ours, theirs] = [merit(one), merit(other)];
  const deciding = ours.findIndex((value, at) => value !== theirs[at]);
  const [kept, joined] = theirs[deciding] > ours[deciding] ? [other, one] : [one, other];
  const done = await known.join(kept, joined);
  report(["Joined ", named(joined), " with ", named(kept), "."], done, stay ? null : pageOf(done));
}

export function askToJoin(entity) {
  const picker = entityPicker(entity, entity.name);
  ask({
    title: ["Join ", named(entity), " with…"],
    hint: "The two become one, with all their mentions, past and future.",
    fields: picker.fields,
    action: "Join",
    submit: () => join(entity, picker.chosen()),
  });
}

export async function part(entity, chosen, details, stay) {
  const done = await known.part(entity, chosen, details);
  const message = [`Parted ${counted(chosen.length, "mention")} from `, named(entity), " as ", quoted(details.name), "."];
  report(message, done, stay ? null : entityHref(done.entity, {}));
}

export function askToPart(entity, chosen, stay) {
  const [commonest] = [...Map.groupBy(chosen, ({ name }) => name).values()].sort((one, other) => other.length - one.length);
  ask({
    title: `Part ${counted(chosen.length, "mention")} as someone else`,
    hint: ["They leave ", named(entity), " for good. Later articles go to whichever of the two they fit."],
    fields: [field("Name", "name", commonest[0].name, { required: true }), aboutField(), followChoice()],
    action: "Part",
    submit: (form) => part(entity, chosen, { name: givenName(form), about: form.get("about").trim(), follow: form.has("follow") }, stay),
  });
}

export function askToMove(entity, chosen) {
  const picker = entityPicker(entity, chosen[0].name);
  ask({
    title: `Move ${counted(chosen.length, "mention")} to…`,
    fields: [picker.fields, followChoice()],
    action: "Move",
    async submit(form) {
      const target = picker.chosen();
      if (chosen.length === (await known.mentionsOf(entity.entity)).length) return join(target, entity);
      const done = await known.move(entity, chosen, target, form.has("follow"));
      report([`Moved ${counted(chosen.length, "mention")} to `, named(target), "."], done, pageOf(done));
    },
  });
}

export function askToIgnore(entity) {
  const latin = new Map(Object.entries(entity.latin_names));
  const spellings = [...new Set(entity.names.map(({ name }) => name))].map((name) => ({ name, latin: latin.get(name) }));
  ask({
    title: ["Ignore ", named(entity)],
    hint: "For a byline, a masthead or a word that is no name. These spellings are left out of every article, whoever they mean there.",
    fields: h("div.choices", spellings.map((spelling) => choice("checkbox", "name", spelling.name, true, h("span", fullName(spelling))))),
    action: "Ignore",
    async submit(form) {
      const names = form.getAll("name");
      if (!names.length) throw new Error("Tick at least one spelling.");
      // Its id ends with it, so an undo has to find it by name.
      report(["Ignoring ", named(entity), "."], await known.ignore(entity, names), link(""), link("search", { q: entity.name }));
    },
  });
}
