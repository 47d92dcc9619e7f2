"""Putting the report together from the tally, the links' places and their repairs."""

import asyncio
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from crawler import limits
from crawler.client import Client
from crawler.diagnose import unchecked
from crawler.diagnose.coverage import coverage_of
from crawler.diagnose.link_judge import LinkJudge
from crawler.diagnose.occurrences import Located, locating, places_of
from crawler.diagnose.tally import Judged, tally_links
from crawler.graph import LinkGraph, Node, Place
from crawler.graph.graph import Edge
from crawler.model import Finding, Origin, Reason, Report, Source, Summary, Verdict
from crawler.parse.document import Role
from crawler.repair.repairs import Repairs
from crawler.rules.observations import Failure, is_real_redirect, is_source
from crawler.rules.rulings import skipped
from crawler.site.site import Site
from crawler.system.tasks import until

_DOUBTFUL = Role.INSECURE | Role.OUTSIDE | Role.OPTIONAL | Role.UNFOLLOWED
_GRACE_SECONDS = 0.8  # for finding lines and origins, once we are told to stop


async def diagnose(graph: LinkGraph, site: Site, client: Client, stop: asyncio.Event) -> Report:
    """If `stop` is set, what is slow to find is soon given up, and the findings lack it."""
    interrupted = stop.is_set()
    tally = tally_links(graph, site, interrupted=interrupted)
    findings = _Findings(graph, site, client, tally.reported)
    await until(stop, findings.look_into(), grace=_GRACE_SECONDS)
    client.parsers.close()  # the rest needs none

    counts, not_checked, config = tally.counts, tally.not_checked, site.scope.config
    for node in findings.excused():
        counts.subtract([tally.reported.pop(node).ruling.verdict])
        counts[Verdict.SKIPPED] += 1
        not_checked["ignored"] += 1
        tally.unreported[node.url] = skipped(Reason.EXCLUDED, "a comment excuses it")
    traps = [] if interrupted else unchecked.views_left_out(graph)
    if Reason.TRAP in config.ignore:
        not_checked["ignored"], traps = not_checked["ignored"] + len(traps), []
    counts[Verdict.WARNING] += len(traps)
    not_checked["large-sources"] = findings.repairs.origins.sources.too_large
    problems = ["the audit was interrupted"] * interrupted + tally.problems
    if site.folders and not graph.page_count and not problems:
        problems.append("no page was read")
    notes = [*client.notes, *site.notes, *tally.notes, *findings.notes()]
    present = client.present
    return Report(
        start=(),
        site=present(site.origin),
        section=site.section,
        interrupted=interrupted,
        problems=tuple(map(present, problems)),
        notes=tuple(map(present, notes)),
        fail_on=config.fail_on,
        summary=Summary(graph.page_count, counts.total(), **counts),
        not_checked=dict(sorted((+not_checked).items())),
        coverage=coverage_of(graph, site, tally, present) if config.records_coverage else None,
        findings=tuple(
            sorted(
                map(findings.presented, [*findings, *traps]), key=lambda f: (f.verdict.rank, f.url)
            )
        ),
    )


async def early_findings(
    nodes: Iterable[Node], graph: LinkGraph, site: Site, client: Client
) -> list[Finding]:
    """The findings for settled links while the crawl goes on, each with the first page it is on."""
    judge, judged = LinkJudge(graph, site), {}
    for node in nodes:
        ruling = judge.on_url(node)
        # Whether some links are at fault is known only at the end.
        is_plain = node.roles & (Role.IN_BODY | Role.ASSET | Role.SHEET | Role.LISTED)
        is_on_a_view = node.referrer and graph.is_view(node.referrer)
        if node.roles & (_DOUBTFUL | Role.FORMER) or is_on_a_view or not is_plain:
            continue
        if isinstance(seen := graph.end_of(node).seen, Failure) and seen.root:
            continue  # other hosts may yet show that the certificate is not this one's own
        if node.referrer and is_source(node.referrer.seen) and site.scope.is_local(node.url):
            continue  # a page that is not yet read may include that source
        edges = [Edge(node.referrer, node.roles)] if node.referrer else []
        ruling = judge.on_link(node, ruling, edges[0]) if ruling and edges else ruling
        if (
            ruling
            and ruling.verdict.needs_attention
            and ruling.reason not in site.scope.config.ignore
        ):
            judged[node] = Judged(ruling, edges)
    findings = _Findings(graph, site, client, judged)
    await findings.locate()
    return list(map(findings.presented, findings))


class _Findings:
    def __init__(
        self, graph: LinkGraph, site: Site, client: Client, judged: Mapping[Node, Judged]
    ) -> None:
        self.repairs = Repairs(graph, site, client)
        self._graph, self._site, self._client, self._judged = graph, site, client, judged
        self._judge = LinkJudge(graph, site)
        self._located: Located = {}
        self._places = cache(lambda node: places_of(node, judged[node], self._located))
        self._shown = cache(self._as_shown)

    async def locate(self) -> None:
        async with locating(self._judged, self._graph, self._client, self._located):
            pass

    async def look_into(self) -> None:
        rulings = {n: j.ruling for n, j in self._judged.items() if j.ruling.verdict.needs_attention}
        for node in [node for node in rulings if rulings[node].reason is Reason.VANISHED]:
            # The links that still lead there are mended as any others are.
            rulings[node] = self._judge.on_url(node) or rulings[node]
            if not self._judged[node].edges:
                del rulings[node]
        async with locating(self._judged, self._graph, self._client, self._located):
            self.repairs.hints.compare_names({n: ruling.reason for n, ruling in rulings.items()})
        await self.repairs.look_into(rulings, {node: self._places(node) for node in rulings})

    def __iter__(self) -> Iterator[Finding]:
        return (self._finding(node, judged) for node, judged in self._judged.items())

    def excused(self) -> list[Node]:
        """Those whose every origin has a comment that says so."""
        excused = self.repairs.origins.excused
        return [n for n in self._judged if excused and (p := self._places(n)) and excused >= {*p}]

    def notes(self) -> Iterator[str]:
        yield from self._site.repositories.notes()
        yield from sorted(self.repairs.origins.sources.notes)
        most = limits.LOCATED_PAGES
        if any(
            len({edge.page for edge in j.edges}) > most
            for j in self._judged.values()
            if len(j.edges) > most
        ):
            yield f"a link's line and text are given on its first {most:,} pages only"

    def presented(self, finding: Finding) -> Finding:
        present = self._client.present
        sources = finding.sources
        if finding.reason is Reason.TRAP:
            sources = tuple(replace(source, page=present(source.page)) for source in sources)
        return replace(
            finding,
            url=present(finding.url),
            message=present(finding.message),
            redirects=tuple(map(present, finding.redirects)),
            suggestion=finding.suggestion and present(finding.suggestion),
            missing_folder=finding.missing_folder and present(finding.missing_folder),
            sources=sources,
        )

    def _finding(self, node: Node, judged: Judged) -> Finding:
        hops = self._judge.hops(self._graph.page_of(node))
        places = self._places(node)
        sources = [self._source(node, p) for p in places if p not in self.repairs.origins.excused]
        if not places and node.is_web:  # a file that nothing links to
            sources = [self._source(node, Place(node))]
        return Finding(
            url=node.url,
            verdict=judged.ruling.verdict,
            reason=judged.ruling.reason,
            message=judged.ruling.message,
            status=(hops[-1].seen.status or None) if hops and node.is_web else None,
            internal=node.is_web and self._is_internal(node, judged),
            redirects=tuple(seen.location for _, seen, _ in hops if is_real_redirect(seen)),
            suggestion=self._suggestion(node, judged),
            missing_folder=self.repairs.hints.missing_folders.get(node),
            sources=tuple(sources),
        )

    def _suggestion(self, node: Node, judged: Judged) -> str | None:
        is_sent_home = judged.ruling.reason is Reason.REDIRECTS_TO_HOME
        if judged.ruling.reason is Reason.VANISHED or (is_sent_home and node.roles & Role.FORMER):
            # It becomes a redirect, so no hint will do.
            return self.repairs.origins.sources.page_renamed_from(node.url)
        return self.repairs.hints.by_node.get(node)

    def _is_internal(self, node: Node, judged: Judged) -> bool:
        return self._site.scope.owns(node.url) or judged.ruling.reason is Reason.OUTSIDE_BASE

    def _source(self, node: Node, place: Place) -> Source:
        (page, file, title), link = self._shown(place.page), place.occurrence
        if link is None:
            return Source(page, file=file, title=title)
        redact = self._client.credentials.redact
        written, origin = self.repairs.origins.of(place), None
        replacement = self.repairs.replacements.get((node, place))
        if written:
            origin = Origin(_printable(written.path), written.span.line, written.span.column)
        return Source(
            page,
            link.line,
            link.element,
            redact(link.href),
            redact(link.text)[: limits.LINK_TEXT_LENGTH],
            file,
            title,
            origin,
            redact(written.span.written) if written else None,
            replacement if replacement and redact(replacement) == replacement else None,
        )

    def _as_shown(self, page: Node) -> tuple[str, str | None, str | None]:
        """A page's URL, file and title."""
        folder = self._site.folder_of(page.url)
        parts = folder.file_of(page.url) if folder else None
        file = _printable(folder.tree.path_of(parts)) if folder and parts else None
        file = file or self._site.lists.get(page.url)
        title = self._client.credentials.redact(self._graph.store.about(page.number).title)
        return self._client.present(page.url), file, title[: limits.LINK_TEXT_LENGTH] or None


def _printable(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")
