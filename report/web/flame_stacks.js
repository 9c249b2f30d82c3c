// From a document's stacks to the ones that are drawn: transformed, filtered, scaled and merged.
// A pattern is matched once for each name, never for each frame.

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

/** @typedef {{base: number, next: number, variance: number}} Sums */
/** @typedef {Sums & {path: number[]}} Stack its path indexes the names, in drawing order */
/** @typedef {{names: string[], stacks: Stack[]}} Shaped */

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
 * @param {number[]} row
 * @param {number} scale of the newer side
 * @returns {Sums}
 */
function sumsOf(row, scale) {
  const [base, next, variance] = [row[0], row[1], row[2]];
  // Sampling variance grows with the value, so each side is taken to hold its share of it.
  const nextShare = Math.abs(next) / (Math.abs(base) + Math.abs(next) || 1);
  return { base, next: next * scale, variance: variance * (1 + nextShare * (scale ** 2 - 1)) };
}

/**
 * @param {Sums} sums
 * @param {Sums} more
 */
export function addSums(sums, more) {
  sums.base += more.base;
  sums.next += more.next;
  sums.variance += more.variance;
}

/**
 * Stacks that come out equal are merged, so the two halves of a split stack cancel.
 * @param {StackSet} set
 * @param {Shaping} shaping
 * @returns {Shaped}
 */
export function shapeStacks(set, { transforms, through, isNormalized, isInverted }) {
  const { names, targets, endsStack } = transformNames(set.names, transforms);
  const scale =
    isNormalized && set.base_total && set.new_total ? set.base_total / set.new_total : 1;
  const isWanted = set.names.map((name) => name === through);
  /** @type {Map<number, Stack>} */
  const merged = new Map();

  for (const row of set.stacks) {
    if (through !== null && !row.some((name, i) => i >= FIRST_FRAME && isWanted[name])) continue;
    const path = [];
    for (let i = FIRST_FRAME; i < row.length; i++) {
      if (targets[row[i]] !== REMOVED) path.push(targets[row[i]]);
      if (endsStack[row[i]]) break;
    }
    if (isInverted) path.reverse();
    const key = hashPath(path);
    const sums = sumsOf(row, scale);
    const twin = merged.get(key);
    if (twin) addSums(twin, sums);
    else merged.set(key, { base: sums.base, next: sums.next, variance: sums.variance, path });
  }
  return { names, stacks: [...merged.values()] };
}
