// Requests to the engine, and its stream of events.

import { newId, t } from "./dom.js";
import { loader, nextToken } from "./host.js";

export const workspace = location.pathname.split("/").at(-2);
let base = `../api/${workspace}/conversations`;

export class Problem extends Error {
  /** @param {number} status 0 when there was no answer @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {RequestInit} init */
async function authorized(path, init) {
  const attempt = () =>
    fetch(base + path, {
      ...init,
      cache: "no-store",
      headers: { ...init.headers, Authorization: `Bearer ${loader.token}` },
    }).catch(() => {
      throw new Problem(0, t("The chat cannot be reached. Check your connection."));
    });
  const used = loader.token;
  let response = await attempt();
  if (response.status === 401 && (used !== loader.token || (await nextToken()))) response = await attempt();
  if (response.ok) return response;
  if (response.status === 401)
    throw new Problem(401, t("Your session has expired. Reload the page to go on."));
  const { detail } = await response.json().catch(() => ({}));
  throw new Problem(response.status, detail || t("Something went wrong."));
}

/** A whole number that a double would round stays text, which the engine takes back. @param {string} text */
const parse = (text) =>
  JSON.parse(text, (_, value, /** @type {{source?: string} | undefined} */ raw = undefined) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? (raw?.source ?? value) : value,
  );

/** A GET, or with a body a POST, under this conversation. @param {string} path @param {object} [body] */
export async function request(path, body) {
  const post = {
    method: "POST",
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
  };
  const response = await authorized(path, { signal: AbortSignal.timeout(60000), ...(body && post) });
  return response.status === 204
    ? null
    : response
        .text()
        .then(parse)
        .catch(() => null);
}

/** @param {string} tab @returns {Promise<Conversation>} */
export async function begin(tab) {
  if (!loader.token) await nextToken();
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const conversation = await request("", { tab, locale: navigator.language, timezone });
  base += `/${conversation.id}`;
  return conversation;
}

/** The inputs that came from this tab, and not from a copy of it. */
export const ownInputs = new Set();

/** Sends what the user did. @param {string} path @param {{id?: string} & Record<string, unknown>} body */
export async function submit(path, body) {
  ownInputs.add(body.id);
  const answer = await request(path, body);
  ownInputs.add(answer?.id);
  // A card's answer gets its id from the engine, and its events may have come first.
  dispatchEvent(new Event("submitted"));
  return answer;
}

/** @param {string} action @param {object} [fields] @returns {Promise<{rejections: Rejection[]}>} */
export const act = (action, fields) => submit("/actions", { id: newId(), action, ...fields });

let wake = () => {};
/** Ends a wait between connections. */
export const reconnect = () => wake();
addEventListener("online", reconnect);
document.addEventListener("visibilitychange", () => document.hidden || reconnect());

/** The stream's blocks, heartbeats included, until it ends or falls silent. @param {number} after */
async function* blocks(after) {
  const abort = new AbortController();
  const watch = () => setTimeout(() => abort.abort(), 40000);
  let [timer, buffer] = [watch(), ""];
  try {
    const headers = new Headers(after ? { "Last-Event-ID": `${after}` } : {});
    const { body } = await authorized("/events", {
      signal: abort.signal,
      headers: Object.fromEntries(headers),
    });
    const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk; !(chunk = await reader.read()).done; ) {
      clearTimeout(timer);
      timer = watch();
      const parts = (buffer + chunk.value).split(/\r?\n\r?\n/);
      buffer = parts.pop() ?? "";
      yield* parts;
    }
  } finally {
    clearTimeout(timer);
    abort.abort();
  }
}

/**
 * Follows the conversation, handing over each event once, until it is gone.
 * @param {(event: ChatEvent, id: number) => void} onEvent
 * @param {(problem?: Problem) => void} onState told of a lost connection, and of its return
 * @param {() => boolean} idle an idle, hidden tab lets go: browsers allow few connections to one host
 */
export async function follow(onEvent, onState, idle) {
  for (let last = 0, failures = 0; ; ) {
    let wait = 300;
    try {
      for await (const block of blocks(last)) {
        failures = 0;
        onState();
        const id = Number(/^id: ?(\d+)/m.exec(block)?.[1] ?? 0);
        const data = /^data: ?([^\r\n]+)/m.exec(block)?.[1];
        if (data && (!id || id > last)) {
          last = id || last;
          onEvent(parse(data), id);
        } else if (document.hidden && idle()) {
          wait = 6e5;
          break;
        }
      }
    } catch (error) {
      const problem = error instanceof Problem ? error : new Problem(0, "");
      if (failures++ || problem.status) onState(problem);
      if (problem.status === 404) return;
      wait = problem.status === 401 ? 6e5 : Math.min(250 * 2 ** failures, 5000) * (0.5 + Math.random() / 2);
    }
    await new Promise((resolve) => setTimeout((wake = () => resolve(0)), wait));
  }
}
