// Corrections in a reader's words.

import { h } from "./dom.js";
import { counted, readable } from "./format.js";

export const MOST_NAMED = 4;

export const strong = (text) => h("b", h("bdi", text));

export function listed(items, separator = ", ") {
  const rest = items.length - MOST_NAMED;
  return [items.slice(0, MOST_NAMED).map((item, at) => [at > 0 && separator, item]), rest > 0 && ` and ${rest} more`];
}

/** Whom a line that is in force watches. */
export const watchedName = ({ id, line, chains }) =>
  (line.known ?? line.watch).name ?? chains.find((chain) => chain.entity_name)?.entity_name ?? chains[0]?.name ?? id;

const namesOf = (chains = []) => listed([...new Set(chains.map(({ name, doc }) => name ?? `a mention in ${doc}`))].map(strong));
const sidesOf = (chains) => listed(chains.map((chain) => namesOf([chain])), " and ");
const verdict = (line) => [sidesOf(line.same ?? line.different), line.same ? " are the same" : " are different"];

function knownChange(before, after) {
  if (Boolean(after.watch) !== Boolean(before?.watch)) return [after.watch ? "Started watching " : "Stopped watching ", strong(after.name)];
  if (before && before.name !== after.name) return ["Renamed ", strong(before.name), " to ", strong(after.name)];
  return [before ? "Changed the known entity " : "Added the known entity ", strong(after.name)];
}

/** The change to one line of the feed. */
export function describeChange({ before, after }) {
  const line = after ?? before;
  const { known, watch, label, ignore, join, move } = line;
  const verb = (made, withdrawn) => (after ? made : withdrawn);
  if (known) return after ? knownChange(before?.known, known) : ["Removed the known entity ", strong(known.name)];
  if (watch) return [verb("Started watching ", "Stopped watching "), watch.name ? strong(watch.name) : namesOf(watch.chains)];
  if (label) return [verb("Gave the name ", "Withdrew the name "), strong(label.name), verb(" to ", " from "), namesOf(label.chains)];
  if (ignore) return [verb("Ignored ", "Stopped ignoring "), listed(ignore.map(strong))];
  if (join) return [verb("Joined ", "Withdrew the join of "), namesOf(join)];
  if (move?.to) return [verb("Moved ", "Withdrew the move of "), namesOf(move.chains), " to ", namesOf(move.to)];
  if (move) return [verb("Parted ", "Withdrew the parting of "), namesOf(move.chains), move.from && [" from ", namesOf(move.from)]];
  return [verb("Said that ", "Withdrew that "), verdict(line)];
}

/** An undo has the summary of what it took back, but not its action. The line that it deletes tells that. */
function undoneAction({ undoes, changes }) {
  const line = changes.find(({ id }) => id.startsWith(undoes))?.before ?? {};
  const actions = { label: "rename", join: "join", move: line.move?.to ? "move" : "part", watch: "watch", ignore: "ignore" };
  return Object.entries(actions).find(([kind]) => line[kind])?.[1];
}

/** An entry of the history: an action, or lines that came with the feed. */
export function describe(correction) {
  const { action, entities = [], names = [], chains, changes } = correction;
  const [first, ...others] = entities.map((entity) => strong(readable(entity)));
  const given = listed(names.map(strong));
  const mentions = () => [counted(chains, "mention"), " of ", given];
  const words = {
    rename: () => ["Renamed ", first, " to ", given],
    join: () => ["Joined ", first, " with ", listed(others)],
    part: () => ["Parted ", mentions(), " from ", first],
    move: () => ["Moved ", mentions(), " from ", first, " to ", others],
    watch: () => ["Started watching ", first ?? given],
    unwatch: () => (first || names.length ? ["Stopped watching ", first ?? given] : describeChange(changes[0])),
    ignore: () => ["Ignored ", given],
  };
  const wording = words[action === "undo" ? undoneAction(correction) : action];
  if (!wording) return listed(changes.map(describeChange), "; ");
  return [action === "undo" && "Took back: ", wording()];
}
