// Release by release, for each service.

import { html } from "./dom.js";
import { formatChange, formatGrowth, formatTime, formatValue, splitPath } from "./format.js";
import {
  badge,
  card,
  changeText,
  emptyState,
  functionName,
  intervalBars,
  muted,
  notesCard,
  stack,
  warningList,
} from "./parts.js";
import { releaseChart } from "./release_chart.js";
import { dataTable, numberColumn } from "./table.js";

/** @typedef {import("./parts.js").Links} Links */

/**
 * The change that a release's verdict rests on.
 * @param {HistoryRelease} release
 */
function decidingChange({ gauge, change }) {
  return gauge ?? change;
}

const GAUGE_REMARK = "by the live-heap gauge";

/**
 * @param {ServiceHistory} history
 * @param {Links} links
 */
function releaseTable({ service, releases, unit }, links) {
  const bar = intervalBars(
    releases.flatMap((release) => decidingChange(release) ?? []),
    unit,
  );

  /** @param {HistoryRelease} release */
  function nameCell(release) {
    const before = releases[releases.indexOf(release) - 1];
    const href = before && links.releases?.(before.name, release.name);
    const title = href && `Compare with ${before.name}`;
    return [
      html(href ? "a" : "span", { class: "label", href, title }, release.name),
      html("div", { class: "detail" }, formatTime(release.first_seen).slice(0, 16)),
    ];
  }

  return dataTable({
    id: `releases.${service}`,
    rows: [...releases].reverse(),
    pageSize: 20,
    columns: [
      { label: "Release", style: "tight", order: (release) => release.first_seen, cell: nameCell },
      {
        label: "Verdict",
        order: (release) => release.verdict,
        cell: ({ verdict, confidence }) => [
          verdict ? badge(verdict) : muted("first"),
          confidence === "low" && html("div", { class: "detail" }, "low confidence"),
        ],
      },
      numberColumn("Processes", (release) => release.processes, String, "optional"),
      numberColumn(
        "Mean",
        (release) => release.total,
        (total) => formatValue(total, unit),
        "optional",
      ),
      {
        label: "Change",
        style: "number",
        order: (release) => decidingChange(release)?.delta ?? null,
        cell: ({ gauge, change }) =>
          change && [
            changeText(gauge ?? change, unit),
            gauge && html("div", { class: "detail" }, GAUGE_REMARK),
          ],
      },
      {
        label: "95% interval",
        style: "bars optional",
        cell: ({ gauge, change }) => change && bar(gauge ?? change),
      },
      {
        label: "Largest change",
        style: "wide optional",
        cell: ({ mover }) =>
          mover && [
            html("span", { class: "name", title: mover.name }, splitPath(mover.name)[1]),
            html("div", { class: "detail" }, formatChange(mover.delta, unit)),
          ],
      },
    ],
  });
}

/**
 * @param {ServiceHistory} history
 * @param {Links} links
 */
export function serviceHistory(history, links) {
  const { overall, releases, steps, unit } = history;
  if (!releases.length) return [emptyState("No releases", "Nothing is stored for this time.")];
  const change = overall?.gauge ?? overall;
  return [
    overall &&
      change &&
      html(
        "p",
        {},
        badge(overall.verdict),
        ` From ${releases[0].name} to ${releases[releases.length - 1].name}: `,
        changeText(change, unit),
        ` (${formatGrowth(change.delta, change.base)})`,
        overall.gauge && `, ${GAUGE_REMARK}`,
      ),
    ...steps.map((step) =>
      html(
        "p",
        {},
        functionName(step.name),
        " stepped by ",
        changeText(step, unit),
        ` at ${step.release}`,
      ),
    ),
    releaseChart(history),
    releaseTable(history, links),
  ];
}

/** @param {HistoryDocument} history */
export function historyView({ services, warnings, notes, function: pattern }) {
  return stack(
    html("h1", {}, pattern ? `History of ${pattern}` : "History"),
    warningList(warnings),
    services.map((history) => card(history.service, serviceHistory(history, {}))),
    !services.length && emptyState("No releases", "Nothing is stored for this time."),
    notesCard(notes),
  );
}
