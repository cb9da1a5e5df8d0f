// Rulings: the queue of doubtful pairs, the buttons that decide them, and taking them back.

import { get, post } from "./api.js";
import {
  empty, entityLink, h, link, meter, notify, pager, pairOf, panel, passage, percent, typeTabs,
} from "./parts.js";

const PAGE = 10;

/** Runs a change, and says how it went. */
async function attempt(change) {
  try {
    notify(await change());
    dispatchEvent(new Event("ruled"));
  } catch (error) {
    notify(`That was not saved: ${error.message}`);
  }
}

const lineOf = (id, same, chains) => ({ id, [same ? "same" : "different"]: chains });

function undoButton(line) {
  const undo = async () => {
    await post(line);
    return "Undone.";
  };
  return h("button", { "data-key": "u", onclick: () => attempt(undo) }, "Undo");
}

/** A pair has one id, so a second thought replaces the first. FNV-1a keeps it short. */
function idOf(chains) {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(chains.map((chain) => JSON.stringify(chain)).sort())) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return `ruling-${hash.toString(16)}`;
}

/** `standing` are rulings that are known to be in force, so that an undo can bring one back. */
export function verdictButtons(pair, standing = []) {
  const chains = pair.map(({ doc, chain }) => ({ doc, chain }));
  const id = idOf(chains);
  const before = standing.find((ruling) => ruling.id === id);
  const rule = async (same) => {
    await post(lineOf(id, same, chains));
    const undo = before ? lineOf(id, before.same, chains) : { id, delete: true };
    return [same ? "Ruled the same." : "Ruled different.", undoButton(undo)];
  };
  const button = (kind, label, same) =>
    h(`button.${kind}`, { "data-key": kind[0], onclick: () => attempt(() => rule(same)) }, label);
  return h("div.verdicts", button("same", "Same", true), button("different", "Different", false));
}

function doubt({ entity, confidence, chains }) {
  const [doubtful, typical] = chains;
  return h("section.panel.doubt", { tabindex: "-1", "data-stop": entity },
    h("header",
      h("h2", "Is ", h("bdi", doubtful.name), " this ", entityLink(entity, typical.name), "?"),
      h("span.figure", `${percent(confidence)} sure`, meter(confidence)),
      h("a.why", { href: link("explain", pairOf(doubtful, typical)) }, "Why?"),
      verdictButtons(chains)),
    h("div.halves", chains.map((chain) => passage(chain))));
}

export async function review(route) {
  const queue = await get("review", { ...route.values, limit: PAGE });
  return [
    h("header.heading", h("div",
      h("h1", "Review"),
      h("p.lede", "The least confident decisions first. A ruling takes effect at once, and can be undone."),
      typeTabs(route))),
    queue.pairs.length ? queue.pairs.map(doubt) : panel("Queue", empty("Nothing is in doubt.")),
    pager(route, queue.next, PAGE),
  ];
}

export function rulingRow({ id, same, chains }) {
  const named = ({ doc, chain, entity, name }) =>
    h("span", entity ? entityLink(entity, name) : "Absent", h("bdi.source", `${doc} ${chain}`));
  const withdraw = async () => {
    await post({ id, delete: true });
    const line = lineOf(id, same, chains.map(({ doc, chain }) => ({ doc, chain })));
    return ["Ruling withdrawn.", undoButton(line)];
  };
  return h("li.ruling",
    h(`span.tag.${same ? "same" : "different"}`, { title: id }, same ? "Same" : "Different"),
    h("div", chains.map(named)),
    h("button", { "data-stop": id, onclick: () => attempt(withdraw) }, "Withdraw"));
}

export async function rulings(route) {
  const found = await get("rulings", { ...route.values, limit: PAGE });
  return [
    h("header.heading", h("h1", "Rulings")),
    panel("In force",
      found.rulings.length ? h("ul", found.rulings.map(rulingRow)) : empty("No one has ruled on anything yet."),
      pager(route, found.next, PAGE)),
  ];
}
