// A part of the page that comes from the server, with its loading and error states.

import { fill, html, messageOf } from "../../report/web/dom.js";
import { errorState } from "../../report/web/parts.js";
import { readState, watchParameters } from "../../report/web/state.js";
import { ApiError } from "./api.js";

/** @typedef {import("../../report/web/dom.js").Child} Child */

/** @type {Record<number, string | undefined>} */
const ADVICE = {
  401: "Reload the page, and give the token as the password.",
  503: "The server is busy. Try again in a moment.",
  504: "Choose a shorter time, or raise the server’s --query-timeout.",
};

/**
 * @param {unknown} error
 * @param {() => void} retry
 */
function failure(error, retry) {
  const status = error instanceof ApiError ? error.status : 0;
  const advice = ADVICE[status];
  return errorState(
    "This cannot be shown",
    messageOf(error),
    advice && html("p", {}, advice),
    html("p", {}, html("button", { onclick: retry }, "Try again")),
  );
}

/**
 * Loads now, and again when one of the named parameters changes. Meanwhile the old content stays,
 * dimmed, so that the page does not jump.
 * @param {string[]} names
 * @param {(state: URLSearchParams, signal: AbortSignal) => Promise<Child | Child[]>} load
 */
export function loader(names, load) {
  const element = html("div", { class: "stack loader" });
  let running = new AbortController();

  async function reload() {
    running.abort();
    const { signal } = (running = new AbortController());
    element.ariaBusy = "true";
    if (!element.firstChild)
      fill(element, html("div", { class: "empty", role: "status" }, "Loading…"));
    const content = await load(readState(), signal).catch((error) => failure(error, reload));
    if (signal.aborted) return;
    element.ariaBusy = null;
    fill(element, content);
  }

  watchParameters(element, names, reload);
  return element;
}
