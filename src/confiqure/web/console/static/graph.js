// Draws an endpoint's gate graph.

import { h } from "../../static/dom.js";
import { ACROSS, layOut, middle, WIDTH } from "./layout.js";
import { svg } from "./parts.js";

const [CHARACTERS, LINES, LINE, PAD, MARGIN] = [26, 4, 16, 12, 12];
const KINDS = {
  field: "Field",
  consent: "Consent",
  secret: "Secret",
  system: "System only",
  section: "Section",
  tool: "Tool",
};
const EDGES = { opens: "is read by the gate of", fills: "fills", holds: "holds" };

/** A node's gates, wrapped. The table of fields has them whole. @param {Api.GraphNode} node */
function conditions({ requires }) {
  const text = requires.map((gate) => (requires.length > 1 ? `(${gate})` : gate)).join(" && ");
  const piece = new RegExp(`\\S.{0,${CHARACTERS - 1}}(?= |$)|\\S{${CHARACTERS}}`, "gu");
  const clauses = text ? `if ${text}`.replace(/\s+/g, " ").split(/ (?=&&|\|\|)/) : [];
  const lines = clauses.flatMap((clause) => clause.match(piece) ?? []);
  return lines.length > LINES ? [...lines.slice(0, LINES - 1), "…"] : lines;
}

/** @param {Api.GraphNode} node */
const heightOf = (node) => 52 + (node.requires.length && 12 + conditions(node).length * LINE);

/** @param {import("./layout.js").Box} box */
const leftOf = (box) => box.column * (WIDTH + ACROSS);

/** @param {import("./layout.js").Box[]} route */
function path(route) {
  const [first, last] = [route[0], route[route.length - 1]];
  if (last.column <= first.column) {
    // The edge that closes a cycle runs back, below the one that runs forward.
    const [from, to] = [first.y + first.height - 10, last.y + last.height - 10];
    const [start, end] = [leftOf(first), leftOf(last) + WIDTH + 2];
    return `M${start} ${from}C${start - 26} ${from} ${end + 26} ${to} ${end} ${to}`;
  }
  const curves = route.slice(1).map((box, index) => {
    const [x, from, to] = [leftOf(box), middle(route[index]), middle(box)];
    const bend = x - ACROSS / 2 - 4;
    return `C${bend} ${from} ${bend} ${to} ${x - 8} ${to}H${box === last ? x - 2 : x + WIDTH}`;
  });
  return `M${leftOf(first) + WIDTH} ${middle(first)}${curves.join("")}`;
}

/** @param {Api.GraphNode} node @param {import("./layout.js").Box} box */
function nodeView(node, box) {
  const name = node.id.length < CHARACTERS - 1 ? node.id : `…${node.id.slice(3 - CHARACTERS)}`;
  return svg(
    "g",
    { class: `node k-${node.kind}`, transform: `translate(${leftOf(box)} ${box.y})` },
    svg("title", {}, [node.id, ...node.requires].join("\n")),
    svg("rect", { width: WIDTH, height: box.height, rx: 10 }),
    svg("text", { class: "kind", x: PAD, y: 19 }, KINDS[node.kind]),
    svg("text", { class: "name", x: PAD, y: 38 }, name),
    node.requires.length && svg("line", { x1: 0, x2: WIDTH, y1: 50, y2: 50 }),
    conditions(node).map((line, index) => svg("text", { class: "gate", x: PAD, y: 69 + index * LINE }, line)),
  );
}

/** @param {Api.Endpoint["graph"]} graph */
export function graphView(graph) {
  const { box, routes, ...size } = layOut(graph, heightOf);
  const [width, height] = [size.width + 2 * MARGIN, size.height + 2 * MARGIN];
  const arrow = svg(
    "marker",
    { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 5, markerHeight: 5, orient: "auto" },
    svg("path", { d: "M0 0 8 4 0 8z" }),
  );
  const inWords = graph.edges.map(({ from, to, kind }) => `${from} ${EDGES[kind]} ${to}.`).join(" ");
  const drawing = svg(
    "svg",
    {
      class: "graph",
      viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`,
      role: "img",
      "aria-label": `Gate graph. ${inWords}`,
    },
    arrow,
    routes.map(({ edge, route }) =>
      svg("path", { class: `edge ${edge.kind}`, d: path(route), "marker-end": "url(#arrow)" }),
    ),
    graph.nodes.map((node) => nodeView(node, box(node.id))),
  );
  // It shrinks a little to fit, and past that it scrolls.
  Object.assign(drawing.style, { maxWidth: `${width}px`, minWidth: `${width * 0.8}px` });
  const key = Object.entries(EDGES).map(
    ([kind, words]) =>
      graph.edges.some((edge) => edge.kind === kind) &&
      h(
        "span",
        {},
        svg(
          "svg",
          { viewBox: "0 0 26 8", "aria-hidden": "true" },
          svg("path", { class: `edge ${kind}`, d: "M1 4h24" }),
        ),
        words,
      ),
  );
  return [
    h("div.canvas", { tabIndex: 0, role: "group", ariaLabel: "Gate graph" }, drawing),
    h("div.legend", {}, key),
  ];
}
