"""A site's robots.txt."""

import math
import re

from protego import Protego

from crawler import limits


class Robots:
    def __init__(self, body: bytes, user_agent: str) -> None:
        if len(body) > limits.ROBOTS_BYTES:
            body = body[: limits.ROBOTS_BYTES].rpartition(b"\n")[0]
        self._text = body.decode("utf-8-sig", "replace")
        self._rules = Protego.parse(self._text)
        # Rules for "Mozilla" are not meant for us, though our name starts with it by custom.
        self._name = re.sub(r"^Mozilla/\S+ \(compatible; ", "", user_agent)
        self.sitemaps = list(self._rules.sitemaps)
        delay = self._rules.crawl_delay(self._name) or 0
        self.delay = 0 if math.isnan(delay) else min(max(delay, 0), limits.CRAWL_DELAY_SECONDS)

    def line_of(self, value: str) -> int:
        return self._text.count("\n", 0, max(0, self._text.find(value))) + 1

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._name)
