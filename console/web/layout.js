// Places the dataflow in columns from left to right. An edge that skips a column
// gets a lane there, so that it never runs behind a box.

export const boxWidth = 196;
export const boxHeight = 78;
const columnGap = 44;
const rowGap = 14;
const laneHeight = 2;

/** @typedef {{name: string, inputs: string[]}} Vertex */
/** A box, or a lane if it has no name. y is that of its middle. @typedef {{name?: string, column: number, y: number, inputs: Slot[]}} Slot */
/** @typedef {{from: string, to: string, path: string}} Edge */

/** Splits vertices into the groups that edges join, largest first. @param {Vertex[]} vertices */
function components(vertices) {
  const groups = new Map(vertices.map((v) => [v.name, [v]]));
  for (const v of vertices) {
    for (const input of v.inputs) {
      const [small = [], large = []] = [groups.get(v.name), groups.get(input)].sort((a = [], b = []) => a.length - b.length);
      if (small === large) continue;
      large.push(...small);
      for (const member of small) groups.set(member.name, large);
    }
  }
  return [...new Set(groups.values())].sort((a, b) => b.length - a.length);
}

/** Gives each vertex a slot after its inputs', and as near its readers as may be. @param {Vertex[]} group */
function slotsOf(group) {
  const inputsOf = new Map(group.map((v) => [v.name, v.inputs]));
  /** @type {Map<string, Slot>} */
  const slots = new Map();
  /** @type {Set<string>} */
  const open = new Set();
  /** @param {string} name @returns {Slot} */
  const visit = (name) => {
    let slot = slots.get(name);
    if (slot) return slot;
    open.add(name);
    const inputs = (inputsOf.get(name) ?? []).filter((input) => !open.has(input)).map(visit);
    open.delete(name);
    slot = { name, column: Math.max(-1, ...inputs.map((input) => input.column)) + 1, y: 0, inputs };
    slots.set(name, slot);
    return slot;
  };
  group.forEach((v) => visit(v.name));
  const list = [...slots.values()];
  for (const slot of list.toReversed()) {
    const readers = list.filter((other) => other.inputs.includes(slot));
    if (readers.length > 0 && slot.inputs.length <= readers.length) slot.column = Math.min(...readers.map((r) => r.column)) - 1;
  }
  return list;
}

/** Puts lanes between each slot and its distant inputs, and returns each edge's slots. @param {Slot[]} slots */
function addLanes(slots) {
  /** @type {Slot[][]} */
  const routes = [];
  for (const slot of [...slots]) {
    slot.inputs = slot.inputs.map((input) => {
      const route = [input];
      for (let column = input.column + 1; column < slot.column; column++) route.push({ column, y: 0, inputs: route.slice(-1) });
      slots.push(...route.slice(1));
      routes.push([...route, slot]);
      return route[route.length - 1];
    });
  }
  return routes;
}

/** @param {Slot} slot */
const half = (slot) => (slot.name === undefined ? laneHeight : boxHeight) / 2;

/** Stacks each column, with every slot as level with its inputs as there is room for. @param {Slot[]} slots @param {number} top */
function stack(slots, top) {
  /** @param {Slot} slot */
  const level = ({ inputs }) => (inputs.length ? inputs.reduce((sum, input) => sum + input.y, 0) / inputs.length : 1e9);
  for (let column = 0; slots.some((slot) => slot.column >= column); column++) {
    const members = slots.filter((slot) => slot.column === column).sort((a, b) => level(a) - level(b));
    let free = top;
    for (const slot of members) {
      slot.y = Math.max(free + half(slot), slot.inputs.length === 1 ? level(slot) : Math.min(...slot.inputs.map((input) => input.y), free + half(slot)));
      free = slot.y + half(slot) + rowGap;
    }
  }
  return Math.max(...slots.map((slot) => slot.y + half(slot))) + rowGap;
}

/** @param {number} column */
const left = (column) => column * (boxWidth + columnGap);

/** @param {Slot[]} route */
function pathOf([start, ...rest]) {
  let [path, y] = [`M${left(start.column) + boxWidth},${start.y}`, start.y];
  for (const slot of rest) {
    const [x, bend] = [left(slot.column), left(slot.column) - columnGap / 2];
    path += `C${bend},${y} ${bend},${slot.y} ${x},${slot.y}${slot.name === undefined ? `h${boxWidth}` : ""}`;
    y = slot.y;
  }
  return path;
}

/** @param {Vertex[]} vertices whose inputs are all among them */
export function layout(vertices) {
  /** @type {Map<string, {x: number, y: number}>} */
  const boxes = new Map();
  /** @type {Edge[]} */
  const edges = [];
  const groups = components(vertices);
  let [columns, top] = [1, 0];
  for (const group of groups.filter((g) => g.length > 1)) {
    const slots = slotsOf(group);
    const routes = addLanes(slots);
    top = stack(slots, top);
    for (const { name, column, y } of slots) {
      if (name !== undefined) boxes.set(name, { x: left(column), y: y - boxHeight / 2 });
      columns = Math.max(columns, column + 1);
    }
    edges.push(...routes.map((route) => ({ from: route[0].name ?? "", to: route[route.length - 1].name ?? "", path: pathOf(route) })));
  }
  const loose = groups.filter((g) => g.length === 1).flat();
  columns = Math.max(columns, Math.min(loose.length, 4));
  loose.forEach((v, i) => boxes.set(v.name, { x: left(i % columns), y: top + Math.floor(i / columns) * (boxHeight + rowGap) }));
  top += Math.ceil(loose.length / columns) * (boxHeight + rowGap);
  return { boxes, edges, width: left(columns) - columnGap, height: Math.max(top - rowGap, 0) };
}
