// Addresses of the page's views. A link keeps the service and the measure, and drops the rest.

import { readState, withChanges } from "../../report/web/state.js";
import { pick, releaseSide } from "./api.js";

export const MEASURE = ["service", "kind", "metric"];
export const PAIR = ["base", "new"];

/**
 * @param {string} view
 * @param {import("./api.js").Query} [parameters]
 * @param {string[]} [kept] further parameters of the present view
 */
export function link(view, parameters = {}, kept = []) {
  const all = { view, ...pick(readState(), [...MEASURE, ...kept]), ...parameters };
  return `#${withChanges(new URLSearchParams(), all)}`;
}

/**
 * @param {string} base
 * @param {string} next
 */
export function releasesLink(base, next) {
  return link("compare", { base: releaseSide(base), new: releaseSide(next) });
}
