"""A finding as entries, one for each page. They name no host or line, so they outlast both."""

from collections.abc import Iterator, Set
from functools import lru_cache

from crawler import urls
from crawler.model import Entry, Finding, Reason, Report
from crawler.rules.parameters import without_noise
from crawler.rules.tokens import without_tokens


def entries_of(finding: Finding, site: str) -> dict[str, Entry]:
    """By the pages, as the finding spells them."""
    if not finding.verdict.needs_attention:
        return {}
    target, reason = relative(finding.url, site), str(finding.reason)
    return {page: Entry(relative(page, site), target, reason) for page in finding.pages}


def all_entries(report: Report) -> set[Entry]:
    return {entry for f in report.findings for entry in entries_of(f, report.site).values()}


def relative(url: str, site: str) -> str:
    """Without host and port, so that one baseline serves the live site and every preview."""
    is_whole = site and urls.is_web(url) and "/" in url[8:]
    return urls.rest_of(url) if is_whole and urls.site_of(url) == urls.site_of(f"{site}/") else url


class Respelling:
    """Spells an earlier entry as this report would spell the same fault."""

    def __init__(self, report: Report, current: Set[Entry], ignored: tuple[str, ...]) -> None:
        self._site, self._current = report.site, current
        self._path = report.coverage.inferred_path if report.coverage else ""
        self._clean = lru_cache(maxsize=1024)(lambda url: _without_noise(url, ignored))
        # A page's address may hold a key that is new at each visit.
        self._keyed = {_without_keys(entry): entry for entry in current if "?" in entry.page}
        # A link that stands on a redirect stub is reported at the links to the stub.
        self._behind_stubs = {
            entry._replace(page=entry.target, target=relative(f.redirects[0], report.site)): f
            for f in report.findings
            if f.redirects
            for entry in list(entries_of(f, report.site).values())[:1]
        }

    def of(self, entry: Entry) -> list[Entry]:
        if entry in self._current:
            return [entry]
        # A redirect to the home page is no cure for a missing one, and no new fault.
        if (sent_home := entry._replace(reason=Reason.REDIRECTS_TO_HOME.value)) in self._current:
            return [sent_home]
        if same := self._keyed.get(_without_keys(entry)):
            return [same]
        options = list(self._spellings(entry))
        if stub := next(filter(None, map(self._behind_stubs.get, options)), None):
            return list(entries_of(stub, self._site).values())
        return [next(filter(self._current.__contains__, options), options[0])]

    def _spellings(self, entry: Entry) -> Iterator[Entry]:
        """It may have been written for paths from the folder's root."""
        target, path = relative(self._clean(entry.target), self._site), self._path
        entry = Entry(self._clean(entry.page), target, entry.reason)
        if path and entry.page.startswith("/"):
            moved = entry._replace(page=path + entry.page)
            if entry.page.startswith(f"{path}/"):
                yield entry
            if entry.target.startswith("/") and not entry.target.startswith(f"{path}/"):
                yield moved._replace(target=path + entry.target)
            yield moved
        yield entry


def _without_keys(entry: Entry) -> Entry:
    return entry._replace(page=without_tokens(entry.page))


def _without_noise(url: str, ignored: tuple[str, ...]) -> str:
    if not url.startswith("/"):
        return without_noise(url, ignored)
    return urls.rest_of(without_noise(urls.FOLDER_ORIGIN + url, ignored))
