// Numbers, dates, languages and types in a reader's words.

export const DAY_MS = 86_400_000;

const TYPES = { PER: "Person", ORG: "Organisation", LOC: "Place" };
const languages = new Intl.DisplayNames(["en"], { type: "language" });
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const moments = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const number = (value) => value.toLocaleString("en");
export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const typeName = (type) => TYPES[type] ?? type;
export const languageName = (code) => (code === "und" ? "Unknown language" : languages.of(code));
export const moment = (time) => moments.format(new Date(time));
export const isoDay = (time) => new Date(time).toISOString().split("T")[0];

/** The name that a reader of Latin letters can read. */
export const readable = ({ name, latin }) => latin ?? name;

export function day(date) {
  const parsed = new Date(date);
  return Number.isNaN(parsed.getTime()) ? date : days.format(parsed);
}

export function period(since, until) {
  if (!since || !until) return since ? `From ${day(since)}` : `Until ${day(until)}`;
  const [first, last] = [new Date(since), new Date(until)];
  return first <= last ? days.formatRange(first, last) : `${day(since)} – ${day(until)}`;
}

/** "12 articles", and how many stories they tell where some are copies. */
export function coverage(documents, stories) {
  const articles = counted(documents, "article");
  return stories < documents ? `${articles}, ${counted(stories, "story", "stories")}` : articles;
}
