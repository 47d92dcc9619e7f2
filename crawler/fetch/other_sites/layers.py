"""What comes before and after the request for a link to another site: look-ups, and controls."""

import re

from crawler import urls
from crawler.core.jobs import GET, Answer, Fetcher, Job, Need, Purpose, Retry
from crawler.core.scope import Scope
from crawler.fetch.hosts import Host
from crawler.fetch.other_sites.lookups import Lookups
from crawler.fetch.other_sites.lookups.github import GitHub
from crawler.fetch.other_sites.lookups.sign_in import SignInPages
from crawler.fetch.other_sites.lookups.table import TableLookups
from crawler.fetch.other_sites.probes import SiteProbes
from crawler.fetch.parsing import Reader
from crawler.fetch.retry import may_pass
from crawler.rules.known_hosts import facts_of
from crawler.rules.results import Failure, Fault, Reply, Via

_STUB_LENGTH = 8000
_has_a_refresh = re.compile(r"""<meta[^<>]{0,200}http-equiv=["']?refresh""", re.IGNORECASE).search


class OtherSites:
    def __init__(self, github_token: str | None, reader: Reader, notes: list[str]) -> None:
        self._lookups: list[Lookups] = [SignInPages(), TableLookups()]
        self._lookups += [GitHub(github_token, reader, notes)] if github_token else []
        self._by_line: dict[Host, Lookups] = {}
        self._probes = SiteProbes()

    def line_for(self, job: Job, scope: Scope) -> Host | None:
        """Where a job waits if it is looked up, which spares it the pace of its own host."""
        if job.was_looked_up or job.purpose not in (Purpose.LINK, Purpose.RECHECK):
            return None
        if job.need > Need.ANCHORS:
            return None
        # Whoever is signed in there wants to know what that account sees.
        if urls.site_of(job.url) in scope.signed_in_elsewhere and not job.is_hop:
            return None
        for lookups in self._lookups:
            if line := lookups.take(job, scope):
                self._by_line[line] = lookups
                return line
        return None

    async def answer(self, job: Job, host: Host, client: Fetcher) -> Answer | Retry | None:
        """None if the job's own URL is to be requested."""
        if host in self._by_line:
            return await self._by_line[host].answer(job, client)
        if job.purpose is Purpose.CATCH_ALL:
            return Answer(await self._probes.on_redirect(job, client))
        return Answer(job.known) if host.refusal and job.known else None

    async def review(self, job: Job, answer: Answer, client: Fetcher) -> Answer | Retry:
        result = answer.result
        if job.known and may_pass(result):
            return Answer(job.known)
        if not isinstance(result, Reply):
            return answer
        if result.status == 404:
            judged = await self._probes.on_404(job, result, answer.start, client)
            return answer._replace(result=judged)
        if not (result.works and result.media.is_page):
            return answer
        if result.via is Via.HEAD:  # a file was expected, and only the page's words can tell more
            return Retry(job._replace(attempt=GET))
        by_script = facts_of(job.url).needs_a_browser
        if by_script and re.match(by_script, urls.path_of(job.url)):
            return Answer(Failure(Fault.NEEDS_A_BROWSER, result.status))
        if job.need is Need.STATUS and _may_forward(answer.start):
            return Retry(job._replace(need=Need.ANCHORS))  # so the parser reads it
        judged = await self._probes.on_page(job, result, answer.start, client)
        return answer._replace(result=judged) if judged.works else Answer(judged)


def _may_forward(markup: str) -> bool:
    return len(markup) < _STUB_LENGTH and _has_a_refresh(markup) is not None
