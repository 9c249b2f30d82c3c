// Form controls that are each bound to one parameter of the URL.

import { html } from "./dom.js";
import { watchParameters, watchState, writeState } from "./state.js";

/** @typedef {[value: string, label: string]} Choice */

const COPIED_MS = 2000;

/**
 * Typing replaces the history entry, so the back button does not undo it letter by letter.
 * @param {string} name
 * @param {string} label
 */
export function searchBox(name, label) {
  const input = html("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    spellcheck: "false",
    oninput: () => writeState({ [name]: input.value }, "replace"),
  });
  watchState(input, (state) => (input.value = state.get(name) ?? ""));
  return input;
}

/**
 * @param {string} name
 * @param {string} label
 * @param {string} hint
 */
export function checkBox(name, label, hint) {
  const input = html("input", {
    type: "checkbox",
    onchange: () => writeState({ [name]: input.checked ? "true" : null }),
  });
  watchState(input, (state) => (input.checked = state.has(name)));
  return html("label", { class: "check", title: hint }, input, label);
}

/**
 * A few choices side by side.
 * @param {string} name
 * @param {string} label
 * @param {Choice[]} choices
 * @param {string} [fallback] the choice while the parameter is absent
 */
export function buttonGroup(name, label, choices, fallback = choices[0][0]) {
  const buttons = choices.map(([value, text]) => {
    const button = html(
      "button",
      { onclick: () => writeState({ [name]: value === fallback ? null : value }) },
      text,
    );
    watchState(button, (state) => {
      button.setAttribute("aria-pressed", String((state.get(name) ?? fallback) === value));
    });
    return button;
  });
  return html("div", { class: "button-group", role: "group", "aria-label": label }, buttons);
}

/**
 * A form that runs `submit` and stays on the page.
 * @param {string} className
 * @param {() => void} submit
 * @param {import("./dom.js").Child[]} children
 */
export function form(className, submit, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return html("form", { class: className, onsubmit }, children);
}

/**
 * A field whose text takes effect on Enter, or when it loses the focus.
 * @param {string} name
 * @param {string} label
 * @param {string} example
 */
export function textField(name, label, example) {
  const input = html("input", {
    placeholder: example,
    spellcheck: "false",
    onchange: () => writeState({ [name]: input.value.trim() }),
  });
  watchParameters(input, [name], (state) => (input.value = state.get(name) ?? ""));
  return html("label", { class: "field" }, html("span", {}, label), input);
}

/**
 * It uses the copy command, because a page that is served without TLS has no navigator.clipboard.
 * @param {string} label
 * @param {() => string} text
 */
export function copyButton(label, text) {
  /** @param {ClipboardEvent} event */
  function supply(event) {
    event.clipboardData?.setData("text/plain", text());
    event.preventDefault();
  }
  function copy() {
    document.addEventListener("copy", supply);
    button.textContent = document.execCommand("copy") ? "Copied" : "The browser refused";
    document.removeEventListener("copy", supply);
    setTimeout(() => (button.textContent = label), COPIED_MS);
  }
  const button = html("button", { onclick: copy }, label);
  return button;
}
