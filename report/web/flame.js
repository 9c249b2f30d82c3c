// The interactive flame graph: its controls write to the URL, and the picture follows the URL.

import { buttonGroup, checkBox, copyButton, searchBox } from "./controls.js";
import { fill, html } from "./dom.js";
import { FlameCanvas } from "./flame_canvas.js";
import { legendEntries } from "./flame_colours.js";
import { shapeStacks } from "./flame_stacks.js";
import { readTransforms, transformChips, transformForm } from "./flame_transforms.js";
import { FlameTree } from "./flame_tree.js";
import { formatChange, formatCount, formatShare, formatValue } from "./format.js";
import { card, emptyState, functionName } from "./parts.js";
import { stateLink, watchParameters, watchState, writeState } from "./state.js";

/** @typedef {import("./flame_tree.js").Frame} Frame */

/**
 * @typedef {object} FlameOptions
 * @property {string | null} [through] draws only the stacks with a frame of this name
 * @property {(name: string) => import("./dom.js").Child[]} [actions] more to do with a frame
 */

const TREE_PARAMETERS = ["width", "normalized", "callers", "transform", "through"];

/**
 * @param {StackSet} set
 * @param {URLSearchParams} state
 * @param {string | null} through
 */
function buildTree(set, state, through) {
  const isInverted = state.has("callers");
  const shaped = shapeStacks(set, {
    transforms: readTransforms(state),
    through: state.get("through") ?? through,
    isNormalized: set.has_base && state.has("normalized"),
    isInverted,
  });
  const isByChange = set.has_base && state.get("width") === "change";
  return new FlameTree(set, shaped, { isByChange, isInverted });
}

/**
 * A search is a regular expression, and plain text too, since Go's names are full of ( * and ).
 * @param {string[]} names
 * @param {string} search
 */
function matchNames(names, search) {
  const text = search.toLowerCase();
  try {
    const pattern = new RegExp(search, "i");
    return names.map((name) => pattern.test(name) || name.toLowerCase().includes(text));
  } catch {
    return names.map((name) => name.toLowerCase().includes(text));
  }
}

/**
 * @param {import("./flame_paint.js").Scene} scene
 * @param {Frame[]} drawn
 * @param {string} unit
 */
function describeMatches({ tree, zoomed, isMatch }, drawn, unit) {
  const { found, sums } = tree.findMatches(zoomed, isMatch ?? []);
  if (!found.size) return `No frame matches${zoomed.parent ? " in this zoom" : ""}.`;
  const { base, next } = sums;
  const change = tree.set.has_base ? `, ${formatChange(next - base, unit)}` : "";
  const share = formatShare(next, tree.shaped.whole.next);
  const count = formatCount(found.size, "function");
  for (const { nameIndex } of drawn) found.delete(nameIndex);
  const unseen = found.size ? `, ${found.size} too narrow to draw` : "";
  return `Found ${count}${unseen}. With callees: ${formatValue(next, unit)} (${share} of all)${change}.`;
}

/**
 * @param {FlameTree} tree
 * @param {string} unit
 */
function describeLayout(tree, unit) {
  const order = tree.isInverted
    ? "Each function is above its callers."
    : "Callers are above what they call.";
  const gone = tree.root.stacks.reduce((sum, { base, next }) => sum + (next ? 0 : base), 0);
  const omission =
    gone && !tree.isByChange
      ? ` Stacks that disappeared (${formatValue(gone, unit)}) show only with width by change.`
      : "";
  const doubt = tree.shaped.model.has_verdict ? "" : " There are too few data to mark any change.";
  return `${order} A frame includes its callees. Click one to zoom.${omission}${doubt}`;
}

/** @param {FlameTree} tree */
function nothingToDraw(tree) {
  if (tree.isByChange) return emptyState("Nothing changed", "Every stack is equal on both sides.");
  return tree.root.total.base
    ? emptyState("All of this disappeared", "Choose “Width by change” to see what there was.")
    : emptyState("No samples to draw", "Try another metric, or fewer filters.");
}

/**
 * @param {boolean} hasBase
 * @param {HTMLElement} editor what the Transform button shows
 */
function toolbar(hasBase, editor) {
  const toggle = html("button", { "aria-expanded": "false" }, "Transform…");
  toggle.addEventListener("click", () => {
    editor.hidden = !editor.hidden;
    toggle.ariaExpanded = String(!editor.hidden);
  });
  const reset = html("button", { onclick: () => writeState({ zoom: null }) }, "Reset zoom");
  watchState(reset, (state) => (reset.ariaDisabled = String(!state.has("zoom"))));
  return html(
    "div",
    { class: "toolbar" },
    searchBox("search", "Search frames"),
    hasBase &&
      buttonGroup("width", "Layout", [
        ["new", "Width by newer side"],
        ["change", "Width by change"],
      ]),
    checkBox("callers", "Callers first", "Start where the cost arises, and show who calls that"),
    hasBase &&
      checkBox("normalized", "Normalized", "Scale the newer side to the older one’s total"),
    toggle,
    reset,
  );
}

/**
 * What can be done with the frame that is zoomed.
 * @param {string} name
 * @param {FlameOptions} options
 */
function frameActions(name, { actions }) {
  const showCallers = () => writeState({ through: name, callers: "true", zoom: null });
  return [
    functionName(name),
    copyButton("Copy name", () => name),
    html("button", { onclick: showCallers }, "Callers"),
    ...(actions?.(name) ?? []),
  ];
}

/**
 * @param {StackSet} set
 * @param {string} unit
 * @param {FlameOptions} [options]
 */
export function flameGraph(set, unit, options = {}) {
  /** @type {FlameTree} */
  let tree;
  const caption = html("p", { class: "detail flame-caption", role: "status" });
  const canvas = new FlameCanvas(
    unit,
    (frame) => writeState({ zoom: tree.addressOf(frame), source: null }),
    (scene, drawn) =>
      fill(
        caption,
        scene.isMatch ? describeMatches(scene, drawn, unit) : describeLayout(tree, unit),
      ),
  );
  const editor = transformForm();
  editor.hidden = true;
  const legend = html("div", { class: "legend" });
  const notice = html("div");
  const actions = html("div", { class: "toolbar inset", role: "group", "aria-label": "Frame" });
  const element = html(
    "div",
    { class: "flame" },
    [toolbar(set.has_base, editor), editor, transformChips()],
    [legend, caption, notice, canvas.element, actions],
  );

  watchParameters(element, TREE_PARAMETERS, (state) => {
    tree = buildTree(set, state, options.through ?? null);
  });
  watchState(element, (state) => {
    const search = state.get("search");
    const isMatch = search ? matchNames(tree.names, search) : null;
    const isEmpty = !(tree.root.width > 0);
    const zoomed = tree.find(state.get("zoom"));
    const chosen = zoomed.parent ? zoomed.name : (state.get("through") ?? options.through);
    fill(legend, legendEntries(set.has_base));
    fill(notice, isEmpty && nothingToDraw(tree));
    fill(actions, chosen ? frameActions(chosen, options) : null);
    canvas.element.hidden = caption.hidden = isEmpty;
    if (!isEmpty) canvas.show({ tree, zoomed, isMatch });
  });
  return element;
}

/**
 * The flame graph of a report.
 * @param {DiffDocument | TopDocument} report
 */
export function flameCard({ stacks, unit }) {
  if (stacks) return card("Flame graph", flameGraph(stacks, unit));
  const advice = [
    "This document has no stacks. Write it again with ",
    html("code", {}, "--stacks"),
  ];
  return card("Flame graph", emptyState("No flame graph", ...advice));
}

/**
 * Links that narrow the flame graph to a function, and bring it into view.
 * @param {StackSet | undefined} set
 * @returns {import("./parts.js").Links}
 */
export function flameLinks(set) {
  const names = new Set(set?.names);
  const narrow = (/** @type {string} */ name) =>
    names.has(name)
      ? { href: () => stateLink({ through: name, search: null, zoom: null }), reveals: ".flame" }
      : undefined;
  return { row: ({ name }) => narrow(name), function: narrow };
}
