// The interactive flame graph: its controls write to the URL, and the picture follows the URL.

import { buttonGroup, checkBox, searchBox } from "./controls.js";
import { fill, html } from "./dom.js";
import { FlameCanvas } from "./flame_canvas.js";
import { legendEntries } from "./flame_colours.js";
import { shapeStacks } from "./flame_stacks.js";
import { readTransforms, transformChips, transformForm } from "./flame_transforms.js";
import { FlameTree } from "./flame_tree.js";
import { formatChange, formatCount, formatShare, formatValue } from "./format.js";
import { card, emptyState } from "./parts.js";
import { stateLink, watchParameters, watchState, writeState } from "./state.js";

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
    through: through ?? state.get("through"),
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
 * @param {FlameTree} tree
 * @param {boolean[]} isMatch
 * @param {string} unit
 */
function describeMatches(tree, isMatch, unit) {
  const count = isMatch.filter(Boolean).length;
  if (!count) return "No frame matches.";
  const { base, next } = tree.sumMatches(isMatch);
  const change = tree.set.has_base ? `, ${formatChange(next - base, unit)}` : "";
  const share = formatShare(next, tree.root.total.next);
  return `Found ${formatCount(count, "function")}: ${formatValue(next, unit)} (${share} of all)${change}.`;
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
  return `${order} Click a frame to zoom.${omission}`;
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
  watchState(reset, (state) => (reset.disabled = !state.has("zoom")));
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
 * @param {StackSet} set
 * @param {string} unit
 * @param {string | null} [through] draws only the stacks with a frame of this name
 */
export function flameGraph(set, unit, through = null) {
  /** @type {FlameTree} */
  let tree;
  const canvas = new FlameCanvas(unit, (frame) => writeState({ zoom: tree.addressOf(frame) }));
  const editor = transformForm();
  editor.hidden = true;
  const legend = html("div", { class: "legend" });
  const caption = html("p", { class: "detail flame-caption", role: "status" });
  const notice = html("div");
  const element = html(
    "div",
    { class: "flame" },
    [toolbar(set.has_base, editor), editor, transformChips()],
    [legend, caption, notice, canvas.element],
  );

  watchParameters(element, TREE_PARAMETERS, (state) => (tree = buildTree(set, state, through)));
  watchState(element, (state) => {
    const search = state.get("search");
    const isMatch = search ? matchNames(tree.names, search) : null;
    const isEmpty = !(tree.root.width > 0);
    fill(legend, legendEntries(set.has_base));
    fill(caption, isMatch ? describeMatches(tree, isMatch, unit) : describeLayout(tree, unit));
    fill(notice, isEmpty && nothingToDraw(tree));
    canvas.element.hidden = isEmpty;
    if (!isEmpty) canvas.show({ tree, zoomed: tree.find(state.get("zoom")), isMatch });
  });
  return element;
}

/**
 * The flame graph of a report, which comes into view when a row is picked.
 * @param {DiffDocument | TopDocument} report
 */
export function flameCard({ stacks, unit }) {
  if (!stacks) {
    const advice = "This document has no stacks. A report written with --html has them.";
    return card("Flame graph", emptyState("No flame graph", advice));
  }
  const element = card("Flame graph", flameGraph(stacks, unit));
  watchParameters(element, ["through"], (state) => {
    if (state.has("through")) element.scrollIntoView();
  });
  return element;
}

/**
 * Returns a function that gives the link which narrows the flame graph to a row, if it is a frame.
 * @param {StackSet | undefined} set
 */
export function flameLinks(set) {
  const names = new Set(set?.names);
  return (/** @type {string} */ name) =>
    names.has(name) ? () => stateLink({ through: name, search: name, zoom: null }) : undefined;
}
