// The lists beside the findings: what was fixed, and a relaunch's old addresses.
function drawFixed([target, onPages]) {
  const where = onPages.length > 1 ? span("soft", count(onPages.length, "page")) : span("url", readable(onPages[0]));
  return row(span("url", readable(target)), span("soft", "on"), where);
}

function withCopyButtons(texts, list) {
  const buttons = Object.entries(texts).map(([label, text]) => copyButton(label, () => text));
  return [element("div", { className: "row" }, ...buttons), list];
}

function drawChanges() {
  $("#fixed")?.replaceChildren(batched("fixed", fixed, drawFixed, "", 10));
  const drawAddress = (url) => link(url, short(url));
  $("#undecided div")?.replaceChildren(...withCopyButtons({ "Copy the list": undecided.map(short).join("\n") }, batched("undecided", undecided, drawAddress)));
  const texts = { "Copy as a table": moves.map((move) => move.map(short).join("\t")).join("\n") };
  for (const [server, map] of Object.entries(maps)) texts[`Copy for ${server}`] = map;
  const drawMove = ([from, to]) => row(span("url", short(from)), "→", drawAddress(to));
  $("#moves div")?.replaceChildren(...withCopyButtons(texts, batched("moves", moves, drawMove)));
}
