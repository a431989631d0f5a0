// The API key, and the requests that carry it. It travels in a header only.

const STORED = "confiqure:console";
let key = "";

/** The workspace that a key names, if it is a key at all. @param {string} text */
const workspaceOf = (text) => /^cqk_([!-~]+)_[0-9a-f]+$/.exec(text)?.[1];

/** @param {number[]} codes @param {number[]} pad */
const xor = (codes, pad) => codes.map((code, index) => code ^ pad[index]);

// A mounted console shares its origin with the host's pages and all their scripts, which can read
// sessionStorage. So that holds only a random pad. The padded key is in this page's own history entry.

/** Lets a reload of the current address stay signed in. */
export function remember() {
  try {
    const pad = JSON.parse(
      (sessionStorage[STORED] ??= JSON.stringify([...crypto.getRandomValues(new Uint8Array(400))])),
    );
    history.replaceState(xor([...new TextEncoder().encode(key)], pad), "");
  } catch {} // without storage, a reload asks again
}

/** Whether a key from before a reload was found. */
export function recall() {
  try {
    key = String.fromCharCode(...xor(history.state, JSON.parse(sessionStorage[STORED])));
  } catch {}
  return Boolean(workspaceOf(key));
}

/** @param {string} typed */
export function use(typed) {
  key = typed.replace(/^\s*(Bearer\s+)?["']?|["']?\s*$/gi, "");
  if (!workspaceOf(key)) throw new Error("That is not an API key. One starts with cqk_.");
}

export function forget() {
  key = "";
  try {
    delete sessionStorage[STORED];
  } catch {}
}

/** Sends "refused", with the reason as its detail, when the key no longer opens the workspace. */
export const session = new EventTarget();

/** @param {string} path @param {RequestInit} [options] */
export async function send(path, options) {
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const address = `api/${encodeURIComponent(workspaceOf(key) ?? "")}/${path}`;
  const response = await fetch(address, { ...options, headers }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const detail = problem.detail ?? `The server answered ${response.status}.`;
  if (response.status === 401) session.dispatchEvent(new CustomEvent("refused", { detail }));
  throw new Error(detail);
}

/** @param {string} name @param {URLSearchParams | Record<string, string>} [query] @param {string} [after] */
export async function read(name, query, after) {
  const wanted = new URLSearchParams(query);
  if (after) wanted.set("after", after);
  return (await send(`console/${name}?${wanted}`)).json();
}

/** @param {string} path @param {object} body */
export const post = async (path, body) =>
  (await send(path, { method: "POST", body: JSON.stringify(body) })).json();
