"""Keeping the parser quick on markup that is nested thousands of elements deep.

At most tags, an HTML parser looks back through the elements that are still open, which takes
quadratic time on such markup. The standard has it stop at a `<marquee>`, so we put some in.
"""

import re
from collections import Counter

_DEEP = 2000  # no page that people read is nested like this
_BETWEEN_STOPS = 100
_STOP = "<span><marquee>"  # the first ends an `<svg>`, inside which the second would mean nothing
_TAG = re.compile(r"<(/?)([A-Za-z][^\s/<>]*+)")
# These have no end tag, or end where the next of their kind begins.
_NEVER_NESTED = {
    *("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source"),
    *("track", "wbr", "path", "use", "a", "dd", "dt", "li", "option", "p", "td", "th", "tr"),
}


def with_stops(html: str) -> str:
    """The same links on the same lines, in a tree that differs only where it is very deep."""
    still_open, depth = Counter[str](), 0

    def stop_before(tag: re.Match[str]) -> str:
        nonlocal depth
        is_end, name = tag[1], tag[2].lower()
        if name in _NEVER_NESTED or (is_end and not still_open[name]):
            return tag[0]
        step = -1 if is_end else 1
        still_open[name] += step
        depth += step
        needs_a_stop = not is_end and depth >= _DEEP and depth % _BETWEEN_STOPS == 0
        return _STOP + tag[0] if needs_a_stop else tag[0]

    return _TAG.sub(stop_before, html) if html.count("<") > _DEEP else html
