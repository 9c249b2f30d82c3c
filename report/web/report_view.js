// Draws any JSON document of pprof-diff.

import { buttonGroup } from "./controls.js";
import { diffView } from "./diff_view.js";
import { fleetView } from "./fleet_view.js";
import { gateView } from "./gate_view.js";
import { historyView } from "./history_view.js";
import { leaksView } from "./leaks_view.js";
import { memoryView } from "./memory_view.js";
import { card } from "./parts.js";
import { postmortemView } from "./postmortem_view.js";
import { sourceView } from "./source_view.js";
import { releasesTable, servicesTable, snapshotsTable, statusView } from "./store_view.js";
import { topView } from "./top_view.js";
import { whyView } from "./why_view.js";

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
    case "memory":
      return memoryView(report);
    case "postmortem":
      return postmortemView(report, {});
    case "fleet":
      return fleetView(report, {});
    case "why":
      return whyView(report, {});
    case "source":
      return card("Source", sourceView(report, "Write this report again with --source-path DIR."));
    case "status":
      return statusView(report, {});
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
 * @param {string[]} metrics
 * @param {string} usual the one that is shown while the URL names none
 */
export function metricSwitch(metrics, usual) {
  const choices = metrics.map((metric) => /** @type {[string, string]} */ ([metric, metric]));
  return choices.length > 1 && buttonGroup("metric", "Metric", choices, usual);
}
