// Consent decisions, and the events that the hook has not taken.

import { announce, fill, h } from "../../static/dom.js";
import {
  action,
  badge,
  chips,
  count,
  empty,
  mono,
  number,
  pagedTable,
  picker,
  redraw,
  searchBox,
  to,
  under,
  when,
  who,
} from "./parts.js";
import { post, read, send } from "./session.js";

async function download() {
  const href = URL.createObjectURL(await (await send("consents/export?format=csv")).blob());
  h("a", { href, download: "consents.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {Api.View} */
export async function consents(query) {
  /** @type {(after?: string) => Promise<Api.Page<Api.Decision>>} */
  const load = (after) => read("consents", query, after);
  return {
    title: "Consents",
    tools: [
      searchBox(query, "Search by user, organization or consent"),
      picker("decision", "Decision", query.get("decision") ?? "", [
        ["", "Any decision"],
        ["accepted", "Accepted"],
        ["declined", "Declined"],
        ["withdrawn", "Withdrawn"],
      ]),
      action("", "Export all as CSV", download),
    ],
    body: [
      h("div.actions", {}, chips(query, { record: "Record:" })),
      pagedTable(
        await load(),
        load,
        ["When", "User", "Decision", "Consent and its wording", "Evidence"],
        (item) => [
          when(item.at),
          who(item),
          badge(item.decision, `d-${item.decision}`),
          [
            mono(item.consent),
            " ",
            h("span.note.mono", { title: `SHA-256 of the wording: ${item.hash}` }, item.hash.slice(0, 8)),
            under(item.text),
          ],
          h(
            "span.inline",
            {},
            to("record", { key: item.record }, "Record"),
            item.conversation && to("conversation", { id: item.conversation }, "Transcript"),
          ),
        ],
        empty(query.size ? "No decision matches." : "No consent has been decided yet."),
      ),
    ],
  };
}

/** @param {Api.Undelivered} item */
function delivery({ status, due, event }) {
  if (status === "queued") return [badge("retrying", "pending"), under("Next try ", when(due))];
  const replay = action("", "Replay", async () => {
    const { count } = await post("failed-events/replay", { id: event.id });
    const done = h("span.badge.live", { tabIndex: -1 }, count ? "queued again" : "already replayed");
    fill(replay, done);
    done.focus();
  });
  return replay;
}

async function replayAll() {
  announce(`${count((await post("failed-events/replay", {})).count, "event")} queued again.`);
  redraw();
}

/** @type {Api.View} */
export async function events(_, workspace) {
  /** @type {(after?: string) => Promise<Api.Page<Api.Undelivered> & {failed: number, queued: number}>} */
  const load = (after) => read("events", {}, after);
  const first = await load();
  const waiting = first.queued ? `${count(first.queued, "event")} on the way.` : "";
  return {
    title: "Failed events",
    tools: first.failed && action("primary", `Replay all ${number(first.failed)}`, replayAll),
    body: [
      first.items.length &&
        h(
          "p.note",
          {},
          `${count(first.failed, "event")} given up on. ${waiting} A replayed event keeps its id, and may arrive after newer ones.`,
        ),
      pagedTable(
        first,
        load,
        ["Event", "When", "User", "Last error", "#Tries", "Delivery"],
        (item) => [
          h(
            "details",
            {},
            h("summary", {}, mono(item.event.type), " ", h("span.note", {}, item.event.end)),
            h("pre", {}, JSON.stringify(item.event, null, 2)),
          ),
          when(Date.parse(item.event.at) / 1000),
          who(item.event),
          item.error,
          number(item.attempts),
          delivery(item),
        ],
        empty(
          "No event has failed.",
          workspace.hook
            ? waiting || "Your hook has taken them all."
            : "This workspace has no callback hook.",
        ),
      ),
    ],
  };
}
