// Values through time, as lines, with any layers of marks. The user may drag out windows of time.

import { CHARACTER_WIDTH, PLOT, TimeScale, valueAxis } from "./axes.js";
import { fill, html, onWidth, svg } from "./dom.js";
import { formatTime, formatValue } from "./format.js";
import { legendKey } from "./time_layers.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @typedef {{time: number, value: number, details?: string[][]}} Sample its time in milliseconds */
/** @typedef {{label: string, from: number, to: number}} TimeWindow */

/**
 * Those of a label share a colour, unless they have a `style`. A "faint" one is not in the legend.
 * @typedef {{label: string, samples: Sample[], release?: string, style?: string}} Line
 */

/**
 * @typedef {object} Layer
 * @property {(plot: {scale: TimeScale, y: (value: number) => number, width: number, bottom: number}) => SVGElement[]} draw
 * @property {import("./dom.js").Child[]} keys for the legend
 * @property {number[]} [values] that the axis must reach
 * @property {boolean} [isBehind] the lines
 */

/**
 * @typedef {object} Chart
 * @property {string} title
 * @property {string} unit
 * @property {Line[]} lines at least one, and none empty
 * @property {Layer[]} [layers]
 * @property {number[][]} [times] of another chart's lines, to share its axis
 * @property {number} [height]
 * @property {(from: number, to: number) => void} [onDrag]
 */

const USUAL_HEIGHT = 280;
const COLOUR_COUNT = 6;
const MAX_LEGEND_ENTRIES = 12;
const LEAST_DRAG = 4;

/** @param {Point[]} points */
export function toSamples(points) {
  return points.map(({ time, value }) => ({ time: Date.parse(time), value }));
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
    this.height = chart.height ?? USUAL_HEIGHT;
    this.layers = chart.layers ?? [];
    this.times = chart.times ?? chart.lines.map(({ samples }) => samples.map(({ time }) => time));
    this.labels = [...new Set(chart.lines.map(({ label }) => label))];
    this.scale = new TimeScale(this.times, PLOT.left + PLOT.right);
    this.#plot.style.height = `${this.height}px`;
    this.#plot.classList.toggle("draggable", Boolean(chart.onDrag));
    this.element = html("div", {}, this.#plot, this.#legend());
    onWidth(this.#plot, (width) => this.#draw(width));
  }

  /** @param {TimeWindow[]} windows */
  showWindows(windows) {
    this.#windows = windows;
    this.#drawWindows(windows);
  }

  /** @param {Line} line */
  #styleOf({ label, style }) {
    return style ?? `series-${this.labels.indexOf(label) % COLOUR_COUNT}`;
  }

  #legend() {
    const named = this.chart.lines.filter(({ style }) => style !== "faint");
    const styles = new Map(named.map((line) => [line.label, this.#styleOf(line)]));
    const keys = [...styles]
      .slice(0, MAX_LEGEND_ENTRIES)
      .map(([label, style]) => legendKey(label, style));
    return html(
      "div",
      { class: "legend" },
      keys,
      styles.size > keys.length && legendKey(`and ${styles.size - keys.length} more`),
      named.length < this.chart.lines.length && legendKey("Each process", "faint"),
      this.layers.flatMap((layer) => layer.keys),
      legendKey("Times are UTC"),
    );
  }

  /**
   * @param {Line} line
   * @param {(value: number) => number} y
   */
  #linePath(line, y) {
    const { samples } = line;
    const steps = samples.map(({ time, value }, i) => {
      const isJoined =
        i && this.scale.stretchAt(time) === this.scale.stretchAt(samples[i - 1].time);
      const corner = `${this.scale.x(time).toFixed(1)} ${y(value).toFixed(1)}`;
      return isJoined ? `L${corner}` : `M${corner}h0`;
    });
    const className = `line ${this.#styleOf(line)} ${samples.length === 1 ? "lone" : ""}`;
    return svg("path", { class: className, d: steps.join("") });
  }

  /** @param {number} width */
  #draw(width) {
    const { title, unit, lines } = this.chart;
    const { height, layers } = this;
    const values = lines.flatMap(({ samples }) => samples.map(({ value }) => value));
    const reached = values.concat(layers.flatMap((layer) => layer.values ?? []));
    const { y, element: grid } = valueAxis(reached, unit, width, height);
    this.scale = new TimeScale(this.times, width);
    this.#dots = lines.flatMap((line) =>
      line.samples.map((sample) => ({
        x: this.scale.x(sample.time),
        y: y(sample.value),
        line,
        sample,
      })),
    );
    const plot = { scale: this.scale, y, width, bottom: height - PLOT.bottom };
    const drawn = (/** @type {boolean} */ isBehind) =>
      layers
        .filter((layer) => Boolean(layer.isBehind) === isBehind)
        .flatMap((layer) => layer.draw(plot));
    const picture = svg(
      "svg",
      { width, height, role: "figure", "aria-label": title },
      [grid, this.scale.axis(height), ...drawn(true), this.#windowLayer],
      lines.map((line) => this.#linePath(line, y)),
      [this.#cursor, ...drawn(false)],
    );
    fill(this.#plot, picture);
    this.#drawWindows(this.#windows);
  }

  /** @param {TimeWindow[]} windows */
  #drawWindows(windows) {
    const bottom = this.height - PLOT.bottom;
    const shapes = windows.map(({ label, from, to }) => {
      const x = this.scale.x(from);
      const width = Math.max(this.scale.x(to) - x, 0);
      return svg(
        "g",
        { class: "window" },
        svg("rect", { x, y: PLOT.top, width, height: bottom - PLOT.top }),
        svg("text", { x: x + 5, y: bottom - 7 }, width > label.length * CHARACTER_WIDTH && label),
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
    const isOnLink = event.target instanceof Element && event.target.closest("a");
    if (!this.chart.onDrag || event.button || isOnLink) return;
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
      ...(nearest.sample.details ?? []),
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
