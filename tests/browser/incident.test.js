// The screens of an incident: the fleet, a scorecard, the timeline, a post-mortem, a profile now.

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
import { cacheOf, importBadDeploy, importRun, MINUTE_MS, START_MS, STEADY } from "./releases.js";

const TOKEN = "correct-horse";

const browser = await launchBrowser();
const workspace = new Workspace();
after(() => Promise.all([browser.close(), workspace.remove()]));

const gauges = { traffic: 50, limit: 512 * MIB };
const queue = (/** @type {number} */ minute) => ({
  "main.main|main.queue": (1 + minute) * 4 * MIB,
});
importBadDeploy(workspace, gauges);
importRun(workspace, {
  service: "calm",
  release: "v1",
  start: 0,
  stacks: cacheOf(900),
  gauges: { traffic: 5 },
});
importRun(workspace, { service: "mail", release: "v1", start: 0, stacks: queue, gauges });
for (const start of [0, 41, 82]) {
  const stacks = start < 82 ? queue : undefined;
  importRun(workspace, {
    service: "worker",
    release: "v7",
    start,
    instances: ["a"],
    stacks,
    gauges,
  });
}

const writable = ["--write-token-file", workspace.write("token", TOKEN)];
const url = await workspace.start("serve", "--source-path", "source", ...writable);

/** @param {import("./harness.js").Page} page */
const serviceNames = (page) => page.locator("tbody .label").allInnerTexts();

test("the fleet is one request, with trouble first, and it sorts and filters", () =>
  withPage(browser, url, async (page) => {
    await settled(page);
    const asked = await page.evaluate(() =>
      performance.getEntriesByType("resource").map(({ name }) => name),
    );
    assert.deepEqual(
      asked.flatMap((name) => /api\/v1\/(\w+)/.exec(name)?.[1] ?? []),
      ["info", "fleet"],
    );
    assert.equal(await page.locator("h1").innerText(), "Trouble in 3 of 4 services");
    assert.deepEqual(await serviceNames(page), ["mail", "api", "worker", "calm"]);
    assert.match(
      await regionText(page, "Services"),
      /leak in main\.queue[^]*failed heap in main\.put[^]*died in main\.queue/,
    );
    await page.getByRole("button", { name: "Total RSS" }).click();
    assert.equal((await serviceNames(page))[0], "calm");
    await page.getByLabel("Filter rows").fill("died");
    assert.deepEqual(await serviceNames(page), ["worker"]);
  }));

for (const [service, clicks, value] of /** @type {const} */ ([
  ["api", ["main.put"], /\+40\.0 MiB/],
  ["api", ["failed", "main.put"], /\+40\.0 MiB/],
  ["mail", ["main.queue", "main.queue"], /MiB/],
  ["worker", ["died", "main.queue"], /160\.0 MiB/],
])) {
  test(`from the fleet, ${clicks.join(" then ")} leads to the line of code in ${service}`, () =>
    withPage(browser, `${url}#services.filter=${service}`, async (page) => {
      for (const name of clicks) await follow(page, name);
      const line = await page.locator(".sampled").innerText();
      assert.match(line, /var kept/);
      assert.match(line, value);
    }));
}

test("a scorecard has traffic and causes, and is accepted only with the write token", () =>
  withPage(
    browser,
    `${url}#view=scorecard&service=api`,
    async (page) => {
      assert.match(
        await regionText(page, "Summary"),
        /FAILED[^]*Cause main\.put[^]*50 → 50 requests a second/,
      );
      assert.match(await regionText(page, "Signals"), /drift/);
      await page.getByRole("button", { name: "Accept this release" }).click();
      await page.getByLabel("Reason").fill("a <b>cache</b>");
      for (const token of ["wrong", TOKEN]) {
        await page.getByLabel("Write token").fill(token);
        await page.keyboard.press("Enter");
        await page
          .getByText(token === TOKEN ? "Accepted a <b>cache</b>" : "needs the token")
          .waitFor();
      }
      assert.match(await regionText(page, "Summary"), /^\W*PASSED/);
      await page.getByRole("button", { name: "Undo acceptance" }).click();
      await page.getByRole("button", { name: "Take it back" }).click();
      await page
        .getByText("FAILED", { exact: false })
        .and(page.locator(".summary .badge"))
        .waitFor();
    },
    { allowed: /status of 403/ },
  ));

test("without a request counter, a scorecard gives the traffic that it guessed", () => {
  const stacks = () =>
    Object.fromEntries([..."abcdefghijkl"].map((name) => [`main.main|main.${name}`, MIB]));
  for (const [i, churn] of [100, 300].entries())
    importRun(workspace, { service: "rush", release: `v${i + 1}`, start: 40 * i, stacks, churn });
  return withPage(browser, `${url}#view=scorecard&service=rush`, async (page) => {
    assert.match(await regionText(page, "Summary"), /Traffic\s+×3\.0\s+A guess/);
  });
});

test("the timeline has the parts of RSS against the limit, traffic, and deaths that open", () =>
  withPage(browser, `${url}#view=timeline&service=worker`, async (page) => {
    const chart = page.getByRole("figure", { name: "The parts of RSS" });
    await page.getByRole("figure", { name: "Requests a second" }).waitFor();
    assert.match(
      await regionText(page, "Timeline"),
      /Live heap[^]*Outside Go[^]*GOMEMLIMIT 512\.0 MiB/,
    );
    const heightOf = async (/** @type {string} */ selector) =>
      (await chart.locator(selector).first().boundingBox())?.y ?? NaN;
    assert.ok((await heightOf(".limit")) < (await heightOf(".part-other")));
    assert.ok((await heightOf(".part-other")) < (await heightOf(".part-live")));
    await page.getByRole("figure", { name: "of each replica" }).waitFor();
    assert.equal(await page.locator(".restart").count(), 2);
    assert.equal(await chart.getByRole("link").count(), 2);
    await chart.getByRole("link").last().click();
    await page.getByRole("region", { name: "Heap that grew" }).waitFor();
    assert.ok(
      (await regionText(page, "Summary")).includes(
        new Date(START_MS + 39 * MINUTE_MS).toISOString().slice(11, 19),
      ),
    );
  }));

test("a post-mortem says what grew, and its link names the death", () =>
  withPage(browser, `${url}#view=deaths&service=worker`, async (page) => {
    assert.match(
      await regionText(page, "Summary"),
      /worker: a[^]*Last RSS\s+404\.0 MiB\s+78\.9% of 512\.0 MiB/,
    );
    assert.match(await regionText(page, "The parts of RSS"), /Live heap\s+190\.0 MiB/);
    assert.match(page.url(), /death=20/);
    await follow(page, /^snap:/);
    assert.match(await regionText(page, "Summary"), /190\.0 MiB/);
  }));

test("a death that many others followed is still found", () => {
  for (let run = 0; run < 23; run++) {
    importRun(workspace, {
      service: "loop",
      release: "v1",
      start: 4 * run,
      minutes: 3,
      instances: ["a"],
      gauges,
    });
  }
  const time = new Date(START_MS + 2 * MINUTE_MS).toISOString().replace(".000", "");
  return withPage(browser, `${url}#view=deaths&service=loop&death=${time}+a`, async (page) => {
    assert.ok((await regionText(page, "Summary")).includes(time.slice(11, 19)));
  });
});

test("fleet, postmortem and memory are reports in one file too", async () => {
  /** @type {[command: string[], region: string, text: RegExp][]} */
  const reports = [
    [["fleet"], "Services", /failed heap in main\.put/],
    [["postmortem", "--service", "worker"], "Heap that grew", /main\.queue/],
    [
      ["memory", "--service", "api"],
      "The parts of RSS",
      /Live heap\s+80\.0 MiB[^]*RSS\s+184\.0 MiB/,
    ],
  ];
  for (const [command, region, text] of reports) {
    await withPage(browser, workspace.report("report.html", ...command), async (page) =>
      assert.match(await regionText(page, region), text),
    );
  }
});

test("a target is profiled now, where the server may write", async () => {
  const live = new Workspace();
  after(() => live.remove());
  let size = 10;
  const { address } = await live.serveProfiles(() =>
    heapProfile({ ...STEADY, ...cacheOf(size)() }),
  );
  const readOnly = await live.start("serve", `api=${address}`, "--interval", "200ms");
  await until(
    async () => (await (await fetch(`${readOnly}api/v1/snapshots`)).json()).snapshots.length,
  );
  await withPage(browser, `${readOnly}#view=targets`, async (page) => {
    await settled(page);
    await page.getByText("start the server with --write-token-file").waitFor();
    assert.equal(await page.getByRole("button", { name: "Profile now" }).count(), 0);
  });
  await live.stopServers();
  const polling = await live.start("serve", `api=${address}`, "--interval", "1h", ...writable);
  await withPage(
    browser,
    `${polling}#view=timeline&service=api`,
    async (page) => {
      await follow(page, "Profile now");
      await page.getByRole("button", { name: "Profile now" }).first().click();
      size = 70;
      await page.getByLabel("Write token").fill(TOKEN);
      await page.keyboard.press("Enter");
      await page.waitForURL(/side=snap/);
      assert.match(await regionText(page, "Largest by leaf"), /main\.put[^]*70\.0 MiB/);
    },
    { allowed: /status of 404/ },
  );
});

test("releases that are named by a digest push no column out of sight", () => {
  const instances = ["checkout-7d9f8b6c5d-abcde.production.svc.cluster.local:6060"];
  for (const [i, digit] of [..."011"].entries()) {
    const release = `registry.example.com/platform/checkout@sha256:${digit.repeat(64)}`;
    importRun(workspace, {
      service: "image",
      release,
      start: 41 * i,
      instances,
      stacks: queue,
      gauges,
    });
  }
  return withPage(
    browser,
    url,
    async (page) => {
      for (const view of ["services", "timeline", "deaths", "snapshots"]) {
        await page.goto(`${url}#view=${view}&service=image`);
        await settled(page);
        assert.match(await page.locator("main").innerText(), /sha256:1{12}…/, view);
        const hiddenWidths = await page
          .locator(".data-table .scroller")
          .evaluateAll((tables) => tables.map((table) => table.scrollWidth - table.clientWidth));
        assert.deepEqual([...new Set(hiddenWidths)], [0], view);
      }
    },
    { viewport: { width: 1024, height: 768 } },
  );
});

test("on a phone the line of code is in sight", () =>
  withPage(
    browser,
    `${url}#view=function&service=api&function=main.put&picture=source`,
    async (page) => {
      assert.match(await page.locator(".sampled").innerText(), /^\+40\.0 MiB\s+3\s+var kept/);
      const box = await page.locator(".sampled .text").boundingBox();
      assert.ok(box && box.x + box.width <= 360, JSON.stringify(box));
    },
    { viewport: { width: 360, height: 740 } },
  ));

test("no screen is wider than a phone, and no table drops a column of text there", () =>
  withPage(
    browser,
    url,
    async (page) => {
      const views = [
        "timeline",
        "scorecard",
        "compare",
        "profile",
        "snapshots",
        "function&function=main.put",
      ];
      const others = [
        "services",
        "targets",
        "open&demo=true",
        "leaks&service=mail",
        "deaths&service=worker",
      ];
      for (const view of [...views.map((name) => `${name}&service=api`), ...others]) {
        await page.goto(`${url}#view=${view}`);
        await settled(page);
        assert.equal(await page.getByRole("alert").count(), 0, view);
        assert.ok(
          await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
          view,
        );
        const lost = await page
          .locator(".data-table td:not(.bars, :empty, details *)")
          .evaluateAll((cells) =>
            cells
              .filter(
                (cell) =>
                  !cell.checkVisibility() || cell.getBoundingClientRect().right > innerWidth,
              )
              .map((cell) => cell.textContent),
          );
        assert.deepEqual(lost, [], view);
      }
    },
    { viewport: { width: 360, height: 740 } },
  ));
