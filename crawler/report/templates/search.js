// The report's data, and what the words in the search box mean.
const { site, started, tracking, pages: pageRows, causes, fixed, labels, regions, moves = [], undecided = [], maps = {} } = JSON.parse($("#data").textContent);
const TRACKING = new RegExp(`^(?:${tracking})(?:=|$)`);
const short = (url) => readable(url.startsWith(`${site}/`) ? url.slice(site.length) : url) || '""';
const withoutScheme = (url) => url.replace(/^(https?:\/\/)?(www\.)?/, "");
const withoutIndex = (path) => path.replace(/(\/index\.(html?|php)|\/)$/, "") || (path && "/");
const host = withoutScheme(folded(site));

// One spelling for an address however it was copied. On the audited site it is a path.
function addressOf(url) {
  const [, path, query, fragment] = withoutScheme(folded(url)).match(/^([^?#]*)\??([^#]*)(.*)/s);
  const kept = query.split("&").filter((pair) => pair && !TRACKING.test(pair)).join("&");
  const place = host && `${path}/`.startsWith(`${host}/`) ? path.slice(host.length) || "/" : path;
  return withoutIndex(place) + (kept && `?${kept}`) + fragment;
}

const pages = pageRows.map(([url, file, title, isOther]) => {
  const words = folded([url, file ?? "", title].join("\n"));
  return { url, file, title, isOther, words, name: file ?? short(url), addresses: [url, file ?? url].map(addressOf) };
});
for (const finding of causes.flatMap((cause) => cause.findings)) {
  finding.places = finding.places.map(([page, line, text, written, origin, fix, known, region, heading, isRepeat]) => (
    { page: pages[page], line, text, written, origin, fix, known, region, heading, isRepeat }
  ));
}

// A page's whole address means that page, and not every page whose address begins so.
// The test is given each place of a finding, or null if it has none.
function searcher(typed) {
  const [words, address] = [folded(typed.trim()), addressOf(typed.trim())];
  if (!words) return () => () => true;
  const path = address.replace(/#(?![/!]).*/, "");
  const named = new Set(pages.filter((page) => page.addresses.includes(path)));
  // An old address is copied with the old site's host.
  const oldPath = /^[^/]*[.:][^/]*\//.test(address) && address.replace(/^[^/]*/, "");
  const isNamed = (finding) => [address, finding.isLost && oldPath].includes(addressOf(finding.url));
  const isWholeAddress = host && path.startsWith("/") && !words.startsWith("/");
  if (named.size || isWholeAddress || path === "/") {
    return (finding) => {
      const isTheTarget = isNamed(finding);
      return (place) => isTheTarget || named.has(place?.page);
    };
  }
  const has = (text) => folded(text).includes(words);
  return (finding) => {
    const isTheTarget = [finding.url, finding.end, finding.message].some(has) || isNamed(finding);
    return (place) => isTheTarget || (place && (place.page.words.includes(words) || [place.text, place.written, place.origin, place.heading].some(has)));
  };
}
