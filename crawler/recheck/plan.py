"""What a recheck reads again, and with which settings."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from crawler import urls
from crawler.config import Config
from crawler.config.stored import with_stored_settings
from crawler.core.revisit import Revisit
from crawler.core.site import Seeds, Site
from crawler.coverage import Address, Coverage
from crawler.errors import UsageError
from crawler.model import Finding, Reason, Report, Source
from crawler.parse.document import Links, Role
from crawler.rules.credentials import has_secret
from crawler.rules.kinds import looks_like_static_file
from crawler.rules.media import Media, media_of_name
from crawler.rules.probe_paths import place_beside
from crawler.rules.redact import MASK

_ELEMENTS_OF_SITEMAPS = ("loc", "sitemap")


def settings_for(earlier: Report, config: Config) -> Config:
    if config.was or config.since or config.resume:
        raise UsageError(
            "a recheck compares with its own report, so it takes no --was, --since or --resume"
        )
    # A release that stored no settings still shows whether other sites were left alone.
    stored = earlier.settings or {"external": "external" not in earlier.not_checked}
    config = with_stored_settings(config, stored, bool(config.url_logins) or has_secret(config))
    return replace(config, coverage=True, title=config.title or earlier.title)


def settings_for_a_live_site(earlier: Report, config: Config) -> Config:
    """Its pages are named, so no bound applies. Sitemaps are read only if they held a finding."""
    in_sitemaps = any(is_in_a_sitemap(s) for f in faults_of(earlier) for s in f.sources)
    return replace(config, max_depth=None, max_pages=None, sitemap=in_sitemaps)


def with_whole_revisit(site: Site, earlier: Report) -> Site:
    """Files are quick to read, so all are. Only what worked on other sites is spared."""
    passed, failed = _outcomes(earlier)
    passed -= set(coverage_of(earlier).unchecked)
    elsewhere = {url for url in passed if urls.is_web(url) and not site.scope.owns(url)}
    return replace(site, revisit=Revisit(elsewhere, failed))


def with_partial_revisit(site: Site, earlier: Report) -> Site:
    """On a live site, the pages that held a finding become the only ones whose links are read."""
    passed, failed = _outcomes(earlier)
    holders = {
        source.page: source
        for finding in faults_of(earlier)
        for source in links_of(finding)
        if site.start_pages and _can_be_asked_for(source) and site.scope.owns(source.page)
    }
    # A page that the last recheck found missing may be back. An audit would have dropped it.
    known = {page.url for page in coverage_of(earlier).pages}
    for url in sorted(known & {urls.normalise(row.page, earlier.site) for row in earlier.carried}):
        if site.start_pages and _can_be_asked_for(Source(url)) and site.scope.owns(url):
            holders.setdefault(url, Source(url))
    # These are read anyway, so links to them are judged afresh.
    passed = {url for url in passed if url.partition("#")[0] not in holders}
    by_role = defaultdict(list)
    for url in holders:
        is_a_sheet = media_of_name(urls.name_of(url)) is Media.CSS or holders[url].element == "css"
        by_role[Role.SHEET if is_a_sheet else Role.HYPERLINK].append(url)
    by_role[Role.HYPERLINK] += _real_pages_beside_soft_404s(earlier) if holders else ()
    coverage = coverage_of(earlier)
    no_content = holders.keys() & coverage.files
    views = {url for url in no_content if not looks_like_static_file(url)} - {*by_role[Role.SHEET]}
    return replace(
        site,
        seeds=[*site.seeds, Seeds(None, Links(by_role))],
        revisit=Revisit(
            passed,
            failed,
            pages=holders.keys(),
            views=views,
            linked=dict(coverage.linked),
            skipped=set(coverage.unchecked),
            doubted=_doubted(earlier),
            page_count=earlier.summary.pages,
        ),
    )


def old_site_of(earlier: Report) -> Report | None:
    """For a relaunch, a report of the old site that lists only the addresses with findings."""
    coverage = coverage_of(earlier)
    former = {address.url: address for address in coverage.former}
    for finding in earlier.findings:  # a release that stored none
        if finding.reason in (Reason.VANISHED, Reason.WEAK_REDIRECT):
            former.setdefault(finding.url, Address(finding.url))
    old = Coverage(others=tuple(former.values()), downloads=coverage.former_downloads)
    return Report(start=earlier.start, coverage=old) if former else None


def faults_of(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.verdict.needs_attention]


def links_of(finding: Finding) -> list[Source]:
    """Its sources, unless it is about an address itself, which is then given as its own source."""
    if finding.reason is Reason.ORPHAN:
        return []  # only a whole audit can tell whether some page now links to it
    return [s for s in finding.sources if s.element or s.page != finding.url]


def is_in_a_sitemap(source: Source) -> bool:
    return source.element in _ELEMENTS_OF_SITEMAPS


def coverage_of(report: Report) -> Coverage:
    return report.coverage or Coverage()


def _outcomes(earlier: Report) -> tuple[set[str], set[str]]:
    failed = {finding.url for finding in faults_of(earlier) if links_of(finding)}
    coverage = coverage_of(earlier)
    never_requested = (url for url in coverage.unchecked if not urls.is_web(url))  # as `mailto:` is
    return coverage.met().union(never_requested) - failed, failed


def _doubted(earlier: Report) -> set[Address]:
    coverage = coverage_of(earlier)
    doubts = (f for f in earlier.findings if f.reason is Reason.UNAVAILABLE and f.status == 200)
    unknown = {finding.url: Address(finding.url) for finding in doubts}
    read = {page.url: page for page in coverage.pages if page.url in unknown}
    return set((unknown | read).values())


def _can_be_asked_for(source: Source) -> bool:
    """An address in which a secret was hidden would answer 404, and so seem to be deleted."""
    is_an_address = urls.is_web(source.page) and urls.normalise(source.page) == source.page
    return is_an_address and MASK not in source.page and not is_in_a_sitemap(source)


def _real_pages_beside_soft_404s(earlier: Report) -> Iterator[str]:
    """A page is a soft 404 only if its neighbours show something else, so one of those is read."""
    places = {
        place_beside(f.url) for f in earlier.findings if f.internal and f.reason is Reason.SOFT_404
    }
    for page in coverage_of(earlier).pages if places else ():
        if (place := place_beside(page.url)) in places:
            places.remove(place)
            yield page.url
