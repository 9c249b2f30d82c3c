// Shows what the user opens: a JSON report, which is read in the browser and goes nowhere, or one
// or two profiles, which need a server to read them.

import { isReversed } from "./comparison_parts.js";
import { checkBox } from "./controls.js";
import { fill, html, messageOf } from "./dom.js";
import { card, emptyState, errorState, stack } from "./parts.js";
import { metricSwitch, reportView } from "./report_view.js";
import { readState, watchParameters, writeState } from "./state.js";

/**
 * @typedef {object} Sources
 * @property {() => Promise<ReportDocument>} loadDemo
 * @property {(files: File[], metric: string | null) => Promise<DiffDocument | TopDocument>} [readProfiles]
 */

const JSON_VERSION = 1;

/** @type {Map<string, File[]>} all that was opened, by its key in the URL, for the back button */
const opened = new Map();

/**
 * Null if it is not one. Windows PowerShell redirects output as UTF-16.
 * @param {File} file
 * @returns {Promise<ReportDocument | null>}
 */
async function readReport(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  if (!text.trimStart().startsWith("{")) return null;
  const report = JSON.parse(text);
  if (report.type && report.version > JSON_VERSION) throw new Error("A newer pprof-diff wrote it.");
  return report.type && report.version ? report : null;
}

/** @param {Sources} sources */
function howToWrite({ readProfiles }) {
  /** @type {(purpose: string, text: string) => HTMLElement} */
  const command = (purpose, text) => html("p", {}, purpose, html("code", {}, text));
  return [
    command(
      "To write a report with its flame graph: ",
      "pprof-diff diff BEFORE AFTER --stacks -o diff.json",
    ),
    !readProfiles && command("To look at profiles: ", "pprof-diff view BEFORE AFTER"),
  ];
}

/**
 * The older of two profiles is the baseline, unless the user says otherwise.
 * @param {File[]} files
 * @param {URLSearchParams} state
 * @param {NonNullable<Sources["readProfiles"]>} read
 */
async function profilesView(files, state, read) {
  const metric = state.get("metric");
  let report = await read(files, metric);
  if (report.type === "diff" && isReversed(report) !== state.has("swap"))
    report = await read(files.toReversed(), metric);
  const controls = html(
    "div",
    { class: "toolbar" },
    metricSwitch(report.metrics ?? [], metric ? "" : report.metric),
    files.length > 1 && checkBox("swap", "Swap", "Compare them the other way round"),
  );
  return stack(controls, reportView(report));
}

/**
 * @param {File[]} files
 * @param {URLSearchParams} state
 * @param {Sources} sources
 */
async function filesView(files, state, { readProfiles }) {
  const report = files.length === 1 && (await readReport(files[0]));
  if (report) return reportView(report);
  if (!readProfiles) throw new Error("It is not a report of pprof-diff in JSON.");
  if (files.length > 2) throw new Error("Open one profile, or two to compare.");
  return profilesView(files, state, readProfiles);
}

/**
 * @param {URLSearchParams} state
 * @param {Sources} sources
 */
async function chosenView(state, sources) {
  const files = opened.get(state.get("file") ?? "");
  try {
    if (files) return await filesView(files, state, sources);
    if (state.has("demo")) return reportView(await sources.loadDemo());
  } catch (error) {
    const cause = error instanceof TypeError ? "Some of its fields are missing." : messageOf(error);
    const name = files?.map((file) => file.name).join(" and ") ?? "the demo";
    return errorState(`Cannot show ${name}`, cause, ...howToWrite(sources));
  }
  const advice = sources.readProfiles
    ? "Open or drop one profile, two to compare, or a JSON report. Profiles go to this server, which keeps nothing."
    : "Open a JSON report or drop it here. It is read in this browser and sent nowhere.";
  const title = state.has("file") ? "The file was closed with its page" : "Nothing is open";
  return card("Viewer", emptyState(title, advice, ...howToWrite(sources)));
}

/** @param {File[]} files */
function open(files) {
  if (!files.length) return;
  const key = Math.random().toString(36).slice(2, 8);
  opened.set(
    key,
    files.toSorted((a, b) => a.lastModified - b.lastModified),
  );
  startWith({ file: key });
}

/**
 * The last document's zoom and filters mean nothing in the next.
 * @param {import("./state.js").Changes} choice
 */
function startWith(choice) {
  const stale = [...readState().keys()].filter((name) => name !== "view");
  writeState({ ...Object.fromEntries(stale.map((name) => [name, null])), ...choice });
}

/**
 * @param {Sources} sources
 * @param {import("./dom.js").Child} [extra] goes beside the buttons
 */
export function viewer(sources, extra) {
  /** @type {File[]} what the chosen files are added to */
  let kept = [];
  const picker = html("input", {
    type: "file",
    multiple: Boolean(sources.readProfiles),
    hidden: true,
    onchange: () => {
      open([...kept, ...(picker.files ?? [])]);
      picker.value = "";
    },
  });
  const pick = (/** @type {File[]} */ files) => {
    kept = files;
    picker.click();
  };
  const shown = () => opened.get(readState().get("file") ?? "") ?? [];
  const another = html("button", { hidden: true, onclick: () => pick(shown()) }, "Compare with…");
  const output = html("div");
  const element = stack(
    html(
      "div",
      { class: "toolbar" },
      html(
        "button",
        { class: "primary", onclick: () => pick([]) },
        sources.readProfiles ? "Open files" : "Open diff.json",
      ),
      another,
      html("button", { onclick: () => startWith({ demo: "true" }) }, "Load demo"),
      [picker, extra],
    ),
    output,
  );
  element.addEventListener("dragover", (event) => event.preventDefault());
  element.addEventListener("drop", (event) => {
    event.preventDefault();
    open([...(event.dataTransfer?.files ?? [])]);
  });
  let turn = 0;
  watchParameters(element, ["demo", "file", "metric", "swap"], async (state) => {
    const own = ++turn;
    output.ariaBusy = "true";
    const content = await chosenView(state, sources);
    if (own !== turn) return;
    output.ariaBusy = null;
    another.hidden =
      !sources.readProfiles || shown().length !== 1 || /\.json$/i.test(shown()[0].name);
    fill(output, content);
  });
  return element;
}
