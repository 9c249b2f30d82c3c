// What a chart of time can show besides its lines.

import { PLOT, placeLabels } from "./axes.js";
import { html, svg } from "./dom.js";
import { formatTime, formatValue } from "./format.js";

/** @typedef {import("./time_chart.js").Layer} Layer */
/** @typedef {import("./time_chart.js").Sample} Sample */

/**
 * @typedef {object} Deploy
 * @property {string} release
 * @property {number} time
 * @property {boolean} isRollback
 * @property {boolean} [hasRegressed]
 */

/**
 * @param {string} text
 * @param {string} [className] of a swatch before it
 */
export function legendKey(text, className) {
  return html("span", {}, className && html("i", { class: `key ${className}` }), text);
}

/**
 * Where there is no room for every name, regressions and rollbacks keep theirs.
 * @param {Deploy[]} deploys oldest first
 * @returns {Layer}
 */
export function deployLayer(deploys) {
  const named = deploys.map((deploy) => ({
    ...deploy,
    label: (deploy.isRollback ? "↩ " : deploy.hasRegressed ? "▲ " : "") + deploy.release,
  }));
  return {
    keys: [
      deploys.length > 0 && legendKey("┆ deploy"),
      deploys.some(({ hasRegressed }) => hasRegressed) && legendKey("▲ regressed"),
      deploys.some(({ isRollback }) => isRollback) && legendKey("↩ rollback"),
    ],
    draw({ scale, width, bottom }) {
      const labels = placeLabels(
        named.map(({ label, time, isRollback, hasRegressed }) => ({
          text: label,
          x: scale.x(time) + 4,
          isVital: isRollback || Boolean(hasRegressed),
        })),
        width,
      );
      return named.map(({ label, time, hasRegressed }, i) => {
        const placed = labels[i];
        return svg(
          "g",
          { class: `release-mark ${hasRegressed ? "bad" : ""}` },
          svg("title", {}, `${label}, ${formatTime(time)}`),
          svg("path", { d: `M${scale.x(time)} ${placed ? 16 : PLOT.top}V${bottom}` }),
          placed && svg("text", { x: placed.x - 4, y: 12 }, placed.text),
        );
      });
    },
  };
}

/**
 * @param {Sample[]} restarts
 * @returns {Layer}
 */
export function restartLayer(restarts) {
  return {
    keys: [restarts.length > 0 && legendKey("◇ restart")],
    draw: ({ scale, y }) =>
      restarts.map(({ time, value }) =>
        svg("path", { class: "restart", d: `M${scale.x(time)} ${y(value) - 5}l5 5-5 5-5-5z` }),
      ),
  };
}

/**
 * A cross at the RSS that a process died with, or else on the axis.
 * @param {Death[]} deaths
 * @param {(death: Death) => string} linkOf
 * @param {boolean} isOfRss whether the chart is
 * @returns {Layer}
 */
export function deathLayer(deaths, linkOf, isOfRss) {
  const heightOf = (/** @type {Death} */ { memory }) => (isOfRss && memory?.rss) || 0;
  return {
    values: deaths.map(heightOf),
    keys: [deaths.length > 0 && legendKey("✕ death")],
    draw: ({ scale, y }) =>
      deaths.map((death) => {
        const [cx, cy] = [scale.x(Date.parse(death.time)), y(heightOf(death))];
        return svg(
          "a",
          { class: "death", href: linkOf(death), "aria-label": `Death of ${death.instance}` },
          svg("circle", { cx, cy, r: 9 }),
          svg("path", { d: `M${cx - 4} ${cy - 4}l8 8m0-8l-8 8` }),
        );
      }),
  };
}

/**
 * @param {{label: string, value: number, from: number, to: number}[]} limits the latest first
 * @param {string} unit
 * @returns {Layer}
 */
export function limitLayer(limits, unit) {
  return {
    values: limits.map(({ value }) => value),
    keys: limits
      .slice(0, 1)
      .map(({ label, value }) => legendKey(`${label} ${formatValue(value, unit)}`, "limit")),
    draw: ({ scale, y }) =>
      limits.map(({ value, from, to }) =>
        svg("path", { class: "limit", d: `M${scale.x(from)} ${y(value)}H${scale.x(to)}` }),
      ),
  };
}
