// Every service: those in trouble first, each with its cause.

import { html } from "./dom.js";
import {
  formatChange,
  formatCount,
  formatGrowth,
  formatShare,
  formatTime,
  formatValue,
} from "./format.js";
import { fitSentence, shortenHashes } from "./names.js";
import { badge, briefName, card, linkTo, muted, notesCard, stack, warningList } from "./parts.js";
import { dataTable, numberColumn } from "./table.js";
import { age } from "./ticks.js";

/**
 * @typedef {object} FleetLinks
 * @property {(service: FleetService) => string} [service]
 * @property {(service: FleetService) => string} [release] its scorecard
 * @property {(service: FleetService, trouble: Trouble) => string} [trouble]
 * @property {(service: FleetService, trouble: Trouble) => string | undefined} [cause]
 */

const WORDS = { death: "died", leak: "leak", gate: "failed" };

/** @param {import("./dom.js").Child[]} children */
const detail = (...children) => html("div", { class: "detail" }, children);

/** @param {number | null} size */
const bytes = (size) => formatValue(size, "bytes");

/**
 * @param {FleetService} service
 * @param {FleetLinks} links
 */
function troubleCell(service, links) {
  if (!service.troubles.length) return muted("None found");
  return service.troubles.map((trouble) =>
    html(
      "div",
      { class: "trouble" },
      linkTo(links.trouble?.(service, trouble), {}, badge(WORDS[trouble.kind])),
      trouble.signal && ` ${trouble.signal}`,
      trouble.cause && [" in ", briefName(trouble.cause, links.cause?.(service, trouble))],
      detail(fitSentence(trouble.text)),
    ),
  );
}

/** @param {FleetService} service */
function limitCell({ limit, gomemlimit, peak_rss: peak, advice }) {
  return [
    limit || gomemlimit ? bytes(limit || gomemlimit) : "unknown",
    !limit && gomemlimit ? detail("GOMEMLIMIT") : null,
    limit && peak ? detail(`peak ${formatShare(peak, limit)}`) : null,
    advice &&
      html(
        "div",
        { class: "detail", title: `With GOMEMLIMIT=${bytes(advice.gomemlimit)}` },
        `advised ${bytes(advice.limit)}`,
      ),
  ];
}

/**
 * @param {FleetService[]} services
 * @param {FleetLinks} links
 */
function fleetTable(services, links) {
  return dataTable({
    id: "services",
    rows: services,
    text: ({ service, release, troubles }) =>
      [
        service,
        release,
        ...troubles.flatMap(({ kind, cause, text }) => [kind, WORDS[kind], cause, text]),
      ].join(" "),
    columns: [
      {
        label: "Service",
        style: "heading",
        order: ({ service }) => service,
        cell: (service) => [
          linkTo(links.service?.(service), { class: "label" }, service.service),
          detail(
            linkTo(links.release?.(service), {}, shortenHashes(service.release)),
            ` × ${service.processes}`,
          ),
        ],
      },
      {
        label: "Trouble",
        style: "wide",
        order: ({ troubles }) => -troubles.length,
        cell: (service) => troubleCell(service, links),
      },
      numberColumn("Live heap", ({ live }) => live, bytes),
      numberColumn("RSS", ({ rss }) => rss, bytes),
      numberColumn("Total RSS", (service) => service.total_rss, bytes),
      {
        label: "Change",
        style: "number",
        order: ({ change }) => change && change.delta / change.base,
        cell: ({ change }) =>
          change && [
            formatGrowth(change.delta, change.base),
            html(
              "div",
              { class: "detail", title: change.reason },
              `${formatChange(change.delta, "bytes")} ${change.of === "rss" ? "RSS" : "heap"}`,
            ),
          ],
      },
      {
        label: "Limit",
        style: "number",
        order: ({ limit, peak_rss: peak }) => limit && peak && peak / limit,
        cell: limitCell,
      },
      {
        label: "Last data",
        style: "number",
        order: (service) => service.last_seen,
        cell: (service) => age(service.last_seen),
      },
    ],
  });
}

/**
 * @param {FleetDocument} fleet
 * @param {FleetLinks} links
 */
export function fleetView({ services, since, warnings, notes }, links) {
  const troubledCount = services.filter(({ troubles }) => troubles.length).length;
  const count = formatCount(services.length, "service");
  const heading = troubledCount
    ? `Trouble in ${troubledCount} of ${count}`
    : `No trouble found in ${count}`;
  return stack(
    html(
      "div",
      { class: "summary-heading" },
      html("h1", {}, heading),
      muted(
        `Deaths, leaks and failed deploys since ${formatTime(since).slice(0, 16)} UTC. Sizes are for one process.`,
      ),
    ),
    warningList(warnings),
    card("Services", fleetTable(services, links)),
    notesCard(notes),
  );
}
