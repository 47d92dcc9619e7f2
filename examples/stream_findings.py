"""Print findings while the audit runs, then save the full report.

python examples/stream_findings.py https://example.org report.html
"""

import asyncio
import sys

import crawler


async def main(target: str, path: str) -> None:
    async with crawler.Audit(target) as run:
        async for finding in run:
            print(f"{finding.verdict}: {finding.url} ({finding.message})")
        crawler.write_report(await run.report(), path)


asyncio.run(main(*sys.argv[1:]))
