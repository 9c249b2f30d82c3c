// The pages that show one report each, under the controls that choose it.

import { checkBox, textField } from "../../report/web/controls.js";
import { diffView } from "../../report/web/diff_view.js";
import { html } from "../../report/web/dom.js";
import { gateView } from "../../report/web/gate_view.js";
import { leaksView } from "../../report/web/leaks_view.js";
import { emptyState, linkTo } from "../../report/web/parts.js";
import { deathKey, postmortemView } from "../../report/web/postmortem_view.js";
import { readState } from "../../report/web/state.js";
import { topView } from "../../report/web/top_view.js";
import { apiUrl, ask, pick } from "./api.js";
import {
  comparisonLinks,
  lastingSides,
  lastProfileLink,
  leakLinks,
  link,
  liveLink,
  MEASURE,
  PAIR,
  signalLink,
} from "./links.js";
import { loader } from "./loader.js";
import { MeasurePickers, oneSidePicker, pairPickers } from "./pickers.js";
import { pictureTabs } from "./picture_tabs.js";
import {
  chosenBase,
  downloads,
  functionOfRow,
  pairQuery,
  pinSides,
  sideQuery,
} from "./subjects.js";
import { acceptanceButtons } from "./writes.js";

/** @typedef {import("./app.js").Scope} Scope */

const ROWS_PER_SECTION = "200";

/** The others add up what happened, so they cannot leak. */
const LEAKING_KINDS = /^(heap|goroutine)/;
const LEAKING_METRICS = /^(inuse_|goroutine)/;

/** @param {URLSearchParams} state */
function rowChoices(state) {
  return { ...pick(state, ["by", "all"]), top: ROWS_PER_SECTION };
}

/**
 * A page's URL names its releases, so this is the way back to whatever is newest.
 * @param {Scope} scope
 * @param {string} view
 */
function latestDeployLink({ releases }, view) {
  return (
    releases.length > 1 && linkTo(liveLink(view, { base: null, new: null }), {}, "Latest deploy")
  );
}

function oneRelease() {
  const timeline = html("a", { href: link("timeline") }, "the timeline");
  return emptyState(
    "One release so far",
    "To compare two windows of time, drag them out on ",
    timeline,
    ".",
  );
}

/** @param {Scope} scope */
export function comparePage(scope) {
  const measure = new MeasurePickers(scope.kinds);
  const pin = pinSides(scope);
  const report = loader({
    names: [...MEASURE, ...PAIR, "by", "all"],
    async load(state) {
      const hasChoice = scope.releases.length !== 1 || state.has("base");
      if (!hasChoice && (await ask("releases", pick(state, ["service"]))).releases.length === 1)
        return null;
      return ask("diff", { ...pairQuery(scope, state), ...rowChoices(state), stacks: "true" });
    },
    pin: (diff) => (diff && pin?.(diff)) ?? {},
    draw(diff, state) {
      if (!diff) return oneRelease();
      measure.show(diff);
      const query = pairQuery(scope, state);
      const firstFunction = diff.causes?.[0]?.name ?? functionOfRow(diff.rows[0]?.name, diff.by);
      const pictures = pictureTabs({
        info: scope.info,
        route: "diff",
        query,
        report: diff,
        through: null,
        firstFunction,
      });
      return [
        diffView(diff, comparisonLinks("compare", query), pictures),
        downloads("diff", { ...query, ...rowChoices(state) }, true),
      ];
    },
  });
  const all = checkBox("all", "Rows within noise", "List them too");
  return [
    html(
      "div",
      { class: "toolbar" },
      pairPickers(scope),
      measure.elements,
      all,
      latestDeployLink(scope, "compare"),
    ),
    report,
  ];
}

/**
 * A gate does not judge `current` once its data are old. The page's link will name the releases, so
 * it shows their scorecard, and keeps the gate's reason as a warning.
 * @param {import("./api.js").Query} query
 */
async function loadScorecard(query) {
  const gate = await ask("gate", query);
  if (gate.signals.length || !gate.base || !gate.new) return gate;
  const named = await ask("gate", { ...query, ...lastingSides(gate) });
  return named.signals.length ? { ...named, warnings: [gate.reason, ...named.warnings] } : gate;
}

/** @param {Scope} scope */
export function scorecardPage(scope) {
  const sides = ["service", ...PAIR];
  const report = loader({
    names: sides,
    load: (state) => loadScorecard({ ...pick(state, sides), base: chosenBase(scope, state) }),
    pin: pinSides(scope),
    draw(gate, state) {
      const query = pick(state, sides);
      /** @type {import("../../report/web/gate_view.js").GateLinks} */
      const links = {
        ...comparisonLinks("scorecard", query),
        signal: (signal, cause) => signalLink(query, signal, cause),
      };
      return [
        gateView(gate, links, acceptanceButtons(scope.info, gate)),
        downloads("gate", query, false),
      ];
    },
  });
  return [
    html("div", { class: "toolbar" }, pairPickers(scope), latestDeployLink(scope, "scorecard")),
    report,
  ];
}

/** @param {Scope} scope */
export function profilePage(scope) {
  const measure = new MeasurePickers(scope.kinds);
  const report = loader({
    names: [...MEASURE, "side", "by"],
    load: (state) =>
      ask("top", { ...sideQuery(scope, state), ...rowChoices(state), stacks: "true" }),
    pin: pinSides(scope),
    draw(top, state) {
      measure.show(top);
      const query = sideQuery(scope, state);
      const row = (/** @type {Place} */ { name }) =>
        liveLink("side-function", { function: name, by: top.by });
      const firstFunction = functionOfRow(top.rows[0]?.name, top.by);
      const pictures = pictureTabs({
        info: scope.info,
        route: "top",
        query,
        report: top,
        through: null,
        firstFunction,
      });
      const footer = downloads("top", { ...query, ...rowChoices(state) }, true);
      const exported = apiUrl("export", { ...query, metric: null, kind: top.kind });
      footer.append(html("a", { href: exported, download: true }, "pprof"));
      return [topView(top, { row }, pictures), footer];
    },
  });
  return [html("div", { class: "toolbar" }, oneSidePicker(scope), measure.elements), report];
}

/** @param {Scope} scope */
export function leaksPage(scope) {
  const measure = new MeasurePickers(scope.kinds.filter((kind) => LEAKING_KINDS.test(kind)));
  const queryOf = (/** @type {URLSearchParams} */ state) => ({
    ...sideQuery(scope, state),
    ...pick(state, ["by", "limit"]),
  });
  const report = loader({
    names: [...MEASURE, "side", "by", "limit"],
    load: (state) => ask("leaks", queryOf(state)),
    pin: pinSides(scope),
    draw(leaks, state) {
      const { metrics = [] } = leaks;
      measure.show({
        ...leaks,
        metrics: [...metrics.filter((name) => LEAKING_METRICS.test(name)), "rss"],
      });
      return [
        leaksView(leaks, leakLinks(leaks, scope.kinds)),
        downloads("leaks", queryOf(state), false),
      ];
    },
  });
  return [
    html(
      "div",
      { class: "toolbar" },
      oneSidePicker(scope),
      measure.elements,
      textField("limit", "Limit", "such as 2GiB"),
    ),
    report,
  ];
}

/**
 * The newest deaths, and the chosen one however many came after it.
 * @param {Scope} scope
 * @param {URLSearchParams} state
 */
async function loadDeaths({ releases }, state) {
  const [service, key] = [state.get("service"), state.get("death")];
  const newest = await ask("postmortem", { service, since: releases[0]?.first_seen });
  if (!key || newest.deaths.some((death) => deathKey(death) === key)) return newest;
  const timeMs = Date.parse(key.split(" ")[0]);
  if (!timeMs) return newest;
  const [since, until] = [timeMs - 1e3, timeMs + 1e3].map((time) => new Date(time).toISOString());
  const { deaths } = await ask("postmortem", { service, since, until, top: "0" });
  return {
    ...newest,
    deaths: [...newest.deaths, ...deaths.filter((death) => deathKey(death) === key)],
  };
}

/** @param {Scope} scope */
export function deathsPage(scope) {
  const report = loader({
    names: ["death"],
    load: (state) => loadDeaths(scope, state),
    pin: ({ deaths }) => ({
      death: readState().get("death") ?? (deaths[0] && deathKey(deaths[0])),
    }),
    draw: (postmortem) => postmortemView(postmortem, { profile: lastProfileLink }),
  });
  return [report];
}
