// The scales and axes of charts.

import { svg } from "./dom.js";
import { formatTime, formatValue } from "./format.js";
import { clip, shortenHashes } from "./names.js";

export const PLOT = { left: 72, right: 12, top: 26, bottom: 28 };

export const CHARACTER_WIDTH = 7;

const LONGEST_LABEL = 20;
const LABEL_GAP = 6;
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
const BREAK_WIDTH = 14;
const LABEL_WIDTH = 120;
const MAX_BREAKS = 12;
const MINUTE_MS = 60e3;
const DAY_MS = 1440 * MINUTE_MS;
const TICK_STEPS_MS = [
  ...[1, 5, 15, 30].map((seconds) => seconds * 1e3),
  ...[1, 2, 5, 10, 30, 60, 120, 360, 720].map((minutes) => minutes * MINUTE_MS),
  ...[1, 2, 7, 14, 30].map((days) => days * DAY_MS),
];

/**
 * Places labels along a line, from their `x`. Where they would overlap, the vital ones win, and
 * then the later ones. The others get null.
 * @param {{text: string, x: number, isVital: boolean}[]} labels
 * @param {number} width of the chart
 * @param {number} [anchor] the share of a label that is to the left of its `x`
 */
export function placeLabels(labels, width, anchor = 0) {
  /** @type {({text: string, x: number, end: number} | null)[]} */
  const placed = labels.map(() => null);
  const order = [...labels.keys()].sort(
    (a, b) => Number(labels[b].isVital) - Number(labels[a].isVital) || b - a,
  );
  for (const index of order) {
    const text = clip(shortenHashes(labels[index].text), LONGEST_LABEL);
    const length = text.length * CHARACTER_WIDTH;
    const x = Math.min(labels[index].x - anchor * length, width - length);
    const end = x + length + LABEL_GAP;
    if (placed.every((other) => !other || end <= other.x || x >= other.end))
      placed[index] = { text, x, end };
  }
  return placed;
}

/**
 * A round step that gives at most six grid lines.
 * @param {number} range
 * @param {string} unit
 */
function roundStep(range, unit) {
  const rough = range / 5;
  const binary = unit.startsWith("bytes")
    ? 1024 ** Math.max(Math.floor(Math.log2(rough) / 10), 0)
    : 1;
  const power = 10 ** Math.floor(Math.log10(rough / binary)) * binary;
  return power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
}

/**
 * A vertical axis that always includes zero.
 * @param {number[]} values
 * @param {string} unit
 * @param {number} width of the chart
 * @param {number} height
 */
export function valueAxis(values, unit, width, height) {
  const least = values.reduce((a, b) => Math.min(a, b), 0);
  const most = values.reduce((a, b) => Math.max(a, b), 0) || (least ? 0 : 1);
  const step = roundStep((most - least) * (height < 200 ? 2 : 1), unit);
  const [first, last] = [Math.floor(least / step), Math.ceil(most / step)];
  const span = height - PLOT.top - PLOT.bottom;
  const y = (/** @type {number} */ value) =>
    PLOT.top + (span * (last - value / step)) / (last - first);

  const element = svg("g", { class: "axis" });
  for (let tick = first; tick <= last; tick++) {
    const label = formatValue(tick * step, unit)
      .replace(/\.0+(?!\d)/, "")
      .replace(/\d+(,\d{3}){2,}/, () => COMPACT.format(Math.abs(tick * step)));
    element.append(
      svg("path", { d: `M${PLOT.left} ${y(tick * step)}H${width - PLOT.right}` }),
      svg("text", { x: PLOT.left - 8, y: y(tick * step) + 4, "text-anchor": "end" }, label),
    );
  }
  return { y, element };
}

/**
 * The stretches of time that have data. A silence is cut out when it is far longer than the usual
 * interval and would take a good part of the chart.
 * @param {number[]} times ascending and distinct
 * @param {number} usualMs between two points of a line
 */
function findStretches(times, usualMs) {
  const gaps = times.slice(1).map((time, i) => time - times[i]);
  const whole = times[times.length - 1] - times[0];
  const tooMany = [...gaps].sort((a, b) => b - a)[MAX_BREAKS] ?? 0;
  const longestKept = Math.max(20 * usualMs, whole / 50, tooMany);
  const stretches = [{ from: times[0], to: times[0], left: 0, right: 0 }];
  gaps.forEach((gap, i) => {
    const time = times[i + 1];
    if (gap > longestKept) stretches.push({ from: time, to: time, left: 0, right: 0 });
    else stretches[stretches.length - 1].to = time;
  });
  return stretches;
}

/** A horizontal scale of time, in milliseconds, with long silences cut out. */
export class TimeScale {
  /**
   * @param {number[][]} lines the times of each line, ascending
   * @param {number} width of the chart
   */
  constructor(lines, width) {
    const intervals = lines.flatMap((times) => times.slice(1).map((time, i) => time - times[i]));
    const usualMs = intervals.sort((a, b) => a - b)[intervals.length >> 1] ?? Infinity;
    this.stretches = findStretches(
      [...new Set(lines.flat())].sort((a, b) => a - b),
      usualMs,
    );

    const count = this.stretches.length;
    const durations = this.stretches.map(({ from, to }) => to - from);
    const least = durations.reduce((a, b) => a + b) / (4 * count) || 1;
    const weights = durations.map((duration) => Math.max(duration, least));
    const room = width - PLOT.left - PLOT.right - BREAK_WIDTH * (count - 1);
    const scale = room / weights.reduce((a, b) => a + b);
    let left = PLOT.left;
    this.stretches.forEach((stretch, i) => {
      Object.assign(stretch, { left, right: left + weights[i] * scale });
      left = stretch.right + BREAK_WIDTH;
    });
  }

  /** @param {number} time */
  stretchAt(time) {
    return this.stretches.findLast(({ from }) => from <= time) ?? this.stretches[0];
  }

  /** @param {number} time */
  x(time) {
    const { from, to, left, right } = this.stretchAt(time);
    const share = to > from ? (time - from) / (to - from) : 0.5 + Math.sign(time - from);
    return left + (right - left) * Math.min(Math.max(share, 0), 1);
  }

  /** @param {number} x */
  time(x) {
    const { from, to, left, right } =
      this.stretches.findLast((stretch) => stretch.left - BREAK_WIDTH / 2 <= x) ??
      this.stretches[0];
    return from + (to - from) * Math.min(Math.max((x - left) / (right - left), 0), 1);
  }

  /** Round times, far enough apart for their labels; a label has the date when that changes. */
  #ticks() {
    const ticks = [];
    let [free, shownDate] = [0, ""];
    for (const { from, to, left, right } of this.stretches) {
      const rough = ((to - from) * LABEL_WIDTH) / (right - left);
      const step = TICK_STEPS_MS.find((length) => length >= rough) ?? rough;
      const first = Math.ceil(from / step) * step;
      for (let time = first > to ? from : first; time <= to; time += step) {
        if (this.x(time) < free) continue;
        const [date, clock] = formatTime(time).split(" ");
        const shortClock = clock.slice(0, step < MINUTE_MS ? 8 : 5);
        const dated = date === shownDate ? shortClock : `${date.slice(5)} ${shortClock}`;
        ticks.push({ x: this.x(time), label: step >= DAY_MS ? date : dated });
        [free, shownDate] = [this.x(time) + 0.8 * LABEL_WIDTH, date];
      }
    }
    return ticks;
  }

  /** @param {number} height of the chart */
  axis(height) {
    const bottom = height - PLOT.bottom;
    const end = this.stretches[this.stretches.length - 1].right;
    const labels = this.#ticks().flatMap(({ x, label }) => [
      svg("path", { d: `M${x} ${bottom}v5` }),
      svg("text", { x, y: bottom + 18, "text-anchor": x > end - 40 ? "end" : "middle" }, label),
    ]);
    const breaks = this.stretches.slice(1).map(({ left }) =>
      svg(
        "rect",
        {
          class: "break",
          x: left - BREAK_WIDTH + 2,
          y: PLOT.top,
          width: BREAK_WIDTH - 4,
          height: bottom - PLOT.top,
        },
        svg("title", {}, "Time without data is left out"),
      ),
    );
    return svg("g", { class: "axis" }, breaks, labels);
  }
}
