// The controls. They are drawn from one value, which the history keeps for Back and a reload.
const choice = { view: "cause", section: "", search: "", reason: "", hidden: [], fixable: false, fresh: false, ...history.state };

function byPage(findings) {
  const tasks = new Map();
  for (const finding of findings) {
    for (const place of finding.places) {
      if (!tasks.has(place.page)) tasks.set(place.page, []);
      tasks.get(place.page).push([finding, place]);
    }
  }
  const hasNew = ([, list]) => list.some(([, place]) => place.known === false);
  return [...tasks].sort((a, b) => hasNew(b) - hasNew(a) || b[1].length - a[1].length);
}

function drawList() {
  const shown = filtered(choice);
  const findings = shown.flatMap((cause) => cause.findings);
  const [items, drawItem] = choice.view === "page" ? [byPage(findings), drawPage] : [shown, drawCause];
  const within = choice.section ? ` in ${choice.section}` : "";
  $("#status").textContent = `${count(findings.length, "finding")}, ${count(items.length, choice.view)}${within}`;
  $("#filters").textContent = describeFilters(choice) && `Filtered: ${describeFilters(choice)}`;
  const opened = new Set(items.slice(0, choice.view === "page" ? 1 : 10));
  $("#list").replaceChildren(batched(items, (item) => drawItem(item, opened.has(item)), "entries"));
}

function drawControls() {
  $("#search").value = choice.search;
  $("#reason").value = choice.reason;
  $("#fixable").checked = choice.fixable;
  $("#new").checked = choice.fresh;
  for (const box of $$("[name=verdict]")) box.checked = !choice.hidden.includes(box.value);
  for (const key of ["view", "section"]) {
    for (const control of $$(`[data-${key}]`)) control.setAttribute("aria-pressed", control.dataset[key] === choice[key]);
  }
}

function draw() {
  const mended = ([target, page]) => row(span("url", readable(target)), span("soft", "on"), span("url", readable(page)));
  $("#fixed")?.replaceChildren(batched(fixed, mended));
  if (!$("#list")) return;
  drawControls();
  drawList();
}

function choose(changes) {
  history.replaceState(Object.assign(choice, changes), "");
  draw();
}

if ($("#list")) {
  $(".controls").oninput = () => choose({
    search: $("#search").value,
    reason: $("#reason").value,
    hidden: $$("[name=verdict]:not(:checked)").map((box) => box.value),
    fixable: $("#fixable").checked,
    fresh: $("#new").checked,
  });
  for (const control of $$("[data-view]")) control.onclick = () => choose({ view: control.dataset.view });
  for (const control of $$("[data-section]")) {
    control.onclick = () => choose({ section: control.dataset.section === choice.section ? "" : control.dataset.section });
  }
}
for (const [event, onPaper] of [["beforeprint", true], ["afterprint", false]]) {
  addEventListener(event, () => {
    printing = onPaper;
    draw();
  });
}
draw();
