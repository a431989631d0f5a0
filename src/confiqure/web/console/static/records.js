// The list of an endpoint's records, and one record with its history.

import { h, icon } from "../../static/dom.js";
import {
  address,
  badge,
  count,
  empty,
  endpointPicker,
  facts,
  mono,
  number,
  pagedTable,
  panel,
  picker,
  searchBox,
  showMore,
  table,
  to,
  under,
  when,
  who,
} from "./parts.js";
import { read } from "./session.js";

/** @type {Record<string, string>} */
const ROUTES = {
  tap: "by a tap or the form",
  reader: "by the local reader",
  model: "by the model",
  host: "by the host",
  tool: "by a tool",
  browser_tool: "by a browser tool",
  secret: "in the masked box",
  consent: "on a consent card",
  undo: "by undo",
};

/** @type {Api.View} */
export async function records(query, workspace) {
  const filtered = query.has("q") || query.has("state");
  const end = query.get("end") ?? workspace.endpoints[0].end;
  const multi = workspace.endpoints.some((e) => e.end === end && e.type === "multi");
  query.set("end", end);
  /** @type {(after?: string) => Promise<Api.Page<Api.Stored & {summary: string}>>} */
  const load = (after) => read("records", query, after);
  return {
    title: "Records",
    tools: [
      searchBox(query, multi ? "Search by key, owner or value" : "Search by key or owner"),
      endpointPicker(workspace, end),
      picker("state", "State", query.get("state") ?? "", [
        ["", "Any state"],
        ["live", "Live"],
        ["draft", "Draft"],
        ["deleted", "Deleted"],
      ]),
    ],
    body: pagedTable(
      await load(),
      load,
      ["Record", "Owner", "State", "#Revision", "Changed"],
      (item) => [
        [to("record", { key: item.key }, item.label), under(item.summary)],
        who(item),
        badge(item.state, item.state),
        number(item.revision),
        when(item.updated),
      ],
      empty(filtered ? "No record matches." : `${end} has no records yet.`),
    ),
  };
}

/** @param {Api.Revision} revision */
function revisionView({ number, user, route, state, at, changes }) {
  const rows = changes.map((change) =>
    h(
      "div",
      {},
      h("dt", {}, mono(change.path)),
      h(
        "dd",
        {},
        change.old && [h("del", {}, change.old), icon("arrow"), h("span.unseen", {}, " changed to ")],
        h("ins", {}, change.new),
      ),
    ),
  );
  return h(
    "li",
    {},
    h("header", {}, h("b", {}, `Revision ${number}`), badge(state, state), h("span.note", {}, when(at))),
    under(user && [h("bdi", {}, user), ", "], ROUTES[route] ?? `by ${route}`),
    rows.length && h("dl", {}, rows),
  );
}

/** @type {Api.View} */
export async function record(query) {
  const key = query.get("key") ?? "";
  /** @type {(after?: string) => Promise<Api.Page<Api.Revision>>} */
  const load = (after) => read("history", { key }, after);
  /** @type {[Api.Opened, Api.Page<Api.Revision>]} */
  const [found, history] = await Promise.all([read("record", { key }), load()]);
  const { end, org, user, fields, problems } = found;
  const broken = found.state === "live" && problems.length > 0;
  const values = fields.map(({ path, text, given }) => [
    mono(path),
    h(given ? "span.value" : "span.value.unset", {}, text),
  ]);
  const revisions = h("ol.timeline", {}, history.items.map(revisionView));
  const gaps = problems.map(({ path, reason }) => h("p", {}, mono(path), " ", reason));
  return {
    title: found.label,
    tools: [
      h("a.button", { href: address("conversations", { org, user }) }, "Its owner's conversations"),
      h("a.button", { href: address("consents", { record: key }) }, "Its consents"),
    ],
    body: [
      h(
        "div.pane",
        {},
        facts([
          ["State", broken ? badge("needs repair", "repair") : badge(found.state, found.state)],
          ["Endpoint", to("records", { end }, end)],
          ["User", user],
          ["Organization", org],
          ["Created", when(found.created)],
          ["Key", mono(key)],
        ]),
      ),
      h(
        "div.halves.top",
        {},
        panel(
          "Values",
          "Defaults are grey. Secrets are never shown.",
          gaps.length && h("div.refused", {}, icon("alert"), h("div", {}, gaps)),
          table(["Path", "Value"], values),
          found.total > fields.length &&
            under(`The first ${number(fields.length)} of ${count(found.total, "value")}.`),
        ),
        panel(
          "History",
          "Newest first.",
          revisions,
          showMore(revisions, history.next, load, (items) => items.map(revisionView)),
        ),
      ),
    ],
  };
}
