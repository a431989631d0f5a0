// The Markdown that models write, as elements. There is no raw HTML, and an image is only its description.

import { h, link } from "./dom.js";

const SPAN =
  /\\([^\w\s])|`([^`]+)`|\*\*(.+?)\*\*|(?<![\w*])([*_])(?!\s)(.+?)\4(?![\w*])|(!?)\[([^\][]*)\]\(([^\s()]+)\)|(https?:\/\/[^\s<>]*[\w/])/g;
const ITEM = /^\s*(?:[-*+]|(\d+)[.)])\s+/;

/** A link always shows where it leads. @param {string} address @param {string} label */
function safeLink(address, label) {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return label;
  const { href, host } = new URL(address);
  return [link(href, label), ![href, host].includes(label) && `${label}/` !== href && ` (${host})`];
}

/** @param {string} text @returns {Child[]} */
function spans(text) {
  const parts = [];
  let at = 0;
  for (const match of text.matchAll(SPAN)) {
    const [whole, escaped, code, bold, , italic, image, label, address, bare] = match;
    parts.push(text.slice(at, match.index), escaped);
    if (code) parts.push(h("code", {}, code));
    if (bold || italic) parts.push(h(bold ? "strong" : "em", {}, spans(bold || italic)));
    if (address || bare) parts.push(image ? label : safeLink(address || bare, label || address || bare));
    at = match.index + whole.length;
  }
  return [...parts, text.slice(at)];
}

/** @param {string} text */
export function markdown(text) {
  /** @type {HTMLElement[]} */
  const blocks = [];
  /** @type {HTMLElement | undefined} */
  let open;
  /** @param {"p" | "ul" | "ol" | "pre" | "table"} tag @param {object} [props] */
  const within = (tag, props) =>
    open?.localName === tag ? open : blocks[blocks.push((open = h(tag, props))) - 1];

  for (const line of text.split(/\r?\n/)) {
    const item = ITEM.exec(line);
    if (/^\s*```/.test(line)) open = open?.localName === "pre" ? undefined : within("pre");
    else if (open?.localName === "pre") open.append(`${line}\n`);
    else if (!line.trim()) open = undefined;
    else if (item) {
      const list = item[1] ? within("ol", { start: +item[1] }) : within("ul");
      list.append(h("li", {}, spans(line.slice(item[0].length))));
    } else if (/^\|.*\|\s*$/.test(line)) {
      const table = within("table");
      const cells = line.split("|").slice(1, -1);
      const row = cells.map((cell) => h(table.firstChild ? "td" : "th", {}, spans(cell.trim())));
      if (!/^[\s|:-]+$/.test(line)) table.append(h("tr", {}, row));
    } else
      within("p").append(
        h(/^#+ /.test(line) ? "strong.line" : "span.line", {}, spans(line.replace(/^#+ /, ""))),
      );
  }
  return blocks;
}
