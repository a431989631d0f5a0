// Cards: whatever needs the person.

import { Problem, submit } from "./api.js";
import { button, changeList, fill, form, h, icon, link, pairs, t } from "./dom.js";
import { choicesOf, control, hasPicker } from "./inputs.js";

/** @typedef {(value: unknown) => void} Answer */

/** @param {Choice} option */
const isAnswer = ({ value }) => value !== null && !value.$action;

/** @param {Choice} option */
const isWayOut = ({ value }) => ["skip", "discard", "menu"].includes(value?.$action);

/** @param {Choice[]} options @param {Answer} answer @param {string} [look] of the first one */
const buttons = (options, answer, look = "primary") =>
  options.map((option, index) =>
    button(isWayOut(option) ? "quiet" : index ? "" : look, () => answer(option.value), option.label),
  );

/** @param {Child[]} children */
const actions = (...children) => h("div.actions", {}, children);

/** @param {Parameters<typeof icon>[0]} name @param {string} text */
const heading = (name, text) => h("h2", {}, icon(name), h("bdi", {}, text));

/** @param {Card<"question">} card @param {Answer} answer */
function question({ field, value, options }, answer) {
  const offered = field && choicesOf(field);
  const picks = offered && (field.kind === "list" || offered.length > options.filter(isAnswer).length);
  if (!field || !(picks || hasPicker(field))) {
    const chips = options.map((option) => {
      const chip = button(
        isWayOut(option) ? "chip.quiet" : option.value?.$action === "finish" ? "chip.primary" : "chip",
        () => answer(option.value),
        option.label,
      );
      if (field && value !== null && option.value === value)
        chip.prepend(icon("check"), h("span.unseen", {}, t("Now:"), " "));
      return chip;
    });
    return chips.length ? actions(chips) : null;
  }
  const { node, read } = control(field, value);
  const send = () => (read() === undefined ? node.querySelector("input")?.focus() : answer(read()));
  const others = picks || field.searchable ? options.filter((option) => !isAnswer(option)) : options;
  const entry = form(
    send,
    node,
    actions(h("button.primary", {}, t("Continue")), buttons(others, answer, "")),
  );
  entry.className = "box stack";
  return entry;
}

/** @param {Card<"secret">} card @param {Answer} answer */
function secret({ text, options }, answer) {
  // Named so that password managers do not take it for the user's login to the host's own site.
  const input = h("input", {
    type: "password",
    required: true,
    ariaLabel: text,
    autocomplete: "one-time-code",
  });
  input.spellcheck = false;
  const reveal = button("quiet", toggle, t("Show"));
  function toggle() {
    input.type = input.type === "text" ? "password" : "text";
    fill(reveal, input.type === "text" ? t("Hide") : t("Show"));
  }
  const entry = form(
    () => answer(input.value),
    h("div.inline", {}, input, reveal),

    actions(h("button.primary", {}, t("Save securely")), buttons(options, answer, "")),
  );
  entry.className = "stack";
  return entry;
}

/** What stays in the transcript, and the controls that go when the card closes.
 * @param {Card} card @param {Answer} answer @returns {[Child, Child]} */
function parts(card, answer) {
  const choose = (look = "primary") => actions(buttons(card.options, answer, look));
  switch (card.kind) {
    case "question":
      return [
        h("div.said", {}, h("p", {}, card.text), h("p.note", {}, card.field?.description)),
        question(card, answer),
      ];
    case "suggestion": {
      // Its text ends with the changes in words, for front ends that cannot draw them.
      const asked = card.text.split(` ${card.changes[0]?.title}: `)[0];
      return [[heading("edit", asked), changeList(card.changes)], choose()];
    }
    case "consent":
      return [[heading("shield", card.title), h("blockquote", {}, card.text)], choose()];
    case "secret":
      return [heading("lock", card.text), secret(card, answer)];
    case "permission": {
      const given = Object.entries(card.arguments).map(
        ([name, value]) =>
          /** @type {[string, Child]} */ ([name, typeof value === "string" ? value : JSON.stringify(value)]),
      );
      const secrets = t("It will use your stored {names}.", { names: card.secrets.join(", ") });
      return [
        [
          heading("shield", card.text),
          h("p.note", {}, card.description),
          given.length && pairs(given),
          card.secrets.length && h("p.note", {}, icon("lock"), secrets),
        ],
        choose(),
      ];
    }
    case "delete": {
      const names = card.records.map(({ label }) => h("li", {}, label));
      const named = names.length === 1 && card.text.includes(card.records[0].label);
      return [[heading("trash", card.text), !named && h("ul", {}, names)], choose("danger")];
    }
    case "link": {
      const url = /^https?:/i.test(card.url) && URL.canParse(card.url) && new URL(card.url);
      const open =
        url && Object.assign(link(url.href, card.text, icon("link")), { className: "button primary" });
      return [
        heading("link", t("Continue on {site}", { site: url ? url.host : "?" })),
        actions(
          open,
          button("quiet", () => answer(false), t("Cancel")),
        ),
      ];
    }
    default:
      return [null, null];
  }
}

/** @param {Card} card @param {() => void} onAnswer */
export function cardView(card, onAnswer) {
  const error = h("p.error", { role: "alert" });
  const controls = h("fieldset.stack");
  const look = card.kind === "question" ? "" : "box";
  const node = h(`div.card.stack.${look}`, { role: "group", ariaLabel: card.text, tabIndex: -1 });
  node.dataset.kind = card.kind;
  // The second half of a double click must not accept a card that has just slid under the pointer.
  if (look) node.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);

  /** @param {unknown} value */
  async function answer(value) {
    node.focus({ preventScroll: true });
    controls.disabled = true;
    fill(error);
    onAnswer();
    try {
      await submit(`/cards/${card.id}`, { value });
      close();
    } catch (problem) {
      if (problem instanceof Problem && problem.status === 409) return close();
      fill(error, /** @type {Error} */ (problem).message);
      controls.disabled = false;
    }
  }

  function close() {
    node.classList.add("closed");
    if (controls.contains(document.activeElement)) node.focus({ preventScroll: true });
    controls.remove();
  }

  const [body, inputs] = parts(card, answer);
  fill(controls, inputs, error);
  fill(node, body, inputs && controls);
  return { card, node, close };
}
