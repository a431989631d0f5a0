// Completion, drop-off by field, and what the model cost.

import { h } from "../../static/dom.js";
import { across, columns, compact, legend } from "./charts.js";
import { OUTCOMES } from "./conversations.js";
import { count, empty, endpointPicker, mono, number, panel, picker, to, under } from "./parts.js";
import { read } from "./session.js";

const WORST = 8;
const percent = new Intl.NumberFormat(undefined, { style: "percent" }).format;

/** @param {Api.Outcome[]} names */
const series = (...names) => names.map((name) => ({ name, label: OUTCOMES[name] }));

/** @param {string} label @param {string} value @param {string} about */
const tile = (label, value, about) =>
  h("div.pane", {}, h("dt", {}, label), h("dd", {}, h("b", {}, value), under(about)));

/** @param {Api.Counts} totals */
function tiles({ finished, saved, dropped, open, unused, model_calls, input_tokens, output_tokens }) {
  const ended = finished + saved + dropped;
  const each = model_calls / Math.max(ended + open, 1);
  return h(
    "dl.tiles",
    {},
    tile("Conversations", number(ended + open), `and ${number(unused)} with no reply`),
    tile(
      "Completion",
      ended ? percent(finished / ended) : "–",
      `${number(finished)} finished of ${number(ended)} ended`,
    ),
    tile("Model calls", number(model_calls), `${number(+each.toFixed(2))} per conversation`),
    tile(
      "Tokens",
      compact(input_tokens + output_tokens),
      `${compact(input_tokens)} in, ${compact(output_tokens)} out`,
    ),
  );
}

/** @param {Api.Figures} figures @param {Record<string, string>} query */
function dropOff({ left, left_elsewhere }, query) {
  const others =
    left_elsewhere &&
    h("p.note", {}, `${count(left_elsewhere, "conversation")} ended with no field being asked for.`);
  if (!left.length) return [empty("Nobody left at a field."), others];
  const rows = left.map(({ asking, saved, dropped }) => {
    const [end, ...path] = asking.split(" ");
    return h(
      "li",
      {},
      h(
        "span",
        {},
        to("conversations", { ...query, left: asking }, mono(path.join(" "))),
        end !== query.end && [" ", h("span.note", {}, end)],
      ),
      across(
        [
          ["dropped", dropped],
          ["saved", saved],
        ],
        left[0].saved + left[0].dropped,
      ),
      h("b", { title: `${dropped} dropped, ${saved} saved` }, number(saved + dropped)),
    );
  });
  const rest = rows.slice(WORST);
  return [
    h("div.legend", {}, legend(series("dropped", "saved"))),
    h("ol.ranking", {}, rows.slice(0, WORST)),
    rest.length &&
      h(
        "details",
        {},
        h("summary.note", {}, `${count(rest.length, "more field")}`),
        h("ol.ranking", {}, rest),
      ),
    others,
  ];
}

/** @type {Api.View} */
export async function overview(given, workspace) {
  const query = { days: given.get("days") ?? "30", end: given.get("end") ?? "" };
  /** @type {Api.Figures} */
  const figures = await read("figures", query);
  const { finished, saved, dropped, open, model_calls } = figures.totals;
  const noModel = () =>
    empty("No model was called.", "Taps, and messages that the local reader understands, cost no call.");
  /** @type {[string, string][]} */
  const periods = ["7", "30", "90"].map((days) => [days, `Last ${days} days`]);
  /** @type {Api.Series[][]} */
  const [calls, tokens] = [
    [{ name: "model_calls", label: "Calls" }],
    [
      { name: "input_tokens", label: "In" },
      { name: "output_tokens", label: "Out" },
    ],
  ];
  const completion =
    finished + saved + dropped + open
      ? columns("Completion", figures, series("finished", "saved", "dropped", "open"))
      : empty("No conversations in this period.", [
          "Start one in the ",
          to("playground", {}, "playground"),
          ".",
        ]);
  return {
    title: "Overview",
    tools: [endpointPicker(workspace, query.end, true), picker("days", "Period", query.days, periods)],
    body: [
      tiles(figures.totals),
      h(
        "div.halves",
        {},
        panel("Completion", "How conversations ended, by the day that they began (UTC).", completion),
        panel("Drop-off by field", "What was being asked when the user went away.", dropOff(figures, query)),
        panel(
          "Model calls",
          "Calls that the LLM answered.",
          model_calls ? columns("Model calls", figures, calls) : noModel(),
        ),
        panel(
          "Tokens",
          "As the provider reported them.",
          model_calls ? columns("Tokens", figures, tokens) : noModel(),
        ),
      ),
    ],
  };
}
