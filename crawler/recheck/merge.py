"""Bringing a report up to date with what its recheck has seen."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from crawler.compare.comparison import Comparison, Earlier
from crawler.compare.fates import has_replaced
from crawler.compare.paging import Lists
from crawler.core.graph import LinkGraph, Node
from crawler.core.site import Site
from crawler.core.verdicts import ARRIVES
from crawler.coverage import Address, Coverage
from crawler.model import Finding, Reason, Recheck, Report, Summary, Verdict
from crawler.recheck.plan import coverage_of, faults_of, is_in_a_sitemap, links_of
from crawler.report.wording import count, short
from crawler.rules.results import MAY_BE_REAL, Redirect, RedirectKind, fault_of
from crawler.verdict.judge import LinkJudge

_OF_THE_WHOLE_SITE = (Reason.ORPHAN, Reason.TRAP)
_SKIPS = ("excluded", "external", "robots", "action", "placeholder", "scheme")


class _Pages(NamedTuple):
    """What became of the pages that held findings."""

    read: set[str]  # by their addresses now
    gone: set[str]  # the addresses from which they are redirected
    missing: set[str]  # whether deleted, renamed or just down, which only an audit can tell
    replaced: set[str]  # by an error or a notice, whose anchors say nothing
    views: set[str]  # those that the audit found to be faceted

    @property
    def settled(self) -> set[str]:
        return self.read | self.gone


def merged(earlier: Report, now: Report, graph: LinkGraph, site: Site) -> Report:
    """`now` is the report on the recheck's own crawl, which is `graph`."""
    if not site.is_partly_read:
        recheck = Recheck(earlier.started_at, now.summary.pages)
        return _compared(replace(_with_spared_links(now, site), recheck=recheck), earlier)
    pages = _pages_in(graph, site, earlier, now)
    findings = _findings(earlier, now, pages)
    coverage = _coverage(earlier, now, pages, findings)
    audit = earlier.recheck or Recheck(earlier.started_at, 0, earlier.problems, earlier.notes)
    inherited = (f"the audit that this rechecks was incomplete: {each}" for each in audit.problems)
    whole = replace(
        earlier,
        title=now.title,
        started_at=now.started_at,
        interrupted=now.interrupted,
        fail_on=now.fail_on,
        cache=now.cache,
        changes=(),
        problems=(*(now.problems or _unread(earlier, pages)), *inherited),
        notes=(*_notes(earlier), *audit.notes),
        summary=_summary(earlier, now, pages, findings, coverage),
        not_checked=dict(Counter(earlier.not_checked) + _newly_skipped(earlier, now)),
        recheck=replace(audit, pages=now.summary.pages - len(pages.views & pages.read)),
        findings=findings,
    )
    # A link is fixed only by what this crawl has seen, so the comparison gets only that.
    anchors = {f"{url}#" for url in pages.replaced}
    unseen = pages.missing | anchors | Lists(earlier).pushed_on(partial(_text_of, graph))
    seen = Coverage(
        files=(*pages.settled, *_old_addresses(earlier, now)),
        unchecked=tuple(set(coverage_of(now).unchecked) - pages.gone | unseen),
    )
    return replace(_compared(replace(whole, coverage=seen), earlier), coverage=coverage)


def _text_of(graph: LinkGraph, url: str) -> str | None:
    page = graph.by_url.get(url)
    return graph.store.about(page.number).minhash if page else None


def _compared(report: Report, earlier: Report) -> Report:
    """With what is fixed. No finding is excused as known, since the point is what remains."""
    report = Comparison(report, Earlier.of(earlier)).report()
    findings = tuple(replace(finding, known=None, new_pages=()) for finding in report.findings)
    # A link on a page that went missing may have moved with it, whatever became of its copies.
    unseen = {(row.target, row.reason) for row in report.carried}
    fixed = tuple(e for e in report.fixed or () if (e.target, e.reason) not in unseen)
    return replace(report, findings=findings, fixed=fixed)


def _with_spared_links(now: Report, site: Site) -> Report:
    """The links to other sites that worked before are counted as working still."""
    coverage, faults = coverage_of(now), {finding.url for finding in now.findings}
    spared = set(site.revisit.passed if site.revisit else ()) - coverage.met() - faults
    more = sum("#" not in url for url in spared)
    return replace(
        now,
        summary=replace(now.summary, links=now.summary.links + more, ok=now.summary.ok + more),
        coverage=replace(coverage, passed=_sorted({*coverage.passed, *spared})),
    )


def _pages_in(graph: LinkGraph, site: Site, earlier: Report, now: Report) -> _Pages:
    views = set(site.revisit.views if site.revisit else ())
    pages, judge = _Pages(set(), set(), set(), set(), views), LinkJudge(graph, site)
    then = {page.url: page for page in coverage_of(earlier).pages}

    def stands_in(page: Node, url: str) -> bool:
        about = graph.store.about(page.number)
        return url in then and has_replaced(Address(url, about.title, about.minhash), then[url])

    # A site under maintenance shows one notice everywhere, so all its pages seem to have gone.
    homes = [graph.end_of(start) for start in graph.starts]
    is_a_notice = any(stands_in(h, h.url) or (then and h.url not in then) for h in homes)
    for url in (site.revisit and site.revisit.pages) or ():
        node = graph.by_url[url]
        verdict, end = judge.on_url(node), graph.end_of(node)
        if verdict is None or now.interrupted:
            continue
        arrives = verdict.reason in ARRIVES or fault_of(end.result) in MAY_BE_REAL
        if verdict.reason in (Reason.NOT_FOUND, Reason.SOFT_404):
            pages.missing.update(() if is_a_notice else [url])
        elif not (arrives and end.searched):
            continue
        elif not stands_in(end, url):
            pages.read.add(end.url)
            pages.gone.update({url} - {end.url})
        elif end is not node and _is_for_good(graph.chain(node)) and not is_a_notice:
            pages.gone.add(url)  # it was merged into another page
        else:
            pages.replaced.add(url)
    if now.complete:
        sources = (
            source for report in (earlier, now) for f in report.findings for source in f.sources
        )
        pages.read.update(source.page for source in sources if is_in_a_sitemap(source))
    return pages


def _is_for_good(chain: Iterable[Node]) -> bool:
    redirects = (hop.result for hop in chain if isinstance(hop.result, Redirect))
    return all(redirect.kind is not RedirectKind.TEMPORARY for redirect in redirects)


def _findings(earlier: Report, now: Report, pages: _Pages) -> tuple[Finding, ...]:
    """Those of the pages that were read again, and the earlier ones of all other pages."""
    settled, old_addresses = pages.settled | pages.missing, _old_addresses(earlier, now)
    found: dict[str, Finding] = {}
    reported = {(finding.url, page) for finding in earlier.findings for page in finding.pages}
    for finding in faults_of(now):
        page, is_an_anchor, _ = finding.url.partition("#")
        if is_an_anchor and page in pages.replaced:
            continue
        # The audit has left out the places on views that only repeat others.
        views = pages.views.intersection(finding.pages)
        repeats = {view for view in views if (finding.url, view) not in reported}
        on_pages_read = (each for each in links_of(finding) if each.page in pages.read)
        if sources := tuple(each for each in on_pages_read if each.page not in repeats):
            found[finding.url] = replace(finding, sources=sources)
        elif finding.url in old_addresses:
            found[finding.url] = finding
    for before in earlier.findings:
        is_unjudged = "#" in before.url and before.url.partition("#")[0] in pages.replaced
        unread = tuple(s for s in links_of(before) if is_unjudged or s.page not in settled)
        if before.url in found:
            finding = found[before.url]
            found[before.url] = _brought_forward(
                before, replace(finding, sources=finding.sources + unread)
            )
        elif unread:
            found[before.url] = replace(before, sources=unread)
        elif not links_of(before) and before.url not in old_addresses | pages.gone | pages.missing:
            found[before.url] = before
    return tuple(sorted(found.values(), key=lambda f: (f.verdict.rank, f.url)))


def _brought_forward(before: Finding, now: Finding) -> Finding:
    """The audit knew the whole site, so for the same fault its verdict and its hint stand."""
    if before.reason is not now.reason or not set(now.pages) <= set(before.pages):
        return now
    order = {page: number for number, page in enumerate(before.pages)}
    sources = sorted(now.sources, key=lambda source: order[source.page])
    is_softened = before.verdict.rank > now.verdict.rank
    return replace(
        before if is_softened else now,
        suggestion=now.suggestion if now.redirects else before.suggestion or now.suggestion,
        missing_folder=before.missing_folder,
        sources=tuple(sources),
    )


def _old_addresses(earlier: Report, now: Report) -> set[str]:
    """Those of a relaunch that were asked for again."""
    if not now.complete:
        return set()
    vanished = (f.url for f in earlier.findings if f.is_an_unlinked_address)
    return {*vanished, *(address.url for address in coverage_of(earlier).former)}


def _unread(earlier: Report, pages: _Pages) -> list[str]:
    held = {source.page for finding in faults_of(earlier) for source in links_of(finding)}
    problems = []
    if unread := held - pages.settled - pages.missing:
        problems.append(
            f"{_some_of(unread, earlier)} could not be read again, or showed something else,"
            " so the findings there stand"
        )
    if pages.missing:
        problems.append(
            f"{_some_of(pages.missing, earlier)} went missing; only a new audit can tell whether"
            " the links that stood there are now on another page"
        )
    return problems


def _notes(earlier: Report) -> list[str]:
    if any(finding.reason in _OF_THE_WHOLE_SITE for finding in earlier.findings):
        return ["orphans and sampled views are as the audit found them"]
    return []


def _some_of(pages: Set[str], report: Report) -> str:
    first = short(min(pages), report)
    if len(pages) == 1:
        return first
    files = pages & set(coverage_of(report).files)  # such as sheets
    amounts = ((len(pages - files), "page"), (len(files), "other file"))
    return f"{' and '.join(count(*each) for each in amounts if each[0])}, such as {first},"


def _coverage(
    earlier: Report, now: Report, pages: _Pages, findings: tuple[Finding, ...]
) -> Coverage:
    then, seen = coverage_of(earlier), coverage_of(now)
    faults = {finding.url for finding in findings if finding.verdict.needs_attention}
    rechecked = {finding.url for finding in earlier.findings} - faults
    # What only stood in for a page must not be taken for that page next time.
    fresh = (page for page in seen.pages if page.url in pages.read)
    by_url = {page.url: page for page in (*then.pages, *fresh) if page.url not in then.files}
    kept = tuple(page for url, page in sorted(by_url.items()) if url not in pages.gone)
    listed = replace(then, pages=kept, passed=())
    return replace(
        listed,
        passed=_sorted(
            {*then.passed, *(seen.met() if pages.read else ())}
            - listed.met()
            - faults
            - pages.missing
        ),
        unchecked=_sorted({*then.unchecked} - rechecked | {*seen.unchecked}),
        former=tuple(address for address in then.former if address.url in faults),
    )


def _summary(
    earlier: Report, now: Report, pages: _Pages, findings: tuple[Finding, ...], coverage: Coverage
) -> Summary:
    """Links that passed are counted as before, even if one has been removed since."""
    counts = Counter(finding.verdict for finding in findings)
    newly_skipped = _newly_skipped(earlier, now).total()
    gained = len(_passed(coverage, findings)) - len(_passed(coverage_of(earlier), earlier.findings))
    by_verdict = {verdict.value: counts[verdict] for verdict in Verdict if verdict.needs_attention}
    by_verdict["skipped"] = earlier.summary.skipped + newly_skipped
    by_verdict["ok"] = earlier.summary.ok + (
        gained - newly_skipped if earlier.settings is not None else 0
    )
    return Summary(earlier.summary.pages, sum(by_verdict.values()), **by_verdict)


def _passed(coverage: Coverage, findings: tuple[Finding, ...]) -> set[str]:
    faults = {finding.url for finding in findings if finding.verdict.needs_attention}
    return {url for url in coverage.met() - faults if "#" not in url}


def _newly_skipped(earlier: Report, now: Report) -> Counter[str]:
    """A report from a release that listed no passed links cannot tell which are new."""
    counts: Mapping[str, int] = now.not_checked if earlier.settings is not None else {}
    return Counter({why: counts.get(why, 0) for why in _SKIPS})


def _sorted(urls: Set[str]) -> tuple[str, ...]:
    return tuple(sorted(urls))
