// Mentions over time, as bars that each lead to their days.

import { h } from "./dom.js";
import { DAY_MS, counted, day, isoDay, number, period } from "./format.js";
import { relink } from "./route.js";

const MOST_BARS = 60;
const FEWEST_BARS = 14;
/** Days are left off the chart if they lie this far from the others, and ten times their span. */
const STRAY_MS = 5 * 365 * DAY_MS;

const total = (days) => days.reduce((sum, { chains }) => sum + chains, 0);

/** Drops the few days, such as a date in year 1, that would squeeze all others into one bar. */
function withoutStrays(days) {
  const gaps = days.slice(1).map(({ time }, at) => time - days[at].time);
  const widest = gaps.reduce((most, gap) => Math.max(most, gap), 0);
  if (widest < STRAY_MS) return days;
  const cut = gaps.indexOf(widest) + 1;
  const [earlier, later] = [days.slice(0, cut), days.slice(cut)];
  const kept = withoutStrays(total(earlier) > total(later) ? earlier : later);
  return widest > 10 * (kept.at(-1).time - kept[0].time) ? kept : days;
}

/** The chart is one stop for the Tab key, and the arrows go from bar to bar. */
function moveAmongBars(event) {
  const bars = [...event.currentTarget.querySelectorAll("a")];
  const at = bars.indexOf(event.target);
  const next = bars[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1 }[event.key]];
  if (!next || event.altKey) return;
  event.preventDefault();
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

export function timeline(route, dated) {
  const all = dated.map(({ date, chains }) => ({ time: Date.parse(date), chains })).filter(({ time }) => !Number.isNaN(time));
  if (!all.length) return null;
  const days = withoutStrays(all);
  const last = days.at(-1).time;
  const span = (last - days[0].time) / DAY_MS + 1;
  const step = Math.ceil(span / MOST_BARS);
  const counts = Array(Math.max(Math.ceil(span / step), FEWEST_BARS)).fill(0);
  const start = last - (counts.length * step - 1) * DAY_MS;
  for (const { time, chains } of days) counts[Math.floor((time - start) / DAY_MS / step)] += chains;

  const most = Math.max(...counts);
  const bar = (count, at) => {
    const [since, until] = [at * step, at * step + step - 1].map((offset) => isoDay(start + offset * DAY_MS));
    const label = `${period(since, until)}: ${counted(count, "article")}`;
    const column = h("span", { style: { height: `${(100 * count) / most}%` } });
    return count ? h("a", { href: relink(route, { since, until, days: "" }), title: label, "aria-label": label, tabindex: "-1" }, column) : h("span");
  };
  const strays = total(all) - total(days);
  const chart = h("div.bars", { role: "toolbar", "aria-label": "Articles over time", onkeydown: moveAmongBars }, counts.map(bar));
  [...chart.querySelectorAll("a")].at(-1).tabIndex = 0;
  return [
    chart,
    h("div.axis", h("span", day(start)), h("span", `Peak: ${number(most)} in ${step === 1 ? "a day" : `${number(step)} days`}`), h("span", day(last))),
    strays > 0 && h("p.hint", `Not drawn: ${counted(strays, "article")} dated far from the rest.`),
  ];
}
