// The pieces that every view of two sides has.

import { html } from "./dom.js";
import { formatChange, formatGrowth, formatInterval, formatValue } from "./format.js";
import { changeText, figure, sideName } from "./parts.js";

/**
 * The change that a verdict rests on. A document from an earlier version does not name it.
 * @param {Deciding | null | undefined} deciding
 * @param {Estimate | null} gauge
 * @param {Estimate} total
 * @returns {Deciding}
 */
export function decidingChange(deciding, gauge, total) {
  if (deciding) return deciding;
  return gauge
    ? { ...gauge, label: "live heap", source: "gauge" }
    : { ...total, label: "total", source: "profile" };
}

/**
 * @param {string} label
 * @param {Estimate} change
 * @param {string} unit
 * @param {import("./dom.js").Child[]} details
 */
export function changeFigure(label, change, unit, ...details) {
  const [low, high] = change.interval;
  const { adjusted } = change;
  return figure(
    label,
    html(
      "span",
      {},
      changeText(change, unit),
      " ",
      html("small", {}, formatGrowth(change.delta, change.base)),
    ),
    low !== high && `95% interval ${formatInterval(change.interval, unit)}`,
    adjusted &&
      `At equal traffic ${formatChange(adjusted.delta, unit)} (${formatInterval(adjusted.interval, unit)})`,
    ...details,
  );
}

/** @param {number} ratio */
export function formatTrafficRatio(ratio) {
  return `${ratio.toFixed(ratio < 1.2 ? 2 : 1)} times the traffic`;
}

/**
 * @param {Traffic | null | undefined} traffic
 * @param {number} [guessedRatio] where no counter tells
 */
export function trafficFigure(traffic, guessedRatio = 1) {
  if (!traffic) {
    const ground = "A guess: many functions’ allocation moved alike";
    return guessedRatio !== 1 && figure("Traffic", `×${guessedRatio.toFixed(1)}`, ground);
  }
  const [base, next] = [traffic.base, traffic.new].map((rate) => formatValue(rate, "count"));
  return figure(
    "Traffic",
    formatGrowth(traffic.new - traffic.base, traffic.base),
    `${base} → ${next} requests a second to each process`,
    traffic.source,
  );
}

/** @param {{base: Side | null, new: Side}} report */
export function comparisonTitle({ base, new: next }) {
  const service =
    next.service && (base ?? next).service === next.service ? `${next.service}: ` : "";
  return `${service}${base ? `${sideName(base)} → ` : ""}${sideName(next)}`;
}

/**
 * A release that came back in a rollback began before the other, but also ended after it.
 * @param {{base: Side | null, new: Side | null}} report
 */
export function isReversed({ base, new: next }) {
  const isLater = (/** @type {"first_seen" | "last_seen"} */ end) =>
    Date.parse(base?.[end] ?? "") > Date.parse(next?.[end] ?? "");
  return isLater("first_seen") && isLater("last_seen");
}

/**
 * @param {{base: Side | null, new: Side | null}} report
 * @param {import("./parts.js").Links} links
 */
export function orderWarning(report, { swapped }) {
  if (!isReversed(report)) return null;
  return html(
    "p",
    { class: "warning" },
    html("strong", {}, "Reversed "),
    "“Before” is newer than “After”, so a regression reads as an improvement. ",
    swapped && html("a", { href: swapped }, "Swap them"),
  );
}
