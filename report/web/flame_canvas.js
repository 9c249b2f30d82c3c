// The flame graph's canvas, under the pointer and the keyboard. The outline of the current frame is
// an element above the canvas, so moving it repaints nothing.

import { html, onWidth } from "./dom.js";
import { layOut, paint, ROW_HEIGHT } from "./flame_paint.js";
import { formatChange, formatGrowth, formatShare, formatValue } from "./format.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @typedef {import("./flame_paint.js").Box} Box */
/** @typedef {import("./flame_paint.js").Scene} Scene */
/** @typedef {import("./flame_tree.js").Frame} Frame */

/**
 * @param {import("./flame_tree.js").FlameTree} tree
 * @param {Frame} frame
 * @param {string} unit
 */
function tooltipRows(tree, frame, unit) {
  const { total, own } = frame;
  /** @type {(label: string, value: number, whole: number) => string[]} */
  const valueRow = (label, value, whole) => [
    label,
    formatValue(value, unit),
    `${formatShare(value, whole)} of all`,
  ];
  /** @type {(label: string, sums: typeof total, isMarked: boolean) => string[]} */
  const changeRow = (label, sums, isMarked) => {
    const delta = sums.next - sums.base;
    const remark = delta && !isMarked ? ", within noise" : "";
    return [label, formatChange(delta, unit), formatGrowth(delta, sums.base) + remark];
  };
  const all = tree.shaped.whole;
  if (!tree.set.has_base) {
    return [valueRow("Total", total.next, all.next), valueRow("Own", own.next, all.next)];
  }
  return [
    valueRow("Before", total.base, all.base),
    valueRow("After", total.next, all.next),
    changeRow("Total change", total, tree.marksOf(frame).total),
    changeRow("Own change", own, tree.marksOf(frame).own),
  ];
}

/**
 * The box that an arrow key leads to, if any. Down goes to the widest child.
 * @param {Box[][]} rows
 * @param {Box} box
 * @param {string} key
 * @returns {Box | undefined}
 */
function neighbour(rows, box, key) {
  const row = rows[box.row];
  if (key === "ArrowLeft") return row[row.indexOf(box) - 1];
  if (key === "ArrowRight") return row[row.indexOf(box) + 1];
  if (key === "ArrowUp") {
    const above = rows[box.row - 1];
    return above?.find((other) => other.frame === box.frame.parent) ?? above?.[0];
  }
  return rows[box.row + 1]
    ?.filter((other) => other.frame.parent === box.frame)
    .sort((a, b) => b.width - a.width)[0];
}

export class FlameCanvas {
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Box[][]} */
  #rows = [];
  /** @type {Box | undefined} */
  #current;
  #width = 0;
  #outline = html("div", { class: "flame-outline", hidden: true });
  #canvas = html("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": "Flame graph. Arrow keys move between frames, Enter zooms, Escape zooms out.",
    onpointermove: (event) => this.#point(event),
    onmouseleave: () => this.#select(undefined),
    onclick: (event) => this.#click(event),
    onkeydown: (event) => this.#press(event),
    onblur: () => this.#select(undefined),
  });
  element = html("div", { class: "flame-canvas" }, this.#canvas, this.#outline);

  /**
   * @param {string} unit
   * @param {(frame: Frame) => void} zoom is asked to show a scene with this frame zoomed
   * @param {(scene: Scene, drawn: Frame[]) => void} onDraw
   */
  constructor(unit, zoom, onDraw) {
    this.onDraw = onDraw;
    this.unit = unit;
    this.zoom = zoom;
    onWidth(this.element, (width) => {
      this.#width = width;
      this.#draw();
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    this.#draw();
  }

  #draw() {
    if (!this.#scene || !this.#width) return;
    const frame = this.#current?.frame;
    this.#rows = layOut(this.#scene, this.#width);
    paint(this.#canvas, this.#scene, this.#rows);
    this.#select(frame && this.#rows.flat().find((box) => box.frame === frame));
    this.onDraw(
      this.#scene,
      this.#rows.flat().map((box) => box.frame),
    );
    this.element.dataset.rows = String(this.#rows.length);
  }

  /**
   * @param {Box | undefined} box
   * @param {MouseEvent} [pointer] where the tooltip goes; by default below the box
   */
  #select(box, pointer) {
    this.#current = box;
    this.#outline.hidden = !box;
    if (!box || !this.#scene) return hideTooltip();
    Object.assign(this.#outline.style, {
      left: `${box.x}px`,
      top: `${box.row * ROW_HEIGHT}px`,
      width: `${box.width}px`,
      height: `${ROW_HEIGHT - 1}px`,
    });
    const { left, bottom } = this.#outline.getBoundingClientRect();
    const rows = tooltipRows(this.#scene.tree, box.frame, this.unit);
    showTooltip(pointer?.clientX ?? left, pointer?.clientY ?? bottom - 8, box.frame.name, rows);
  }

  /** @param {MouseEvent} event */
  #point(event) {
    const row = this.#rows[Math.floor(event.offsetY / ROW_HEIGHT)];
    const box = row?.find(({ x, width }) => event.offsetX >= x && event.offsetX < x + width);
    this.#select(box, event);
  }

  /** @param {MouseEvent} event */
  #click(event) {
    this.#point(event);
    if (this.#current) this.zoom(this.#current.frame);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (!this.#scene || event.altKey || event.metaKey || event.ctrlKey) return;
    const { tree, zoomed } = this.#scene;
    const box = this.#current ?? this.#rows.flat().find(({ frame }) => frame === zoomed);
    if (!box) return;
    if (event.key.startsWith("Arrow")) {
      this.#select(neighbour(this.#rows, box, event.key) ?? box);
      this.#outline.scrollIntoView({ block: "nearest" });
      this.#select(this.#current);
    } else if (event.key === "Enter" || event.key === " ") {
      this.zoom(box.frame);
    } else if (event.key === "Escape") {
      this.zoom(tree.root);
    } else {
      return;
    }
    event.preventDefault();
  }
}
