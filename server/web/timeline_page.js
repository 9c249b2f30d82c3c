// A service through time: what regressed, its memory against the limit, and release by release.

import { html } from "../../report/web/dom.js";
import { formatCount, sentence } from "../../report/web/format.js";
import { historyHeadlines, releaseByRelease } from "../../report/web/history_view.js";
import { sideMemoryCharts } from "../../report/web/memory_chart.js";
import { card, emptyState, linkTo, muted, warningList } from "../../report/web/parts.js";
import { readState, watchParameters, writeState } from "../../report/web/state.js";
import { TimeChart, toSamples } from "../../report/web/time_chart.js";
import { deathLayer, deployLayer, restartLayer } from "../../report/web/time_layers.js";
import { ask, askIfAny, pick } from "./api.js";
import { findDeploys } from "./deploys.js";
import { deathLink, historyLinks, liveLink, MEASURE, PAIR } from "./links.js";
import { loader } from "./loader.js";
import { DropDown, MeasurePickers, pairPickers } from "./pickers.js";

/** @typedef {import("./app.js").Scope} Scope */
/** @typedef {Awaited<ReturnType<typeof loadTimeline>>} Timeline */

const HOUR_MS = 3600e3;
const USUAL_RELEASE_COUNT = 50;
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
 * A line for each process. It is a restart if its instance ran the same release just before.
 * @param {Snapshot[]} snapshots oldest first
 */
function toLines(snapshots) {
  /** @type {Map<number, import("../../report/web/time_chart.js").Line>} */
  const lines = new Map();
  /** @type {Map<string, string>} by instance */
  const lastReleases = new Map();
  const restarts = [];
  for (const { process, instance, release, time, total } of snapshots) {
    const sample = { time: Date.parse(time), value: total };
    if (!lines.has(process)) {
      lines.set(process, { label: instance, release, samples: [] });
      if (lastReleases.get(instance) === release) restarts.push(sample);
      lastReleases.set(instance, release);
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
 * Two drags choose two windows, of which the earlier is Before. A third starts again.
 * @param {number} fromMs
 * @param {number} toMs
 */
function chooseWindow(fromMs, toMs) {
  const chosen = chosenWindows(readState());
  const side = windowSide(fromMs, toMs);
  const isSecond = chosen.length === 1 && chosen[0].label === "Before";
  if (!isSecond) writeState({ base: side, new: null });
  else if (fromMs >= chosen[0].from) writeState({ new: side });
  else writeState({ base: side, new: readState().get("base") });
}

/**
 * @param {Scope} scope
 * @param {URLSearchParams} state
 */
async function loadTimeline({ kinds }, state) {
  const [service, kind] = [state.get("service"), state.get("kind") ?? kinds[0]];
  const { releases } = await ask("releases", { service });
  const startMs = rangeStartMs(releases, state.get("range"));
  const since = new Date(startMs).toISOString();
  const earlierCount = releases.filter((release) => Date.parse(release.last_seen) < startMs).length;
  const isWhole = startMs <= Date.parse(releases[0].first_seen);
  const [{ snapshots }, history, memory, postmortem, latest] = await Promise.all([
    ask("snapshots", { service, kind, since, step: thinningStep(releases, startMs) }),
    askIfAny("history", { ...pick(state, MEASURE), kind, since: isWhole ? null : since }),
    askIfAny("memory", { service, side: `${since}..`, top: "0" }),
    ask("postmortem", { service, since }),
    askIfAny("top", { service, kind, side: "latest", top: "1" }),
  ]);
  return {
    releases,
    earlierCount,
    snapshots,
    history: history?.services[0],
    warnings: history?.warnings ?? [],
    // Its side ends at the time of asking, which would make every answer a new one.
    memory: memory && {
      points: memory.points,
      processes: memory.processes,
      change: memory.change,
      notes: memory.notes,
    },
    postmortem,
    metrics: latest?.metrics,
  };
}

/**
 * Snapshots carry the total of one metric. Any other is drawn from the history, by release.
 * @param {Timeline} timeline
 * @returns {Pick<import("../../report/web/time_chart.js").Chart, "title" | "unit" | "lines" | "layers">}
 */
function profileChart({ snapshots, history }) {
  const { metric, unit } = history ?? snapshots[snapshots.length - 1];
  const own = snapshots.filter((snapshot) => snapshot.metric === metric && snapshot.unit === unit);
  if (own.length || !history) {
    const { lines, restarts } = toLines(own);
    return { title: `${metric} of each replica`, unit, lines, layers: [restartLayer(restarts)] };
  }
  const lines = history.releases
    .filter(({ points }) => points.length)
    .map(({ name, points }) => ({ label: name, samples: toSamples(points) }));
  return { title: `${metric} per process`, unit, lines };
}

/**
 * All share one axis of time, and windows can be dragged out on any.
 * @param {Timeline} timeline
 */
function charts(timeline) {
  const { snapshots, releases, history, memory, postmortem } = timeline;
  const { lines } = toLines(snapshots);
  const regressed = new Set(
    history?.releases.filter(({ verdict }) => verdict === "REGRESSED").map(({ name }) => name),
  );
  const deploys = deployLayer(
    findDeploys(lines, releases).map((deploy) => ({
      ...deploy,
      hasRegressed: !deploy.isRollback && regressed.has(deploy.release),
    })),
  );
  const marks = (/** @type {boolean} */ isOfRss) => [
    deploys,
    deathLayer(postmortem.deaths, deathLink, isOfRss),
  ];
  const shared = {
    times: lines.map(({ samples }) => samples.map(({ time }) => time)),
    onDrag: chooseWindow,
  };
  const profile = profileChart(timeline);
  const ofMemory = memory ? sideMemoryCharts(memory, { ...shared, layers: marks(true) }) : [];
  const ofProfile = new TimeChart({
    ...profile,
    ...shared,
    layers: [...(profile.layers ?? []), ...marks(false)],
  });
  for (const chart of [...ofMemory, ofProfile]) {
    watchParameters(chart.element, PAIR, (state) => chart.showWindows(chosenWindows(state)));
  }
  return [
    memory && html("h2", {}, "The parts of RSS, per process"),
    memory?.change && html("p", {}, sentence(memory.change)),
    ...ofMemory.map(({ element }) => element),
    ...(memory?.notes ?? []).map((note) => html("p", { class: "detail" }, note)),
    html("h2", {}, profile.title),
    ofProfile.element,
  ];
}

/** @param {Timeline} timeline */
function headlines({ history, warnings, postmortem, earlierCount }) {
  const deathCount = postmortem.deaths.length + postmortem.other.count;
  const lines = [
    ...(history?.releases.length ? historyHeadlines(history, historyLinks()) : []),
    deathCount > 0 &&
      html(
        "p",
        {},
        html(
          "a",
          { class: "label", href: deathLink(postmortem.deaths[0]) },
          formatCount(deathCount, "death"),
        ),
        " in this time",
        postmortem.other.count > 0 && `; the newest ${postmortem.deaths.length} are marked`,
      ),
    earlierCount > 0 && muted(`This leaves out ${formatCount(earlierCount, "earlier release")}.`),
    ...warningList(warnings),
  ];
  return lines.some(Boolean) && card("What happened", lines);
}

/** @param {Scope} scope */
function compareBar(scope) {
  const go = linkTo(liveLink("compare"), { class: "button primary" }, "Compare");
  const hint = html(
    "span",
    { class: "detail" },
    "Pick two releases, or drag out two windows on a chart.",
  );
  return html("div", { class: "toolbar inset" }, pairPickers(scope), go, hint);
}

/** @param {Scope} scope */
export function timelinePage(scope) {
  const range = new DropDown("range", "Show").offer(RANGES);
  const measure = new MeasurePickers(scope.kinds);
  const page = loader({
    names: [...MEASURE, "range"],
    load: (state) => loadTimeline(scope, state),
    draw(timeline) {
      const { history, metrics, releases } = timeline;
      if (history) measure.show({ ...history, metrics });
      if (!timeline.snapshots.length)
        return emptyState("No snapshots in this time", "Choose a longer range, or another kind.");
      return [
        headlines(timeline),
        html(
          "section",
          { class: "card", "aria-label": "Timeline" },
          charts(timeline),
          compareBar({ ...scope, releases }),
        ),
        history && card("Releases", releaseByRelease(history, historyLinks())),
      ];
    },
  });
  return [
    html("div", { class: "toolbar" }, measure.kind.element, measure.metric.element, range.element),
    page,
  ];
}
