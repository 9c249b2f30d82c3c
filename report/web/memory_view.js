// Where a side's RSS goes.

import { html } from "./dom.js";
import { formatTime, formatValue, sentence } from "./format.js";
import { sideMemoryCharts } from "./memory_chart.js";
import { memoryCard } from "./memory_parts.js";
import { card, notesCard, sideFigure, sideName, stack, summary, warningList } from "./parts.js";
import { dataTable, numberColumn, textColumn } from "./table.js";

/** @param {MemoryDocument} memory */
export function memoryView(memory) {
  const { side, change } = memory;
  const bytes = (/** @type {number | null} */ size) => formatValue(size, "bytes");
  const processes = dataTable({
    id: "processes",
    rows: memory.processes,
    columns: [
      textColumn("Instance", (process) => process.instance, "wide"),
      textColumn("Release", (process) => process.release, "tight"),
      textColumn("Last seen (UTC)", (process) => formatTime(process.last_seen), "tight"),
      numberColumn("RSS", (process) => process.memory?.rss ?? null, bytes),
      numberColumn("Peak", (process) => process.peak_rss, bytes),
      numberColumn("Limit", (process) => process.limit, bytes),
      numberColumn("GOMEMLIMIT", (process) => process.gomemlimit, bytes),
    ],
  });
  return stack(
    summary(
      null,
      [
        html("h1", {}, side.service && `${side.service}: `, sideName(side)),
        change && html("p", { class: "answer" }, sentence(change)),
      ],
      [sideFigure("RSS per process", side, "bytes", memory.memory.rss)],
      warningList(memory.warnings),
    ),
    card(
      "RSS through time",
      sideMemoryCharts(memory).map(({ element }) => element),
    ),
    memoryCard([["Last", memory.memory]]),
    card("Processes", processes),
    notesCard(memory.notes),
  );
}
