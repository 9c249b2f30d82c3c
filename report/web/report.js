// The script of the HTML report. Without a report in it, the same file is the static viewer.

import { fill } from "./dom.js";
import { installShell } from "./shell.js";
import { writeState } from "./state.js";
import { reportView, viewer } from "./viewer.js";

/** @param {string} id */
function embedded(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

const main = installShell();
const report = embedded("report");
if (report) {
  if (!location.hash && report.flame_width) writeState({ width: report.flame_width }, "replace");
  fill(main, reportView(report));
  const heading = main.querySelector("h1, h2")?.textContent;
  if (heading) document.title = `${heading} · pprof-diff`;
} else {
  fill(
    main,
    viewer(() => Promise.resolve(embedded("demo"))),
  );
}
