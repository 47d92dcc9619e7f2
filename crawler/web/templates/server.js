// Calls to the server. One that is given a signal has no effect once that is aborted.
const GONE = "crawler is not answering; if it has ended, start it again with “crawler serve”";
const POLL_MILLISECONDS = 300;
const pause = (times = 1) => new Promise((resolve) => setTimeout(resolve, times * POLL_MILLISECONDS));

class Complaint extends Error {
  constructor({ error, field }) {
    super(error);
    this.field = field;
  }
}

async function request(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, { ...(body && post), signal }).catch(() => {
    throw new Error(GONE);
  });
  if (response.ok) return response;
  throw await response.json().then((answer) => new Complaint(answer), () => new Error(GONE));
}

async function call(path, body, signal) {
  const answer = await (await request(path, body, signal)).json();
  signal?.throwIfAborted();
  return answer;
}

// Ask until an answer comes. A lost poll says nothing about the audit.
async function poll(id, since, signal) {
  for (;;) {
    try {
      const state = await call(`/audits/${id}/since/${since}`, null, signal);
      if ($("#message").textContent === GONE) complain();
      return state;
    } catch (error) {
      if (error instanceof Complaint || signal.aborted) throw error;
      complain(error);
      await pause(3);
    }
  }
}

const stop = (id) => call(`/audits/${id}/stop`, {}).catch(complain);

// As in "example.org-docs-2026-05-06-142359.csv".
function save(blob, url, time, ending) {
  const name = readable(url).replace(/^\w+:\/\//, "").replace(/[^\p{L}\p{N}.]+/gu, "-").slice(0, 60).replace(/-$/, "");
  const address = URL.createObjectURL(blob);
  element("a", { href: address, download: `${name}-${time.replace(" ", "-").replaceAll(":", "")}${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
