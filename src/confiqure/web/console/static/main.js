// Signs in, and shows the page that the address's fragment names.

import { announcer, button, fill, form, h, icon } from "../../static/dom.js";
import { consents, events } from "./audit.js";
import { conversation, conversations } from "./conversations.js";
import { endpoints } from "./endpoints.js";
import { overview } from "./overview.js";
import { address, empty, mono, redraw, svg, under } from "./parts.js";
import { playground } from "./playground.js";
import { record, records } from "./records.js";
import { forget, read, recall, remember, session, use } from "./session.js";

/** @type {Record<string, Api.View>} */
const VIEWS = {
  overview,
  endpoints,
  playground,
  records,
  record,
  conversations,
  conversation,
  consents,
  events,
};
const MENU = [
  ["overview", "Overview", "M5 20v-8m7 8V4m7 16V9"],
  ["endpoints", "Endpoints", "M3 9h5v6H3zm13-6h5v6h-5zm0 12h5v6h-5zm-8-3h4m4-6h-4v12h4"],
  ["playground", "Playground", "M7 5v14l12-7z"],
  ["records", "Records", "M4 5h16v14H4zm0 5h16M10 10v9"],
  ["conversations", "Conversations", "M4 5h16v11H10l-6 4z"],
  ["consents", "Consents", "M12 3 5 6v6c0 4 3 7 7 9 4-2 7-5 7-9V6zm-3 9 2 2 4-4"],
  ["events", "Failed events", "M13 3 5 14h6l-1 7 9-11h-7z"],
];

const links = MENU.map(([page, label, d]) =>
  h(
    "a",
    { href: address(page) },
    svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d })),
    label,
  ),
);
const where = under();
const main = h("main");
const brand = () => h("span.mark", {}, icon("sliders"));
const nav = h(
  "nav",
  { ariaLabel: "Console" },
  h("header", {}, brand(), h("div", {}, h("b", {}, "Confiqure"), where)),
  h("div.links", {}, links),
  button("quiet", () => signIn(""), "Sign out"),
);

/** @type {Api.Screen | undefined} */
let shown;
let [turn, shownPage] = [0, ""];

/** @param {string} problem */
function signIn(problem) {
  forget();
  turn++;
  shown?.close?.();
  fill(main);
  shownPage = "";
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const fault = h("p.error", { role: "alert" }, problem);
  const submit = form(
    async () => {
      try {
        use(input.value);
        await show(await read("workspace"));
      } catch (error) {
        fill(fault, /** @type {Error} */ (error).message);
      }
    },
    brand(),
    h("h1", {}, "Confiqure console"),
    h("label.stack", {}, "API key", input),
    fault,
    h("button.primary", {}, "Sign in"),
    h("p.note", {}, "A key starts with ", mono("cqk_"), ". It stays in this tab."),
  );
  document.title = "Confiqure console";
  fill(document.body, h("main.sign-in", {}, submit));
  input.focus();
}

/** @param {unknown} error @returns {Api.Screen} */
const failure = (error) => ({
  title: "This page could not be shown",
  body: [empty(/** @type {Error} */ (error).message), button("more", redraw, "Try again")],
});

/** The workspace is read again for each page, since a push may have changed it.
 * @param {Api.Workspace} [known] */
async function show(known) {
  const mine = ++turn;
  const [named, query] = location.hash.slice(2).split("?");
  const page = Object.hasOwn(VIEWS, named) ? named : "overview";
  remember();
  main.ariaBusy = "true";
  let screen;
  try {
    const workspace = known ?? /** @type {Api.Workspace} */ (await read("workspace"));
    fill(where, `${workspace.key} · v${workspace.version}`);
    screen = workspace.endpoints.length
      ? await VIEWS[page](new URLSearchParams(query), workspace)
      : { title: "No endpoints", body: empty("This workspace has no classes yet.") };
  } catch (error) {
    screen = failure(error);
  }
  if (mine === turn) place(page, screen);
}

/** @param {string} page @param {Api.Screen} screen */
function place(page, screen) {
  const focused = page === shownPage && document.activeElement?.id;
  const title = h("h1", { tabIndex: -1 }, screen.title);
  shown?.close?.();
  [shown, shownPage] = [screen, page];
  if (!main.isConnected) fill(document.body, nav, main, announcer);
  fill(
    main,
    h("header", {}, title, h("div.actions", {}, screen.tools)),
    h(`div.page.${page}`, {}, screen.body),
  );
  main.ariaBusy = null;
  screen.open?.();
  main.scrollTo(0, 0);
  MENU.forEach(([name], index) => (links[index].ariaCurrent = name.startsWith(page) ? "page" : null));
  document.title = `${screen.title} · Confiqure console`;
  ((focused && document.getElementById(focused)) || title).focus();
}

// A link to the page that is already shown brings it up to date.
for (const link of links) link.onclick = () => void (link.hash === location.hash && redraw());
addEventListener("hashchange", () => main.isConnected && show());
session.addEventListener("refused", (event) => {
  if (!document.querySelector(".sign-in")) signIn(/** @type {CustomEvent} */ (event).detail);
});
if (recall()) show();
else signIn("");
