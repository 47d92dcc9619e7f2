// The part of the findings that the controls select.
function inSection({ page, isRepeat }, section) {
  if (section && isRepeat) return false;
  const isFolder = section.endsWith("/") && section !== "/";
  return !section || (isFolder ? short(page.url).startsWith(section) : short(page.url) === section);
}

function filtered(choice) {
  const search = searcher(choice.search);
  function narrow(finding) {
    if (choice.hidden.includes(finding.verdict) || (choice.reason && finding.reason !== choice.reason)) return [];
    if ((choice.fixable && !finding.fix && !finding.places.some((place) => place.fix)) || (choice.fresh && finding.known !== false)) return [];
    const matches = search(finding);
    const isChosen = (place) => inSection(place, choice.section) && (!choice.region || place.region === choice.region) && !(choice.fresh && place.known);
    const places = finding.places.filter((place) => isChosen(place) && matches(place));
    const isChosenAlone = !finding.places.length && !choice.section && !choice.region && matches(null);
    return places.length || isChosenAlone ? [{ ...finding, places, total: finding.places.length }] : [];
  }
  return causes
    .map((cause) => ({ ...cause, total: cause.findings.length, findings: cause.findings.flatMap(narrow) }))
    .filter((cause) => cause.findings.length);
}

function describeFilters(choice) {
  return [
    choice.search.trim() && `matching “${choice.search.trim()}”`,
    choice.section && `in ${choice.section}`,
    choice.region && regions[choice.region],
    choice.reason && `reason “${labels[choice.reason]}”`,
    choice.hidden.length && `without ${choice.hidden.join(", ")}`,
    choice.fixable && "with a suggestion",
    choice.fresh && "new only",
  ].filter(Boolean).join("; ");
}
