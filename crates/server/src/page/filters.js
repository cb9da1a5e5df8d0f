// The bar that narrows a view by words, date, outlet and language.

import { ask, field } from "./dialog.js";
import { h } from "./dom.js";
import { languageName, number, period } from "./format.js";
import { go, relink } from "./route.js";

const PERIODS = [["Latest day", "1"], ["Last 7 days", "7"], ["Last 30 days", "30"]];

/** `choices` are `[label, isChosen, act]`. The first one means that nothing is narrowed. */
function menu(label, choices) {
  const chosen = choices.findIndex(([, isChosen]) => isChosen);
  const onchange = ({ target }) => {
    const [, , act] = choices[target.selectedIndex];
    target.selectedIndex = chosen;
    act();
  };
  const options = choices.map(([text], at) => h("option", { selected: at === chosen }, text));
  return h(chosen > 0 ? "select.set" : "select", { "aria-label": label, "data-key": label, onchange }, options);
}

function askForDates(route) {
  const { since, until } = route.values;
  ask({
    title: "Choose dates",
    hint: "Both days count, in UTC. Leave one empty for an open end.",
    fields: h("div.pair", field("From", "since", since, { type: "date" }), field("To", "until", until, { type: "date" })),
    label: "Apply",
    read(form) {
      const dates = Object.fromEntries(form);
      if (dates.until && dates.since > dates.until) throw new Error("The first day is after the last.");
      return dates;
    },
    submit: (dates) => go(relink(route, { ...dates, days: "" })),
  });
}

function askForOutlet(route) {
  ask({
    title: "Another outlet",
    fields: field("Its name, as its articles give it", "source", "", { required: true }),
    label: "Apply",
    read: (form) => form.get("source").trim(),
    submit: (source) => go(relink(route, { source })),
  });
}

function periodMenu(route, latest) {
  const { days = "", since, until } = route.values;
  const last = ([label, count]) => [label, days === count && !since && !until, () => go(relink(route, { days: count, since: "", until: "" }))];
  const choices = [["Any date", ""], ...(latest || days ? PERIODS : [])].map(last);
  if (!choices.some(([, isChosen]) => isChosen)) choices.push([days ? `Last ${days} days` : period(since, until), true, () => {}]);
  return menu("Dates", [...choices, ["Choose dates…", false, () => askForDates(route)]]);
}

function valueMenu(route, name, label, all, counts, spell, ...further) {
  const current = route.values[name] ?? "";
  const choose = (text, value) => [text, value.toLowerCase() === current.toLowerCase(), () => go(relink(route, { [name]: value }))];
  const choices = [choose(all, ""), ...counts.map((count) => choose(`${spell(count[name])} (${number(count.documents)})`, count[name]))];
  if (!choices.some(([, isChosen]) => isChosen)) choices.push(choose(current, current));
  return (choices.length > 2 || current) && menu(label, [...choices, ...further]);
}

function wordsField(route) {
  const onsubmit = (event) => {
    event.preventDefault();
    go(relink(route, { text: event.target.elements.text.value.trim() }));
  };
  // The button that clears the field sends no form.
  const oninput = ({ target }) => !target.value && route.values.text && target.form.requestSubmit();
  const label = "Words in the articles";
  const attributes = { type: "search", name: "text", value: route.values.text, dir: "auto", placeholder: label, "aria-label": label };
  return h("form", { onsubmit }, h("input.words", { ...attributes, "data-key": "words", autocomplete: "off", oninput }));
}

/** `chips` are further filters in force, as `[label, the route's value]`. */
export function filterBar(route, { latest, sources, source_count: outlets, languages }, chips = []) {
  const chip = ([label, name]) => h("a.chip", { href: relink(route, { [name]: "" }), title: "Remove this filter" }, label, " ✕");
  const unlisted = outlets > sources.length ? [[`One of ${number(outlets - sources.length)} more…`, false, () => askForOutlet(route)]] : [];
  return h("div.filters",
    wordsField(route),
    periodMenu(route, latest),
    valueMenu(route, "source", "Outlet", "All outlets", sources, String, ...unlisted),
    valueMenu(route, "lang", "Language", "All languages", languages, languageName),
    chips.filter(Boolean).map(chip));
}
