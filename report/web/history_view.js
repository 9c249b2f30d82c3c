// Release by release, for each service.

import { decidingChange, formatTrafficRatio } from "./comparison_parts.js";
import { html } from "./dom.js";
import { formatChange, formatCount, formatGrowth, formatTime, formatValue } from "./format.js";
import { shortenHashes, shortName } from "./names.js";
import {
  badge,
  briefName,
  card,
  changeText,
  emptyState,
  functionName,
  intervalBars,
  linkTo,
  muted,
  notesCard,
  stack,
  warningList,
} from "./parts.js";
import { releaseChart } from "./release_chart.js";
import { dataTable, numberColumn } from "./table.js";

/** @typedef {import("./parts.js").Links} Links */

const NAMED_REGRESSION_COUNT = 5;

/** @param {HistoryRelease} release */
function changeOf({ deciding, gauge, change }) {
  return change && decidingChange(deciding, gauge, change);
}

/**
 * The name of the release that one was compared with; "" for the first.
 * @param {HistoryRelease} release
 * @param {HistoryRelease[]} releases
 */
function baseOf(release, releases) {
  return release.replaced ?? releases[releases.indexOf(release) - 1]?.name ?? "";
}

/**
 * @param {HistoryRelease} release
 * @param {string} base
 * @param {Links} links
 */
function causeOf({ name, cause, mover }, base, links) {
  const culprit = cause ?? mover?.name;
  return culprit ? briefName(culprit, links.cause?.(base, name, culprit)) : null;
}

/**
 * @param {ServiceHistory} history
 * @param {Links} links
 */
function releaseTable({ service, releases, unit }, links) {
  const bar = intervalBars(
    releases.flatMap((release) => changeOf(release) ?? []),
    unit,
  );
  const rows = releases.map((release) => ({
    ...release,
    base: baseOf(release, releases),
    shown: changeOf(release),
  }));
  const detail = (/** @type {string} */ text) => html("div", { class: "detail" }, text);
  return dataTable({
    id: `releases.${service}`,
    rows: rows.reverse(),
    pageSize: 20,
    columns: [
      {
        label: "Release",
        style: "heading",
        order: (release) => release.first_seen,
        cell: ({ name, base, first_seen: firstSeen }) => [
          linkTo(base && links.releases?.(base, name), { class: "label" }, shortenHashes(name)),
          detail(formatTime(firstSeen).slice(0, 16) + (base && `, after ${shortenHashes(base)}`)),
        ],
      },
      {
        label: "Verdict",
        order: (release) => release.verdict,
        cell: ({ name, base, verdict, confidence, traffic_ratio: ratio, shown }) => [
          verdict ? linkTo(links.scorecard?.(base, name), {}, badge(verdict)) : muted("first"),
          confidence === "low" && detail("low confidence"),
          shown?.adjusted && ratio && Math.abs(ratio - 1) > 0.05
            ? detail(formatTrafficRatio(ratio))
            : null,
        ],
      },
      numberColumn("Processes", (release) => release.processes, String),
      numberColumn(
        "Mean",
        (release) => release.total,
        (total) => formatValue(total, unit),
      ),
      {
        label: "Change",
        style: "number",
        order: ({ shown }) => shown?.delta ?? null,
        cell: ({ shown }) =>
          shown && [
            changeText(shown, unit),
            shown.source !== "profile" &&
              detail(shown.source === "gauge" ? shown.label : "in one function"),
          ],
      },
      { label: "95% interval", style: "bars", cell: ({ shown }) => shown && bar(shown) },
      {
        label: "Cause, or largest change",
        style: "wide",
        cell: (release) => {
          const { base, cause, mover } = release;
          const isMover = mover && (cause ?? mover.name) === mover.name;
          return [
            causeOf(release, base, links),
            isMover && detail(formatChange(mover.delta, unit)),
          ];
        },
      },
    ],
  });
}

/**
 * @param {Deciding} change
 * @param {string} unit
 */
function movement(change, unit) {
  return [
    change.source !== "profile" && `${shortName(change.label)} `,
    changeText(change, unit),
    ` (${formatGrowth(change.delta, change.base)})`,
  ];
}

/**
 * The answer, in sentences: the whole change, the releases that regressed, and drift.
 * @param {ServiceHistory} history
 * @param {Links} links
 */
export function historyHeadlines({ overall, releases, steps, drift, unit }, links) {
  const [first, last] = [releases[0].name, releases[releases.length - 1].name];
  const regressions = releases.filter(({ verdict }) => verdict === "REGRESSED").reverse();
  const unnamedCount = regressions.length - NAMED_REGRESSION_COUNT;
  return [
    overall &&
      html(
        "p",
        {},
        badge(overall.verdict),
        shortenHashes(` From ${first} to ${last}: `),
        movement(decidingChange(overall.deciding, overall.gauge, overall), unit),
      ),
    ...regressions.slice(0, NAMED_REGRESSION_COUNT).map((release) => {
      const [base, change] = [baseOf(release, releases), changeOf(release)];
      const cause = causeOf(release, base, links);
      const name = linkTo(
        links.releases?.(base, release.name),
        { class: "label" },
        shortenHashes(release.name),
      );
      return html(
        "p",
        { class: "culprit" },
        [name, ` regressed against ${shortenHashes(base)}: `],
        change && movement(change, unit),
        cause && [", in ", cause],
      );
    }),
    unnamedCount > 0 && muted(`And ${formatCount(unnamedCount, "earlier regression")}.`),
    drift &&
      html(
        "p",
        {},
        [
          linkTo(links.releases?.(drift.since, last), { class: "label" }, "Drift"),
          ` since ${shortenHashes(drift.since)}: `,
        ],
        movement(drift, unit),
        drift.cause
          ? [", in ", briefName(drift.cause, links.cause?.(drift.since, last, drift.cause))]
          : null,
      ),
    ...steps.map((step) =>
      html(
        "p",
        {},
        functionName(step.name),
        " stepped by ",
        changeText(step, unit),
        ` at ${shortenHashes(step.release)}`,
      ),
    ),
  ];
}

/**
 * @param {ServiceHistory} history with a release or more
 * @param {Links} links
 */
export function releaseByRelease(history, links) {
  return [releaseChart(history), releaseTable(history, links)];
}

/**
 * @param {ServiceHistory} history
 * @param {Links} links
 */
export function serviceHistory(history, links) {
  if (!history.releases.length)
    return [emptyState("No releases", "Nothing is stored for this time.")];
  return [...historyHeadlines(history, links), ...releaseByRelease(history, links)];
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
