// The rows of a result: an answer, a stream's latest events, or a result that changes.
import { make, refresh } from "./dom.js";
import { counted } from "./format.js";

/** @import { Column, Head, Row } from "./api.js" */

/** How many of a stream's events are kept. */
const maxEvents = 1000;
/** How many rows are drawn at first, and added by each scroll to the end. */
const page = 100;

/** @param {Column} column */
export const isNumber = (column) => /^(smallint|integer|bigint|real|double precision|numeric)$/.test(column.type);

export class Table {
  /** An answer's rows, or a stream's latest. @type {Row[]} */
  #list = [];
  /** A changing result's rows by their JSON, with how often each is in it. @type {Map<string, {row: Row, copies: number}>} */
  #bag = new Map();
  #total = 0;
  #drawn = page;
  #body = make("tbody", "");

  /** @param {HTMLElement} parent @param {Head} head */
  constructor(parent, head) {
    this.head = head;
    this.columns = this.#shown(head.columns);
    this.classes = this.columns.map((c) => (isNumber(c) ? "number" : c.name === "QUERY PLAN" ? "plan" : ""));
    const names = this.columns.map((c, j) => Object.assign(make("th", this.classes[j], c.name), { title: c.type }));
    parent.replaceChildren(make("table", "", make("thead", "", make("tr", "", ...names)), this.#body));
    parent.scrollTop = 0;
    parent.onscroll = () => {
      if (parent.scrollTop + 2 * parent.clientHeight < parent.scrollHeight || this.#body.childElementCount < this.#drawn) return;
      this.#drawn += page;
      this.draw();
    };
  }

  /**
   * Leaves out a subscription's seq and op, and its time too unless the rows are events.
   * @template T
   * @param {T[]} cells
   */
  #shown(cells) {
    if (!this.head.live) return cells;
    return this.head.changes ? cells.slice(3) : [cells[1], ...cells.slice(3)];
  }

  /** @param {Row[]} rows */
  add(rows) {
    for (const whole of rows) {
      const row = this.#shown(whole);
      const sign = this.head.changes && whole[2] === "-" ? -1 : 1;
      this.#total += sign;
      if (!this.head.changes) {
        this.#list.push(row);
        continue;
      }
      const key = JSON.stringify(row);
      const copies = (this.#bag.get(key)?.copies ?? 0) + sign;
      if (copies === 0) this.#bag.delete(key);
      else this.#bag.set(key, { row, copies });
    }
    if (this.head.live) this.#list = this.#list.slice(-maxEvents);
  }

  /** @param {Row} a @param {Row} b */
  #compare(a, b) {
    for (const [j, x] of a.entries()) {
      const y = b[j];
      if (x === y) continue;
      if (x === null || y === null) return x === null ? 1 : -1;
      return (this.classes[j] === "number" && Number(x) - Number(y)) || (x < y ? -1 : 1);
    }
    return 0;
  }

  #visible() {
    if (!this.head.changes) return (this.head.live ? this.#list.toReversed() : this.#list).slice(0, this.#drawn);
    const least = [...this.#bag.values()].sort((a, b) => this.#compare(a.row, b.row)).slice(0, this.#drawn);
    return least.flatMap(({ row, copies }) => Array.from({ length: Math.min(copies, this.#drawn) }, () => row)).slice(0, this.#drawn);
  }

  /** Draws the rows, and returns a phrase that counts them. */
  draw() {
    const rows = this.#visible();
    /** @param {string | null} value @param {number} j */
    const cell = (value, j) => make("td", value === null ? `${this.classes[j]} null` : this.classes[j], value ?? "null");
    refresh(this.#body, rows.map((row) => make("tr", "", ...row.map(cell))));
    const events = this.head.live && !this.head.changes;
    if (events && this.#total === 0) return "no event yet";
    return counted(this.#total, events ? "event" : "row");
  }
}
