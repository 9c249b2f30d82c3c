// What the benchmarks of pages share.

/**
 * Returns a function that gives the CPU time, in milliseconds, that the page has used so far.
 * @param {import("../tests/browser/harness.js").Page} page
 */
export async function cpuClock(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1e3 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN);
  };
}

/**
 * @param {string} label
 * @param {number[]} times
 */
export function print(label, times) {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  const median = sorted[sorted.length >> 1];
  console.log(`${label}: median ${median} ms, worst ${sorted.at(-1)} ms, of ${sorted.length}`);
}
