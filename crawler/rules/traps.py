"""URLs that a site can make without end."""

from collections import Counter

from crawler import limits, urls


def trap_pattern(url: str) -> str | None:
    """What makes the URL a trap, in words that are the same for all URLs of that trap."""
    if url.count("/") > limits.URL_REPEATS + 2 or "&" in url:
        segments = urls.path_of(url).split("/")[1:]
        for what, parts in (
            ("path segment", segments),
            ("query part", urls.query_of(url).split("&")),
        ):
            if len(parts) - len(set(parts)) >= limits.URL_REPEATS:
                part, count = Counter(parts).most_common(1)[0]
                if count > limits.URL_REPEATS:
                    return f"the {what} {part[:40]!r} keeps repeating"
    if len(url) > limits.URL_LENGTH:
        return f"the URL is over {limits.URL_LENGTH:,} characters long"
    return None
