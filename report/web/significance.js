// Whether the change of some stacks, taken together, is beyond noise and traffic. The page regroups
// stacks, so it needs its own copy of diff/stats/node_sum.c and noise.c, whose names these are.
// tests/browser/significance.test.js holds the two to the same answers.

const ASSUMED_FLUCTUATION = 0.15;
const LEAST_GAP_RATIO = 4;

/**
 * @typedef {object} Sums
 * @property {number} base
 * @property {number} next
 * @property {number[]} evidence each side's noise, then the mean in each group of processes
 */

/** @typedef {{mean: number, square: number, noise: number, minimum: number, maximum: number, count: number}} Moments */

/** What a document from before `model` amounts to: the variances of its stacks, added up. */
const PLAIN_MODEL = {
  on: true,
  has_verdict: true,
  spread: 0,
  deploy_spread: 0,
  quantum: 0,
  processes: [1, 1],
  groups: [0, 0],
  few: [0, 0],
  traffic: [0, 0],
  traffic_error: 0,
};

/**
 * @param {StackSet} set
 * @param {boolean} isNormalized which leaves no traffic to allow for
 * @returns {NoiseModel}
 */
export function modelOf({ model = PLAIN_MODEL }, isNormalized) {
  return isNormalized ? { ...model, traffic: [0, 0], traffic_error: 0 } : model;
}

/**
 * @param {StackSet} set
 * @param {number} index of a stack
 * @param {number} scale of the newer side
 * @returns {Sums}
 */
export function sumsOfStack(set, index, scale) {
  const row = set.stacks[index];
  const evidence = set.evidence?.[index] ?? [0, row[2]];
  if (scale === 1) return { base: row[0], next: row[1], evidence };
  const firstNewGroup = 2 + (set.model?.groups[0] ?? 0);
  const scaled = evidence.map(
    (value, i) => value * (i === 1 ? scale ** 2 : i >= firstNewGroup ? scale : 1),
  );
  return { base: row[0], next: row[1] * scale, evidence: scaled };
}

/**
 * @param {Sums[]} parts
 * @returns {Sums}
 */
export function sumOf(parts) {
  const sums = { base: 0, next: 0, evidence: parts[0]?.evidence.map(() => 0) ?? [] };
  for (const { base, next, evidence } of parts) {
    sums.base += base;
    sums.next += next;
    for (let i = 0; i < evidence.length; i++) sums.evidence[i] += evidence[i];
  }
  return sums;
}

/**
 * @param {NoiseModel} model
 * @param {Sums} sums
 * @param {number} side 0 or 1
 * @returns {Moments}
 */
function sideMoments(model, { base, next, evidence }, side) {
  const mean = side ? next : base;
  const count = Math.max(model.processes[side], 1);
  const first = 2 + side * model.groups[0];
  const groups = evidence.slice(first, first + model.groups[side]);
  const squares = groups.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  const square =
    mean ** 2 + (groups.length && ((squares / (groups.length - 1)) * (count - 1)) / groups.length);
  return {
    mean,
    square,
    count,
    noise: evidence[side] + model.few[side] * ASSUMED_FLUCTUATION ** 2 * square,
    minimum: groups.length && Math.min(...groups),
    maximum: Math.max(0, ...groups),
  };
}

/**
 * @param {NoiseModel} model
 * @param {{mean: number, noise: number}} side
 */
function expectedVariance(model, { mean, noise }) {
  return noise + (model.spread * mean) ** 2;
}

/**
 * @param {NoiseModel} model
 * @param {Moments} side
 * @param {Moments} other stands in where a side has one process
 */
function varianceOfMean(model, side, other) {
  const shown = side.count > 1 ? side : other;
  const { square, mean, count } = shown;
  const observed = count > 1 ? ((square - mean ** 2) * count) / (count - 1) : 0;
  const excess = Math.max(0, observed - expectedVariance(model, shown));
  return (expectedVariance(model, side) + excess) / side.count;
}

/**
 * By how many errors every process of one side lies far above every process of the other; or 0.
 * @param {NoiseModel} model
 * @param {Moments} lower
 * @param {Moments} upper
 * @param {number} factor the most that traffic may have multiplied the lower side by
 */
function gapZ(model, lower, upper, factor) {
  const reach = lower.maximum * factor;
  const { minimum } = upper;
  if (lower.count < 2 || upper.count < 2 || minimum <= 0 || minimum < LEAST_GAP_RATIO * reach)
    return 0;
  const least = { mean: minimum, noise: (upper.noise * minimum) / upper.mean };
  const gap = minimum - reach;
  const variance =
    expectedVariance(model, least) / upper.count +
    (expectedVariance(model, lower) * factor ** 2) / lower.count;
  const error = Math.sqrt(Math.max(variance, (gap * model.quantum) / lower.count));
  return error > 0 ? gap / error : 0;
}

/**
 * @param {StackSet} set
 * @param {NoiseModel} model
 * @param {Sums} sums
 */
export function isSignificant({ has_base: hasBase, floor, critical_z: z }, model, sums) {
  const delta = sums.next - sums.base;
  const [least, most] = model.traffic.map((share) => share * Math.abs(sums.base));
  const size = Math.abs(delta - Math.min(Math.max(delta, least), most));
  // Means of equal values can differ in their last digits.
  if (!hasBase || !model.has_verdict || size <= 1e-12 * Math.abs(sums.base)) return false;
  if (!model.on) return size > floor;

  const [base, next] = [0, 1].map((side) => sideMoments(model, sums, side));
  const factor = 1 + model.traffic[1];
  const variance =
    varianceOfMean(model, base, next) * factor ** 2 +
    varianceOfMean(model, next, base) +
    model.deploy_spread ** 2 * Math.abs(base.mean * next.mean) * factor +
    (model.traffic_error * base.mean) ** 2;
  const missed = (Math.abs(delta) * model.quantum) / (delta > 0 ? base : next).count;
  const gap =
    delta > 0
      ? gapZ(model, base, next, Math.max(factor, 1))
      : gapZ(model, next, base, 1 / (1 + Math.min(model.traffic[0], 0)));
  return size >= floor && (size >= z * Math.sqrt(Math.max(variance, missed)) || gap >= z);
}
