"""What we have learnt of each host."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from crawler import urls
from crawler.client.jobs import Answer
from crawler.client.outage import SharedCheck
from crawler.client.pace import Pace
from crawler.config import Config
from crawler.rules.observations import Observation

_OWN_HOST_START = 8
_OTHER_HOST_MOST = 4
_LOCAL_JOBS = 128  # enough to keep every parser busy


@dataclass(eq=False, slots=True)
class Host:
    pace: Pace
    home_check: SharedCheck[Answer] = field(default_factory=SharedCheck)  # of its start page
    refusal: Observation | None = None  # once we give up: the answer to all of its jobs
    answers_head: bool = True
    retries_help: bool = False
    parsing: int = 0  # jobs that it has answered, and that no longer count as its requests
    _side_requests: asyncio.Semaphore = field(init=False)

    def __post_init__(self) -> None:
        self._side_requests = asyncio.Semaphore(min(self.pace.limit, _OTHER_HOST_MOST))

    @contextlib.asynccontextmanager
    async def side_turn(self) -> AsyncIterator[None]:
        """Wait as the pace demands, for a request that does not come from the frontier.

        A worker may be waiting for it, so it must not need one of the workers' slots.
        """
        async with self._side_requests:
            while not self.refusal and (wait := self.pace.wait()) > 0:
                await asyncio.sleep(wait)
            self.pace.start()
            yield


class Hosts:
    def __init__(self, config: Config) -> None:
        self.local = Host(Pace(_LOCAL_JOBS, _LOCAL_JOBS))  # for jobs that need no network
        self._config = config
        self._hosts: dict[tuple[str, bool], Host] = {}

    def of(self, url: str, *, own: bool) -> Host:
        key = urls.site_of(url), own
        if key not in self._hosts:
            config = self._config
            most = min(config.host_concurrency, config.concurrency if own else _OTHER_HOST_MOST)
            interval = 1 / config.rate if config.rate else 0
            self._hosts[key] = Host(Pace(min(most, _OWN_HOST_START), most, interval))
        return self._hosts[key]

    @property
    def lost_the_site(self) -> bool:
        return any(own and host.refusal for (_, own), host in self._hosts.items())
