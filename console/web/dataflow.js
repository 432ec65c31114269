// Draws the dataflow: a box for each object, the edges between them, and what is wrong.
import { hideDetails, showDetails, updateDetails } from "./details.js";
import { button, byId, make, refresh } from "./dom.js";
import { amount, bytes, counted, duration, rate } from "./format.js";
import { boxHeight, boxWidth, layout } from "./layout.js";
import { read } from "./readings.js";

/** @import { Dataflow } from "./api.js" */
/** @import { Reading } from "./readings.js" */

const svg = "http://www.w3.org/2000/svg";
/** With more edges than this, to animate them would keep the browser busy. */
const maxMoving = 50;
const graph = byId("graph");

/** @type {Map<string, Reading>} */
let items = new Map();
/** @type {Map<string, HTMLElement>} */
const boxes = new Map();
/** @type {{from: string, to: string, line: SVGElement}[]} */
let lines = [];
/** The objects and edges that are laid out. */
let shape = "";
/** @type {string | undefined} */
let selected;

/** @param {string | undefined} name */
function select(name) {
  const item = items.get(name ?? "");
  selected = item?.name;
  if (item) showDetails(item, items, () => select(undefined));
  else hideDetails();
  paint();
  boxes.get(name ?? "")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function arrange() {
  const vertices = [...items.values()].map(({ name, inputs }) => ({ name, inputs: inputs.filter((input) => items.has(input)) }));
  if (shape === JSON.stringify(vertices)) return;
  shape = JSON.stringify(vertices);
  const placed = layout(vertices);
  lines = placed.edges.map(({ from, to, path }) => {
    const line = document.createElementNS(svg, "path");
    line.setAttribute("d", path);
    return { from, to, line };
  });
  boxes.clear();
  for (const [name, { x, y }] of placed.boxes) {
    const box = button("", "", () => select(name === selected ? undefined : name));
    Object.assign(box.style, { left: `${x}px`, top: `${y}px`, width: `${boxWidth}px`, height: `${boxHeight}px` });
    box.dataset.name = box.title = name;
    boxes.set(name, box);
  }
  const canvas = document.createElementNS(svg, "svg");
  canvas.classList.toggle("moving", lines.length <= maxMoving);
  canvas.append(...lines.map(({ line }) => line));
  graph.replaceChildren(canvas, ...boxes.values());
  Object.assign(graph.style, { width: `${placed.width}px`, height: `${placed.height}px` });
}

/** The figures that fit in a box. @param {Reading} item */
function figures(item) {
  if (item.kind === "view") return ["keeps nothing"];
  if (item.kind === "table") return [counted(item.rows, "row"), bytes(item.bytes)];
  const list = [item.closed ? "closed" : item.state === "finished" ? item.state : rate(item.rate)];
  if (item.lag !== null) list.push(`lag ${duration(item.lag)}`);
  if (item.stateBytes !== null) list.push(bytes(item.stateBytes));
  if (item.waiting) list.push(`${amount(item.waiting)} waiting`);
  if (item.backlog) list.push(`${amount(item.backlog)} behind`);
  return list;
}

/** @param {Reading} item */
function contents(item) {
  const kind = item.kind === "stream" && item.status !== null ? "derived stream" : item.kind;
  const rejected = item.rejected > 0 && !item.trouble ? `${amount(item.rejected)} rejected` : "";
  return [
    make("span", "kind", item.trouble?.brief ?? [item.connector, kind].join(" ").trim(), make("span", "rejected", rejected)),
    make("span", "name", item.name),
    make("span", "figures", figures(item).join(" · ")),
  ];
}

function paint() {
  for (const [name, item] of items) {
    const box = boxes.get(name);
    if (!box) continue;
    const role = item.status !== null ? "query" : item.connector !== null ? "outside" : item.kind === "stream" ? "events" : "rows";
    box.className = `box ${role} ${item.trouble ? (item.trouble.grave ? "bad" : "slow") : ""}`;
    box.ariaPressed = String(name === selected);
    refresh(box, contents(item));
  }
  for (const { from, to, line } of lines) {
    const [source, target] = [items.get(from), items.get(to)];
    const holding = target?.trouble && target.waitingFor === from;
    line.setAttribute("class", holding ? "holding" : source?.rate && (target?.rate || target?.kind === "view" || target?.kind === "sink") ? "flowing" : "");
  }
}

function listTroubles() {
  // One line for each cause, told of the object that is nearest to it.
  const all = [...items.values()].flatMap(({ trouble }) => trouble ?? []).sort((a, b) => b.distance - a.distance);
  const troubles = new Map(all.map((trouble) => [trouble.cause, trouble]));
  refresh(byId("troubles"), [...troubles.values()].map(({ grave, text, cause }) =>
    make("li", grave ? "bad" : "slow", make("span", "", text), button("link", `Show ${cause}`, () => select(cause)))));
}

/** @param {Dataflow} dataflow */
export function showDataflow(dataflow) {
  items = read(dataflow);
  byId("nothing").hidden = items.size > 0;
  byId("summary").textContent = items.size > 0 ? counted(items.size, "object") : "";
  arrange();
  paint();
  listTroubles();
  const item = items.get(selected ?? "");
  if (item) updateDetails(item, items);
  else if (selected !== undefined) select(undefined);
}

byId("expand").addEventListener("click", () => {
  byId("expand").textContent = byId("work").classList.toggle("expanded") ? "Shrink" : "Expand";
});
