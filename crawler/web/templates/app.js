const POLL_MILLISECONDS = 300;
let listing = { header: "", links: [] };

async function call(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body ? post : {}).catch(() => {
    throw new Error("crawler is not running any more; start it again with “crawler serve”");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function show(id) {
  for (const section of $$("main > section")) section.hidden = section.id !== id;
}

function complain(text) {
  $("#message").textContent = text;
  $("#address").setAttribute("aria-invalid", Boolean(text));
}

// One thing at a time, so that a running audit is not lost from view.
async function attempt(action) {
  const buttons = $$("#form button");
  complain("");
  for (const button of buttons) button.disabled = true;
  try {
    await action();
  } catch (error) {
    show(null);
    complain(error.message);
    history.replaceState(null, "", "/");
    $("#address").focus();
  }
  for (const button of buttons) button.disabled = false;
}

function form() {
  const url = $("#address").value.trim();
  if (!url) throw new Error("Enter an address, such as example.org");
  const skip = $("#skip").value.trim().replace(/[.*+?^$|()[\]{}\\]/g, "\\$&");
  return {
    url,
    ...Object.fromEntries($$("#form [type=checkbox]").map((box) => [box.name, box.checked])),
    exclude: skip ? [skip] : [],
    max_pages: $("#most").value ? Number($("#most").value) : null,
  };
}

function chosenLinks() {
  const [words, kind] = [$("#filter").value.trim().toLowerCase(), $("#kind").value];
  const matches = (item) => `${item.url} ${item.text}`.toLowerCase().includes(words);
  return listing.links.filter((item) => (!kind || item.kind === kind) && matches(item));
}

function drawLinks() {
  const links = chosenLinks();
  const row = (item) => element("div", { className: "row" }, span("badge", item.kind), link(item.url), span("soft", item.text));
  $("#links-count").textContent = count(links.length, "link");
  $("#link-list").replaceChildren(batched(links, row, "entries", 200));
}

async function listLinks() {
  listing = await call("/links", form());
  history.replaceState(null, "", "/");
  drawLinks();
  show("links");
}

async function startAudit() {
  const { id } = await call("/audits", form());
  // The address bar holds the audit, so a reload finds it again.
  history.replaceState(null, "", `#${id}`);
  await follow(id);
}

async function follow(id) {
  $("#live").replaceChildren();
  $("#stop").onclick = () => call(`/audits/${id}/stop`, {});
  for (;;) {
    const state = await call(`/audits/${id}/since/${$("#live").childElementCount}`);
    if (state.error) throw new Error(state.error);
    if (state.done) return showReport(id);
    const { pages, checked, waiting } = state.progress;
    $("#progress").textContent = `${count(pages, "page")} read, ${count(checked, "link")} checked, ${count(state.found, "finding")}`;
    if (checked) Object.assign($("progress"), { max: checked + waiting, value: checked });
    else $("progress").removeAttribute("value");
    for (const { url, verdict, reason, pages: [page] } of state.findings) {
      $("#live").append(element("li", {}, span(`badge ${verdict}`, reason), span("url", url), span("soft", page && `on ${page}`)));
    }
    show("running");
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

function showReport(id) {
  for (const anchor of $$("[data-extension]")) anchor.href = `/audits/${id}/report${anchor.dataset.extension}`;
  const frame = $("iframe");
  frame.onload = () => {
    const { body } = frame.contentDocument;
    body.querySelector("footer")?.remove();
    new ResizeObserver(() => (frame.style.height = `${body.scrollHeight + 2}px`)).observe(body);
  };
  frame.src = `/audits/${id}/report.html`;
  show("finished");
}

$("#form").onsubmit = (event) => {
  event.preventDefault();
  attempt(event.submitter.value === "links" ? listLinks : startAudit);
};
$("#filter").oninput = $("#kind").oninput = drawLinks;
$("#copy").onclick = () => copy(chosenLinks().map((item) => item.url).join("\n"), $("#copy"));
$("#download").onclick = () => {
  const file = new Blob([listing.header, ...chosenLinks().map((item) => item.csv)], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "links.csv" }).click();
};
if (/^#[\w-]+$/.test(location.hash)) attempt(() => follow(location.hash.slice(1)));
