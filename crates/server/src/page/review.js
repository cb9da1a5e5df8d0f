// The review queue. One question is on show at a time, so no key can answer an unseen one.

import { get } from "./api.js";
import { attempt, join, part, report } from "./correct.js";
import { button, h } from "./dom.js";
import { counted, coverage, number, percent, readable } from "./format.js";
import { mentionsOf, rule } from "./known.js";
import { empty, entityLink, fullName, heading, panel, typeTabs } from "./parts.js";
import { passage } from "./passage.js";
import { explainHref, go, link, relink } from "./route.js";

const UPCOMING = 5;
/** A new question takes no answer for this long: that would be the last one's second click. */
const SETTLE_MS = 500;

const isDuplicate = ({ kind }) => kind === "duplicate";

/** The two sides of a question, as things with a name. */
const sides = (question) => (isDuplicate(question) ? question.entities : [question.chains[0], question.entities[0]]);

function wording(question) {
  const isAlike = new Set(sides(question).map(readable)).size === 1;
  const [one, other] = sides(question).map((side) => h("b", isAlike ? fullName(side) : h("bdi", readable(side))));
  return isDuplicate(question) ? ["Are ", one, " and ", other, " the same?"] : ["Does “", one, "” mean ", other, "?"];
}

async function answer(question, isSame) {
  const { chains, entities, names } = question;
  if (isDuplicate(question) === isSame) {
    if (isSame) return join(...entities, true);
    const mentions = await mentionsOf(entities[0].entity);
    return part(entities[0], mentions.filter(({ name }) => names.includes(name)), { name: chains[0].name }, true);
  }
  const [one, other] = sides(question).map((side) => h("bdi", readable(side)));
  report(["Confirmed that “", one, isSame ? "” is “" : "” is not “", other, "”."], await rule(isSame ? "same" : "different", chains));
}

function card(route, question, next) {
  const { chains, entities, mentions, confidence } = question;
  const answers = h("fieldset.buttons", { disabled: true },
    button(".same", ["Same ", h("kbd", "s")], () => decide(true), { "data-shortcut": "s" }),
    button(".different", ["Different ", h("kbd", "d")], () => decide(false), { "data-shortcut": "d" }),
    button("", ["Skip ", h("kbd", "n")], () => go(relink(route, { offset: next })), { "data-shortcut": "n", disabled: !next }));
  const decide = (isSame) => attempt(async () => {
    answers.disabled = true;
    try {
      await answer(question, isSame);
    } catch (error) {
      answers.disabled = false;
      throw error;
    }
  });
  const side = (chain, at) => {
    const entity = isDuplicate(question) ? entities[at] : at === 1 && entities[0];
    const label = entity
      ? [entityLink(entity), h("small", coverage(entity.document_count, entity.story_count))]
      : [h("span", fullName(chain)), h("small", counted(mentions, "mention"))];
    return h("div", h("h3.titled", label), passage(chain));
  };
  const stake = isDuplicate(question)
    ? `Kept apart now. Joining them would move ${counted(mentions, "mention")}.`
    : `Taken to be so now, ${percent(confidence)} sure. Parting them would move ${counted(mentions, "mention")}.`;
  const element = h("section.panel.question",
    h("header", h("div", h("h2", wording(question)), h("p.hint", stake, " ", h("a.action", { href: explainHref(...chains) }, "Why?"))), answers),
    h("div.halves", chains.map(side)));
  return { element, open: () => setTimeout(() => (answers.disabled = false), SETTLE_MS) };
}

export async function review(route) {
  const offset = Number(route.values.offset ?? 0);
  const { pairs: [first, ...upcoming], total } = await get("review", { ...route.values, limit: UPCOMING + 1 });
  const asked = first && card(route, first, upcoming.length && offset + 1);
  const row = (question, at) => h("li",
    h("a", { href: relink(route, { offset: offset + at + 1 }) }, wording(question)), h("span", counted(question.mentions, "mention")));
  const done = total ? ["No more questions after those that you skipped. ", h("a.action", { href: link("review") }, "Start again")] : "Nothing is in doubt.";
  const content = [
    heading("Review", first ? `Question ${number(offset + 1)} of ${number(total)}. Those that could change the most mentions come first.` : null, typeTabs(route)),
    asked?.element ?? panel("Questions", empty(done)),
    upcoming.length > 0 && panel("Up next", h("ul.brief", upcoming.map(row))),
  ];
  return { content, isStill: true, onShown: asked?.open };
}
