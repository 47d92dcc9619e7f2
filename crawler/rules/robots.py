"""A site's robots.txt."""

import math
import re

from protego import Protego

from crawler import limits


class Robots:
    """The rules of one robots.txt for our user agent."""

    def __init__(self, body: bytes, user_agent: str) -> None:
        if len(body) > limits.ROBOTS_BYTES:
            body = body[: limits.ROBOTS_BYTES].rpartition(b"\n")[0]
        self._text = body.decode("utf-8-sig", "replace")
        self._rules = Protego.parse(self._text)
        # Rules for "Mozilla" are not meant for us, though our name starts with it by custom.
        token = re.split(r"[^\w-]", re.sub(r"^Mozilla/\S+ \(compatible; ", "", user_agent))[0]
        # RFC 9309 matches the whole token, where Protego is content with its beginning.
        named = re.search(rf"(?im)^\s*user.?agent\W+{re.escape(token)}(?![\w-])", self._text)
        self._name = token if named else "*"
        self.sitemaps = list(self._rules.sitemaps)
        delay = self._rules.crawl_delay(self._name) or 0
        self.delay = 0 if math.isnan(delay) else min(max(delay, 0), limits.CRAWL_DELAY_SECONDS)

    def line_of(self, value: str) -> int:
        return self._text.count("\n", 0, max(0, self._text.find(value))) + 1

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._name)
