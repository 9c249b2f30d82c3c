// The static viewer, opened from a file.

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser, pointAtFrame, PROGRAM, withPage, Workspace } from "./harness.js";
import { heapProfile, MIB } from "./profiles.js";

const browser = await launchBrowser();
const workspace = new Workspace();
after(() => Promise.all([browser.close(), workspace.remove()]));

workspace.write(
  "old.pb",
  heapProfile({ "main.main|main.cache|main.put": 20 * MIB, "main.main|main.index": 30 * MIB }),
);
workspace.write(
  "new.pb",
  heapProfile({ "main.main|main.cache|main.put": 60 * MIB, "main.main|main.index": 10 * MIB }),
);

const staticViewer = pathToFileURL(join(dirname(PROGRAM), "web", "viewer.html")).href;

test("the static viewer loads its demo", () =>
  withPage(browser, staticViewer, async (page) => {
    await page.getByRole("button", { name: "Load demo" }).click();
    await page.getByRole("link", { name: "main.prerenderPages" }).first().waitFor();
    assert.match(await pointAtFrame(page, 0, 0.5), /^all /);
  }));

test("the static viewer opens diff.json, and says what is wrong with another file", () =>
  withPage(browser, staticViewer, async (page) => {
    const json = workspace.run("diff", "old.pb", "new.pb", "--format", "json");
    /** @type {[content: string | Buffer, expected: string][]} */
    const files = [
      [json, "main.put"],
      ["heap profile: 1", "pprof-diff view BEFORE AFTER"],
      [Buffer.from(`\ufeff${json}`, "utf16le"), "main.put"],
      ['{"name": "a package"}', "not a report of pprof-diff"],
      ['{"version": 1, "type": "diff"}', "fields are missing"],
    ];
    for (const [content, expected] of files) {
      await page.locator("input[type=file]").setInputFiles(workspace.write("diff.json", content));
      await page.getByText(expected).first().waitFor();
    }
  }));

test("the command that the viewer advises gives a flame graph, which Back keeps", () =>
  withPage(browser, staticViewer, async (page) => {
    const advice = await page.getByText("pprof-diff diff").innerText();
    workspace.run(...advice.replace("BEFORE AFTER", "old.pb new.pb").split(" ").slice(1));
    await page.locator("input[type=file]").setInputFiles(join(workspace.directory, "diff.json"));
    await page.getByRole("button", { name: "Load demo" }).click();
    await page.getByText("main.prerenderPages").first().waitFor();
    await page.goBack();
    await page.getByText("main.index").first().waitFor();
    assert.match(await pointAtFrame(page, 3, 0.3), /^main\.put /);
  }));
