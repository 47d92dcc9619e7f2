// The part of the findings that the controls select.
function inSection(page, section) {
  const isFolder = section.endsWith("/") && section !== "/";
  return !section || (isFolder ? short(page.url).startsWith(section) : short(page.url) === section);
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
    choice.section && `in ${choice.section}`,
    choice.reason && `reason ${choice.reason}`,
    choice.hidden.length && `without ${choice.hidden.join(", ")}`,
    choice.fixable && "with a suggestion",
    choice.fresh && "new only",
  ].filter(Boolean).join("; ");
}
