// The real widget, as a user of your choice. The console stands in for the host's page.

import { button, fill, form, h, newId } from "../../static/dom.js";
import { endpointPicker, mono, panel, to } from "./parts.js";
import { post } from "./session.js";

const stranger = () => `playground-${newId().slice(0, 6).replace("-", "")}`;
/** Kept from page to page, so that a look at the transcript does not end the chat. */
const person = { user: stranger(), org: "", locale: "", roles: /** @type {string | null} */ (null) };

/** @param {string} label @param {HTMLElement} input */
const labelled = (label, input) => h("label.entry", {}, h("span.note", {}, label), input);

/** Asks the developer for what a browser tool's handler would give.
 * @param {string} name @param {HTMLElement} holder @returns {confiqure.ToolHandler} */
const byHand =
  (name, holder) =>
  (input, { signal }) =>
    new Promise((resolve, reject) => {
      const result = h("textarea.mono", { required: true, rows: 3, spellcheck: false });
      const fault = h("p.error", { role: "alert" });
      function answer() {
        try {
          resolve(JSON.parse(result.value));
          asking.remove();
        } catch (error) {
          fill(fault, `That is not JSON. ${/** @type {Error} */ (error).message}`);
        }
      }
      const refuse = () => (reject(new Error("It was failed from the playground.")), asking.remove());
      const buttons = h(
        "div.actions",
        {},
        h("button.primary", {}, "Send result"),
        button("", refuse, "Fail it"),
      );
      const asking = panel(
        ["Browser tool ", mono(name)],
        "Answer as your page would.",
        h("pre", {}, JSON.stringify(input, null, 2)),
        form(answer, labelled("Result, as JSON", result), fault, buttons),
      );
      signal.addEventListener("abort", () => asking.remove());
      holder.append(asking);
      result.focus();
    });

/** @type {Api.View} */
export async function playground(query, workspace) {
  const { end } = workspace.endpoints.find((e) => e.end === query.get("end")) ?? workspace.endpoints[0];
  const everyRole = [...new Set(workspace.endpoints.flatMap((endpoint) => endpoint.roles))];
  const user = h("input", { value: person.user, required: true });
  const org = h("input", { value: person.org, placeholder: "none" });
  const roles = h("input", { value: person.roles ?? everyRole.join(", "), placeholder: "none" });
  const locale = h("input", { value: person.locale, placeholder: "the browser's" });
  const [stage, calls, log] = [h("div.stage"), h("div.items"), h("ol.happened", { ariaLive: "polite" })];
  const fault = h("p.error", { role: "alert" });
  const tools = Object.fromEntries(workspace.browser_tools.map((name) => [name, byHand(name, calls)]));
  /** @type {confiqure.Chat | undefined} */
  let chat;

  /** @param {string} name @param {Child} detail */
  const note = (name, detail) => log.append(h("li", {}, mono(name), h("span", {}, detail)));

  /** Gets a token, and gives the way to open the chat with it. */
  async function prepare() {
    const asked = { user: user.value.trim(), org: org.value.trim(), locale: locale.value.trim() };
    const claims = {
      endUserHandle: asked.user,
      organizationId: asked.org,
      locale: asked.locale,
      configEnd: end,
    };
    const names = roles.value.split(",").map((role) => role.trim());
    const mint = async () => (await post("embed-tokens", { ...claims, roles: names.filter(Boolean) })).token;
    let unused = await mint();
    Object.assign(person, asked, { roles: roles.value });
    return () => {
      chat?.destroy();
      [log, calls, fault].forEach((node) => fill(node));
      function token() {
        const first = unused;
        unused = "";
        return first || mint();
      }
      chat = confiqure
        .init({ target: stage, token, tools, title: "Playground chat" })
        .on("ready", ({ conversationId }) =>
          note("ready", to("conversation", { id: conversationId }, "Transcript")),
        )
        .on("complete", ({ confiqureKeys }) =>
          note(
            "complete",
            confiqureKeys.map((key) => [to("record", { key }, "Record"), " "]),
          ),
        )
        .on("closed", ({ reason }) => note("closed", reason))
        .on("error", ({ message }) => note("error", message));
    };
  }

  const start = () =>
    prepare().then(
      (open) => open(),
      (error) => fill(fault, error.message),
    );
  const anew = button("", () => ((user.value = stranger()), start()), "New user");
  const inputs = [
    labelled("User", user),
    labelled("Organization", org),
    labelled("Roles", roles),
    labelled("Locale", locale),
  ];
  const who = form(start, inputs, fault, h("div.actions", {}, h("button.primary", {}, "Apply"), anew));
  const side = h(
    "div.items",
    {},
    calls,
    panel("Chat as", "This chat is real: it saves records, runs your tools and calls your hook.", who),
    panel("Page events", "", log),
  );
  return {
    title: "Playground",
    tools: endpointPicker(workspace, end),
    body: h("div.beside", {}, side, stage),
    open: await prepare(),
    close: () => chat?.destroy(),
  };
}
