// The querier service through Connect's own client, in both of its encodings.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { toBinary } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { heapProfile, MIB } from "../browser/profiles.js";
import {
  authorization,
  connect,
  INUSE,
  inUse,
  MINUTE_MS,
  nodesOf,
  registry,
  ROOT,
  START_MS,
  startServer,
  TOKEN,
} from "./client.js";

const { workspace, url } = await startServer();
after(() => workspace.remove());

/** @typedef {{labels: {name: string, value: string}[], points: {value: number}[]}} Series */

/** @param {Series} series */
const labelsOf = ({ labels }) => labels.map(({ name, value }) => `${name}=${value}`).join();

/** @type {(graph: any, sideCount: number) => string[]} */
const outline = (graph, sideCount) =>
  nodesOf(graph, sideCount).map(
    ({ level, name, total }) => `${level} ${name} ${total.map((bytes) => bytes / MIB)}`,
  );

const DIFF = [
  "0 total 20,60",
  "1 main.main 20,60",
  "2 <b>größe</b> 4,4",
  "2 cache.Put 16,56",
  "3 pages.Render 0,40",
];

for (const encoding of ["protobuf", "JSON"]) {
  const client = connect(url, encoding === "protobuf");

  describe(`lists in ${encoding}`, () => {
    test("the health check asks about 1970, and gets an empty list", async () => {
      assert.deepEqual((await client.profileTypes({ start: 1000n, end: 4000n })).profileTypes, []);
    });

    test("types, labels, their values and their sets", async () => {
      const { profileTypes } = await client.profileTypes({});
      const { ID, name, sampleType, sampleUnit, periodType, periodUnit } = profileTypes[3];
      assert.equal(profileTypes.length, 4);
      assert.deepEqual(
        [ID, [name, sampleType, sampleUnit, periodType, periodUnit].join(":")],
        [INUSE, INUSE],
      );
      const matchers = [`{__profile_type__="${INUSE}"}`];
      const { names } = await client.labelNames({ matchers });
      assert.deepEqual(names.slice(-3), ["instance", "release", "service_name"]);
      const { start, end } = inUse(12, 20);
      assert.deepEqual(
        (await client.labelValues({ name: "release", matchers, start, end })).names,
        ["v2"],
      );
      const { labelsSet } = await client.series({
        matchers,
        labelNames: ["service_name", "__profile_type__"],
      });
      assert.deepEqual(labelsSet.map(labelsOf), [`__profile_type__=${INUSE},service_name=shop`]);
    });

    test("the span of the data", async () => {
      const stats = await client.getProfileStats({});
      assert.deepEqual(
        [stats.dataIngested, stats.oldestProfileTime, stats.newestProfileTime],
        [true, inUse(0.5, 19.5).start, inUse(0.5, 19.5).end],
      );
    });

    test("errors keep their code and message", async () => {
      await assert.rejects(connect(url, encoding === "protobuf", "wrong").profileTypes({}), {
        code: Code.Unauthenticated,
      });
      await assert.rejects(client.selectHeatmap({}), { code: Code.Unimplemented });
      await assert.rejects(client.selectMergeStacktraces({ ...inUse(0, 1), spanSelector: ["1"] }), {
        code: Code.Unimplemented,
      });
      await assert.rejects(client.labelNames({ matchers: ["{a="] }), {
        code: Code.InvalidArgument,
        message: /brace is not closed/,
      });
    });
  });

  describe(`values in ${encoding}`, () => {
    test("a chart by release", async () => {
      const { series } = await client.selectSeries({
        ...inUse(5, 20),
        step: 300,
        groupBy: ["release"],
      });
      assert.deepEqual(
        series.map((/** @type {Series} */ one) => [
          labelsOf(one),
          ...one.points.map(({ value }) => value / MIB),
        ]),
        [
          ["release=v1", 20, 20],
          ["release=v2", 60, 60],
        ],
      );
      assert.equal(series[1].points[0].timestamp, inUse(15, 15).start);
    });

    test("a flame graph, or none", async () => {
      const { flamegraph } = await client.selectMergeStacktraces(inUse(0, 20));
      assert.deepEqual(outline(flamegraph, 1), [
        "0 total 40",
        "1 main.main 40",
        "2 <b>größe</b> 4",
        "2 cache.Put 36",
        "3 pages.Render 20",
      ]);
      assert.equal((await client.selectMergeStacktraces(inUse(30, 40))).flamegraph, undefined);
    });

    test("a diff", async () => {
      const { flamegraph } = await client.diff({ left: inUse(0, 10), right: inUse(10, 20) });
      assert.deepEqual(outline(flamegraph, 2), DIFF);
      assert.deepEqual(
        [flamegraph.leftTicks, flamegraph.rightTicks, flamegraph.total].map(Number),
        [20 * MIB, 60 * MIB, 80 * MIB],
      );
    });

    test("a pprof profile that reads back", async () => {
      const schema = /** @type {any} */ (registry.getMessage("pprof.Profile"));
      const profile = await client.selectMergeProfile(inUse(10, 20));
      const { pprof } = await client.selectMergeStacktraces({ ...inUse(10, 20), format: 4 });
      assert.deepEqual(pprof.profile, profile);
      const path = workspace.write("merged.pb", Buffer.from(toBinary(schema, profile)));
      const top = JSON.parse(workspace.run("top", path, "--format", "json"));
      assert.deepEqual(
        [top.total, top.rows[0].name, top.rows[0].line],
        [60 * MIB, "pages.Render", 3],
      );
    });
  });
}

/** @type {(path: string, body?: object) => Promise<Response>} */
const ask = (path, body) =>
  fetch(url + path, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
    headers: { Authorization: authorization(TOKEN), "Content-Type": "application/json" },
  });

test("a profile in JSON, as Drilldown asks for it, and cut for Go's optimizer", async () => {
  const request = {
    profile_typeID: INUSE,
    label_selector: "{}",
    start: START_MS,
    end: `${inUse(0, 10).end}`,
  };
  const response = await ask("querier.v1.QuerierService/SelectMergeProfile", {
    ...request,
    stack_trace_selector: { go_pgo: { keep_locations: 1, aggregate_callees: true } },
  });
  const { sample, location, function: functions, stringTable } = await response.json();
  /** @type {(items: any[], id: string) => any} */
  const find = (items, id) => items.find((item) => item.id === id);
  const rows = sample.map((/** @type {any} */ { locationId, value }) => {
    const { functionId, line } = find(location, locationId[0]).line[0];
    return [
      locationId.length,
      stringTable[find(functions, functionId).name],
      line,
      value[0] / MIB,
    ].join(" ");
  });
  assert.deepEqual(rows.sort(), ["1 <b>größe</b> 0 4", "1 cache.Put 0 16"]);
});

test("render-diff", async () => {
  const parameters = new URLSearchParams({
    leftQuery: `${INUSE}{release="v1"}`,
    leftFrom: `${START_MS}`,
    leftUntil: `${START_MS + 10 * MINUTE_MS}`,
    rightQuery: `${INUSE}{release="v2"}`,
    rightFrom: `${START_MS / 1000 + 600}`,
    rightUntil: "2024-01-01T00:20",
  });
  const path = `pyroscope/render-diff?${parameters}`;
  const { flamebearer, metadata, leftTicks, rightTicks } = await (await ask(path)).json();
  const levels = flamebearer.levels.map((/** @type {number[]} */ values) => ({ values }));
  assert.deepEqual(outline({ ...flamebearer, levels }, 2), DIFF);
  assert.deepEqual(
    [metadata.format, metadata.units, leftTicks, rightTicks],
    ["double", "bytes", 20 * MIB, 60 * MIB],
  );
  assert.equal((await fetch(url + path)).status, 401);
});

test("every query of the dashboard is answered", async () => {
  const read = (/** @type {string} */ name) =>
    readFileSync(join(ROOT, "deploy/grafana", name), "utf8");
  const { panels, templating } = JSON.parse(read("dashboard.json"));
  const client = connect(url, true);
  workspace.write(
    "more/goroutines",
    "goroutine profile: total 2\n2 @ 0x11\n#\t0x10\tmain.a+0x1\ta.go:1\n\n",
  );
  workspace.write("more/cpu", "shop 1 1.0: 1000 cpu-clock:\n\t11 work (/bin/shop)\n\n");
  for (const name of ["goroutines", "cpu"]) {
    workspace.run("import", `more/${name}`, "--service", "shop", "--time", "2024-01-01T00:05");
  }
  const { labelName, profileTypeId } = templating.list[0].query;
  const { names } = await client.labelValues({ name: labelName, matchers: [`${profileTypeId}{}`] });
  assert.deepEqual(names, ["shop"]);
  for (const { title, targets, datasource } of panels) {
    assert.match(
      read("datasource.yaml"),
      new RegExp(`uid: ${datasource.uid}\n +type: ${datasource.type}\n`),
    );
    const [target] = targets;
    const request = {
      ...inUse(0, 20),
      profileTypeID: target.profileTypeId,
      labelSelector: target.labelSelector.replace("$service", names[0]),
    };
    const value =
      target.queryType === "metrics"
        ? (await client.selectSeries({ ...request, step: 60, groupBy: target.groupBy })).series[0]
            ?.points[0].value
        : (await client.selectMergeStacktraces(request)).flamegraph?.total;
    assert.ok(value > 0, title);
  }
});

test("a name that is not UTF-8 does not spoil the answer", async () => {
  const profile = heapProfile({ "bad~": MIB }, { timeMs: START_MS + 100 * MINUTE_MS });
  profile[profile.lastIndexOf("bad~") + 3] = 0xff;
  workspace.run("import", workspace.write("odd.pb", profile), "--service", "shop");
  const { flamegraph } = await connect(url, true).selectMergeStacktraces(inUse(99, 101));
  assert.deepEqual(flamegraph.names, ["total", "bad\\xff"]);
});

test("queries obey the limits and the budget, and the push token reads nothing", async () => {
  const stacks = Array.from({ length: 30000 }, (_, i) => `f${i};a;b;c;d;e;f;g;h;i 1\n`);
  const path = workspace.write("wide.folded", stacks.join(""));
  workspace.run("import", path, "--service", "wide", "--time", "2024-01-01T00:05");
  const tight = await workspace.start(
    "serve",
    "--query-memory=16MiB",
    `--token-file=${workspace.write("token", TOKEN)}`,
    `--push-token-file=${workspace.write("push-token", "only-for-pushes")}`,
  );
  const client = connect(tight, true);
  const wide = {
    ...inUse(0, 20),
    profileTypeID: "process_cpu:samples:count:cpu:nanoseconds",
    labelSelector: '{service_name="wide"}',
  };
  await assert.rejects(client.selectMergeStacktraces(wide), { message: /--query-memory/ });
  const { flamegraph } = await client.selectMergeStacktraces(inUse(10, 20));
  assert.equal(Number(flamegraph.total), 60 * MIB);
  await assert.rejects(client.labelValues({ name: "x".repeat(300e3) }), { message: /256 KiB/ });
  await assert.rejects(connect(tight, true, "only-for-pushes").profileTypes({}), {
    message: /token/,
  });
});
