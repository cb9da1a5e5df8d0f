// Why two mentions are of one entity, or of two.

import { get } from "./api.js";
import { askToJoin, askToPart, confirm } from "./correct.js";
import { h } from "./dom.js";
import { percent } from "./format.js";
import { rulingRow } from "./history.js";
import { entityLink, meter, panel } from "./parts.js";
import { passage } from "./passage.js";
import { articleHref } from "./route.js";
import { attempt } from "./saving.js";
import { correctionButton } from "./status.js";

const VERDICTS = {
  match: "The names match",
  part: "One is a short form of the other",
  unrelated: "The names are unrelated",
  conflict: "The names conflict",
};
const REASONS = {
  same: "the same word",
  sound: "sounds alike",
  meaning: "means the same",
  initial: "an initial",
  clipped: "shortened",
  acronym: "an acronym",
};
/** How much two contexts have in common, from that affinity on. */
const OVERLAPS = [[0.5, "Much in common"], [0.15, "Something in common"], [0, "Little in common"]];

const scored = (label, share) => h("li", label, h("span.figure", percent(share), meter(share)));
const isolated = (list) => list.map((word) => h("bdi", word));
const both = (one, other) => [h("bdi", one), one !== other && [" ↔ ", h("bdi", other)]];

function words(label, list) {
  return list.length > 0 && h("div.words", h("span", label), list.map((word) => h("span.word", word)));
}

function stepPanel(step) {
  const aligned = ({ words: [one, other], reason, score }) => scored(h("div", both(one, other), h("small", REASONS[reason] ?? reason)), score);
  const witness = (doc, at) => h("a.action", { href: articleHref(doc) }, `Article ${at + 1}`);
  return h(step.weakest ? "div.step.weakest" : "div.step",
    h("h3", both(...step.names), step.weakest && h("span.tag.bad", "Weakest link")),
    step.latin.some(Boolean) && h("p.hint", both(...step.names.map((name, at) => step.latin[at] ?? name))),
    h("ul.brief",
      step.aligned.map(aligned),
      scored(h("strong", VERDICTS[step.verdict]), step.name_score),
      step.link_score !== null && scored(h("strong", "With their other names and subjects"), step.link_score)),
    words("Only in one of the names", isolated(step.unaligned.flat())),
    words("One name stands for the other in", step.alias_documents.map(witness)),
    step.declared && h("p", "Your table of aliases makes them one."));
}

function context({ affinity, shared, distinct }) {
  const label = shared.length ? OVERLAPS.find(([least]) => Math.max(affinity, 0) >= least)[1] : "Nothing in common";
  return [
    h("ul.brief", scored(h("strong", label), shared.length ? affinity : 0)),
    words("In both", shared.map((pair) => both(...pair))),
    words("Only in the first", isolated(distinct[0])),
    words("Only in the second", isolated(distinct[1])),
  ];
}

function corrections({ together, chains, entities, epoch }) {
  const [one, other] = entities.map((entity) => ({ ...entity, epoch }));
  const agree = () => attempt(() => confirm(chains, together, epoch));
  return h("div.buttons", together
    ? [correctionButton(".same", "Yes, the same", agree), correctionButton(".different", "No, part the first…", () => askToPart(one, [chains[0]], true))]
    : [correctionButton(".different", "Yes, different", agree), correctionButton(".same", "No, join them…", () => askToJoin(one, other))]);
}

export async function explain(route) {
  const answer = await get("explain", route.values);
  const side = (chain, at) => h("section.panel", h("h2.titled", entityLink(answer.entities[at])), passage(chain));
  const content = [
    h(`header.heading.outcome.${answer.together ? "same" : "different"}`,
      h("div",
        h("p.kicker", "Why"),
        h("h1", answer.together ? "Taken to be the same" : "Taken to be different"),
        h("p.lede", answer.reason,
          answer.shared_document && [" ", h("a.action", { href: articleHref(answer.shared_document) }, "Read that article")])),
      corrections(answer)),
    h("div.halves", answer.chains.map(side)),
    answer.rulings.length > 0 && panel("Corrections that decide it", h("ul.rows", answer.rulings.map(rulingRow))),
    h("div.halves",
      answer.steps.length > 0 && panel("The names", answer.steps.map(stepPanel)),
      answer.context && panel("The words around them", context(answer.context))),
  ];
  return { content, isStill: true };
}
