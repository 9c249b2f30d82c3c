// Made-up releases of a service, stored through `import`.

import { goroutineProfile, heapProfile, MIB } from "./profiles.js";

export const MINUTE_MS = 60e3;

/** The start of the stories, which end within the last day. */
export const START_MS = Math.floor(Date.now() / MINUTE_MS - 20 * 60) * MINUTE_MS;

export const STEADY = { "main.main|main.serve|main.pool": 30 * MIB };

/**
 * @typedef {object} Run
 * @property {string} service
 * @property {string} release
 * @property {number} start in minutes after START_MS
 * @property {number} [minutes] with a snapshot in each
 * @property {number} [stepMs] the length of a minute, for a run that takes seconds
 * @property {string[]} [instances]
 * @property {(minute: number) => Record<string, number>} [stacks] besides the steady ones
 * @property {number} [churn] the MiB that each stack allocates and frees in a minute
 * @property {(minute: number) => Record<string, number>} [goroutines]
 * @property {{traffic: number, limit?: number}} [gauges] gives each snapshot a metrics page
 */

/**
 * That of a Go program with GOGC=100, whose RSS is twice its live heap and 24 MiB.
 * @param {number} live
 * @param {number} startMs
 * @param {number} minute
 * @param {NonNullable<Run["gauges"]>} gauges
 */
function metricsPage(live, startMs, minute, { traffic, limit }) {
  const values = {
    process_start_time_seconds: startMs / 1e3 - 1,
    process_resident_memory_bytes: 2 * live + 24 * MIB,
    go_gc_heap_live_bytes: live,
    go_gc_gogc_percent: 100,
    go_memstats_next_gc_bytes: 2 * live,
    go_memstats_heap_alloc_bytes: 1.5 * live,
    go_memstats_heap_inuse_bytes: 1.5 * live,
    go_memstats_heap_idle_bytes: 0.5 * live,
    go_memstats_heap_released_bytes: 0,
    go_memstats_stack_sys_bytes: 4 * MIB,
    go_memstats_mspan_sys_bytes: MIB,
    go_memstats_mcache_sys_bytes: MIB,
    go_memstats_gc_sys_bytes: 2 * MIB,
    go_memstats_other_sys_bytes: MIB,
    go_memstats_buck_hash_sys_bytes: MIB,
    go_memstats_sys_bytes: 2 * live + 10 * MIB,
    http_requests_total: 60 * minute * traffic,
    ...(limit ? { go_gc_gomemlimit_bytes: limit } : {}),
  };
  return Object.entries(values)
    .map(([name, value]) => `${name} ${value}\n`)
    .join("");
}

/**
 * Returns the directory that holds the files.
 * @param {import("./harness.js").Workspace} workspace
 * @param {Run} run
 */
export function importRun(workspace, run) {
  const { service, release, start, minutes = 40, instances = ["a", "b", "c"], gauges } = run;
  const directory = encodeURIComponent([service, release, start, instances[0]].join("-"));
  const startMs = START_MS + start * MINUTE_MS;
  for (const instance of instances) {
    for (let minute = 0; minute < minutes; minute++) {
      const stacks = { ...STEADY, ...run.stacks?.(minute) };
      const live = Object.values(stacks).reduce((a, b) => a + b);
      const path = `${directory}/${instance}/${minute}`;
      const timeMs = startMs + minute * (run.stepMs ?? MINUTE_MS);
      workspace.write(
        `${path}.pb`,
        heapProfile(stacks, { timeMs, churnBytes: minute * (run.churn ?? 1) * MIB }),
      );
      if (run.goroutines)
        workspace.write(`${path}.goroutine.pb`, goroutineProfile(run.goroutines(minute), timeMs));
      if (gauges) workspace.write(`${path}.metrics`, metricsPage(live, startMs, minute, gauges));
    }
  }
  workspace.run("import", directory, "--service", service, "--release", release);
  return directory;
}

/** @param {number} mebibytes */
export function cacheOf(mebibytes) {
  return () => ({ "main.main|main.cache|main.put": mebibytes * MIB });
}

/**
 * The second release of `api` holds 40 MiB more in main.put, whose source is under "source".
 * Returns the directories of both.
 * @param {import("./harness.js").Workspace} workspace
 * @param {Run["gauges"]} [gauges]
 */
export function importBadDeploy(workspace, gauges) {
  workspace.write("source/app.go", "package main\n\nvar kept = make([]byte, 4096) // <i>\n");
  return [10, 50].map((size, i) =>
    importRun(workspace, {
      service: "api",
      release: `v${i + 1}`,
      start: 40 * i,
      stacks: cacheOf(size),
      gauges,
    }),
  );
}
