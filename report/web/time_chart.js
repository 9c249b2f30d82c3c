// Values through time, as lines. Releases and restarts are marks on it, and the user may drag out
// windows of time.

import { PLOT, TimeScale, valueAxis } from "./axes.js";
import { fill, html, onWidth, svg } from "./dom.js";
import { formatTime, formatValue } from "./format.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @typedef {{time: number, value: number}} Sample its time in milliseconds */
/** @typedef {{label: string, samples: Sample[], release?: string}} Line those of a label share a colour */
/** @typedef {{label: string, from: number, to: number}} TimeWindow */

/**
 * @typedef {object} Chart
 * @property {string} title
 * @property {string} unit
 * @property {Line[]} lines at least one, and none empty
 * @property {{label: string, time: number}[]} [releases] oldest first
 * @property {Sample[]} [restarts]
 * @property {(from: number, to: number) => void} [onDrag]
 */

const HEIGHT = 280;
const COLOUR_COUNT = 6;
const MAX_LEGEND_ENTRIES = 12;
const LEAST_DRAG = 4;
const CHARACTER_WIDTH = 7;

/** @param {Point[]} points */
export function toSamples(points) {
  return points.map(({ time, value }) => ({ time: Date.parse(time), value }));
}

/**
 * A label that fits in `width`, or none.
 * @param {string} label
 * @param {number} width
 */
export function fitText(label, width) {
  const room = Math.floor(width / CHARACTER_WIDTH);
  return label.length <= room ? label : room < 4 ? "" : `${label.slice(0, room - 1)}…`;
}

/**
 * A line in a table cell, from its least value to its greatest.
 * @param {Point[]} points
 * @param {string} tone
 */
export function sparkline(points, tone) {
  if (points.length < 2) return null;
  const values = points.map(({ value }) => value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const corners = values.map(
    (value, i) =>
      `${2 + (156 * i) / (values.length - 1)},${18 - (16 * (value - least)) / (most - least || 1)}`,
  );
  return svg(
    "svg",
    { class: `bar ${tone}`, viewBox: "0 0 160 20", "aria-hidden": "true" },
    svg("polyline", { points: corners.join(" ") }),
  );
}

export class TimeChart {
  /** @type {TimeWindow[]} */
  #windows = [];
  /** @type {number | null} */
  #dragStart = null;
  /** @type {{x: number, y: number, line: Line, sample: Sample}[]} */
  #dots = [];
  #windowLayer = svg("g");
  #cursor = svg("circle", { class: "cursor", r: 0 });
  #plot = html("div", {
    class: "chart",
    onpointerdown: (event) => this.#startDrag(event),
    onpointermove: (event) => this.#move(event),
    onpointerup: (event) => this.#endDrag(event),
    onpointercancel: () => this.#leave(),
    onpointerleave: () => this.#leave(),
  });

  /** @param {Chart} chart */
  constructor(chart) {
    this.chart = chart;
    this.labels = [...new Set(chart.lines.map(({ label }) => label))];
    this.scale = this.#scaleFor(PLOT.left + PLOT.right);
    this.#plot.classList.toggle("draggable", Boolean(chart.onDrag));
    this.element = html("div", {}, this.#plot, this.#legend());
    onWidth(this.#plot, (width) => this.#draw(width));
  }

  /** @param {TimeWindow[]} windows */
  showWindows(windows) {
    this.#windows = windows;
    this.#drawWindows(windows);
  }

  /** @param {number} width */
  #scaleFor(width) {
    const times = this.chart.lines.map(({ samples }) => samples.map(({ time }) => time));
    return new TimeScale(times, width);
  }

  /** @param {string} label */
  #colourOf(label) {
    return `series-${this.labels.indexOf(label) % COLOUR_COUNT}`;
  }

  #legend() {
    const entries = this.labels
      .slice(0, MAX_LEGEND_ENTRIES)
      .map((label) =>
        html("span", {}, html("i", { class: `key ${this.#colourOf(label)}` }), label),
      );
    const moreCount = this.labels.length - entries.length;
    return html(
      "div",
      { class: "legend" },
      entries,
      moreCount > 0 && html("span", {}, `and ${moreCount} more`),
      Boolean(this.chart.releases?.length) && html("span", {}, "┆ release"),
      Boolean(this.chart.restarts?.length) && html("span", {}, "◇ restart"),
      html("span", {}, "Times are UTC"),
    );
  }

  /**
   * @param {Line} line
   * @param {(value: number) => number} y
   */
  #linePath({ label, samples }, y) {
    const steps = samples.map(({ time, value }, i) => {
      const isJoined =
        i && this.scale.stretchAt(time) === this.scale.stretchAt(samples[i - 1].time);
      const corner = `${this.scale.x(time).toFixed(1)} ${y(value).toFixed(1)}`;
      return isJoined ? `L${corner}` : `M${corner}h0`;
    });
    const className = `line ${this.#colourOf(label)} ${samples.length === 1 ? "lone" : ""}`;
    return svg("path", { class: className, d: steps.join("") });
  }

  /** @param {number} width */
  #releaseMarks(width) {
    const releases = this.chart.releases ?? [];
    return releases.map(({ label, time }, i) => {
      const x = this.scale.x(time);
      const room = (releases[i + 1] ? this.scale.x(releases[i + 1].time) : width) - x - 8;
      return svg(
        "g",
        { class: "release-mark" },
        svg("title", {}, label),
        svg("path", { d: `M${x} 4V${HEIGHT - PLOT.bottom}` }),
        svg("text", { x: x + 5, y: 15 }, fitText(label, room)),
      );
    });
  }

  /** @param {number} width */
  #draw(width) {
    const { title, unit, lines, restarts = [] } = this.chart;
    const values = lines.flatMap(({ samples }) => samples.map(({ value }) => value));
    const { y, element: grid } = valueAxis(values, unit, width, HEIGHT);
    this.scale = this.#scaleFor(width);
    this.#dots = lines.flatMap((line) =>
      line.samples.map((sample) => ({
        x: this.scale.x(sample.time),
        y: y(sample.value),
        line,
        sample,
      })),
    );
    const diamonds = restarts.map(({ time, value }) =>
      svg("path", { class: "restart", d: `M${this.scale.x(time)} ${y(value) - 5}l5 5-5 5-5-5z` }),
    );
    const picture = svg(
      "svg",
      { width, height: HEIGHT, role: "img", "aria-label": title },
      [grid, this.scale.axis(HEIGHT), this.#windowLayer],
      this.#releaseMarks(width),
      lines.map((line) => this.#linePath(line, y)),
      diamonds,
      this.#cursor,
    );
    fill(this.#plot, picture);
    this.#drawWindows(this.#windows);
  }

  /** @param {TimeWindow[]} windows */
  #drawWindows(windows) {
    const bottom = HEIGHT - PLOT.bottom;
    const shapes = windows.map(({ label, from, to }) => {
      const x = this.scale.x(from);
      const width = Math.max(this.scale.x(to) - x, 0);
      return svg(
        "g",
        { class: "window" },
        svg("rect", { x, y: PLOT.top, width, height: bottom - PLOT.top }),
        svg("text", { x: x + 5, y: bottom - 7 }, fitText(label, width)),
      );
    });
    fill(this.#windowLayer, shapes);
  }

  /** @param {PointerEvent} event */
  #position(event) {
    const { left, top } = this.#plot.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  /**
   * @param {PointerEvent} event
   * @returns {TimeWindow | null}
   */
  #dragged(event) {
    const { x } = this.#position(event);
    if (this.#dragStart === null || Math.abs(x - this.#dragStart) < LEAST_DRAG) return null;
    const times = [this.scale.time(this.#dragStart), this.scale.time(x)];
    return { label: "", from: Math.min(...times), to: Math.max(...times) };
  }

  /** @param {PointerEvent} event */
  #startDrag(event) {
    if (!this.chart.onDrag || event.button) return;
    this.#dragStart = this.#position(event).x;
    this.#plot.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const dragged = this.#dragged(event);
    if (dragged) {
      hideTooltip();
      return this.#drawWindows([...this.#windows, dragged]);
    }
    if (!this.#dots.length) return;
    const { x, y } = this.#position(event);
    const distance = (/** @type {{x: number, y: number}} */ dot) =>
      4 * (dot.x - x) ** 2 + (dot.y - y) ** 2;
    const nearest = this.#dots.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    this.#cursor.setAttribute("transform", `translate(${nearest.x} ${nearest.y})`);
    this.#cursor.setAttribute("r", "4");
    showTooltip(event.clientX, event.clientY, nearest.line.label, [
      ["Value", formatValue(nearest.sample.value, this.chart.unit)],
      ["Time", formatTime(nearest.sample.time)],
      ...(nearest.line.release ? [["Release", nearest.line.release]] : []),
    ]);
  }

  /** @param {PointerEvent} event */
  #endDrag(event) {
    const dragged = this.#dragged(event);
    this.#leave();
    if (dragged) this.chart.onDrag?.(dragged.from, dragged.to);
  }

  #leave() {
    this.#dragStart = null;
    this.#cursor.setAttribute("r", "0");
    this.#drawWindows(this.#windows);
    hideTooltip();
  }
}
