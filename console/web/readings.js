// Turns successive readings of the dataflow into rates, and into why something is not moving.
import { counted, instant, spelt } from "./format.js";

/** @import { Dataflow, Item } from "./api.js" */

/**
 * Why an object is not getting on. The cause is the object to look at, so many edges away.
 * @typedef {{grave: boolean, brief: string, cause: string, distance: number, text: string, remedy?: string}} Trouble
 */
/** @typedef {Item & {rate: number, lag: number | null, still: boolean, trouble?: Trouble}} Reading */

/** Rates are averaged over this many readings. A time that is the same in the last `patience` stands still. */
const span = 6;
const patience = 3;

/** @type {{at: number, items: Map<string, Item>}[]} */
let past = [];

/** @param {Item} item */
const traffic = (item) => item.carried ?? (item.hits !== null ? item.hits + (item.misses ?? 0) : item.status !== null ? item.rowsIn : item.rowsOut);

/** @param {Dataflow} dataflow @returns {Map<string, Reading>} */
export function read({ objects, clock }) {
  const at = performance.now() / 1000;
  past = [...past, { at, items: new Map(objects.map((item) => [item.name, item])) }].slice(-span);
  /** @type {Map<string, Reading>} */
  const all = new Map();
  for (const item of objects) {
    const first = past.find(({ items }) => items.has(item.name));
    const moved = traffic(item) - traffic(first?.items.get(item.name) ?? item);
    all.set(item.name, {
      ...item,
      rate: first && moved > 0 ? moved / (at - first.at) : 0,
      lag: item.time === null || item.closed ? null : clock - item.time,
      still: past.length >= patience && past.slice(-patience).every(({ items }) => items.get(item.name)?.time === item.time),
    });
  }
  for (const item of all.values()) item.trouble = ownTrouble(item, all);
  for (const item of all.values()) item.trouble ??= inheritedTrouble(item, all);
  return all;
}

/**
 * Returns what holds back an object's time, then what holds that back, and so on.
 * @param {Reading} item
 * @param {Map<string, Reading>} all
 * @returns {Reading[]}
 */
function holders(item, all) {
  const routers = item.status === null ? item.inputs.flatMap((name) => all.get(name) ?? []).filter((input) => input.kind === "router") : [];
  const next = all.get(item.waitingFor ?? "") ?? routers.sort((a, b) => (a.time ?? -1e18) - (b.time ?? -1e18))[0];
  return next && item.kind !== "table" ? [next, ...holders(next, all)] : [];
}

/** Writes a time for a stream's time column, rounded up. @param {number} seconds @param {Reading} stream */
function timeLiteral(seconds, { units }) {
  const millis = Math.ceil(Math.round(seconds * 1e6) / 1000);
  if (units === null) return `'${instant(millis / 1000)}'`;
  return String(units < 1000 ? Math.ceil(millis / 1000) : BigInt(millis) * BigInt(units / 1000));
}

/** @param {Reading} item @param {Map<string, Reading>} all @returns {Trouble | undefined} */
function ownTrouble(item, all) {
  const { name, kind, error } = item;
  const own = { grave: true, brief: item.status ?? item.state ?? "", cause: name, distance: 0, text: `${error}.` };
  const resume = `ALTER ${kind.toUpperCase()} ${spelt(name)} RESUME;`;
  if (item.status === "failed") return own;
  if (item.status === "paused") return { ...own, remedy: `-- Once there is room:\n${resume}` };
  if (item.state === "failing") return { ...own, text: `${name} is failing: ${error}.` };
  if (item.state === "paused") return { ...own, grave: false, text: `${name} is paused.`, remedy: resume };
  if (item.queued === 0 || item.waitingFor === null || !item.still) return undefined;
  const chain = holders(item, all);
  const cause = chain.at(-1);
  const through = cause && cause.name !== item.waitingFor ? `, and through it for ${cause.name}` : "";
  const held = `${name} holds ${counted(item.queued, "row")} and waits for ${item.waitingFor}${through}`;
  const trouble = { grave: false, brief: `waits for ${item.waitingFor}`, cause: cause?.name ?? name, distance: chain.length, text: `${held}.` };
  if (!cause) return trouble;
  if (cause.kind === "cache") return { ...trouble, text: `${held}, which has not answered.` };
  if (cause.status !== null) return { ...trouble, text: `${held}, which is ${cause.status}.` };
  const source = cause.inputs.map((input) => all.get(input)).find((input) => input?.state === "failing" || input?.state === "paused");
  if (source) return { ...trouble, cause: source.name, text: `${held}, whose source ${source.name} is ${source.state}.` };
  const stream = spelt(cause.name);
  const latest = Math.max(...item.inputs.map((input) => all.get(input)?.time ?? -Infinity));
  const advance = Number.isFinite(latest) ? `-- Say that it is complete so far:\nADVANCE STREAM ${stream} TO ${timeLiteral(latest, cause)};\n` : "";
  return {
    ...trouble,
    text: `${held}, which ${cause.time === null ? "has had no event" : `has only reached ${instant(cause.time)}`}.`,
    remedy: `${advance}-- Let its time pass when it is quiet:\nALTER STREAM ${stream} SET (idle_timeout = '5 seconds');`,
  };
}

/** @param {Reading} item @param {Map<string, Reading>} all @returns {Trouble | undefined} */
function inheritedTrouble(item, all) {
  const stuck = item.status !== null && item.still && holders(item, all).find((holder) => holder.trouble)?.trouble;
  return stuck ? { ...stuck, grave: false, brief: `waits for ${item.waitingFor}` } : undefined;
}
