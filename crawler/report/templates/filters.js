// The report's data, and the part of it that the controls select.
const { site, pages: pageRows, causes, fixed } = JSON.parse($("#data").textContent);
const short = (url) => readable(url.startsWith(`${site}/`) ? url.slice(site.length) : url) || '""';
const pages = pageRows.map(([url, file, title]) => {
  const names = [url, short(url), file ?? ""].map(folded);
  return { url, title, name: file ?? short(url), names, words: [...names, folded(title)].join("\n") };
});
for (const finding of causes.flatMap((cause) => cause.findings)) {
  finding.places = finding.places.map(([page, line, text, written, origin, fix, known]) => (
    { page: pages[page], line, text, written, origin, fix, known }
  ));
}

function inSection(page, section) {
  const isFolder = section.endsWith("/") && section !== "/";
  return !section || (isFolder ? short(page.url).startsWith(section) : short(page.url) === section);
}

// A page's whole address means that page, and not every page whose address begins so.
function searcher(typed) {
  const words = folded(typed.trim());
  const address = words.replace(/#(?![/!]).*/, "").replace(/^https?:\/\/[^/]*$/, "$&/");
  const named = new Set(pages.filter((page) => address && page.names.includes(address)));
  const has = (text) => folded(text).includes(words);
  if (!words) return () => () => true;
  return (finding) => {
    const isNamed = named.size ? [finding.url, short(finding.url)].map(folded).includes(words) : has(finding.url) || has(finding.message);
    if (named.size) return (place) => isNamed || named.has(place.page);
    return (place) => isNamed || place.page.words.includes(words) || has(place.text) || has(place.written) || has(place.origin);
  };
}

function filtered(choice) {
  const search = searcher(choice.search);
  function narrow(finding) {
    if (choice.hidden.includes(finding.verdict) || (choice.reason && finding.reason !== choice.reason)) return [];
    if ((choice.fixable && !finding.fix && !finding.places.some((place) => place.fix)) || (choice.fresh && finding.known !== false)) return [];
    const matches = search(finding);
    const places = finding.places.filter((place) => matches(place) && inSection(place.page, choice.section) && !(choice.fresh && place.known));
    const isUnfiltered = !choice.search.trim() && !choice.section;
    return places.length || (isUnfiltered && !finding.places.length) ? [{ ...finding, places, total: finding.places.length }] : [];
  }
  return causes
    .map((cause) => ({ ...cause, total: cause.findings.length, findings: cause.findings.flatMap(narrow) }))
    .filter((cause) => cause.findings.length);
}

function describeFilters(choice) {
  return [
    choice.search.trim() && `matching “${choice.search.trim()}”`,
    choice.reason && `reason ${choice.reason}`,
    choice.hidden.length && `without ${choice.hidden.join(", ")}`,
    choice.fixable && "with a suggestion",
    choice.fresh && "new only",
  ].filter(Boolean).join("; ");
}
