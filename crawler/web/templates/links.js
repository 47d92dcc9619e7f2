// The list of one page's links.
let pageLinks = null;
let fetching = null;

function chosenLinks() {
  const [words, kind] = [folded($("#filter").value.trim()), $("#kind").value];
  return pageLinks.links.filter((item) => (!kind || item.kind === kind) && folded(`${item.url} ${item.text}`).includes(words));
}

function drawLinks() {
  const links = chosenLinks();
  const row = (item) => element("div", { className: "row" }, span("badge", item.kind), link(item.url), span("soft", item.text));
  $("#links-count").textContent = count(links.length, "link");
  $("#link-list").replaceChildren(batched(links, row, "entries", 200));
}

// Whatever is on the page stays until the links have come.
async function listLinks() {
  const form = readForm();
  fetching?.abort();
  const mine = (fetching = new AbortController());
  $("#fetching").hidden = false;
  try {
    pageLinks = { ...(await call("/links", form, mine.signal)), url: form.url };
    go("links");
  } catch (error) {
    if (!mine.signal.aborted) throw error;
  } finally {
    if (fetching === mine) $("#fetching").hidden = true;
  }
}

$("#stop-listing").onclick = () => fetching.abort();
$("#filter").oninput = $("#kind").oninput = drawLinks;
$("#copy").onclick = () => copy(chosenLinks().map((item) => item.url).join("\n"), $("#copy"));
$("#download").onclick = () => {
  const file = new Blob([pageLinks.header, ...chosenLinks().map((item) => item.csv)], { type: "text/csv" });
  save(file, `${fileName(pageLinks.url, new Date().toLocaleDateString("sv"))}-links.csv`);
};
