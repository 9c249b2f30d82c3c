// The tree of a flame graph. Most frames of a large profile are too narrow to see, so a frame's
// children are only worked out when it is first drawn. report/pictures/flamegraph_tree.c has the same rules.

import { addSums } from "./flame_stacks.js";

/** @typedef {import("./flame_stacks.js").Sums} Sums */
/** @typedef {import("./flame_stacks.js").Stack} Stack */

/**
 * @typedef {object} Frame
 * @property {number} nameIndex -1 for the root
 * @property {string} name
 * @property {Frame | null} parent
 * @property {number} depth
 * @property {Sums} total
 * @property {Sums} own
 * @property {number} width the stacks' newer values or changes, without their signs
 * @property {Stack[]} stacks those that pass through it
 * @property {Frame[] | null} children null until they are asked for
 */

/**
 * FNV-1a, continued from `hash`.
 * @param {string} text
 * @param {number} hash
 */
function hashText(text, hash = 0x811c9dc5) {
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash;
}

/**
 * @param {number} pathHash
 * @param {number} nameHash
 */
function extendHash(pathHash, nameHash) {
  return (Math.imul(pathHash, 31) + nameHash) >>> 0;
}

export class FlameTree {
  /** @type {number[] | undefined} */
  #nameHashes;

  /**
   * @param {StackSet} set
   * @param {import("./flame_stacks.js").Shaped} shaped
   * @param {{isByChange: boolean, isInverted: boolean}} layout
   */
  constructor(set, { names, stacks }, { isByChange, isInverted }) {
    this.set = set;
    this.names = names;
    this.isByChange = isByChange;
    this.isInverted = isInverted;
    this.root = this.#newFrame(-1, null);
    for (const stack of stacks) this.#addStack(this.root, stack);
    this.largestOwnChange = stacks.reduce(
      (largest, stack) => Math.max(largest, Math.abs(stack.next - stack.base)),
      0,
    );
  }

  /**
   * @param {number} nameIndex
   * @param {Frame | null} parent
   * @returns {Frame}
   */
  #newFrame(nameIndex, parent) {
    return {
      nameIndex,
      name: parent ? this.names[nameIndex] : "all",
      parent,
      depth: parent ? parent.depth + 1 : 0,
      total: { base: 0, next: 0, variance: 0 },
      own: { base: 0, next: 0, variance: 0 },
      width: 0,
      stacks: [],
      children: null,
    };
  }

  /** @param {Stack} stack */
  #widthOf(stack) {
    return Math.abs(this.isByChange ? stack.next - stack.base : stack.next);
  }

  /**
   * @param {Frame} frame
   * @param {Stack} stack
   */
  #addStack(frame, stack) {
    frame.stacks.push(stack);
    frame.width += this.#widthOf(stack);
    addSums(frame.total, stack);
    const leafDepth = this.isInverted ? Math.min(1, stack.path.length) : stack.path.length;
    if (frame.depth === leafDepth) addSums(frame.own, stack);
  }

  /**
   * In the order of their names, and only those that have a width.
   * @param {Frame} frame
   */
  childrenOf(frame) {
    if (frame.children) return frame.children;
    /** @type {Map<number, Frame>} */
    const children = new Map();
    for (const stack of frame.stacks) {
      if (stack.path.length === frame.depth) continue;
      const nameIndex = stack.path[frame.depth];
      let child = children.get(nameIndex);
      if (!child) children.set(nameIndex, (child = this.#newFrame(nameIndex, frame)));
      this.#addStack(child, stack);
    }
    frame.children = [...children.values()]
      .filter((child) => child.width > 0)
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    return frame.children;
  }

  /** @param {Sums} sums */
  isSignificant({ base, next, variance }) {
    const change = Math.abs(next - base);
    // Scaling leaves rounding errors, which are no change even where there is no noise.
    const least = Math.max(this.set.floor, Math.abs(base) * 1e-12, Number.MIN_VALUE);
    return change >= least && change ** 2 >= this.set.critical_z ** 2 * variance;
  }

  /**
   * The stacks that have a matching frame, summed.
   * @param {boolean[]} isMatch for each name
   */
  sumMatches(isMatch) {
    const sums = { base: 0, next: 0, variance: 0 };
    for (const stack of this.root.stacks) {
      if (stack.path.some((name) => isMatch[name])) addSums(sums, stack);
    }
    return sums;
  }

  /**
   * A short name for the URL. It depends only on the names on the path, so it outlives new data.
   * @param {Frame} frame
   */
  addressOf(frame) {
    const hash = pathTo(frame)
      .slice(1)
      .reduce((sum, { name }) => extendHash(sum, hashText(name)), 0);
    return frame.parent ? `${frame.depth}.${hash.toString(36)}` : null;
  }

  /**
   * The frame at an address, or the root if there is none.
   * @param {string | null} address
   */
  find(address) {
    if (!address) return this.root;
    const [depth, wanted] = address.split(".").map((part, i) => parseInt(part, i ? 36 : 10));
    const hashes = (this.#nameHashes ??= this.names.map((name) => hashText(name)));
    const stack = this.root.stacks.find(({ path }) => {
      if (path.length < depth) return false;
      let hash = 0;
      for (let i = 0; i < depth; i++) hash = extendHash(hash, hashes[path[i]]);
      return hash === wanted;
    });
    let frame = this.root;
    for (const nameIndex of stack?.path.slice(0, depth) ?? []) {
      const child = this.childrenOf(frame).find((other) => other.nameIndex === nameIndex);
      if (!child) return this.root;
      frame = child;
    }
    return frame;
  }
}

/**
 * From the root to the frame.
 * @param {Frame} frame
 */
export function pathTo(frame) {
  const path = [frame];
  while (frame.parent) path.push((frame = frame.parent));
  return path.reverse();
}
