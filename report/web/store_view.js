// What is stored, and how collection goes.

import { html } from "./dom.js";
import { formatAge, formatTime, formatValue } from "./format.js";
import { badge, card, emptyState, figure, muted, stack, summary } from "./parts.js";
import { dataTable, numberColumn, textColumn } from "./table.js";

/** @template Row @typedef {import("./table.js").Column<Row>} Column */

/** @param {number | null} count */
const wholeNumber = (count) => formatValue(count, "count");

/** @returns {Column<Service | Release>[]} */
function extentColumns() {
  return [
    numberColumn("Processes", (row) => row.processes, wholeNumber),
    numberColumn("Snapshots", (row) => row.snapshots, wholeNumber),
    textColumn("First seen (UTC)", (row) => formatTime(row.first_seen), "tight"),
    textColumn("Last seen (UTC)", (row) => formatTime(row.last_seen), "tight"),
  ];
}

/** @param {Service[]} services */
export function servicesTable(services) {
  return dataTable({
    id: "services",
    rows: services,
    text: (service) => service.name,
    columns: [
      textColumn("Service", (service) => service.name, "wide"),
      numberColumn("Releases", (service) => service.releases, wholeNumber),
      ...extentColumns(),
    ],
  });
}

/** @param {Documents["releases"]["releases"]} releases */
export function releasesTable(releases) {
  return dataTable({
    id: "releases",
    rows: releases,
    text: (release) => `${release.service} ${release.name}`,
    columns: [
      textColumn("Service", (release) => release.service),
      textColumn("Release", (release) => release.name, "wide"),
      textColumn("Named by", (release) => release.source),
      ...extentColumns(),
    ],
  });
}

/**
 * @param {Snapshot[]} snapshots
 * @param {Column<Snapshot>} [actions]
 */
export function snapshotsTable(snapshots, actions) {
  return dataTable({
    id: "snapshots",
    rows: snapshots,
    text: (row) =>
      [row.id, row.service, row.release, row.instance, row.kind, formatTime(row.time)].join(" "),
    columns: [
      numberColumn("ID", (row) => row.id, String),
      textColumn("Time (UTC)", (row) => formatTime(row.time)),
      !actions && textColumn("Service", (row) => row.service),
      textColumn("Release", (row) => row.release),
      textColumn("Instance", (row) => row.instance),
      {
        label: "Kind",
        order: (row) => row.kind,
        cell: (row) => [
          row.kind,
          row.stale && muted(" · as before"),
          row.pinned && muted(" · pinned"),
        ],
      },
      {
        label: "Total",
        style: "number",
        order: (row) => row.total,
        cell: (row) => formatValue(row.total, row.unit),
      },
      actions ?? false,
    ],
  });
}

/** The most pressing first. */
const STATES = ["failing", "ok", "idle", "gone"];

/** @param {StatusDocument} status */
function targetsTable({ targets, now }) {
  if (!targets.length) {
    return emptyState(
      "Nothing has been scraped",
      "To poll a service, run ",
      html("code", {}, "pprof-diff serve api=http://localhost:6060"),
    );
  }
  const age = (/** @type {string | null} */ time) => formatAge(time, Date.parse(now));
  return dataTable({
    id: "targets",
    rows: [...targets].sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state)),
    text: (target) => [target.service, target.instance, target.kind, target.last_error].join(" "),
    columns: [
      {
        label: "State",
        order: (target) => STATES.indexOf(target.state),
        cell: ({ state }) => badge(state === "ok" ? "up" : state),
      },
      {
        label: "Target",
        order: (target) => `${target.service} ${target.instance}`,
        cell: (target) => [
          html("span", { class: "label" }, `${target.service} `),
          `${target.instance}, ${target.kind}`,
          html("div", { class: "detail" }, target.url),
        ],
      },
      {
        label: "Last success",
        style: "tight",
        order: (target) => target.last_success,
        cell: (target) => age(target.last_success),
      },
      {
        label: "Last error",
        order: (target) => target.last_error_time,
        cell: ({ last_error: error, last_error_time: time, failing }) =>
          error
            ? [
                error,
                html("div", { class: "detail" }, age(time), failing > 1 && `, ${failing} in a row`),
              ]
            : muted("none"),
      },
    ],
  });
}

/** @param {Gap[]} gaps */
function gapsTable(gaps) {
  return dataTable({
    id: "gaps",
    rows: [...gaps].reverse(),
    columns: [
      textColumn("Target", (gap) => `${gap.service} ${gap.instance}, ${gap.kind}`),
      textColumn("From (UTC)", (gap) => formatTime(gap.first_seen), "tight"),
      textColumn("To (UTC)", (gap) => formatTime(gap.last_seen), "tight"),
      numberColumn("Scrapes", (gap) => gap.scrapes, wholeNumber),
      textColumn("Cause", (gap) => gap.cause),
    ],
  });
}

/** @param {StatusDocument} status */
export function statusView(status) {
  const { store, targets, services, gaps, pinned } = status;
  const [upCount, failingCount] = ["ok", "failing"].map(
    (state) => targets.filter((target) => target.state === state).length,
  );
  return stack(
    summary(
      failingCount ? "failing" : null,
      [html("h1", {}, "Collection")],
      [
        figure("Targets up", `${upCount} of ${upCount + failingCount}`),
        figure("Services", wholeNumber(services.length)),
        figure("Store", formatValue(store.size_bytes, "bytes"), store.location),
      ],
    ),
    card("Targets", targetsTable(status)),
    gaps.length > 0 && card("Missed scrapes", gapsTable(gaps)),
    pinned.length > 0 && card("Last snapshots of processes that vanished", snapshotsTable(pinned)),
  );
}
