// A comparison: the verdict, what changed, and what else was found.

import {
  changeFigure,
  comparisonTitle,
  decidingChange,
  orderWarning,
  trafficFigure,
} from "./comparison_parts.js";
import { html } from "./dom.js";
import { flameCard, flameLinks } from "./flame.js";
import { formatChange, formatCount, formatGrowth, formatValue } from "./format.js";
import { memoryCard } from "./memory_parts.js";
import { fitSentence, shortName } from "./names.js";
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

const CAUSE_COUNT = 3;

/**
 * The functions that explain a rise, and what only moved.
 * @param {DiffDocument} diff
 * @param {Links} links
 */
function causeLines({ causes = [], moves = [], unit, verdict, deciding }, links) {
  const named = (/** @type {string} */ name) => functionName(name, links.function?.(name));
  /** @type {(label: string, ...rest: import("./dom.js").Child[]) => HTMLElement} */
  const line = (label, ...rest) => html("p", {}, html("strong", {}, `${label} `), rest);
  const isUnexplained = verdict === "REGRESSED" && deciding && deciding.source !== "function";
  return [
    ...causes
      .slice(0, CAUSE_COUNT)
      .map((cause) =>
        line("Cause", named(cause.name), " ", changeText(cause, unit), muted(" with its callees")),
      ),
    causes.length > CAUSE_COUNT &&
      muted(`And ${formatCount(causes.length - CAUSE_COUNT, "smaller cause")}.`),
    isUnexplained &&
      !causes.length &&
      !moves.length &&
      muted("No one function stands out as the cause."),
    ...moves
      .slice(0, CAUSE_COUNT)
      .map(({ amount, from, to, caller }) =>
        line(
          "Moved",
          `${formatValue(amount, unit)} from `,
          named(from),
          " to ",
          named(to),
          ", under ",
          named(caller),
        ),
      ),
  ];
}

/**
 * What a change that is not significant leaves open.
 * @param {Estimate} total
 * @param {string} unit
 */
function detectionLimit({ significant, detectable, interval, adjusted }, unit) {
  if (significant || !detectable) return null;
  // A verdict asks for more than a 95% interval does, so one that excludes zero may not be enough.
  const [low, high] = adjusted?.interval ?? interval;
  const standing =
    (low ?? 0) > 0 || (high ?? 0) < 0 ? "Too uncertain to decide the verdict" : "Within noise";
  return `${standing}${adjusted ? " at equal traffic" : ""}. A rise of ${formatValue(detectable, unit)} would be found`;
}

/**
 * The figure that decides comes first, and the profiles' total beside it if that is another.
 * @param {DiffDocument} diff
 * @param {Links} links
 */
function diffSummary(diff, links) {
  const { total, unit } = diff;
  const deciding = decidingChange(diff.deciding, diff.gauge, total);
  /** @type {(label: string, change: Estimate, ...details: string[]) => HTMLElement} */
  const shown = (label, change, ...details) =>
    changeFigure(label, change, unit, diff.noise_model && detectionLimit(change, unit), ...details);
  const learned = diff.learned_from
    ? `, noise learned from ${formatCount(diff.learned_from, "release")}`
    : "";
  const isOfTotal = deciding.source === "profile";
  return summary(
    diff.verdict,
    [
      html("h1", {}, comparisonTitle(diff)),
      muted(`${diff.metric}, ${diff.confidence} confidence${learned}`),
    ],
    [
      !isOfTotal &&
        shown(`Change of ${shortName(deciding.label)}`, deciding, "This decides the verdict"),
      shown(isOfTotal ? "Change per process" : "Change of the profiles’ total", total),
      sideFigure("Before", diff.base, unit),
      sideFigure("After", diff.new, unit),
      trafficFigure(diff.traffic, diff.traffic_ratio),
    ],
    orderWarning(diff, links),
    causeLines(diff, links),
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
    textColumn("Shared object", (row) => row.dso ?? ""),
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
 * @param {Links} links
 */
function changesTable(diff, links) {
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
        cell: (row) => placeCell(row, links.row?.(row)),
      },
      {
        label: "Status",
        order: (row) => row.status,
        cell: (row) => [
          badge(row.status === "unchanged" ? "within noise" : row.status),
          row.outside_verdict && html("div", { class: "detail" }, "not in the verdict"),
        ],
      },
      ...computedColumns(diff),
      numberColumn("Before", (row) => row.base, value),
      numberColumn("After", (row) => row.new, value),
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
            fitSentence(sentence),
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
      textColumn("Rule", (rename) => rename.rule),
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
  const allLinks = { ...flameLinks(diff.stacks), ...links };
  return stack(
    diffSummary(diff, allLinks),
    gateCard(diff.gate),
    card(`Changes by ${diff.by}`, changesTable(diff, allLinks)),
    pictures,
    findingsCard(diff),
    diff.memory &&
      memoryCard([
        ["Before", diff.memory.base],
        ["After", diff.memory.new],
      ]),
    contextCard(diff),
    renamesCard(diff),
    notesCard(diff.notes),
  );
}
