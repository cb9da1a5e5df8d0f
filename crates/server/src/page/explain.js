// Why two chains are together or apart.

import { get } from "./api.js";
import { entityLink, h, meter, panel, passage, percent } from "./parts.js";
import { rulingRow, verdictButtons } from "./review.js";

const VERDICTS = {
  match: "The names match",
  part: "One is a short form of the other",
  unrelated: "The names are unrelated",
  conflict: "The names conflict",
};
const REASONS = {
  same: "same word",
  sound: "by sound",
  meaning: "by meaning",
  initial: "an initial",
  clipped: "shortened",
  acronym: "an acronym",
};

const scored = (label, share) => h("li", label, h("span.figure", percent(share), meter(share)));

function words(label, list) {
  return list.length && h("div.words", h("span", label), list.map((word) => h("span.word", word)));
}

const isolated = (list) => list.map((word) => h("bdi", word));

function step(step) {
  const aligned = ({ words: [one, other], reason, score }) =>
    scored(h("div", h("bdi", one), " ↔ ", h("bdi", other), h("span.source", REASONS[reason] ?? reason)), score);
  return h("div.step",
    h("h3", h("bdi", step.names[0]), " ↔ ", h("bdi", step.names[1])),
    h("ul.brief",
      step.aligned.map(aligned),
      scored(h("strong", VERDICTS[step.verdict]), step.name_score),
      step.link_score !== null && scored(h("strong", "With aliases and context"), step.link_score)),
    words("Without a partner", isolated(step.unaligned.flat())),
    words("Used as aliases in", isolated(step.alias_documents)),
    step.declared && h("p", "The alias table makes them one."));
}

function context({ distance, shared, distinct }) {
  const pair = ([one, other]) => [h("bdi", one), one !== other && [" ↔ ", h("bdi", other)]];
  return [
    h("ul.brief", h("li", h("strong", "Distance"), h("span.figure", distance.toFixed(2), meter(distance)))),
    words("In both", shared.map(pair)),
    words("Only in the first", isolated(distinct[0])),
    words("Only in the second", isolated(distinct[1])),
  ];
}

export async function explain(route) {
  const answer = await get("explain", route.values);
  const side = (chain) => panel([entityLink(chain.entity, chain.name), ` · ${chain.entity}`], passage(chain));
  return [
    h(`header.heading.outcome.${answer.together ? "same" : "different"}`,
      h("div",
        h("p.kicker", "Explanation"),
        h("h1", answer.together ? "One entity" : "Two entities"),
        h("p.lede", answer.reason,
          answer.shared_document && [" See ", h("bdi", answer.shared_document), "."])),
      verdictButtons(answer.chains, answer.rulings)),
    h("div.halves", answer.chains.map(side)),
    answer.rulings.length && panel("Rulings", h("ul", answer.rulings.map(rulingRow))),
    h("div.halves",
      answer.steps.length && panel("Names", answer.steps.map(step)),
      answer.context && panel("Context", context(answer.context))),
  ];
}
