// Quantities and times as text. Values read as they do on the command line (base/units.c), and
// times are in UTC, as sides are.

const UNKNOWN = "–";
const SIZES = [" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"];
const TIMES = [" ns", " µs", " ms", " s"];
const TIME_UNITS = ["nanoseconds", "microseconds", "milliseconds", "seconds"];

/**
 * @param {number} size not negative
 * @param {string} unit without "/second"
 */
function scale(size, unit) {
  let step = 0;
  if (unit === "bytes") {
    for (; size >= 1023.95 && step + 1 < SIZES.length; step++) size /= 1024;
    return { size, decimals: step ? 1 : 0, suffix: SIZES[step] };
  }
  if (TIME_UNITS.includes(unit)) {
    size *= 1000 ** TIME_UNITS.indexOf(unit);
    for (; size >= 999.95 && step + 1 < TIMES.length; step++) size /= 1000;
    return { size, decimals: step === 3 && size < 100 ? 2 : step ? 1 : 0, suffix: TIMES[step] };
  }
  const isWhole = size >= 100 || Number.isInteger(size);
  return { size, decimals: isWhole ? 0 : size < 1 ? 2 : 1, suffix: "" };
}

/**
 * @param {number | null | undefined} value
 * @param {string} unit
 * @param {string} [plus] what a positive value starts with
 */
export function formatValue(value, unit, plus = "") {
  if (value == null) return UNKNOWN;
  const { size, decimals, suffix } = scale(Math.abs(value), unit.split("/")[0]);
  const digits = size.toFixed(decimals);
  const sign = Number(digits) === 0 ? "" : value < 0 ? "−" : plus;
  const grouped = decimals || suffix ? digits : digits.replace(/\B(?=(\d{3})+$)/g, ",");
  return sign + grouped + suffix + (unit.endsWith("/second") ? "/s" : "");
}

/**
 * @param {number | null | undefined} value
 * @param {string} unit
 */
export function formatChange(value, unit) {
  return formatValue(value, unit, "+");
}

/**
 * @param {Interval} interval
 * @param {string} unit
 */
export function formatInterval([low, high], unit) {
  return `${formatChange(low, unit)} to ${formatChange(high, unit)}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  return whole ? `${((100 * part) / whole).toFixed(1)}%` : UNKNOWN;
}

/**
 * A change as a percentage of what there was.
 * @param {number | null} delta
 * @param {number | null} base
 */
export function formatGrowth(delta, base) {
  if (delta === null || base === null) return UNKNOWN;
  if (!delta) return "0%";
  if (!base) return "new";
  return (delta < 0 ? "−" : "+") + formatShare(Math.abs(delta), Math.abs(base));
}

/**
 * @param {number} count
 * @param {string} noun in the singular
 */
export function formatCount(count, noun) {
  const ending = count === 1 ? "" : noun.endsWith("s") ? "es" : "s";
  return `${formatValue(count, "count")} ${noun}${ending}`;
}

/**
 * The two largest units: "1h30m".
 * @param {number} seconds
 */
export function formatDuration(seconds) {
  const steps = [86400, 3600, 60, 1];
  const step = steps.findIndex((length) => seconds >= length || length === 1);
  const minor = step < 3 ? Math.floor((seconds % steps[step]) / steps[step + 1]) : 0;
  const major = `${Math.floor(seconds / steps[step])}${"dhms"[step]}`;
  return minor ? `${major}${minor}${"dhms"[step + 1]}` : major;
}

/**
 * "2026-12-25 09:00:00"
 * @param {string | number | null} time RFC 3339, or milliseconds since 1970
 */
export function formatTime(time) {
  return time === null ? UNKNOWN : new Date(time).toISOString().slice(0, 19).replace("T", " ");
}

/** @param {string | null} time */
export function formatAge(time) {
  if (time === null) return "never";
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  return seconds < -60 ? formatTime(time) : `${formatDuration(Math.max(seconds, 0))} ago`;
}

/**
 * A clause from the server as a sentence. A name that it begins with keeps its case.
 * @param {string} clause
 */
export function sentence(clause) {
  return `${clause.replace(/^[a-z](?=[a-z]*[ ,])/, (letter) => letter.toUpperCase())}.`;
}
