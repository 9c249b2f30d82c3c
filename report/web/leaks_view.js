// What keeps growing within a process.

import { html } from "./dom.js";
import {
  formatChange,
  formatCount,
  formatDuration,
  formatInterval,
  formatShare,
  formatTime,
  sentence,
  formatValue,
} from "./format.js";
import { processMemoryCharts } from "./memory_chart.js";
import { fitSentence, shortName } from "./names.js";
import {
  badge,
  card,
  emptyState,
  figure,
  gateCard,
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

/**
 * `beside` leads to a row of what else grows.
 * @typedef {import("./parts.js").Links & {beside?: (row: LeakRow) => import("./parts.js").Address | undefined}} LeakLinks
 */

const CHARTED_ROW_COUNT = 5;

/**
 * The change an hour; or for a short rise, the change itself and the time that it took.
 * @param {Growth} growth
 * @param {string} unit
 */
function describePace({ per_hour: perHour, interval, seconds, brief }, unit) {
  if (perHour === null) return { change: formatChange(null, unit), period: "", interval: "" };
  const hours = brief ? seconds / 3600 : 1;
  const scaled = /** @type {Interval} */ (interval?.map((end) => end && end * hours));
  return {
    change: formatChange(perHour * hours, unit),
    period: brief ? `in ${formatDuration(seconds)}` : "per hour",
    interval: formatInterval(scaled, unit),
  };
}

/** @param {LeaksDocument} leaks */
function timeLeftFigure({ verdict, unit, instance, seconds_left: secondsLeft, ...leaks }) {
  if (leaks.limit === null)
    return verdict === "LEAK" && figure("Time left", "–", "No limit is known");
  const isGiven = leaks.limit_source === "--limit";
  const limit = formatValue(leaks.limit, isGiven ? unit : "bytes");
  const source = !isGiven && `limit from ${leaks.limit_source}`;
  if (secondsLeft !== null)
    return figure(
      `Reaches ${limit} in`,
      formatDuration(secondsLeft),
      instance && `first in ${instance}`,
      source,
    );
  return (
    (isGiven || verdict === "LEAK") &&
    figure("Time left", "–", `No running process was seen to grow towards ${limit}`, source)
  );
}

/** @param {LeaksDocument} leaks */
function leaksSummary(leaks) {
  const { side, total, unit } = leaks;
  const pace = describePace(total, unit);
  return summary(
    leaks.verdict,
    [
      html("h1", {}, side.service && `${side.service}: `, sideName(side)),
      muted(leaks.metric),
      ...[leaks.reason, leaks.memory_change].map(
        (clause) => clause && html("p", { class: "answer" }, sentence(fitSentence(clause))),
      ),
    ],
    [
      sideFigure("Now, per process", side, unit, total.now ?? side.total),
      figure(
        `Growth ${pace.period}`,
        pace.change,
        pace.interval && `95% interval ${pace.interval}`,
      ),
      figure(
        "Examined",
        formatDuration(leaks.window_seconds),
        formatCount(leaks.collections, "observation"),
      ),
      timeLeftFigure(leaks),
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
 * @param {string} id
 * @param {LeakRow[]} rows
 * @param {string} usualUnit
 * @param {LeakLinks["beside"]} linkOf
 * @param {number} [otherCount]
 */
function growthTable(id, rows, usualUnit, linkOf, otherCount = 0) {
  const unitOf = (/** @type {LeakRow} */ row) => row.unit ?? usualUnit;
  const detail = (/** @type {string} */ text) => html("div", { class: "detail" }, text);
  return dataTable({
    id,
    rows,
    text: (row) => [row.name, row.file, row.status, row.instances].join(" "),
    columns: [
      {
        label: "Name",
        style: "wide",
        order: (row) => row.name,
        cell: (row) => placeCell(row, linkOf?.(row)),
      },
      {
        label: "Status",
        order: (row) => row.status,
        cell: (row) => [
          badge(row.status),
          row.young && !row.remark && detail("too young to call"),
          row.remark && detail(row.remark),
        ],
      },
      {
        label: "Growth",
        style: "number",
        order: (row) => row.per_hour,
        cell: (row) => {
          const { change, period, interval } = describePace(row, unitOf(row));
          return [`${change} ${period}`, detail(interval)];
        },
      },
      {
        label: "Since (UTC)",
        style: "tight",
        order: (row) => row.onset ?? null,
        cell: ({ onset, instances = [] }) =>
          onset && [
            formatTime(onset).slice(0, 16),
            html(
              "div",
              { class: "detail", title: instances.join(", ") },
              `in ${instances.length === 1 ? instances[0] : formatCount(instances.length, "instance")}`,
            ),
          ],
      },
      {
        label: "Now",
        style: "number",
        order: (row) => row.now,
        cell: (row) => formatValue(row.now, unitOf(row)),
      },
      numberColumn(
        "Kept",
        (row) => row.kept_share,
        (share) => share !== null && formatShare(share, 1),
      ),
      { label: "Course", style: "bars", cell: (row) => sparkline(row.points, toneOf(row.status)) },
    ],
    footer: otherCount ? { Name: formatCount(otherCount, "other row") } : undefined,
  });
}

/** @param {LeaksDocument} leaks */
function nothingGrows({ verdict }) {
  return verdict === "INSUFFICIENT DATA"
    ? emptyState("Too little data to tell", "A leak is not ruled out.")
    : emptyState("No function grows steadily");
}

/**
 * @param {LeaksDocument} leaks
 * @param {LeakLinks} links
 */
export function leaksView(leaks, links) {
  const { rows, unit, beside = [] } = leaks;
  const memory = processMemoryCharts({ ...leaks, limit: unit === "bytes" ? leaks.limit : null });
  return stack(
    leaksSummary(leaks),
    gateCard(leaks.gate),
    card(
      "What grows",
      rows.length
        ? growthTable("rows", rows, unit, links.row, leaks.other.count)
        : nothingGrows(leaks),
    ),
    beside.length > 0 && card("What else grows", growthTable("beside", beside, unit, links.beside)),
    growthChart(leaks),
    memory.length > 0 && card(`RSS of ${leaks.instance}`, memory),
    notesCard(leaks.notes),
  );
}
