// Bar charts. Widths are percentages, so they fit any space while their text keeps its size.

import { fill, h } from "../../static/dom.js";
import { number, svg, table } from "./parts.js";

const [HEIGHT, TOP, BOTTOM] = [190, 8, 24];
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
export const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 })
  .format;

/** Round whole numbers from 0 to at least `most`. @param {number} most */
function ticks(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / 4, 1)));
  const step = power * ([1, 2, 5].find((factor) => factor * power * 4 >= most) ?? 10);
  return Array.from({ length: Math.max(Math.ceil(most / step), 1) + 1 }, (_, index) => index * step);
}

/** @param {Api.Series[]} series @param {(name: Api.Series["name"]) => number} [value] */
export const legend = (series, value) =>
  series.map(({ name, label }) =>
    h("span", {}, h(`i.swatch.s-${name}`), label, value && h("b", {}, number(value(name)))),
  );

/** A stacked column for each day. The legend shows the day under the pointer, or picked by arrow keys.
 * @param {string} title @param {Api.Figures} figures @param {Api.Series[]} series */
export function columns(title, { days, totals }, series) {
  const scale = ticks(Math.max(...days.map((d) => series.reduce((sum, { name }) => sum + d[name], 0))));
  const y = (/** @type {number} */ value) =>
    HEIGHT - BOTTOM - (value / Math.max(...scale)) * (HEIGHT - TOP - BOTTOM);
  const x = (/** @type {number} */ index) => `${(index / days.length) * 100}%`;
  const dates = days.map(({ start }) => day.format(start * 1000));
  const readout = h("div.legend", { ariaLive: "polite" });
  const every = Math.ceil(days.length / 5);
  let picked = -1;

  const bars = days.map((counts, index) => {
    let base = 0;
    const stack = series.map(({ name }) => {
      const [from, to] = [y(base), y((base += counts[name]))];
      const box = { x: x(index + 0.16), width: x(0.68), y: to, height: from - to };
      return counts[name] && svg("rect", { class: `s-${name}`, ...box });
    });
    const whole = svg("rect", { class: "lane", x: x(index), width: x(1), y: 0, height: y(0) });
    const bar = svg("g", {}, whole, stack);
    bar.onpointerenter = () => pick(index);
    return bar;
  });

  /** @param {number} index -1 for all days */
  function pick(index) {
    picked = index;
    bars.forEach((bar, at) => bar.classList.toggle("picked", at === index));
    fill(
      readout,
      h("b.period", {}, dates[index] ?? "Total"),
      legend(series, (name) => (days[index] ?? totals)[name]),
    );
  }

  const plot = svg(
    "svg",
    { class: "plot", height: HEIGHT, "aria-hidden": "true" },
    scale.map((value) => [
      svg("line", { x1: 0, x2: "100%", y1: y(value), y2: y(value) }),
      svg("text", { x: -8, y: y(value) + 4, "text-anchor": "end" }, compact(value)),
    ]),
    bars,
    dates.map(
      (date, index) =>
        (days.length - 1 - index) % every === 0 &&
        svg("text", { x: x(index + 0.5), y: HEIGHT - 5, "text-anchor": "middle" }, date),
    ),
  );
  const frame = h(
    "div.chart",
    { tabIndex: 0, role: "group", ariaLabel: `${title}. Arrow keys pick a day.` },
    plot,
  );
  frame.onpointerleave = frame.onblur = () => pick(-1);
  frame.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    pick(picked < 0 ? days.length - 1 : Math.min(Math.max(picked + step, 0), days.length - 1));
  };
  pick(-1);
  const rows = days.map((counts, index) => [dates[index], ...series.map(({ name }) => number(counts[name]))]);
  const exact = table(["Day", ...series.map(({ label }) => `#${label}`)], rows.reverse());
  return [readout, frame, h("details", {}, h("summary.note", {}, "Show as a table"), exact)];
}

/** One stacked bar across. @param {[name: string, value: number][]} parts @param {number} most */
export function across(parts, most) {
  const share = (/** @type {number} */ value) => `${(value / most) * 100}%`;
  let base = 0;
  const rects = parts.map(([name, value]) => {
    base += value;
    return svg("rect", { class: `s-${name}`, x: share(base - value), width: share(value), height: "100%" });
  });
  return svg("svg", { class: "across", "aria-hidden": "true" }, rects);
}
