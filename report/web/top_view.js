// One side: where its total is.

import { html } from "./dom.js";
import { flameCard, flameLinks } from "./flame.js";
import { formatCount, formatShare, formatValue } from "./format.js";
import {
  card,
  emptyState,
  intervalBars,
  muted,
  notesCard,
  placeCell,
  sideFigure,
  sideName,
  stack,
  summary,
  warningList,
} from "./parts.js";
import { dataTable, numberColumn } from "./table.js";

/**
 * @param {TopDocument} top
 * @param {import("./parts.js").Links} links
 */
function topTable({ rows, unit, total, other }, links) {
  if (!rows.length) return emptyState("No samples", "Try another metric, or fewer filters.");
  const value = (/** @type {number | null} */ amount) => formatValue(amount, unit);
  const asBar = (/** @type {{flat: number}} */ row) => ({ delta: row.flat, significant: false });
  const bar = intervalBars(rows.map(asBar), unit);
  return dataTable({
    id: "rows",
    rows,
    pageSize: 10,
    text: (row) => [row.name, row.file, row.frames].join(" "),
    columns: [
      {
        label: "Name",
        style: "wide",
        order: (row) => row.name,
        cell: (row) => placeCell(row, links.row?.(row)),
      },
      numberColumn("Flat", (row) => row.flat, value),
      numberColumn(
        "Share",
        (row) => row.flat,
        (flat) => formatShare(flat ?? 0, total),
      ),
      { label: "", style: "bars", cell: (row) => bar(asBar(row)) },
      numberColumn("Cumulative", (row) => row.cum, value),
    ],
    footer: other.count
      ? { Name: formatCount(other.count, "other row"), Flat: value(other.flat) }
      : undefined,
  });
}

/**
 * @param {TopDocument} top
 * @param {import("./parts.js").Links} links
 * @param {HTMLElement} [pictures] in place of the flame graph
 */
export function topView(top, links, pictures = flameCard(top)) {
  const { side } = top;
  return stack(
    summary(
      null,
      [html("h1", {}, side.service && `${side.service}: `, sideName(side)), muted(top.metric)],
      [sideFigure("Total per process", side, top.unit)],
      warningList(top.warnings),
    ),
    card(`Largest by ${top.by}`, topTable(top, { ...flameLinks(top.stacks), ...links })),
    pictures,
    notesCard(top.notes),
  );
}
