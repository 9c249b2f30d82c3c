// The parts of a process's RSS.

import { html, svg } from "./dom.js";
import { formatChange, formatValue } from "./format.js";
import { card } from "./parts.js";
import { dataTable, numberColumn } from "./table.js";

/** @type {{key: keyof MemoryParts, label: string}[]} from the bottom of a chart */
export const MEMORY_PARTS = [
  { key: "live", label: "Live heap" },
  { key: "garbage", label: "Garbage and idle heap" },
  { key: "stacks", label: "Stacks" },
  { key: "runtime", label: "The runtime" },
  { key: "other", label: "Outside Go" },
];

/**
 * The heights of the parts, one on another. They are scaled to the RSS where "other" is below
 * zero, as it is when the runtime has mapped pages that it never touched.
 * @param {MemoryParts} parts
 */
export function stackedParts(parts) {
  const sizes = MEMORY_PARTS.map(({ key }) => Math.max(parts[key], 0));
  const scale = parts.rss / (sizes.reduce((a, b) => a + b) || 1);
  let reached = 0;
  return sizes.map((size) => ({ from: reached, to: (reached += size * scale) }));
}

/**
 * @param {string} label
 * @param {MemoryParts} parts
 * @param {number} fullBytes what the whole width stands for
 */
function partsBar(label, parts, fullBytes) {
  const boxes = stackedParts(parts).map(({ from, to }, i) =>
    svg("rect", {
      class: `part-${MEMORY_PARTS[i].key}`,
      x: `${(100 * from) / fullBytes}%`,
      width: `${(100 * (to - from)) / fullBytes}%`,
      height: "100%",
    }),
  );
  const picture = svg("svg", { class: "parts-bar", "aria-hidden": "true" }, boxes);
  return html("div", { class: "detail" }, label, picture);
}

/** @param {[label: string, parts: MemoryParts][]} sides one or two */
function memoryTable(sides) {
  /** @typedef {(typeof MEMORY_PARTS)[number]} Row */
  const bytes = (/** @type {number | null} */ size) => formatValue(size, "bytes");
  const change = (/** @type {keyof MemoryParts} */ key) =>
    sides[sides.length - 1][1][key] - sides[0][1][key];
  const table = dataTable({
    id: "memory",
    rows: MEMORY_PARTS,
    columns: [
      {
        label: "Part",
        style: "wide",
        cell: ({ key, label }) => [html("i", { class: `key part-${key}` }), ` ${label}`],
      },
      ...sides.map(([label, parts]) =>
        numberColumn(label, (/** @type {Row} */ { key }) => parts[key], bytes),
      ),
      sides.length > 1 &&
        numberColumn(
          "Change",
          ({ key }) => change(key),
          (delta) => formatChange(delta, "bytes"),
        ),
    ],
    footer: {
      Part: "RSS",
      Change: formatChange(change("rss"), "bytes"),
      ...Object.fromEntries(sides.map(([label, { rss }]) => [label, bytes(rss)])),
    },
  });
  const fullBytes = Math.max(1, ...sides.map(([, { rss }]) => rss));
  return [...sides.map(([label, parts]) => partsBar(label, parts, fullBytes)), table];
}

/**
 * Nothing if the metrics page gave only RSS.
 * @param {[label: string, parts: MemoryParts][]} sides
 */
export function memoryCard(sides) {
  const isKnown = sides.every(([, parts]) => parts.garbage !== null);
  return isKnown && card("The parts of RSS", memoryTable(sides));
}
