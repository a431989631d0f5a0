// The header, and the live record beside the chat: a drawer where the page is narrow.

import { request } from "./api.js";
import { historyPage, recordList } from "./browse.js";
import { attemptAction } from "./composer.js";
import { button, fill, h, icon, iconButton, t } from "./dom.js";
import { recordForm } from "./record.js";

const narrow = matchMedia("(max-width: 719px)");

/** @param {OpenRecord} record */
function status({ status, pending, progress: { done, total } }) {
  const name = { new: t("Not started"), draft: t("Draft"), live: t("Live"), repair: t("Needs repair") }[
    status
  ];
  const left = t("{count} still needed", { count: total - done });
  const badges = [h(`span.badge.${status}`, {}, name), pending && h("span.badge.pending", {}, t("Pending"))];
  return [
    h("div.inline", {}, badges, done < total && h("span.note", {}, left)),
    done < total && h("progress", { max: total, value: status === "new" ? 0 : done, ariaLabel: left }),
  ];
}

/** @param {Conversation} conversation @param {HTMLElement} chat @param {() => void} toEnd */
export function recordPanel(conversation, chat, toEnd) {
  const titles = h("div.grow", {}, h("h1", {}, conversation.title));
  const opener = button("opener", () => setOpen(true));
  const closer = iconButton("close", t("Close"), () => setOpen(false));
  const [tabs, body, footer] = [h("nav.grow"), h("div.body"), h("div.actions")];
  const panel = h("aside", { ariaLabel: t("Details") }, h("header", {}, tabs, closer), body, footer);
  const scrim = h("div.scrim", { onclick: () => setOpen(false) });
  /** @type {View} */
  let view;
  let [page, latest, stale] = ["details", 0, false];

  /** @param {boolean} open */
  function setOpen(open) {
    if (open === chat.inert) return;
    chat.inert = open;
    opener.ariaExpanded = `${open}`;
    panel.classList.toggle("open", open);
    (open ? closer : opener).focus();
  }
  narrow.onchange = () => setOpen(false);
  panel.onkeydown = (event) => void (event.key === "Escape" && setOpen(false));

  /** @param {string} action @param {object} [fields] */
  function ask(action, fields) {
    setOpen(false);
    // The transcript passes the keyboard on from here to the card that comes.
    /** @type {HTMLElement | null} */ (chat.querySelector(".log"))?.focus();
    toEnd();
    return attemptAction(action, fields);
  }

  /** @param {string} name */
  function turnTo(name) {
    page = name;
    draw();
    body.scrollTop = 0;
  }

  const records = recordList(ask, (key) =>
    key === view.record?.key ? turnTo("details") : attemptAction("open_record", { key }),
  );
  const history = historyPage(conversation);

  /** @param {View["tools"][0]} tool */
  function toolRow({ name, title, description, locked }) {
    const words = h("span.grow", {}, h("span.value", {}, title), !locked && h("span.title", {}, description));
    const run = Object.assign(
      button("field", () => ask("run_tool", { name }), words, icon("play")),
      { name },
    );
    return h(
      "div.row",
      {},
      locked ? [h("div.field", {}, words), h("p.note", {}, icon("lock"), h("bdi", {}, locked))] : run,
    );
  }

  /** @param {OpenRecord} record */
  const details = (record) => [
    h(
      "div.stack.overview",
      {},
      h("h2", {}, (view.multi && record.label) || view.title),
      status(record),
      record.problems.map((reason) => h("p.error", {}, reason)),
      view.readOnly && h("p.note", {}, icon("lock"), t("You can look at this, but not change it.")),
    ),
    recordForm(view, record, ask, draw),
    view.tools.length && [h("div.section", {}, h("h3", {}, t("Actions"))), view.tools.map(toolRow)],
  ];

  /** @param {OpenRecord} record */
  const commands = ({ status, pending, canDelete, key }) => [
    button(status === "live" && !pending ? "grow.primary" : "grow", () => ask("finish"), t("Finish")),
    pending && button("", () => ask("discard"), t("Discard pending")),
    canDelete && iconButton("trash", t("Delete"), () => ask("delete_records", { keys: [key] })),
  ];

  /** @param {string} [focus] the name of the button that gets the keyboard */
  function draw(focus) {
    const { record } = view;
    const active = /** @type {HTMLButtonElement} */ (document.activeElement);
    const inside = panel.contains(active);
    if (!record) page = "records";
    const pages = {
      records: view.multi && t("All"),
      details: record && t("Details"),
      history: record && t("History"),
    };
    const tab = (/** @type {[string, any]} */ [name, label]) =>
      label &&
      Object.assign(
        button("tab", () => turnTo(name), label),
        { name: `#${name}`, ariaCurrent: `${name === page}` },
      );
    fill(tabs, Object.entries(pages).map(tab));
    fill(
      body,
      !record || page === "records" ? records(view) : page === "history" ? history() : details(record),
    );
    fill(footer, record && page === "details" && !view.readOnly && commands(record));
    body.tabIndex = page === "history" || view.readOnly ? 0 : -1;
    if (!inside) return;
    const named = [...panel.querySelectorAll("button")].find(
      ({ name }) => name && name === (focus ?? active.name),
    );
    (named ?? (active.isConnected ? active : body)).focus({ preventScroll: true });
  }

  function drawHeader() {
    const { title, description, endpoints, end, record } = view;
    const select = h(
      "select",
      { ariaLabel: t("Go to") },
      endpoints.map((other) => new Option(other.title, other.end, false, other.end === end)),
    );
    select.onchange = () => ask("open_endpoint", { end: select.value });
    const heading = h("h1", {}, (document.title = title));
    fill(
      titles,
      endpoints.length > 1 ? h("div.switcher", {}, heading, select) : heading,
      h("p.note", {}, (view.multi && record?.key && record.label) || description),
    );
    const left = record && record.progress.total - record.progress.done;
    fill(
      opener,
      icon("list"),
      record ? t("Details") : t("All"),
      left && h("span.badge.missing", { title: t("{count} still needed", { count: left }) }, `${left}`),
    );
  }

  /** @param {boolean} [changed] whether something is known to have changed, if only in the list */
  async function refresh(changed) {
    const own = ++latest;
    stale ||= Boolean(changed);
    await new Promise((resolve) => setTimeout(resolve)); // the events of one turn come together
    if (own !== latest) return;
    /** @type {View | undefined} */
    const fresh = await request("/view").catch(() => undefined);
    // A needless redraw would swallow a click that is under way.
    if (!fresh || own !== latest || (!stale && JSON.stringify(fresh) === JSON.stringify(view))) return;
    stale = false;
    const shown = (/** @type {View | undefined} */ of) => `${of?.end} ${of?.record?.key}`;
    if (shown(fresh) !== shown(view)) page = "details";
    view = fresh;
    drawHeader();
    draw();
  }

  opener.ariaExpanded = "false";
  fill(opener, icon("list"), t("Details"));
  return {
    header: h("header", {}, h("span.mark", {}, icon("sliders")), titles, opener),
    nodes: [scrim, panel],
    refresh,
  };
}
