// Release by release: a column for each mean, coloured by its verdict, with its uncertainty and the
// course of the total through the release's time.

import { CHARACTER_WIDTH, placeLabels, PLOT, valueAxis } from "./axes.js";
import { fill, html, onWidth, svg } from "./dom.js";
import { formatChange, formatTime, formatValue } from "./format.js";
import { toneOf } from "./parts.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

const HEIGHT = 240;
const MAX_COLUMN_WIDTH = 120;
const Z_95 = 1.96;

/** @param {HistoryRelease} release */
function bounds({ total, total_error: error }) {
  const margin = Z_95 * (error ?? 0);
  return [Math.max((total ?? 0) - margin, Math.min(total ?? 0, 0)), (total ?? 0) + margin];
}

/**
 * @param {HistoryRelease} release
 * @param {string} unit
 */
function tooltipRows({ total, deciding, change, verdict, first_seen: firstSeen }, unit) {
  return [
    ["Mean", formatValue(total, unit)],
    ...(change && verdict
      ? [["Change", formatChange((deciding ?? change).delta, unit), verdict]]
      : []),
    ["First seen", formatTime(firstSeen)],
  ];
}

/**
 * @param {HistoryRelease} release
 * @param {{centre: number, band: number, label: {text: string, x: number} | null, y: (value: number) => number}} place
 * @param {string} unit
 */
function column(release, { centre, band, label, y }, unit) {
  const width = Math.min(0.7 * band, MAX_COLUMN_WIDTH);
  const left = centre - width / 2;
  const [low, high] = bounds(release);
  const total = release.total ?? 0;
  const mean = formatValue(release.total, unit);
  const course = release.points.map(
    ({ value }, i, all) => `${left + (width * i) / (all.length - 1)},${y(value)}`,
  );
  const peak = Math.max(high, ...release.points.map(({ value }) => value));
  /** @type {(x: number, top: number, words: string) => SVGElement} */
  const text = (x, top, words) => svg("text", { x, y: top, "text-anchor": "middle" }, words);
  return svg(
    "g",
    {
      class: `column ${toneOf(release.verdict ?? "")}`,
      onpointermove: (event) =>
        showTooltip(event.clientX, event.clientY, release.name, tooltipRows(release, unit)),
      onpointerleave: hideTooltip,
    },
    svg("rect", { x: left, y: y(Math.max(total, 0)), width, height: Math.abs(y(0) - y(total)) }),
    svg("path", { class: "mean", d: `M${left} ${y(total)}h${width}` }),
    course.length > 1 && svg("polyline", { points: course.join(" ") }),
    high > low && svg("path", { d: `M${centre - 4} ${y(low)}h8m-4 0V${y(high)}m-4 0h8` }),
    band >= mean.length * CHARACTER_WIDTH && text(centre, y(peak) - 7, mean),
    label &&
      text(
        label.x + (label.text.length * CHARACTER_WIDTH) / 2,
        HEIGHT - PLOT.bottom + 18,
        label.text,
      ),
  );
}

/** @param {ServiceHistory} history */
export function releaseChart({ releases, unit, metric }) {
  const values = releases.flatMap((release) => [
    ...bounds(release),
    ...release.points.map(({ value }) => value),
  ]);
  const plot = html("div", { class: "chart by-release" });
  onWidth(plot, (width) => {
    const { y, element: grid } = valueAxis(values, unit, width, HEIGHT);
    const band = (width - PLOT.left - PLOT.right) / releases.length;
    const centres = releases.map((_, i) => PLOT.left + band * (i + 0.5));
    const labels = placeLabels(
      releases.map(({ name, verdict }, i) => ({
        text: name,
        x: centres[i],
        isVital: verdict === "REGRESSED",
      })),
      width,
      0.5,
    );
    const columns = releases.map((release, i) =>
      column(release, { centre: centres[i], band, label: labels[i], y }, unit),
    );
    const attributes = { width, height: HEIGHT, role: "img", "aria-label": `${metric} by release` };
    fill(plot, svg("svg", attributes, grid, columns));
  });
  const caption = `Mean ${metric} per process, with its 95% interval. The thin line is its course during the release.`;
  return html("div", {}, plot, html("div", { class: "legend" }, caption));
}
