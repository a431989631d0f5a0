// The open record as a form. Its edits go through the same rules as the chat's.

import { act } from "./api.js";
import { button, fill, form, h, icon, iconButton, t } from "./dom.js";
import { control } from "./inputs.js";

/** @typedef {(action: string, fields?: object) => unknown} Ask an action whose answer comes in the chat */

/** The row that is being edited, kept across redraws.
 * @type {{id: string, node: HTMLElement, error: HTMLElement} | undefined} */
let editing;
/** Why the last edit of a row with no editor, such as a switch, was refused. */
let refusal = { id: "", reason: "" };

/** @param {View} view @param {OpenRecord} record @param {Ask} ask @param {(focus?: string) => void} redraw */
export function recordForm(view, record, ask, redraw) {
  /** @param {Row} row */
  const idOf = (row) => `${view.end}/${record.key ?? ""}/${row.path}/${row.seen}`;

  /** @param {Row} row @param {object} change */
  async function edit(row, change) {
    const reason = await act("edit", { path: row.path, seen: row.seen, ...change }).then(
      ({ rejections }) => rejections.map((rejection) => rejection.reason).join(" "),
      (error) => error.message,
    );
    const editor = editing?.id === idOf(row) ? editing : undefined;
    refusal = { id: idOf(row), reason: editor ? "" : reason };
    if (editor && reason) return fill(editor.error, reason);
    if (editor) editing = undefined;
    redraw(editing ? undefined : row.path);
  }

  /** @param {Row} row @param {Control} input @param {(value: any) => unknown} save */
  function openEditor(row, input, save) {
    function cancel() {
      editing = undefined;

      redraw(row.path);
    }
    const clearable = row.state === "set" && !row.required && !isSection(row);
    const error = h("p.error", { role: "alert" });
    const node = form(
      () => save(input.read()),
      h("b", {}, row.title),
      h("p.note", {}, row.description),
      input.node,
      error,
      h(
        "div.actions",
        {},
        h("button.primary", {}, t("Save")),
        button("", cancel, t("Cancel")),
        clearable && button("quiet", () => save(undefined), t("Clear")),
      ),
    );
    node.className = "editor stack";
    node.onkeydown = (event) => void (event.key === "Escape" && (event.stopPropagation(), cancel()));
    editing = { id: idOf(row), node, error };
    redraw();
    /** @type {HTMLElement | null} */ (node.querySelector("input, textarea"))?.focus();
    new ResizeObserver(() => node.scrollIntoView({ block: "nearest" })).observe(node);
  }

  /** @param {Row} row */
  function addItem(row) {
    if (row.kind === "list") return ask("ask", { path: row.path, seen: row.seen });
    const name = control({ ...row, title: t("Name"), kind: "text", item: undefined }, null);
    openEditor(row, name, (value) => value && edit(row, { value }));
  }

  /** @param {Row} row */
  function section(row) {
    const named = { name: row.title };
    const add = row.kind !== "object" && iconButton("plus", t("Add to {name}", named), () => addItem(row));
    const remove = iconButton("trash", t("Remove {name}", named), () => edit(row, { op: "clear" }));
    if (add) add.name = row.path;
    return h("div.section", {}, h("h3", {}, row.title), !row.locked && [add, row.removable && remove]);
  }

  /** @param {Row} row */
  function line(row) {
    const badge = { missing: t("Needed"), pending: t("Pending"), set: "", unset: "", default: "" }[row.state];
    const empty = row.state === "unset" || row.state === "missing";
    const toggles = row.kind === "bool" && !row.consent && typeof row.value === "boolean" && !row.locked;
    const label = [
      h(
        "span.grow",
        {},
        h("span.title", {}, row.title, " "),
        !toggles && h(`bdi.value.${empty ? "empty" : ""}`, {}, empty ? t("Not set") : row.text),
      ),
      badge && h(`span.badge.${row.state}`, {}, badge),
    ];
    if (row.locked) return h("div.field", {}, label);
    const save = (/** @type {unknown} */ value) =>
      edit(row, value === undefined ? { op: "clear" } : { value });
    const change = () => {
      if (row.consent || row.secret) return ask("ask", { path: row.path, seen: row.seen });
      toggles ? save(!row.value) : openEditor(row, control(row, row.value), save);
    };
    const node = button("field", change, label, toggles ? h("span.switch") : icon("edit"));
    return Object.assign(
      node,
      { name: row.path },
      toggles && { role: "switch", ariaChecked: `${row.value}` },
    );
  }

  if (!record.fields.some((row) => idOf(row) === editing?.id && !row.locked)) editing = undefined;
  return record.fields.map((row, index) => {
    // A reason that holds for a whole section, or the whole record, is given once.
    const outer = record.fields.slice(0, index).findLast((other) => other.depth < row.depth);
    const repeated = view.readOnly || outer?.locked === row.locked;
    if (outer?.locked && row.state === "unset") return null;
    return h(
      `div.row.depth-${Math.min(row.depth, 3)}`,
      {},
      editing?.id === idOf(row) ? editing.node : isSection(row) ? section(row) : line(row),
      row.locked && !repeated && h("p.note", {}, icon("lock"), h("bdi", {}, row.locked)),
      refusal.id === idOf(row) && h("p.error", { role: "alert" }, refusal.reason),
    );
  });
}

/** @param {Field} field @returns {boolean} */
const isSection = (field) => field.kind === "object" || Boolean(field.item && isSection(field.item));
