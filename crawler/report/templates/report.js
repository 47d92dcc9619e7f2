const { site, pages, causes } = JSON.parse($("#data").textContent);
const short = (url) => (url.startsWith(`${site}/`) ? url.slice(site.length) : url);
const pageName = (page) => pages[page][1] ?? short(pages[page][0]);
const choice = { view: "cause", section: "" };
const ticked = new Set();

function inSection(page) {
  const path = short(pages[page][0]);
  const isFolder = choice.section.endsWith("/") && choice.section !== "/";
  return !choice.section || (isFolder ? path.startsWith(choice.section) : path === choice.section);
}

// The causes, cut down to the findings and sources that pass the filters.
function filtered() {
  const verdicts = new Set($$("[name=verdict]:checked").map((box) => box.value));
  const words = $("#search").value.trim().toLowerCase();
  const [reason, fixable, fresh] = [$("#reason").value, $("#fixable").checked, $("#new").checked];
  const has = (...texts) => texts.some((text) => text?.toLowerCase().includes(words));
  function narrow(finding) {
    if (!verdicts.has(finding.verdict) || (reason && finding.reason !== reason)) return [];
    if ((fixable && !finding.fix) || (fresh && finding.known)) return [];
    if (!words && !choice.section) return [finding];
    const named = has(finding.url, finding.message);
    const sources = finding.sources.filter(
      ([page, , text, href]) => inSection(page) && (named || has(pageName(page), text, href)),
    );
    return sources.length ? [{ ...finding, sources }] : [];
  }
  return causes
    .map((cause) => ({ ...cause, total: cause.findings.length, findings: cause.findings.flatMap(narrow) }))
    .filter((cause) => cause.findings.length);
}

const badge = (finding) => span(`badge ${finding.verdict}`, finding.reason ?? finding.verdict);
const state = (finding) => finding.known !== null && span("badge", finding.known ? "known" : "new");

function fix(finding) {
  if (!finding.fix) return null;
  const text = short(finding.fix);
  const button = element("button", { className: "small", ariaLabel: `Copy ${text}` }, "Copy");
  button.onclick = () => copy(text, button);
  return element("div", { className: "fix" }, span("", "Try"), span("url", text), button);
}

function place([page, line, text, href]) {
  const where = link(pages[page][0], pageName(page) + (line ? `:${line}` : ""));
  return element("div", { className: "place" }, where, span("", text && `“${text}”`), span("url soft", href));
}

// Its content is made when it is first opened.
function disclosure(heading, content, open) {
  const details = element("details", {}, element("summary", {}, ...heading));
  const fill = () => details.childElementCount === 1 && details.append(...content().filter(Boolean));
  details.ontoggle = fill;
  if (open) fill();
  details.open = open;
  return details;
}

function drawCause(cause, open) {
  const [first] = cause.findings;
  const about = (finding) => [fix(finding), batched(finding.sources, place, "", 5)];
  const member = (finding) =>
    element("div", {}, element("div", { className: "place" }, span("url", short(finding.url)), state(finding)), ...about(finding));
  const alone = cause.total === 1 && cause.subject === short(first.url);
  const heading = [badge(first), span("url", cause.subject), span("soft", cause.summary), alone && state(first)];
  return disclosure(heading, () => (alone ? about(first) : [batched(cause.findings, member, "", 20)]), open && alone);
}

function drawTask([finding, [page, line, text, href]]) {
  const key = JSON.stringify([finding.url, page, line, href]);
  const box = element("input", { type: "checkbox", checked: ticked.has(key) });
  box.onchange = () => (box.checked ? ticked.add(key) : ticked.delete(key));
  const parts = [span("soft", line && `line ${line}`), span("", text && `“${text}”`), span("url", href ?? short(finding.url))];
  const label = element("label", { className: "place" }, box, ...parts, badge(finding), span("soft", finding.message));
  return element("div", {}, label, fix(finding));
}

function drawPage([page, tasks], open) {
  tasks.sort(([, a], [, b]) => (a[1] ?? 0) - (b[1] ?? 0));
  const heading = [span("url", pageName(page)), span("soft", count(tasks.length, "link"))];
  const visit = /^https?:/.test(pages[page][0]) && element("div", {}, link(pages[page][0], "Open the page"));
  return disclosure(heading, () => [visit, batched(tasks, drawTask)], open);
}

function draw() {
  const shown = filtered();
  const findings = shown.flatMap((cause) => cause.findings);
  let [items, drawItem, unit] = [shown, drawCause, "cause"];
  if (choice.view === "page") {
    const tasks = new Map();
    for (const finding of findings) {
      for (const source of finding.sources) {
        if (!tasks.has(source[0])) tasks.set(source[0], []);
        tasks.get(source[0]).push([finding, source]);
      }
    }
    [items, drawItem, unit] = [[...tasks].sort((a, b) => b[1].length - a[1].length), drawPage, "page"];
  }
  const within = choice.section ? ` in ${choice.section}` : "";
  $("#status").textContent = `${count(findings.length, "finding")}, ${count(items.length, unit)}${within}`;
  const opened = new Set(items.slice(0, choice.view === "page" ? 1 : 10));
  $("#list").replaceChildren(batched(items, (item) => drawItem(item, opened.has(item)), "entries"));
  for (const key of Object.keys(choice)) {
    for (const button of $$(`[data-${key}]`)) button.setAttribute("aria-pressed", button.dataset[key] === choice[key]);
  }
}

if ($("#list")) {
  $(".controls").oninput = draw;
  for (const button of $$("[data-view], [data-section]")) {
    button.onclick = () => {
      const { view, section } = button.dataset;
      if (view) choice.view = view;
      else choice.section = section === choice.section ? "" : section;
      draw();
    };
  }
  draw();
}
