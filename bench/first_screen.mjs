// How long the web page takes to show the fleet, in Chromium.
//
//   tests/browser/install.sh
//   build/workload fleet fleet.db 300 1800
//   node bench/first_screen.mjs fleet.db
//
// The time runs from the start of navigation to the end of the frame that shows the table. Each
// round starts a server and opens the page twice. A busy machine disturbs the CPU times less.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { launchBrowser, withPage, Workspace } from "../tests/browser/harness.js";
import { cpuClock, print } from "./page_timing.mjs";

const ROUND_COUNT = 3;
const CLOCK_TICK_MS = 10;

/** Runs in the page before its own script. */
function markTable() {
  new MutationObserver((_, observer) => {
    if (!document.querySelector("tbody tr")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => performance.mark("painted")));
  }).observe(document, { subtree: true, childList: true });
}

/** @param {number | undefined} pid */
function processCpuMs(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13);
  return (Number(user) + Number(system)) * CLOCK_TICK_MS;
}

const [store] = process.argv.slice(2);
if (!store) {
  console.error("usage: node bench/first_screen.mjs DB");
  process.exit(2);
}

const workspace = new Workspace();
const browser = await launchBrowser();
try {
  /** @type {Record<string, number[]>} */
  const times = {};
  let heading = "";
  for (let round = 0; round < ROUND_COUNT; round++) {
    const url = await workspace.start("serve", "--db", resolve(store));
    for (const visit of ["first visit", "second visit"]) {
      await withPage(
        browser,
        url + "icon.svg",
        async (page) => {
          await page.addInitScript(markTable);
          const pageCpuMs = await cpuClock(page);
          const serverStartMs = processCpuMs(workspace.newestPid);
          await page.goto(url);
          const mark = await page.waitForFunction(
            () => performance.getEntriesByName("painted")[0]?.startTime,
          );
          (times[visit] ??= []).push(await mark.jsonValue());
          (times[`${visit}, page's CPU`] ??= []).push(await pageCpuMs());
          (times[`${visit}, server's CPU`] ??= []).push(
            processCpuMs(workspace.newestPid) - serverStartMs,
          );
          heading = await page.locator("h1").innerText();
        },
        { allowed: /404/ }, // Chromium looks for a favicon of the icon
      );
    }
    await workspace.stopServers();
  }
  console.log(heading);
  for (const [label, values] of Object.entries(times)) print(label, values);
} finally {
  await browser.close();
  await workspace.remove();
}
