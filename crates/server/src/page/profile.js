// Who an entity is, with the sentences that say so.

import { h } from "./dom.js";
import { counted, period } from "./format.js";
import { entityLink, panel, sidePanel } from "./parts.js";
import { byline, sentence } from "./passage.js";
import { articleHref, entityHref } from "./route.js";

const FIRST_PEOPLE = 12;

function grounds(claim) {
  const dates = claim.first_date && period(claim.first_date, claim.last_date);
  return [
    h("p.quote", { dir: "auto" }, claim.sentence),
    h("p.hint", dates && `${dates} · `, h("a.action", { href: articleHref(claim.doc, claim.chain) }, "Read")),
  ];
}

function claimRow(kind, claim) {
  const name = claim.entity ? h("a.name", { href: entityHref(claim.entity) }, h("bdi", claim.name)) : h("bdi", claim.name);
  return h("details.claim", { "data-key": `${kind} ${claim.name}` },
    h("summary", h("span", claim.former && "former ", name, claim.inferred && h("small", " (not stated, only named nearby)")),
      h("span.count", counted(claim.stories, "story", "stories"))),
    grounds(claim));
}

export function profilePanel({ profile: { roles, organisations, country, stories } }) {
  const rows = [roles.map((it) => claimRow("role", it)), organisations.map((it) => claimRow("body", it)), country ? [claimRow("country", country)] : []];
  return rows.flat().length > 0 && sidePanel("What the articles say", rows, h("p.hint", `From ${counted(stories, "story", "stories")}. Open a line for its sentence.`));
}

export function peoplePanel({ people }) {
  const row = (member) => h("details.claim", { "data-key": `member ${member.entity}` },
    h("summary", entityLink(member), h("span.count", member.role ?? (member.tie.former && "former"))), grounds(member.tie));
  const rest = people.slice(FIRST_PEOPLE);
  return people.length > 0 && sidePanel("People", people.slice(0, FIRST_PEOPLE).map(row),
    rest.length > 0 && h("details.folded", { "data-key": "people" }, h("summary", `${rest.length} more`), rest.map(row)));
}

export function togetherPanel({ together }) {
  const row = (found) => h("article.passage.together",
    h("header", byline(found), h("span.actions", h("a.action", { href: articleHref(found.doc, found.chain) }, "Read"))),
    sentence(found.sentence, found.lang));
  return together?.length > 0 && panel("The latest sentences that name both", together.map(row));
}
