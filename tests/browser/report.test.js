// The HTML report and its flame graph, opened from files.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  clickFrame,
  hueOfFrame,
  launchBrowser,
  pointAtFrame,
  regionText,
  tooltipText,
  withPage,
  Workspace,
} from "./harness.js";
import { heapProfile, MIB } from "./profiles.js";

const browser = await launchBrowser();
const workspace = new Workspace();
after(() => Promise.all([browser.close(), workspace.remove()]));

/**
 * @param {string} name
 * @param {Record<string, number>} base
 * @param {Record<string, number>} next
 * @param {string[]} flags
 */
function diffReport(name, base, next, ...flags) {
  const sides = [base, next].map((stacks, i) =>
    workspace.write(`${name}.${i}.pb`, heapProfile(stacks)),
  );
  return workspace.report(`${name}.html`, "diff", ...sides, ...flags);
}

// By the newer side, row 2 has main.cache up to 60% of the width, main.index up to 70%, then main.pool.
const usual = diffReport(
  "usual",
  {
    "main.main|main.cache|main.put": 20 * MIB,
    "main.main|main.index": 30 * MIB,
    "main.main|main.pool": 30 * MIB + 4096,
  },
  {
    "main.main|main.cache|main.put": 60 * MIB,
    "main.main|main.index": 10 * MIB,
    "main.main|main.pool": 30 * MIB,
  },
);

test("the tooltip gives both sides, and own and total change", () =>
  withPage(browser, usual, async (page) => {
    assert.equal(
      await pointAtFrame(page, 2, 0.3),
      "main.cache Before 20.0 MiB 25.0% of all After 60.0 MiB 60.0% of all " +
        "Total change +40.0 MiB +200.0% Own change 0 B 0%",
    );
    assert.match(await pointAtFrame(page, 2, 0.9), /^main\.pool .*−4\.0 KiB .*within noise/);
  }));

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`red grew, blue shrank and noise is grey, in the ${colorScheme} theme`, () =>
    withPage(
      browser,
      usual,
      async (page) => {
        const hues = [
          await hueOfFrame(page, 3, 0.3),
          await hueOfFrame(page, 2, 0.65),
          await hueOfFrame(page, 2, 0.9),
        ];
        assert.deepEqual(hues, ["red", "blue", "grey"]);
      },
      { colorScheme },
    ));
}

test("a zoom is in the URL: it outlives a reload, and the back button undoes it", () =>
  withPage(browser, usual, async (page) => {
    await clickFrame(page, 2, 0.3);
    assert.match(await pointAtFrame(page, 3, 0.95), /^main\.put /);
    await page.reload();
    assert.match(await pointAtFrame(page, 2, 0.9), /^main\.cache /);
    await page.goBack();
    await page.getByRole("button", { name: "Reset zoom", disabled: true }).waitFor();
    assert.match(await pointAtFrame(page, 2, 0.95), /^main\.pool /);
  }));

test("the keyboard walks the frames and zooms", () =>
  withPage(browser, usual, async (page) => {
    await page.locator("[data-rows] canvas").focus();
    for (const key of ["ArrowDown", "ArrowDown", "ArrowRight", "Enter"])
      await page.keyboard.press(key);
    assert.match(await tooltipText(page), /^main\.index /);
    assert.match(page.url(), /zoom=/);
    await page.keyboard.press("Escape");
    assert.doesNotMatch(page.url(), /zoom=/);
  }));

test("search sums the matching stacks once, and takes a broken pattern as text", () =>
  withPage(browser, usual, async (page) => {
    await page.getByLabel("Search frames").fill("cache|put");
    await page
      .getByText("Found 2 functions. With callees: 60.0 MiB (60.0% of all), +40.0 MiB")
      .waitFor();
    assert.match(page.url(), /search=cache/);
    await page.getByLabel("Search frames").fill("(*");
    await page.getByText("No frame matches").waitFor();
  }));

test("width by change leaves what is steady no room", () =>
  withPage(browser, usual, async (page) => {
    await page.getByRole("button", { name: "Width by change" }).click();
    assert.match(await pointAtFrame(page, 2, 0.65), /^main\.cache /);
    assert.match(await pointAtFrame(page, 2, 0.95), /^main\.index /);
  }));

test("callers first starts at the leaves", () =>
  withPage(browser, usual, async (page) => {
    await page.getByLabel("Callers first").check();
    assert.match(await pointAtFrame(page, 1, 0.9), /^main\.put .*Own change \+40\.0 MiB/);
    assert.match(await pointAtFrame(page, 2, 0.9), /^main\.cache /);
  }));

test("Normalized takes out growth that everything shares", () => {
  const url = diffReport(
    "doubled",
    { "main.a": 10 * MIB, "main.b": 30 * MIB },
    { "main.a": 20 * MIB, "main.b": 60 * MIB },
    "--noise=off",
  );
  return withPage(browser, url, async (page) => {
    assert.equal(await hueOfFrame(page, 1, 0.8), "red");
    await page.getByLabel("Normalized").check();
    assert.equal(await hueOfFrame(page, 1, 0.8), "grey");
    assert.match(await pointAtFrame(page, 1, 0.8), /^main\.b .*After 30\.0 MiB/);
  });
});

const refactored = diffReport(
  "refactored",
  { "main.main|main.serve|main.put": 40 * MIB },
  { "main.main|main.serve|main.traced|main.store": 40 * MIB },
  "--renames=off",
  "--flame-width=change",
);

/**
 * @param {import("./harness.js").Page} page
 * @param {string} action
 * @param {string} pattern
 * @param {string} [replacement]
 */
async function addTransform(page, action, pattern, replacement) {
  if (!(await page.getByLabel("Pattern").isVisible())) await page.getByText("Transform…").click();
  await page.getByLabel("Transform", { exact: true }).selectOption(action);
  await page.getByLabel("Pattern").fill(pattern);
  if (replacement) await page.getByLabel("Replacement").fill(replacement);
  await page.getByRole("button", { name: "Apply" }).click();
}

test("removing and renaming realign a stack that a refactoring split", () =>
  withPage(browser, refactored, async (page) => {
    await addTransform(page, "remove", "traced$");
    assert.match(await pointAtFrame(page, 3, 0.75), /^main\.store /);
    await addTransform(page, "rename", "(main)\\.store", "$1.put");
    await page.reload();
    await page.getByText("Every stack is equal on both sides").waitFor();
    await page.getByLabel("Undo: remove").click();
    assert.match(await pointAtFrame(page, 3, 0.75), /^main\.traced /);
  }));

test("collapsing realigns it too, and a broken pattern is explained", () =>
  withPage(browser, refactored, async (page) => {
    await addTransform(page, "collapse", "serve(");
    await page.getByText("Invalid regular expression").waitFor();
    await addTransform(page, "collapse", "serve");
    await page.getByText("Every stack is equal on both sides").waitFor();
  }));

test("a URL that makes no sense shows the whole graph", () =>
  withPage(
    browser,
    `${usual}#zoom=x.y&transform=remove:(&transform=x&rows.sort=x`,
    async (page) => {
      assert.match(await pointAtFrame(page, 2, 0.9), /^main\.pool /);
    },
  ));

test("the table sorts and filters, and a row narrows the flame graph", () =>
  withPage(browser, usual, async (page) => {
    const names = () => page.locator("tbody .name").allInnerTexts();
    assert.deepEqual(await names(), ["main.put", "main.index"]);
    assert.equal(await page.locator("tbody").getByRole("img", { name: "95% interval" }).count(), 2);
    await page.getByRole("button", { name: "Before" }).click();
    assert.deepEqual(await names(), ["main.index", "main.put"]);
    await page.getByLabel("Filter rows").fill("INDEX");
    assert.deepEqual(await names(), ["main.index"]);
    await page.getByRole("button", { name: "Width by change" }).click();
    await page.getByRole("link", { name: "main.index" }).last().click();
    assert.match(page.url(), /width=change/);
    await page.getByText("stacks through main.index").waitFor();
    assert.match(await pointAtFrame(page, 2, 0.1), /^main\.index /);
  }));

test("narrowed to a row, shares are still of all, and a second click returns to the graph", () =>
  withPage(
    browser,
    usual,
    async (page) => {
      for (let click = 0; click < 2; click++) {
        await page.locator("tbody").getByRole("link", { name: "main.index" }).click();
        assert.ok(
          await page
            .locator("canvas")
            .evaluate((canvas) => canvas.getBoundingClientRect().top < innerHeight),
        );
      }
      assert.doesNotMatch(page.url(), /search/);
      assert.match(
        await pointAtFrame(page, 2, 0.5),
        /^main\.index .*After 10\.0 MiB 10\.0% of all/,
      );
      await page.getByLabel("Search frames").fill("index|pool");
      await page.getByText("Found 1 function. With callees: 10.0 MiB (10.0% of all)").waitFor();
    },
    { viewport: { width: 1280, height: 400 } },
  ));

test("search says which of its matches are too narrow to draw", () => {
  const stacks = { "main.wide": 4096 * MIB, "main.width": 4096 };
  return withPage(browser, `${diffReport("narrow", stacks, stacks)}#search=wid`, (page) =>
    page.getByText("Found 2 functions, 1 too narrow to draw.").waitFor(),
  );
});

const GENERIC = `a.io/list.Map[${"go.shape.struct { Key a.io/b.T; Values []int }, ".repeat(40)}].Put`;
const HUGE = 4096 * 10 ** 12;
const generic = diffReport(
  "generic",
  { [`main.read|${GENERIC}`]: HUGE / 4 },
  { [`main.read|${GENERIC}`]: HUGE, [`main.write|${GENERIC}|main.grow`]: HUGE },
);

test("a frame leads to its callers, and its whole name can be copied", () =>
  withPage(
    browser,
    generic,
    async (page) => {
      await clickFrame(page, 2, 0.2);
      await page.getByRole("button", { name: "Copy name" }).click();
      assert.equal(await page.evaluate(() => navigator.clipboard.readText()), GENERIC);
      await page.getByRole("button", { name: "Callers", exact: true }).click();
      assert.match(
        await pointAtFrame(page, 1, 0.9),
        /^a\.io\/list\.Map\[…\]\.Put .*100\.0% of all Total/,
      );
      assert.match(await pointAtFrame(page, 2, 0.9), /^main\.write /);
    },
    { permissions: ["clipboard-read"] },
  ));

test("on a phone, long names and totals of 13 digits stay on the screen and apart", () =>
  withPage(
    browser,
    `${generic}#metric=inuse_objects`,
    async (page) => {
      assert.match(await regionText(page, "Summary"), /2,000,000,000,000/);
      assert.doesNotMatch(await page.innerText("main"), /go\.shape/);
      await pointAtFrame(page, 2, 0.2);
      const box = await page.locator(".tooltip").boundingBox();
      assert.ok(box && box.y + box.height <= 640 && box.x + box.width <= 360, JSON.stringify(box));
      assert.equal(
        await page
          .locator(".figure, html")
          .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).length),
        0,
      );
    },
    { viewport: { width: 360, height: 640 } },
  ));

test("the report switches to another metric", () =>
  withPage(browser, usual, async (page) => {
    await page.getByRole("button", { name: "inuse_objects" }).click();
    assert.match(await regionText(page, "Changes by owner"), /main\.put[^]*\+10,240/);
    assert.match(await pointAtFrame(page, 3, 0.3), /^main\.put .*After 15,360/);
  }));

test("hostile names stay text", () => {
  const name = `main.F</script><!--<img src=x onerror="console.log('ran')">&amp;`;
  const url = diffReport(
    "hostile",
    { [name]: MIB },
    { [name]: 90 * MIB, "main.\u202eG\x1b": 9 * MIB },
  );
  return withPage(browser, url, async (page) => {
    assert.deepEqual(await page.locator("tbody .name").allInnerTexts(), [
      name,
      "main.\\u202eG\\u001b",
    ]);
    assert.ok((await pointAtFrame(page, 1, 0.5)).startsWith(name));
    await page.locator("tbody .name").first().click();
    await page.locator(".chip").waitFor();
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("without scripts the report shows its text", () =>
  withPage(
    browser,
    usual,
    async (page) => assert.match(await page.innerText("body"), /main\.put +\+40\.0 MiB/),
    {
      javaScriptEnabled: false,
    },
  ));
