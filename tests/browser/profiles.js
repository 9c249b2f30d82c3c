// Go heap profiles built in code, so that a test shows its input.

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
 * The bytes of a pprof file. Each function is sampled at line 3 of app.go.
 * @param {Record<string, number>} stacks bytes in use by stack, root first: "main.main|cache.Put"
 * @param {HeapOptions} [options]
 */
export function heapProfile(stacks, { timeMs = Date.UTC(2024, 0, 1), churnBytes = 0 } = {}) {
  const [strings, functions] = [new Map([["", 0]]), new Map([["", 0]])];
  const text = (/** @type {string} */ value) => numberOf(strings, value);
  /** @type {(tag: number, type: string, unit: string) => number[]} */
  const valueType = (tag, type, unit) =>
    message(tag, integer(1, text(type)), integer(2, text(unit)));

  const fields = ["alloc", "inuse"].flatMap((prefix) => [
    valueType(1, `${prefix}_objects`, "count"),
    valueType(1, `${prefix}_space`, "bytes"),
  ]);
  for (const [stack, bytes] of Object.entries(stacks)) {
    const locations = stack.split("|").map((name) => varint(numberOf(functions, name)));
    const values = [bytes + churnBytes, bytes].flatMap((size) => [
      Math.ceil(size / OBJECT_BYTES),
      size,
    ]);
    const label = message(3, integer(1, text("bytes")), integer(3, OBJECT_BYTES));
    fields.push(
      message(2, message(1, ...locations.reverse()), message(2, ...values.map(varint)), label),
    );
  }
  for (const [name, id] of [...functions].slice(1)) {
    fields.push(
      message(4, integer(1, id), message(4, integer(1, id), integer(2, 3))),
      message(5, integer(1, id), integer(2, text(name)), integer(4, text("app.go"))),
    );
  }
  fields.push(
    integer(9, BigInt(timeMs) * 1000000n),
    valueType(11, "space", "bytes"),
    integer(12, SAMPLING_PERIOD_BYTES),
  );
  for (const value of strings.keys()) fields.push(message(6, [...Buffer.from(value)]));
  return Buffer.from(fields.flat());
}

/**
 * Returns a function that gives numbers from 0 to 1, the same for each seed.
 * @param {number} seed
 */
export function seededRandom(seed) {
  let count = 0;
  return () => createHash("md5").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}
