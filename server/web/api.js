// The HTTP API. URLs are relative, so the page works under a path prefix.

import { withChanges } from "../../report/web/state.js";

/** @typedef {import("../../report/web/state.js").Changes} Query */
/** @typedef {{mode: "store" | "view", sides: string[]}} Info */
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
 * @param {AbortSignal} [signal]
 */
export async function fetchOk(url, signal) {
  // Without the user and password that the page's own address may hold, which fetch refuses.
  const address = new URL(url, location.origin + location.pathname);
  const response = await fetch(address, { signal }).catch(() => {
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
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[Route]>}
 */
export async function ask(route, query, signal) {
  const url = apiUrl(route, query);
  const known = remembered.get(url);
  if (known && known.untilMs > performance.now()) return known.answer;
  const answer = await (await fetchOk(url, signal)).json();
  remembered.delete(url);
  remembered.set(url, { answer, untilMs: performance.now() + REMEMBERED_MS });
  if (remembered.size > REMEMBERED_COUNT) remembered.delete([...remembered.keys()][0]);
  return answer;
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

/**
 * A release as a side, with the prefix wherever its name could be read as something else.
 * @param {string} name
 */
export function releaseSide(name) {
  const isPlain = /^[\w+-]+(\.[\w+-]+)*$/.test(name) && !/^(current|previous|latest)$/.test(name);
  return isPlain ? name : `release:${name}`;
}
