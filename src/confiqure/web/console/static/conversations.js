// The list of conversations, and one transcript.

import { changeList, h, icon, pairs } from "../../static/dom.js";
import { markdown } from "../../static/markdown.js";
import {
  badge,
  chips,
  empty,
  endpointPicker,
  facts,
  mono,
  number,
  pagedTable,
  picker,
  searchBox,
  showMore,
  to,
  under,
  when,
  who,
} from "./parts.js";
import { read } from "./session.js";

/** @type {Record<Api.Outcome, string>} */
export const OUTCOMES = {
  finished: "Finished",
  saved: "Saved, not finished",
  dropped: "Dropped",
  open: "Open",
  unused: "No reply",
};
const CARDS = {
  suggestion: "Suggestion",
  consent: "Consent",
  secret: "Masked input",
  permission: "Permission",
  delete: "Deletion",
  link: "Link",
  browser_tool: "Browser tool",
};
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

/** @param {Api.Conversation} conversation */
const outcomeView = ({ outcome, asking }) => [
  badge(OUTCOMES[outcome], `o-${outcome}`),
  asking &&
    !["finished", "unused"].includes(outcome) &&
    h("span.note", {}, " at ", mono(asking.replace(/^\S+ /, ""))),
];

/** @type {Api.View} */
export async function conversations(query, workspace) {
  /** @type {(after?: string) => Promise<Api.Page<Api.Conversation>>} */
  const load = (after) => read("conversations", query, after);
  return {
    title: "Conversations",
    tools: [
      searchBox(query, "Search by user, organization or id"),
      endpointPicker(workspace, query.get("end") ?? "", true),
      picker("outcome", "Outcome", query.get("outcome") ?? "", [
        ["", "Any outcome"],
        ...Object.entries(OUTCOMES),
      ]),
    ],
    body: [
      h(
        "div.actions",
        {},
        chips(query, { left: "Left at", days: "Days:", user: "User:", org: "Organization:" }),
      ),
      pagedTable(
        await load(),
        load,
        ["Began", "User", "Endpoint", "Outcome", "#Model calls", "#Tokens"],
        (item) => [
          to("conversation", { id: item.id }, when(item.created)),
          who(item),
          mono(item.end),
          outcomeView(item),
          number(item.model_calls),
          number(item.input_tokens + item.output_tokens),
        ],
        empty(query.size ? "No conversation matches." : "No conversations yet."),
      ),
    ],
  };
}

/** @param {Card} card @returns {Child} */
function cardDetails(card) {
  const json = (/** @type {unknown} */ value) => h("pre", {}, JSON.stringify(value, null, 2));
  if (card.kind === "permission") return json(card.arguments);
  if (card.kind === "browser_tool") return json(card.input);
  if (card.kind === "delete") return card.records.map(({ key, label }) => to("record", { key }, label));
  return card.kind === "link" && under(`A link to ${card.url}`);
}

/** @param {Card} card */
function cardView(card) {
  const offered = h(
    "div.actions",
    {},
    card.options.map(({ label }) => badge(label)),
  );
  if (card.kind === "question") return h("div.said", {}, h("p", {}, card.text), offered);
  return h(
    "div.box.stack.summary",
    {},
    under(CARDS[card.kind]),
    h("p.said", {}, card.text),
    cardDetails(card),
    offered,
  );
}

/** What the user saw of an event, without its controls. @param {ChatEvent} event @returns {Child} */
function eventView(event) {
  switch (event.type) {
    case "user":
      return [
        h("p.mine", {}, h("span.unseen", {}, "User: "), event.text),
        event.masked && h("p.note.masked", {}, icon("lock"), "A possible secret was hidden."),
      ];
    case "message":
      return h(
        "div.said",
        {},
        event.markdown ? [markdown(event.text), under("Written by the model")] : h("p", {}, event.text),
      );
    case "receipt": {
      const waits = event.status === "pending";
      const title = { saved: "Saved", draft: "Saved to the draft", pending: "Not applied yet" }[event.status];
      const top = h(
        "header",
        {},
        icon(waits ? "clock" : "check"),
        h("b.grow", {}, title),
        !waits && to("record", { key: event.key }, `Revision ${event.revision}`),
      );
      return h(`div.receipt.${event.status}`, {}, top, changeList(event.changes));
    }
    case "rejected":
      return h(
        "div.refused",
        {},
        icon("alert"),
        h(
          "div.stack",
          {},
          event.rejections.map(({ title, reason }) => h("p", {}, title && h("b.line", {}, title), reason)),
        ),
      );
    case "summary":
      return h(
        "div.box.stack.summary",
        {},
        h("b", {}, event.title),
        pairs(event.rows.map((row) => [row.title, row.text])),
      );
    case "card":
      return cardView(event.card);
    case "tool": {
      const mark = icon(event.status === "done" ? "check" : event.status === "running" ? "play" : "alert");
      return h(
        `div.tool.${event.status}`,
        {},
        mark,
        h("div", {}, mono(event.name), " ", h("span.note", {}, event.status), h("p.note", {}, event.text)),
      );
    }
    case "complete":
      return h("p.divider", {}, icon("check"), "Finished");
    case "closed":
      return h("p.divider.faint", {}, icon("clock"), "Timed out");
  }
}

/** A time, or a card that was shown again, is not repeated. @param {Api.Transcript["items"]} events */
function lines(events) {
  let [lastTime, lastCard] = ["", ""];
  return events.flatMap((event) => {
    const [view, card] = [eventView(event), event.type === "card" ? event.card.id : ""];
    if (!view || (card && card === lastCard)) return [];
    const time = clock.format(event.at * 1000);
    const stamp = h(
      "span.note",
      { title: new Date(event.at * 1000).toISOString() },
      time !== lastTime && time,
    );
    [lastTime, lastCard] = [time, card];
    return [h("li", {}, stamp, h("div.items", {}, view))];
  });
}

/** @type {Api.View} */
export async function conversation(query) {
  /** @type {(after?: string) => Promise<Api.Transcript>} */
  const load = (after) => read("transcript", query, after);
  const { about, items, next } = await load();
  const { user, org, end } = about;
  const list = h("ol.transcript", {}, lines(items));
  const side = facts([
    ["Outcome", outcomeView(about)],
    ["User", to("conversations", { user, org }, user)],
    ["Organization", org && to("conversations", { org }, org)],
    ["Endpoint", to("endpoints", { end }, end)],
    ["Began", when(about.created)],
    ["Model calls", number(about.model_calls)],
    ["Tokens", `${number(about.input_tokens)} in, ${number(about.output_tokens)} out`],
    ["Id", mono(about.id)],
  ]);
  return {
    title: "Transcript",
    body: h(
      "div.beside",
      {},
      h("div.pane", {}, side),
      h("div.pane", {}, list, showMore(list, next, load, lines)),
    ),
  };
}
