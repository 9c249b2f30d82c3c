// The one place that makes addresses of the page's views. A link names its releases, and never
// `current` or `previous`, so that it shows the same thing after the next deploy.

import { deathKey } from "../../report/web/postmortem_view.js";
import { readState, withChanges } from "../../report/web/state.js";
import { pick } from "./api.js";

/** @typedef {import("./api.js").Query} Query */

export const MEASURE = ["service", "kind", "metric"];
export const PAIR = ["base", "new"];

const ROWS = ["by", "all", "rows.sort", "rows.filter", "rows.count"];

/** @type {Record<string, string[] | undefined>} what each view takes over from the one before */
const INHERITED = {
  timeline: [...MEASURE, ...PAIR],
  scorecard: ["service", ...PAIR],
  compare: [...MEASURE, ...PAIR],
  profile: [...MEASURE, "side"],
  leaks: ["service", "side"],
  deaths: ["service"],
  snapshots: ["service", "kind"],
};

/** @type {Record<string, string | undefined>} the view that one is a row of */
export const PARENT_VIEWS = { function: "compare", "side-function": "profile" };

/** @type {Record<string, Query | undefined>} the profiles that each signal of a gate is about */
const SIGNAL_MEASURES = {
  alloc: { kind: "heap", metric: "alloc_space" },
  cpu: { kind: "cpu" },
  goroutines: { kind: "goroutine" },
  mutex: { kind: "mutex" },
  block: { kind: "block" },
};

/**
 * An address with nothing of the present view in it.
 * @param {string | null} view
 * @param {Query} [parameters]
 */
export function freshLink(view, parameters = {}) {
  return `#${withChanges(new URLSearchParams(), { view, ...parameters })}`;
}

/**
 * A table's choices outlive a visit to one of its rows.
 * @param {string} view
 * @param {Query} [parameters]
 */
export function link(view, parameters = {}) {
  const state = readState();
  const [from, to] = [state.get("view") ?? view, view].map((name) => PARENT_VIEWS[name] ?? name);
  const kept = [...(INHERITED[to] ?? []), ...(from === to ? ROWS : [])];
  return freshLink(view, { ...pick(state, kept), ...parameters });
}

/**
 * A release as a side, with the prefix wherever its name could be read as something else.
 * @param {string} name
 */
export function releaseSide(name) {
  const isPlain = /^[\w+-]+(\.[\w+-]+)*$/.test(name) && !/^(current|previous|latest)$/.test(name);
  return isPlain ? name : `release:${name}`;
}

/**
 * @param {string} base
 * @param {string} next
 */
function releasePair(base, next) {
  return { base: releaseSide(base), new: releaseSide(next) };
}

/** @param {Side} side */
function lastingSide({ lasting_selector: lasting, release, selector }) {
  return release && lasting === `release:${release}` ? releaseSide(release) : (lasting ?? selector);
}

/**
 * What the URL should say, now that the server has told what its sides resolved to.
 * @param {{side: Side} | {base: Side | null, new: Side | null}} report
 * @returns {Query}
 */
export function lastingSides(report) {
  if ("side" in report) return { side: lastingSide(report.side) };
  return report.base && report.new
    ? { base: lastingSide(report.base), new: lastingSide(report.new) }
    : {};
}

/**
 * A link that follows the URL.
 * @param {string} view
 * @param {Query} [parameters]
 */
export function liveLink(view, parameters) {
  return { href: () => link(view, parameters) };
}

/**
 * Where the names in a comparison lead.
 * @param {string} view
 * @param {Query} sides
 * @returns {import("../../report/web/parts.js").Links}
 */
export function comparisonLinks(view, sides) {
  return {
    ...historyLinks(),
    row: ({ name, stack_id: stack }) => liveLink("function", { function: name, stack }),
    function: (name) => liveLink("function", { function: name, by: null, picture: "source" }),
    swapped: link(view, {
      ...pick(readState(), ["function", "stack"]),
      base: sides.new,
      new: sides.base,
    }),
  };
}

/** @returns {import("../../report/web/parts.js").Links} */
export function historyLinks() {
  return {
    releases: (base, next) => link("compare", releasePair(base, next)),
    scorecard: (base, next) => link("scorecard", releasePair(base, next)),
    cause: (base, next, name) =>
      link("function", { ...releasePair(base, next), function: name, by: null, picture: "source" }),
  };
}

/**
 * The view that shows more of a signal, or the source of its cause.
 * @param {Query} pair with the service
 * @param {{name: string, cause: string | null}} signal
 * @param {string} [cause]
 */
export function signalLink(pair, signal, cause) {
  const { service } = pair;
  const measure = SIGNAL_MEASURES[signal.name] ?? { kind: "heap" };
  if (signal.name === "leak") return freshLink("leaks", { service, side: pair.new });
  if (signal.name === "drift") return freshLink("timeline", { service });
  if (cause)
    return freshLink("function", { ...pair, ...measure, function: cause, picture: "source" });
  // A signal that only a gauge gave may have no profiles.
  return signal.cause || measure.kind === "heap"
    ? freshLink("compare", { ...pair, ...measure })
    : undefined;
}

/**
 * A function that grows leads to its source. One that is listed beside the rows is from another
 * profile, which its unit tells; a gauge there has no file, and no source.
 * @param {LeaksDocument} leaks
 * @param {string[]} kinds that the service has
 * @returns {import("../../report/web/leaks_view.js").LeakLinks}
 */
export function leakLinks({ kind, metric, by }, kinds) {
  /** @type {(name: string, measure: Query) => string} */
  const source = (name, measure) =>
    link("side-function", { function: name, ...measure, picture: "source" });
  const goroutines = kinds.find((other) => other.startsWith("goroutine"));
  return {
    row: ({ name }) => (metric === "rss" ? undefined : source(name, { kind, by })),
    beside: ({ name, file, unit }) =>
      file
        ? source(name, { kind: unit === "count" ? goroutines : kind, metric: null, by })
        : undefined,
  };
}

/** @param {Death} death */
export function deathLink(death) {
  return freshLink("deaths", { service: death.service, death: deathKey(death) });
}

/**
 * The last profile of a process that died, or a function's source in that.
 * @param {Death} death
 * @param {string} kind
 * @param {string} [name]
 */
export function lastProfileLink({ service, snapshot, process, last_seen: lastSeen }, kind, name) {
  const isStored = kind === "heap" ? snapshot : process && lastSeen;
  const side = kind === "heap" ? `snap:${snapshot}` : `latest{process="${process}"}`;
  const detail = name ? { function: name, picture: "source" } : {};
  return isStored
    ? freshLink(name ? "side-function" : "profile", { service, kind, side, ...detail })
    : undefined;
}

/** @param {FleetService} service */
function lastDeploy({ service, previous, release }) {
  return { service, ...(previous ? releasePair(previous, release) : {}) };
}

/** @type {NonNullable<import("../../report/web/fleet_view.js").FleetLinks["trouble"]>} */
function troubleLink(entry, { kind }) {
  const { service, release } = entry;
  if (kind === "gate") return freshLink("scorecard", lastDeploy(entry));
  return kind === "leak"
    ? freshLink("leaks", { service, side: releaseSide(release) })
    : freshLink("deaths", { service });
}

/** @type {import("../../report/web/fleet_view.js").FleetLinks} */
export const FLEET_LINKS = {
  service: ({ service }) => freshLink("timeline", { service }),
  release: (entry) => freshLink("scorecard", lastDeploy(entry)),
  trouble: troubleLink,
  cause: (entry, trouble) =>
    trouble.signal
      ? signalLink(
          lastDeploy(entry),
          { ...trouble, name: trouble.signal },
          trouble.cause ?? undefined,
        )
      : troubleLink(entry, trouble),
};

/** @type {import("../../report/web/store_view.js").StoreLinks} */
export const STORE_LINKS = {
  service: (service) => freshLink("timeline", { service }),
  target: ({ service, instance, kind }) =>
    freshLink("snapshots", { service, kind, match: instance }),
  snapshot: ({ service, kind, id }) => freshLink("profile", { service, kind, side: `snap:${id}` }),
};
