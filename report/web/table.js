// A table that sorts and filters its rows. Only a page of them is in the document at first, so a
// report of every row opens as quickly as one of twenty.

import { searchBox } from "./controls.js";
import { fill, html, moveFocusTo } from "./dom.js";
import { formatCount } from "./format.js";
import { readState, watchParameters, writeState } from "./state.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} label
 * @property {(row: Row) => Child | Child[]} cell
 * @property {(row: Row) => number | string | null} [order] makes it sortable
 * @property {string} [style] any of "number", "tight", "wide", "heading", "long", which breaks
 *   anywhere, and "bars", which a phone leaves out
 */

/**
 * @template Row
 * @typedef {object} Table
 * @property {string} id names its parameters in the URL
 * @property {(Column<Row> | false)[]} columns
 * @property {Row[]} rows
 * @property {(row: Row) => string} [text] makes it searchable
 * @property {Record<string, Child>} [footer] by column label
 * @property {number} [pageSize]
 */

const LEAST_ROWS_TO_SEARCH = 2;

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {string} sort a column's label, after "-" for descending
 */
function sortRows(rows, columns, sort) {
  const order = columns.find((column) => column.label === sort.replace(/^-/, ""))?.order;
  if (!order) return rows;
  const direction = sort.startsWith("-") ? -1 : 1;
  return [...rows].sort((left, right) => {
    const [a, b] = [order(left), order(right)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return direction * (a < b ? -1 : a > b ? 1 : 0);
  });
}

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {string} sortName
 */
function headerCell({ label, order, style }, sortName) {
  const cell = html("th", { class: style, scope: "col" }, label);
  if (!order) return cell;
  const [ascending, descending] = [label, `-${label}`];
  const cycle = style?.includes("number") ? [descending, ascending] : [ascending, descending];
  const onclick = () => {
    writeState(
      { [sortName]: cycle[cycle.indexOf(readState().get(sortName) ?? "") + 1] },
      "replace",
    );
  };
  fill(cell, html("button", { onclick }, label));
  watchParameters(cell, [sortName], (state) => {
    const sort = state.get(sortName);
    cell.ariaSort = sort === ascending ? "ascending" : sort === descending ? "descending" : null;
  });
  return cell;
}

/**
 * @template Row
 * @param {Table<Row>} table
 */
export function dataTable({ id, rows, text, footer, pageSize = 50, ...table }) {
  const columns = table.columns.filter((column) => column !== false);
  const [sortName, filterName, countName] = ["sort", "filter", "count"].map(
    (name) => `${id}.${name}`,
  );
  const body = html("tbody");
  const below = html("div", { class: "table-more" });

  /** @param {(column: Column<Row>) => Child | Child[]} content */
  const line = (content) =>
    html(
      "tr",
      {},
      columns.map((column) =>
        html("td", { class: column.style, "data-label": column.label }, content(column)),
      ),
    );

  function showMore() {
    const count = body.rows.length;
    writeState({ [countName]: String(count + 4 * pageSize) }, "replace");
    moveFocusTo(body.rows[count]);
  }

  /** @param {URLSearchParams} state */
  function update(state) {
    const filter = (state.get(filterName) ?? "").trim().toLowerCase();
    const found = rows.filter(
      (row) => !filter || !text || text(row).toLowerCase().includes(filter),
    );
    const shownCount = Math.max(Number(state.get(countName)) || 0, pageSize);
    const shown = sortRows(found, columns, state.get(sortName) ?? "").slice(0, shownCount);
    fill(
      body,
      shown.map((row) => line((column) => column.cell(row))),
    );
    const hidden = formatCount(found.length - shown.length, "row");
    fill(
      below,
      found.length > shown.length &&
        html("button", { onclick: showMore }, `Show more (${hidden} left)`),
      filter && !found.length && "No row matches the filter.",
    );
  }

  const head = html(
    "thead",
    {},
    html(
      "tr",
      {},
      columns.map((column) => headerCell(column, sortName)),
    ),
  );
  const foot =
    footer &&
    html(
      "tfoot",
      {},
      line((column) => footer[column.label]),
    );
  const element = html(
    "div",
    { class: "data-table" },
    text && rows.length >= LEAST_ROWS_TO_SEARCH && searchBox(filterName, "Filter rows"),
    html("div", { class: "scroller" }, html("table", {}, head, body, foot)),
    below,
  );
  watchParameters(element, [sortName, filterName, countName], update);
  return element;
}

/**
 * @template Row
 * @param {string} label
 * @param {(row: Row) => number | null} value
 * @param {(value: number | null) => Child} format
 * @param {string} [style]
 * @returns {Column<Row>}
 */
export function numberColumn(label, value, format, style = "") {
  return { label, order: value, cell: (row) => format(value(row)), style: `number ${style}` };
}

/**
 * @template Row
 * @param {string} label
 * @param {(row: Row) => string} text
 * @param {string} [style]
 * @returns {Column<Row>}
 */
export function textColumn(label, text, style) {
  return { label, order: text, cell: text, style };
}
