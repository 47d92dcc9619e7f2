"""The look-ups that `rules/known_hosts.py` lists. An answer counts only if a probe agrees."""

import re
from collections import defaultdict
from functools import partial

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose, Response, Retry
from crawler.core.scope import Scope, Use
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.hosts import Host, waiting_line
from crawler.fetch.once import Once, SharedCheck
from crawler.rules.known_hosts import Lookup, facts_of
from crawler.rules.results import Failure, Fault, Reply

_AT_ONCE = 4


class TableLookups:
    """Asks the simple APIs that `known_hosts.py` lists."""

    def __init__(self) -> None:
        self._lines: defaultdict[Lookup, Host] = defaultdict(partial(waiting_line, _AT_ONCE))
        self._examples: defaultdict[Lookup, SharedCheck[bool | None]] = defaultdict(SharedCheck)
        self._made_up: Once[bool | None] = Once()
        self._stale: set[Lookup] = set()

    def forget(self) -> None:
        self._made_up, self._stale = Once(), set()

    def take(self, job: Job, scope: Scope) -> Host | None:
        lookups = facts_of(job.url).lookups
        return self._lines[lookups[0]] if any(_id_in(job.url, each) for each in lookups) else None

    async def answer(self, job: Job, client: Fetcher) -> Response | Retry:
        for lookup in facts_of(job.url).lookups:
            if lookup not in self._stale and (name := _id_in(job.url, lookup)):
                exists = await _ask(lookup, name, client)
                if exists is not None and await self._is_believed(lookup, exists, client):
                    return Response(
                        Reply(200) if exists else Failure(Fault.DENIED, 0, lookup.denial)
                    )
        return job.for_the_page()

    async def _is_believed(self, lookup: Lookup, exists: bool, client: Fetcher) -> bool:
        """Whether it can give the other answer too."""
        if exists:
            probe = await self._made_up.get(lookup, partial(_ask, lookup, lookup.made_up, client))
            return probe is False
        # This is asked after each "no", since a host may begin to deny everything midway.
        probe = await self._examples[lookup].run(partial(_ask, lookup, lookup.example, client))
        if probe is False:
            self._stale.add(lookup)
        return probe is True


def _id_in(url: str, lookup: Lookup) -> str:
    match = re.match(lookup.link, url.partition("://")[2])
    return match[1] if match else ""


async def _ask(lookup: Lookup, name: str, client: Fetcher) -> bool | None:
    """Whether the thing exists, or None if the answer is anything unexpected."""
    url = urls.normalise(lookup.ask.format(name))
    if url is None or client.scope.refusal(url, Use.SUPPORT):
        return None
    need = Need.BODY if lookup.says_no else Need.STATUS
    answer = await client.fetch(Job(url, need, Purpose.SUPPORT, headers={"Accept": "*/*"}))
    result = answer.result
    if not isinstance(result, Reply) or result.status not in (200, 404, 410):
        return None
    says_no = lookup.says_no and re.search(lookup.says_no, answer.body.decode(errors="replace"))
    return result.works and not says_no
