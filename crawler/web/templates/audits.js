// The list of audits, and the one that is on view.
const POLL_MILLISECONDS = 300;
const pause = (times = 1) => new Promise((resolve) => setTimeout(resolve, times * POLL_MILLISECONDS));
const stop = (id) => call(`/audits/${id}/stop`, {}).catch(complain);
let listed = "";

async function drawAudits() {
  const audits = (await call("/audits")).filter((audit) => !audit.failure);
  // Drawing it anew would take the focus from a link.
  if (listed === (listed = JSON.stringify([audits, location.hash]))) return;
  $("#audits").hidden = !audits.length;
  $("#audit-list").replaceChildren(...audits.map(({ id, url, started, done, headline }) => {
    const name = element("a", { className: "url", href: `#${id}`, ariaCurrent: location.hash === `#${id}` }, readable(url));
    const end = !done && Object.assign(button("End", () => stop(id)), { ariaLabel: `End the audit of ${url}` });
    const outcome = span(`badge ${headline?.tone ?? ""}`, headline?.outcome.toLowerCase() ?? "running");
    return element("li", { className: "row" }, outcome, name, span("soft", started), end);
  }));
}

function drawProgress(state) {
  const { pages, checked, waiting } = state.progress;
  $("#progress").textContent = `${count(pages, "page")} read, ${count(checked, "link")} checked, ${number(waiting)} waiting, ${count(state.found, "finding")}`;
  if (pages) Object.assign($("progress"), { max: pages + waiting, value: pages });
  else $("progress").removeAttribute("value");
  $("#notes").textContent = state.notes.join(". ");
  for (const { url, verdict, reason, pages: [page] } of state.findings) {
    $("#live").append(element("li", {}, span(`badge ${verdict}`, reason), span("url", readable(url)), span("soft", page && `on ${readable(page)}`)));
  }
  const unlisted = state.found - $("#live").childElementCount;
  $("#more").textContent = unlisted > 0 ? `${number(unlisted)} more will be in the report.` : "";
}

function drawReport(id, state) {
  for (const anchor of $$("[data-extension]")) {
    anchor.href = `/audits/${id}/report${anchor.dataset.extension}`;
    anchor.onclick = (event) => {
      event.preventDefault();
      request(anchor.href)
        .then(async (response) => save(await response.blob(), fileName(state.url, state.started) + anchor.dataset.extension))
        .catch((error) => complain(new Error(`The download failed: ${error.message}`)));
    };
  }
  $("#section").hidden = !state.section;
  $("#section-path").textContent = readable(state.section ?? "");
  $("#whole").onclick = () => {
    fillForm({ url: new URL("/", state.url).href });
    attempt(startAudit);
  };
  // A new frame, since each address that an old one is given would be a step in the history.
  const frame = element("iframe", { title: "Report", allow: "clipboard-write", src: `/audits/${id}/report.html` });
  frame.onload = () => {
    const { body } = frame.contentDocument;
    body.querySelector("footer")?.remove();
    new ResizeObserver(() => (frame.style.height = `${body.scrollHeight + 2}px`)).observe(body);
  };
  $("#frame").replaceChildren(frame);
  $("#announcement").textContent = `The audit of ${state.url} has ended. ${state.headline.outcome}: ${state.headline.sentence}`;
}

// Ask until an answer comes. A lost poll says nothing about the audit.
async function poll(id, since, isWanted) {
  while (isWanted()) {
    try {
      const state = await call(`/audits/${id}/since/${since}`);
      if ($("#message").textContent === GONE) complain();
      return state;
    } catch (error) {
      if (error instanceof Complaint) throw error;
      complain(error);
      await pause(3);
    }
  }
}

async function follow(id, isOnView, keepsForm) {
  $("#live").replaceChildren();
  $("#stop").onclick = () => stop(id);
  for (let first = true; ; first = false) {
    const state = await poll(id, $("#live").childElementCount, isOnView);
    if (!isOnView()) return;
    if (first && !keepsForm) fillForm(state.fields);
    if (state.failure) throw new Complaint(state.failure);
    if (state.done) drawReport(id, state);
    else drawProgress(state);
    if (first || state.done) show(state.done ? "finished" : "running");
    if (state.done) return;
    await pause();
  }
}

// An audit takes the page once its site has answered, so a typo costs nothing that is on view.
async function startAudit() {
  const [{ id }, before] = [await call("/audits", readForm()), location.hash];
  for (let polls = 0; polls < 4 && location.hash === before; polls++) {
    await pause();
    const state = await poll(id, 0, () => true);
    if (state.failure) throw new Complaint(state.failure);
    if (state.done || state.progress.pages) break;
  }
  if (location.hash === before) go(id, before);
}
