// The parts of RSS through time, against the limit, with the traffic below.

import { svg } from "./dom.js";
import { formatValue } from "./format.js";
import { MEMORY_PARTS, stackedParts } from "./memory_parts.js";
import { TimeChart } from "./time_chart.js";
import { legendKey, limitLayer } from "./time_layers.js";

/** @typedef {import("./time_chart.js").Chart} Chart */
/** @typedef {import("./time_chart.js").Layer} Layer */

const TRAFFIC_HEIGHT = 130;

/** @param {MemoryPoint[]} points */
function rssSamples(points) {
  return points.map((point) => ({
    time: Date.parse(point.time),
    value: point.rss,
    details: MEMORY_PARTS.filter(({ key }) => point[key] !== null).map(({ key, label }) => [
      label,
      formatValue(point[key], "bytes"),
    ]),
  }));
}

/**
 * An area for each part. It is broken where the parts are unknown, and where time is cut out.
 * @param {MemoryPoint[]} points
 * @returns {Layer}
 */
function partsLayer(points) {
  const columns = points
    .map((point, index) => ({
      point,
      index,
      time: Date.parse(point.time),
      bands: stackedParts(point),
    }))
    .filter(({ point }) => point.live !== null && point.garbage !== null);
  return {
    isBehind: true,
    keys: columns.length
      ? MEMORY_PARTS.map(({ key, label }) => legendKey(label, `part-${key}`))
      : [],
    draw({ scale, y }) {
      /** @type {(typeof columns)[]} */
      const runs = [];
      columns.forEach((column, i) => {
        const before = columns[i - 1];
        const isJoined =
          before?.index === column.index - 1 &&
          scale.stretchAt(before.time) === scale.stretchAt(column.time);
        if (isJoined) runs[runs.length - 1].push(column);
        else runs.push([column]);
      });
      return runs.flatMap((run) =>
        MEMORY_PARTS.map(({ key }, part) => {
          const edge = (/** @type {"from" | "to"} */ end) =>
            run.map(
              ({ time, bands }) => `${scale.x(time).toFixed(1)},${y(bands[part][end]).toFixed(1)}`,
            );
          return svg("polygon", {
            class: `area part-${key}`,
            points: [...edge("to"), ...edge("from").reverse()].join(" "),
          });
        }),
      );
    },
  };
}

/**
 * @param {string} label
 * @param {number | null} value
 * @param {MemoryPoint[]} points over whose time it held
 */
export function limitOver(label, value, points) {
  if (!value || !points.length) return [];
  const [from, to] = [points[0], points[points.length - 1]].map(({ time }) => Date.parse(time));
  return [{ label: label === "GOMEMLIMIT" ? label : "Limit", value, from, to }];
}

/**
 * @param {MemoryPoint[]} points at least one
 * @param {ReturnType<typeof limitOver>} limits
 * @param {Partial<Chart>} [more] further lines and layers, and the rest of a chart
 */
export function memoryCharts(points, limits, { lines = [], layers = [], ...more } = {}) {
  const rss = new TimeChart({
    ...more,
    title: "The parts of RSS",
    unit: "bytes",
    lines: [...lines, { label: "RSS", style: "total", samples: rssSamples(points) }],
    layers: [partsLayer(points), limitLayer(limits, "bytes"), ...layers],
  });
  const samples = points.flatMap(({ time, traffic }) =>
    traffic == null ? [] : [{ time: Date.parse(time), value: traffic }],
  );
  if (!samples.length) return [rss];
  const label = "Requests a second to each process";
  const times = rss.times;
  return [
    rss,
    new TimeChart({
      ...more,
      times,
      title: label,
      unit: "count",
      height: TRAFFIC_HEIGHT,
      lines: [{ label, style: "series-3", samples }],
    }),
  ];
}

/**
 * The mean of the processes, with a thin line for each, since one can reach its limit alone.
 * @param {Pick<MemoryDocument, "points" | "processes">} memory
 * @param {Partial<Chart>} [more]
 */
export function sideMemoryCharts({ points, processes }, more) {
  const limits = processes.flatMap((process) =>
    limitOver(
      process.limit ? "Limit" : "GOMEMLIMIT",
      process.limit ?? process.gomemlimit,
      process.points,
    ),
  );
  const lines = processes.map(({ instance, release, points: own }) => ({
    label: instance,
    release,
    style: "faint",
    samples: rssSamples(own),
  }));
  return memoryCharts(points, limits, { ...more, lines });
}

/**
 * The charts of one process.
 * @param {{memory_points?: MemoryPoint[], limit: number | null, limit_source?: string | null}} process
 */
export function processMemoryCharts({ memory_points: points = [], limit, limit_source: source }) {
  if (!points.length) return [];
  return memoryCharts(points, limitOver(source ?? "", limit, points)).map(({ element }) => element);
}
