// The corrections that a reader can make. Each takes entities as a view showed them, with that view's `epoch`.

import { isUnanswered, preview, reference } from "./actions.js";
import { ask, choice, entityPicker, field } from "./dialog.js";
import { h } from "./dom.js";
import { counted, number, readable } from "./format.js";
import { fullName } from "./parts.js";
import { Followers, followersOf, tally } from "./preview.js";
import { entityHref, link } from "./route.js";
import { attempt, save } from "./saving.js";

const quoted = (text) => ["“", h("bdi", text), "”"];
const named = (entity) => quoted(readable(entity));
const on = ({ entity, epoch }, action) => ({ action, entity, epoch });

/** A dialog for one action. `foresee` puts the mentions that it would move in words. */
function askToSave({ foresee, outcome, ...dialog }) {
  ask({
    ...dialog,
    preview: foresee && (async (action) => foresee(await preview(action), action)),
    submit: (action) => save(action, (moved) => outcome(moved, action)),
  });
}

function givenName(form) {
  const name = form.get("name").trim();
  if (!name) throw new Error("Give it a name.");
  return name;
}

export function toggleWatch(entity) {
  const [action, words] = entity.watch ? ["unwatch", "No longer watching "] : ["watch", "Watching "];
  return attempt(() => save(on(entity, action), () => ({ message: [words, named(entity), "."] })));
}

export function stopWatch(watch, name, epoch) {
  return attempt(() => save({ action: "unwatch", watch, epoch }, () => ({ message: ["No longer watching ", quoted(name), "."] })));
}

export function askToWatch() {
  askToSave({
    title: "Watch a name",
    hint: "You get an alert for each article that names them, in any language, from the past too. Watching changes nothing else.",
    fields: [
      field("Name", "name", "", { required: true }),
      h("div.pair", choice("radio", "type", "PER", true, "A person"), choice("radio", "type", "ORG", false, "An organisation")),
      field("Other spellings, with semicolons between (optional)", "names"),
      field("Country, to tell namesakes apart (optional)", "country"),
    ],
    label: "Watch",
    read: (form) => ({
      action: "watch",
      type: form.get("type"),
      name: givenName(form),
      names: form.get("names").split(/[;؛]/).map((name) => name.trim()).filter(Boolean),
      country: form.get("country").trim() || undefined,
    }),
    // The same watch may have been there already, and an undo would end a colleague's.
    outcome: (_, { name }) => ({ message: ["Watching ", quoted(name), "."], isFinal: true }),
  });
}

export function askToRename(entity) {
  askToSave({
    title: "Rename",
    hint: "The name stays, whatever later articles write. No mention moves.",
    fields: field("Name", "name", readable(entity), { required: true, onfocus: ({ target }) => target.select() }),
    label: "Save",
    read: (form) => ({ ...on(entity, "rename"), name: givenName(form) }),
    outcome: (_, { name }) => ({ message: ["Renamed ", named(entity), " to ", quoted(name), "."] }),
  });
}

/** That two mentions are rightly together, or rightly apart. */
export function confirm(mentions, same, epoch) {
  const [one, other] = mentions.map(named);
  const message = ["Confirmed that ", one, same ? " is " : " is not ", other, "."];
  return save({ action: "confirm", chains: mentions.map(reference), same, epoch }, () => ({ message }));
}

const joining = (one, other) => ({ action: "join", entities: [one.entity, other.entity], epoch: one.epoch });
const joined = (one, other) => ["Joined ", named(one), " with ", named(other), "."];

export const join = (one, other) => save(joining(one, other), () => ({ message: joined(one, other) }));

/** Without `given`, the reader picks the other entity, and is then taken to the joined one. */
export function askToJoin(entity, given) {
  const picker = given ? { chosen: () => given } : entityPicker(entity, entity.name);
  askToSave({
    title: ["Join ", named(entity), " with", given ? [" ", named(given)] : "…"],
    hint: "The two become one, with all their mentions, past and future.",
    fields: picker.fields,
    label: "Join",
    read: () => joining(entity, picker.chosen()),
    foresee: (moved) => tally(moved, "will move to ", named(moved[0]?.to === entity.entity ? entity : picker.chosen())),
    outcome: (moved) => ({ message: joined(entity, picker.chosen()), href: !given && entityHref(moved[0]?.to ?? entity.entity) }),
  });
}

/** What the dialogs for parting and moving share. */
function askToTake(chosen, { fields, action, ...dialog }) {
  const followers = new Followers();
  askToSave({
    ...dialog,
    fields: [fields, choice("checkbox", "only", "yes", false, "Only these: no other mention follows, now or later")],
    read: (form) => ({ ...action(), chains: chosen.map(reference), stay: followers.stay, only: form.has("only") }),
    foresee: async (moved) => [tally(chosen, "chosen"), await followers.show(followersOf(moved, chosen))],
  });
}

const parted = (entity, moved) => [`Parted ${counted(moved.length, "mention")} from `, named(entity), "."];

export function askToPart(entity, chosen, stay) {
  askToTake(chosen, {
    title: `Part ${counted(chosen.length, "mention")} as someone else`,
    hint: ["They leave ", named(entity), " for good. Later articles go to whichever of the two they fit."],
    label: "Part",
    action: () => on(entity, "part"),
    outcome: (moved) => ({ message: parted(entity, moved), href: !stay && moved[0] && entityHref(moved[0].to, {}) }),
  });
}

/** Parts mentions that the reader has been told of, or asks first if others would follow. Says whether it parted them. */
export async function part(entity, chosen) {
  const action = { ...on(entity, "part"), chains: chosen.map(reference) };
  const isAsTold = isUnanswered(action) || !followersOf(await preview(action), chosen).length;
  if (isAsTold) await save(action, (moved) => ({ message: parted(entity, moved) }));
  else askToPart(entity, chosen, true);
  return isAsTold;
}

export function askToMove(entity, chosen) {
  const picker = entityPicker(entity, chosen[0].name);
  askToTake(chosen, {
    title: `Move ${counted(chosen.length, "mention")} to…`,
    fields: picker.fields,
    label: "Move",
    action: () => ({ ...on(entity, "move"), to: picker.chosen().entity }),
    outcome: (moved) => ({ message: [`Moved ${counted(moved.length, "mention")} to `, named(picker.chosen()), "."] }),
  });
}

/** `entity` has all its spellings, whatever the filters. */
export function askToIgnore(entity) {
  const latin = new Map(Object.entries(entity.latin_names));
  const spellings = Map.groupBy(entity.names, ({ name }) => name);
  const row = ([name, uses]) => choice("checkbox", "name", name, spellings.size === 1,
    h("span", fullName({ name, latin: latin.get(name) })), h("span.size", number(uses.reduce((sum, { chains }) => sum + chains, 0))));
  const leftOut = (moved) => moved.filter(({ to }) => !to);
  const own = (moved) => leftOut(moved).filter(({ from }) => from === entity.entity);
  askToSave({
    title: ["Ignore spellings of ", named(entity)],
    hint: "For a byline, a masthead or a word that is no name. Those that you tick are left out of every article, whoever they mean there.",
    fields: h("div.choices", [...spellings].map(row)),
    label: "Ignore",
    read(form) {
      if (!form.has("name")) throw new Error("Tick at least one spelling.");
      return { ...on(entity, "ignore"), names: form.getAll("name") };
    },
    foresee(moved) {
      const others = followersOf(leftOut(moved), own(moved));
      return [tally(own(moved), `of ${number(entity.chains)} will be left out`), others.length > 0 && tally(others, "of others will be left out too")];
    },
    outcome: (moved, { names }) => ({
      message: ["Ignoring ", names.length === 1 ? quoted(names[0]) : [`${names.length} spellings of `, named(entity)], "."],
      href: own(moved).length >= entity.chains && link(""),
    }),
  });
}
