// The list of one page's links. The history keeps what was asked for, and the filter.
const MOST_LISTS = 10;
const lists = new Map();  // so that Back asks the site for nothing
let pageLinks = null;

function chosenLinks() {
  const [words, kind] = [folded($("#filter").value.trim()), $("#kind").value];
  return pageLinks.links.filter((item) => (!kind || item.kind === kind) && folded(`${item.url} ${item.text}`).includes(words));
}

function drawLinks() {
  const [links, all] = [chosenLinks(), count(pageLinks.links.length, "link")];
  const isFiltered = $("#filter").value.trim() || $("#kind").value;
  const row = (item) => element("div", { className: "row" }, span("badge", item.kind), link(item.url), prose("soft", item.text));
  $("#links-count").textContent = isFiltered ? `The filter shows ${number(links.length)} of ${all}` : all;
  $("#copy").disabled = $("#download").disabled = !links.length;
  $("#link-list").replaceChildren(batched(`links ${history.state.key}`, links, row, "entries", 200));
}

async function fetchLinks(key, sent, signal) {
  lists.set(key, await call("/links", sent, signal));
  if (lists.size > MOST_LISTS) lists.delete(lists.keys().next().value);
}

async function listLinks(sent, signal) {
  const key = Date.now();
  await fetchLinks(key, sent, signal);
  go("links", { key, sent, filter: "", kind: "" });
}

function showLinks({ key, sent, filter, kind }, keepsForm) {
  if (!keepsForm) fillForm(sent);
  if (!lists.has(key)) {
    show(null);
    return waitFor(async (_, signal) => {
      await fetchLinks(key, sent, signal);
      route(true);
    }, sent);
  }
  pageLinks = lists.get(key);
  $("#filter").value = filter;
  $("#kind").value = kind;
  $("#links h2").replaceChildren("Links on ", link(pageLinks.url));
  drawLinks();
  show("links");
  arriveAt($("#links"));
}

$("#filter").oninput = $("#kind").oninput = () => {
  history.replaceState({ ...history.state, filter: $("#filter").value, kind: $("#kind").value }, "");
  drawLinks();
};
$("#copy").onclick = () => copy(chosenLinks().map((item) => item.url).join("\n"), $("#copy"));
$("#download").onclick = () => {
  const file = new Blob([pageLinks.header, ...chosenLinks().map((item) => item.csv)], { type: "text/csv" });
  save(file, pageLinks.url, new Date().toLocaleString("sv"), "-links.csv");
};
