// Talking to the server.

const RETRY_MS = 2000;

let unlocking = null;

function askForToken() {
  unlocking ??= new Promise((resolve) => {
    const dialog = document.getElementById("unlock");
    const input = document.getElementById("token");
    input.value = "";
    dialog.onclose = () => {
      sessionStorage.setItem("token", input.value.replace(/[^!-~]/g, ""));
      unlocking = null;
      resolve();
    };
    dialog.showModal();
  });
  return unlocking;
}

async function send(path, options = {}) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(path, { ...options, headers });
    if (response.ok) return response;
    if (response.status !== 401) {
      const failure = await response.json();
      throw new Error(failure.error ?? failure.rejected[0].cause);
    }
    if (token === sessionStorage.getItem("token")) await askForToken();
  }
}

/** A query string of the values that are given. */
export function queryOf(values) {
  const given = Object.entries(values).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export async function get(path, values = {}) {
  return (await send(path + queryOf(values))).json();
}

/** Sends one line of the feed, and resolves once it has taken effect. */
export async function post(line) {
  await send("documents", { method: "POST", body: JSON.stringify(line) });
}

/** Calls `onTick` when epochs close. It uses fetch, since an EventSource cannot send a token. */
export async function follow(onTick, onLost) {
  for (;;) {
    try {
      const reader = (await send("events?ticks=true")).body.getReader();
      const decoder = new TextDecoder();
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        if (/\w/.test(decoder.decode(read.value))) onTick();
      }
    } catch {
      // Shown as lost below, and tried again.
    }
    onLost();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
