// Runs the built program and the system's Chromium for the tests and the benchmark.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const PROGRAM = resolve(
  process.env.PPROF_DIFF ?? fileURLToPath(new URL("../../build/pprof-diff", import.meta.url)),
);

const ROW_HEIGHT = 20;
const WAIT_MS = Number(process.env.WAIT_MS ?? 60e3);

/** @param {string} program */
export function pathOf(program) {
  return execFileSync("sh", ["-c", 'command -v "$0"', program]).toString().trim();
}

/**
 * Waits until something is true of a server.
 * @param {() => Promise<unknown>} check
 */
export async function until(check) {
  const deadlineMs = Date.now() + WAIT_MS;
  while (!(await check())) {
    assert.ok(Date.now() < deadlineMs, `never true: ${check}`);
    await new Promise((done) => setTimeout(done, 100));
  }
}

/** @param {number} port of loopback */
export function untilListening(port) {
  return until(() => {
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(
      () => socket.destroy(),
      () => false,
    );
  });
}

export function launchBrowser() {
  const executablePath = process.env.CHROMIUM ?? pathOf("chromium");
  return chromium.launch({
    executablePath,
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/**
 * The options of a test that is skipped without a program. Under CI=true it runs, and so fails.
 * @param {string} program
 */
export function needsProgram(program) {
  const isMissing = spawnSync("sh", ["-c", 'command -v "$0"', program]).status !== 0;
  return { skip: isMissing && process.env.CI !== "true" && `skipped: this test needs ${program}` };
}

/** A scratch directory with a store of its own, and the servers that run in it. */
export class Workspace {
  directory = mkdtempSync(join(tmpdir(), "pprof-diff-browser-"));
  #options = {
    cwd: this.directory,
    env: { ...process.env, PPROF_DIFF_DB: join(this.directory, "history.db") },
  };
  /** @type {import("node:child_process").ChildProcess[]} */
  #servers = [];

  /**
   * @param {string} name
   * @param {string | Buffer} content
   */
  write(name, content) {
    const path = join(this.directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** @param {string[]} args */
  run(...args) {
    return execFileSync(PROGRAM, args, {
      ...this.#options,
      stdio: "pipe",
      maxBuffer: Infinity,
    }).toString();
  }

  /**
   * Writes a command's HTML report, and returns its URL.
   * @param {string} name
   * @param {string[]} args
   */
  report(name, ...args) {
    const { status, stderr } = spawnSync(PROGRAM, [...args, "-o", name], this.#options);
    assert.ok(status !== null && status !== 2, String(stderr)); // 1 and 3 are a gate's answers
    return pathToFileURL(join(this.directory, name)).href;
  }

  /**
   * Starts a program that runs until stopServers().
   * @param {string} program
   * @param {string[]} args
   */
  spawn(program, args) {
    const server = spawn(program, args, this.#options);
    this.#servers.push(server);
    return server;
  }

  /**
   * Starts a target with a heap endpoint. It cannot answer during run().
   * @param {() => Buffer} profile
   */
  async serveProfiles(profile) {
    const server = createServer((request, response) => {
      if (request.url?.startsWith("/debug/pprof/heap")) response.end(profile());
      else response.writeHead(404).end();
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
    return { address: `127.0.0.1:${port}`, stop: () => server.close().closeAllConnections() };
  }

  /**
   * Starts `serve` or `view` on a free port of loopback, and returns its URL.
   * @param {string[]} args
   * @returns {Promise<string>}
   */
  start(...args) {
    const server = this.spawn(PROGRAM, [...args, "--listen", "127.0.0.1:0"]);
    return new Promise((found, failed) => {
      let output = "";
      for (const stream of [server.stdout, server.stderr]) {
        stream.on("data", (chunk) => {
          const url = /(http:\/\/127\.0\.0\.1:\d+\/\S*)\s/.exec((output += chunk));
          if (url) found(url[1]);
        });
      }
      server.on("exit", () => failed(new Error(`the server ended: ${output}`)));
    });
  }

  get newestPid() {
    return this.#servers.at(-1)?.pid;
  }

  async stopServers() {
    for (const server of this.#servers.splice(0)) {
      if (server.kill()) await once(server, "exit");
    }
  }

  async remove() {
    await this.stopServers();
    rmSync(this.directory, { recursive: true });
  }
}

/**
 * Runs `use` on a fresh page. Anything in the console fails the test, such as a breach of the
 * Content-Security-Policy, and so does a request to another origin.
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 * @param {(page: Page) => Promise<void>} use
 * @param {import("playwright-core").BrowserContextOptions & {allowed?: RegExp}} [options]
 */
export async function withPage(browser, url, use, { allowed, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.setDefaultTimeout(WAIT_MS);
  page.on("console", (entry) => allowed?.test(entry.text()) || faults.push(entry.text()));
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url());
  });
  try {
    await page.goto(url);
    await use(page);
  } finally {
    await context.close();
    assert.deepEqual(faults, []);
  }
}

/**
 * Moves the pointer to a place in the flame graph, and returns the tooltip's words there, if any.
 * @param {Page} page
 * @param {number} row 0 is the root's
 * @param {number} share of the width, from the left
 */
export async function pointAtFrame(page, row, share) {
  const canvas = page.locator(".flame-canvas[data-rows] canvas");
  await canvas.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const box = await canvas.boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + share * box.width, box.y + (row + 0.5) * ROW_HEIGHT);
  return tooltipText(page);
}

/** @param {Page} page */
export async function tooltipText(page) {
  const tooltip = page.locator(".tooltip");
  return (await tooltip.isVisible()) ? (await tooltip.innerText()).replace(/\s+/g, " ") : "";
}

/**
 * The hue that is painted at a place in the flame graph, just under a frame's top edge.
 * @param {Page} page
 * @param {number} row
 * @param {number} share
 */
export async function hueOfFrame(page, row, share) {
  const [red, , blue] = await page.locator(".flame-canvas[data-rows] canvas").evaluate(
    (/** @type {HTMLCanvasElement} */ canvas, [across, y]) => {
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy?.drawImage(canvas, -Math.round(across * canvas.width), -y);
      return [...(copy?.getImageData(0, 0, 1, 1).data ?? [])];
    },
    [share, row * ROW_HEIGHT + 2],
  );
  return red - blue > 20 ? "red" : blue - red > 20 ? "blue" : "grey";
}

/**
 * Waits until nothing on the page is loading.
 * @param {Page} page
 */
export async function settled(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  await page.locator("main > *").first().waitFor();
  await page.locator("[aria-busy]").first().waitFor({ state: "detached" });
}

/**
 * @param {Page} page
 * @param {string | RegExp} name of a link
 */
export async function follow(page, name) {
  await page.getByRole("link", { name }).first().click();
  await settled(page);
}

/**
 * @param {Page} page
 * @param {string} name of a card
 */
export function regionText(page, name) {
  return page.getByRole("region", { name, exact: true }).innerText();
}

/** @param {Page} page */
export function focusedText(page) {
  return page.evaluate(() =>
    document.activeElement === document.body ? "" : (document.activeElement?.textContent ?? ""),
  );
}

/**
 * Zooms to a place in the flame graph.
 * @param {Page} page
 * @param {number} row
 * @param {number} share
 */
export async function clickFrame(page, row, share) {
  await pointAtFrame(page, row, share);
  await page.mouse.down();
  await page.mouse.up();
}
