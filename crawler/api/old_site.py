"""The site as it was, for `--was`: which addresses it had, and which new pages took their place."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from crawler import urls
from crawler.api.phases import resources
from crawler.client import Client
from crawler.client.jobs import Job, Need, Purpose
from crawler.compare.successors import successors
from crawler.config import Config
from crawler.coverage import Address, Coverage
from crawler.crawl import CrawlState, crawl
from crawler.diagnose.coverage import coverage_of
from crawler.diagnose.tally import tally_links
from crawler.errors import UsageError
from crawler.model import Finding, Reason, Report, Verdict
from crawler.parse.document import Role
from crawler.report.json import read_report
from crawler.rules.scope import Use
from crawler.site.former import with_former
from crawler.site.listed import ListStart, SitemapStart
from crawler.site.site import Site, Start
from crawler.site.start import read_start

# The old site is read with these of the user's settings. No secret is among them.
_KEPT = (
    "exclude include ignore_selector ignore_param all_variants robots sitemap max_depth max_pages"
    " render concurrency host_concurrency rate timeout retries user_agent proxy ca_file insecure"
    " allow_private contact host"
)
_AT_ONCE = 8


class OldSite:
    def __init__(self, config: Config) -> None:
        """A file is read at once, so that a bad one costs no crawl."""
        given, kept = str(config.was), {name: getattr(config, name) for name in _KEPT.split()}
        found = config.found._replace(names=config.found.names.intersection(kept))
        self._config = Config(**kept, fragments=False, found=found)
        self._stays_offline = "was" in config.found.names and not config.external
        self.state: CrawlState | None = None  # of its crawl
        self._may_ask_others = config.external
        self._pages: Sequence[Address] = ()
        self._notes: Sequence[str] = ()
        self._source: Start | Report
        if given.lower().endswith(".json") and not urls.is_web(given):
            self._source = _report_with_coverage(Path(given))
        else:
            target = replace(self._config, target=[given])
            self._source, self._config = read_start(None, target, paths_too=True)

    async def added_to(self, site: Site) -> Site:
        addresses, problems = await self._read()
        problems = [f"the old site was not read in full: {problem}" for problem in problems]
        if not (addresses or problems):
            problems = ["the old site has no address that works"]
        site = replace(
            site, problems=[*site.problems, *problems], notes=[*site.notes, *self._notes]
        )
        return with_former(site, addresses) if addresses else site

    async def with_successors(
        self, report: Report, site: Site, present: Callable[[str], str]
    ) -> Report:
        """Suggest for each vanished page the one that took its place, if that is sure."""
        vanished = {f.url for f in report.findings if f.reason is Reason.VANISHED}
        gone = {url: old for here, old in site.former.items() if (url := present(here)) in vanished}
        new = [page for page in (report.coverage or Coverage()).pages if page.url not in vanished]
        if gone and isinstance(self._source, ListStart | SitemapStart):
            seen, dead = await self._look_up(self._source, list(gone.values()), site)
            report = _without(report, {url for url, old in gone.items() if old.url in dead})
            gone = {url: seen.get(old.url, old) for url, old in gone.items()}
            self._pages, kept = list(seen.values()), set(map(present, site.former))
            new = [page for page in new if page.url not in kept]  # those are their own successors
            note = "the old site's pages were not read, so none could be matched by its text"
            report = report if seen or dead else replace(report, notes=(*report.notes, note))
        found = successors(gone.values(), self._pages, new)
        is_clean = any(folder.clean_urls for folder in site.folders.values())

        def matched(finding: Finding) -> Finding:
            old = gone.get(finding.url)
            url = old and (finding.suggestion or found.get(old.url))
            if not url:
                return finding
            return replace(finding, suggestion=url.removesuffix(".html") if is_clean else url)

        return replace(report, findings=tuple(map(matched, report.findings)))

    async def _read(self) -> tuple[list[Address], Sequence[str]]:
        if isinstance(self._source, Report):
            report = self._source
            bounded = ["its report stopped at a limit"] * ("limit" in report.not_checked)
            return self._covered(report.coverage, report.summary.pages), [
                *report.problems,
                *bounded,
            ]
        is_listed = isinstance(self._source, ListStart | SitemapStart)
        config = replace(self._config, external=is_listed and not self._stays_offline)
        async with resources(self._source, config) as (client, store):
            site = await self._source.open(client)
            if is_listed:
                self._notes = site.notes
                return list(_listed(site)), list(map(client.credentials.redact, site.problems))
            state, client = CrawlState(site, store), site.client(client)
            self.state = state
            await crawl(state, client)
            tally = tally_links(state.graph, site, interrupted=False)
            coverage = coverage_of(state.graph, site, tally, client.present)
            addresses = self._covered(coverage, state.graph.page_count)
            problems = [
                *tally.problems,
                *["it goes on past the limit"] * bool(tally.not_checked["limit"]),
            ]
            return addresses, list(map(client.present, problems))

    def _covered(self, coverage: Coverage | None, page_count: int) -> list[Address]:
        assert coverage
        if len(coverage.pages) < page_count:
            raise UsageError(f"the old site has over {len(coverage.pages):,} pages; name a list")
        self._pages = [_absolute(page) for page in coverage.pages]
        return [*self._pages, *map(_absolute, coverage.others)]

    async def _look_up(
        self, start: Start, gone: list[Address], new: Site
    ) -> tuple[dict[str, Address], set[str]]:
        """A list has no titles, so the old site is asked, about the vanished pages alone.

        Also returns those that a sitemap lists though they are dead on its own site too.
        """
        seen, dead = dict[str, Address](), set[str]()
        is_live = isinstance(start, SitemapStart)

        async def work(client: Client, addresses: Iterator[Address]) -> None:
            for url in (old.url for old in addresses):
                if urls.is_made_up(url) or client.scope.refusal(url, Use.CLICK):
                    continue
                answer = (
                    await client.follow(Job(url, Need.LINKS, Purpose.START), Use.CLICK)
                ).answer
                if page := answer.document:
                    seen[url] = Address(url, page.meta.title, page.meta.sketch)
                elif is_live and answer.observation.status in (404, 410):
                    dead.add(url)

        # If the old address is the audited site's own, the new site answers there now.
        addresses = (old for old in gone if urls.site_of(old.url) not in new.scope.folders)
        config = replace(self._config, external=self._may_ask_others)
        async with resources(start, config) as (client, _):
            if isinstance(start, SitemapStart):
                client = (await start.open_site(client)).client(client)
            async with asyncio.TaskGroup() as group:
                for _each in range(_AT_ONCE):
                    group.create_task(work(client, addresses))
        return seen, dead


def _report_with_coverage(path: Path) -> Report:
    report = read_report(path)
    if report.coverage:
        return report
    # A report that was written with --all names every address that worked.
    working = [Address(f.url) for f in report.findings if f.internal and f.verdict is Verdict.OK]
    if not working:
        problem = f"{path} is from a release whose reports do not list their pages"
        report = replace(report, problems=(problem,))
    summary = replace(report.summary, pages=0)
    return replace(report, coverage=Coverage(others=tuple(working)), summary=summary)


def _listed(site: Site) -> Iterator[Address]:
    for seeds in site.seeds:
        for url, role in seeds.links:
            if role & (Role.PAGE | Role.LISTED) and urls.is_web(url):
                yield Address(urls.split_login(url)[0])


def _absolute(address: Address) -> Address:
    is_a_path = address.url.startswith("/")
    return address._replace(url=urls.FOLDER_ORIGIN + address.url) if is_a_path else address


def _without(report: Report, dead: set[str]) -> Report:
    """Those that nothing here links to either are no finding."""
    kept = tuple(
        f
        for f in report.findings
        if f.url not in dead or f.pages != [f.url] or f.verdict is not Verdict.BROKEN
    )
    fewer, summary = len(report.findings) - len(kept), report.summary
    summary = replace(summary, links=summary.links - fewer, broken=summary.broken - fewer)
    return replace(report, findings=kept, summary=summary)
