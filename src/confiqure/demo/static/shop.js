// The demo shop's page: it embeds the chat, handles one browser tool, and shows what its server reads back.

const ENDS = ["/notifications", "/suppliers", "/repricing"];
const PYTHON = /('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|\b(await|True|False|None|\d[\d.]*)\b|\b([A-Z]\w+)/g;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} path */
const get = async (path) => (await fetch(path)).json();
const currentEnd = () => ENDS.find((end) => location.hash === `#${end}`) ?? ENDS[0];

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** The browser tool. @type {confiqure.ToolHandler} */
async function pickProducts({ query }, { progress, signal }) {
  /** @type {{sku: string, name: string, price: number}[]} */
  const products = await get("products");
  const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("dialog"));
  const filter = /** @type {HTMLInputElement} */ (byId("filter"));
  const rows = products.map(({ sku, name, price }) => {
    const tick = Object.assign(document.createElement("input"), { type: "checkbox", value: sku });
    return element(
      "label",
      "",
      tick,
      element("span", "", name),
      element("code", "", sku),
      element("b", "", `$${price.toFixed(2)}`),
    );
  });
  const matches = (/** @type {Element} */ row) =>
    row.textContent?.toLowerCase().includes(filter.value.trim().toLowerCase());
  const narrow = () => rows.forEach((row) => (row.hidden = !matches(row)));
  filter.value = query ?? "";
  if (!rows.some(matches)) filter.value = "";
  filter.oninput = narrow;
  narrow();
  byId("products").replaceChildren(...rows);

  progress("Waiting for you to pick.");
  dialog.returnValue = "";
  dialog.showModal();
  signal.addEventListener("abort", () => dialog.close());
  await new Promise((resolve) => (dialog.onclose = resolve));
  if (!dialog.returnValue) throw new Error("No products were picked.");
  return [...dialog.querySelectorAll("input")].filter((input) => input.checked).map((input) => input.value);
}

/** @type {confiqure.Chat | undefined} */
let chat;
let dark =
  (sessionStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";

function showChat() {
  const end = (watched = currentEnd());
  const theme = dark ? "dark" : "light";
  document.documentElement.style.colorScheme = theme;
  byId("theme").ariaPressed = `${dark}`;
  for (const link of document.querySelectorAll("a"))
    link.ariaCurrent = link.hash === `#${end}` ? "page" : null;
  chat?.destroy();
  chat = confiqure.init({
    target: "#chat",
    tokenUrl: `token?end=${end}`,
    theme,
    accent: "#0f766e",
    tools: { pick_products: pickProducts },
  });
  readBack();
}

/** @param {string} code */
const highlight = (code) =>
  code
    .split(PYTHON)
    .map((part, index) => element("span", ["", "text", "value", "class"][index % 4], part ?? ""));

/** The chat can move between endpoints, so the one that changed last is shown. */
let watched = "";
let [shown, earlier] = ["", /** @type {any} */ (null)];

async function readBack() {
  const answers = await Promise.all([get("records"), get("events")]).catch(() => undefined);
  const state = JSON.stringify([watched, answers]);
  if (!answers || state === shown) return;
  shown = state;
  watched = ENDS.find((end) => earlier && earlier[end].repr !== answers[0][end].repr) ?? watched;
  earlier = answers[0];
  const { call, repr } = earlier[watched];
  byId("record").replaceChildren(
    element("span", "prompt", ">>> "),
    ...highlight(
      `${call.replace(", ", ",\n...     ")}\n${repr ?? (call.includes(".list(") ? "[]" : "None")}`,
    ),
  );
  /** @type {{type: string, end: string}[]} */
  const events = answers[1];
  const line = (/** @type {typeof events[0]} */ { type, end }) =>
    element("li", "", element("code", "", type), element("span", "", end));
  byId("events").replaceChildren(...events.slice(0, 6).map(line));
}

byId("theme").onclick = () => {
  dark = !dark;
  sessionStorage.theme = dark ? "dark" : "light";
  showChat();
};
addEventListener("hashchange", showChat);
setInterval(() => document.hidden || readBack(), 1000);
showChat();

export {};
