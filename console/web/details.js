// The panel beside the dataflow: one object's figures, definition and plan.
import { problemOf, readText } from "./api.js";
import { button, byId, make, refresh } from "./dom.js";
import { bytes, counted, duration, instant, quoted, rate } from "./format.js";
import { execute } from "./query.js";

/** @import { Reading } from "./readings.js" */

const panel = byId("details");
const advice = make("div", "advice");
const facts = make("dl", "");

/** @param {Reading} item @returns {[string, string | false | null][]} */
function factsOf(item) {
  const query = item.status !== null;
  const holds = item.events !== null || /^(table|materialized view)$/.test(item.kind);
  return [
    ["Status", item.closed ? "closed" : (item.status ?? item.state)],
    ["Waits for", item.waitingFor],
    [query ? "Now" : "Frontier", (query || item.events !== null) && (item.time === null ? "none yet" : `${instant(item.time)} UTC`)],
    ["Lag", item.lag !== null && `${duration(item.lag)} behind the clock`],
    ["Behind", item.backlog !== null && item.backlog.toLocaleString("en")],
    [query ? "Input" : "Rate", item.kind !== "view" && rate(item.rate)],
    ["Queued", query && counted(item.queued, "row")],
    ["State", item.stateRows !== null && `${counted(item.stateRows, "row")}, ${bytes(item.stateBytes ?? 0)}`],
    ["Events", (item.events ?? item.carried)?.toLocaleString("en") ?? null],
    ["Past the frontier", Boolean(item.waiting) && counted(item.waiting ?? 0, "event")],
    [item.events === null ? "Holds" : "History", holds && `${counted(item.rows, "row")}, ${bytes(item.bytes)}`],
    ["Lookups", item.hits !== null && `${counted(item.hits, "hit")}, ${item.misses?.toLocaleString("en")} missed`],
    ["Subscribers", item.subscribers?.toLocaleString("en") ?? null],
    ["Rejected", item.kind !== "view" && counted(item.rejected, "row")],
    ["Last error", item.error],
  ];
}

/** @param {Reading} item @param {Map<string, Reading>} all */
export function updateDetails(item, all) {
  const caused = [...all.values()].flatMap((other) => (other.trouble?.cause === item.name ? other.trouble : []));
  const trouble = item.trouble ?? caused.sort((a, b) => a.distance - b.distance)[0];
  refresh(advice, trouble ? [make("p", trouble.grave ? "bad" : "slow", trouble.text), ...(trouble.remedy ? [make("pre", "", trouble.remedy)] : [])] : []);
  refresh(facts, factsOf(item).flatMap(([name, value]) => (value ? [make("dt", "", name), make("dd", "", value)] : [])));
}

/** @param {string} title @param {Promise<string>} text */
function section(title, text) {
  const block = make("pre", title.toLowerCase());
  text.then((lines) => block.append(lines), (thrown) => block.append(problemOf(thrown).message));
  return [make("h4", "", title), block];
}

/** @param {Reading} item @param {Promise<string>} definition */
async function planOf({ name, kind }, definition) {
  if (kind === "router") return readText(`EXPLAIN ${await definition}`);
  return readText(`EXPLAIN ${kind === "view" ? "" : "ANALYZE"} ${kind} ${quoted(name)}`);
}

/** @param {Reading} item @param {Map<string, Reading>} all @param {() => void} close */
export function showDetails(item, all, close) {
  const { name, kind } = item;
  const rejects = `SELECT time, reason, detail, data FROM freshet.rejects WHERE object = '${name.replaceAll("'", "''")}' ORDER BY time DESC LIMIT 100`;
  /** @param {string} label @param {string} sql */
  const action = (label, sql) => button("", label, () => {
    void execute(sql, false);
    if (byId("work").classList.contains("expanded")) byId("expand").click();
    byId("result").scrollIntoView({ block: "nearest" });
  });
  const actions = [
    ...(/^(stream|table|view|materialized view)$/.test(kind) ? [action("Watch", `SUBSCRIBE ${quoted(name)}`)] : []),
    ...(kind === "view" ? [] : [action("Rejects", rejects)]),
    Object.assign(button("", "×", close), { ariaLabel: "Close" }),
  ];
  const definition = readText(`SHOW CREATE ${quoted(name)}`);
  const plan = item.status !== null || kind === "view" ? section("Plan", planOf(item, definition)) : [];
  panel.replaceChildren(make("header", "", make("h3", "", name), ...actions), advice, facts, ...section("Definition", definition), ...plan);
  panel.hidden = false;
  panel.scrollTop = 0;
  updateDetails(item, all);
}

export function hideDetails() {
  panel.hidden = true;
}
