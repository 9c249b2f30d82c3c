// From a document's stacks to the ones that are drawn: transformed, filtered, scaled and merged.
// A pattern is matched once for each name, never for each frame.

import { modelOf, sumOf, sumsOfStack } from "./significance.js";

/**
 * @typedef {object} Transform
 * @property {string} action "rename", "remove" or "collapse"
 * @property {RegExp} pattern
 * @property {string} replacement
 */

/**
 * @typedef {object} Shaping
 * @property {Transform[]} transforms
 * @property {string | null} through keeps only the stacks with a frame of this name
 * @property {boolean} isNormalized
 * @property {boolean} isInverted
 */

/**
 * Its path indexes the names, in drawing order. Its value is the own value of the frame at
 * `ownDepth`, which is -1 if that frame is not drawn.
 * @typedef {import("./significance.js").Sums & {path: number[], ownDepth: number}} Stack
 */

/**
 * @typedef {object} Shaped
 * @property {string[]} names
 * @property {Stack[]} stacks
 * @property {string} rootName
 * @property {{base: number, next: number}} whole the totals before any narrowing
 * @property {NoiseModel} model
 * @property {(nameIndex: number, depth: number) => boolean} mayMark false if the comparison itself
 *   calls that frame's function noise
 */

export const TRANSFORM_ACTIONS = ["rename", "remove", "collapse"];

const FIRST_FRAME = 3;
const REMOVED = -1;

/**
 * Reads "remove:REGEX", "collapse:REGEX" or "rename:REGEX=>TEXT". Throws if it is none of them.
 * @param {string} text
 * @returns {Transform}
 */
export function parseTransform(text) {
  const action = text.split(":", 1)[0];
  if (!TRANSFORM_ACTIONS.includes(action)) throw new Error(`“${text}” is not a transform`);
  const rule = text.slice(action.length + 1);
  const arrow = action === "rename" && rule.includes("=>") ? rule.lastIndexOf("=>") : rule.length;
  return {
    action,
    pattern: new RegExp(rule.slice(0, arrow), "g"),
    replacement: rule.slice(arrow + 2),
  };
}

/**
 * What the transforms, in their order, make of each name.
 * @param {string[]} originals
 * @param {Transform[]} transforms
 */
function transformNames(originals, transforms) {
  /** @type {Map<string, number>} */
  const indexes = new Map();
  const targets = new Int32Array(originals.length);
  const endsStack = new Uint8Array(originals.length);
  originals.forEach((name, original) => {
    for (const { action, pattern, replacement } of transforms) {
      if (name.search(pattern) < 0) continue;
      if (action === "rename") name = name.replace(pattern, replacement);
      else if (action === "collapse") endsStack[original] = 1;
      else targets[original] = REMOVED;
    }
    if (targets[original] === REMOVED) return;
    if (!indexes.has(name)) indexes.set(name, indexes.size);
    targets[original] = indexes.get(name) ?? REMOVED;
  });
  return { names: [...indexes.keys()], targets, endsStack };
}

/**
 * 53 bits, which tell a million stacks apart.
 * @param {number[]} path
 */
function hashPath(path) {
  let [low, high] = [1, 1];
  for (const name of path) {
    low = Math.imul(low ^ (low >>> 15) ^ name, 0x9e3779b1) + 1;
    high = Math.imul(high ^ (high >>> 13) ^ name, 0x85ebca6b) + low;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/**
 * Pictures mark nothing that the verdict, or `why`, would call noise. Neither judged shares, nor
 * the part of a function's value that one of its callers asked for.
 * @param {StackSet} set
 * @param {Shaping} shaping
 * @param {Int32Array} targets what became of each name
 * @returns {Shaped["mayMark"]}
 */
function markingRule(set, { through, isNormalized, isInverted }, targets) {
  if (isNormalized || !set.changed_names) return () => true;
  const changed = new Set(set.changed_names.map((name) => targets[name]));
  const hasRootChanged =
    through === null ? set.total_significant : changed.has(targets[set.names.indexOf(through)]);
  return (nameIndex, depth) => {
    if (!depth || (depth === 1 && isInverted && through !== null)) return Boolean(hasRootChanged);
    return isInverted || changed.has(nameIndex);
  };
}

/**
 * Stacks that come out equal are merged, so the two halves of a split stack cancel. Inverted stacks
 * through a function start at that function, and so show its callers.
 * @param {StackSet} set
 * @param {Shaping} shaping
 * @returns {Shaped}
 */
export function shapeStacks(set, shaping) {
  const { transforms, through, isNormalized, isInverted } = shaping;
  const { names, targets, endsStack } = transformNames(set.names, transforms);
  const scale =
    isNormalized && set.base_total && set.new_total ? set.base_total / set.new_total : 1;
  const isWanted = set.names.map((name) => name === through);
  const whole = { base: 0, next: 0 };
  /** @type {Map<number, Stack>} */
  const merged = new Map();

  set.stacks.forEach((row, index) => {
    const { base, next, evidence } = sumsOfStack(set, index, scale);
    whole.base += base;
    whole.next += next;
    const last =
      through === null
        ? row.length - 1
        : row.findLastIndex((name, i) => i >= FIRST_FRAME && isWanted[name]);
    if (last < 0) return;
    const end = isInverted ? last + 1 : row.length;
    const path = [];
    for (let i = FIRST_FRAME; i < end; i++) {
      if (targets[row[i]] !== REMOVED) path.push(targets[row[i]]);
      if (endsStack[row[i]]) break;
    }
    if (isInverted) path.reverse();
    const ownDepth = !isInverted ? path.length : end < row.length ? -1 : Math.min(path.length, 1);
    const stack = { base, next, evidence, path, ownDepth };
    const key = ownDepth < 0 ? -hashPath(path) : hashPath(path);
    const twin = merged.get(key);
    if (twin) Object.assign(twin, sumOf([twin, stack]));
    else merged.set(key, stack);
  });
  return {
    names,
    stacks: [...merged.values()],
    rootName: through === null ? "all" : "these stacks",
    whole,
    model: modelOf(set, isNormalized),
    mayMark: markingRule(set, shaping, targets),
  };
}
