// The panel's other two pages: all records of a multi class, and the open record's history.

import { request } from "./api.js";
import { attempt } from "./composer.js";
import { button, changeList, fill, h, icon, t } from "./dom.js";
import { searchBox } from "./inputs.js";

/** @param {(action: string, fields?: object) => unknown} ask @param {(key: string) => unknown} open */
export function recordList(ask, open) {
  const list = h("div");
  const footer = h("div.actions");
  const picked = new Set();
  /** @type {View} */
  let view;

  /** @param {string} query @returns {Promise<{total: number, records: Listed[]}>} */
  const find = (query, offset = 0) =>
    request(`/records?${new URLSearchParams({ query, offset: `${offset}` })}`);

  function drawFooter() {
    const remove = () => ask("delete_records", { keys: [...picked] });
    fill(
      footer,
      picked.size && button("danger", remove, t("Delete {count} selected", { count: picked.size })),
    );
  }

  /** @param {Listed} record */
  function entry({ key, label, summary, draft }) {
    const tick = h("input", { type: "checkbox", ariaLabel: t("Select {name}", { name: label }) });
    tick.onchange = () => (tick.checked ? picked.add(key) : picked.delete(key), drawFooter());
    const words = h("span.grow", {}, h("bdi.value", {}, label), h("span.title", {}, summary));
    const node = button("field", () => open(key), words, draft && h("span.badge", {}, t("Draft")));
    node.ariaCurrent = `${key === view.record?.key}`;
    return h("div.inline.listed", {}, view.canDelete && tick, node);
  }

  /** @param {{total: number, records: Listed[]}} page */
  function append({ total, records }) {
    list.append(...records.map(entry));
    const shown = list.children.length;
    const more = button("quiet", next, t("Show more ({count})", { count: total - shown }));
    if (shown < total && records.length) list.append(more);
    function next() {
      more.disabled = true;
      attempt(async () => {
        const page = await find(input.value.trim(), shown);
        if (!more.isConnected) return;
        more.remove();
        append(page);
        list.children[shown]?.querySelector("button")?.focus();
      });
    }
  }

  const { input, search } = searchBox(t("Search"), find, (found) => {
    picked.clear();
    drawFooter();
    if (found instanceof Error) return fill(list, h("p.error", { role: "alert" }, found.message));
    fill(
      list,
      !found.total && h("p.blank", {}, input.value ? t("Nothing matches.") : t("Nothing here yet.")),
    );
    append(found);
  });
  const add = button("", () => ask("new_record"), icon("plus"), t("New"));
  const node = h("div.stack.records", {}, h("div.inline", {}, input, add), list, footer);

  return (/** @type {View} */ latest) => {
    if (latest.end !== view?.end) input.value = "";
    if (latest !== view) search();
    view = latest;
    add.hidden = view.readOnly;
    return node;
  };
}

/** @param {Conversation} conversation */
export function historyPage({ user: me, locale }) {
  const node = h("div");
  const when = new Intl.DateTimeFormat(locale ?? undefined, { dateStyle: "medium", timeStyle: "short" });

  /** @param {Revision} revision */
  function entry({ at, user, route, changes }) {
    const who = route === "host" || route === "tool" ? t("The app") : user === me ? t("You") : user;
    const top = h("header", {}, h("b", {}, who), h("time.note", { dateTime: at }, when.format(new Date(at))));
    return h("div.revision", {}, top, changes.length && changeList(changes));
  }

  return () => {
    attempt(async () => {
      const { revisions } = await request("/history");
      fill(node, revisions.length ? revisions.map(entry) : h("p.blank", {}, t("No changes yet.")));
    });
    return node;
  };
}
