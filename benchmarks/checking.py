"""Ask for many addresses one call at a time, with a `Checker` or with plain aiohttp.

python benchmarks/checking.py checker|aiohttp|session URL COUNT

It prints the CPU time of one call, without that of starting up.
"""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable

import aiohttp

import crawler


async def timed(call: Callable[[str], Awaitable[bool]], url: str, count: int) -> None:
    await call(url)
    began = time.process_time()
    worked = sum([await call(f"{url}?n={number}") for number in range(count)])
    print(f"{worked} worked, {1000 * (time.process_time() - began) / count:.3f} ms a call")


async def main(kind: str, url: str, count: int) -> None:
    config = crawler.Config(allow_private=True)
    async with crawler.Checker(config) as checker, aiohttp.ClientSession() as session:

        async def check(address: str) -> bool:
            (finding,) = await checker.check([address])
            return finding.verdict is crawler.Verdict.OK

        async def get(address: str) -> bool:
            async with session.get(address) as response:
                await response.read()
                return response.ok

        async def get_alone(address: str) -> bool:
            async with aiohttp.request("GET", address) as response:
                await response.read()
                return response.ok

        await timed({"checker": check, "session": get, "aiohttp": get_alone}[kind], url, count)


asyncio.run(main(sys.argv[1], sys.argv[2], int(sys.argv[3])))
