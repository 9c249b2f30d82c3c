// The main path, from the fleet to a line of code, in Firefox and behind nginx.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { after, test } from "node:test";
import { launch } from "puppeteer-core";
import {
  follow,
  launchBrowser,
  needsProgram,
  pathOf,
  regionText,
  untilListening,
  withPage,
  Workspace,
} from "./harness.js";
import { importBadDeploy } from "./releases.js";

const workspace = new Workspace();
after(() => workspace.remove());
const [oldFiles] = importBadDeploy(workspace, { traffic: 50 });

const CULPRIT = /\+40\.0 MiB\s+3\s+var kept/;

test("in Firefox", needsProgram("firefox-esr"), async (context) => {
  const url = await workspace.start("serve", "--source-path", "source");
  const firefox = await launch({
    browser: "firefox",
    executablePath: pathOf("firefox-esr"),
    timeout: 180e3,
  });
  context.after(() => firefox.close());
  const page = await firefox.newPage();
  /** @type {unknown[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.setDefaultTimeout(120e3);
  /** @param {string} selector */
  const textOf = async (selector) =>
    (await (
      await page.waitForSelector(selector)
    )?.evaluate((element) => /** @type {HTMLElement} */ (element).innerText)) ?? "";

  await page.goto(url);
  await page.locator(".trouble a").click();
  await page.locator(".answer a").click();
  assert.match(await textOf(".sampled"), CULPRIT);
  await page.locator("button::-p-text(Flame graph)").click();
  await page.locator("[data-rows] canvas").click({ offset: { x: 100, y: 50 } });
  await page.waitForFunction(() => location.hash.includes("zoom="));
  assert.match(await textOf("[aria-label=Frame]"), /^main\.cache/);
  await page.locator("a::-p-text(Timeline)").click();
  await page.waitForSelector(".area.part-live");
  assert.match(await textOf(".culprit"), /v2 regressed against v1/);
  assert.deepEqual(faults, []);
});

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (probe.address());
  await once(probe.close(), "close");
  return port;
}

/**
 * Returns the port of an nginx with the `location` block of docs/server.md.
 * @param {string} upstream
 */
async function startNginx(upstream) {
  const { directory } = workspace;
  const port = await freePort();
  const certificate = ["-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"];
  execFileSync("openssl", ["req", ...certificate, "-keyout", "key.pem", "-out", "cert.pem"], {
    cwd: directory,
    stdio: "pipe",
  });
  const manual = readFileSync(new URL("../../docs/server.md", import.meta.url), "utf8");
  const location = /```nginx\n([^`]*)```/
    .exec(manual)?.[1]
    .replace("http://127.0.0.1:4040", upstream);
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${name};`,
  );
  const settings = `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${scratch.join(" ")}
      server { listen 127.0.0.1:${port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; ${location} }
    }`;
  workspace.spawn("nginx", [
    "-p",
    directory,
    "-e",
    "stderr",
    "-c",
    workspace.write("nginx.conf", settings),
  ]);
  await untilListening(port);
  return port;
}

test("behind nginx, with TLS, a path prefix and tokens", needsProgram("nginx"), async (context) => {
  const tokens = [
    "--token-file",
    workspace.write("read", "correct-horse"),
    "--write-token-file",
    workspace.write("write", "battery-staple"),
  ];
  const direct = await workspace.start(
    "serve",
    "--source-path",
    "source",
    "--path-prefix",
    "/profiles",
    "--allow-host",
    "localhost",
    ...tokens,
  );
  const port = await startNginx(new URL(direct).origin);
  const browser = await launchBrowser();
  context.after(() => browser.close());
  await withPage(
    browser,
    `https://localhost:${port}/profiles`,
    async (page) => {
      await follow(page, "failed");
      await follow(page, "main.put");
      await page.reload();
      assert.match(await page.locator(".sampled").innerText(), CULPRIT);
      await follow(page, "Scorecard");
      await page.getByRole("button", { name: "Accept this release" }).click();
      await page.getByLabel("Reason").fill("meant");
      await page.getByLabel("Write token").fill("battery-staple");
      await page.keyboard.press("Enter");
      await page.getByText("Accepted meant").waitFor();
      await follow(page, "Open");
      await page
        .locator("input[type=file]")
        .setInputFiles(`${workspace.directory}/${oldFiles}/a/0.pb`);
      assert.match(await regionText(page, "Summary"), /40\.0 MiB/);
    },
    { ignoreHTTPSErrors: true, httpCredentials: { username: "anyone", password: "correct-horse" } },
  );
});
