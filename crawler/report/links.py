"""A list of links as text, JSON or CSV."""

import json
from collections.abc import Sequence
from dataclasses import asdict, astuple, fields

from crawler.model import Link
from crawler.report.csv import table
from crawler.report.wording import printable


def format_links(links: Sequence[Link], format: str) -> str:
    if format == "json":
        return "[" + ",".join(f"\n {json.dumps(asdict(link))}" for link in links) + "\n]\n"
    if format == "csv":
        return table([[field.name for field in fields(Link)], *map(astuple, links)])
    return "".join(f"{printable(link.url)}\n" for link in links)
