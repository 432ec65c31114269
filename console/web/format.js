// Writes amounts, times and names for people to read.

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} n */
export const amount = (n) => compact.format(n);

/** @param {number} n @param {string} noun */
export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} perSecond */
export const rate = (perSecond) => `${amount(perSecond < 10 ? Math.round(perSecond * 10) / 10 : Math.round(perSecond))}/s`;

/** @param {number} n */
export function bytes(n) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), units.length - 1);
  const scaled = n / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 10 ? 1 : 0)} ${units[power]}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds >= 2 * 86400) return `${Math.round(seconds / 86400)} d`;
  if (seconds >= 2 * 3600) return `${Math.round(seconds / 3600)} h`;
  if (seconds >= 120) return `${Math.round(seconds / 60)} min`;
  return `${Math.max(Math.round(seconds), 0)} s`;
}

/** @param {number} seconds since the epoch */
export const instant = (seconds) => new Date(Math.round(seconds * 1000)).toISOString().replace("T", " ").replace(/(\.000)?Z$/, "");

/**
 * Reads a date or a timestamp as the server writes it, in UTC unless it has an offset.
 * @param {string} text
 * @returns {number} seconds since the epoch, or NaN
 */
export function epoch(text) {
  const parts = /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d)(\.\d+)?(?:([+-]\d\d)(:\d\d)?)?)?$/.exec(text);
  if (!parts) return NaN;
  const [, day, time = "00:00:00", fraction = "0", hours = "+00", minutes = ":00"] = parts;
  return Date.parse(`${day}T${time}${hours}${minutes}`) / 1000 + Number(fraction);
}

/** @param {string} name */
export const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

/** A name as one would type it. @param {string} name */
export const spelt = (name) => (/^[a-z_][a-z0-9_]*$/.test(name) ? name : quoted(name));
