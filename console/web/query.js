// Runs the editor's statements, and shows their messages and their result. A live
// result stays until another result takes its place, so other statements can feed it.
import { problemOf, run } from "./api.js";
import { addToChart, drawChart, startChart } from "./chart.js";
import { byId, make } from "./dom.js";
import { Editor } from "./editor.js";
import { Table } from "./table.js";

/** @import { Head, Problem, Row } from "./api.js" */

const example = `CREATE STREAM IF NOT EXISTS example
  (sensor_id int, temperature float8);
CREATE SOURCE IF NOT EXISTS example_feed INTO example
  WITH (connector = 'generator', keys = 3);

-- Press Watch.
SELECT sensor_id, max(temperature), count(*)
FROM example [RANGE 10 SECONDS SLIDE 1 SECOND]
GROUP BY sensor_id;
`;

/** The least time between two drawings, in milliseconds. A slow drawing earns a longer pause. */
const leastPause = 150;
const maxMessages = 200;

const messages = byId("messages");

export const editor = new Editor(byId("editor"), byId("main").nonce ?? "", (watch) => runChosen(watch));

/** The result on show, and the run that it is from. @type {{table: Table, owner: AbortController, cut: boolean} | undefined} */
let shown;
/** The runs that have neither ended nor gone live. @type {Set<AbortController>} */
const busy = new Set();
let drawing = false;
let pause = leastPause;

function draw() {
  drawing = false;
  if (!shown) return;
  const began = performance.now();
  byId("count").textContent = shown.table.draw() + (shown.cut ? "; the rest are not shown" : "");
  drawChart();
  pause = leastPause + 10 * (performance.now() - began);
}

/** @param {Row[]} rows */
function addRows(rows) {
  shown?.table.add(rows);
  addToChart(rows);
  if (!drawing) setTimeout(draw, pause);
  drawing = true;
}

/** @param {boolean} live */
function showLive(live) {
  byId("live").hidden = byId("stop").hidden = !live;
}

/** @param {AbortController} owner @param {boolean} working */
function setBusy(owner, working) {
  if (working) busy.add(owner);
  else busy.delete(owner);
  byId("cancel").hidden = busy.size === 0;
}

/** @param {Head} head @param {AbortController} owner */
function showResult(head, owner) {
  if (shown && shown.owner !== owner && !busy.has(shown.owner)) shown.owner.abort();
  byId("welcome").hidden = true;
  byId("rows").hidden = false;
  shown = { table: new Table(byId("rows"), head), owner, cut: false };
  startChart(head);
  showLive(head.live);
  setBusy(owner, !head.live);
  draw();
}

/** @param {string} kind @param {...(Node | string)} content */
function say(kind, ...content) {
  messages.append(make("li", kind, ...content));
  if (messages.childElementCount > maxMessages) messages.firstChild?.remove();
  messages.scrollTop = messages.scrollHeight;
}

/** @param {string} kind @param {Problem} problem */
function report(kind, { severity = "ERROR", code, message, detail, hint, where }) {
  const label = kind === "error" && code ? `${severity} ${code}` : severity;
  say(kind, make("b", "", label), " ", message, ...[detail, where, hint].flatMap((text) => (text ? [make("p", "", text)] : [])));
}

/**
 * @param {string} sql
 * @param {boolean} watch
 * @param {(offset: number, message: string) => void} [mark] shows where in sql an error is
 */
export async function execute(sql, watch, mark) {
  const owner = new AbortController();
  messages.replaceChildren();
  setBusy(owner, true);
  try {
    for await (const { result, rows, notice, tag, cut, error, offset } of run(sql, watch, owner.signal)) {
      if (result) showResult(result, owner);
      if (rows && shown?.owner === owner) addRows(rows);
      if (cut && shown?.owner === owner) shown.cut = true;
      if (notice) report("notice", notice);
      if (tag && !cut) say("tag", tag);
      if (error) report("error", error);
      if (error && offset !== undefined) mark?.(offset, [error.message, error.hint].join("\n").trim());
    }
  } catch (thrown) {
    if (!owner.signal.aborted) report("error", problemOf(thrown));
    else if (busy.has(owner)) say("tag", "Cancelled");
  }
  setBusy(owner, false);
  if (shown?.owner === owner) {
    showLive(false);
    draw();
  }
}

/** @param {boolean} watch */
function runChosen(watch) {
  const { sql, from } = editor.chosen();
  const text = editor.view.state.doc;
  editor.clearMark();
  void execute(sql, watch, (offset, message) => editor.view.state.doc === text && editor.mark(from + offset, message));
}

byId("run").addEventListener("click", () => runChosen(false));
byId("watch").addEventListener("click", () => runChosen(true));
byId("cancel").addEventListener("click", () => busy.forEach((owner) => owner.abort()));
byId("stop").addEventListener("click", () => shown?.owner.abort());
byId("example").addEventListener("click", () => editor.set(example));
