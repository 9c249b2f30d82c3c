// Light or dark: the system's choice, until the user makes another.

import { html } from "./dom.js";
import { notifyWatchers } from "./state.js";

const STORAGE_KEY = "pprof-diff-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function isDark() {
  const theme = document.documentElement.dataset.theme;
  return theme ? theme === "dark" : systemIsDark.matches;
}

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A sandboxed page has no storage; the choice then lasts until it is closed.
  }
}

export function themeButton() {
  withStorage((storage) => {
    const theme = storage.getItem(STORAGE_KEY);
    if (theme) document.documentElement.dataset.theme = theme;
  });
  systemIsDark.addEventListener("change", notifyWatchers);

  function toggle() {
    const theme = isDark() ? "light" : "dark";
    document.documentElement.dataset.theme = theme;
    withStorage((storage) => storage.setItem(STORAGE_KEY, theme));
    notifyWatchers();
  }
  const label = "Switch between light and dark";
  return html(
    "button",
    { class: "quiet", "aria-label": label, title: label, onclick: toggle },
    html("span", { class: "theme-icon" }),
  );
}
