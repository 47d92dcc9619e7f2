// Drawing one cause, or one page's tasks.
const badge = (finding) => span(`badge ${finding.verdict}`, labels[finding.reason] ?? finding.verdict);
const mark = (known) => known !== null && span(`badge ${known ? "" : "new"}`, known ? "known" : "new");
const since = (finding) => span("soft small", finding.since && `since ${finding.since}`);
const quoted = (text) => prose("", text && `“${text}”`);
const row = (...parts) => element("div", { className: "place" }, ...parts);
const distinct = (findings, part) => [...new Set(findings.flatMap((finding) => finding.places.map(part)))];
const isProved = ({ places }) => places.length > 0 && places.every((place) => place.fix);
const ledTo = (finding) => finding.end && element("div", { className: "fix hint" }, span("", "Redirects to"), span("url", short(finding.end)));
const copyOf = (text) => Object.assign(copyButton("Copy", () => text), { ariaLabel: `Copy ${text}` });
const tryIt = (finding) => /^https?:\/\//.test(finding.url) && link(finding.url, "Try the link", "small");

// A live page's editor never sees its lines, so its region or heading comes first.
function whereabouts({ page, region, heading, line }) {
  if (page.file) return span("soft", line && `line ${line}`);
  if (region && region !== "body") return span("soft", regions[region]);
  if (heading) return element("span", { className: "soft" }, "under ", quoted(heading));
  return span("soft", line > 1 && `line ${line}`);
}

// The badge of several links says how many of them are new.
function markOfAll(findings) {
  const fresh = findings.filter((finding) => finding.known === false).length;
  if (fresh && fresh < findings.length) return span("badge new", `${number(fresh)} new`);
  return mark(findings[0].known);
}

function advice(finding, place) {
  const text = place?.fix || (finding.fix && short(finding.fix));
  const archive = finding.archived && link(`https://web.archive.org/web/${finding.url}`, "Look in the Wayback Machine", "small");
  if (!text) return archive && element("div", { className: "fix" }, archive);
  const [className, label] = place?.fix ? ["fix", "Change to"] : ["fix hint", "Try"];
  return element("div", { className }, span("", label), span("url", text), copyOf(text));
}

function drawPlace(place) {
  const { page, text, written, origin, fix, known } = place;
  if (!origin) return row(link(page.url, page.name), prose("soft", page.title), whereabouts(place), quoted(text), span("url soft", written), mark(known));
  const onPage = link(page.url, "on ", "soft");
  onPage.append(page.title ? prose("", page.title) : span("", short(page.url)));
  return row(span("url", origin), span("url", written), span("url ok toned", fix && `→ ${fix}`), fix && copyOf(fix), quoted(text), onPage, mark(known));
}

// In a folder's audit the list shows files, so those are what is copied.
function copyPages(findings) {
  const names = distinct(findings, ({ page, origin }) => (page.file ? origin.replace(/:\d+:\d+$/, "") || page.file : page.url));
  const noun = findings.some((finding) => finding.places[0]?.page.file) ? "file" : "page";
  return names.length > 1 && copyButton(`Copy the ${count(names.length, noun)}`, () => names.join("\n"));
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
  const alone = cause.total === 1 && cause.subject === short(first.url).replace(/^""$/, "");
  const onPages = distinct(cause.findings, (place) => place.page);
  const isWhole = cause.findings.length === cause.total && cause.findings.every((finding) => finding.places.length === finding.total);
  const part = alone ? first.message : `${number(cause.findings.length)} of its ${count(cause.total, "link")}`;
  const summary = isWhole ? cause.summary : `${part}, on ${count(onPages.length, "matching page")}`;
  const places = (finding) => (finding.places.length ? batched(finding.url, finding.places, drawPlace, "", 5) : row(span("soft", "No page here links to it.")));
  const about = (finding) => [ledTo(finding), !isProved(finding) && advice(finding), places(finding)];
  const isMixed = cause.findings.some((finding) => finding.message !== first.message);
  const member = (finding) => element("div", {}, row(link(finding.url, short(finding.url)), span("soft", isMixed && finding.message), mark(finding.known), since(finding)), ...about(finding));
  const content = () => [...(alone ? about(first) : [batched(cause.subject, cause.findings, member, "", 20)]), row(alone && tryIt(first), copyPages(cause.findings))];
  const heading = [badge(first), span("url", cause.subject || '""'), span("soft", summary), markOfAll(cause.findings), alone && since(first)];
  return disclosure(heading, content, printing || (open && alone));
}

function drawTask([finding, place]) {
  const box = tickBox(place);
  const where = place.origin ? span("url", place.origin) : whereabouts(place);
  const parts = [where, quoted(place.text), span("url", place.written || short(finding.url))];
  const label = element("label", { className: "place" }, box, ...parts, badge(finding), span("soft", finding.message), mark(place.known), place.known && since(finding), tryIt(finding));
  return element("div", {}, label, ledTo(finding), advice(finding, place));
}

function drawPage([page, tasks], open) {
  tasks.sort(([, a], [, b]) => a.known - b.known || a.line - b.line);
  const heading = [span("url", page.name), prose("", page.title), span("soft", count(tasks.length, "link")), markOfAll(tasks.map(([, place]) => place))];
  const visit = /^https?:/.test(page.url) && element("div", {}, link(page.url, "Open the page", "small"));
  return disclosure(heading, () => [visit, batched(`page ${page.url}`, tasks, drawTask)], printing || open);
}
