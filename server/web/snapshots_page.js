// A service's snapshots: compare any two, look at one, or download it.

import { fill, html } from "../../report/web/dom.js";
import { card, emptyState } from "../../report/web/parts.js";
import { stateLink, watchParameters, writeState } from "../../report/web/state.js";
import { snapshotsTable } from "../../report/web/store_view.js";
import { apiUrl, ask } from "./api.js";
import { link } from "./links.js";
import { loader } from "./loader.js";
import { kindPicker } from "./pickers.js";

const BATCH_COUNT = 1000;

/** @param {Snapshot} snapshot */
function actions({ id, service, kind }) {
  const side = `snap:${id}`;
  const diff = html("a", { class: "diff-action" });
  watchParameters(diff, ["from"], (state) => {
    const from = state.get("from");
    const isChosen = from === String(id);
    fill(diff, isChosen ? "Cancel" : from ? "…to this" : "Diff to…");
    diff.href =
      from && !isChosen
        ? link("compare", { kind, base: `snap:${from}`, new: side })
        : stateLink({ from: isChosen ? null : String(id) });
    diff.classList.toggle("chosen", isChosen);
  });
  const download = `${service}-${kind}-${id}.pb.gz`;
  return html(
    "div",
    { class: "actions" },
    diff,
    html("a", { href: link("profile", { kind, side }) }, "View"),
    html("a", { href: apiUrl("export", { service, kind, side }), download }, "Download"),
  );
}

function instruction() {
  const element = html("span", { class: "muted", role: "status" });
  watchParameters(element, ["from"], (state) => {
    const from = state.get("from");
    fill(element, from && `Snapshot ${from} is Before. Choose “…to this” on another.`);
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
  const list = loader(["kind", "until"], async (state, signal) => {
    const query = {
      service: state.get("service"),
      kind: state.get("kind") ?? kinds[0],
      until: state.get("until"),
      last: String(BATCH_COUNT),
    };
    const { snapshots } = await ask("snapshots", query, signal);
    const table = snapshots.length
      ? snapshotsTable([...snapshots].reverse(), { label: "", style: "number", cell: actions })
      : emptyState("No snapshots", "Try another kind.");
    return card("Snapshots", table, paging(state, snapshots));
  });
  return [html("div", { class: "toolbar" }, kindPicker(kinds).element, instruction()), list];
}
