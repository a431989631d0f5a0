// One endpoint: its options, gate graph, fields and tools.

import { h } from "../../static/dom.js";
import { graphView } from "./graph.js";
import { address, badge, empty, facts, mono, number, panel, table, to, under } from "./parts.js";
import { read } from "./session.js";

/** @param {Api.Part} part */
const marks = (part) =>
  h(
    "span.actions",
    {},
    part.marks.map((mark) => badge(mark)),
  );

/** @param {Api.Part} part */
const gates = (part) =>
  part.gates.map(({ requires, message, required }) =>
    h("div", {}, h("code", {}, requires), under(message, required && " Required while the gate is open.")),
  );

/** @param {Api.Endpoint} endpoint */
function options({ end, name, type, scope, data_scope, roles, protect, records }) {
  const held = Object.entries(records).map(([state, many], index) => [
    index && " · ",
    to("records", { end, state }, `${number(many)} ${state}`),
  ]);
  return facts([
    ["Class", mono(name)],
    ["Type", protect ? `${type}, protected` : type],
    ["Belongs to", data_scope === "org" ? "the organization" : "the user"],
    ["Its chat reaches", scope === "limited" ? "this endpoint" : "every endpoint"],
    ["Changed by", roles.join(", ") || "anyone"],
    ["Records", held],
  ]);
}

/** @type {Api.View} */
export async function endpoints(query, workspace) {
  /** @type {Api.Endpoint} */
  const endpoint = await read("endpoint", { end: query.get("end") ?? workspace.endpoints[0].end });
  const tabs = workspace.endpoints.map(({ end }) =>
    h(
      "a",
      {
        id: `tab${end}`,
        href: address("endpoints", { end }),
        ariaCurrent: end === endpoint.end ? "true" : null,
      },
      end,
    ),
  );
  const fields = endpoint.fields.map((field) => [
    [mono(field.path), under(field.description)],
    [field.type, under(field.choices.join(", "))],
    field.default,
    marks(field),
    gates(field),
  ]);
  const tools = endpoint.tools.map((tool) => [
    [mono(tool.name), under(tool.description)],
    tool.writes && mono(tool.writes),
    [marks(tool), tool.roles.length && under(`Roles: ${tool.roles.join(", ")}`)],
    gates(tool),
  ]);
  const drawn = endpoint.graph.nodes.length
    ? graphView(endpoint.graph)
    : empty("No gates: every field can be set at any time.");
  return {
    title: "Endpoints",
    tools: h("a.button", { href: address("playground", { end: endpoint.end }) }, "Try it in the playground"),
    body: [
      h("div.tabs", {}, tabs),
      panel(endpoint.title, endpoint.description, options(endpoint)),
      panel("Gate graph", "What waits on what. Fields that take no part are left out.", drawn),
      panel("Fields", "", table(["Path", "Type", "Default", "Marks", "Gate"], fields)),
      tools.length && panel("Tools", "", table(["Name", "Writes", "Marks", "Gate"], tools)),
    ],
  };
}
