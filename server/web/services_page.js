// The first page: every service, with its latest verdict and any leak. Each verdict is a query of
// its own, so they are fetched a few at a time and only for the rows that are shown.

import { fill, html, messageOf } from "../../report/web/dom.js";
import { formatAge, formatChange, formatGrowth, formatValue } from "../../report/web/format.js";
import { shortName } from "../../report/web/names.js";
import { badge, card, emptyState, muted, sideName } from "../../report/web/parts.js";
import { dataTable, numberColumn } from "../../report/web/table.js";
import { ask } from "./api.js";
import { link } from "./links.js";
import { loader } from "./loader.js";

/** @typedef {import("../../report/web/dom.js").Child} Child */

const CONCURRENT_QUERIES = 2;

/** @param {Service} service */
async function verdictCell({ name: service, releases }) {
  if (releases < 2) return [muted("One release so far")];
  const diff = await ask("diff", { service, top: "1" });
  const { delta, base } = diff.gauge ?? diff.total;
  const change = `${formatChange(delta, diff.unit)} (${formatGrowth(delta, base)})`;
  return [
    html("a", { href: link("compare", { service }) }, badge(diff.verdict)),
    html("div", { class: "detail" }, `${sideName(diff.base)} → ${sideName(diff.new)}: ${change}`),
  ];
}

/** @param {Service} service */
async function leakCell({ name: service }) {
  const { verdict, rows, unit } = await ask("leaks", { service });
  const leak = rows.find((row) => row.status === "leak") ?? rows[0];
  return [
    html("a", { href: link("leaks", { service }) }, badge(verdict)),
    leak &&
      html(
        "div",
        { class: "detail" },
        `${shortName(leak.name)} grows by ${formatValue(leak.per_hour, unit)} an hour`,
      ),
  ];
}

/**
 * Returns a function that makes a column's cells, which fill in when their turn comes.
 * @param {HTMLElement} page once it is gone, the waiting cells are given up
 */
function slowCells(page) {
  const lanes = Array.from({ length: CONCURRENT_QUERIES }, () => Promise.resolve());
  let count = 0;
  return (/** @type {(service: Service) => Promise<Child[]>} */ load) => {
    /** @type {Map<Service, HTMLElement>} */
    const cells = new Map();
    return (/** @type {Service} */ service) => {
      const known = cells.get(service);
      if (known) return known;
      const cell = html("div", { "aria-busy": "true" }, muted("Loading…"));
      const lane = count++ % lanes.length;
      lanes[lane] = lanes[lane].then(async () => {
        if (!page.isConnected) return;
        fill(
          cell,
          await load(service).catch((error) => html("span", { class: "detail" }, messageOf(error))),
        );
        cell.ariaBusy = null;
      });
      cells.set(service, cell);
      return cell;
    };
  };
}

function nothingStored() {
  const command = (/** @type {string} */ purpose, /** @type {string} */ text) =>
    html("p", {}, `${purpose} `, html("code", {}, text));
  return emptyState(
    "Nothing is stored yet",
    command("Poll a Go service:", "pprof-diff serve api=http://localhost:6060"),
    command("Or store profiles that you have:", "pprof-diff import DIR --service api"),
    html(
      "p",
      {},
      "Already polling? See ",
      html("a", { href: "#view=targets" }, "the targets"),
      ". Or look at ",
      html("a", { href: "#view=open&demo=true" }, "a demo"),
      ".",
    ),
  );
}

export function servicesPage() {
  const page = loader([], async (_, signal) => {
    const { services } = await ask("services", {}, signal);
    if (!services.length) return card("Services", nothingStored());
    const slow = slowCells(page);
    const table = dataTable({
      id: "services",
      rows: services,
      text: (service) => service.name,
      columns: [
        {
          label: "Service",
          order: (service) => service.name,
          cell: ({ name }) =>
            html("a", { class: "label", href: link("timeline", { service: name }) }, name),
        },
        { label: "Latest release", cell: slow(verdictCell) },
        { label: "Leaks", cell: slow(leakCell) },
        numberColumn(
          "Snapshots",
          (service) => service.snapshots,
          (count) => formatValue(count, "count"),
        ),
        {
          label: "Last data",
          style: "number",
          order: (service) => service.last_seen,
          cell: (service) => formatAge(service.last_seen),
        },
      ],
    });
    table.classList.add("services");
    return card("Services", table);
  });
  return [page];
}
