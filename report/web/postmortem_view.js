// Processes that died: a list of them, and what is known of the one that is chosen.

import { fill, html } from "./dom.js";
import {
  formatChange,
  formatCount,
  formatDuration,
  formatShare,
  formatTime,
  formatValue,
  sentence,
} from "./format.js";
import { processMemoryCharts } from "./memory_chart.js";
import { memoryCard } from "./memory_parts.js";
import { fitSentence, shortenHashes } from "./names.js";
import {
  badge,
  briefName,
  card,
  emptyState,
  figure,
  linkTo,
  muted,
  notesCard,
  placeCell,
  stack,
  summary,
  warningList,
} from "./parts.js";
import { stateLink, watchParameters } from "./state.js";
import { dataTable, numberColumn, textColumn } from "./table.js";

/**
 * @typedef {object} DeathLinks
 * @property {(death: Death, kind: string, name?: string) => string | undefined} [profile] its last
 *   one of a kind, or a function in that
 */

/** @type {Record<string, string | undefined>} */
const CAUSES = { oom: "out of memory", evicted: "evicted", crash: "crashed" };

/** @param {Death} death */
function causeOf({ cause }) {
  return CAUSES[cause] ?? "died";
}

/**
 * A death's name in the URL: "TIME INSTANCE".
 * @param {Death} death
 */
export function deathKey({ time, instance }) {
  return `${time} ${instance}`;
}

/**
 * @param {string} title
 * @param {DeathRow[]} rows
 * @param {string} unit
 * @param {(name: string) => string | undefined} linkOf
 */
function growthCard(title, rows, unit, linkOf) {
  const value = (/** @type {number | null} */ amount) => formatValue(amount, unit);
  const table = dataTable({
    id: unit,
    rows,
    columns: [
      { label: "Name", style: "wide", cell: (row) => placeCell(row, linkOf(row.name)) },
      numberColumn("When steady", (row) => row.base, value),
      numberColumn("At the end", (row) => row.new, value),
      numberColumn(
        "Change",
        (row) => row.delta,
        (delta) => formatChange(delta, unit),
      ),
    ],
  });
  return rows.length > 0 && card(title, table);
}

/**
 * @param {Death} death
 * @param {DeathLinks} links
 */
function deathReport(death, links) {
  const { memory, limit, started, onset, snapshot } = death;
  const before = (/** @type {string} */ time) =>
    formatDuration((Date.parse(death.time) - Date.parse(time)) / 1e3);
  const charts = processMemoryCharts(death);
  const clauses = [death.reason, death.growth, death.memory_change];
  return [
    summary(
      causeOf(death),
      [
        html("h1", {}, `${death.service}: ${death.instance}`),
        muted(
          `${formatTime(death.time)} UTC`,
          death.release && `, ${shortenHashes(death.release)}`,
        ),
        ...clauses.map(
          (clause) => clause && html("p", { class: "answer" }, sentence(fitSentence(clause))),
        ),
      ],
      [
        memory &&
          figure(
            "Last RSS",
            formatValue(memory.rss, "bytes"),
            limit
              ? `${formatShare(memory.rss, limit)} of ${formatValue(limit, "bytes")} (${death.limit_source})`
              : "No limit is known",
          ),
        started && figure("Lived", before(started), `from ${formatTime(started)} UTC`),
        onset && figure("Grew for", before(onset), `from ${formatTime(onset)} UTC`),
        death.exit_code !== null &&
          figure("Exit code", String(death.exit_code), formatCount(death.restarts ?? 0, "restart")),
        snapshot !== null &&
          figure(
            "Last heap profile",
            linkTo(links.profile?.(death, "heap"), {}, `snap:${snapshot}`),
            `${formatTime(death.snapshot_time)} UTC`,
          ),
      ],
    ),
    growthCard("Heap that grew", death.rows, "bytes", (name) =>
      links.profile?.(death, "heap", name),
    ),
    growthCard("Goroutines that grew", death.goroutines, "count", (name) =>
      links.profile?.(death, "goroutine", name),
    ),
    charts.length > 0 && card("RSS until the end", charts),
    memory && memoryCard([["At the end", memory]]),
  ];
}

/** @param {PostmortemDocument} postmortem */
function deathsTable({ deaths, other }) {
  /** @param {Death} death */
  const timeCell = (death) =>
    linkTo(
      { href: () => stateLink({ death: deathKey(death) }), reveals: "main" },
      {},
      formatTime(death.time),
    );
  return dataTable({
    id: "deaths",
    rows: deaths,
    text: (death) =>
      [death.service, death.instance, death.release, causeOf(death), death.rows[0]?.name].join(" "),
    columns: [
      { label: "Time (UTC)", style: "tight", order: (death) => death.time, cell: timeCell },
      { label: "Cause", order: causeOf, cell: (death) => badge(causeOf(death)) },
      textColumn("Process", (death) => `${death.service} ${death.instance}`, "long"),
      textColumn("Release", (death) => shortenHashes(death.release ?? ""), "long"),
      numberColumn(
        "Last RSS",
        (death) => death.memory?.rss ?? null,
        (rss) => formatValue(rss, "bytes"),
      ),
      { label: "Grew most", cell: ({ rows }) => rows[0] && briefName(rows[0].name) },
    ],
    footer: other.count ? { Process: formatCount(other.count, "earlier death") } : undefined,
  });
}

/**
 * @param {PostmortemDocument} postmortem
 * @param {DeathLinks} links
 */
export function postmortemView(postmortem, links) {
  const { deaths } = postmortem;
  const chosen = stack();
  watchParameters(chosen, ["death"], (state) => {
    const key = state.get("death");
    const death = key ? deaths.find((other) => deathKey(other) === key) : deaths[0];
    const absence = key
      ? emptyState("This death is not on record", `Nothing is stored any more of ${key}.`)
      : emptyState("No process died", "A deploy or a scale-down is no death.");
    fill(chosen, death ? deathReport(death, links) : card("Deaths", absence));
  });
  return stack(
    warningList(postmortem.warnings),
    chosen,
    deaths.length > 0 && card("Deaths", deathsTable(postmortem)),
    notesCard(postmortem.notes),
  );
}
