// The page's one clock. Whatever goes stale with time asks to hear it: ages, and answers.

import { fill, html } from "./dom.js";
import { formatAge, formatTime } from "./format.js";

const TICK_EVENT = "tick";
const TICK_MS = 5e3;

/**
 * Calls `update` every few seconds, for as long as the element is in a document that is seen.
 * @param {HTMLElement} element
 * @param {() => void} update
 */
export function onTick(element, update) {
  element.dataset.ticks = "";
  element.addEventListener(TICK_EVENT, update);
}

export function tick() {
  if (document.hidden) return;
  for (const element of document.querySelectorAll("[data-ticks]")) {
    element.dispatchEvent(new Event(TICK_EVENT));
  }
}

/**
 * "5m ago", which stays true.
 * @param {string | null} time
 */
export function age(time) {
  const element = html("time", { title: time && `${formatTime(time)} UTC` }, formatAge(time));
  onTick(element, () => fill(element, formatAge(time)));
  return element;
}

setInterval(tick, TICK_MS);
document.addEventListener("visibilitychange", tick);
