// Starting an audit, and showing one.
function drawProgress(state) {
  const { pages, checked, waiting, waiting_for } = state.progress;
  $("#running h2").replaceChildren(...inOrder(`${state.is_a_recheck ? "Rechecking" : "Auditing"} ${readable(state.url)}`));
  $("#progress").textContent = `${count(pages, "page")} read, ${count(checked, "link")} checked, ${number(waiting)} waiting, ${count(state.found, "finding")}`;
  if (pages) Object.assign($("progress"), { max: pages + waiting, value: pages });
  else $("progress").removeAttribute("value");
  $("#notes").textContent = [...state.notes, waiting_for && `Waiting for ${waiting_for}`].filter(Boolean).join(". ");
  for (const { url, verdict, label, pages: [page] } of state.findings) {
    $("#live").append(element("li", {}, span(`badge ${verdict}`, label), span("url", readable(url)), span("soft", page && `on ${readable(page)}`)));
  }
  const unlisted = state.found - $("#live").childElementCount;
  $("#more").textContent = unlisted > 0 ? `${number(unlisted)} more will be in the report.` : "";
}

function drawReport(id, state) {
  for (const anchor of $$("[data-ending]")) {
    anchor.href = `/audits/${id}/report${anchor.dataset.ending}`;
    anchor.onclick = (event) => {
      event.preventDefault();
      request(anchor.href)
        .then(async (response) => save(await response.blob(), state.url, state.started, anchor.dataset.ending))
        .catch((error) => complain(new Error(`The download failed: ${error.message}`)));
    };
  }
  $("#mended").hidden = !state.can_recheck;
  $("#recheck").onclick = () => waitFor((_, signal) => begin(call(`/audits/${id}/recheck`, {}), signal), state.fields);
  $("#maps").hidden = !state.fields.was?.trim();
  $("#section").hidden = !state.section;
  $("#section-path").replaceChildren(...inOrder(readable(state.section ?? "")));
  $("#whole").onclick = () => {
    fillForm({ url: `${state.site}/` });
    waitFor(startAudit);
  };
  // A new frame, since each address that an old one is given would be a step in the history.
  const frame = element("iframe", { title: "Report", allow: "clipboard-write", src: `/audits/${id}/report.html` });
  frame.onload = () => {
    const { body } = frame.contentDocument;
    body.querySelector("footer")?.remove();
    new ResizeObserver(() => (frame.style.height = `${body.scrollHeight + 2}px`)).observe(body);
    const outcomeEnds = frame.getBoundingClientRect().top + body.querySelector(".lead").getBoundingClientRect().bottom;
    if (document.activeElement === $("#finished") && outcomeEnds > innerHeight) $("#finished").scrollIntoView();
  };
  $("#frame").replaceChildren(frame);
}

// Returns the section that it filled.
function drawAudit(id, state) {
  if (!state.done) {
    drawProgress(state);
    return "running";
  }
  $("#announcement").textContent = `The audit of ${state.url} has ended. ${state.outcome}: ${state.sentence}`;
  if (state.counts) {
    drawReport(id, state);
    return "finished";
  }
  $("#unread").className = `card alert ${state.tone}`;
  $("#unread").replaceChildren(element("h2", {}, `${state.outcome}: `, span("url", readable(state.url))), element("p", {}, span("", state.sentence)));
  return "unread";
}

async function follow(id, signal, keepsForm) {
  $("#live").replaceChildren();
  let state = await poll(id, 0, signal);
  if (!keepsForm) fillForm(state.fields);
  noteRelaunch(state.fields);
  $("#stop").onclick = () => stop(id);
  show(drawAudit(id, state));
  arriveAt($("main > section:not([hidden])"));
  while (!state.done) {
    await pause();
    state = await poll(id, $("#live").childElementCount, signal);
    show(drawAudit(id, state));
  }
  drawAudits();
}

// An audit takes the page once its site has answered. If the user moves on, it stays in the list.
async function begin(starting, signal) {
  $("#give-up").onclick = () => starting.then(({ id }) => stop(id), () => {});
  const { id } = await starting;
  drawAudits();
  for (;;) {
    const state = await poll(id, 0, signal);
    if (state.failure) {
      drawAudits();
      throw new Complaint(state.failure);
    }
    if (state.done || state.progress.pages || state.notes.length) return go(id);
    await pause(0.5);
  }
}

const startAudit = (sent, signal) => begin(call("/audits", sent), signal);
