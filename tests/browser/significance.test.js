// The page judges frames with its own copy of the estimator. On seeded comparisons of many shapes,
// it must mark exactly the frames that the program marks in its SVG.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, withPage, Workspace } from "./harness.js";
import { heapProfile, MIB, seededRandom } from "./profiles.js";

const STACK_COUNT = 60;

const browser = await launchBrowser();
const workspace = new Workspace();
after(() => Promise.all([browser.close(), workspace.remove()]));

/**
 * @typedef {object} Shape
 * @property {number[]} processes on each side
 * @property {number} snapshots of each process
 * @property {number} [traffic] the newer side's, as a multiple of the base's
 * @property {string[]} [flags]
 */

/**
 * A function is at two depths, but never twice at one, so a depth and a name tell a frame.
 * @param {number} index
 */
function stackOf(index) {
  const half = index >> 1;
  const wrapper = index % 2 ? `|main.wrap${half % 10}` : "";
  return `main.main|main.serve${half % 5}${wrapper}|main.work${half}${index % 6 ? "" : `|main.put${half}`}`;
}

/**
 * Changes run from none to far beyond noise, so that many lie near the threshold. Some stacks are
 * new or gone, and differ widely between processes, as a leak does.
 * @param {string} name
 * @param {number} seed
 * @param {Shape} shape
 */
function writeSides(name, seed, { processes, snapshots, traffic }) {
  const random = seededRandom(seed);
  const plans = Array.from({ length: STACK_COUNT }, () => {
    const size = (2 + 30 * random() ** 2) * MIB;
    const sizes = [size, size * 4 ** ((2 * random() - 1) * random())];
    const isOneSided = random() < 0.15;
    if (isOneSided) sizes[Number(random() < 0.3)] = 0;
    return { sizes, spread: isOneSided ? 1.7 : random() ** 3 };
  });
  return processes.map((count, side) => {
    for (let process = 0; process < count; process++) {
      const shared = 1 + 0.2 * (random() - 0.5);
      const means = plans.map(
        ({ sizes, spread }) => sizes[side] * shared * (1 + spread * (random() - 0.5)),
      );
      for (let minute = 0; minute < snapshots; minute++) {
        const stacks = means.map((mean, i) => [
          stackOf(i),
          Math.round(mean * (0.95 + 0.1 * random())),
        ]);
        const timeMs = Date.UTC(2024, 0, 1, side, minute);
        const path = `${name}/${side}/${process}/${minute}`;
        workspace.write(
          `${path}.pb`,
          heapProfile(Object.fromEntries(stacks), {
            timeMs,
            churnBytes: minute * (1 + 9 * side) * 64 * MIB,
          }),
        );
        if (traffic)
          workspace.write(
            `${path}.metrics`,
            `http_requests_total ${minute * 6000 * (side ? traffic : 1)}\n`,
          );
      }
    }
    return `${name}/${side}`;
  });
}

/**
 * "DEPTH NAME" to whether the total and the own change are marked.
 * @param {string} picture
 */
function marksInSvg(picture) {
  const frames = [...picture.matchAll(/<g><title>([^<]*)<\/title><rect x="[^"]*" y="(\d+)"/g)];
  const rows = [...new Set(frames.map(([, , y]) => y))];
  return frames.map(([, title, y]) => {
    const [name, , , ...changes] = title.split("\n");
    const [total, own] = changes.map((line) => !/within noise|: 0 B(\/s)?$/.test(line));
    return { key: `${rows.indexOf(y)} ${name}`, total, own };
  });
}

/** Runs in the page, on the modules of its script. */
function marksInPage() {
  // @ts-expect-error: report/web/Pages.cmake declares it
  const { flame_stacks: shaping, flame_tree: trees } = modules;
  const { stacks } = JSON.parse(document.getElementById("report")?.textContent ?? "");
  const shaped = shaping.shapeStacks(stacks, { transforms: [], through: null });
  const tree = new trees.FlameTree(stacks, shaped, { isByChange: true });
  const frames = [tree.root];
  for (const frame of frames) frames.push(...tree.childrenOf(frame));
  return Object.fromEntries(
    frames.map((frame) => [`${frame.depth} ${frame.name}`, tree.marksOf(frame)]),
  );
}

/**
 * Returns the verdict, and how many frames are marked and not.
 * @param {string} name
 * @param {number} seed
 * @param {Shape} shape
 */
async function compareMarks(name, seed, shape) {
  const command = [
    "diff",
    ...writeSides(name, seed, shape),
    "--warmup=0",
    "--min-change=1MiB",
    ...(shape.flags ?? []),
  ];
  const expected = marksInSvg(
    workspace.run(...command, "--format=flamegraph", "--flame-width=change"),
  );
  let verdict = "";
  await withPage(browser, workspace.report(`${name}.html`, ...command), async (page) => {
    const marks = await page.evaluate(marksInPage);
    assert.deepEqual(
      expected.map(({ key }) => ({ key, ...marks[key] })),
      expected,
    );
    verdict = await page.locator(".summary-heading .badge").innerText();
  });
  const marked = expected.filter(({ total, own }) => total || own).length;
  return { verdict, marked, unmarked: expected.length - marked };
}

/** @type {Record<string, Shape>} */
const SHAPES = {
  "two single profiles": { processes: [1, 1], snapshots: 1 },
  "three replicas": { processes: [3, 3], snapshots: 8 },
  "a canary": { processes: [4, 1], snapshots: 8 },
  "more replicas than groups, seen once": { processes: [11, 9], snapshots: 1 },
  "more traffic": { processes: [3, 2], snapshots: 8, traffic: 1.5 },
  "less traffic": { processes: [2, 3], snapshots: 8, traffic: 0.6 },
  "no noise model": { processes: [2, 2], snapshots: 1, flags: ["--noise=off"] },
};

Object.entries(SHAPES).forEach(([title, shape], seed) => {
  test(`the page marks what the program marks: ${title}`, async () => {
    const { marked, unmarked } = await compareMarks(`case${seed}`, seed + 1, shape);
    assert.ok(marked >= 3 && unmarked >= 3, `${marked} marked and ${unmarked} not`);
  });
});

test("under INSUFFICIENT DATA neither marks anything", async () => {
  const { verdict, marked, unmarked } = await compareMarks("few", 99, {
    processes: [1, 1],
    snapshots: 2,
    flags: ["--metric=alloc_space"],
  });
  assert.match(verdict, /INSUFFICIENT DATA/);
  assert.deepEqual([marked, unmarked > 20], [0, true]);
});
