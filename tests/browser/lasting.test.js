// What the page says stays true: links outlive deploys, open pages refresh, and time has an order.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  follow,
  launchBrowser,
  regionText,
  settled,
  until,
  withPage,
  Workspace,
} from "./harness.js";
import { heapProfile, MIB } from "./profiles.js";
import { cacheOf, importRun, STEADY } from "./releases.js";

const browser = await launchBrowser();
const workspace = new Workspace();
after(() => Promise.all([browser.close(), workspace.remove()]));

/**
 * Stores the next 12 minutes of a service.
 * @param {string} service
 * @param {string} release
 * @param {number} turn
 * @param {import("./releases.js").Run["stacks"]} stacks
 */
function deploy(service, release, turn, stacks) {
  importRun(workspace, {
    service,
    release,
    start: 12 * turn,
    minutes: 12,
    instances: ["a", "b"],
    stacks,
  });
}

/** @param {string} service */
function deployBadly(service, [first, second] = ["v1", "v2"]) {
  deploy(service, first, 0, cacheOf(10));
  deploy(service, second, 1, cacheOf(50));
}

deployBadly("api");
const url = await workspace.start("serve");

/** The timeline of a service without gauges asks for its memory in vain. */
const NO_MEMORY = { allowed: /status of 404/ };

/**
 * The address that a view has once it has loaded.
 * @param {string} fragment
 */
async function copiedLink(fragment) {
  let copied = "";
  await withPage(browser, `${url}#${fragment}`, async (page) => {
    await settled(page);
    copied = page.url();
  });
  return copied;
}

test("a copied link shows the same after a rollback and the next deploy", async () => {
  deployBadly("shop");
  /** @type {[view: string, expected: RegExp][]} */
  const views = [
    ["compare", /REGRESSED[^]*v1 → v2/],
    ["scorecard", /FAILED[^]*v1 → v2/],
    ["function&function=main.put", /regressed[^]*\+40\.0 MiB/],
    ["profile", /shop: v2[^]*80\.0 MiB/],
    ["profile&side=latest", /80\.0 MiB[^]*release v2/],
    ["leaks", /shop: v2/],
  ];
  const links = [];
  for (const [view] of views) links.push(await copiedLink(`service=shop&view=${view}`));
  assert.match(
    await copiedLink("service=shop&view=profile&side=1d..now"),
    /side=20[^&]*Z\.\.20[^&]*Z$/,
  );
  deploy("shop", "v1", 2, cacheOf(10));
  deploy("shop", "v3", 3, cacheOf(20));
  for (const [i, [, expected]] of views.entries()) {
    await withPage(browser, links[i], async (page) =>
      assert.match(await regionText(page, "Summary"), expected),
    );
  }
});

test("a link that names one release compares it with the one before, after later deploys too", async () => {
  deployBadly("cart");
  deploy("cart", "v3", 2, cacheOf(50));
  deploy("cart", "v4", 3, cacheOf(50));
  for (const view of ["scorecard", "compare"])
    assert.match(await copiedLink(`view=${view}&service=cart&new=v2`), /base=v1&new=v2$/);
});

test("releases with braces and other marks in their names have links that work", () => {
  deployBadly("odd", ["r{1}", "img@sha:{a=b}&#x"]);
  return withPage(
    browser,
    `${url}#view=timeline&service=odd`,
    async (page) => {
      await follow(page, "main.put");
      await page.reload();
      assert.match(await regionText(page, "Summary"), /r\{1\} → img@sha:\{a=b\}&#x[^]*\+40\.0 MiB/);
      await page.goto(
        await copiedLink(
          `view=profile&service=odd&side=${encodeURIComponent('previous{instance="a"}')}`,
        ),
      );
      assert.match(await regionText(page, "Summary"), /40\.0 MiB\s+release r\{1\}[^]*1 process/);
    },
    NO_MEMORY,
  );
});

test("by stack, each row of one function opens itself", () => {
  const stacks = (/** @type {number} */ read, /** @type {number} */ written) => () => ({
    "main.main|main.read|main.grow": read * MIB,
    "main.main|main.write|main.grow": written * MIB,
  });
  deploy("twin", "v1", 0, stacks(10, 40));
  deploy("twin", "v2", 1, stacks(70, 10));
  return withPage(browser, `${url}#view=compare&service=twin&by=stack`, async (page) => {
    for (const change of ["+60.0 MiB", "−30.0 MiB"]) {
      await page.getByRole("row").filter({ hasText: change }).getByRole("link").first().click();
      await page.getByRole("region", { name: "Callers" }).waitFor();
      assert.ok((await regionText(page, "Summary")).includes(change), change);
      await page.goBack();
    }
  });
});

test("an open page ages, refreshes under the user's hands, and says when it cannot", async () => {
  const live = new Workspace();
  after(() => live.remove());
  const target = await live.serveProfiles(() => heapProfile(STEADY));
  const liveUrl = await live.start(
    "serve",
    `api=${target.address}`,
    `web=${target.address}`,
    "--interval",
    "1s",
  );
  /** @param {string} state */
  async function untilTargetsAre(state) {
    const states = async () =>
      (await (await fetch(`${liveUrl}api/v1/status`)).json()).targets.map(
        (/** @type {Target} */ one) => one.state,
      );
    await until(async () => String(await states()) === `${state},${state}`);
  }
  await untilTargetsAre("ok");
  await withPage(
    browser,
    `${liveUrl}#view=open`,
    async (page) => {
      await page.clock.install();
      await page.reload();
      await follow(page, "Targets");
      await page.getByText("2 of 2").waitFor();
      await page.getByLabel("Filter rows").pressSequentially("ap");
      target.stop();
      await untilTargetsAre("failing");
      await page.clock.fastForward("03:00");
      await page.getByText("0 of 2").waitFor();
      await page.keyboard.type("i");
      assert.match(page.url(), /filter=api$/);
      assert.match(await page.locator("tbody time").first().innerText(), /^[23]m.* ago/);
      await live.stopServers();
      await page.clock.fastForward("01:00:00");
      await page
        .getByText(/Out of date This was loaded 1h.* ago\. The server does not answer/)
        .waitFor();
      assert.match(await page.locator("tbody time").first().innerText(), /^1h\dm ago/);
    },
    { allowed: /ERR_CONNECTION/ },
  );
});

test("a pair that is the wrong way round is called that, and can be swapped", () =>
  withPage(browser, `${url}#view=compare&service=api&base=v2&new=v1`, async (page) => {
    assert.match(await regionText(page, "Summary"), /IMPROVED[^]*Reversed/);
    await follow(page, "Swap them");
    assert.match(await regionText(page, "Summary"), /^\W*REGRESSED(?![^]*Reversed)/);
  }));

test("choosing the newer snapshot first still compares old with new", () =>
  withPage(browser, `${url}#view=snapshots&service=api`, async (page) => {
    await follow(page, "Diff to…");
    await page.getByRole("link", { name: "…to this" }).last().click();
    assert.match(await regionText(page, "Summary"), /^\W*REGRESSED/);
  }));

test("a rollback is drawn under its own name, and is no reversed pair", () => {
  deployBadly("back");
  deploy("back", "v1", 2, cacheOf(10));
  return withPage(
    browser,
    `${url}#view=timeline&service=back`,
    async (page) => {
      await page.getByRole("figure").waitFor();
      assert.deepEqual(await page.locator(".release-mark text").allTextContents(), [
        "v1",
        "▲ v2",
        "↩ v1",
      ]);
      await follow(page, /^Compare$/);
      assert.match(
        await regionText(page, "Summary"),
        /^\W*IMPROVED\s+back: v2 → v1(?![^]*Reversed)/,
      );
    },
    NO_MEMORY,
  );
});

test("a canary that is withdrawn gives the timeline back to the release that stayed", () => {
  importRun(workspace, { service: "canary", release: "v1", start: 0, instances: ["a", "b"] });
  importRun(workspace, {
    service: "canary",
    release: "v2",
    start: 12,
    minutes: 12,
    instances: ["c"],
  });
  return withPage(
    browser,
    `${url}#view=timeline&service=canary`,
    async (page) => {
      await page.getByRole("figure").waitFor();
      assert.deepEqual(await page.locator(".release-mark text").allTextContents(), [
        "v1",
        "v2",
        "↩ v1",
      ]);
    },
    NO_MEMORY,
  );
});

test("among 40 releases the culprit is named, though it is far back", () => {
  for (let turn = 0; turn < 40; turn++)
    deploy("busy", `build-${1000 + turn}`, turn, cacheOf(turn < 25 ? 10 : 50));
  return withPage(
    browser,
    `${url}#view=timeline&service=busy`,
    async (page) => {
      assert.match(
        await regionText(page, "What happened"),
        /build-1025 regressed against build-1024: \+40\.0 MiB.* in main\.put/,
      );
      for (const selector of [".release-mark text", ".column text"]) {
        await page.locator(selector).first().waitFor();
        const labels = await page.locator(selector).allTextContents();
        assert.ok(
          labels.length > 5 && labels.some((label) => label.endsWith("build-1025")),
          String(labels),
        );
      }
      const chart = await page.locator(".by-release svg").boundingBox();
      const last = await page.locator(".column text", { hasText: "build-1039" }).boundingBox();
      assert.ok(
        chart && last && last.x + last.width <= chart.x + chart.width,
        "a label is cut off",
      );
      assert.doesNotMatch(await regionText(page, "Timeline"), /restart/, "a deploy is no restart");
    },
    NO_MEMORY,
  );
});
