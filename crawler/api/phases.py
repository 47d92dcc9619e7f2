"""The phases after the crawl: the diagnosis, the repair where there are files, and the report."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING

from crawler.core.graph import LinkGraph, Node
from crawler.core.site import Site
from crawler.core.verdicts import Judged
from crawler.fetch import Client
from crawler.findings.diagnosis import Diagnosis
from crawler.findings.mends import Mends
from crawler.findings.pages import Pages
from crawler.findings.report import findings_of, report_of
from crawler.model import Finding, Report
from crawler.rules.results import Failure, Fault, Reply
from crawler.system.tasks import until
from crawler.verdict.tally import tally_links

if TYPE_CHECKING:
    from crawler.fix.repairs import Repairs

_GRACE_SECONDS = 0.8  # for finding lines and origins, once we are told to stop


async def conclude(graph: LinkGraph, site: Site, client: Client, stop: asyncio.Event) -> Report:
    """If `stop` is set, what is slow to find is soon given up, and the findings lack it."""
    interrupted = stop.is_set()
    _excuse_bans(graph, client)
    # On a large site the first and the last step take a while, so they leave the loop free.
    tally = await asyncio.to_thread(tally_links, graph, site, interrupted=interrupted)
    diagnosis, repairs = _phases_for(graph, site, client, tally.reported)

    async def look_into_faults() -> None:
        faults = diagnosis.faults()
        await diagnosis.locate(faults)
        await (repairs.look_into(faults) if repairs else diagnosis.suggest(faults))

    await until(stop, look_into_faults(), grace=_GRACE_SECONDS)
    client.parsers.close()  # they end while the report is put together
    mends = repairs.mends() if repairs else Mends()
    return await asyncio.to_thread(report_of, tally, diagnosis, mends, interrupted=interrupted)


def _excuse_bans(graph: LinkGraph, client: Client) -> None:
    """A site may have given its first 403s before it was known to give them for our pace."""
    for node in graph.nodes if client.hosts.has_a_ban else ():
        is_refused = isinstance(node.result, Reply) and node.result.status == 403
        if is_refused and node.is_web and client.hosts.of(node.url, own=True).throttle.bans_us:
            node.result = Failure(Fault.BANNED, 403)


async def early_findings(
    judged: Mapping[Node, Judged], graph: LinkGraph, site: Site, client: Client
) -> list[Finding]:
    """The findings that can be given while the crawl goes on. They have no suggestions yet."""
    diagnosis, repairs = _phases_for(graph, site, client, judged)
    await diagnosis.locate({})
    return findings_of(diagnosis, repairs.mends() if repairs else Mends())


def _phases_for(
    graph: LinkGraph, site: Site, client: Client, judged: Mapping[Node, Judged]
) -> tuple[Diagnosis, "Repairs | None"]:
    if not (site.scope.mounts or site.scope.config.source):
        return Diagnosis(graph, site, client, judged, Pages(graph)), None
    from crawler.files.site import FileSite
    from crawler.fix.pages import FilePages
    from crawler.fix.repairs import Repairs

    site = FileSite.of(site)
    pages = FilePages(graph, site, client)
    diagnosis = Diagnosis(graph, site, client, judged, pages)
    return diagnosis, Repairs(diagnosis, site, pages)
