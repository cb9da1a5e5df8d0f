// The review queue. One question is on show at a time, so no key can answer an unseen one.

import { keyOf } from "./actions.js";
import { get, mentionsOf } from "./api.js";
import { confirm, join, part } from "./correct.js";
import { button, h } from "./dom.js";
import { counted, coverage, number, percent, readable } from "./format.js";
import { dismiss } from "./notice.js";
import { description, empty, entityLink, fullName, heading, panel, typeTabs } from "./parts.js";
import { passage } from "./passage.js";
import { explainHref, go, link, relink } from "./route.js";
import { attempt } from "./saving.js";
import { correctionButton, readStatus } from "./status.js";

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

/** Says whether it was saved, rather than put to the reader in a dialog. */
async function answer(question, isSame) {
  const { chains, names, epoch } = question;
  const [entity, other] = question.entities.map((shown) => ({ ...shown, epoch }));
  if (isDuplicate(question) !== isSame) return confirm(chains, isSame, epoch).then(() => true);
  if (isSame) return join(entity, other).then(() => true);
  // Fetched once, so that a second try is the same action. With the mention on the card, a stale card is refused.
  question.doubted ??= [chains[0], ...(await mentionsOf(entity.entity)).filter(({ name }) => names.includes(name))];
  return part(entity, [...new Map(question.doubted.map((mention) => [keyOf(mention), mention])).values()]);
}

function card(route, question, next) {
  const { chains, entities, mentions, confidence } = question;
  const answers = h("fieldset.buttons", { disabled: true },
    correctionButton(".same", ["Same ", h("kbd", "s")], () => decide(true), { "data-shortcut": "s" }),
    correctionButton(".different", ["Different ", h("kbd", "d")], () => decide(false), { "data-shortcut": "d" }),
    button("", ["Skip ", h("kbd", "n")], () => go(relink(route, { offset: next })), { "data-shortcut": "n", disabled: !next }));
  const decide = (isSame) => attempt(async () => {
    answers.disabled = true;
    try {
      if (await answer(question, isSame)) return;
      answers.disabled = false;
      dismiss();
    } catch (error) {
      answers.disabled = error.status === 409;
      throw error;
    }
  });
  const side = (chain, at) => {
    const entity = isDuplicate(question) ? entities[at] : at === 1 && entities[0];
    const label = entity
      ? [entityLink(entity), h("small", coverage(entity.document_count, entity.story_count))]
      : [h("span", fullName(chain)), h("small", counted(mentions, "mention"))];
    return h("div", h("h3.titled", label), entity && h("p", description(entity.profile)), passage(chain));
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
  const before = await readStatus();
  const { pairs: [first, ...upcoming], total, epoch } = await get("review", { ...route.values, limit: UPCOMING + 1 });
  const after = await readStatus();
  const isLoading = before.busy || after.busy || after.epoch !== before.epoch;
  const asked = first && card(route, { ...first, epoch }, upcoming.length && offset + 1);
  const row = (question, at) => h("li",
    h("a", { href: relink(route, { offset: offset + at + 1 }) }, wording(question)), h("span", counted(question.mentions, "mention")));
  const none = isLoading
    ? "Articles are still loading. Questions will appear here as they arise."
    : after.documents ? `Nothing is in doubt in the ${counted(after.documents, "article")} so far.` : "No articles have come yet.";
  const done = total ? ["No more questions after those that you skipped. ", h("a.action", { href: link("review") }, "Start again")] : none;
  const order = isLoading ? "Articles are still loading, so the questions may change." : "Those that could change the most mentions come first.";
  const content = [
    heading("Review", first ? `Question ${number(offset + 1)} of ${number(total)}. ${order}` : null, typeTabs(route)),
    asked?.element ?? panel("Questions", empty(done)),
    upcoming.length > 0 && panel("Up next", h("ul.brief", upcoming.map(row))),
  ];
  return { content, isStill: Boolean(asked), isWaiting: !asked, isEarly: !asked && isLoading, onShown: asked?.open };
}
