// A service through time: a line for each process, and then release by release.

import { html } from "../../report/web/dom.js";
import { serviceHistory } from "../../report/web/history_view.js";
import { card, emptyState } from "../../report/web/parts.js";
import { readState, watchParameters, writeState } from "../../report/web/state.js";
import { TimeChart } from "../../report/web/time_chart.js";
import { ask, pick } from "./api.js";
import { link, MEASURE, PAIR, releasesLink } from "./links.js";
import { loader } from "./loader.js";
import { DropDown, kindPicker } from "./pickers.js";
import { pairPickers } from "./report_pages.js";

/** @typedef {import("./app.js").Scope} Scope */

const HOUR_MS = 3600e3;
const USUAL_RELEASE_COUNT = 8;
const POINTS_ACROSS = 400;
const MAX_POINTS = 20000;

/** @type {import("../../report/web/controls.js").Choice[]} */
const RANGES = [
  ["releases", `Last ${USUAL_RELEASE_COUNT} releases`],
  ["1", "Last hour of data"],
  ["6", "Last 6 hours"],
  ["24", "Last day"],
  ["168", "Last week"],
  ["720", "Last 30 days"],
  ["all", "Everything"],
];

/**
 * Hours count back from the newest data, so that a store which is no longer fed shows something.
 * @param {Release[]} releases
 * @param {string | null} range
 */
function rangeStartMs(releases, range) {
  const hours = Number(range);
  if (hours > 0) {
    return (
      releases.reduce((last, release) => Math.max(last, Date.parse(release.last_seen)), 0) -
      hours * HOUR_MS
    );
  }
  const shown = range === "all" ? releases : releases.slice(-USUAL_RELEASE_COUNT);
  return Date.parse(shown[0].first_seen);
}

/**
 * How far to thin the snapshots: to what the chart's width can show, and further for a large fleet.
 * @param {Release[]} releases
 * @param {number} startMs
 */
function thinningStep(releases, startMs) {
  let [coveredMs, processMs, reachedMs] = [0, 0, startMs];
  for (const release of releases) {
    const [first, last] = [Date.parse(release.first_seen), Date.parse(release.last_seen)];
    coveredMs += Math.max(last - Math.max(first, reachedMs), 0);
    processMs += Math.max(last - Math.max(first, startMs), 0) * release.processes;
    reachedMs = Math.max(reachedMs, last);
  }
  const stepMs = Math.floor(Math.max(coveredMs / POINTS_ACROSS, processMs / MAX_POINTS));
  return stepMs ? `${stepMs}ms` : null;
}

/**
 * A line for each process. It is a restart if its instance had a process before.
 * @param {Snapshot[]} snapshots oldest first
 */
function toLines(snapshots) {
  /** @type {Map<number, import("../../report/web/time_chart.js").Line>} */
  const lines = new Map();
  const instances = new Set();
  const restarts = [];
  for (const { process, instance, release, time, total } of snapshots) {
    const sample = { time: Date.parse(time), value: total };
    if (!lines.has(process)) {
      lines.set(process, { label: instance, release, samples: [] });
      if (instances.has(instance)) restarts.push(sample);
      instances.add(instance);
    }
    lines.get(process)?.samples.push(sample);
  }
  return { lines: [...lines.values()], restarts };
}

/**
 * In whole seconds, rounded outwards so that the snapshots at its ends are in it.
 * @param {number} fromMs
 * @param {number} toMs
 */
function windowSide(fromMs, toMs) {
  return [Math.floor(fromMs / 1e3), Math.floor(toMs / 1e3) + 1]
    .map((seconds) => new Date(seconds * 1e3).toISOString().slice(0, 19))
    .join("..");
}

/** @param {URLSearchParams} state */
function chosenWindows(state) {
  return PAIR.flatMap((name) => {
    const [from, to] = (state.get(name) ?? "").split("..").map((time) => Date.parse(`${time}Z`));
    return from <= to ? [{ label: name === "base" ? "Before" : "After", from, to }] : [];
  });
}

/**
 * The first drag chooses Before, the second After, and the third starts again.
 * @param {number} fromMs
 * @param {number} toMs
 */
function chooseWindow(fromMs, toMs) {
  const chosen = chosenWindows(readState());
  const side = windowSide(fromMs, toMs);
  const isSecond = chosen.length === 1 && chosen[0].label === "Before";
  writeState(isSecond ? { new: side } : { base: side, new: null });
}

/**
 * @param {Scope} scope
 * @param {URLSearchParams} state
 * @param {AbortSignal} signal
 */
async function loadChart({ releases, kinds }, state, signal) {
  const startMs = rangeStartMs(releases, state.get("range"));
  const query = {
    service: state.get("service"),
    kind: state.get("kind") ?? kinds[0],
    since: new Date(startMs).toISOString(),
    step: thinningStep(releases, startMs),
  };
  const { snapshots } = await ask("snapshots", query, signal);
  const newest = snapshots.at(-1);
  if (!newest)
    return emptyState("No snapshots in this time", "Choose a longer range, or another kind.");

  const title = `${newest.metric} of each replica`;
  const chart = new TimeChart({
    title,
    unit: newest.unit,
    ...toLines(snapshots.filter(({ metric }) => metric === newest.metric)),
    releases: releases
      .filter((release) => Date.parse(release.last_seen) >= startMs)
      .map((release) => ({ label: release.name, time: Date.parse(release.first_seen) })),
    onDrag: chooseWindow,
  });
  watchParameters(chart.element, PAIR, (now) => chart.showWindows(chosenWindows(now)));
  return [html("h2", {}, title), chart.element];
}

/** @param {Scope} scope */
function compareBar(scope) {
  const go = html("a", { class: "button primary" }, "Compare");
  const hint = html(
    "span",
    { class: "detail" },
    "Pick two releases, or drag out two windows on the chart.",
  );
  watchParameters(go, [...MEASURE, ...PAIR], () => (go.href = link("compare", {}, PAIR)));
  return html("div", { class: "toolbar inset" }, pairPickers(scope), go, hint);
}

/** @param {Scope} scope */
export function timelinePage(scope) {
  const range = new DropDown("range", "Show").offer(RANGES);
  const chart = loader(["kind", "range"], (state, signal) => loadChart(scope, state, signal));
  const history = loader([...MEASURE, "range"], async (state, signal) => {
    const since = new Date(rangeStartMs(scope.releases, state.get("range"))).toISOString();
    const { services } = await ask("history", { ...pick(state, MEASURE), since }, signal);
    return services.flatMap((service) => serviceHistory(service, { releases: releasesLink }));
  });
  return [
    html("div", { class: "toolbar" }, kindPicker(scope.kinds).element, range.element),
    html("section", { class: "card", "aria-label": "Timeline" }, chart, compareBar(scope)),
    card("Releases", history),
  ];
}
