// The drop-down lists that choose what to ask the server: sides, kind, metric and row key.

import { fill, html } from "../../report/web/dom.js";
import { readState, watchParameters, writeState } from "../../report/web/state.js";
import { ask } from "./api.js";
import { releaseSide } from "./links.js";

/** @typedef {import("../../report/web/controls.js").Choice} Choice */

const ROW_KEYS = ["owner", "leaf", "stack", "type", "package", "module", "line"];
const SNAPSHOTS_FOR_KINDS = "500";

/** @type {(value: string) => Choice} */
const asChoice = (value) => [value, value];

/** A list bound to a parameter. A value that only the URL holds is offered too. */
export class DropDown {
  /** @type {Choice[]} */
  #choices = [];
  #fallback = "";

  /**
   * @param {string} name
   * @param {string} label
   * @param {import("../../report/web/state.js").Changes} [alongside] is written with each choice
   */
  constructor(name, label, alongside = {}) {
    this.name = name;
    const onchange = () => writeState({ ...alongside, [name]: this.select.value });
    this.select = html("select", { "aria-label": label, onchange });
    this.element = html("label", { class: "field" }, html("span", {}, label), this.select);
    watchParameters(this.element, [name], () => this.#update());
  }

  /**
   * @param {Choice[]} choices
   * @param {string} [fallback] the choice while the parameter is absent
   */
  offer(choices, fallback = choices[0]?.[0] ?? "") {
    this.#choices = choices;
    this.#fallback = fallback;
    this.#update();
    return this;
  }

  #update() {
    const chosen = readState().get(this.name) ?? this.#fallback;
    const isKnown = !chosen || this.#choices.some(([value]) => value === chosen);
    const choices = isKnown ? this.#choices : [asChoice(chosen), ...this.#choices];
    fill(
      this.select,
      choices.map(([value, text]) => html("option", { value }, text)),
    );
    this.select.value = chosen;
    this.element.hidden = !choices.length;
  }
}

/**
 * @param {Release[]} releases oldest first
 * @returns {Choice[]}
 */
function sideChoices(releases) {
  const words = releases.length > 1 ? ["current", "previous", "latest"] : ["current", "latest"];
  /** @type {Choice[]} */
  const named = releases.map((release) => [releaseSide(release.name), release.name]);
  return [...words.map(asChoice), ...named.reverse()];
}

/**
 * A list of releases, with a field for any other side.
 * @param {string} name
 * @param {string} label
 * @param {Release[]} releases oldest first
 * @param {string} fallback
 */
export function sidePicker(name, label, releases, fallback) {
  const list = new DropDown(name, label).offer(sideChoices(releases), fallback);
  // Releases come while the page is open.
  list.select.addEventListener("pointerenter", update);
  list.select.addEventListener("focus", update);
  const input = html("input", {
    "aria-label": `${label}, typed`,
    placeholder: "6h..now",
    spellcheck: "false",
    hidden: true,
    onchange: () => writeState({ [name]: input.value.trim() }),
  });
  const title = "Type a side: a window of time, a snapshot, or labels";
  const toggle = html(
    "button",
    { class: "quiet", title, "aria-label": `Type ${label}`, onclick: swap },
    "✎",
  );
  watchParameters(input, [name], (state) => (input.value = state.get(name) ?? ""));

  async function update() {
    const service = readState().get("service");
    const now = await ask("releases", { service }).catch(() => ({ releases }));
    if (now.releases.length !== releases.length)
      list.offer(sideChoices((releases = now.releases)), fallback);
  }

  function swap() {
    list.select.hidden = input.hidden;
    input.hidden = !input.hidden;
    (input.hidden ? list.select : input).focus();
  }

  list.element.append(input, toggle);
  return list.element;
}

/**
 * The kinds of profile among a service's newest snapshots, heap first.
 * @param {string} service
 */
export async function loadKinds(service) {
  const { snapshots } = await ask("snapshots", { service, last: SNAPSHOTS_FOR_KINDS });
  const kinds = [...new Set(snapshots.map(({ kind }) => kind))].sort();
  return kinds.sort((a, b) => Number(b === "heap") - Number(a === "heap"));
}

/**
 * What was chosen among the snapshots of one kind means nothing in another.
 * @param {string[]} kinds
 */
export function kindPicker(kinds) {
  const ofKind = { metric: null, from: null, until: null, zoom: null, through: null, source: null };
  return new DropDown("kind", "Kind", ofKind).offer(kinds.map(asChoice));
}

/** @param {import("./app.js").Scope} scope */
export function pairPickers({ info, releases }) {
  if (info.sides.length) return [];
  return [
    sidePicker("base", "Before", releases, releases.length > 1 ? "previous" : ""),
    sidePicker("new", "After", releases, "current"),
  ];
}

/** @param {import("./app.js").Scope} scope */
export function oneSidePicker({ info: { sides }, releases }) {
  if (!sides.length) return sidePicker("side", "Side", releases, "current");
  return new DropDown("side", "Side").offer(sides.map(asChoice), sides.at(-1)).element;
}

/** Kind, metric and row key. What the server chose by default is known only from its answer. */
export class MeasurePickers {
  metric = new DropDown("metric", "Metric");
  by = new DropDown("by", "Rows by");

  /** @param {string[]} kinds */
  constructor(kinds) {
    this.kinds = kinds;
    this.kind = kindPicker(kinds);
    this.elements = [this.kind.element, this.metric.element, this.by.element];
  }

  /** @param {Measure} measure */
  show({ kind, metric, metrics = [metric], by }) {
    if (this.kinds.length) this.kind.offer(this.kinds.map(asChoice), kind);
    this.metric.offer(metrics.map(asChoice), metric);
    this.by.offer(ROW_KEYS.map(asChoice), by);
  }
}
