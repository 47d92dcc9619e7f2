"""Putting the report together from the tally, the diagnosis and the mends."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import starmap

from crawler import limits
from crawler.config.stored import settings_to_store
from crawler.core.graph import Edge, LinkGraph, Node, Place
from crawler.core.site import Site
from crawler.core.verdicts import Judged, skipped
from crawler.findings.diagnosis import Diagnosis
from crawler.findings.mends import Mends
from crawler.model import TEMPLATE_PAGES, Finding, Reason, Region, Report, Source, Summary, Verdict
from crawler.parse.document import Role
from crawler.rules.results import Failure, is_real_redirect, is_source
from crawler.verdict import unchecked
from crawler.verdict.coverage import coverage_of
from crawler.verdict.judge import LinkJudge
from crawler.verdict.tally import Tally

_NEARLY_ALL = 0.8
_DOUBTFUL = Role.INSECURE | Role.OUTSIDE | Role.OPTIONAL | Role.UNFOLLOWED


def report_of(tally: Tally, diagnosis: Diagnosis, mends: Mends, *, interrupted: bool) -> Report:
    graph, site, client = diagnosis.graph, diagnosis.site, diagnosis.client
    findings = _Findings(diagnosis, mends)
    counts, not_checked, config = tally.counts, tally.not_checked, site.scope.config
    for node in findings.suppressed():
        counts.subtract([tally.reported.pop(node).verdict.level])
        counts[Verdict.SKIPPED] += 1
        not_checked["ignored"] += 1
        tally.unreported[node.url] = skipped(Reason.EXCLUDED, "a comment excuses it")
    traps = [] if interrupted else unchecked.facets_left_out(graph)
    if Reason.TRAP in config.ignore:
        not_checked["ignored"], traps = not_checked["ignored"] + len(traps), []
    counts[Verdict.WARNING] += len(traps)
    not_checked["large-sources"] = mends.unread_sources
    problems = ["the audit was interrupted", *tally.problems] if interrupted else [*tally.problems]
    if site.scope.mounts and not graph.page_count and not problems:
        problems.append("no page was read")
    notes = [*client.notes, *site.notes, *tally.notes, *findings.notes()]
    redact = client.redact
    return Report(
        start=(),
        title=config.title,
        site=redact(site.origin),
        section=site.section,
        interrupted=interrupted,
        problems=tuple(map(redact, problems)),
        notes=tuple(map(redact, notes)),
        fail_on=config.fail_on,
        settings=settings_to_store(config, client.credentials.signed_in, client.credentials.redact),
        summary=Summary(graph.page_count, counts.total(), **counts),
        not_checked=dict(sorted((+not_checked).items())),
        coverage=coverage_of(graph, site, tally, redact) if config.records_coverage else None,
        findings=tuple(
            sorted(
                map(findings.presented, [*findings, *traps]), key=lambda f: (f.verdict.rank, f.url)
            )
        ),
    )


def findings_of(diagnosis: Diagnosis, mends: Mends) -> list[Finding]:
    findings = _Findings(diagnosis, mends)
    return list(map(findings.presented, findings))


def early_verdicts(nodes: Iterable[Node], graph: LinkGraph, site: Site) -> dict[Node, Judged]:
    """The faults among settled links while the crawl goes on, each on the first page with it."""
    judge, judged = LinkJudge(graph, site), {}
    for node in nodes:
        verdict = judge.on_url(node)
        # Whether some links are at fault is known only at the end.
        is_plain = node.roles & (Role.IN_BODY | Role.ASSET | Role.SHEET | Role.LISTED)
        is_on_a_facet = node.referrer and graph.is_faceted(node.referrer)
        if node.roles & (_DOUBTFUL | Role.EXPECTED) or is_on_a_facet or not is_plain:
            continue
        if isinstance(result := graph.end_of(node).result, Failure) and result.root:
            continue  # other hosts may yet show that the certificate is not this one's own
        if result and result.status == 403:
            continue  # the site may yet show that it was a ban
        if node.referrer and is_source(node.referrer.result) and site.scope.is_local(node.url):
            continue  # a page that is not yet read may include that source
        edges = [Edge(node.referrer, node.roles)] if node.referrer else []
        verdict = judge.on_link(node, verdict, edges[0]) if verdict and edges else verdict
        if (
            verdict
            and verdict.level.needs_attention
            and verdict.reason not in site.scope.config.ignore
        ):
            judged[node] = Judged(verdict, edges)
    return judged


class _Findings:
    def __init__(self, diagnosis: Diagnosis, mends: Mends) -> None:
        self._graph, self._site, self._client = diagnosis.graph, diagnosis.site, diagnosis.client
        self._judged, self._judge = diagnosis.judged, diagnosis.judge
        self._places, self._hints, self._mends = diagnosis.places, diagnosis.hints, mends
        self._shown = cache(self._as_shown)
        revisit = self._site.revisit
        self._page_count = max(self._graph.page_count, revisit.page_count if revisit else 0)

    def __iter__(self) -> Iterator[Finding]:
        return map(_with_posts_first, starmap(self._finding, self._judged.items()))

    def suppressed(self) -> list[Node]:
        """The findings for which every link has a comment at its origin that suppresses it."""
        suppressed = self._mends.suppressed
        return [
            n for n in self._judged if suppressed and (p := self._places(n)) and suppressed >= {*p}
        ]

    def notes(self) -> Iterator[str]:
        yield from self._mends.notes
        if self._client.hosts.overloaded_the_site:
            yield (
                "the site gave many server errors under several requests at once, so we sent fewer;"
                " its visitors may meet those too, and --host-concurrency 1 spares it"
            )
        most = limits.LOCATED_PAGES
        if any(
            len({edge.page for edge in j.edges}) > most
            for j in self._judged.values()
            if len(j.edges) > most
        ):
            yield f"a link's line and text are given on its first {most:,} pages only"

    def presented(self, finding: Finding) -> Finding:
        redact = self._client.redact
        sources = finding.sources
        if finding.reason is Reason.TRAP:
            sources = tuple(replace(source, page=redact(source.page)) for source in sources)
        return replace(
            finding,
            url=redact(finding.url),
            message=redact(finding.message),
            redirects=tuple(map(redact, finding.redirects)),
            suggestion=finding.suggestion and redact(finding.suggestion),
            missing_folder=finding.missing_folder and redact(finding.missing_folder),
            sources=sources,
        )

    def _finding(self, node: Node, judged: Judged) -> Finding:
        hops = self._judge.hops(self._graph.page_of(node))
        has_a_status = hops and node.is_web and self._site.has_a_server(hops[-1].url)
        places = self._places(node)
        sources = [self._source(node, p) for p in places if p not in self._mends.suppressed]
        if not places and node.is_web:  # a file that nothing links to
            sources = [self._source(node, Place(node))]
        return Finding(
            url=node.url,
            verdict=judged.verdict.level,
            reason=judged.verdict.reason,
            message=judged.verdict.message,
            status=(hops[-1].result.status or None) if has_a_status else None,
            internal=node.is_web and self._is_internal(node, judged),
            redirects=tuple(result.location for _, result, _ in hops if is_real_redirect(result)),
            suggestion=self._suggestion(node, judged),
            missing_folder=self._hints.missing_folders.get(node),
            sources=tuple(_with_the_themes_marked(sources, self._page_count)),
        )

    def _suggestion(self, node: Node, judged: Judged) -> str | None:
        is_sent_home = judged.verdict.reason is Reason.REDIRECTS_TO_HOME
        if judged.verdict.reason is Reason.VANISHED or (
            is_sent_home and node.roles & Role.EXPECTED
        ):
            # This suggestion goes into a map of redirects, so a guess is not good enough.
            return self._mends.renamed_to(node.url)
        hint = self._hints.by_node.get(node)
        if hint == node.url:  # its file is there, but a host's rule leads elsewhere
            return None
        page, link = next(iter(self._places(node)), Place(node))
        is_from_the_root = link and link.href.startswith("/") and not is_source(page.result)
        return self._site.as_linked_from(page.url, hint) if hint and is_from_the_root else hint

    def _is_internal(self, node: Node, judged: Judged) -> bool:
        return self._site.scope.owns(node.url) or judged.verdict.reason is Reason.OUTSIDE_BASE

    def _source(self, node: Node, place: Place) -> Source:
        (page, file, title), link = self._shown(place.page), place.occurrence
        if link is None:
            return Source(page, file=file, title=title)
        redact = self._client.credentials.redact
        origin, written = self._mends.origin_of(place) or (None, None)
        replacement = self._mends.replacements.get((node, place))
        return Source(
            page,
            link.line,
            link.element,
            redact(link.href),
            redact(link.text)[: limits.LINK_TEXT_LENGTH],
            file,
            title,
            origin,
            None if written is None else redact(written),
            replacement if replacement and redact(replacement) == replacement else None,
            link.region,
            redact(link.heading)[: limits.LINK_TEXT_LENGTH] or None,
        )

    def _as_shown(self, page: Node) -> tuple[str, str | None, str | None]:
        """A page's URL, file and title."""
        file = self._site.file_of(page.url)
        title = self._client.credentials.redact(self._graph.store.about(page.number).title)
        return self._client.redact(page.url), file, title[: limits.LINK_TEXT_LENGTH] or None


def _with_posts_first(finding: Finding) -> Finding:
    sources = sorted(finding.sources, key=finding.repeats.__contains__)
    return replace(finding, sources=tuple(sources))


def _with_the_themes_marked(sources: list[Source], page_count: int) -> list[Source]:
    """A link on nearly every page is part of a menu, even if the theme's markup does not say so."""
    in_text = {(each.text, each.page) for each in sources if each.region is Region.BODY}
    pages = Counter(text for text, _ in in_text)
    least = max(TEMPLATE_PAGES, _NEARLY_ALL * page_count)
    return [
        replace(each, region=Region.NAV)
        if each.region is Region.BODY and pages[each.text] >= least
        else each
        for each in sources
    ]
