// Places a graph's nodes in columns, each to the right of all that it waits on.

export const [WIDTH, ACROSS, DOWN, APART] = [204, 52, 14, 26];

/**
 * @typedef {object} Box a node, or the lane that an edge takes through a column
 * @property {number} column
 * @property {number} y its top
 * @property {number} height
 * @property {Box[]} before what leads to it from the column on its left
 */

/** Gates that exclude each other form a cycle; the edge that closes one is not counted.
 * @param {Api.Edge[]} edges */
function columnsOf(edges) {
  const into = Map.groupBy(edges, (edge) => edge.to);
  /** @type {Map<string, number>} */
  const columns = new Map();
  /** @param {string} id @returns {number} */
  function column(id) {
    if (!columns.has(id)) {
      columns.set(id, -1);
      columns.set(id, Math.max(-1, ...(into.get(id) ?? []).map((edge) => column(edge.from))) + 1);
    }
    return columns.get(id) ?? 0;
  }
  return column;
}

/** Each node's id, to that of one node in its connected part. @param {Api.Edge[]} edges */
function partsOf(edges) {
  const joined = new Map();
  /** @param {string} id @returns {string} */
  const part = (id) => (joined.has(id) ? part(joined.get(id)) : id);
  for (const { from, to } of edges) if (part(from) !== part(to)) joined.set(part(to), part(from));
  return part;
}

/** @param {Box} box */
export const middle = (box) => box.y + box.height / 2;

/** Puts each box as level with what leads to it as its neighbours allow. Gives the bottom.
 * @param {Box[]} boxes one connected part @param {number} top */
function stack(boxes, top) {
  /** @param {number[]} values */
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / Math.max(values.length, 1);
  const wanted = (/** @type {Box} */ box) => mean(box.before.map(middle));
  const byColumn = Map.groupBy(
    boxes.toSorted((a, b) => a.column - b.column),
    (box) => box.column,
  );
  for (const column of byColumn.values()) {
    let free = -Infinity;
    for (const box of column.sort((a, b) => wanted(a) - wanted(b))) {
      box.y = Math.max(free, wanted(box) - box.height / 2);
      free = box.y + box.height + DOWN;
    }
    const pushed = mean(column.map((box) => middle(box) - wanted(box)));
    for (const box of column) box.y -= pushed;
  }
  const highest = Math.min(...boxes.map((box) => box.y));
  for (const box of boxes) box.y += top - highest;
  return Math.max(...boxes.map((box) => box.y + box.height));
}

/** @param {Api.Endpoint["graph"]} graph @param {(node: Api.GraphNode) => number} heightOf */
export function layOut({ nodes, edges }, heightOf) {
  const [column, part] = [columnsOf(edges), partsOf(edges)];
  /** @type {Map<string, Box>} */
  const boxes = new Map(
    nodes.map((node) => [node.id, { column: column(node.id), y: 0, height: heightOf(node), before: [] }]),
  );
  const box = (/** @type {string} */ id) => /** @type {Box} */ (boxes.get(id));
  const all = nodes.map(({ id }) => ({ id, box: box(id) }));
  const routes = edges.map((edge) => {
    const [route, last] = [[box(edge.from)], box(edge.to)];
    for (let at = route[0].column + 1; at < last.column; at++) {
      route.push({ column: at, y: 0, height: 0, before: route.slice(-1) });
      all.push({ id: edge.from, box: route[route.length - 1] });
    }
    if (last.column > route[0].column) last.before.push(...route.slice(-1));
    return { edge, route: [...route, last] };
  });
  let bottom = -APART;
  for (const members of Map.groupBy(all, ({ id }) => part(id)).values())
    bottom = stack(
      members.map((member) => member.box),
      bottom + APART,
    );
  const width = Math.max(...all.map((member) => member.box.column)) * (WIDTH + ACROSS) + WIDTH;
  return { box, routes, width, height: bottom };
}
