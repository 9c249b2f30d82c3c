// One row of a comparison in depth.

import { changeFigure, comparisonTitle, orderWarning } from "./comparison_parts.js";
import { copyButton } from "./controls.js";
import { html } from "./dom.js";
import { formatChange, formatValue } from "./format.js";
import { serviceHistory } from "./history_view.js";
import {
  callerList,
  card,
  functionName,
  intervalBars,
  muted,
  notesCard,
  placeCell,
  sideFigure,
  stack,
  summary,
  warningList,
} from "./parts.js";
import { dataTable, numberColumn, textColumn } from "./table.js";

/**
 * @param {string} title
 * @param {WhyPart[]} parts
 * @param {string} unit
 * @param {(name: string) => import("./dom.js").Child[]} nameCell
 */
function partsCard(title, parts, unit, nameCell) {
  const rows = parts.map((part) => ({ ...part, significant: false }));
  const value = (/** @type {number | null} */ amount) => formatValue(amount, unit);
  const table = dataTable({
    id: title.toLowerCase(),
    rows,
    pageSize: 8,
    columns: [
      { label: "Name", style: "wide", cell: (part) => nameCell(part.name) },
      numberColumn("Before", (part) => part.base, value),
      numberColumn("After", (part) => part.new, value),
      numberColumn(
        "Change",
        (part) => part.delta,
        (delta) => formatChange(delta, unit),
      ),
      { label: "", style: "bars", cell: intervalBars(rows, unit) },
    ],
  });
  return parts.length > 0 && card(title, table);
}

/**
 * @param {string} path callers joined by " < ", the nearest first
 * @param {import("./parts.js").Links} links
 */
function callersCell(path, links) {
  const [nearest, ...further] = path.split(" < ");
  const href = nearest.startsWith("(") ? undefined : links.function?.(nearest);
  return [functionName(nearest, href), further.length > 0 && callerList(further, links)];
}

/** @param {WhyDocument} why */
function processesCard({ processes, unit }) {
  const value = (/** @type {number | null} */ amount) => formatValue(amount, unit);
  const table = dataTable({
    id: "processes",
    rows: processes,
    pageSize: 12,
    columns: [
      textColumn("Side", (process) => (process.side === "base" ? "before" : "after")),
      textColumn("Instance", (process) => process.instance, "wide"),
      numberColumn("Value", (process) => process.value, value),
      numberColumn("Standard error", (process) => process.error, value),
    ],
  });
  return processes.length > 2 && card("Processes", table);
}

/**
 * @param {WhyDocument} why
 * @param {import("./parts.js").Links} links
 * @param {HTMLElement} [pictures]
 */
export function whyView(why, links, pictures) {
  const { row, unit } = why;
  const plain = (/** @type {string} */ name) => [functionName(name)];
  return stack(
    summary(
      row.status === "unchanged" ? "within noise" : row.status,
      [
        html("h1", {}, placeCell(row)),
        muted(`${comparisonTitle(why)}, ${why.metric}`),
        copyButton("Copy name", () => row.name),
      ],
      [
        sideFigure("Before", why.base, unit, row.base),
        sideFigure("After", why.new, unit, row.new),
        changeFigure("Change per process", row, unit),
      ],
      orderWarning(why, links),
      warningList(why.warnings),
    ),
    pictures,
    partsCard("Callers", why.callers, unit, (path) => callersCell(path, links)),
    why.history && card("History", serviceHistory(why.history, links)),
    html(
      "div",
      { class: "side-by-side" },
      partsCard("Lines", why.lines, unit, plain),
      partsCard("Object sizes", why.sizes, unit, plain),
    ),
    processesCard(why),
    notesCard(why.notes),
  );
}
