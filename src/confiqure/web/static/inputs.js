// The right input for each kind of field, for cards and the form alike.

import { request } from "./api.js";
import { button, fill, h, icon, iconButton, newId, t } from "./dom.js";

/** @type {Record<string, string>} */
const PICKERS = { date: "date", time: "time", "date-time": "datetime-local" };
/** @type {Record<string, string>} */
const KEYBOARDS = { email: "email", uri: "url", phone: "tel" };
/** @type {Record<string, "timeZone" | "currency">} */
const SUGGESTED = { timezone: "timeZone", currency: "currency" };

/** The engine reads a typed number in the conversation's locale, so the form writes one in it too. */
export const numbers = { point: "." };

/** @param {Field} field */
export const choicesOf = (field) => field.choices ?? field.item?.choices;

/** Whether picking beats typing in the message box. @param {Field} field */
export const hasPicker = (field) => field.format in PICKERS || field.format in SUGGESTED || field.searchable;

/** Searches as one types, and drops an answer that a later search has overtaken.
 * @template T @param {string} label @param {(query: string) => Promise<T>} find
 * @param {(found: T | Error) => void} show */
export function searchBox(label, find, show) {
  let [timer, latest] = [0, 0];
  const input = h("input", { type: "search", placeholder: label, ariaLabel: label });
  async function search() {
    const own = ++latest;
    const found = await find(input.value.trim()).catch((error) => error);
    if (own === latest) show(found);
  }
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, 150);
  };
  input.onkeydown = (event) => event.key !== "Enter";
  return { input, search };
}

/** One or many of a set, which is searched when it is long or the host's. @param {Field} field
 * @param {any} value @returns {Control} */
function picker(field, value) {
  const [many, name, known] = [field.kind === "list", newId(), choicesOf(field) ?? []];
  const held = [value ?? []].flat();
  /** @type {Map<any, string>} */
  const picked = new Map(held.map((v) => [v, known.find((choice) => choice.value === v)?.label ?? `${v}`]));
  const list = h("div.choices", { role: many ? "group" : "radiogroup", ariaLabel: field.title });

  /** @param {Choice} choice */
  function option({ value, label }) {
    const input = h("input", { type: many ? "checkbox" : "radio", name, checked: picked.has(value) });
    input.onchange = () => {
      if (!many) picked.clear();
      input.checked ? picked.set(value, label) : picked.delete(value);
    };
    return h("label", {}, input, h("bdi", {}, label));
  }

  /** @param {string} query @returns {Promise<Choice[]>} */
  const find = async (query) =>
    field.searchable
      ? (await request(`/choices?${new URLSearchParams({ path: field.path, query })}`)).choices
      : known.filter(({ label }) => label.toLowerCase().includes(query.toLowerCase()));
  const { input, search } = searchBox(t("Search"), find, (found) => {
    if (found instanceof Error) return fill(list, h("p.error", { role: "alert" }, found.message));
    const kept = [...picked].filter(([value]) => !found.some((choice) => choice.value === value));
    fill(
      list,
      !found.length && h("p.note", { role: "status" }, t("Nothing matches.")),
      [...found, ...kept.map(([value, label]) => ({ value, label }))].map(option),
    );
  });
  field.searchable ? search() : fill(list, known.map(option));
  return {
    node: h("div.stack", {}, (field.searchable || known.length > 8) && input, list),
    read: () => (many ? [...picked.keys()] : [...picked.keys()][0]),
  };
}

/** A row for each item of a list or dict. @param {Field} field @param {Field} item @param {any} value
 * @returns {Control} */
function collection(field, item, value) {
  const keyed = field.kind === "dict";
  /** @type {Set<{key: HTMLInputElement, part: Control}>} */
  const rows = new Set();
  const more = button("quiet", () => add().querySelector("input")?.focus(), icon("plus"), t("Add another"));
  const node = h("div.stack", {}, more);

  /** @param {[string, unknown?]} entry */
  function add([name, held] = [""]) {
    const key = h("input", { value: name, ariaLabel: t("Name"), placeholder: t("Name") });
    const row = { key, part: control(item, held) };
    function remove() {
      rows.delete(row);
      line.remove();
      more.focus();
    }
    const line = h("div.inline", {}, keyed && key, row.part.node, iconButton("close", t("Remove"), remove));
    rows.add(row);
    return node.insertBefore(line, more);
  }
  Object.entries(value ?? {}).forEach((entry) => add(entry));
  if (!rows.size) add();

  function read() {
    const entries = [...rows].map(({ key, part }) => [key.value.trim(), part.read()]);
    const given = entries.filter(([, held]) => held !== undefined);
    return keyed ? Object.fromEntries(given) : given.map(([, held]) => held);
  }
  return { node, read };
}

/** Anything typed. The engine reads it, so "1,200.50" is as good here as in the chat.
 * @param {Field} field @param {any} value @returns {Control} */
function typed(field, value) {
  const type = PICKERS[field.format] ?? "text";
  let text = typeof value === "string" || value == null ? (value ?? "") : JSON.stringify(value);
  if (/number|decimal/.test(field.kind) && !field.path.endsWith("*")) text = text.replace(".", numbers.point);
  if (field.format === "duration" && text && "text" in field) text = field.text;
  if (type === "datetime-local" && /(Z|[+-]\d\d:\d\d)$/.test(text))
    text = new Date(text).toLocaleString("sv").replace(" ", "T");
  const long = text.length > 60 || text.includes("\n");
  const input = long ? h("textarea", { rows: 4 }) : h("input", { type, autocomplete: "off" });
  Object.assign(input, {
    ariaLabel: field.title,
    dir: "auto",
    value: text.replace(/^(.*\d\d:\d\d):00$/, type === "text" ? "$&" : "$1"),
  });
  if (type !== "text" && /:\d\d:/.test(input.value)) input.setAttribute("step", "any");
  const numeric = /int|number|decimal/.test(field.kind) && (field.minimum ?? -1) >= 0;
  input.inputMode = KEYBOARDS[field.format] ?? (numeric ? "decimal" : "");
  const node = h("div.grow", {}, input);
  if (field.format in SUGGESTED) {
    const options = Intl.supportedValuesOf(SUGGESTED[field.format]).map((value) => h("option", { value }));
    input.setAttribute("list", node.appendChild(h("datalist", { id: newId() }, options)).id);
  }
  const initial = input.value;
  return {
    node,
    read: () => (input.value === initial ? (value ?? undefined) : input.value.trim() || undefined),
  };
}

/** @param {Field} field @param {any} value @returns {Control} */
export function control(field, value) {
  const yesNo = [
    { value: true, label: t("Yes") },
    { value: false, label: t("No") },
  ];
  if (field.kind === "bool") return picker({ ...field, choices: yesNo }, value);
  if (field.kind !== "dict" && (field.searchable || choicesOf(field))) return picker(field, value);
  return field.item ? collection(field, field.item, value) : typed(field, value);
}
