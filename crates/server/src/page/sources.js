// How each followed file and fetched feed is doing.

import { h } from "./dom.js";
import { counted, moment } from "./format.js";
import { empty, heading, pager } from "./parts.js";
import { readStatus } from "./status.js";

const PAGE = 100;

function row({ source, failures, last_success: success, last_error: error, last_error_time: time }) {
  const state = failures ? h("span.tag.watched", `Failed ${counted(failures, "time")}`) : h(success ? "span.tag.good" : "span.tag", success ? "Working" : "Waiting");
  return h("li.source",
    h("div", h("bdi", source), state),
    h("span", success ? `Last read ${moment(success)}` : "Not read yet"),
    error && h("span", `Last error ${moment(time)}: `, h("bdi", error)));
}

export async function sources(route) {
  const all = (await readStatus()).sources.toSorted((one, other) => Boolean(other.failures) - Boolean(one.failures));
  const offset = Number(route.values.offset ?? 0);
  const content = h("div.narrow",
    heading("Sources", "The failing ones first."),
    h("section.panel", { "data-list": true },
      all.length ? h("ul.brief.stacked", all.slice(offset, offset + PAGE).map(row)) : empty("This run follows no file and fetches no feed."),
      pager(route, { next: offset + PAGE < all.length && offset + PAGE || null, total: all.length }, PAGE)));
  return { content, isWaiting: true, isEarly: true };
}
