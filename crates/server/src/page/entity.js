// One entity's page.

import { get } from "./api.js";
import { askToIgnore, askToJoin, askToRename, toggleWatch } from "./correct.js";
import { h } from "./dom.js";
import { filterBar } from "./filters.js";
import { counted, coverage, languageName, moment, number, period, readable, typeName } from "./format.js";
import { notify } from "./notice.js";
import { empty, entityLink, exportButton, fullName, pager, sidePanel, tabs, tags } from "./parts.js";
import { passage } from "./passage.js";
import { peoplePanel, profilePanel, togetherPanel } from "./profile.js";
import { entityHref, explainHref, relink, scope } from "./route.js";
import { selectIn, selectionBox } from "./selection.js";
import { correctionButton } from "./status.js";
import { timeline } from "./timeline.js";

const PAGE = 20;
const FIRST_SPELLINGS = 6;
const MOST_SIMILAR = 4;
const MOST_CHANGES = 8;

function spellings(route, { names, latin_names: romanised }) {
  const latin = new Map(Object.entries(romanised));
  const row = (spelling) => h("li",
    h("a", { href: relink(route, { name: spelling.name }), title: "Show only this spelling" }, fullName({ ...spelling, latin: latin.get(spelling.name) })),
    h("span", `${languageName(spelling.lang)} · ${number(spelling.chains)}`));
  const rest = names.slice(FIRST_SPELLINGS);
  return [
    h("ul.brief", names.slice(0, FIRST_SPELLINGS).map(row)),
    rest.length > 0 && h("details.folded", { "data-key": "spellings" }, h("summary", `${number(rest.length)} more`), h("ul.brief", rest.map(row))),
  ];
}

function companions(route, others) {
  const row = (other) => h("li", entityLink(other),
    h("a.count", { href: relink(route, { with: other.entity }), title: "Show the articles that name both" }, number(other.documents)));
  return [
    tabs(route, "type", "Type of those seen with it", { "": "All", PER: "People", ORG: "Organisations", LOC: "Places" }),
    others.length ? h("ul.brief", others.map(row)) : empty("Nobody."),
  ];
}

/** The other side of a merge or split, by the name that it had then. */
function counterpart(change, id) {
  const [entity, name] = change.entity === id ? [change.other, change.other_name] : [change.entity, change.name];
  return h("a.name", { href: entityHref(entity, {}) }, h("bdi", name ?? "another entity"));
}

function changeRow(change, id) {
  const isOwn = change.entity === id;
  const other = counterpart(change, id);
  const words = change.event === "merge"
    ? (isOwn ? ["Was joined to ", other] : ["Took in ", h("bdi", change.name ?? "another entity")])
    : (isOwn ? ["Parted from ", other] : [other, " was parted from it"]);
  return h("li", h("div", words), change.time && h("span", moment(change.time)));
}

/** Says where a link's entity went, and who has left that entity since. */
function redirection(asked, shown) {
  const at = shown.history.findIndex(({ event, entity }) => event === "merge" && entity === asked);
  const since = at < 0 ? shown.history : shown.history.slice(0, at);
  const parted = since.filter(({ event, other }) => event === "split" && other === shown.entity).slice(0, MOST_SIMILAR);
  return h("p.banner", { role: "note" },
    h("bdi", shown.history[at]?.name ?? "The entity that you asked for"), " was joined to ", h("bdi", readable(shown)), ", shown here.",
    parted.length > 0 && [" It may since have been parted again: see ",
      parted.map((change, place) => [place > 0 && ", ", counterpart(change, shown.entity)]), "."]);
}

function actions(shown) {
  // An entity's spellings under a filter are only some of them.
  const ignore = () => get(`entities/${shown.entity}`, { limit: 1 })
    .then((whole) => askToIgnore({ ...whole, epoch: shown.epoch }), (error) => notify(error.message));
  return h("div.buttons",
    correctionButton(shown.watch ? "" : ".primary", shown.watch ? "Stop watching" : "Watch", () => toggleWatch(shown), { "data-key": "watch" }),
    correctionButton("", "Rename…", () => askToRename(shown), { "data-key": "rename" }),
    correctionButton("", "Join with…", () => askToJoin(shown), { "data-key": "join" }),
    correctionButton("", "Ignore…", ignore, { "data-key": "ignore" }));
}

function lede(shown) {
  if (!shown.chains) return "No articles with these filters";
  const spread = [shown.first_date && period(shown.first_date, shown.last_date), shown.source_count > 1 && !scope().source && counted(shown.source_count, "outlet")];
  return [coverage(shown.document_count, shown.story_count), ...spread].filter(Boolean)
    .map((fact) => fact.replaceAll(" outlet", "\u00a0outlet")).join(" · ");
}

/** The entity that an id leads to, after any joins. */
const successor = (id) => get(`entities/${encodeURIComponent(id)}`, { limit: 1 }).then((found) => found.entity, () => id);

export async function entity(route) {
  const asked = route.path.split("/")[1];
  const companion = route.values.with && (await successor(route.values.with));
  const filters = { ...scope(), name: route.values.name, with: companion };
  const shown = await get(`entities/${encodeURIComponent(asked)}`, { ...route.values, with: companion, fold: true, limit: PAGE });
  const [{ latest }, alike, known] = await Promise.all([
    get("overview"),
    get("entities", { q: shown.name, type: shown.type, limit: MOST_SIMILAR + 1 }),
    shown.known && get(`known/${encodeURIComponent(shown.known)}`).catch(() => null),
  ]);
  const about = known?.line.known.about;
  const similar = alike.entities.filter((other) => other.entity !== shown.entity).slice(0, MOST_SIMILAR);
  // An entity of one article has no other to be held against, but one can ask why it stands alone.
  const isAlone = new Set(shown.typical.map(({ doc }) => doc)).size < 2;
  const nearest = isAlone && similar[0] && (await get(`entities/${similar[0].entity}`, { limit: 1 }).catch(() => null));
  const mention = (chain) => {
    const typical = shown.typical.find(({ doc }) => doc !== chain.doc);
    const [other, question] = typical ? [typical, "Why here?"] : [nearest?.typical?.[0], nearest && ["Why not ", h("bdi", readable(nearest)), "?"]];
    const why = other && h("a.action.why", { href: explainHref(chain, other) }, question);
    return passage(chain, { leading: selectionBox(chain), actions: why });
  };
  const similarRow = (other) => h("li", entityLink(other), h("span", counted(other.document_count, "article")));
  const chips = [
    filters.name && [["Spelt ", h("bdi", filters.name)], "name"],
    companion && [["With ", h("bdi", shown.with ? readable(shown.with) : "someone who is no longer in the feed")], "with"],
  ];
  const chart = timeline(route, shown.timeline);
  const content = [
    shown.entity !== asked.toLowerCase() && redirection(asked, shown),
    h("header.heading",
      h("div",
        h("p.kicker", typeName(shown.type), tags(shown)),
        h("h1", fullName(shown)),
        [about, shown.profile.description].map((line) => line && h("p.about", { dir: "auto" }, line)),
        h("p.lede", { "data-live": `lede ${shown.entity}` }, lede(shown))),
      actions(shown)),
    h("div.toolbar", { "data-live": `filters ${shown.entity}` }, filterBar(route, { ...shown, latest }, chips),
      exportButton("Download these mentions", "mentions.csv", { ...filters, entity: shown.entity, format: "mentions" })),
    h("div.columns",
      h("div",
        togetherPanel(shown),
        chart && h("section.panel", { "data-live": `timeline ${shown.entity}` }, h("h2", "Over time"), chart),
        h("section.panel", { "data-list": true },
          h("h2", "Mentions, the newest first"),
          pager(route, shown, PAGE, "top"),
          shown.documents.length
            ? shown.documents.map(mention)
            : empty("Nothing with these filters. ", h("a.action", { href: entityHref(shown.entity, {}) }, "Show all mentions")),
          pager(route, shown, PAGE))),
      h("aside",
        profilePanel(shown),
        peoplePanel(shown),
        sidePanel("Seen with", companions(route, shown.seen_with)),
        sidePanel("Spellings", spellings(route, shown)),
        similar.length > 0 && sidePanel("Similar names", h("ul.brief", similar.map(similarRow))),
        shown.history.length > 0 && sidePanel("Joins and partings",
          h("ul.brief.stacked", shown.history.slice(0, MOST_CHANGES).map((change) => changeRow(change, shown.entity)))))),
  ];
  return { content, title: readable(shown), subject: shown.entity, onShown: () => selectIn(shown, filters) };
}
