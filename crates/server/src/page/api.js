// Talking to the server. No connection is held open: a browser has only six for all its tabs.

import { byId } from "./dom.js";
import { DAY_MS, isoDay } from "./format.js";

const PATIENCE_MS = 120_000;

/** A failure in a reader's words. `status` is 0 if the server did not answer. */
export class Failure extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function request(path, token, options = {}) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  try {
    return await fetch(path, { signal: AbortSignal.timeout(PATIENCE_MS), ...options, headers });
  } catch {
    throw new Failure("coreflow does not answer. Check your connection, and that it is still running.", 0);
  }
}

let unlocking = null;

/** Resolves once a token has been accepted, here or in another tab. */
function askForToken() {
  const [dialog, input, refusal] = ["unlock", "token", "refusal"].map(byId);
  const check = async () => {
    const token = input.value.replace(/[^!-~]/g, "");
    if ((await request("status", token)).status === 401) {
      throw new Failure("That token was not accepted. Check it, and try again.", 401);
    }
    localStorage.setItem("token", token);
    dialog.close();
  };
  unlocking ??= new Promise((resolve) => {
    input.value = "";
    refusal.textContent = localStorage.getItem("token") ? "The token that this browser kept no longer works." : "";
    dialog.onsubmit = (event) => {
      event.preventDefault();
      check().catch((error) => {
        refusal.textContent = error.message;
        input.select();
      });
    };
    dialog.onclose = () => {
      unlocking = null;
      resolve();
    };
    dialog.showModal();
  });
  return unlocking;
}

addEventListener("storage", ({ key, newValue }) => key === "token" && newValue && byId("unlock").close());

async function send(path, options) {
  for (;;) {
    const token = localStorage.getItem("token");
    const response = await request(path, token, options);
    byId("lock").hidden = !token;
    if (response.ok) return response;
    if (response.status !== 401) {
      const failure = await response.json().catch(() => ({}));
      const cause = failure.error ?? failure.rejected?.[0]?.cause ?? `the server answered ${response.status}`;
      throw new Failure(`${cause[0].toUpperCase()}${cause.slice(1)}.`, response.status);
    }
    if (token === localStorage.getItem("token")) await askForToken();
  }
}

export function forgetToken() {
  localStorage.removeItem("token");
  location.reload();
}

/** A query string of the values that are given. */
export function queryOf(values) {
  const given = Object.entries(values).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

let overview = null;

/** Makes the next question about the last few days ask which day is the latest. */
export function forgetLatestDay() {
  overview = null;
}

/** The server knows no `days`. They end at the feed's latest article, so that they serve an archive too. */
async function datedQuery({ days, ...values }) {
  const { latest } = days > 0 ? await (overview ??= get("overview")) : {};
  return queryOf(latest ? { ...values, since: isoDay(Date.parse(latest) - (days - 1) * DAY_MS) } : values);
}

export async function get(path, values = {}, options = {}) {
  return (await send(path + (await datedQuery(values)), options)).json();
}

export async function post(path, value) {
  return (await send(path, { method: "POST", body: JSON.stringify(value) })).json();
}

export const remove = (id) => send(`documents/${encodeURIComponent(id)}`, { method: "DELETE" });

/** All of an entity's mentions that pass the filters, as `{doc, chain, name}`. */
export async function mentionsOf(id, filters = {}) {
  return (await get(`entities/${id}/chains`, filters)).chains;
}

/** Saves an export as a file. A plain link could not carry the token. */
export async function download(filename, values) {
  const file = await (await send(`export${await datedQuery(values)}`, { signal: null })).blob();
  // A spreadsheet needs the byte order mark, which only the file of entities has already.
  const href = URL.createObjectURL(values.format === "mentions" ? new Blob(["\ufeff", file]) : file);
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), PATIENCE_MS);
}
