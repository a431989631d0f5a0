// Builds elements. Strings only ever become text nodes, so nothing that anyone writes is read as HTML.

/** @type {Record<string, string>} */
export const phrases = {};

/** @param {string} phrase @param {Record<string, unknown>} [values] */
export const t = (phrase, values = {}) =>
  (phrases[phrase] || phrase).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));

export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren(.../** @type {any[]} */ (children).flat(9).filter(Boolean));
}

/**
 * @template {string} S
 * @param {S} spec a tag and its classes, as in "p.note"
 * @param {Partial<ElementOf<S>>} [props]
 * @param {Child[]} children
 * @returns {ElementOf<S>}
 */
export function h(spec, props, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = /** @type {any} */ (Object.assign(document.createElement(tag), props));
  node.classList.add(...classes.filter(Boolean));
  fill(node, children);
  return node;
}

const ICONS = {
  alert: "M12 8v5m0 3v.01M12 3a9 9 0 1 0 .01 0",
  arrow: "M5 12h14m-5-5 5 5-5 5",
  check: "m5 13 4 4L19 7",
  clock: "M12 7v5l3 2M12 3a9 9 0 1 0 .01 0",
  close: "M6 6l12 12M18 6 6 18",
  edit: "M4 20l1-5L16 4l4 4L9 19z",
  link: "M14 4h6v6m0-6-9 9m7 1v6H4V6h6",
  list: "M4 7h16M4 12h16M4 17h10",
  lock: "M5 11h14v9H5zm3 0V8a4 4 0 0 1 8 0v3",
  play: "M7 5v14l12-7z",
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5m-6 6 6-6 6 6",
  shield: "M12 3 5 6v6c0 4 3 7 7 9 4-2 7-5 7-9V6z",
  sliders: "M4 8h8m5 0h3M4 16h3m5 0h8M14.5 5.5a2.5 2.5 0 1 0 .01 0M9.5 13.5a2.5 2.5 0 1 0 .01 0",
  stop: "M8 8h8v8H8z",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  path.setAttribute("d", ICONS[name]);
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.classList.add(`i-${name}`);
  svg.ariaHidden = "true";
  svg.append(path);
  return svg;
}

/** @param {string} look @param {() => unknown} onclick @param {Child[]} children */
export const button = (look, onclick, ...children) =>
  h(`button.${look}`, { type: "button", onclick: () => onclick() }, children);

/** @param {keyof typeof ICONS} name @param {string} label @param {() => unknown} onclick */
export const iconButton = (name, label, onclick) =>
  Object.assign(button("icon", onclick, icon(name)), { ariaLabel: label, title: label });

/** @param {() => unknown} submit @param {Child[]} children */
export const form = (submit, ...children) =>
  h("form", { onsubmit: (event) => (event.preventDefault(), submit()) }, children);

/** @param {string} href @param {Child[]} children */
export const link = (href, ...children) =>
  h("a", { href, target: "_blank", rel: "noopener noreferrer" }, children);

/** @param {[string, Child][]} rows */
export const pairs = (rows) =>
  h(
    "dl",
    {},
    rows.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

/** Old and new values, side by side. @param {Change[]} changes */
export const changeList = (changes) =>
  pairs(
    changes.map(({ title, old, oldText, newText }) => [
      title,
      [
        `${old ?? ""}` &&
          oldText !== newText && [
            h("del", {}, oldText),
            icon("arrow"),
            h("span.unseen", {}, ` ${t("changed to")} `),
          ],
        h("ins", {}, newText),
      ],
    ]),
  );

export const announcer = h("div.unseen", { ariaLive: "polite" });

/** Has a screen reader say it. @param {string} text */
export function announce(text) {
  const line = announcer.appendChild(h("p", {}, text));
  setTimeout(() => line.remove(), 3000);
}
