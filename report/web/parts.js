// The small pieces that views are put together from.

import { html, svg } from "./dom.js";
import { formatChange, formatCount, formatInterval, formatTime, formatValue } from "./format.js";
import { fitName, fitSentence, shortenHashes, shortName, splitPath } from "./names.js";
import { watchState } from "./state.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * An `href` is asked again whenever the URL changes, and a click scrolls to what `reveals` selects.
 * @typedef {string | {href: () => string, reveals?: string}} Address
 */

/**
 * Where a click leads. A report on its own has few of these.
 * @typedef {object} Links
 * @property {(row: Place) => Address | undefined} [row]
 * @property {(name: string) => Address | undefined} [function] a cause, or a caller
 * @property {(base: string, next: string) => string} [releases] their comparison
 * @property {(base: string, next: string, name: string) => string} [cause] a function in that
 * @property {(base: string, next: string) => string} [scorecard]
 * @property {string} [swapped] the same comparison, the other way round
 */

/** A tone is a colour and a sign, so that colour is never the only cue. */
const SIGNS = { bad: "▲", good: "▼", mixed: "◆", calm: "●", unknown: "○" };

/** @type {Record<string, keyof typeof SIGNS | undefined>} */
const TONES = {
  regressed: "bad",
  new: "bad",
  leak: "bad",
  failed: "bad",
  failing: "bad",
  critical: "bad",
  died: "bad",
  crashed: "bad",
  evicted: "bad",
  "out of memory": "bad",
  improved: "good",
  removed: "good",
  mixed: "mixed",
  grew: "mixed",
  filling: "mixed",
  warning: "mixed",
  undecided: "mixed",
  "insufficient data": "unknown",
  absent: "unknown",
  idle: "unknown",
  gone: "unknown",
};

/** @param {string} word a verdict, status or severity */
export function toneOf(word) {
  return TONES[word.toLowerCase()] ?? "calm";
}

/** @param {string} word */
export function badge(word) {
  const tone = toneOf(word);
  const sign = html("span", { class: "sign", "aria-hidden": "true" }, SIGNS[tone]);
  return html("span", { class: `badge ${tone}` }, sign, word);
}

/** @param {{delta: number, significant: boolean}} change */
export function toneOfChange({ delta, significant }) {
  return !significant || !delta ? "calm" : delta > 0 ? "bad" : "good";
}

/**
 * @param {{delta: number, significant: boolean}} change
 * @param {string} unit
 */
export function changeText(change, unit) {
  const className = `change ${toneOfChange(change)}`;
  return html("span", { class: className }, formatChange(change.delta, unit));
}

/** @param {(Child | Child[])[]} children */
export function muted(...children) {
  return html("span", { class: "muted" }, ...children);
}

/** @param {(Child | Child[])[]} children */
export function stack(...children) {
  return html("div", { class: "stack" }, ...children);
}

/**
 * @param {string} title
 * @param {(Child | Child[])[]} children
 */
export function card(title, ...children) {
  return html(
    "section",
    { class: "card", "aria-label": title },
    html("h2", {}, title),
    ...children,
  );
}

/**
 * What stands in for content that is not there, and says what to do.
 * @param {string} title
 * @param {Child[]} advice
 */
export function emptyState(title, ...advice) {
  return html("div", { class: "empty" }, html("strong", {}, title), html("div", {}, advice));
}

/**
 * @param {string} title
 * @param {Child[]} details
 */
export function errorState(title, ...details) {
  const element = emptyState(title, ...details);
  element.classList.add("error");
  element.setAttribute("role", "alert");
  return element;
}

/**
 * @param {string} label
 * @param {Child} value
 * @param {Child[]} details a line each
 */
export function figure(label, value, ...details) {
  return html(
    "div",
    { class: "figure" },
    html("div", { class: "figure-label" }, label),
    html("div", { class: "figure-value" }, value),
    details.map((detail) => detail && html("div", { class: "detail" }, detail)),
  );
}

/**
 * What a side resolved to, and how much of it counts.
 * @param {Side} side
 * @returns {Child[]}
 */
export function sideDetails(side) {
  const counts = [formatCount(side.processes, "process"), formatCount(side.snapshots, "snapshot")];
  const leftOut = [
    side.warmup && `${side.warmup} in warm-up`,
    side.stale && `${side.stale} stale`,
  ].filter(Boolean);
  return [
    side.description ?? side.selector,
    side.snapshots > 1 && counts.join(", "),
    leftOut.length > 0 && `left out: ${leftOut.join(", ")}`,
    side.last_seen && `${side.snapshots > 1 ? "until " : ""}${formatTime(side.last_seen)} UTC`,
  ];
}

/**
 * @param {string} label
 * @param {Side} side
 * @param {string} unit
 * @param {number} [value]
 */
export function sideFigure(label, side, unit, value = side.total) {
  return figure(label, formatValue(value, unit), ...sideDetails(side));
}

/** @param {Side} side */
export function sideName(side) {
  const isNarrowed = /\.\.|\{/.test(side.selector.replace(side.release ?? "", ""));
  return shortenHashes(
    side.release && side.snapshots > 1 && !isNarrowed ? side.release : side.selector,
  );
}

/**
 * The card at the top of a report.
 * @param {string | null} verdict
 * @param {Child[]} heading
 * @param {Child[]} figures
 * @param {(Child | Child[])[]} rest
 */
export function summary(verdict, heading, figures, ...rest) {
  return html(
    "section",
    { class: `card summary ${toneOf(verdict ?? "")}`, "aria-label": "Summary" },
    html("div", { class: "summary-heading" }, verdict && badge(verdict), heading),
    html("div", { class: "figures" }, figures),
    ...rest,
  );
}

/** @param {string[]} warnings */
export function warningList(warnings) {
  return warnings.map((text) =>
    html("p", { class: "warning" }, html("strong", {}, "Warning "), fitSentence(text)),
  );
}

/** @param {string[]} notes */
export function notesCard(notes) {
  const items = notes.map((note) => html("li", {}, fitSentence(note)));
  return items.length > 0 && card("Notes", html("ul", { class: "notes" }, items));
}

/** @param {Gate | null} gate */
export function gateCard(gate) {
  if (!gate) return null;
  const rules = gate.rules.map((rule) =>
    html(
      "li",
      {},
      badge(rule.outcome),
      html("div", {}, html("code", {}, rule.name), " ", fitSentence(rule.reason)),
    ),
  );
  const title = `Check: ${gate.outcome} (exit status ${gate.exit_status})`;
  return card(title, html("ul", { class: "findings" }, rules));
}

/**
 * A link, or plain text where there is nowhere to go.
 * @param {Address | null | undefined} address
 * @param {import("./dom.js").Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function linkTo(address, attributes, ...children) {
  if (!address) return html("span", attributes, ...children);
  if (typeof address === "string") return html("a", { ...attributes, href: address }, ...children);
  const { reveals } = address;
  const onclick = reveals && (() => document.querySelector(reveals)?.scrollIntoView());
  const link = html("a", { ...attributes, onclick }, ...children);
  watchState(link, () => (link.href = address.href()));
  return link;
}

/**
 * A function's name, with its import path toned down.
 * @param {string} name
 * @param {Address} [href]
 */
export function functionName(name, href) {
  const [path, rest] = splitPath(fitName(name));
  const attributes = { class: "name", title: path + rest !== name && name };
  return linkTo(href, attributes, path && muted(path), html("span", { class: "own" }, rest));
}

/**
 * The same without the path, where room is short.
 * @param {string} name
 * @param {Address} [href]
 */
export function briefName(name, href) {
  return linkTo(href, { class: "name", title: name }, shortName(name));
}

/**
 * @param {Place & {renamed_from?: string}} place
 * @param {Address} [href]
 */
export function placeCell(place, href) {
  const file = place.file.split("/").slice(-2).join("/");
  const details = [
    file && (place.line ? `${file}:${place.line}` : file),
    place.via && `via ${shortName(place.via)}`,
    place.renamed_from && `was ${fitName(place.renamed_from)}`,
  ].filter(Boolean);
  const callers = (place.frames ?? []).slice(1);
  return [
    functionName(place.name, href),
    details.length > 0 && html("div", { class: "detail", title: place.file }, details.join(" · ")),
    callers.length > 0 && callerList(callers),
  ];
}

/**
 * @param {string[]} callers nearest first
 * @param {Links} [links]
 */
export function callerList(callers, links) {
  return html(
    "details",
    { class: "detail" },
    html("summary", {}, `from ${callers.slice(0, 2).map(shortName).join(" ← ")}`),
    callers.map((name) => html("div", {}, functionName(name, links?.function?.(name)))),
  );
}

/**
 * Returns a function that draws one change as a bar from zero, with its interval as a whisker. All
 * its bars share the scale that fits `changes`.
 * @template {{delta: number, significant: boolean, interval?: Interval}} T
 * @param {T[]} changes
 * @param {string} unit
 */
export function intervalBars(changes, unit) {
  const ends = changes.flatMap(({ delta, interval }) => [delta, ...(interval ?? [])]);
  const least = ends.reduce((/** @type {number} */ a, b) => Math.min(a, b ?? 0), 0);
  const most = ends.reduce((/** @type {number} */ a, b) => Math.max(a, b ?? 0), 0);
  const x = (/** @type {number} */ value) => 2 + (156 * (value - least)) / (most - least || 1);

  return (/** @type {T} */ change) => {
    const [low, high] = change.interval ?? [null, null];
    const hasInterval = low !== null && high !== null && low < high;
    const label = hasInterval
      ? `95% interval: ${formatInterval([low, high], unit)}`
      : formatChange(change.delta, unit);
    return svg(
      "svg",
      { class: `bar ${toneOfChange(change)}`, viewBox: "0 0 160 20", role: "img" },
      svg("title", {}, label),
      svg("rect", {
        x: x(Math.min(0, change.delta)),
        y: 4,
        width: Math.abs(x(change.delta) - x(0)),
        height: 12,
      }),
      svg("path", { class: "zero", d: `M${x(0)} 0v20` }),
      hasInterval && svg("path", { d: `M${x(low)} 7v6m0-3H${x(high)}m0-3v6` }),
    );
  };
}
