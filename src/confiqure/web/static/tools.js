// Browser tools: each call goes to the host page once, and its result back to the engine.

import { Problem, ownInputs, submit, workspace } from "./api.js";
import { t } from "./dom.js";
import { hear, loader, tell } from "./host.js";

/** Open calls by session id. `old` ones were open before this page loaded, and may have been started.
 * @type {Map<number, {card: Card<"browser_tool">, cause: string, old: boolean, taken?: boolean}>} */
const calls = new Map();

/** Tries until the engine has answered, since the tool's work cannot be done again.
 * @param {number} sessionId @param {Record<string, unknown>} body @returns {Promise<boolean>} */
async function deliver(sessionId, body) {
  const card = calls.get(sessionId)?.card;
  if (!card) return false;
  try {
    await submit(`/cards/${card.id}`, body);
    return true;
  } catch (error) {
    const { status, message } = /** @type {Problem} */ (error);
    if (status === 404 || status === 409) return false;
    if (status === 400 || status === 413 || status === 422)
      return "value" in body && (await deliver(sessionId, { error: message }), false);
    await new Promise((resolve) => setTimeout(resolve, status === 401 ? 15000 : 2000));
    return deliver(sessionId, body);
  }
}

/** @param {Card<"browser_tool">} card */
export const cancelCall = (card) => deliver(card.sessionId, { error: t("It was cancelled.") });

/** @param {ChatEvent} event @param {boolean} isNew */
export function trackCall(event, isNew) {
  if (!isNew) ownInputs.add(event.cause);
  if (event.type === "card" && event.card.kind === "browser_tool" && !calls.has(event.card.sessionId))
    calls.set(event.card.sessionId, { card: event.card, cause: event.cause, old: !isNew });
  for (const [sessionId, { card }] of calls)
    if (event.type === "card_closed" && card.id === event.id) {
      calls.delete(sessionId);
      if (isNew) tell("tool-abort", { sessionId });
    }
}

/** Hands the open calls to the host page.
 * @param {Conversation} conversation @param {(card: Card<"browser_tool">) => void} show */
export function startCalls({ id, user }, show) {
  for (const [sessionId, call] of calls) {
    const { card, cause, old, taken } = call;
    show(card);
    if (
      taken ||
      !ownInputs.has(cause) ||
      loader.courier ||
      loader.running.includes(`confiqure:${id}:${sessionId}`)
    )
      continue;
    call.taken = true;
    const { tool: toolName, input, timeoutMs } = card;
    const context = { conversationId: id, endUserHandle: user, workspaceKey: workspace };
    if (parent === window) deliver(sessionId, { error: t("This works only inside the app.") });
    else if (old && !card.idempotent) deliver(sessionId, { error: "outcome_unknown" });
    else tell("tool", { sessionId, toolName, input, timeoutMs, ...context });
  }
}

/** @param {(card: Card<"browser_tool">, progress: string) => void} show */
export function hearResults(show) {
  hear("tool-result", async ({ sessionId, result = null, error }) => {
    const ok = await deliver(sessionId, error ? { error: String(error) } : { value: result });
    tell("tool-result-ack", { sessionId, ok });
  });
  hear("tool-progress", ({ sessionId, message }) => {
    const call = calls.get(sessionId);
    if (call) show(call.card, String(message));
  });
}
