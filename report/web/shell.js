// What surrounds every view: the bar at the top, and the keys that work everywhere.

import { html, svg } from "./dom.js";
import { themeButton } from "./theme.js";

function logo() {
  return svg(
    "svg",
    { viewBox: "0 0 16 16", width: 18, height: 18, "aria-hidden": "true" },
    svg("path", { class: "calm", d: "M0 1h16v4H0z" }),
    svg("path", { class: "bad", d: "M0 6h10v4H0zM0 11h6v4H0z" }),
    svg("path", { class: "good", d: "M11 6h5v4h-5z" }),
  );
}

/**
 * "/" goes to the first search box that is not above the window.
 * @param {KeyboardEvent} event
 */
function focusSearch(event) {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  const boxes = [...document.querySelectorAll("input")].filter(({ type }) => type === "search");
  const box = boxes.find((input) => input.getBoundingClientRect().top >= 0) ?? boxes.at(-1);
  if (!box) return;
  event.preventDefault();
  box.focus();
}

/**
 * Fills the document, and returns the element for the content.
 * @param {HTMLElement} [navigation]
 */
export function installShell(navigation) {
  const main = html("main", { tabindex: -1 });
  const brand = html(
    navigation ? "a" : "span",
    { class: "brand", href: navigation && "#" },
    logo(),
    "pprof-diff",
  );
  document.body.prepend(
    html("header", {}, html("div", {}, brand, navigation, themeButton())),
    main,
  );
  document.body.classList.add("started");
  addEventListener("keydown", focusSearch);
  return main;
}
