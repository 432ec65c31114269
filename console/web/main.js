// Signs in, and keeps the dataflow current.
import { problemOf, readDataflow, Refusal, useRole } from "./api.js";
import { showDataflow } from "./dataflow.js";
import { byId } from "./dom.js";
import { spelt } from "./format.js";
import { editor } from "./query.js";

/** The time between two readings of the dataflow, in milliseconds. */
const period = 1000;
/** In the address, this asks for the form although the server might need no password. */
const askMark = "#sign-in";

const form = byId("sign-in");
const password = byId("password", HTMLInputElement);
let polling = 0;

/** @param {boolean} signedIn */
function show(signedIn) {
  form.hidden = signedIn;
  byId("work").hidden = byId("sign-out").hidden = byId("user").hidden = !signedIn;
}

/** @param {string} reason */
function askForRole(reason) {
  show(false);
  byId("refused").textContent = reason;
  password.focus();
}

/** @param {boolean} first is set for the try without a role, whose refusal is no news */
async function poll(first) {
  clearTimeout(polling);
  try {
    if (first || !document.hidden) {
      const dataflow = await readDataflow();
      show(true);
      byId("user").textContent = dataflow.user;
      byId("user").title = `Freshet ${dataflow.version}`;
      editor.names = dataflow.objects.map(({ name }) => spelt(name));
      showDataflow(dataflow);
    }
    byId("offline").hidden = true;
  } catch (thrown) {
    if (thrown instanceof Refusal && thrown.status === 401) return askForRole(first ? "" : thrown.message);
    if (!(thrown instanceof Refusal || thrown instanceof TypeError)) reportError(thrown);
    byId("offline").textContent = problemOf(thrown).message;
    byId("offline").hidden = false;
  }
  clearTimeout(polling);
  polling = window.setTimeout(poll, period, false);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  useRole(byId("role", HTMLInputElement).value, password.value);
  password.value = "";
  history.replaceState(null, "", location.pathname);
  void poll(false);
});

// Loading the page afresh leaves nothing of the last role's.
byId("sign-out").addEventListener("click", () => {
  editor.forget();
  location.hash = askMark;
  location.reload();
});

if (location.hash === askMark) askForRole("");
else void poll(true);
