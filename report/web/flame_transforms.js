// The form that adds transforms to a flame graph, and the chips that show and remove them.

import { form } from "./controls.js";
import { fill, html, messageOf } from "./dom.js";
import { parseTransform, TRANSFORM_ACTIONS } from "./flame_stacks.js";
import { fitName } from "./names.js";
import { readState, watchParameters, writeState } from "./state.js";

/** @type {Record<string, string>} */
const HINTS = {
  rename: "Replaces what the pattern matches in each name. $1 is its first group.",
  remove: "Drops matching frames, so that their callers call what they called.",
  collapse: "Folds everything that a matching frame calls into it.",
};

/**
 * @param {string} text
 * @returns {string | null} why it is not a transform
 */
function faultOf(text) {
  try {
    parseTransform(text);
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

/**
 * The URL's transforms, without any that a hand has broken.
 * @param {URLSearchParams} state
 */
export function readTransforms(state) {
  return state
    .getAll("transform")
    .filter((text) => !faultOf(text))
    .map(parseTransform);
}

export function transformForm() {
  const action = html(
    "select",
    { "aria-label": "Transform", onchange: explain },
    TRANSFORM_ACTIONS.map((name) => html("option", {}, name)),
  );
  const [pattern, replacement] = ["Pattern", "Replacement"].map((label) =>
    html("input", { placeholder: label, "aria-label": label, spellcheck: "false" }),
  );
  const hint = html("span", { class: "detail", role: "status" });
  pattern.required = true;

  function explain() {
    replacement.hidden = action.value !== "rename";
    fill(hint, HINTS[action.value]);
  }

  function add() {
    const suffix = action.value === "rename" ? `=>${replacement.value}` : "";
    const text = `${action.value}:${pattern.value}${suffix}`;
    const fault = faultOf(text);
    if (fault) return fill(hint, html("span", { class: "fault" }, fault));
    writeState({ transform: [...readState().getAll("transform"), text], zoom: null });
    pattern.value = replacement.value = "";
    explain();
  }

  explain();
  return form(
    "toolbar inset",
    add,
    action,
    pattern,
    replacement,
    html("button", {}, "Apply"),
    hint,
  );
}

/**
 * @param {string} label
 * @param {import("./state.js").Changes} removal
 */
function chip(label, removal) {
  const onclick = () => writeState({ ...removal, zoom: null });
  const button = html("button", { "aria-label": `Undo: ${label}`, onclick }, "×");
  return html("span", { class: "chip" }, html("code", {}, label), button);
}

export function transformChips() {
  const element = html("div", { class: "toolbar" });
  watchParameters(element, ["transform", "through"], (state) => {
    const texts = state.getAll("transform");
    const through = state.get("through");
    fill(
      element,
      through !== null && chip(`stacks through ${fitName(through)}`, { through: null }),
      texts.map((text, index) =>
        chip(faultOf(text) ?? text.replace(":", " "), {
          transform: texts.filter((_, other) => other !== index),
        }),
      ),
    );
  });
  return element;
}
