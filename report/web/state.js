// Everything that a user chooses lives in the URL's fragment, as query parameters. So each view has
// an address, the back button works, and a report opened from a file needs no server.

/** @typedef {Record<string, string | string[] | null | undefined>} Changes */

const CHANGE_EVENT = "statechange";

export function readState() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * @param {URLSearchParams} parameters are changed
 * @param {Changes} changes an empty value removes the parameter
 */
export function withChanges(parameters, changes) {
  for (const [name, value] of Object.entries(changes)) {
    parameters.delete(name);
    for (const item of [value].flat()) if (item) parameters.append(name, item);
  }
  return parameters;
}

/**
 * The address of the present state with some changes.
 * @param {Changes} changes
 */
export function stateLink(changes) {
  return `#${withChanges(readState(), changes)}`;
}

/**
 * @param {Changes} changes
 * @param {"push" | "replace"} [step] whether the back button undoes it
 */
export function writeState(changes, step = "push") {
  const address = stateLink(changes);
  if (address === (location.hash || "#")) return;
  if (step === "push") history.pushState(null, "", address);
  else history.replaceState(null, "", address);
  notifyWatchers();
}

/**
 * Calls `update` now, and after each change for as long as the element is in the document.
 * @param {HTMLElement} element
 * @param {(state: URLSearchParams) => void} update
 */
export function watchState(element, update) {
  element.dataset.watches = "";
  element.addEventListener(CHANGE_EVENT, () => update(readState()));
  update(readState());
}

/**
 * The same, but only for changes to the named parameters.
 * @param {HTMLElement} element
 * @param {string[]} names
 * @param {(state: URLSearchParams) => void} update
 */
export function watchParameters(element, names, update) {
  let seen = "";
  watchState(element, (state) => {
    const values = JSON.stringify(names.map((name) => state.getAll(name)));
    if (values === seen) return;
    seen = values;
    update(state);
  });
}

export function notifyWatchers() {
  for (const element of document.querySelectorAll("[data-watches]")) {
    if (element.isConnected) element.dispatchEvent(new Event(CHANGE_EVENT));
  }
}

addEventListener("hashchange", notifyWatchers);
