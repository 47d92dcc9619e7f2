"""The whole idea: a bounded pool of workers takes URLs from a queue, the client fetches and parses
each, and the seen-set says what to ask for next.

`CrawlState` never awaits, so no worker sees it half updated and it needs no lock.
"""

import asyncio
import contextlib

from crawler.core.frontier import Frontier
from crawler.core.jobs import Retry
from crawler.core.state import CrawlState
from crawler.fetch import Client


async def crawl(state: CrawlState, client: Client) -> None:
    """Run until nothing is left to ask. If this is cancelled, `state` holds what was found."""
    with contextlib.closing(Frontier(client.host_of)) as frontier:
        # If a worker meets a bug, the task group cancels the rest and raises it here.
        async with asyncio.TaskGroup() as group:
            workers = [
                group.create_task(_work(frontier, client, state)) for _ in range(client.workers)
            ]
            # What depends on the whole picture waits for an empty queue, so that the result does
            # not depend on the order of the answers.
            while jobs := state.next_round():
                frontier.add(jobs)
                del jobs  # a large round would otherwise stay in memory to its end
                await frontier.join()
            for worker in workers:
                worker.cancel()


async def _work(frontier: Frontier, client: Client, state: CrawlState) -> None:
    while True:
        job, host = await frontier.take()
        outcome = await client.attempt(job, host)
        if isinstance(outcome, Retry):
            frontier.retry(outcome)
        else:
            frontier.add(state.record(job, outcome))
        frontier.finish(host)
        # Answers come in batches, and it is quicker to record all of one before asking for more.
        # This also lets other tasks run while jobs that need no request follow each other.
        await asyncio.sleep(0)
