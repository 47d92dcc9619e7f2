"""The yardstick: fetch a ready list of pages with N workers, and build each tree. No more."""

import asyncio
import sys

import aiohttp
from selectolax.lexbor import LexborHTMLParser


async def main(urls: list[str], workers: int) -> None:
    left = iter(urls)

    async def work() -> None:
        for url in left:
            async with session.get(url) as response:
                LexborHTMLParser(await response.read())

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(work() for _ in range(workers)))


if __name__ == "__main__":
    with open(sys.argv[1]) as listing:
        asyncio.run(main(listing.read().split(), int(sys.argv[2])))
