"""Audit a site's own links, and say where each broken one stands.

python examples/audit_site.py https://example.org
"""

import asyncio
import sys

import crawler


async def main(target: str) -> int:
    report = await crawler.audit(target, crawler.Config(external=False))
    for finding in report.broken:
        print(finding.url, finding.reason)
        for source in finding.sources:
            print(f"    {source.page}:{source.line}")
    for problem in report.problems:
        print("Incomplete:", problem)
    return report.exit_status


sys.exit(asyncio.run(main(sys.argv[1])))
