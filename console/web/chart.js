// A line chart of one numeric column against time, with a line for each value of a key.
import uPlot from "./lib/uplot.js";
import { byId } from "./dom.js";
import { amount, epoch, instant } from "./format.js";
import { isNumber } from "./table.js";

/** @import { Column, Head, Row } from "./api.js" */

const maxPoints = 10_000;
const maxLines = 8;
const collator = new Intl.Collator("en", { numeric: true });

const box = byId("chart");
const axes = byId("axes");
const valueChoice = byId("chart-value", HTMLSelectElement);
const keyChoice = byId("chart-key", HTMLSelectElement);

/** @param {Column} column */
const isTime = (column) => /^(date|timestamp with(out)? time zone)$/.test(column.type);

/** @param {Column} column */
const namesThings = (column) => /^(text|character|character varying|uuid)$/.test(column.type) || /(^|_)(id|key)$/.test(column.name);

/** @param {string} name */
const color = (name) => () => getComputedStyle(box).getPropertyValue(name);

/** @type {uPlot | undefined} */
let plot;
/** What the plot was built for: it must be built anew when its lines change. */
let shape = "";
/** @type {Row[]} */
let rows = [];
/** @type {Head | undefined} */
let head;
/** The column of times, or -1 if the result has no chart. */
let time = -1;

const resizing = new ResizeObserver(() => box.hidden || plot?.setSize(size()));

/** Starts an empty chart, if the result has a time and numbers. @param {Head} result */
export function startChart(result) {
  [head, rows, shape] = [result, [], ""];
  const own = result.columns.map((column, j) => ({ ...column, j })).slice(result.live ? 3 : 0);
  const numbers = own.filter(isNumber);
  const keys = own.filter((c) => !isTime(c) && !/^(real|double precision|numeric)$/.test(c.type));
  const value = numbers.find((c) => !namesThings(c)) ?? numbers[0];
  time = value ? (own.find(isTime)?.j ?? (result.live ? 1 : -1)) : -1;
  box.hidden = axes.hidden = time < 0;
  valueChoice.replaceChildren(...numbers.map((c) => new Option(c.name, String(c.j))));
  keyChoice.replaceChildren(new Option("nothing", "-1"), ...keys.map((c) => new Option(c.name, String(c.j))));
  valueChoice.value = String(value?.j);
  keyChoice.value = String(keys.find((c) => c !== value && namesThings(c))?.j ?? -1);
}

/** @param {Row[]} more */
export function addToChart(more) {
  if (time >= 0) rows = rows.concat(head?.live ? more.filter((row) => row[2] === "+") : more).slice(-maxPoints);
}

/** Returns the first lines' points, by time. Of two at one time the later stands. */
function lines() {
  const [value, key] = [Number(valueChoice.value), Number(keyChoice.value)];
  /** @type {Map<string, Map<number, number>>} */
  const found = new Map();
  for (const row of rows) {
    const [x, y] = [epoch(row[time] ?? ""), Number(row[value] ?? NaN)];
    if (!Number.isFinite(x) || !Number.isFinite(y)) continue;
    const label = key < 0 ? valueChoice.selectedOptions[0].text : (row[key] ?? "null");
    found.set(label, (found.get(label) ?? new Map()).set(x, y));
  }
  return { more: found.size > maxLines, found: [...found].sort(([a], [b]) => collator.compare(a, b)).slice(0, maxLines) };
}

/** @param {string[]} labels @returns {uPlot.Options} */
function options(labels) {
  const line = { stroke: color("--faint"), width: 1 };
  const axis = { stroke: color("--quiet"), grid: line, ticks: { show: false }, font: "11px system-ui, sans-serif" };
  // Where a tick starts a new day, uPlot's own labels would add an American date.
  const day = "\n{YYYY}-{MM}-{DD}";
  const values = [
    [365 * 86400, "{YYYY}", null, null, null, null, null, null, 1],
    [86400, "{MMM} {D}", "\n{YYYY}", null, null, null, null, null, 1],
    [60, "{HH}:{mm}", day, null, day, null, null, null, 1],
    [1, "{HH}:{mm}:{ss}", day, null, day, null, null, null, 1],
    [0.001, "{HH}:{mm}:{ss}.{fff}", day, null, day, null, null, null, 1],
  ];
  return {
    ...size(),
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
    padding: [12, 36, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: { x: { range: (_, least, most) => (least === most ? [least - 30, most + 30] : [least, most]) } },
    axes: [
      { ...axis, values, space: 84, size: 42 },
      { ...axis, size: 56, values: (_, ticks) => ticks.map((y) => (Math.abs(y) >= 1e6 ? amount(y) : y.toLocaleString("en", { maximumSignificantDigits: 6 }))) },
    ],
    legend: { markers: { width: 0, fill: (_, i) => color(`--line-${i}`)() } },
    series: [
      { label: "UTC", value: (_, x) => (x === null ? "" : instant(x)) },
      ...labels.map((label, i) => ({
        label, stroke: color(`--line-${i + 1}`), width: 2, spanGaps: true,
        points: { size: 6, fill: color(`--line-${i + 1}`), space: 14 },
        value: (/** @type {uPlot} */ _, /** @type {number | null} */ y) => y?.toLocaleString("en") ?? "",
      })),
    ],
  };
}

function size() {
  const legend = box.querySelector(".u-legend")?.clientHeight ?? 0;
  return { width: box.clientWidth, height: Math.max(box.clientHeight - legend, 60) };
}

export function drawChart() {
  if (time < 0) return;
  const { found, more } = lines();
  const xs = [...new Set(found.flatMap(([, points]) => [...points.keys()]))].sort((a, b) => a - b);
  /** @type {uPlot.AlignedData} */
  const data = [xs, ...found.map(([, points]) => xs.map((x) => points.get(x) ?? null))];
  const labels = found.map(([label]) => label);
  if (plot && shape === JSON.stringify(labels)) {
    plot.setData(data);
  } else {
    plot?.destroy();
    [plot, shape] = [new uPlot(options(labels), data, box), JSON.stringify(labels)];
    resizing.disconnect();
    for (const element of [box, ...box.querySelectorAll(".u-legend")]) resizing.observe(element);
  }
  const total = found.reduce((sum, [, points]) => sum + points.size, 0);
  box.ariaLabel = `Chart with ${total} points`;
  box.dataset.note = total === 0 ? "No points yet" : more ? `Only the first ${maxLines} keys are drawn` : "";
}

axes.addEventListener("change", drawChart);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  shape = "";
  drawChart();
});
