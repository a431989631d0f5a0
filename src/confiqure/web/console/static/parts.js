// The pieces that the console's pages are made of.

import { announce, button, fill, h } from "../../static/dom.js";

export const number = new Intl.NumberFormat().format;
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {number} many @param {string} noun */
export const count = (many, noun) => `${number(many)} ${noun}${many === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function when(seconds) {
  const date = new Date(seconds * 1000);
  return h("time", { dateTime: date.toISOString(), title: date.toISOString() }, moment.format(date));
}

/** Every page's address is a fragment, so the console works under any prefix.
 * @param {string} page @param {Record<string, string>} [query] */
export function address(page, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return `#/${page}${given.size ? `?${given}` : ""}`;
}

/** @param {string} page @param {Record<string, string>} query @param {Child[]} children */
export const to = (page, query, ...children) => h("a", { href: address(page, query) }, children);

/** This page again, with some of its query changed. @param {Record<string, string>} changes */
export function refine(changes) {
  const [page, query] = location.hash.slice(2).split("?");
  location.hash = address(page, { ...Object.fromEntries(new URLSearchParams(query)), ...changes });
}

export const redraw = () => dispatchEvent(new HashChangeEvent("hashchange"));

/** @param {Child[]} children */
export const mono = (...children) => h("span.mono", {}, children);

/** @param {Child[]} children */
export const under = (...children) => h("span.note.line", {}, children);

/** @param {string} text @param {string} [look] */
export const badge = (text, look = "") => h(`span.badge.${look}`, {}, text);

/** @param {{user: string, org: string | null}} owner */
export const who = ({ user, org }) => [h("bdi", {}, user || org), under(user ? org : "shared")];

/** @param {Child} title @param {Child} about @param {Child[]} children */
export const panel = (title, about, ...children) =>
  h("section.pane", {}, h("div", {}, h("h2", {}, title), h("p.note", {}, about)), children);

/** @param {string} title @param {Child} [more] */
export const empty = (title, more) => h("div.empty", {}, h("b", {}, title), h("p.note", {}, more));

/** @param {[string, Child][]} rows */
export const facts = (rows) =>
  h(
    "dl.facts",
    {},
    rows.map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

/** @param {string} name @param {string} label @param {string} now @param {[string, string][]} options */
export function picker(name, label, now, options) {
  const items = options.map(([key, text]) => h("option", { value: key, selected: key === now }, text));
  const select = h("select", { id: `by-${name}`, onchange: () => refine({ [name]: select.value }) }, items);
  return h("label.picker", {}, h("span.unseen", {}, label), select);
}

/** @param {Api.Workspace} workspace @param {string} now @param {boolean} [orAll] */
export function endpointPicker({ endpoints }, now, orAll) {
  /** @type {[string, string][]} */
  const options = endpoints.map(({ end }) => [end, end]);
  return picker("end", "Endpoint", now, orAll ? [["", "All endpoints"], ...options] : options);
}

/** @param {URLSearchParams} query @param {string} placeholder */
export function searchBox(query, placeholder) {
  const about = { id: "by-q", type: "search", placeholder, ariaLabel: placeholder, maxLength: 300 };
  const input = h("input", { ...about, value: query.get("q") ?? "" });
  input.oninput = () => input.value || refine({ q: "" });
  const onsubmit = (/** @type {Event} */ event) => (
    event.preventDefault(),
    refine({ q: input.value.trim() })
  );
  return h("form.search", { role: "search", onsubmit }, input);
}

/** The filters that a link set, each with a way to drop it.
 * @param {URLSearchParams} query @param {Record<string, string>} labels */
export const chips = (query, labels) =>
  Object.entries(labels).map(([name, label]) => {
    const text = `${label} ${query.get(name)}`;
    const chip = button("chip", () => refine({ [name]: "" }), text, " ×");
    return query.get(name) && Object.assign(chip, { ariaLabel: `Drop the filter: ${text}` });
  });

/** A button for a request. It shows a failure beside itself, and ignores clicks while it waits.
 * @param {string} look @param {string} label @param {() => Promise<unknown>} work */
export function action(look, label, work) {
  const fault = h("p.error", { role: "alert" });
  const control = button(look, run, label);
  async function run() {
    if (control.ariaDisabled) return;
    control.ariaDisabled = "true";
    fill(fault);
    await work().catch((error) => fill(fault, error.message));
    control.ariaDisabled = null;
  }
  return h("div.inline.action", {}, control, fault);
}

/** A heading that starts with # stands over numbers. @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const head = headings.map((text) => h(`th.${look(text)}`, { scope: "col" }, text.replace("#", "")));
  const body = h(
    "tbody",
    {},
    rows.map((cells) => row(headings, cells)),
  );
  const whole = h("table", {}, h("thead", {}, h("tr", {}, head)), body);
  return h("div.scroller", { tabIndex: 0, role: "group", ariaLabel: "Table" }, whole);
}

/** @param {string} heading */
const look = (heading) => (heading.startsWith("#") ? "figure" : "");

/** @param {string[]} headings @param {Child[]} cells */
const row = (headings, cells) =>
  h(
    "tr",
    {},
    cells.map((cell, index) => h(`td.${look(headings[index])}`, {}, cell)),
  );

/** The button that adds the following pages to a list.
 * @template T
 * @param {Element} list @param {string | null} next
 * @param {(after: string) => Promise<Api.Page<T>>} load @param {(items: T[]) => HTMLElement[]} draw */
export function showMore(list, next, load, draw) {
  const control = action("more", "Show more", async () => {
    const page = await load(next ?? "");
    const added = draw(page.items);
    list.append(...added);
    next = page.next;
    control.hidden = !next;
    if (added.length) Object.assign(added[0], { tabIndex: -1 }).focus();
    announce(`${number(added.length)} more.`);
  });
  control.hidden = !next;
  return control;
}

/** @template T
 * @param {Api.Page<T>} first @param {(after: string) => Promise<Api.Page<T>>} load
 * @param {string[]} headings @param {(item: T) => Child[]} cells @param {Child} otherwise */
export function pagedTable(first, load, headings, cells, otherwise) {
  if (!first.items.length) return otherwise;
  const list = table(headings, first.items.map(cells));
  const draw = (/** @type {T[]} */ items) => items.map((item) => row(headings, cells(item)));
  return [list, showMore(/** @type {Element} */ (list.querySelector("tbody")), first.next, load, draw)];
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  fill(node, children);
  return node;
}
