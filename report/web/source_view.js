// Source lines, or instructions, with their values.

import { html } from "./dom.js";
import { formatCount, formatValue } from "./format.js";
import {
  changeText,
  emptyState,
  functionName,
  muted,
  stack,
  toneOfChange,
  warningList,
} from "./parts.js";

/** @param {SourceValues} values */
function changeOf({ delta_cum: delta, significant }) {
  return { delta: delta ?? 0, significant };
}

/**
 * @param {SourceLine} line
 * @param {SourceDocument} source
 */
function lineRows(line, { has_base: hasBase, unit }) {
  const isSampled = Boolean(line.base_cum || line.new_cum);
  const values = hasBase
    ? [
        formatValue(line.base_cum, unit),
        formatValue(line.new_cum, unit),
        changeText(changeOf(line), unit),
      ]
    : [formatValue(line.new_flat, unit), formatValue(line.new_cum, unit)];
  const row = html(
    "tr",
    { class: isSampled && `sampled ${toneOfChange(changeOf(line))}` },
    values.map((value) => html("td", {}, isSampled && value)),
    html("td", { class: "muted" }, line.address ?? String(line.line || "?")),
    html("td", { class: "text" }, line.text),
  );
  const gap = () =>
    html(
      "tr",
      {},
      values.map(() => html("td")),
      html("td", { class: "muted" }, "⋮"),
    );
  return line.follows_gap ? [gap(), row] : [row];
}

/**
 * @param {SourceFunction} subject
 * @param {SourceDocument} source
 * @param {string} advice
 */
function listing(subject, source, advice) {
  const hasText = subject.lines.some(({ text }) => text !== null);
  const lines = subject.lines.filter((line) => hasText || line.base_cum || line.new_cum);
  const reason = subject.file
    ? `${subject.file} was not found. ${advice}`
    : "The profile names no file.";
  const labels = source.has_base ? ["Before", "After", "Change"] : ["Flat", "Cumulative"];
  const headings = [...labels, source.disassembly ? "Address" : "Line"];
  const total = source.has_base
    ? changeText(changeOf(subject), source.unit)
    : formatValue(subject.new_cum, source.unit);
  const table = html(
    "table",
    { class: source.has_base ? "listing compared" : "listing" },
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        headings.map((label) => html("th", { scope: "col" }, label)),
      ),
    ),
    html(
      "tbody",
      {},
      lines.flatMap((line) => lineRows(line, source)),
    ),
  );
  return html(
    "div",
    {},
    html("div", {}, html("strong", {}, functionName(subject.name)), " ", total),
    html("div", { class: "detail" }, subject.path ?? subject.file),
    !hasText && html("p", { class: "warning" }, html("strong", {}, "No source text "), reason),
    html("div", { class: "scroller", tabindex: 0 }, table),
  );
}

/**
 * @param {SourceDocument} source
 * @param {string} advice what to do about a file that was not found
 */
export function sourceView(source, advice) {
  const { functions, other, notes } = source;
  return stack(
    warningList(source.warnings),
    functions.map((subject) => listing(subject, source, advice)),
    !functions.length && emptyState("No function with samples matches", source.pattern),
    other.count > 0 && muted(`${formatCount(other.count, "smaller function")} left out.`),
    notes.map((note) => html("p", { class: "detail" }, note)),
  );
}
