// What is stored, and how collection goes.

import { html } from "./dom.js";
import { formatTime, formatValue } from "./format.js";
import { shortenHashes } from "./names.js";
import { badge, card, emptyState, figure, linkTo, muted, stack, summary } from "./parts.js";
import { dataTable, numberColumn, textColumn } from "./table.js";
import { age } from "./ticks.js";

/** @template Row @typedef {import("./table.js").Column<Row>} Column */

/**
 * @typedef {object} StoreLinks
 * @property {(service: string) => string} [service]
 * @property {(target: Target) => string} [target] its snapshots
 * @property {(snapshot: Snapshot) => string} [snapshot]
 * @property {(target: Target) => import("./dom.js").Child} [action] what can be done with a target
 */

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
 * With `actions` the snapshots are one service's, and the server has searched them.
 * @param {Snapshot[]} snapshots
 * @param {StoreLinks} [links]
 * @param {Column<Snapshot>} [actions]
 */
export function snapshotsTable(snapshots, links = {}, actions) {
  const words = (/** @type {Snapshot} */ row) =>
    [
      row.id,
      row.service,
      row.release,
      row.instance,
      row.kind,
      formatTime(row.time),
      row.pinned ? "pinned" : "",
      row.stale ? "stale" : "",
    ].join(" ");
  return dataTable({
    id: "snapshots",
    rows: snapshots,
    text: actions ? undefined : words,
    columns: [
      {
        label: "ID",
        style: "number",
        order: (row) => row.id,
        cell: (row) => linkTo(links.snapshot?.(row), {}, String(row.id)),
      },
      textColumn("Time (UTC)", (row) => formatTime(row.time), "tight"),
      !actions && textColumn("Service", (row) => row.service, "long"),
      textColumn("Release", (row) => shortenHashes(row.release), "long"),
      textColumn("Instance", (row) => row.instance, "long"),
      {
        label: "Kind",
        order: (row) => row.kind,
        cell: (row) => [row.kind, row.stale && muted(" · stale"), row.pinned && muted(" · pinned")],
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

/**
 * @param {StatusDocument} status
 * @param {StoreLinks} links
 */
function targetsTable({ targets, services }, links) {
  if (!targets.length) {
    return emptyState(
      "Nothing has been scraped",
      "To poll a service, run ",
      html("code", {}, "pprof-diff serve api=http://localhost:6060"),
    );
  }
  const stored = new Set(services.map(({ name }) => name));
  return dataTable({
    id: "targets",
    rows: [...targets].sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state)),
    text: (target) =>
      [target.service, target.instance, target.kind, target.state, target.last_error].join(" "),
    columns: [
      {
        label: "State",
        order: (target) => STATES.indexOf(target.state),
        cell: ({ state }) => badge(state === "ok" ? "up" : state),
      },
      {
        label: "Target",
        style: "heading",
        order: (target) => `${target.service} ${target.instance}`,
        cell: (target) => [
          linkTo(
            stored.has(target.service) ? links.service?.(target.service) : null,
            { class: "label" },
            target.service,
          ),
          " ",
          linkTo(
            target.last_success && links.target?.(target),
            {},
            `${target.instance}, ${target.kind}`,
          ),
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
        style: "long",
        order: (target) => target.last_error_time,
        cell: ({ last_error: error, last_error_time: time, failing }) =>
          error
            ? [
                error,
                html("div", { class: "detail" }, age(time), failing > 1 && `, ${failing} in a row`),
              ]
            : muted("none"),
      },
      links.action ? { label: "", style: "number", cell: links.action } : false,
    ],
  });
}

/** @param {Gap[]} gaps */
function gapsTable(gaps) {
  return dataTable({
    id: "gaps",
    rows: [...gaps].reverse(),
    columns: [
      textColumn("Target", (gap) => `${gap.service} ${gap.instance}, ${gap.kind}`, "long"),
      textColumn("From (UTC)", (gap) => formatTime(gap.first_seen), "tight"),
      textColumn("To (UTC)", (gap) => formatTime(gap.last_seen), "tight"),
      numberColumn("Scrapes", (gap) => gap.scrapes, wholeNumber),
      textColumn("Cause", (gap) => gap.cause, "long"),
    ],
  });
}

/**
 * @param {StatusDocument} status
 * @param {StoreLinks} links
 */
export function statusView(status, links) {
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
    card("Targets", targetsTable(status, links)),
    gaps.length > 0 && card("Missed scrapes", gapsTable(gaps)),
    pinned.length > 0 &&
      card("Last snapshots of processes that vanished", snapshotsTable(pinned, links)),
  );
}
