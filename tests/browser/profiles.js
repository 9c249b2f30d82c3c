// Go profiles built in code, so that a test shows its input.

import { createHash } from "node:crypto";

export const MIB = 1024 * 1024;
const OBJECT_BYTES = 4096;
const SAMPLING_PERIOD_BYTES = 16384;

/**
 * @typedef {object} HeapOptions
 * @property {number} [timeMs]
 * @property {number} [churnBytes] allocated and freed by each stack, so that no snapshot is stale
 */

/** @param {number | bigint} value */
function varint(value) {
  const bytes = [];
  let rest = BigInt(value);
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return [...bytes, Number(rest)];
}

/**
 * @param {number} tag
 * @param {number | bigint} value
 */
function integer(tag, value) {
  return [tag << 3, ...varint(value)];
}

/**
 * @param {number} tag
 * @param {number[][]} parts
 */
function message(tag, ...parts) {
  const body = parts.flat();
  return [(tag << 3) | 2, ...varint(body.length), ...body];
}

/**
 * @param {Map<string, number>} numbers
 * @param {string} key
 */
function numberOf(numbers, key) {
  if (!numbers.has(key)) numbers.set(key, numbers.size);
  return numbers.get(key) ?? 0;
}

/**
 * @typedef {object} Kind
 * @property {string[]} types each as "name/unit"
 * @property {string} periodType
 * @property {number} period
 * @property {(amount: number) => number[]} values a stack's, one for each type
 * @property {number} [objectBytes]
 */

/**
 * The bytes of a pprof file. Each function is sampled at line 3 of app.go.
 * @param {Kind} kind
 * @param {Record<string, number>} stacks amounts by stack, root first: "main.main|cache.Put"
 * @param {number} timeMs
 */
function encode(kind, stacks, timeMs) {
  const [strings, functions] = [new Map([["", 0]]), new Map([["", 0]])];
  const text = (/** @type {string} */ value) => numberOf(strings, value);
  /** @type {(tag: number, type: string) => number[]} */
  const valueType = (tag, type) =>
    message(tag, ...type.split("/").map((word, i) => integer(i + 1, text(word))));

  const fields = kind.types.map((type) => valueType(1, type));
  const label = kind.objectBytes
    ? message(3, integer(1, text("bytes")), integer(3, kind.objectBytes))
    : [];
  for (const [stack, amount] of Object.entries(stacks)) {
    const locations = stack.split("|").map((name) => varint(numberOf(functions, name)));
    const values = kind.values(amount).map(varint);
    fields.push(message(2, message(1, ...locations.reverse()), message(2, ...values), label));
  }
  for (const [name, id] of [...functions].slice(1)) {
    fields.push(
      message(4, integer(1, id), message(4, integer(1, id), integer(2, 3))),
      message(5, integer(1, id), integer(2, text(name)), integer(4, text("app.go"))),
    );
  }
  fields.push(
    integer(9, BigInt(timeMs) * 1000000n),
    valueType(11, kind.periodType),
    integer(12, kind.period),
  );
  for (const value of strings.keys()) fields.push(message(6, [...Buffer.from(value)]));
  return Buffer.from(fields.flat());
}

/**
 * @param {Record<string, number>} stacks bytes in use by stack
 * @param {HeapOptions} [options]
 */
export function heapProfile(stacks, { timeMs = Date.UTC(2024, 0, 1), churnBytes = 0 } = {}) {
  /** @type {Kind} */
  const heap = {
    types: ["alloc_objects/count", "alloc_space/bytes", "inuse_objects/count", "inuse_space/bytes"],
    periodType: "space/bytes",
    period: SAMPLING_PERIOD_BYTES,
    values: (bytes) =>
      [bytes + churnBytes, bytes].flatMap((size) => [Math.ceil(size / OBJECT_BYTES), size]),
    objectBytes: OBJECT_BYTES,
  };
  return encode(heap, stacks, timeMs);
}

/**
 * @param {Record<string, number>} stacks goroutines by stack
 * @param {number} timeMs
 */
export function goroutineProfile(stacks, timeMs) {
  const type = "goroutine/count";
  return encode(
    { types: [type], periodType: type, period: 1, values: (count) => [count] },
    stacks,
    timeMs,
  );
}

/**
 * Returns a function that gives numbers from 0 to 1, the same for each seed.
 * @param {number} seed
 */
export function seededRandom(seed) {
  let count = 0;
  return () => createHash("md5").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}
