"""Links to GitHub, answered fifty at a time by its API.

The API does not know all of the site's redirects, so its "no" sends the link to the page.
"""

import asyncio
from itertools import islice

from crawler import urls
from crawler.core.jobs import Attempt, Job, Need, Purpose, Response, Retry
from crawler.core.scope import Scope, Use
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.hosts import Host, waiting_line
from crawler.fetch.other_sites.lookups.github_query import (
    ApiResult,
    Outcome,
    Question,
    question_for,
    request_for,
    results_in,
)
from crawler.fetch.parsing import ResponseParser
from crawler.rules.chains import Hop
from crawler.rules.known_hosts import facts_of
from crawler.rules.media import Media
from crawler.rules.results import Failure, Fault, Reply, redirect
from crawler.verdict.responses import judge

BATCH = 50
_AT_ONCE = 8  # jobs. They share one query at a time, as GitHub asks of its clients.
_FAILURES_TO_GIVE_UP = 3  # in a row
_UNKNOWN = ApiResult(Outcome.UNKNOWN)
_DENIED = Failure(Fault.DENIED, detail="GitHub's API has no such repository, file or issue")


class GitHub:
    """Looks links up in GitHub's GraphQL API, with the user's token."""

    def __init__(self, token: str, parser: ResponseParser, notes: list[str]) -> None:
        self._token, self._parser, self._notes = token, parser, notes
        self._line = waiting_line(_AT_ONCE, comes_last=True)
        self._waiting: dict[Question, None] = {}  # in the order of their jobs
        self._results: dict[Question, ApiResult] = {}
        self._owners: set[str] = set()  # of whose repositories it has found one
        self._asking = asyncio.Lock()
        self._failures = 0

    def forget(self) -> None:
        self._waiting, self._results, self._owners, self._failures = {}, {}, set(), 0

    def take(self, job: Job, scope: Scope) -> Host | None:
        question = _question_in(job)
        if question is None or scope.refusal(facts_of(job.url).graphql, Use.SUPPORT):
            return None
        if question not in self._results:
            self._waiting[question] = None
        return self._line

    async def answer(self, job: Job, client: Fetcher) -> Response | Retry:
        question = _question_in(job)
        assert question
        async with self._asking:
            if question not in self._results:
                batch = list(dict.fromkeys([question, *islice(self._waiting, BATCH)]))[:BATCH]
                await self._look_up(batch, facts_of(job.url).graphql, client)
        return await self._conclude(job, question, self._results[question], client)

    async def _look_up(self, batch: list[Question], api: str, client: Fetcher) -> None:
        is_trusted = self._failures < _FAILURES_TO_GIVE_UP
        results = await self._query(batch, api, client) if is_trusted else None
        for question, found in zip(batch, results or [_UNKNOWN] * len(batch), strict=True):
            self._waiting.pop(question, None)
            self._results[question] = found
            if found.full_name:
                self._owners.add(question.owner.lower())

    async def _query(
        self, batch: list[Question], api: str, client: Fetcher
    ) -> list[ApiResult] | None:
        """No redirect is followed, so the token goes nowhere else."""
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Accept": "application/json",
            "Content-Type": "application/json",
        }
        job = Job(api, Need.BODY, Purpose.QUERY, Attempt("POST"), headers, request_for(batch))
        answer = await client.fetch(job)
        result = answer.result
        if result.works and (results := results_in(answer.body, batch)):
            self._failures = 0
            return results
        if result.status == 401:
            self._failures, trouble = _FAILURES_TO_GIVE_UP, "GitHub refused the token"
        else:
            self._failures += 1
            cause = judge([Hop(api, result, own=False)]).message.partition(";")[0]
            cause = (
                cause if not result.works and result.status not in range(300, 400) else "no data"
            )
            trouble = f"GitHub's API did not answer with this token ({cause})"
        if (note := f"{trouble}, so its pages were asked instead") not in self._notes:
            self._notes.append(note)
        return None

    async def _conclude(
        self, job: Job, question: Question, found: ApiResult, client: Fetcher
    ) -> Response | Retry:
        asked = f"{question.owner}/{question.name}"
        if found.is_private:
            today = f"{urls.origin_of(job.url)}/{found.full_name}"
            is_audited = client.scope.remote_of(job.url) or client.scope.remote_of(today)
            # Its page is a 404 either way, so only a branch that the API knows proves a "no".
            if is_audited and found.outcome is Outcome.NO_FILE:
                return Response(_DENIED)
            if not is_audited or found.outcome is not Outcome.EXISTS:
                return Response(Failure(Fault.PRIVATE))
        if found.outcome is not Outcome.EXISTS:
            # The same look-up has found its branch, or another repository of its owner.
            has_control = found.outcome is Outcome.NO_FILE or (
                found.outcome is Outcome.NO_REPOSITORY and question.owner.lower() in self._owners
            )
            return job.for_the_page(otherwise=_DENIED if has_control else None)
        if found.full_name.lower() != asked.lower():
            return Response(redirect(301, job.url.replace(asked, found.full_name, 1)))
        if job.need is Need.STATUS:
            return Response(Reply(200, Media.UNKNOWN))
        if found.markdown is None or self._parser.scan_markdown is None:
            return Response(Failure(Fault.PRIVATE)) if found.is_private else job.for_the_page()
        text = found.markdown.encode(errors="replace")
        return await self._parser.parse(
            job, Response(Reply(200, Media.MARKDOWN), content=text), client
        )


def _question_in(job: Job) -> Question | None:
    """What is embedded must also be of the right kind, which only its own answer shows."""
    if not facts_of(job.url).graphql or job.headers:
        return None
    is_the_site = facts_of(job.url).graphql.startswith(f"https://api.{urls.site_of(job.url)}/")
    return question_for(job.url, with_anchors=job.need is Need.ANCHORS) if is_the_site else None
