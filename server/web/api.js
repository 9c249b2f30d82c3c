// The HTTP API. URLs are relative, so the page works under a path prefix.

import { withChanges } from "../../report/web/state.js";

/** @typedef {import("../../report/web/state.js").Changes} Query */

/**
 * @typedef {object} Info
 * @property {"store" | "view"} mode
 * @property {string[]} sides
 * @property {"off" | "denied" | "allowed"} writes
 * @property {boolean} has_source
 */

/** @typedef {Documents & {info: Info}} Answers */

// Going from a comparison to one of its functions and back asks the same question three times.
const REMEMBERED_COUNT = 8;
const REMEMBERED_MS = 20e3;

/** @type {Map<string, {answer: any, untilMs: number}>} */
const remembered = new Map();

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if the server did not answer
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} route
 * @param {Query} query
 */
export function apiUrl(route, query) {
  return `api/v1/${route}?${withChanges(new URLSearchParams(), query)}`;
}

/**
 * Throws an ApiError unless the server answers with success.
 * @param {string} url
 * @param {RequestInit} [request]
 */
export async function fetchOk(url, request) {
  // Without the user and password that the page's own address may hold, which fetch refuses.
  const address = new URL(url, location.origin + location.pathname);
  const response = await fetch(address, request).catch(() => {
    throw new ApiError("The server does not answer. Is pprof-diff still running?", 0);
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  throw new ApiError(body?.error ?? `The server answered ${response.status}.`, response.status);
}

/**
 * @template {keyof Answers} Route
 * @param {Route} route
 * @param {Query} query
 * @returns {Promise<Answers[Route]>}
 */
export async function ask(route, query) {
  const url = apiUrl(route, query);
  const known = remembered.get(url);
  if (known && known.untilMs > Date.now()) return known.answer;
  const answer = await (await fetchOk(url)).json();
  remembered.delete(url);
  remembered.set(url, { answer, untilMs: Date.now() + REMEMBERED_MS });
  if (remembered.size > REMEMBERED_COUNT) remembered.delete([...remembered.keys()][0]);
  return answer;
}

/**
 * The same, but null if the store has no such thing.
 * @template {keyof Answers} Route
 * @param {Route} route
 * @param {Query} query
 */
export function askIfAny(route, query) {
  return ask(route, query).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
}

export function forgetAnswers() {
  remembered.clear();
}

/**
 * The report on one profile, or the comparison of two.
 * @param {File[]} files
 * @param {string | null} metric
 * @returns {Promise<DiffDocument | TopDocument>}
 */
export async function readProfiles(files, metric) {
  const names = files.map(({ name }) => name.replace(/["\\\r\n]/g, "_"));
  if (names[0] === names[1]) names[1] += " (2)";
  const body = new FormData();
  files.forEach((file, i) => body.append(names[i], file));
  const sides = files.length > 1 ? { base: names[0], new: names[1] } : { side: names[0] };
  const url = apiUrl(files.length > 1 ? "files/diff" : "files/top", {
    ...sides,
    metric,
    top: "200",
    stacks: "true",
  });
  return (await fetchOk(url, { method: "POST", body })).json();
}

/**
 * The page's parameters that the API takes under the same names.
 * @param {URLSearchParams} state
 * @param {string[]} names
 * @returns {Query}
 */
export function pick(state, names) {
  return Object.fromEntries(names.map((name) => [name, state.get(name)]));
}

/**
 * The regular expression that matches only this name.
 * @param {string} name
 */
export function exactPattern(name) {
  return `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
}
