// The scorecard of a release: one decision, from every signal.

import { comparisonTitle, orderWarning, trafficFigure } from "./comparison_parts.js";
import { html } from "./dom.js";
import { formatCount, formatGrowth, formatInterval, formatValue, sentence } from "./format.js";
import { fitSentence } from "./names.js";
import {
  badge,
  briefName,
  card,
  changeText,
  figure,
  functionName,
  linkTo,
  muted,
  notesCard,
  sideDetails,
  sideName,
  stack,
  summary,
  warningList,
} from "./parts.js";
import { dataTable } from "./table.js";

/**
 * `signal` leads to the report that shows more of one, or to a function in that.
 * @typedef {import("./parts.js").Links & {signal?: (signal: Signal, cause?: string) => string | undefined}} GateLinks
 */

/** The most pressing first. */
const OUTCOMES = ["failed", "undecided", "passed", "absent"];

/**
 * @param {Signal[]} signals
 * @param {GateLinks} links
 */
function signalsTable(signals, links) {
  const rank = (/** @type {Signal} */ signal) => OUTCOMES.indexOf(signal.outcome);
  const detail = (/** @type {string} */ text) => html("div", { class: "detail" }, text);
  return dataTable({
    id: "signals",
    rows: [...signals].sort((a, b) => rank(a) - rank(b)),
    columns: [
      { label: "Outcome", order: rank, cell: ({ outcome }) => badge(outcome) },
      {
        label: "Signal",
        style: "wide",
        order: ({ name }) => name,
        cell: (signal) => [
          linkTo(links.signal?.(signal), { class: "label" }, signal.name),
          signal.cause && " in ",
          signal.cause && briefName(signal.cause, links.signal?.(signal, signal.cause)),
          signal.reason && detail(fitSentence(signal.reason)),
        ],
      },
      {
        label: "Before",
        style: "number",
        cell: ({ base, unit }) => unit && formatValue(base, unit),
      },
      {
        label: "After",
        style: "number",
        cell: ({ new: next, unit }) => unit && formatValue(next, unit),
      },
      {
        label: "Change",
        style: "number",
        cell: (signal) =>
          signal.unit && [
            changeText(signal, signal.unit),
            muted(` ${formatGrowth(signal.delta, signal.base)}`),
          ],
      },
      {
        label: "95% interval",
        style: "number",
        cell: ({ interval, adjusted, unit }) =>
          unit && [
            formatInterval(adjusted?.interval ?? interval, unit),
            adjusted && detail("at equal traffic"),
          ],
      },
    ],
  });
}

/**
 * @param {GateDocument} gate
 * @param {GateLinks} links
 * @param {import("./dom.js").Child} [action] goes under the summary
 */
export function gateView(gate, links, action) {
  const { base, new: next, cause, acceptance, signals } = gate;
  const leading = signals.find((signal) => signal.outcome === "failed" && signal.cause === cause);
  const isJudged = (/** @type {Signal} */ signal) => signal.outcome !== "absent" || signal.unit;
  const unjudged = signals.filter((signal) => !isJudged(signal)).map(({ name }) => name);
  const learned = gate.learned_from
    ? `, noise learned from ${formatCount(gate.learned_from, "release")}`
    : "";
  /** @type {(label: string, side: Side | null) => HTMLElement | null} */
  const sideFigure = (label, side) => side && figure(label, sideName(side), ...sideDetails(side));
  return stack(
    summary(
      gate.outcome.toUpperCase(),
      [
        html("h1", {}, next ? comparisonTitle({ base, new: next }) : "Scorecard"),
        muted(`exit status ${gate.exit_status}${learned}`),
        html("p", { class: "answer" }, sentence(fitSentence(gate.reason))),
        cause &&
          html(
            "p",
            { class: "answer" },
            html("strong", {}, "Cause "),
            functionName(cause, leading && links.signal?.(leading, cause)),
          ),
      ],
      [
        sideFigure("Before", base),
        sideFigure("After", next),
        trafficFigure(gate.traffic, gate.traffic_ratio),
      ],
      orderWarning(gate, links),
      acceptance && html("p", { class: "advice" }, html("strong", {}, "Accepted "), acceptance),
      warningList(gate.warnings),
      action,
    ),
    signals.length > 0 &&
      card(
        "Signals",
        signalsTable(signals.filter(isJudged), links),
        unjudged.length > 0 && muted(`Not judged: ${unjudged.join(", ")}.`),
      ),
    notesCard(gate.notes),
  );
}
