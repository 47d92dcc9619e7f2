// The controls. They are drawn from one value, which the history keeps for Back and a reload.
const UNFILTERED = { section: "", search: "", reason: "", region: "", hidden: [], fixable: false, fresh: false };
const choice = { view: "cause", ...UNFILTERED, ...history.state };
const verdicts = $$("[name=verdict]").map((box) => box.value);

// The file may have been rewritten since, and a filter that has no control could not be cleared.
function dropLostFilters() {
  for (const key of ["reason", "region"]) {
    if (!$$(`#${key} option`).some((option) => option.value === choice[key])) choice[key] = "";
  }
  if (!$$("[data-section]").some((bar) => bar.dataset.section === choice.section)) choice.section = "";
  choice.hidden = choice.hidden.filter((verdict) => verdicts.includes(verdict));
  choice.fresh &&= !$("#new").parentElement.hidden;
}

function byPage(findings) {
  const tasks = new Map();
  for (const finding of findings) {
    // A list that only repeats a post is mended along with it.
    const written = finding.places.filter((place) => !place.isRepeat);
    for (const place of written.length ? written : finding.places) {
      if (!tasks.has(place.page)) tasks.set(place.page, []);
      tasks.get(place.page).push([finding, place]);
    }
  }
  const hasNew = ([, list]) => list.some(([, place]) => place.known === false);
  const brokenOn = ([, list]) => list.filter(([finding]) => finding.verdict === "broken").length;
  return [...tasks].sort((a, b) => hasNew(b) - hasNew(a) || brokenOn(b) - brokenOn(a) || b[1].length - a[1].length);
}

function drawList() {
  const shown = filtered(choice);
  const findings = shown.flatMap((cause) => cause.findings);
  const [items, drawItem] = choice.view === "page" ? [byPage(findings), drawPage] : [shown, drawCause];
  $("#status").textContent = `${count(findings.length, "finding")}, ${count(items.length, choice.view)}`;
  const others = choice.view === "page" ? items.filter(([page]) => page.isOther).length : 0;
  if (others) $("#status").textContent = `${count(findings.length, "finding")}, ${count(items.length - others, "page")} and ${count(others, "other place")}, such as views or sheets`;
  const unlinked = findings.filter((finding) => !finding.places.length).length;
  if (unlinked && choice.view === "page") $("#status").append(`; ${number(unlinked)} that no page links to ${unlinked > 1 ? "are" : "is"} only under “By cause”`);
  $("#filters").replaceChildren(...inOrder(`Filtered: ${describeFilters(choice)}`));
  $("#filtered").hidden = !describeFilters(choice);
  const opened = new Set(items.slice(0, choice.view === "page" ? 1 : 10));
  $("#list").replaceChildren(batched(choice.view, items, (item) => drawItem(item, opened.has(item)), "entries"));
}

function drawControls() {
  $("#search").value = choice.search;
  $("#reason").value = choice.reason;
  $("#region").value = choice.region;
  $("#fixable").checked = choice.fixable;
  $("#new").checked = choice.fresh;
  for (const box of $$("[name=verdict]")) box.checked = !choice.hidden.includes(box.value);
  for (const key of ["view", "section"]) {
    for (const control of $$(`[data-${key}]`)) control.setAttribute("aria-pressed", control.dataset[key] === choice[key]);
  }
}

function draw() {
  drawChanges();
  if (!$("#list")) return;
  drawControls();
  drawList();
}

function choose(changes) {
  history.replaceState(Object.assign(choice, changes), "");
  draw();
}

// A bar counts its broken links, so it opens just those.
function chooseSection(section) {
  if (section === choice.section) return choose(UNFILTERED);
  choose({ ...UNFILTERED, section, hidden: verdicts.filter((verdict) => verdict !== "broken") });
  bringIntoView($("#findings"));
}

if ($("#list")) {
  dropLostFilters();
  $(".controls").oninput = () => choose({
    search: $("#search").value,
    reason: $("#reason").value,
    region: $("#region").value,
    hidden: $$("[name=verdict]:not(:checked)").map((box) => box.value),
    fixable: $("#fixable").checked,
    fresh: $("#new").checked,
  });
  for (const control of $$("[data-view]")) control.onclick = () => choose({ view: control.dataset.view });
  for (const bar of $$("[data-section]")) bar.onclick = () => chooseSection(bar.dataset.section);
  $("#clear").onclick = () => {
    choose(UNFILTERED);
    $("#status").focus();
  };
}
for (const [event, onPaper] of [["beforeprint", true], ["afterprint", false]]) {
  addEventListener(event, () => {
    printing = onPaper;
    draw();
  });
}
draw();
