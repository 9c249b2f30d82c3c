// The script of the HTML report. Without a report in it, the same file is the static viewer.

import { fill, html } from "./dom.js";
import { stack } from "./parts.js";
import { metricSwitch, reportView } from "./report_view.js";
import { installShell } from "./shell.js";
import { watchParameters, writeState } from "./state.js";
import { viewer } from "./viewer.js";

/** @param {string} id */
function embedded(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

/** @param {ReportDocument & {metric?: string, other_metrics: (DiffDocument | TopDocument)[]}} report */
function reportPage(report) {
  const { metric: usual = "", other_metrics: others } = report;
  const body = html("div");
  watchParameters(body, ["metric"], (state) => {
    fill(body, reportView(others.find(({ metric }) => metric === state.get("metric")) ?? report));
  });
  return stack(metricSwitch([usual, ...others.map(({ metric }) => metric)].sort(), usual), body);
}

const main = installShell();
const saved = embedded("report");
if (saved) {
  if (!location.hash && saved.flame_width) writeState({ width: saved.flame_width }, "replace");
  fill(main, reportPage(saved));
  const heading = main.querySelector("h1, h2")?.textContent;
  if (heading) document.title = `${heading} · pprof-diff`;
} else {
  fill(main, viewer({ loadDemo: () => Promise.resolve(embedded("demo")) }));
}
