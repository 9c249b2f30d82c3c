// What the pages of one report share: their sides, and the links that download them.

import { html } from "../../report/web/dom.js";
import { readState, watchState } from "../../report/web/state.js";
import { apiUrl, exactPattern, pick } from "./api.js";
import { lastingSides, MEASURE, releaseSide } from "./links.js";

/** @typedef {import("./api.js").Query} Query */
/** @typedef {import("./app.js").Scope} Scope */

/**
 * A release that is named alone is compared with the one before it, which later deploys do not change.
 * @param {Scope} scope
 * @param {URLSearchParams} state
 */
export function chosenBase({ releases }, state) {
  const index = releases.findIndex(({ name }) =>
    [name, releaseSide(name)].includes(state.get("new") ?? ""),
  );
  return state.get("base") ?? (index > 0 ? releaseSide(releases[index - 1].name) : null);
}

/**
 * @param {Scope} scope
 * @param {URLSearchParams} state
 */
export function pairQuery(scope, state) {
  const { sides } = scope.info;
  return {
    ...pick(state, MEASURE),
    base: chosenBase(scope, state) ?? sides[0] ?? "previous",
    new: state.get("new") ?? sides[1] ?? "current",
  };
}

/**
 * @param {Scope} scope
 * @param {URLSearchParams} state
 */
export function sideQuery({ info: { sides } }, state) {
  return { ...pick(state, MEASURE), side: state.get("side") ?? sides.at(-1) ?? "current" };
}

/**
 * A loader's `pin`. The sides of `view` are known only by the names on its command line.
 * @param {Scope} scope
 */
export function pinSides({ info }) {
  return info.sides.length ? undefined : lastingSides;
}

/**
 * The function that a row stands for. A package, a module or a type has none.
 * @param {string | undefined} name
 * @param {string | null} by
 */
export function functionOfRow(name, by) {
  if (!name || by === "package" || by === "module" || by === "type") return null;
  return by === "line" ? name.replace(/ \S+:\d+$/, "") : name;
}

/** The flags that draw the flame graph as it is on the page. */
function flameQuery() {
  const state = readState();
  const through = state.get("through");
  return {
    "flame-width": state.get("width"),
    normalize: state.get("normalized"),
    focus: through && exactPattern(through),
  };
}

/**
 * @param {string} route
 * @param {Query} query
 * @param {boolean} hasFlameGraph
 */
export function downloads(route, query, hasFlameGraph) {
  const { service, metric, kind, base, new: next, side } = query;
  const name = [service, route, metric ?? kind, base, next, side]
    .filter(Boolean)
    .join("-")
    .replace(/[^\w.-]+/g, "-");
  /** @type {(label: string, format: string, extension: string, more?: () => Query) => HTMLElement} */
  const file = (label, format, extension, more) => {
    const element = html("a", { download: `${name}.${extension}` }, label);
    watchState(element, () => (element.href = apiUrl(route, { ...query, ...more?.(), format })));
    return element;
  };
  return html(
    "div",
    { class: "toolbar muted" },
    "Download",
    file("HTML report", "html", "html", () => ({ "flame-width": flameQuery()["flame-width"] })),
    hasFlameGraph && file("Flame graph", "flamegraph", "svg", flameQuery),
    file("JSON", "json", "json", () => ({ stacks: hasFlameGraph ? "true" : null })),
    file("CSV", "csv", "csv"),
  );
}
