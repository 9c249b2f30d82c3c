// What keeps growing within a process.

import { html } from "./dom.js";
import {
  formatChange,
  formatCount,
  formatDuration,
  formatInterval,
  formatShare,
  formatValue,
} from "./format.js";
import { shortName } from "./names.js";
import {
  badge,
  card,
  emptyState,
  figure,
  gateCard,
  intervalBars,
  muted,
  notesCard,
  placeCell,
  sideFigure,
  sideName,
  stack,
  summary,
  toneOf,
  warningList,
} from "./parts.js";
import { dataTable, numberColumn } from "./table.js";
import { sparkline, TimeChart, toSamples } from "./time_chart.js";

const CHARTED_ROW_COUNT = 5;

/** @param {Growth} growth */
function asChange({ per_hour: perHour, interval, status }) {
  return { delta: perHour ?? 0, interval, significant: status === "leak" };
}

/** @param {LeaksDocument} leaks */
function leaksSummary(leaks) {
  const { side, total, unit, seconds_left: secondsLeft } = leaks;
  return summary(
    leaks.verdict,
    [html("h1", {}, side.service && `${side.service}: `, sideName(side)), muted(leaks.metric)],
    [
      sideFigure("Now, per process", side, unit, total.now ?? side.total),
      figure(
        "Growth per hour",
        formatChange(total.per_hour, unit),
        total.per_hour !== null && `95% interval ${formatInterval(total.interval, unit)}`,
      ),
      figure(
        "Examined",
        formatDuration(leaks.window_seconds),
        formatCount(leaks.collections, "observation"),
      ),
      secondsLeft !== null &&
        figure(`Reaches ${formatValue(leaks.limit, unit)} in`, formatDuration(secondsLeft)),
    ],
    warningList(leaks.warnings),
    leaks.advice && html("p", { class: "advice" }, leaks.advice),
  );
}

/** @param {LeaksDocument} leaks */
function growthChart({ total, rows, unit, metric }) {
  const lines = [{ name: "Total", points: total.points }, ...rows.slice(0, CHARTED_ROW_COUNT)]
    .filter(({ points }) => points.length)
    .map(({ name, points }) => ({ label: shortName(name), samples: toSamples(points) }));
  const title = `${metric} in the longest process`;
  return lines.length > 0 && card(title, new TimeChart({ title, unit, lines }).element);
}

/**
 * @param {LeaksDocument} leaks
 * @param {import("./parts.js").Links} links
 */
function growthTable({ rows, unit, other, verdict }, links) {
  if (!rows.length) {
    return verdict === "INSUFFICIENT DATA"
      ? emptyState("Too little data to tell", "A leak is not ruled out.")
      : emptyState("No function grows steadily");
  }
  const bar = intervalBars(rows.map(asChange), unit);
  return dataTable({
    id: "rows",
    rows,
    text: (row) => [row.name, row.file, row.status].join(" "),
    columns: [
      {
        label: "Name",
        style: "wide",
        order: (row) => row.name,
        cell: (row) => placeCell(row, links.row?.(row)),
      },
      { label: "Status", order: (row) => row.status, cell: (row) => badge(row.status) },
      numberColumn(
        "Per hour",
        (row) => row.per_hour,
        (rate) => formatChange(rate, unit),
      ),
      { label: "95% interval", style: "bars", cell: (row) => bar(asChange(row)) },
      numberColumn(
        "Now",
        (row) => row.now,
        (now) => formatValue(now, unit),
      ),
      numberColumn(
        "Kept",
        (row) => row.kept_share,
        (share) => share !== null && formatShare(share, 1),
      ),
      {
        label: "Course",
        style: "bars",
        cell: (row) => sparkline(row.points, toneOf(row.status)),
      },
    ],
    footer: other.count ? { Name: formatCount(other.count, "other row") } : undefined,
  });
}

/**
 * @param {LeaksDocument} leaks
 * @param {import("./parts.js").Links} links
 */
export function leaksView(leaks, links) {
  return stack(
    leaksSummary(leaks),
    gateCard(leaks.gate),
    growthChart(leaks),
    card("What grows", growthTable(leaks, links)),
    notesCard(leaks.notes),
  );
}
