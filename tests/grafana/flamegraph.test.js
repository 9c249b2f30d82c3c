// The server's answers, drawn by Grafana's own flame graph.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { launchBrowser } from "../browser/harness.js";
import { connect, inUse, nodesOf, ROOT, startServer } from "./client.js";

const { workspace, url } = await startServer();
const client = connect(url, true);
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), workspace.remove()]));

const { outputFiles } = await build({
  entryPoints: [join(ROOT, "tests/grafana/panel.js")],
  bundle: true,
  write: false,
  outfile: "panel.js",
  define: { "process.env.NODE_ENV": '"production"', global: "window" },
  loader: { ".css": "empty" },
});

const ROW_HEIGHT = 22;

/**
 * Draws the nodes, and returns the words of the table and of the tooltip at a place in the graph.
 * @param {import("./client.js").Node[]} nodes
 * @param {number} row
 * @param {number} share of the width, from the left
 */
async function draw(nodes, row, share) {
  const config = { unit: "bytes" };
  const fields = [
    { name: "level", type: "number", values: nodes.map((node) => node.level) },
    { name: "label", type: "string", values: nodes.map((node) => node.name) },
    ...nodes[0].total.flatMap((_, side) => [
      {
        name: side ? "valueRight" : "value",
        type: "number",
        config,
        values: nodes.map((node) => node.total[side]),
      },
      {
        name: side ? "selfRight" : "self",
        type: "number",
        config,
        values: nodes.map((node) => node.self[side]),
      },
    ]),
  ];
  const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
  page.setDefaultTimeout(120e3);
  page.on("pageerror", (error) => console.error(error));
  await page.goto(pathToFileURL(workspace.write("panel.html", "<!doctype html>")).href);
  await page.evaluate((value) => Reflect.set(window, "fields", value), fields);
  await page.addScriptTag({ content: outputFiles[0].text });
  const table = page.getByTestId("topTable");
  await table.getByText("cache.Put").waitFor();
  const canvas = page.getByTestId("flameGraph");
  const width = (await canvas.boundingBox())?.width ?? 0;
  await canvas.hover({ position: { x: share * width, y: (row + 0.5) * ROW_HEIGHT } });
  const texts = [
    await table.innerText(),
    await page
      .getByText(/Total:|% of total/)
      .first()
      .locator("xpath=ancestor::div[last()]")
      .innerText(),
  ];
  await page.close();
  return texts.map((text) => text.replace(/\s+/g, " "));
}

test("a flame graph", async () => {
  const { flamegraph } = await client.selectMergeStacktraces(inUse(10, 20));
  const [table, tooltip] = await draw(nodesOf(flamegraph, 1), 3, 0.5);
  assert.match(
    table,
    /pages.Render 40 MiB 40 MiB cache.Put 16 MiB 56 MiB <b>größe<\/b> 4 MiB 4 MiB/,
  );
  assert.match(tooltip, /^pages.Render RAM Total: 40 MiB \(66.67%\) Self: 40 MiB/);
});

test("a diff", async () => {
  const { flamegraph } = await client.diff({ left: inUse(0, 10), right: inUse(10, 20) });
  const [table, tooltip] = await draw(nodesOf(flamegraph, 2), 2, 0.5);
  assert.match(table, /cache.Put 80% 93.3% 16.7% pages.Render 0% 66.7% new/);
  assert.match(tooltip, /^cache.Put .* Value 16 MiB 56 MiB 40 MiB/);
});
