// Starts the chat page and wires its parts together.

import { Problem, begin, follow, reconnect, submit } from "./api.js";
import { box, composer, warn } from "./composer.js";
import { announcer, button, fill, h, icon, newId, phrases, t } from "./dom.js";
import { hear, loader, params, tell } from "./host.js";
import { numbers } from "./inputs.js";
import { recordPanel } from "./panel.js";
import { hearResults, startCalls, trackCall } from "./tools.js";
import { content, isIdle, log, show, showCall, showUnsent, toEnd } from "./transcript.js";

const root = document.documentElement;

/** Takes the host's colour, with black or white on it: whichever has more contrast. @param {string} colour */
function setAccent(colour) {
  const pen = h("canvas").getContext("2d");
  if (!pen || !CSS.supports("color", colour)) return;
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  const channels = [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  const [r, g, b] = channels.map((c) => (c < 11 ? c / 3294 : ((c / 255 + 0.055) / 1.055) ** 2.4));
  root.style.setProperty("--accent", `rgb(${channels})`);
  root.style.setProperty("--on-accent", 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.179 ? "#000" : "#fff");
}

/** @param {Conversation} conversation */
function setLanguage(conversation) {
  Object.assign(phrases, conversation.phrases);
  let locale = new Intl.Locale("en");
  try {
    locale = new Intl.Locale((conversation.locale ?? "").replaceAll("_", "-"));
  } catch {
    // A tag that the browser does not know is taken for English.
  }
  conversation.locale = locale.baseName;
  numbers.point = (0.5).toLocaleString(locale.baseName, { numberingSystem: "latn" })[1];
  if (Object.keys(phrases).length) root.lang = locale.baseName;
  root.dir = /Arab|Hebr|Thaa|Syrc|Nkoo|Adlm/.test(locale.maximize().script ?? "") ? "rtl" : "ltr";
}

function tabId() {
  try {
    return params.get("tab") ?? (sessionStorage["confiqure:tab"] ??= newId());
  } catch {
    return newId();
  }
}

/** @param {Problem} problem */
const report = ({ status, message }) =>
  tell("error", { code: status === 401 ? "unauthorized" : status ? "refused" : "unreachable", message });

/** @param {string} reason */
function close(reason) {
  box.disabled = true;
  warn(
    t("This conversation has ended."),
    button("quiet", () => location.reload(), t("Start a new one")),
  );
  tell("closed", { reason });
}

/** @param {Conversation} conversation */
function takeHandOff({ resumed }) {
  hear("submit", async ({ intent, referentKeys, data, again }) => {
    const failed = (/** @type {Error} */ error) => ({ ok: false, error: error.message });
    const handOff = { id: newId(), intent, referentKeys, data, reloaded: resumed && !again };
    tell("submit-result", await submit("/submit", handOff).catch(failed));
  });
  if (params.has("ps")) tell("submit-ready");
}

/** @param {Conversation} conversation */
function draw(conversation) {
  const chat = h("main");
  const { header, nodes, refresh } = recordPanel(conversation, chat, toEnd);
  log.ariaLabel = t("Conversation");
  fill(chat, header, log, composer(showUnsent));
  fill(document.body, chat, nodes, announcer);
  const resize = () =>
    tell("resize", { height: chat.offsetHeight - log.offsetHeight + content.offsetHeight + 1 });
  const observer = new ResizeObserver(resize);
  [content, log].forEach((node) => observer.observe(node));
  // Typing anywhere in the transcript goes to the message box.
  log.onkeydown = ({ key, target, ctrlKey, metaKey }) => {
    if (
      /^\S$/u.test(key) &&
      !ctrlKey &&
      !metaKey &&
      !(/** @type {Element} */ (target).matches("input, textarea"))
    )
      box.focus();
  };
  return refresh;
}

/** @param {Conversation} conversation */
function run(conversation) {
  const refresh = draw(conversation);
  let [caughtUp, lost] = [false, -1];
  const runCalls = () => caughtUp && startCalls(conversation, showCall);

  function ready() {
    caughtUp = true;
    refresh();
    hearResults(showCall);
    const { id: conversationId, resumed, browserTools } = conversation;
    tell("ready", { conversationId, resumed, browserTools });
    takeHandOff(conversation);
  }

  /** @param {ChatEvent} event @param {number} id */
  function onEvent(event, id) {
    show(event, caughtUp);
    trackCall(event, caughtUp);
    if (event.type === "closed") close(event.reason);
    if (event.type === "turn" && box.disabled) {
      box.disabled = false; // an edit in the panel has taken the conversation up again
      warn();
    }
    if (caughtUp) {
      if (event.type === "complete") tell("complete", { confiqureKeys: event.confiqureKeys });
      if (event.type === "turn" || event.type === "receipt") refresh(true);
    } else if (id >= conversation.lastEventId) ready();
    runCalls();
  }

  /** @param {Problem} [problem] */
  function onState(problem) {
    const status = problem?.status ?? -1;
    if (status === lost) return;
    lost = status;
    if (!problem) return (warn(), refresh());
    if (status === 404) return close("gone");
    const retry = button("quiet", reconnect, t("Try again"));
    warn(status === 401 ? problem.message : t("Connection lost. Reconnecting…"), retry);
    if (status === 401) report(problem);
  }

  addEventListener("submitted", runCalls);
  addEventListener("focus", () => caughtUp && lost < 0 && refresh());
  follow(onEvent, onState, () => caughtUp && !loader.courier && isIdle());
}

async function start() {
  try {
    const conversation = await begin(tabId());
    setLanguage(conversation);
    run(conversation);
  } catch (error) {
    const problem = /** @type {Problem} */ (error);
    const message = loader.token ? problem.message : t("Open this chat from the app that it belongs to.");
    const retry = loader.token && button("", start, t("Try again"));
    fill(
      document.body,
      h(
        "main.splash",
        {},
        icon("alert"),
        h("h1", {}, t("The chat could not start")),
        h("p.note", { role: "alert" }, message),
        retry,
      ),
    );
    report(problem);
  }
}

setAccent(params.get("accent") ?? "");
tell("resize", { height: 0 });
start();
