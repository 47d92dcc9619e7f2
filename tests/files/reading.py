"""What the tests of the readers have in common."""

import os
import random
import re
from html import unescape
from itertools import count
from urllib.parse import unquote

from crawler.files.sources.dialects import GITHUB
from crawler.files.sources.formats import reader_of
from crawler.parse.document import Role

SEED = int(os.environ.get("READERS_SEED", "1"))


def read(media, text, dialect=GITHUB):
    return reader_of(media)(text, dialect)


def hrefs(source):
    return {link.href for link in source.links() if not link.role & Role.MALFORMED}


def hrefs_in(html):
    found = re.findall(r'<(?:a|img) [^>]*?(?:href|src)="([^"#]+)"', html)
    return {unquote(unescape(href)) for href in found}


def mixtures(blocks, inlines, documents, length=4):
    """Lists of random blocks. Each % becomes some inlines, and each @ a name of its own."""
    chance, numbers = random.Random(SEED), count()

    def filled(block):
        text = re.sub("%", lambda _: " ".join(chance.choices(inlines, k=2)), block)
        return re.sub("@", lambda _: f"n{next(numbers)}", text)

    return [list(map(filled, chance.choices(blocks, k=length))) for _ in range(documents)]
