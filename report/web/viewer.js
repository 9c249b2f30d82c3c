// Shows any JSON document of pprof-diff: the one in a report, one that the user opens, or the demo.
// A file is read in the browser and goes nowhere.

import { diffView } from "./diff_view.js";
import { fill, html, messageOf } from "./dom.js";
import { gateView } from "./gate_view.js";
import { historyView } from "./history_view.js";
import { leaksView } from "./leaks_view.js";
import { card, emptyState, errorState, stack } from "./parts.js";
import { sourceView } from "./source_view.js";
import { readState, watchParameters, writeState } from "./state.js";
import { releasesTable, servicesTable, snapshotsTable, statusView } from "./store_view.js";
import { topView } from "./top_view.js";
import { whyView } from "./why_view.js";

const JSON_VERSION = 1;

/**
 * Throws if it is no document of ours.
 * @param {ReportDocument} report
 * @returns {HTMLElement}
 */
export function reportView(report) {
  switch (report.type) {
    case "diff":
      return diffView(report, {});
    case "gate":
      return gateView(report, {});
    case "top":
      return topView(report, {});
    case "history":
      return historyView(report);
    case "leaks":
      return leaksView(report, {});
    case "why":
      return whyView(report, {});
    case "source":
      return card("Source", sourceView(report));
    case "status":
      return statusView(report);
    case "services":
      return card("Services", servicesTable(report.services));
    case "releases":
      return card("Releases", releasesTable(report.releases));
    case "snapshots":
      return card("Snapshots", snapshotsTable(report.snapshots));
    default:
      throw new Error("It is not a report of pprof-diff.");
  }
}

/**
 * Windows PowerShell redirects output as UTF-16.
 * @param {File} file
 */
async function readReport(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const text = new TextDecoder(
    bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8",
  ).decode(bytes);
  if (!text.trimStart().startsWith("{")) throw new Error("It is not a JSON document.");
  const report = JSON.parse(text);
  if (report.type && report.version > JSON_VERSION) throw new Error("A newer pprof-diff wrote it.");
  return report;
}

function howToWrite() {
  return html(
    "p",
    {},
    "Write one with ",
    html("code", {}, "pprof-diff diff BEFORE AFTER --stacks -o diff.json"),
  );
}

/**
 * @param {() => Promise<ReportDocument>} loadDemo
 * @param {import("./dom.js").Child} [extra] goes beside the buttons
 */
export function viewer(loadDemo, extra) {
  const output = html("div");

  /**
   * @param {string} name
   * @param {Promise<ReportDocument>} loading
   */
  async function show(name, loading) {
    try {
      fill(output, reportView(await loading));
    } catch (error) {
      const cause =
        error instanceof TypeError ? "Some of its fields are missing." : messageOf(error);
      fill(output, errorState(`Cannot show ${name}`, cause, howToWrite()));
    }
  }

  /** @param {File | undefined} file */
  function open(file) {
    if (!file) return;
    // The last document's zoom and filters mean nothing in this one.
    const stale = [...readState().keys()].filter((name) => name !== "view");
    writeState(Object.fromEntries(stale.map((name) => [name, null])));
    void show(file.name, readReport(file));
    picker.value = "";
  }

  const picker = html("input", {
    type: "file",
    accept: ".json,application/json",
    hidden: true,
    onchange: () => open(picker.files?.[0]),
  });
  const element = stack(
    html(
      "div",
      { class: "toolbar" },
      html("button", { class: "primary", onclick: () => picker.click() }, "Open diff.json"),
      html("button", { onclick: () => writeState({ demo: "true" }) }, "Load demo"),
      [picker, extra],
    ),
    output,
  );
  element.addEventListener("dragover", (event) => event.preventDefault());
  element.addEventListener("drop", (event) => {
    event.preventDefault();
    open(event.dataTransfer?.files[0]);
  });
  watchParameters(element, ["demo"], (state) => {
    const advice =
      "Open a JSON report or drop it here. It is read in this browser and sent nowhere.";
    if (state.has("demo")) void show("the demo", loadDemo());
    else fill(output, card("Viewer", emptyState("No report is open", advice, howToWrite())));
  });
  return element;
}
