// The HTML report, its flame graph and the static viewer, opened from files.

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  hueOfFrame,
  launchBrowser,
  pointAtFrame,
  PROGRAM,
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
    await pointAtFrame(page, 2, 0.3);
    await page.mouse.down();
    await page.mouse.up();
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

const staticViewer = pathToFileURL(join(dirname(PROGRAM), "web", "viewer.html")).href;

test("the static viewer loads its demo", () =>
  withPage(browser, staticViewer, async (page) => {
    await page.getByRole("button", { name: "Load demo" }).click();
    await page.getByRole("link", { name: "main.prerenderPages" }).first().waitFor();
    assert.match(await pointAtFrame(page, 0, 0.5), /^all /);
  }));

test("the static viewer opens diff.json, and says what is wrong with another file", () =>
  withPage(browser, staticViewer, async (page) => {
    const json = workspace.run("diff", "usual.0.pb", "usual.1.pb", "--format", "json");
    /** @type {[content: string | Buffer, expected: string][]} */
    const files = [
      [json, "main.put"],
      ["heap profile: 1", "not a JSON document"],
      [Buffer.from(`\ufeff${json}`, "utf16le"), "main.put"],
      ['{"name": "a package"}', "not a report of pprof-diff"],
      ['{"version": 1, "type": "diff"}', "fields are missing"],
    ];
    for (const [content, expected] of files) {
      await page.locator("input[type=file]").setInputFiles(workspace.write("diff.json", content));
      await page.getByText(expected).first().waitFor();
    }
  }));
