"""`crawler links` and `crawler pages`."""

import asyncio
import os
import sys
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from crawler import limits, urls
from crawler.api.extract import links_in
from crawler.api.links import page_links, site_links, site_pages
from crawler.cli.console import emit
from crawler.config import Config
from crawler.errors import UnreadableError, UsageError
from crawler.model import Link
from crawler.report.inventory import format_pages
from crawler.report.links import format_links
from crawler.rules.addresses import web_address
from crawler.rules.media import Media, media_of_name


def print_links(
    source: str,
    config: Config,
    *,
    recursive: bool,
    kinds: Collection[str],
    form: str,
    base: str | None,
) -> None:
    def show(links: Sequence[Link]) -> None:
        emit(format_links([link for link in links if not kinds or link.kind in kinds], form))

    try:
        if recursive:
            show(asyncio.run(site_links(source, replace(config, base_url=base))))
        elif source == "-" or os.path.exists(source):
            show(_links_in_file(source, base))
        else:
            show(asyncio.run(page_links(web_address(source, "a file"), config)))
    except UnreadableError as error:
        if error.links:
            show(error.links)
        raise


def print_pages(targets: Sequence[str], config: Config, form: str) -> None:
    try:
        emit(format_pages(asyncio.run(site_pages(targets or None, config)), form))
    except UnreadableError as error:
        if error.pages:
            emit(format_pages(error.pages, form))
        raise


def _links_in_file(source: str, base: str | None) -> list[Link]:
    try:
        with sys.stdin.buffer if source == "-" else open(source, "rb") as file:
            html = file.read(limits.PAGE_BYTES + 1)
    except IsADirectoryError:
        raise UsageError(f"{source} is a folder; --recursive lists its links") from None
    except OSError as error:
        raise UsageError(f"cannot read {source}: {error.strerror}") from None
    if len(html) > limits.PAGE_BYTES:
        raise UsageError(f"{source} is over {limits.PAGE_BYTES // limits.MB} MB")
    media = media_of_name(source) if media_of_name(source).is_source else Media.HTML
    if base:
        return links_in(html, web_address(base), media)
    # With no address to go by, the page stands at the root of a site, and its own links are paths.
    name = "" if source == "-" else Path(source).absolute().as_uri().rpartition("/")[2]
    links = links_in(html, f"{urls.FOLDER_ORIGIN}/{name}", media)
    return [
        replace(link, url=link.url.removeprefix(urls.FOLDER_ORIGIN), page=f"/{name}")
        for link in links
    ]
