// The conversation so far, drawn from its events.

import { cardView } from "./cards.js";
import { attemptAction, box, setBusy, setHint } from "./composer.js";
import { announce, button, changeList, fill, h, icon, pairs, t } from "./dom.js";
import { markdown } from "./markdown.js";
import { cancelCall } from "./tools.js";

const items = h("div.items");
const draft = h("div.said");
const unsent = h("div.items");
const dots = h("div.dots", { hidden: true }, h("i"), h("i"), h("i"));
export const content = h("div.content", {}, items, draft, unsent, dots);
export const log = h("div.log", { role: "log", ariaLive: "off", tabIndex: 0 }, content);

/** @type {Map<string, ReturnType<typeof cardView>>} */
const cards = new Map();
/** @type {Map<string, HTMLElement>} */
const bubbles = new Map();
/** @type {Map<string, HTMLElement>} */
const calls = new Map();
/** Inputs that the engine has not dealt with yet. */
const waiting = new Set();
let live = false;

export const isIdle = () => !waiting.size && !items.querySelector(".running");
export const toEnd = () => log.scrollTo(0, 0);

/** @param {HTMLElement} node */
function add(node) {
  items.append(node);
  if (!live) return;
  node.classList.add("new");
  if (!node.matches(".mine")) announce(node.innerText);
}

/** Shows a message before the engine has it, and gives the way to take it back.
 * @param {string} id @param {string} text */
export function showUnsent(id, text) {
  const bubble = h("p.mine.unsent", {}, text);
  if (!bubbles.has(id)) bubbles.set(id, unsent.appendChild(bubble));
  toEnd();
  return () => bubble.isConnected && (bubble.remove(), bubbles.delete(id));
}

/** Keeps the keyboard where the next answer goes, but never takes it from something else. */
function moveFocus() {
  const active = document.activeElement;
  const next = [...cards.values()].at(-1);
  const input = next?.node.querySelector("input");
  const stranded =
    active?.matches(".card, .log") || (active === box && !box.value && next?.card.kind === "secret");
  if (!stranded || !document.hasFocus()) return;
  const typing = !next || !next.node.querySelector("button:not(.quiet)");
  (input ?? (typing && matchMedia("(pointer: fine)").matches ? box : next?.node))?.focus({
    preventScroll: true,
  });
}

/** Whether a card gives way to a newer one. @param {Card} older @param {Card} newer */
const yields = (older, newer) =>
  older.kind === "question"
    ? newer.kind !== "link"
    : older.kind === "suggestion" && /question|suggestion/.test(newer.kind);

/** @param {string} id */
function closeCard(id) {
  cards.get(id)?.close();
  cards.delete(id);
}

/** @param {ChatEvent<"receipt">} receipt */
function receiptView({ status, undo, key, revision, changes }) {
  const title = { saved: t("Saved"), draft: t("Saved to the draft"), pending: t("Not applied yet") }[status];
  const reverse = button("quiet", () => attemptAction("undo", { key, revision }).then(toEnd), t("Undo"));
  reverse.ariaLabel = t("Undo: {names}", { names: changes.map((change) => change.title).join(", ") });
  const top = h(
    "header",
    {},
    icon(status === "pending" ? "clock" : "check"),
    h("b", {}, title),
    undo && reverse,
  );
  return h(`div.receipt.${status}`, {}, top, changeList(changes));
}

/** @param {ChatEvent<"tool">} call */
function toolView({ title, status, text }) {
  const state = {
    running: t("Running"),
    done: t("Done"),
    failed: t("Failed"),
    denied: t("Not allowed"),
    unknown: t("Outcome unknown"),
  }[status];
  const mark = status === "running" ? h("span.spinner") : icon(status === "done" ? "check" : "alert");
  const words = h("div.grow", {}, h("b", {}, title), " ", h("span.note", {}, state), h("p.note", {}, text));
  return h(`div.tool.${status}`, {}, mark, words);
}

/** @type {{[K in keyof EventParts]: (event: ChatEvent<K>) => void}} */
const handlers = {
  user({ id, text, masked }) {
    bubbles.get(id)?.remove();
    const bubble = h("p.mine", {}, h("span.unseen", {}, t("You:"), " "), text);
    bubbles.set(id, bubble);
    waiting.add(id);
    if (text) items.append(bubble);
    if (masked) add(h("p.note.masked", {}, icon("lock"), t("A possible secret was hidden.")));
  },
  delta: ({ text }) => fill(draft, markdown(text)),
  message({ text, markdown: rich }) {
    const streamed = draft.firstChild;
    const node = h("div.said", {}, rich ? markdown(text) : h("p", {}, text));
    fill(draft);
    add(node);
    if (streamed) node.classList.remove("new");
  },
  receipt: (event) => add(receiptView(event)),
  rejected({ rejections }) {
    const lines = rejections.map(({ title, reason }) => h("p", {}, title && h("b.line", {}, title), reason));
    add(h("div.refused", {}, icon("alert"), h("div.stack", {}, lines)));
  },
  summary: ({ title, rows }) =>
    add(h("div.box.stack.summary", {}, h("h2", {}, title), pairs(rows.map((row) => [row.title, row.text])))),
  card({ card }) {
    if (card.kind === "browser_tool") return;
    const old = cards.get(card.id);
    const active = /** @type {HTMLElement} */ (document.activeElement);
    const hadFocus = old?.node.contains(active);
    old?.node.remove();
    cards.delete(card.id);
    for (const [id, other] of cards) {
      if (!yields(other.card, card)) continue;
      closeCard(id);
      // A question that nobody replied to is no part of the story.
      if (other.card.kind === "question" && !other.node.nextElementSibling?.matches(".mine"))
        other.node.remove();
    }
    // One that comes again keeps what was typed into it.
    const view = old && JSON.stringify(old.card) === JSON.stringify(card) ? old : cardView(card, toEnd);
    cards.set(card.id, view);
    add(view.node);
    if (hadFocus) (view === old ? active : view.node).focus();
  },
  card_closed: ({ id }) => closeCard(id),
  tool(event) {
    const [node, old] = [toolView(event), calls.get(event.call)];
    calls.set(event.call, node);
    node.dataset.tool = event.name;
    if (old?.matches(".running") && event.status === "running") return old.replaceWith(node);
    old?.remove();
    add(node);
  },
  turn({ id }) {
    waiting.delete(id);
    fill(draft);
  },
  complete: () => add(h("p.divider", {}, icon("check"), t("Setup complete"))),
  closed() {
    [...cards.keys()].forEach(closeCard);
    waiting.clear();
  },
};

/** Adds a way out, and the host page's progress, to a running browser tool.
 * @param {Card<"browser_tool">} card @param {string} [progress] */
export function showCall(card, progress) {
  const row = [...calls.values()].findLast(
    (node) => node.dataset.tool === card.tool && node.matches(".running"),
  );
  if (!row?.querySelector("button")) row?.append(button("quiet", () => cancelCall(card), t("Cancel")));
  if (!row || !progress) return;
  fill(/** @type {Element} */ (row.querySelector("p")), progress);
  announce(progress);
}

/** @template {keyof EventParts} K @param {ChatEvent<K>} event @param {boolean} isNew false for history */
export function show(event, isNew) {
  live = isNew;
  handlers[event.type]?.(event);
  dots.hidden = !waiting.size || Boolean(draft.firstChild);
  setBusy(waiting.size > 0 || Boolean(draft.firstChild));
  const last = [...cards.values()].at(-1)?.card;
  setHint(last?.kind === "question" ? last.field : undefined);
  if (isNew && (event.type === "turn" || event.type === "card")) moveFocus();
}
