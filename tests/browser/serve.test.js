// The page of `serve` and `view`, and the reports that need a store.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import {
  follow,
  hueOfFrame,
  launchBrowser,
  needsProgram,
  pointAtFrame,
  regionText,
  settled,
  until,
  withPage,
  Workspace,
} from "./harness.js";
import { MIB } from "./profiles.js";
import { importBadDeploy, importRun } from "./releases.js";

const ODD_SERVICE = `<b>mail</b> & "co"`;

const browser = await launchBrowser();
const workspace = new Workspace();
after(() => Promise.all([browser.close(), workspace.remove()]));

const directories = importBadDeploy(workspace);
importRun(workspace, {
  service: ODD_SERVICE,
  release: "v1",
  start: 0,
  stacks: (minute) => ({ "main.main|main.queue": (1 + minute) * 4 * MIB }),
});

const url = await workspace.start("serve", "--source-path", "source", "--path-prefix", "/profiles");

/** @param {import("./harness.js").Page} page */
function summaryText(page) {
  return regionText(page, "Summary");
}

test("the service list leads to the regressed function's flame graph, and back", () =>
  withPage(browser, url, async (page) => {
    await follow(page, "failed");
    await follow(page, /^heap$/);
    assert.match(await summaryText(page), /api: v1 → v2[^]*Cause main\.put \+40\.0 MiB/);
    await page.locator("tbody").getByRole("link", { name: "main.put" }).click();
    await settled(page);
    assert.match(await pointAtFrame(page, 3, 0.9), /^main\.put .*Own change \+40\.0 MiB/);
    assert.equal(await hueOfFrame(page, 3, 0.9), "red");
    await page.getByRole("img", { name: "inuse_space by release" }).waitFor();
    await page.goBack();
    await page.getByRole("region", { name: "Changes by owner" }).waitFor();
    await page.goBack();
    await page.goBack();
    await page.getByRole("region", { name: "Services" }).waitFor();
  }));

test("a leak is on the service list and has a chart; a service's name stays text", () =>
  withPage(browser, url, async (page) => {
    await follow(page, /^leak$/);
    assert.equal(await page.locator(".service-bar strong").innerText(), ODD_SERVICE);
    await page.getByRole("figure", { name: "in the longest process" }).waitFor();
    await follow(page, "main.queue");
    await page.getByRole("button", { name: "Flame graph" }).click();
    assert.match(await pointAtFrame(page, 2, 0.5), /^main\.queue /);
  }));

test("two windows dragged out on the timeline are compared, the earlier as the baseline", () =>
  withPage(
    browser,
    `${url}#view=timeline&service=api`,
    async (page) => {
      const box = await page.getByRole("figure", { name: "of each replica" }).boundingBox();
      assert.ok(box);
      assert.deepEqual(await page.locator(".release-mark text").allTextContents(), ["v1", "▲ v2"]);
      for (const [from, to] of [
        [0.65, 0.95],
        [0.15, 0.45],
      ]) {
        await page.mouse.move(box.x + from * box.width, box.y + 100);
        await page.mouse.down();
        await page.mouse.move(box.x + to * box.width, box.y + 100);
        await page.mouse.up();
      }
      assert.deepEqual(await page.locator(".window text").allTextContents(), ["Before", "After"]);
      await page.getByRole("region", { name: "Timeline" }).getByText("Compare").click();
      assert.match(await summaryText(page), /REGRESSED[^]*\+40\.0 MiB/);
    },
    { allowed: /status of 404/ },
  ));

test("releases, metric and row key are picked from lists", () =>
  withPage(browser, `${url}#view=compare&service=api`, async (page) => {
    await page.getByLabel("Before", { exact: true }).selectOption("v2");
    await page.getByLabel("After", { exact: true }).selectOption("v1");
    await page.getByLabel("Metric").selectOption("inuse_objects");
    await page.getByLabel("Rows by").selectOption("package");
    await page.reload();
    await page.getByRole("region", { name: "Changes by package" }).waitFor();
    assert.match(await summaryText(page), /v2 → v1[^]*−10,240/);
  }));

test("a row opens whatever it is keyed by", () =>
  withPage(browser, url, async (page) => {
    for (const key of ["leaf", "stack", "type", "package", "module", "line"]) {
      await page.goto(`${url}#view=compare&service=api&by=${key}`);
      await page
        .getByRole("region", { name: `Changes by ${key}` })
        .getByRole("link")
        .first()
        .click();
      await page.getByRole("region", { name: "Callers" }).waitFor();
      assert.match(await summaryText(page), /\+40\.0 MiB/, key);
    }
  }));

test("two snapshots are compared, and one is downloaded as pprof", () =>
  withPage(browser, `${url}#view=snapshots&service=api&snapshots.sort=Total`, async (page) => {
    const download = page.waitForEvent("download");
    await page.getByRole("link", { name: "Download" }).first().click();
    const top = JSON.parse(workspace.run("top", await (await download).path(), "--format", "json"));
    assert.equal(top.total, 40 * MIB);
    await follow(page, "Diff to…");
    await page.getByRole("searchbox").fill("v2");
    await settled(page);
    await follow(page, "…to this");
    assert.match(await summaryText(page), /\+40\.0 MiB/);
  }));

test("a comparison has source, and downloads as a report", () =>
  withPage(browser, `${url}#view=compare&service=api`, async (page) => {
    await page.getByRole("button", { name: "Source" }).click();
    assert.match(await page.locator(".sampled").innerText(), /\+40\.0 MiB\s+3\s+var kept.*<i>/);
    const download = page.waitForEvent("download");
    await page.getByRole("link", { name: "HTML report" }).click();
    assert.match(
      readFileSync(await (await download).path(), "utf8"),
      /^<!doctype html>[^]*main\.put/,
    );
  }));

test("a comparison has a call graph", needsProgram("dot"), async () => {
  await withPage(browser, `${url}#view=compare&service=api&picture=graph`, async (page) => {
    await page.waitForFunction(() => document.querySelector("img")?.naturalWidth);
  });
});

test("an unknown release says which there are, and another can be picked", () =>
  withPage(
    browser,
    `${url}#view=compare&service=api&base=v9`,
    async (page) => {
      assert.match(await page.getByRole("alert").innerText(), /v9.*v1/);
      await page.getByLabel("Before", { exact: true }).selectOption("v1");
      assert.match(await summaryText(page), /REGRESSED/);
    },
    { allowed: /status of 4\d\d/ },
  ));

test("the reports of history, leaks, why and top have their pictures", async () => {
  /** @type {[command: string[], picture: string][]} */
  const reports = [
    [["history", "--service", "api"], ".column.bad"],
    [["leaks", "--service", ODD_SERVICE], ".chart .line"],
    [["why", "main.put", "--service", "api"], ".column.bad"],
    [["top", "--service", "api"], "[data-rows] canvas"],
  ];
  for (const [command, picture] of reports) {
    await withPage(browser, workspace.report("report.html", ...command), (page) =>
      page.locator(picture).first().waitFor(),
    );
  }
});

test("view shows two files, or one, without a store", async () => {
  const files = directories.map((directory) => `${directory}/a/0.pb`);
  await withPage(browser, await workspace.start("view", ...files), async (page) => {
    await follow(page, "main.put");
    await page.getByRole("button", { name: "Flame graph" }).click();
    assert.equal(await hueOfFrame(page, 3, 0.9), "red");
  });
  await withPage(browser, await workspace.start("view", files[0]), async (page) => {
    assert.match(await pointAtFrame(page, 0, 0.5), /^all Total 40\.0 MiB/);
  });
});

test("with a token the page works through Basic authentication", async () => {
  const guarded = await workspace.start(
    "serve",
    "--token-file",
    workspace.write("token", "correct-horse\n"),
  );
  await withPage(browser, guarded, (page) => follow(page, "failed"), {
    httpCredentials: { username: "anyone", password: "correct-horse" },
  });
});

test("an empty store says what to do, a failing target why, and a lost server so", async () => {
  const empty = new Workspace();
  after(() => empty.remove());
  const emptyUrl = await empty.start("serve", `api=${url}nothing`, "--interval", "200ms");
  await until(async () => (await (await fetch(`${emptyUrl}api/v1/status`)).text()).includes("404"));
  await withPage(
    browser,
    emptyUrl,
    async (page) => {
      await page.getByText("Nothing is stored yet").waitFor();
      await follow(page, "the targets");
      assert.match(
        await page.getByRole("region", { name: "Targets" }).innerText(),
        /failing[^]*404/,
      );
      await empty.stopServers();
      await page.goto(`${emptyUrl}#view=timeline&service=api`);
      await page.getByText("The server does not answer").waitFor();
    },
    { allowed: /ERR_CONNECTION/ },
  );
});

test("the report of gate is its scorecard", () =>
  withPage(
    browser,
    workspace.report("gate.html", "gate", "v1", "v2", "--service", "api"),
    async (page) => {
      assert.match(await summaryText(page), /FAILED[^]*api: v1 → v2[^]*Cause main\.put/);
      assert.match(
        await page.getByRole("row", { name: "failed heap" }).innerText(),
        /40\.0 MiB\s+80\.0 MiB\s+\+40\.0 MiB/,
      );
    },
  ));
