"""URLs that a site can make without end."""

from collections import Counter

from crawler import limits, urls


def trap_pattern(url: str) -> str | None:
    """What makes the URL a trap, in words that are the same for all URLs of that trap."""
    is_deep = url.count("/") > limits.URL_REPEATS + 2
    if is_deep and (part := _repeated(urls.path_of(url)[1:], "/")) is not None:
        return f"the path segment {part[:40]!r} keeps repeating"
    if "&" in url and (part := _repeated(urls.query_of(url), "&")) is not None:
        return f"the query part {part[:40]!r} keeps repeating"
    if len(url) > limits.URL_LENGTH:
        return f"the URL is over {limits.URL_LENGTH:,} characters long"
    return None


def _repeated(text: str, separator: str) -> str | None:
    parts = text.split(separator)
    if len(parts) - len(set(parts)) < limits.URL_REPEATS:
        return None
    part, count = Counter(parts).most_common(1)[0]
    return part if count > limits.URL_REPEATS else None
