"""Proof that a permanent redirect ends on the page itself, and not on one that stands in for it."""

import asyncio
import re
from urllib.parse import unquote

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose
from crawler.core.scope import Use
from crawler.fetch import Client
from crawler.fetch.probes import probe
from crawler.findings.similar import stem_of
from crawler.rules.landings import is_home_path, is_sign_in
from crawler.rules.page_names import without_index
from crawler.rules.probe_paths import ProbePlace, place_in_folder_of

# Words prove nothing, but they are reason enough to leave a link to a person.
_speaks_of_a_fault = re.compile(
    r"\b(?:40[134]|410|not.?found|error|gone|unavailable|denied|no longer|log.?in|sign.?in)\b",
    re.IGNORECASE,
).search


class Redirects:
    """Tests where redirects end, with one probe for each folder."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._catch_alls: dict[ProbePlace, str | None] = {}
        self._asking = asyncio.Lock()

    async def ends_on_the_page(self, linked: str, landed: str) -> bool:
        """`landed` is where the link's redirects end, and is known to work."""
        old, new = (without_index(unquote(urls.path_of(url))) for url in (linked, landed))
        if (old, urls.query_of(linked)) == (new, urls.query_of(landed)):
            return True  # only the scheme, the host or a last slash has changed
        goes_up = old.startswith(f"{new}/") or (old != new and is_home_path(new or "/"))
        takes_it_along = len(old) > 1 and old in unquote(urls.query_of(landed))
        if (goes_up and not is_home_path(old or "/")) or takes_it_along or is_sign_in(landed):
            return False
        job = Job(landed, Need.ANCHORS, Purpose.PROBE)
        answer = (await self._client.follow(job, Use.CLICK)).response
        page = answer.document
        if not answer.result.works or (page and page.meta.asks_password):
            return False
        label = f"{stem_of(landed)} {urls.query_of(landed)} {page.meta.title if page else ''}"
        if _speaks_of_a_fault(label) and not _speaks_of_a_fault(old):
            return False
        return await self._catch_all_beside(linked) not in (None, landed.partition("?")[0])

    async def _catch_all_beside(self, linked: str) -> str | None:
        """Where a probe beside the link ends. None if it got no answer."""
        place = place_in_folder_of(linked)
        async with self._asking:
            if place not in self._catch_alls:
                chain = await probe(place, self._client, Need.STATUS, Use.CLICK)
                has_answered = chain.response.result.status
                self._catch_alls[place] = chain.url.partition("?")[0] if has_answered else None
        return self._catch_alls[place]
