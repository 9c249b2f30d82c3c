// No view is a dead end: each choice, name and frame leads somewhere, by pointer or keyboard.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import {
  clickFrame,
  focusedText,
  follow,
  launchBrowser,
  regionText,
  settled,
  until,
  withPage,
  Workspace,
} from "./harness.js";
import { heapProfile, MIB } from "./profiles.js";
import { cacheOf, importBadDeploy, importRun, MINUTE_MS, START_MS, STEADY } from "./releases.js";

const browser = await launchBrowser();
const workspace = new Workspace();
after(() => Promise.all([browser.close(), workspace.remove()]));

const [oldFiles, newFiles] = importBadDeploy(workspace);
importRun(workspace, {
  service: "mail",
  release: "v1",
  start: 0,
  stacks: (minute) => ({ "main.queue": (1 + minute) * 4 * MIB }),
});
importRun(workspace, { service: "young", release: "v1", start: 0, minutes: 3 });
importRun(workspace, {
  service: "many",
  release: "first",
  start: 0,
  minutes: 2,
  instances: ["early"],
});
importRun(workspace, { service: "many", release: "second", start: 2, minutes: 340 });
workspace.write("cpu.folded", "main.main;main.spin 100\n");
workspace.run(
  "import",
  "cpu.folded",
  "--service",
  "many",
  "--release",
  "second",
  "--time",
  new Date(START_MS + 340 * MINUTE_MS).toISOString(),
);

const url = await workspace.start("serve");
const NO_MEMORY = { allowed: /status of 404/ };

test("leaks takes a limit and tells the time left", () =>
  withPage(browser, `${url}#view=leaks&service=mail`, async (page) => {
    await page.getByText("No limit is known").waitFor();
    await page.getByLabel("Limit").fill("1GiB");
    await page.keyboard.press("Enter");
    await page.getByText("Reaches 1.0 GiB in").waitFor();
    assert.match(await regionText(page, "Summary"), /Reaches 1\.0 GiB in\s+\d+h/);
  }));

test("leaks says why a limit gives no time left", () =>
  withPage(browser, `${url}#view=leaks&service=api&limit=1GiB`, async (page) => {
    assert.match(
      await regionText(page, "Summary"),
      /Time left\s+–\s+No running process .* towards 1\.0 GiB/,
    );
  }));

test("a long rise has a pace by the hour, and a short one its size and length", async () => {
  const stacks = (/** @type {number} */ step) => ({ "main.queue": (1 + step) * 4 * MIB });
  importRun(workspace, { service: "burst", release: "v1", start: 0, stepMs: 1500, stacks });
  /** @type {[service: string, total: RegExp, row: RegExp][]} */
  const rises = [
    ["mail", /Growth per hour\s+\+240\.0 MiB/, /\+240\.0 MiB per hour/],
    [
      "burst",
      /grew by (11\d\.\d MiB) in (4\ds)\.[^]*Growth in \2\s+\+\1/,
      /\+11\d\.\d MiB in 4\ds\s+\+1\d\d\.\d MiB to \+1\d\d\.\d MiB/,
    ],
  ];
  for (const [service, total, row] of rises) {
    await withPage(browser, `${url}#view=leaks&service=${service}`, async (page) => {
      assert.match(await regionText(page, "Summary"), total);
      assert.match(await regionText(page, "What grows"), row);
    });
  }
});

test("from the fleet, goroutines that leak lead to their line", () => {
  const goroutines = (/** @type {number} */ minute) => ({
    "main.main": 1,
    "main.wait": 50 * (1 + minute),
  });
  importRun(workspace, { service: "stuck", release: "v1", start: 0, goroutines });
  return withPage(browser, `${url}#services.filter=stuck`, async (page) => {
    await follow(page, "leak");
    await follow(page, "main.wait");
    assert.match(page.url(), /kind=goroutine/);
    assert.match(await page.locator(".sampled").innerText(), /^\s*1,\d{3}\s+1,\d{3}\s+3\s*$/);
  });
});

test("with too little data leaks does not say that nothing grows", () =>
  withPage(browser, `${url}#view=leaks&service=young`, async (page) => {
    assert.match(await regionText(page, "Summary"), /INSUFFICIENT DATA/);
    assert.match(await regionText(page, "What grows"), /A leak is not ruled out/);
  }));

test("after choosing alloc_space every tab works, and the timeline has that metric alone", () =>
  withPage(
    browser,
    `${url}#view=compare&service=api&metric=alloc_space`,
    async (page) => {
      await follow(page, "Timeline");
      await page.getByRole("figure", { name: "alloc_space" }).waitFor();
      assert.doesNotMatch(await regionText(page, "Timeline"), /inuse_space/);
      for (const name of ["Profile", "Leaks", "Deaths", "Snapshots", "Scorecard"]) {
        await follow(page, new RegExp(`^${name}$`));
        assert.equal(await page.getByRole("alert").count(), 0, name);
      }
    },
    NO_MEMORY,
  ));

test("an error offers the same view without the choices that caused it", () =>
  withPage(
    browser,
    `${url}#view=leaks&service=mail&metric=alloc_space`,
    async (page) => {
      await follow(page, "Reset the choices");
      assert.match(await regionText(page, "Summary"), /LEAK/);
    },
    { allowed: /status of 400/ },
  ));

test("Source follows the zoom, and says why it has no text", () =>
  withPage(browser, `${url}#view=compare&service=api`, async (page) => {
    for (const open of [
      page.getByRole("link", { name: "Show source" }),
      page.getByRole("button", { name: "Source" }),
    ]) {
      await page.goto(`${url}#view=compare&service=api`);
      await settled(page);
      await clickFrame(page, 3, 0.9);
      await open.click();
      await page.locator(".sampled").waitFor();
      assert.match(
        await regionText(page, "Pictures"),
        /main\.pool 0 B[^]*app\.go was not found.*without --source-path/,
      );
      assert.equal(await page.locator(".listing tbody tr").count(), 1);
    }
  }));

test("the snapshots' search reaches past the newest thousand", () =>
  withPage(browser, `${url}#view=snapshots&service=many`, async (page) => {
    await page.getByRole("searchbox").fill("EARLY first");
    await page.getByRole("cell", { name: "early" }).first().waitFor();
    assert.equal(await page.locator("tbody tr").count(), 2);
    const download = page.waitForEvent("download");
    await page.getByRole("link", { name: "Download" }).first().click();
    assert.match((await download).suggestedFilename(), /^many-heap-snap-\d+\.pb\.gz$/);
  }));

test("a target leads to its snapshots, and the search finds one that is pinned", async () => {
  const live = new Workspace();
  after(() => live.remove());
  let churnBytes = 0;
  const target = await live.serveProfiles(() =>
    heapProfile(STEADY, { churnBytes: (churnBytes += MIB) }),
  );
  const liveUrl = await live.start("serve", `api=${target.address}`, "--interval", "200ms");
  /** @type {(query: string, count: number) => Promise<void>} */
  const untilStored = (query, count) =>
    until(
      async () =>
        (await (await fetch(`${liveUrl}api/v1/snapshots?${query}`)).json()).snapshots.length >=
        count,
    );
  await untilStored("", 6);
  target.stop();
  await untilStored("pinned=true", 1);
  await withPage(browser, `${liveUrl}#view=targets`, async (page) => {
    await follow(page, `${target.address}, heap`);
    assert.ok((await page.locator("tbody tr").count()) >= 6);
    await page.getByRole("searchbox").fill("pinned");
    await settled(page);
    const kinds = await page.locator("tbody [data-label=Kind]").allInnerTexts();
    assert.deepEqual([...new Set(kinds)], ["heap · pinned"]);
  });
});

test("the downloaded flame graph has the layout that is on the page", () =>
  withPage(browser, `${url}#view=compare&service=api`, async (page) => {
    await page.getByRole("button", { name: "Width by change" }).click();
    const download = page.waitForEvent("download");
    await page.getByRole("link", { name: "Flame graph" }).click();
    assert.equal((await download).suggestedFilename(), "api-diff-v1-v2.svg");
    assert.match(
      readFileSync(await (await download).path(), "utf8"),
      /^(?![^]*main\.pool)[^]*main\.put/,
    );
  }));

test("the viewer takes two profiles in any order, and keeps them for the back button", () =>
  withPage(
    browser,
    `${url}#view=open`,
    async (page) => {
      /** @type {(directory: string, name: string) => {name: string, mimeType: string, buffer: Buffer}} */
      const file = (directory, name) => ({
        name,
        mimeType: "",
        buffer: readFileSync(`${workspace.directory}/${directory}/a/5.pb`),
      });
      const input = page.locator("input[type=file]");
      await input.setInputFiles([file(newFiles, "heap"), file(oldFiles, "heap")]);
      assert.match(await regionText(page, "Summary"), /REGRESSED[^]*\+40\.0 MiB/);
      for (const [directory, total] of [
        [oldFiles, "40.0 MiB"],
        [newFiles, "80.0 MiB"],
      ]) {
        await input.setInputFiles(file(directory, "heap"));
        await page.getByText(`Total per process${total}`).waitFor();
      }
      await page.getByRole("button", { name: "inuse_objects" }).click();
      await page.getByText("Total per process20,480").waitFor();
      await follow(page, "Fleet");
      await page.evaluate(() => history.go(-4));
      await page.getByRole("region", { name: "Changes by owner" }).waitFor();
      await input.setInputFiles(workspace.write("notes.txt", "no profile"));
      assert.match(await page.getByRole("alert").innerText(), /Cannot show notes\.txt/);
    },
    { allowed: /status of 4\d\d/ },
  ));

test("the keyboard keeps its place when its control goes", () =>
  withPage(browser, `${url}#view=snapshots&service=many`, async (page) => {
    await page.getByRole("button", { name: "Show more" }).press("Enter");
    assert.equal(
      await page
        .locator("tbody tr")
        .nth(50)
        .evaluate((row) => row === document.activeElement),
      true,
    );
    await page.getByRole("button", { name: "Older snapshots" }).press("Enter");
    await settled(page);
    assert.match(await focusedText(page), /^Snapshots[^]*early/);
    await page.goto(`${url}#view=compare&service=api`);
    await clickFrame(page, 2, 0.2);
    await page.getByRole("button", { name: "Reset zoom" }).press("Enter");
    assert.equal(await focusedText(page), "Reset zoom");
  }));

test("the way back from a row keeps the table's choices", () => {
  for (const [i, size] of [10, 50].entries()) {
    const stacks = () => ({ ...cacheOf(size)(), "main.main|main.index": 5 * MIB + i * 4096 });
    importRun(workspace, { service: "noisy", release: `v${i + 1}`, start: 40 * i, stacks });
  }
  return withPage(browser, `${url}#view=compare&service=noisy`, async (page) => {
    assert.match(await regionText(page, "Summary"), /120 snapshots\s+left out: \d+ in warm-up/);
    await page.getByLabel("Rows within noise").check();
    await settled(page);
    await page.getByRole("button", { name: "Name", exact: true }).click();
    await follow(page, "main.index");
    await follow(page, "The whole comparison");
    assert.deepEqual(await page.locator("tbody .name").allInnerTexts(), ["main.index", "main.put"]);
  });
});

test("a chosen snapshot is forgotten with its kind", () =>
  withPage(browser, `${url}#view=snapshots&service=many&kind=heap`, async (page) => {
    await follow(page, "Diff to…");
    await page.getByLabel("Kind").selectOption({ index: 1 });
    await settled(page);
    assert.deepEqual(await page.locator(".diff-action").allInnerTexts(), ["Diff to…"]);
  }));
