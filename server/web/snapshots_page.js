// A service's snapshots: compare any two, look at one, or download it.

import { searchBox } from "../../report/web/controls.js";
import { fill, html } from "../../report/web/dom.js";
import { card, emptyState } from "../../report/web/parts.js";
import {
  readState,
  stateLink,
  watchParameters,
  watchState,
  writeState,
} from "../../report/web/state.js";
import { snapshotsTable } from "../../report/web/store_view.js";
import { apiUrl, ask, pick } from "./api.js";
import { link } from "./links.js";
import { loader } from "./loader.js";
import { kindPicker } from "./pickers.js";

const BATCH_COUNT = 1000;
const TYPING_PAUSE_MS = 250;

/**
 * Whichever was chosen first, the older snapshot is the baseline.
 * @param {string} from "ID TIME"
 * @param {Snapshot} snapshot
 */
function comparisonLink(from, { id, kind, time }) {
  const [fromId, fromTime] = from.split(" ");
  const sides = [`snap:${fromId}`, `snap:${id}`];
  if (Date.parse(fromTime) > Date.parse(time)) sides.reverse();
  return link("compare", { kind, base: sides[0], new: sides[1] });
}

/** @param {Snapshot} snapshot */
function actions(snapshot) {
  const { id, service, kind, time } = snapshot;
  const side = `snap:${id}`;
  const diff = html("a", { class: "diff-action" });
  watchState(diff, (state) => {
    const from = state.get("from");
    const isChosen = from?.split(" ")[0] === String(id);
    fill(diff, isChosen ? "Cancel" : from ? "…to this" : "Diff to…");
    diff.href =
      from && !isChosen
        ? comparisonLink(from, snapshot)
        : stateLink({ from: isChosen ? null : `${id} ${time}` });
    diff.classList.toggle("chosen", isChosen);
  });
  return html(
    "div",
    { class: "actions" },
    diff,
    html("a", { href: link("profile", { kind, side }) }, "View"),
    html("a", { href: apiUrl("export", { service, kind, side }), download: true }, "Download"),
  );
}

function instruction() {
  const element = html("span", { class: "muted", role: "status" });
  watchParameters(element, ["from"], (state) => {
    const from = state.get("from");
    fill(element, from && `Snapshot ${from.split(" ")[0]} is chosen. Press “…to this” on another.`);
  });
  return element;
}

/**
 * @param {URLSearchParams} state
 * @param {Snapshot[]} snapshots oldest first
 */
function paging(state, snapshots) {
  /** @type {(label: string, until: string | null) => HTMLElement} */
  const button = (label, until) => html("button", { onclick: () => writeState({ until }) }, label);
  return html(
    "div",
    { class: "toolbar" },
    state.has("until") && button("Newest", null),
    snapshots.length === BATCH_COUNT && button("Older snapshots", snapshots[0].time),
  );
}

/** @param {import("./app.js").Scope} scope */
export function snapshotsPage({ kinds }) {
  const list = loader({
    names: ["kind", "until", "match"],
    async load(state) {
      const match = state.get("match");
      if (match) await new Promise((done) => setTimeout(done, TYPING_PAUSE_MS));
      if (match !== readState().get("match")) return [];
      const query = { ...pick(state, ["service", "until"]), match, last: String(BATCH_COUNT) };
      return (await ask("snapshots", { ...query, kind: state.get("kind") ?? kinds[0] })).snapshots;
    },
    draw(snapshots, state) {
      const table = snapshots.length
        ? snapshotsTable(snapshots.toReversed(), {}, { label: "", style: "number", cell: actions })
        : emptyState("No snapshots", "Try another kind, or fewer words.");
      return card("Snapshots", table, paging(state, snapshots));
    },
  });
  const search = searchBox("match", "Instance, release, time or “pinned”");
  return [
    html("div", { class: "toolbar wide" }, kindPicker(kinds).element, search, instruction()),
    list,
  ];
}
