// Corrections as lines of the feed. Each rests on known entities, so it holds for later articles too.
//
// A correction gives `{undoing, entity}`: the lines that take it back, and the entity to show next.

import { get, post } from "./api.js";

const MOST_NAMES = 12;
/** A spelling is one of an entity's names if it has this share of the mentions in its language. */
const NAME_SHARE = 0.1;
const PINS_PER_NAME = 3;
const MOST_ROUNDS = 3;

const keyOf = ({ doc, chain }) => JSON.stringify([doc, chain]);
const unique = (chains) => [...new Map(chains.map((chain) => [keyOf(chain), chain])).values()];
const deletion = (id) => ({ id, delete: true });

export const reference = ({ doc, chain, name }) => ({ doc, chain, name });

function without(chains, others) {
  const keys = new Set(others.map(keyOf));
  return chains.filter((chain) => !keys.has(keyOf(chain)));
}

function freshId(kind) {
  const [number] = crypto.getRandomValues(new BigUint64Array(1));
  return `${kind}-${number.toString(36)}`;
}

/** All of an entity's mentions that pass the filters, as `{doc, chain, name, lang}`. */
export async function mentionsOf(id, filters = {}) {
  return (await get(`entities/${id}/chains`, filters)).chains;
}

export async function knownEntity(id) {
  return get(`known/${encodeURIComponent(id)}`);
}

/** The usual spellings in each language. A bare surname is none, where a fuller name is at hand. */
function usualNames(mentions, type) {
  const usual = [...Map.groupBy(mentions, ({ lang }) => lang).values()].flatMap((all) => {
    const groups = [...Map.groupBy(all, ({ name }) => name).values()].sort((one, other) => other.length - one.length);
    return groups.filter((group, at) => at === 0 || group.length >= NAME_SHARE * all.length);
  });
  const names = [...new Set(usual.sort((one, other) => other.length - one.length).map(([{ name }]) => name))];
  const full = names.filter((name) => type !== "PER" || /\S\s+\S/.test(name));
  return (full.length ? full : names).slice(0, MOST_NAMES);
}

/** A few mentions of each name, spread over its articles, to give the entity its contexts. */
function sample(mentions, names) {
  return names.flatMap((name) => {
    const all = mentions.filter((mention) => mention.name === name);
    const step = Math.ceil(all.length / PINS_PER_NAME);
    return all.filter((_, at) => at % step === 0);
  });
}

/** A known entity on its way to being saved. `members` must be in it afterwards. */
class Draft {
  constructor(before, known, members) {
    this.id = before?.id ?? freshId("known");
    this.before = before;
    this.known = { names: [], chains: [], ...known };
    this.members = members;
  }

  /** The entity's known line, or a new one that stands for `members`. */
  static async of(entity, members) {
    members ??= await mentionsOf(entity.entity);
    if (entity.known) {
      const { line, from_table: isFromTable } = await knownEntity(entity.known);
      return Object.assign(new Draft(isFromTable ? null : line, line.known, members), { id: line.id });
    }
    const names = usualNames(members, entity.type);
    const name = members.some((member) => member.name === entity.name) ? entity.name : names[0];
    const draft = new Draft(null, { type: entity.type, name }, members);
    draft.add(names, sample(members, names));
    return draft;
  }

  add(names, pins) {
    this.known.names = [...new Set([...this.known.names, ...names])];
    this.known.chains = unique([...this.known.chains, ...pins.map(reference)]);
  }

  rename(name) {
    this.add([this.known.name], []);
    this.known.name = name;
  }

  get line() {
    return { id: this.id, known: { ...this.known, names: this.known.names.filter((name) => name !== this.known.name) } };
  }

  get undoing() {
    return this.before ?? deletion(this.id);
  }

  /** Pins the members that its names and contexts did not bring in. Says whether there were any. */
  async pinStragglers() {
    const { entity } = await knownEntity(this.id);
    const present = entity ? await mentionsOf(entity) : [];
    const stragglers = without(this.members, [...present, ...this.known.chains]);
    this.add([], stragglers);
    return stragglers.length > 0;
  }
}

/** Pins as few mentions as will do, since each pin is the reader's word that it belongs. */
async function save(drafts, dropped = []) {
  await post([...drafts.map((draft) => draft.line), ...dropped.map(({ id }) => deletion(id))]);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const changed = await Promise.all(drafts.map((draft) => draft.pinStragglers()));
    if (!changed.includes(true)) break;
    await post(drafts.map((draft) => draft.line));
  }
  const { entity } = await knownEntity(drafts[0].id);
  return { undoing: [...drafts, ...dropped].map((draft) => draft.undoing), entity };
}

export async function rename(entity, name, about) {
  const draft = await Draft.of(entity);
  draft.rename(name);
  draft.known.about = about || undefined;
  return save([draft]);
}

export async function setWatch(entity, watch) {
  const draft = await Draft.of(entity, entity.known && []);
  draft.known.watch = watch;
  return save([draft]);
}

export function watchName(known) {
  return save([new Draft(null, { ...known, watch: true }, [])]);
}

/** The one entity takes `named`'s name. A watched id stays, so that no alert comes twice. */
export async function join(named, other) {
  const drafts = await Promise.all([named, other].map((entity) => Draft.of(entity)));
  const { name } = drafts[0].known;
  const standing = ({ before, known }) => Boolean(before) + 2 * Boolean(known.watch);
  const [kept, dropped] = drafts.toSorted((one, next) => standing(next) - standing(one));
  kept.add([dropped.known.name, ...dropped.known.names], dropped.known.chains);
  kept.rename(name);
  kept.known.about ??= dropped.known.about;
  kept.known.watch ||= dropped.known.watch;
  kept.members = [...kept.members, ...dropped.members];
  return save([kept], dropped.before ? [dropped] : []);
}

/** Takes `chosen` out of `source`. With `follow`, the mentions that are more like them go too. */
async function takeOut(source, chosen, follow) {
  const all = await mentionsOf(source.entity);
  const rest = without(all, chosen);
  if (!rest.length) throw new Error("That is every mention. Use Rename or Join for the whole entity.");
  const staying = new Set(rest.map(({ name }) => name));
  const leaving = chosen.filter(({ name }) => !staying.has(name));
  const draft = await Draft.of(source, rest);
  draft.known.chains = without(draft.known.chains, chosen);
  draft.known.names = draft.known.names.filter((name) => !leaving.some((mention) => mention.name === name));
  if (!draft.known.chains.length) draft.add([], sample(rest, usualNames(rest, source.type)));
  if (follow) draft.members = [];
  return { draft, leaving };
}

export async function part(source, chosen, { name, about, follow }) {
  const { draft } = await takeOut(source, chosen, follow);
  const parted = new Draft(null, { type: source.type, name, about: about || undefined }, []);
  parted.add(usualNames(chosen, source.type), chosen);
  return save([parted, draft]);
}

/** The target only learns the spellings that leave wholly, or it would draw in the source's too. */
export async function move(source, chosen, target, follow) {
  const [{ draft, leaving }, receiver] = await Promise.all([takeOut(source, chosen, follow), Draft.of(target)]);
  receiver.add(usualNames(leaving, target.type), chosen);
  return save([draft, receiver]);
}

/** Pinned mentions would outlast it, so the entity's known line goes too. */
export async function ignore(entity, names) {
  const line = { id: freshId("ignore"), ignore: names };
  const known = entity.known && (await knownEntity(entity.known));
  const dropped = known && !known.from_table ? [known.line] : [];
  await post([line, ...dropped.map(({ id }) => deletion(id))]);
  return { undoing: [deletion(line.id), ...dropped] };
}

/** A ruling on two mentions. */
export async function rule(kind, mentions) {
  const line = { id: freshId(kind), [kind]: mentions.map(reference) };
  await post([line]);
  return { undoing: [deletion(line.id)] };
}
