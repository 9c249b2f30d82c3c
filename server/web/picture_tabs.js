// The pictures of a comparison or a side: flame graph, call graph and source, as tabs of one card.

import { buttonGroup, checkBox, form } from "../../report/web/controls.js";
import { fill, html } from "../../report/web/dom.js";
import { flameGraph } from "../../report/web/flame.js";
import { emptyState } from "../../report/web/parts.js";
import { sourceView } from "../../report/web/source_view.js";
import { watchParameters, writeState } from "../../report/web/state.js";
import { apiUrl, ask, exactPattern, fetchOk } from "./api.js";
import { loader } from "./loader.js";

/**
 * @typedef {object} Subject
 * @property {"diff" | "top"} route
 * @property {import("./api.js").Query} query its sides and measure
 * @property {DiffDocument | TopDocument} [report] with its stacks, if it is loaded already
 * @property {string | null} through the function that the pictures are narrowed to
 * @property {string | null} firstFunction whose source is shown at first
 */

/** @param {Subject} subject */
function flamePanel({ route, query, report, through }) {
  return loader([], async (_, signal) => {
    const { stacks, unit } =
      report ?? (await ask(route, { ...query, top: "1", stacks: "true" }, signal));
    if (!stacks) return null;
    return flameGraph(stacks, unit, {
      through: through !== null && stacks.names.includes(through) ? through : null,
    });
  });
}

/**
 * The graph is shown as an image, where nothing in it can run.
 * @param {Subject} subject
 */
function callGraphPanel({ route, query, through }) {
  return loader([], async (_, signal) => {
    const url = apiUrl(route, { ...query, focus: through && exactPattern(through), format: "svg" });
    const source = URL.createObjectURL(await (await fetchOk(url, signal)).blob());
    const image = html("img", {
      src: source,
      alt: "Call graph",
      onload: () => URL.revokeObjectURL(source),
    });
    const frame = html(
      "div",
      { class: "call-graph", tabindex: 0, role: "group", "aria-label": "Call graph" },
      image,
    );
    watchParameters(frame, ["full"], (state) =>
      frame.classList.toggle("full-size", state.has("full")),
    );
    const open = html("a", { href: url, target: "_blank" }, "Open in a new tab");
    return [
      html(
        "div",
        { class: "toolbar" },
        checkBox("full", "Full size", "Scroll instead of shrinking it"),
        open,
      ),
      frame,
    ];
  });
}

/** @param {Subject} subject */
function sourcePanel({ query, firstFunction }) {
  const fallback = firstFunction ? exactPattern(firstFunction) : "";
  const label = "Functions, as a regular expression";
  const input = html("input", { "aria-label": label, placeholder: label, spellcheck: "false" });
  const listing = loader(["source"], async (state, signal) => {
    const pattern = (input.value = state.get("source") ?? fallback);
    if (!pattern) return emptyState("No function is chosen", "Type part of a function’s name.");
    return sourceView(await ask("source", { ...query, function: pattern }, signal));
  });
  const submit = () => writeState({ source: input.value });
  return html(
    "div",
    { class: "stack" },
    form("toolbar wide", submit, input, html("button", {}, "Show")),
    listing,
  );
}

/** @param {Subject} subject */
export function pictureTabs(subject) {
  const body = html("div");
  watchParameters(body, ["picture"], (state) => {
    const picture = state.get("picture");
    const panel =
      picture === "graph" ? callGraphPanel : picture === "source" ? sourcePanel : flamePanel;
    fill(body, panel(subject));
  });
  const tabs = buttonGroup("picture", "Picture", [
    ["flame", "Flame graph"],
    ["graph", "Call graph"],
    ["source", "Source"],
  ]);
  return html("section", { class: "card pictures", "aria-label": "Pictures" }, tabs, body);
}
