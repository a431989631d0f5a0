// Puts a Confiqure chat into a page. Its options are described in embed.d.ts.
(() => {
  "use strict";
  if (customElements.get("confiqure-chat")) return;
  const source = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src;
  const home = new URL(".", source || location.href).href;
  /** The calls that this page has taken. A newly loaded frame must leave them alone. */
  const taken = new Set();

  /** Takes a call for as long as this page lives, unless a copy of its tab has. @param {string} id */
  const take = (id) =>
    new Promise((resolve) => {
      if (taken.has(id)) return resolve(false);
      taken.add(id);
      const hold = (/** @type {unknown} */ lock) => (resolve(lock), lock && new Promise(() => {}));
      navigator.locks?.request(id, { ifAvailable: true }, hold).catch(resolve) ?? resolve(true);
    });

  async function takenAnywhere() {
    const locks = await navigator.locks?.query().catch(() => {});
    const names = (locks?.held ?? []).map((lock) => `${lock.name}`);
    return [...taken, ...names.filter((name) => name.startsWith("confiqure:"))];
  }

  /** A page's first hand-off may only be repeating itself after a reload. Its later ones are meant. */
  let handOffs = 0;

  /** The id that lets this tab resume its conversation. */
  function tab() {
    const fresh = crypto.getRandomValues(new Uint32Array(3)).join("-");
    try {
      return (sessionStorage["confiqure:tab"] ??= fresh);
    } catch {
      return fresh;
    }
  }

  /** A copy that postMessage can carry, even of a Proxy. It refuses what JSON would lose. @param {unknown} data */
  const plain = (data) =>
    JSON.parse(
      JSON.stringify(data, (key, value) => {
        const lost =
          /function|symbol/.test(typeof value) ||
          [Map, Set, Blob, Node, Promise].some((kind) => value instanceof kind) ||
          (typeof value === "number" && !isFinite(value));
        if (lost) throw new TypeError(`The value of "${key}" is not JSON.`);
        return value;
      }),
    );

  /** @param {confiqure.Options} options @returns {Promise<string>} */
  async function fetchToken({ token, tokenUrl, endUserHandle, configEnd }) {
    if (typeof token === "function") return token();
    if (!tokenUrl) throw new Error("There is no valid token, and no tokenUrl.");
    const url = new URL(tokenUrl, document.baseURI);
    if (endUserHandle) url.searchParams.set("endUserHandle", endUserHandle);
    if (configEnd) url.searchParams.set("configEnd", configEnd);
    const response = await fetch(url, { cache: "no-store" });
    if (!response.ok) throw new Error(`tokenUrl answered ${response.status}.`);
    return (await response.json()).token;
  }

  /** @param {confiqure.Options & confiqure.HandOff} options @param {string} token */
  function pageUrl({ baseUrl, theme, accent }, token) {
    let path;
    try {
      const claims = JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/")));
      path = `/${claims.workspaceKey}/${claims.configEnd.slice(1).replaceAll("/", "-")}`;
    } catch {
      throw new Error("That is not an embed token.");
    }
    const url = new URL((baseUrl ?? home).replace(/\/+$/, "") + path, document.baseURI);
    const query = { tab: tab(), origin: location.origin, theme, accent };
    for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
    return url;
  }

  /** @param {confiqure.Options & confiqure.HandOff} options @returns {confiqure.Chat} */
  function open(options) {
    const { target, intent, referentKeys, data } = options;
    const parent = typeof target === "string" ? document.querySelector(target) : target;
    if (!parent) throw new Error(`confiqure: the target ${target} is not in the page.`);
    const frame = document.createElement("iframe");
    const notice = document.createElement("p");
    const events = new EventTarget();
    /** @type {Map<number, {abort: AbortController, reply?: object}>} */
    const calls = new Map();
    /** @type {(result: confiqure.Submission | null) => void} */ let resolve;
    /** @type {(error: unknown) => void} */ let reject;
    /** @type {object | undefined} */ let handOff;
    let [token, origin, destroyed, patience] = ["", "", false, 0];
    const submission = new Promise((...settle) => ([resolve, reject] = settle));
    submission.catch(() => {});

    /** @param {string} name @param {object} [fields] */
    const post = (name, fields) =>
      frame.contentWindow?.postMessage({ ...fields, type: `confiqure:${name}` }, origin);
    /** @param {string} name @param {object} detail */
    const emit = (name, detail) => destroyed || events.dispatchEvent(new CustomEvent(name, { detail }));

    /** @param {string} code @param {string} message */
    function fail(code, message) {
      clearTimeout(patience);
      if (destroyed) return;
      console.error(`confiqure: ${message}`);
      frame.style.display = "none";
      parent?.append(notice);
      handlers.error({ code, message });
    }

    /** @param {number} wait */
    function expectFrame(wait) {
      const causes = "Check baseUrl, the token, and that allowed_origins has this page's origin.";
      return setTimeout(fail, wait, "unreachable", `The chat did not load. ${causes}`);
    }

    /** @param {any} call */
    async function runTool({ conversationId, sessionId, toolName, input, timeoutMs }) {
      if (!(await take(`confiqure:${conversationId}:${sessionId}`))) return;
      const call = { abort: new AbortController(), reply: undefined };
      const { signal } = call.abort;
      calls.set(sessionId, call);

      const limit = Math.min(options.toolTimeoutMs || Infinity, timeoutMs, 2 ** 31 - 1);
      const timer = setTimeout(() => call.abort.abort(new Error("It took too long.")), limit);
      /** @param {string} message */
      const progress = (message) => post("tool-progress", { sessionId, message: String(message) });
      let reply;
      try {
        const handler = options.tools?.[toolName];
        if (!handler) throw new Error(`This page has no handler for ${toolName}.`);
        const result = await new Promise((done, failed) => {
          signal.addEventListener("abort", () => failed(signal.reason));
          Promise.resolve(handler(input, { progress, signal })).then(done, failed);
        });
        reply = plain({ result: result ?? null });
      } catch (error) {
        reply = { error: String(/** @type {Error} */ (error)?.message || error) };
      }
      clearTimeout(timer);
      post("tool-result", Object.assign(call, { reply: { sessionId, ...reply } }).reply);
    }

    /** @type {Record<string, (fields: any) => unknown>} */
    const handlers = {
      ready({ browserTools, ...detail }) {
        for (const { reply } of calls.values()) if (reply) post("tool-result", reply);
        for (const name of browserTools)
          if (!options.tools?.[name]) console.warn(`confiqure: no handler for the browser tool ${name}.`);
        emit("ready", detail);
      },
      complete: (detail) => emit("complete", detail),
      closed: (detail) => emit("closed", detail),
      error(detail) {
        handOff = undefined;
        reject(new Error(detail.message));
        emit("error", detail);
      },
      resize: ({ height }) => options.autoResize && (frame.style.height = `min(${+height}px, 90vh)`),
      tool: runTool,
      "tool-abort"({ sessionId }) {
        const call = calls.get(sessionId);
        if (!call?.reply) call?.abort.abort(new Error("It was cancelled."));
      },
      "tool-result-ack"({ sessionId }) {
        calls.delete(sessionId);
        if (destroyed && !calls.size) remove();
      },
      "token-expired": () =>
        fetchToken(options).then(
          (fresh) => post("token-refresh", { token: (token = fresh) }),
          () => post("token-refresh-failed"),
        ),
      "submit-ready"() {
        if (handOff && !destroyed) post("submit", handOffs++ ? { ...handOff, again: true } : handOff);
        handOff = undefined;
      },
      "submit-result": ({ error, ...result }) => (error ? reject(new Error(error)) : resolve(result)),
    };

    /** @param {MessageEvent} event */
    function receive(event) {
      if (event.source !== frame.contentWindow || event.origin !== origin) return;
      const { type, ...fields } = event.data;
      clearTimeout(patience);
      notice.remove();
      if (!destroyed) frame.style.display = "block";
      handlers[String(type).replace("confiqure:", "")]?.(fields);
    }

    function remove() {
      clearTimeout(patience);
      removeEventListener("message", receive);
      frame.remove();
    }

    async function start() {
      patience = expectFrame(8000);
      try {
        if (intent || referentKeys || data !== undefined) handOff = plain({ intent, referentKeys, data });
        else resolve(null);
        if (new Blob([JSON.stringify(handOff ?? 0)]).size > 10 * 2 ** 20)
          throw new Error("It is over 10 MB.");
      } catch (error) {
        handOff = undefined;
        reject(error);
        queueMicrotask(() => emit("error", { code: "hand_off", message: String(error) }));
      }
      token = await (typeof options.token === "string" ? options.token : fetchToken(options));
      const url = pageUrl(options, token);
      if (handOff) url.searchParams.set("ps", "1");
      if (destroyed) return;
      [origin, frame.src] = [url.origin, url.href];
      addEventListener("message", receive);
      parent?.append(frame);
    }

    frame.title = options.title ?? "Setup chat";
    frame.style.cssText = "display:block;width:100%;height:100%;min-height:420px;border:0";
    frame.onload = async () =>
      post("token-refresh", { running: await takenAnywhere(), token, courier: destroyed });
    notice.role = "alert";
    notice.textContent = "The chat could not be loaded. Please try again later.";
    notice.style.cssText = "margin:0;padding:3em 1.5em;text-align:center";
    start().catch((error) => fail("token", error.message));

    return {
      submission,
      on(name, listener) {
        events.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail));
        return this;
      },
      destroy() {
        if (destroyed) return;
        destroyed = true;
        reject(new Error("The chat was destroyed."));
        notice.remove();
        if (!calls.size) return remove();
        // The target may be about to go, so the frame waits out of sight to deliver the results.
        frame.style.display = "none";
        document.documentElement.append(frame);
      },
    };
  }

  class ChatElement extends HTMLElement {
    static observedAttributes = "token token-url config-end base-url theme accent auto-resize".split(" ");
    #turn = 0;

    async attributeChangedCallback() {
      const self = /** @type {confiqure.ChatElement} */ (this);
      const turn = ++this.#turn;
      await 0; // several attributes may be set in a row
      if (turn !== this.#turn) return;
      self.chat?.destroy();
      if (!this.isConnected) return;
      /** @type {any} */
      const options = {
        target: this,
        get tools() {
          return self.tools;
        },
      };
      for (const { name, value } of this.attributes)
        if (name !== "target" && name !== "tools")
          options[name.replace(/-(.)/g, (_, letter) => letter.toUpperCase())] = value;
      options.autoResize = this.hasAttribute("auto-resize");
      if (getComputedStyle(this).display === "inline") this.style.display = "block";
      self.chat = open(options);
      for (const name of /** @type {const} */ (["ready", "complete", "error", "closed"]))
        self.chat.on(name, (detail) =>
          this.dispatchEvent(new CustomEvent(`confiqure:${name}`, { detail, bubbles: true })),
        );
    }
    connectedCallback() {
      this.attributeChangedCallback();
    }
    disconnectedCallback() {
      this.attributeChangedCallback();
    }
  }

  Object.assign(window, { confiqure: { init: open, open } });
  customElements.define("confiqure-chat", ChatElement);
})();
