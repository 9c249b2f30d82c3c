// A server with a known history, and Connect's own client for it.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FieldDescriptorProto_Type, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { Workspace } from "../browser/harness.js";
import { heapProfile, MIB } from "../browser/profiles.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const INUSE = "memory:inuse_space:bytes:space:bytes";
export const TOKEN = "sesame";
export const MINUTE_MS = 60e3;
export const START_MS = Date.UTC(2024, 0, 1);

function readDefinitions() {
  const module = {
    path: ".",
    includes: ["proto", "tests/grafana"],
    excludes: ["tests/grafana/node_modules"],
  };
  const config = JSON.stringify({ version: "v2", modules: [module] });
  const buf = join(ROOT, "tests/grafana/node_modules/.bin/buf");
  const image = execFileSync(buf, ["build", "--config", config, "--output", "-"], { cwd: ROOT });
  const definitions = fromBinary(FileDescriptorSetSchema, image);
  // The server reads a profile's strings as bytes. To its clients they are text.
  const fields = definitions.file.flatMap((file) => file.messageType).flatMap(({ field }) => field);
  for (const field of fields) {
    if (field.name === "string_table") field.type = FieldDescriptorProto_Type.STRING;
  }
  return createFileRegistry(definitions);
}

export const registry = readDefinitions();

/** Two replicas of `shop` run v1 for ten minutes, and then v2, which holds 20 MiB more. */
export async function startServer() {
  const workspace = new Workspace();
  const steady = { "main.main|cache.Put": 8 * MIB, "main.main|<b>größe</b>": 2 * MIB };
  for (let minute = 0; minute < 20; minute++) {
    const stacks =
      minute < 10 ? steady : { ...steady, "main.main|cache.Put|pages.Render": 20 * MIB };
    const timeMs = START_MS + (minute + 0.5) * MINUTE_MS;
    for (const instance of ["a", "b"]) {
      const path = `heaps/shop/v${minute < 10 ? 1 : 2}/${instance}/${minute}.pb`;
      workspace.write(path, heapProfile(stacks, { timeMs, churnBytes: minute * MIB }));
    }
  }
  workspace.run("import", "heaps", "--pattern", "{service}/{release}/{instance}/*");
  const url = await workspace.start("serve", "--token-file", workspace.write("token", TOKEN));
  return { workspace, url };
}

/** @param {string} token */
export function authorization(token) {
  return `Basic ${btoa(`grafana:${token}`)}`;
}

/**
 * @param {string} baseUrl
 * @param {boolean} useBinaryFormat
 * @returns {Record<string, (request: object) => Promise<any>>}
 */
export function connect(baseUrl, useBinaryFormat, token = TOKEN) {
  const transport = createConnectTransport({
    baseUrl,
    useBinaryFormat,
    httpVersion: "1.1",
    defaultTimeoutMs: 30e3,
    interceptors: [
      (next) => (request) => {
        request.header.set("Authorization", authorization(token));
        return next(request);
      },
    ],
  });
  const service = /** @type {any} */ (registry.getService("querier.v1.QuerierService"));
  return /** @type {any} */ (createClient(service, transport));
}

/**
 * The memory in use of `shop` between two minutes of its history.
 * @param {number} start
 * @param {number} end
 */
export function inUse(start, end) {
  return {
    profileTypeID: INUSE,
    labelSelector: '{service_name="shop"}',
    start: BigInt(START_MS + start * MINUTE_MS),
    end: BigInt(START_MS + end * MINUTE_MS),
  };
}

/**
 * @typedef {object} Node
 * @property {string} name
 * @property {number} level
 * @property {number[]} start for each side, as are the next two
 * @property {number[]} total
 * @property {number[]} self
 */

/**
 * The nodes of a flame graph, each before its children. As in Grafana, only their places say which
 * is whose child.
 * @param {{names: string[], levels: {values: (number | bigint)[]}[]}} graph
 * @param {number} sideCount
 */
export function nodesOf({ names, levels }, sideCount) {
  const sides = [...Array(sideCount).keys()];
  const width = 3 * sideCount + 1;
  /** @type {Node[]} */
  const nodes = levels.flatMap(({ values }, level) => {
    const ends = sides.map(() => 0);
    return [...Array(values.length / width).keys()].map((index) => {
      const own = values.slice(index * width, (index + 1) * width).map(Number);
      const start = sides.map((side) => ends[side] + own[3 * side]);
      const total = sides.map((side) => own[3 * side + 1]);
      sides.forEach((side) => (ends[side] = start[side] + total[side]));
      const self = sides.map((side) => own[3 * side + 2]);
      return { name: names[own[width - 1]], level, start, total, self };
    });
  });
  return nodes.sort((a, b) => sum(a.start) - sum(b.start) || a.level - b.level);
}

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((a, b) => a + b, 0);
}
