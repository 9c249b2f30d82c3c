// Lays out and paints a flame graph. The work depends on the canvas, not on the profile: a frame
// too narrow to see is skipped with everything below it.

import { printable } from "./dom.js";
import { currentPalette, paintOf } from "./flame_colours.js";
import { pathTo } from "./flame_tree.js";
import { fitName } from "./names.js";

/** @typedef {import("./flame_tree.js").FlameTree} FlameTree */
/** @typedef {import("./flame_tree.js").Frame} Frame */
/** @typedef {{frame: Frame, x: number, width: number, row: number}} Box */

/**
 * @typedef {object} Scene
 * @property {FlameTree} tree
 * @property {Frame} zoomed
 * @property {boolean[] | null} isMatch for each name, during a search
 */

export const ROW_HEIGHT = 20;

const LEAST_WIDTH = 1;
const MAX_ANCESTOR_ROWS = 64;
const MAX_ROWS = 160;
const MAX_CANVAS_PIXELS = 16e6; // Safari draws nothing on a larger one
const PADDING = 4;
const FONT = "12px ui-monospace, SFMono-Regular, Menlo, Consolas, monospace";

/**
 * Rows of boxes from the top, each from the left. The zoomed frame and its ancestors fill a row.
 * @param {Scene} scene
 * @param {number} width
 * @returns {Box[][]}
 */
export function layOut({ tree, zoomed }, width) {
  const path = pathTo(zoomed);
  const ancestors = [path[0], ...path.slice(1).slice(-MAX_ANCESTOR_ROWS)];
  const rows = ancestors.map((frame, row) => [{ frame, x: 0, width, row }]);
  const scale = width / zoomed.width;
  while (rows.length < MAX_ROWS) {
    const boxes = [];
    for (const parent of rows[rows.length - 1]) {
      let x = parent.x;
      for (const frame of tree.childrenOf(parent.frame)) {
        const box = { frame, x, width: frame.width * scale, row: rows.length };
        if (box.width >= LEAST_WIDTH) boxes.push(box);
        x += box.width;
      }
    }
    if (!boxes.length) break;
    rows.push(boxes);
  }
  return rows;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {Box[][]} rows
 */
export function paint(canvas, { tree, isMatch }, rows) {
  const [width, height] = [rows[0][0].width, rows.length * ROW_HEIGHT];
  const ratio = Math.min(devicePixelRatio, Math.sqrt(MAX_CANVAS_PIXELS / (width * height)));
  canvas.width = Math.round(width * ratio);
  canvas.height = Math.round(height * ratio);
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  if (!context) return;
  context.scale(ratio, ratio);
  context.font = FONT;
  context.textBaseline = "middle";
  const characterWidth = context.measureText("m").width;
  const palette = currentPalette();

  for (const box of rows.flat()) {
    const { fill, ink, arrow } = paintOf(tree, box.frame, palette);
    const [x, y] = [Math.round(box.x), box.row * ROW_HEIGHT];
    const span = Math.round(box.x + box.width) - x;
    const isFound = isMatch?.[box.frame.nameIndex];
    context.globalAlpha = isMatch && !isFound ? 0.45 : 1;
    context.fillStyle = fill;
    context.fillRect(x, y, span > 2 ? span - 1 : span, ROW_HEIGHT - 1);
    if (isFound) {
      context.strokeStyle = palette.ink;
      context.strokeRect(x + 0.5, y + 0.5, Math.max(span - 2, 0), ROW_HEIGHT - 2);
    }
    const room = Math.floor((span - 2 * PADDING) / characterWidth) - arrow.length;
    const label = arrow + (room >= 3 ? fitName(printable(box.frame.name), room) : "");
    if (label && span >= characterWidth + 2 * PADDING) {
      context.fillStyle = ink;
      context.fillText(label, x + PADDING, y + ROW_HEIGHT / 2);
    }
  }
}
