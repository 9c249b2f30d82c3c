// The pictures of a comparison or a side: flame graph, call graph and source, as tabs of one card.
// They are refreshed with the report that holds them.

import { buttonGroup, checkBox, form } from "../../report/web/controls.js";
import { fill, html } from "../../report/web/dom.js";
import { flameGraph } from "../../report/web/flame.js";
import { functionAt } from "../../report/web/flame_tree.js";
import { emptyState, linkTo } from "../../report/web/parts.js";
import { sourceView } from "../../report/web/source_view.js";
import { stateLink, watchParameters, writeState } from "../../report/web/state.js";
import { apiUrl, ask, exactPattern, fetchOk } from "./api.js";
import { loader } from "./loader.js";

/**
 * @typedef {object} Subject
 * @property {import("./api.js").Info} info
 * @property {"diff" | "top"} route
 * @property {import("./api.js").Query} query its sides and measure
 * @property {DiffDocument | TopDocument} [report] with its stacks, if it is loaded already
 * @property {string | null} through the function that the pictures are narrowed to
 * @property {string | null} firstFunction whose source is shown at first
 */

/** @param {Subject} subject */
function flamePanel({ route, query, report, through }) {
  const actions = (/** @type {string} */ name) => {
    const href = () => stateLink({ picture: "source", source: exactPattern(name) });
    return [linkTo({ href, reveals: ".pictures" }, { class: "button" }, "Show source")];
  };
  const draw = (/** @type {DiffDocument | TopDocument} */ { stacks, unit }) =>
    stacks &&
    flameGraph(stacks, unit, { through: stacks.names.find((name) => name === through), actions });
  if (report) return draw(report);
  return loader({
    load: () => ask(route, { ...query, top: "1", stacks: "true" }),
    draw,
    isFixed: true,
  });
}

/**
 * The graph is shown as an image, where nothing in it can run.
 * @param {Subject} subject
 */
function callGraphPanel({ route, query, through }) {
  const url = apiUrl(route, { ...query, focus: through && exactPattern(through), format: "svg" });
  const load = async () => URL.createObjectURL(await (await fetchOk(url)).blob());
  return loader({
    load,
    isFixed: true,
    draw(source) {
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
    },
  });
}

/**
 * It shows the function that was typed, else the one that the flame graph is on, else the first.
 * @param {Subject} subject
 */
function sourcePanel({ info, query, firstFunction }) {
  const label = "Functions, as a regular expression";
  const input = html("input", { "aria-label": label, placeholder: label, spellcheck: "false" });
  const advice = info.has_source
    ? "It is not under the server’s --source-path; --trim-path takes a prefix off its name."
    : "The server was started without --source-path DIR.";
  const listing = loader({
    names: ["source", "zoom", "through"],
    isFixed: true,
    async load(state) {
      const name = functionAt(state.get("zoom")) ?? state.get("through") ?? firstFunction;
      const pattern = (input.value = state.get("source") ?? (name ? exactPattern(name) : ""));
      return pattern ? ask("source", { ...query, function: pattern }) : null;
    },
    draw: (source) =>
      source
        ? sourceView(source, advice)
        : emptyState("No function is chosen", "Type part of a function’s name."),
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
