"""Vet the links in a comment that a stranger wrote.

`check` refuses private addresses, so a comment cannot make your server call its own network.

    python examples/vet_comment.py '<p>See <a href="https://www.python.org/">this</a>'
"""

import asyncio
import sys

import crawler


async def main(comment: str) -> None:
    links = crawler.extract_links(comment, "https://forum.example.org/")
    outward = [link.url for link in links if link.kind is not crawler.Kind.INTERNAL]
    for finding in await crawler.check(outward, crawler.Config(timeout=5)):
        print(f"{finding.verdict}: {finding.url} ({finding.message})")


asyncio.run(main(sys.argv[1]))
