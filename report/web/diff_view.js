// A comparison: the verdict, what changed, and what else was found.

import { html } from "./dom.js";
import { flameCard, flameLinks } from "./flame.js";
import { formatChange, formatCount, formatGrowth, formatInterval, formatValue } from "./format.js";
import {
  badge,
  card,
  changeText,
  emptyState,
  figure,
  functionName,
  gateCard,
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
import { dataTable, numberColumn, textColumn } from "./table.js";

/** @typedef {import("./parts.js").Links} Links */

/**
 * @param {string} label
 * @param {Estimate} change
 * @param {string} unit
 * @param {import("./dom.js").Child[]} details
 */
export function changeFigure(label, change, unit, ...details) {
  const [low, high] = change.interval;
  return figure(
    label,
    html(
      "span",
      {},
      changeText(change, unit),
      " ",
      html("small", {}, formatGrowth(change.delta, change.base)),
    ),
    low !== high && `95% interval ${formatInterval(change.interval, unit)}`,
    ...details,
  );
}

/** @param {DiffDocument | WhyDocument} report */
export function comparisonTitle({ base, new: next }) {
  const service = base.service === next.service && base.service ? `${base.service}: ` : "";
  return `${service}${sideName(base)} → ${sideName(next)}`;
}

/** @param {DiffDocument} diff */
function diffSummary(diff) {
  const { total, gauge, unit } = diff;
  // A verdict asks for more than a 95% interval does, so one that excludes zero may not be enough.
  const excludesZero = (total.interval?.[0] ?? 0) > 0 || (total.interval?.[1] ?? 0) < 0;
  const standing = excludesZero ? "Too uncertain to decide the verdict" : "Within noise";
  const limit =
    diff.noise_model &&
    !total.significant &&
    Boolean(total.detectable) &&
    `${standing}. A rise of ${formatValue(total.detectable, unit)} would be found`;
  return summary(
    diff.verdict,
    [html("h1", {}, comparisonTitle(diff)), muted(`${diff.metric}, ${diff.confidence} confidence`)],
    [
      sideFigure("Before", diff.base, unit),
      sideFigure("After", diff.new, unit),
      changeFigure("Change per process", total, unit, limit),
      gauge && changeFigure("Live heap, by the runtime", gauge, unit, "This decides on the total"),
    ],
    warningList(diff.warnings),
    diff.advice && html("p", { class: "advice" }, diff.advice),
  );
}

/**
 * The columns of `perf diff`, for a report made with --compute.
 * @param {DiffDocument} diff
 * @returns {import("./table.js").Column<DiffRow>[]}
 */
function computedColumns({ compute, new: next, more }) {
  if (!compute) return [];
  /** @type {(suffix: string) => (value: number | null) => string} */
  const decimals = (suffix) => (value) => (value === null ? "" : value.toFixed(2) + suffix);
  return [
    textColumn("Shared object", (row) => row.dso ?? "", "optional"),
    numberColumn("Baseline", (row) => row.baseline_percent ?? null, decimals("%")),
    ...[next, ...more].map((side, i) =>
      numberColumn(
        `${compute} ${sideName(side)}`,
        (/** @type {DiffRow} */ row) => row.computed?.[i] ?? null,
        decimals(compute.startsWith("delta") ? "%" : ""),
      ),
    ),
  ];
}

/** @param {DiffDocument} diff */
function otherRows({ other }) {
  const noise = other.significant ? `${other.significant} of them beyond noise` : "within noise";
  return `${formatCount(other.count, "other row")}, ${noise}`;
}

/**
 * @param {DiffDocument} diff
 * @param {(name: string) => import("./parts.js").Address | undefined} rowLink
 */
function changesTable(diff, rowLink) {
  const { rows, unit, other, objects_unit: objectsUnit } = diff;
  if (!rows.length) {
    const rest = `${otherRows(diff)}: ${formatChange(other.delta, unit)} together.`;
    if (diff.verdict === "INSUFFICIENT DATA") return emptyState("There is too little data");
    return emptyState("Nothing changed beyond noise", other.count > 0 && rest);
  }
  const value = (/** @type {number | null} */ amount) => formatValue(amount, unit);
  return dataTable({
    id: "rows",
    rows,
    pageSize: 15,
    text: (row) =>
      [row.name, row.file, row.status, row.via, row.renamed_from, row.frames].join(" "),
    columns: [
      {
        label: "Name",
        style: "wide",
        order: (row) => row.name,
        cell: (row) => placeCell(row, rowLink(row.name)),
      },
      {
        label: "Status",
        style: "optional",
        order: (row) => row.status,
        cell: (row) => [
          badge(row.status === "unchanged" ? "within noise" : row.status),
          row.outside_verdict && html("div", { class: "detail" }, "not in the verdict"),
        ],
      },
      ...computedColumns(diff),
      numberColumn("Before", (row) => row.base, value, "optional"),
      numberColumn("After", (row) => row.new, value, "optional"),
      {
        label: "Change",
        style: "number",
        order: (row) => row.delta,
        cell: (row) => changeText(row, unit),
      },
      { label: "95% interval", style: "bars", cell: intervalBars(rows, unit) },
      objectsUnit !== null &&
        numberColumn(
          "Objects",
          (row) => row.delta_objects,
          (count) => formatChange(count, objectsUnit),
          "optional",
        ),
    ],
    footer: other.count
      ? { Name: otherRows(diff), Change: formatChange(other.delta, unit) }
      : undefined,
  });
}

/** @param {DiffDocument} diff */
function findingsCard({ findings }) {
  const items = Object.entries(findings).flatMap(([state, group]) =>
    group.map(({ severity, subject, summary: sentence, advice }) =>
      html(
        "li",
        {},
        badge(state === "resolved" ? state : severity),
        html(
          "div",
          {},
          html(
            "div",
            {},
            sentence,
            state !== "resolved" && muted(state === "new" ? " (new)" : " (as before)"),
          ),
          subject !== null && !sentence.includes(subject) && functionName(subject),
          advice && html("div", { class: "detail" }, advice),
        ),
      ),
    ),
  );
  return items.length > 0 && card("Findings", html("ul", { class: "findings" }, items));
}

/** @param {DiffDocument} diff */
function contextCard({ context }) {
  const figures = context.map(({ label, unit, base, new: next }) =>
    figure(
      label,
      formatValue(next, unit),
      `from ${formatValue(base, unit)}, ${formatGrowth(next === null ? null : next - base, base)}`,
    ),
  );
  return (
    figures.length > 0 && card("Beside the profile", html("div", { class: "figures" }, figures))
  );
}

/** @param {DiffDocument} diff */
function renamesCard({ renames }) {
  if (!renames.length) return null;
  const table = dataTable({
    id: "renames",
    rows: renames,
    columns: [
      { label: "Before", cell: (rename) => functionName(rename.from) },
      { label: "After", cell: (rename) => functionName(rename.to) },
      textColumn("Rule", (rename) => rename.rule, "optional"),
    ],
  });
  const title = `${formatCount(renames.length, "rename")} paired`;
  return html("details", { class: "card" }, html("summary", {}, title), table);
}

/**
 * @param {DiffDocument} diff
 * @param {Links} links
 * @param {HTMLElement} [pictures] in place of the flame graph
 */
export function diffView(diff, links, pictures = flameCard(diff)) {
  return stack(
    diffSummary(diff),
    gateCard(diff.gate),
    card(`Changes by ${diff.by}`, changesTable(diff, links.row ?? flameLinks(diff.stacks))),
    findingsCard(diff),
    contextCard(diff),
    pictures,
    renamesCard(diff),
    notesCard(diff.notes),
  );
}
