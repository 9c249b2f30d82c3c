// The pages that show one report each, under the controls that choose it.

import { checkBox } from "../../report/web/controls.js";
import { diffView } from "../../report/web/diff_view.js";
import { html } from "../../report/web/dom.js";
import { serviceHistory } from "../../report/web/history_view.js";
import { leaksView } from "../../report/web/leaks_view.js";
import { card, emptyState, functionName } from "../../report/web/parts.js";
import { readState } from "../../report/web/state.js";
import { topView } from "../../report/web/top_view.js";
import { whyView } from "../../report/web/why_view.js";
import { apiUrl, ask, exactPattern, pick } from "./api.js";
import { link, MEASURE, PAIR, releasesLink } from "./links.js";
import { loader } from "./loader.js";
import { DropDown, MeasurePickers, sidePicker } from "./pickers.js";
import { pictureTabs } from "./picture_tabs.js";

/** @typedef {import("./api.js").Query} Query */
/** @typedef {import("./app.js").Scope} Scope */

const ROWS_PER_SECTION = "200";

/**
 * @param {string} route
 * @param {Query} query
 * @param {boolean} hasFlameGraph
 */
function downloads(route, query, hasFlameGraph) {
  /** @type {(label: string, format: string, extension: string) => HTMLElement} */
  const file = (label, format, extension) =>
    html(
      "a",
      { href: apiUrl(route, { ...query, format }), download: `${route}.${extension}` },
      label,
    );
  return html(
    "div",
    { class: "toolbar muted" },
    "Download",
    file("HTML report", "html", "html"),
    hasFlameGraph && file("Flame graph", "flamegraph", "svg"),
    file("JSON", "json", "json"),
    file("CSV", "csv", "csv"),
  );
}

/**
 * @param {Scope} scope
 * @param {URLSearchParams} state
 */
function pairOf({ sides }, state) {
  return {
    base: state.get("base") ?? sides[0] ?? "previous",
    new: state.get("new") ?? sides[1] ?? "current",
  };
}

/**
 * @param {Scope} scope
 * @param {URLSearchParams} state
 */
function sideOf({ sides }, state) {
  return { side: state.get("side") ?? sides.at(-1) ?? "current" };
}

/**
 * The function that a row stands for. A package, a module or a type has none.
 * @param {string | undefined} name
 * @param {string | null} by
 */
function functionOfRow(name, by) {
  if (!name || by === "package" || by === "module" || by === "type") return null;
  return by === "line" ? name.replace(/ \S+:\d+$/, "") : name;
}

/** @param {Scope} scope */
function oneSidePicker({ sides, releases }) {
  if (!sides.length) return sidePicker("side", "Side", releases, "current");
  return new DropDown("side", "Side").offer(
    sides.map((side) => [side, side]),
    sides.at(-1),
  ).element;
}

/** @param {Scope} scope */
export function pairPickers({ sides, releases }) {
  if (sides.length) return [];
  return [
    sidePicker("base", "Before", releases, releases.length > 1 ? "previous" : ""),
    sidePicker("new", "After", releases, "current"),
  ];
}

/** @param {Scope} scope */
export function comparePage(scope) {
  const measure = new MeasurePickers(scope.kinds);
  const report = loader([...MEASURE, ...PAIR, "by", "all"], async (state, signal) => {
    if (scope.releases.length === 1 && !state.has("base")) {
      const timeline = html("a", { href: link("timeline") }, "the timeline");
      return emptyState(
        "One release so far",
        "To compare two windows of time, drag them out on ",
        timeline,
        ".",
      );
    }
    const query = { ...pick(state, MEASURE), ...pairOf(scope, state) };
    const rowQuery = { ...query, ...pick(state, ["by", "all"]), top: ROWS_PER_SECTION };
    const diff = await ask("diff", { ...rowQuery, stacks: "true" }, signal);
    measure.show(diff);
    const row = (/** @type {Place} */ { name }) =>
      link("function", { function: name }, [...PAIR, "by"]);
    const pictures = pictureTabs({
      route: "diff",
      query,
      report: diff,
      through: null,
      firstFunction: functionOfRow(diff.rows[0]?.name, diff.by),
    });
    return [
      diffView(
        diff,
        { row, function: (name) => link("function", { function: name }, PAIR) },
        pictures,
      ),
      downloads("diff", rowQuery, true),
    ];
  });
  const all = checkBox("all", "Rows within noise", "List them too");
  return [html("div", { class: "toolbar" }, pairPickers(scope), measure.elements, all), report];
}

/** @param {Place} row */
function sideFunctionLink({ name }) {
  return link("side-function", { function: name }, ["side", "by"]);
}

/** @param {Scope} scope */
export function profilePage(scope) {
  const measure = new MeasurePickers(scope.kinds);
  const report = loader([...MEASURE, "side", "by"], async (state, signal) => {
    const query = { ...pick(state, MEASURE), ...sideOf(scope, state) };
    const rowQuery = { ...query, by: state.get("by"), top: ROWS_PER_SECTION };
    const top = await ask("top", { ...rowQuery, stacks: "true" }, signal);
    measure.show(top);
    const row = (/** @type {Place} */ { name }) =>
      link("side-function", { function: name, by: top.by }, ["side"]);
    const pictures = pictureTabs({
      route: "top",
      query,
      report: top,
      through: null,
      firstFunction: functionOfRow(top.rows[0]?.name, top.by),
    });
    const footer = downloads("top", rowQuery, true);
    const exported = apiUrl("export", { ...query, metric: null, kind: top.kind });
    footer.append(html("a", { href: exported, download: true }, "pprof"));
    return [topView(top, { row }, pictures), footer];
  });
  return [html("div", { class: "toolbar" }, oneSidePicker(scope), measure.elements), report];
}

/** @param {Scope} scope */
export function leaksPage(scope) {
  const measure = new MeasurePickers(scope.kinds);
  const report = loader([...MEASURE, "side", "by"], async (state, signal) => {
    const query = { ...pick(state, [...MEASURE, "by"]), ...sideOf(scope, state) };
    const leaks = await ask("leaks", query, signal);
    measure.show(leaks);
    return [leaksView(leaks, { row: sideFunctionLink }), downloads("leaks", query, false)];
  });
  return [html("div", { class: "toolbar" }, oneSidePicker(scope), measure.elements), report];
}

/**
 * One row of a comparison.
 * @param {Scope} scope
 */
export function functionPage(scope) {
  const report = loader([...MEASURE, ...PAIR, "by", "function"], async (state, signal) => {
    const query = { ...pick(state, MEASURE), ...pairOf(scope, state) };
    const why = await ask("why", { ...query, ...pick(state, ["by", "function"]) }, signal);
    const name = functionOfRow(why.row.name, why.by);
    const pictures = pictureTabs({ route: "diff", query, through: name, firstFunction: name });
    return whyView(why, { releases: releasesLink }, pictures);
  });
  return [
    html("a", { href: link("compare", {}, [...PAIR, "by"]) }, "← The whole comparison"),
    report,
  ];
}

/**
 * One row of a side, which has nothing to be compared with.
 * @param {Scope} scope
 */
export function sideFunctionPage(scope) {
  const state = readState();
  const name = state.get("function") ?? "";
  const query = { ...pick(state, MEASURE), ...sideOf(scope, state) };
  const through = functionOfRow(name, state.get("by"));
  const history = () =>
    loader([], async (_, signal) => {
      const rows = { ...pick(state, [...MEASURE, "by"]), function: exactPattern(name) };
      const { services } = await ask("history", rows, signal);
      return services.flatMap((service) => serviceHistory(service, { releases: releasesLink }));
    });
  return [
    html("h1", {}, functionName(name)),
    pictureTabs({ route: "top", query, through, firstFunction: through }),
    scope.releases.length > 0 && card("History", history()),
  ];
}
