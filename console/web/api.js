// Talks to the server. The password is held only in this module's memory: a cookie
// would also be sent to every other port of the same host.

/** @typedef {{severity?: string, code?: string, message: string, detail?: string, hint?: string, where?: string}} Problem */
/** @typedef {{name: string, type: string}} Column */
/** @typedef {{columns: Column[], live: boolean, changes: boolean}} Head */
/** @typedef {(string | null)[]} Row */
/** @typedef {{result?: Head, rows?: Row[], notice?: Problem, tag?: string, cut?: boolean, error?: Problem, offset?: number}} Message */

/**
 * An object of the dataflow, as dataflow.go describes it.
 * @typedef {object} Item
 * @property {string} name
 * @property {string} kind
 * @property {string[]} inputs
 * @property {number} rowsIn
 * @property {number} rowsOut
 * @property {number} queued
 * @property {number} rejected
 * @property {number} rows
 * @property {number} bytes
 * @property {number | null} time
 * @property {boolean} closed
 * @property {string | null} error
 * @property {string | null} status
 * @property {string | null} waitingFor
 * @property {number | null} stateRows
 * @property {number | null} stateBytes
 * @property {number | null} events
 * @property {number | null} waiting
 * @property {number | null} subscribers
 * @property {number | null} units
 * @property {string | null} connector
 * @property {string | null} state
 * @property {number | null} carried
 * @property {number | null} backlog
 * @property {number | null} hits
 * @property {number | null} misses
 */
/** @typedef {{user: string, version: string, clock: number, objects: Item[]}} Dataflow */

/** A request that the server would not take. */
export class Refusal extends Error {
  /** @param {number} status @param {Problem} problem */
  constructor(status, problem) {
    super(problem.message);
    this.status = status;
    this.problem = problem;
  }
}

/** @param {unknown} thrown @returns {Problem} */
export const problemOf = (thrown) => (thrown instanceof Refusal ? thrown.problem : { message: "the server cannot be reached" });

/** @type {Record<string, string>} */
const headers = {};

/** @param {string} role @param {string} password */
export function useRole(role, password) {
  headers.Authorization = `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${role}:${password}`)))}`;
}

/** @param {string} path @param {RequestInit} init */
async function call(path, init) {
  const response = await fetch(path, { ...init, headers });
  if (response.ok) return response;
  /** @type {{error: Problem}} */
  const { error } = await response.json();
  throw new Refusal(response.status, error);
}

/** @returns {Promise<Dataflow>} */
export const readDataflow = async () => (await call("api/dataflow", {})).json();

/**
 * Runs statements, and yields what the server says as it says it.
 * @param {string} sql
 * @param {boolean} watch
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<Message>}
 */
export async function* run(sql, watch, signal) {
  const { body } = await call("api/query", { method: "POST", body: JSON.stringify({ sql, watch }), signal });
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = part.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}

/** Returns the first column of a statement's rows, a line each. @param {string} sql */
export async function readText(sql) {
  const lines = [];
  for await (const { rows, error } of run(sql, false)) {
    if (error) throw new Refusal(400, error);
    lines.push(...(rows ?? []).map((row) => row[0]));
  }
  return lines.join("\n");
}
