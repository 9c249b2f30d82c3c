// The tree of a flame graph. Most frames of a large profile are too narrow to see, so a frame's
// children are only worked out when it is first drawn. report/pictures/flamegraph_tree.c has the same rules.

import { isSignificant, sumOf } from "./significance.js";

/** @typedef {{base: number, next: number}} Values */
/** @typedef {import("./flame_stacks.js").Stack} Stack */

/**
 * @typedef {object} Frame
 * @property {number} nameIndex -1 for the root
 * @property {string} name
 * @property {Frame | null} parent
 * @property {number} depth
 * @property {Values} total
 * @property {Values} own
 * @property {number} width the stacks' newer values or changes, without their signs
 * @property {Stack[]} stacks those that pass through it
 * @property {Frame[] | null} children null until they are asked for
 * @property {{total: boolean, own: boolean} | null} marks likewise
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
  constructor(set, shaped, { isByChange, isInverted }) {
    const { names, stacks } = shaped;
    this.set = set;
    this.shaped = shaped;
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
      name: parent ? this.names[nameIndex] : this.shaped.rootName,
      parent,
      depth: parent ? parent.depth + 1 : 0,
      total: { base: 0, next: 0 },
      own: { base: 0, next: 0 },
      width: 0,
      stacks: [],
      children: null,
      marks: null,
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
    frame.total.base += stack.base;
    frame.total.next += stack.next;
    if (frame.depth !== stack.ownDepth) return;
    frame.own.base += stack.base;
    frame.own.next += stack.next;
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

  /**
   * Which of a frame's changes are beyond noise.
   * @param {Frame} frame
   */
  marksOf(frame) {
    const { nameIndex, depth, stacks } = frame;
    const judge = (/** @type {Stack[]} */ parts) =>
      isSignificant(this.set, this.shaped.model, sumOf(parts));
    return (frame.marks ??= {
      total: this.shaped.mayMark(nameIndex, depth) && judge(stacks),
      own: judge(stacks.filter(({ ownDepth }) => ownDepth === depth)),
    });
  }

  /**
   * The matching names in the stacks that are drawn under a frame, and the sum of those stacks.
   * @param {Frame} frame
   * @param {boolean[]} isMatch for each name
   */
  findMatches(frame, isMatch) {
    /** @type {Set<number>} */
    const found = new Set();
    const stacks = frame.stacks.filter(({ path }) => path.some((name) => isMatch[name]));
    for (const stack of stacks) {
      if (this.#widthOf(stack)) for (const name of stack.path) if (isMatch[name]) found.add(name);
    }
    return { found, sums: sumOf(stacks) };
  }

  /**
   * Its name for the URL. It depends only on the names on the path, so it outlives new data.
   * @param {Frame} frame
   */
  addressOf(frame) {
    const hash = pathTo(frame)
      .slice(1)
      .reduce((sum, { name }) => extendHash(sum, hashText(name)), 0);
    return frame.parent ? `${frame.depth}.${hash.toString(36)}.${frame.name}` : null;
  }

  /**
   * The frame at an address, or the root if there is none.
   * @param {string | null} address
   */
  find(address) {
    if (!address) return this.root;
    const [depth, wanted] = address.split(".", 2).map((part, i) => parseInt(part, i ? 36 : 10));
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

/**
 * The function of the frame at an address.
 * @param {string | null} address
 */
export function functionAt(address) {
  return address?.split(".").slice(2).join(".") || null;
}
