// How long the HTML report takes to paint its flame graph, and to zoom it, in Chromium.
//
//   tests/browser/install.sh
//   node bench/flamegraph.mjs BEFORE AFTER [FLAG OF diff...]
//
// First paint runs from the start of navigation, and zoom from the click, to the end of the frame
// that shows the result. The zooms go to frames all over the graph, each followed by a reset.
// The CPU time is that of the page's main thread, which a busy machine disturbs less.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { launchBrowser, withPage, Workspace } from "../tests/browser/harness.js";
import { cpuClock, print } from "./page_timing.mjs";

const LOAD_COUNT = 5;
const ZOOMS_PER_LOAD = 10;

/** Runs in the page before its own script. */
function markFirstPaint() {
  new MutationObserver((_, observer) => {
    observer.disconnect();
    setTimeout(() => performance.mark("painted"));
  }).observe(document, { subtree: true, attributeFilter: ["data-rows"] });
}

/**
 * Runs in the page.
 * @param {HTMLCanvasElement} canvas
 * @param {number} count
 */
async function timeZooms(canvas, count) {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  /** @type {(share: number, row: number) => Promise<number>} */
  const click = async (share, row) => {
    const { left, top, width } = canvas.getBoundingClientRect();
    const start = performance.now();
    canvas.dispatchEvent(
      new MouseEvent("click", { clientX: left + share * width, clientY: top + 20 * row + 10 }),
    );
    await painted();
    return performance.now() - start;
  };
  canvas.scrollIntoView();
  await painted();
  const times = [];
  for (let attempt = 1; times.length < 2 * count && attempt < 20 * count; attempt++) {
    const zoomMs = await click((attempt * 0.618) % 1, 1 + (attempt % 12));
    if (location.hash.includes("zoom=")) times.push(zoomMs, await click(0.5, 0));
  }
  return times;
}

const [before, after, ...flags] = process.argv.slice(2);
if (!after) {
  console.error("usage: node bench/flamegraph.mjs BEFORE AFTER [FLAG OF diff...]");
  process.exit(2);
}

const workspace = new Workspace();
const browser = await launchBrowser();
try {
  const url = workspace.report("report.html", "diff", resolve(before), resolve(after), ...flags);
  console.log(`report: ${(statSync(new URL(url)).size / 2 ** 20).toFixed(1)} MiB`);
  /** @type {number[][]} */
  const [paints, zooms, paintCosts, zoomCosts] = [[], [], [], []];
  for (let load = 0; load < LOAD_COUNT; load++) {
    await withPage(browser, "about:blank", async (page) => {
      await page.addInitScript(markFirstPaint);
      const cpuMs = await cpuClock(page);
      await page.goto(url);
      const mark = await page.waitForFunction(
        () => performance.getEntriesByName("painted")[0]?.startTime,
      );
      paints.push(await mark.jsonValue());
      const paintCost = await cpuMs();
      const times = await page.locator("canvas").evaluate(timeZooms, ZOOMS_PER_LOAD);
      zooms.push(...times);
      paintCosts.push(paintCost);
      zoomCosts.push(((await cpuMs()) - paintCost) / times.length);
    });
  }
  print("first paint", paints);
  print("first paint, CPU", paintCosts);
  print("zoom", zooms);
  print("zoom, mean CPU in a load", zoomCosts);
} finally {
  await browser.close();
  await workspace.remove();
}
