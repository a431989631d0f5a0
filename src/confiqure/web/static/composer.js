// The message box, and the line above it that tells of trouble.

import { act, reconnect, request, submit } from "./api.js";
import { button, fill, form, h, icon, newId, t } from "./dom.js";

export const box = h("textarea", { rows: 1, dir: "auto", enterKeyHint: "send" });
const action = h("button.icon.primary");
const banner = h("div.banner", { role: "alert" });
let busy = false;

/** Shows trouble; with no message, clears it. @param {string} [message] @param {Child} [remedy] */
export function warn(message, remedy) {
  fill(banner, message && [icon("alert"), h("span.grow", {}, message), remedy]);
}

/** Runs a request; if it fails, says why and offers another go. @param {() => Promise<unknown>} work */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    const retry = button("quiet", () => (warn(), attempt(work)), t("Try again"));
    warn(/** @type {Error} */ (error).message, retry);
  }
}

/** Every try has the same id, so the action happens once. @param {string} action @param {object} [fields] */
export function attemptAction(action, fields) {
  const id = newId();
  return attempt(() => act(action, { id, ...fields }));
}

function update() {
  const stops = busy && !box.value;
  if (action.type !== (stops ? "button" : "submit") || !action.firstChild)
    fill(action, icon(stops ? "stop" : "send"));
  action.type = stops ? "button" : "submit";
  action.ariaLabel = action.title = stops ? t("Stop") : t("Send");
  action.classList.toggle("idle", !stops && !box.value.trim());
}

/** @param {boolean} value */
export function setBusy(value) {
  busy = value;
  update();
}

/** Hints at the answer that the open question wants. @param {Field} [field] */
export function setHint(field) {
  /** @type {Record<string, string>} */
  const samples = { email: "name@example.com", uri: "https://example.com" };
  box.placeholder = field ? (samples[field.format] ?? t("Type your answer")) : t("Type a message");
}

/** @param {(id: string, text: string) => () => void} showUnsent */
export function composer(showUnsent) {
  /** A failed message keeps its id, so that it is stored once however often it is tried. */
  let failed = { id: "", text: "" };
  let queue = Promise.resolve();

  function send() {
    const text = box.value.trim();
    if (!text) return;
    const id = text === failed.text ? failed.id : newId();
    const takeBack = showUnsent(id, text);
    failed = { id: "", text: "" };
    box.value = "";
    update();
    warn();
    queue = queue.then(async () => {
      try {
        await submit("/messages", { id, text });
        reconnect();
      } catch (error) {
        takeBack();
        failed = { id, text };
        box.value = `${text}\n${box.value}`.trim();
        update();
        warn(/** @type {Error} */ (error).message, button("quiet", send, t("Try again")));
      }
    });
  }

  box.ariaLabel = t("Message");
  box.oninput = update;
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  };
  action.onclick = () => void (action.type === "button" && attempt(() => request("/stop", {})));
  setHint();
  update();
  return h("div.composer", {}, banner, form(send, box, action));
}
