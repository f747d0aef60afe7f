// Talking to the server. A change stays in the outbox, and in the browser's storage, until it is saved.

const { xsrf, store } = document.body.dataset;
const PREFIX = `linlab ${store} `;
const PATIENCE_MS = 20000;

export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-").slice(0, 40);
export const tab = newId();

export class Failure extends Error {
  constructor(message, status) {
    super(message);
    this.isFinal = status === 409 || status === 422; // trying again would not help
  }
}

export async function call(name, values = {}, options = {}) {
  let response, reply;
  try {
    response = await fetch(name, {
      method: "POST",
      headers: { "X-XSRFToken": xsrf },
      body: JSON.stringify(values, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
      signal: AbortSignal.timeout(PATIENCE_MS),
      ...options,
    });
    reply = await response.text();
  } catch {
    throw new Failure("The server does not answer. Is “linlab mark” still running?");
  }
  if (response.ok) return JSON.parse(reply);
  if (response.status === 403) throw new Failure("The server was restarted. Open the new address that it printed.");
  throw new Failure(reply.startsWith("{") ? JSON.parse(reply).error : reply, response.status);
}

// Each change has its own key, so that two tabs never overwrite each other's.
export const outbox = Object.keys(localStorage)
  .filter((key) => key.startsWith(PREFIX))
  .map((key) => JSON.parse(localStorage[key]))
  .sort((one, other) => one.made - other.made);

export function post(question, values) {
  const made = Math.max(Date.now(), ...outbox.map((other) => other.made + 1));
  const change = { question, made, values: { ...values, change: newId() } };
  outbox.push(change);
  localStorage[PREFIX + change.values.change] = JSON.stringify(change);
  return change.values.change;
}

export function discard(change) {
  outbox.splice(outbox.indexOf(change), 1);
  localStorage.removeItem(PREFIX + change.values.change);
}

let sending = null;

// Send the changes in order, and stop at the first that fails.
export function flush(onSaved) {
  sending ??= (async () => {
    while (outbox.length) {
      const change = outbox[0];
      const reply = await call("save", { ...change.values, tab });
      discard(change);
      onSaved(change, reply);
    }
  })().finally(() => (sending = null));
  return sending.then(() => outbox.length && flush(onSaved));
}
