"""Lists of addresses, as people type them and as spreadsheets and search consoles save them."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator

from w3lib.encoding import html_to_unicode

from crawler import urls
from crawler.parse.document import Occurrence
from crawler.parse.sitemap import Sitemap, read_sitemap

_SNIFFED = 1 << 16
_is_whole = re.compile(r"https?://|www\.\w", re.IGNORECASE).match
_names_targets = re.compile(r"destination|target", re.IGNORECASE).match
_is_bare = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?(?:/\S*)?", re.IGNORECASE).fullmatch


def read_list(body: bytes) -> Sitemap | None:
    """None if it is too large. A path without a host is given under `FOLDER_ORIGIN`."""
    text = html_to_unicode(None, body)[1]
    if body.startswith(b"\x1f\x8b") or text.lstrip().startswith("<"):
        return read_sitemap(urls.FOLDER_ORIGIN + "/", body)
    columns: defaultdict[int, list[Occurrence]] = defaultdict(list)
    headings: dict[int, str] = {}
    try:
        for line, cells in _rows(text):
            for column, cell in enumerate(map(str.strip, cells)):
                if url := _address_in(cell):
                    columns[column].append(Occurrence(url, cell, "list", line))
                elif column not in columns:
                    headings[column] = cell
    except csv.Error as error:
        return Sitemap([], [], str(error))
    # An export has further columns of addresses, such as where each was linked from.
    most = max(map(len, columns.values()), default=0)
    full = sorted(column for column, found in columns.items() if 2 * len(found) > most)
    if len(full) < 2:
        return Sitemap(columns[full[0]] if full else [], [])
    chosen = next((c for c in full if _names_targets(headings.get(c, ""))), full[0])
    name = headings.get(chosen, "")[:40] or f"number {chosen + 1}"
    return Sitemap(columns[chosen], [], remark=f"of its columns of addresses, {name} was read")


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline=None)
    if (delimiter := _delimiter(text)) is None:
        uncommented = (re.split(r"(?:^|\s)#", line)[0] for line in lines)
        yield from ((number, [line]) for number, line in enumerate(uncommented, 1))
    else:
        reader = csv.reader(lines, delimiter=delimiter)
        yield from ((reader.line_num, cells) for cells in reader)


def _delimiter(text: str) -> str | None:
    """The one that is on most lines. An address may hold a comma, but few in a list do."""
    lines = [line for line in text[:_SNIFFED].splitlines() if line.strip() and line[0] != "#"]
    on_lines = {mark: sum(mark in line for line in lines) for mark in "\t;,"}
    mark = max(on_lines, key=on_lines.__getitem__)
    is_one_address = len(lines) == 1 and _is_whole(lines[0]) and mark != "\t"
    has_header = bool(lines) and mark in lines[0] and not _address_in(lines[0].strip())
    if on_lines[mark] == len(lines) or (has_header and 2 * on_lines[mark] > len(lines)):
        return None if is_one_address else mark
    return "," if any(line.startswith('"') for line in lines) else None


def _address_in(cell: str) -> str | None:
    """A malformed address is returned as it is, so that it is reported and not dropped."""
    if cell.startswith("/") and not cell.startswith("//"):
        return urls.normalise(cell, urls.FOLDER_ORIGIN)
    if not (_is_whole(cell) or _is_bare(cell)):
        return None
    return urls.normalise(cell if "://" in cell[:8] else f"https://{cell}") or cell
