"""The names of the form's fields, and our messages in terms of them."""

import re

LABELS = {
    "external": "Check links to other sites",
    "fragments": "Check links to a place on a page (#anchors)",
    "robots": "Obey robots.txt",
    "render": "Run the site’s JavaScript (slower)",
    "all_variants": "Read every filter and sort order (may never end)",
    "pdf": "Check the links in PDFs",
    "insecure": "Accept any certificate from the site",
    "was": "The old site, whose addresses should still work",
    "exclude": "Skip addresses that contain",
    "ignore_param": "Ignore these address parameters",
    "max_pages": "Read at most this many pages",
}
# How an option is named when it is not at its default.
CHANGED = {
    "external": "links to other sites are not checked",
    "fragments": "#anchors are not checked",
    "robots": "robots.txt is ignored",
    "render": "JavaScript is run",
    "all_variants": "every filter and sort order is read",
    "pdf": "PDFs are checked",
    "insecure": "any certificate is accepted",
    "was": "the old site is {}",
    "exclude": "addresses with “{}” are skipped",
    "ignore_param": "the parameters “{}” are ignored",
    "max_pages": "the limit on pages is {}",
}
# Advice that needs a flag, the field that does the same if there is one, and what to say instead.
_ADVICE = (
    (r"bad was", "was", "The old site"),
    (r"--no-robots (?:ignores|goes on without) it", "robots", "untick “{}” under Options"),
    (r"try --render", "render", "tick “{}” under Options"),
    (r"--render needs .*", "render", "“{}” needs Playwright and Chromium, which are not installed"),
    (r"--pdf needs .*", "pdf", "“{}” needs pypdf, which is not installed"),
    (r"pass --ca-file or --insecure", "insecure", "tick “{}” under Options"),
    (r"use --exclude if they are endless.*", "exclude", "fill in “{}” under Options"),
    (r"--max-depth or --max-pages", "max_pages", "the limit on pages"),
    (r"bad max-pages[^:]*", "max_pages", "“{}”"),
    (r"--no-fragments", "fragments", "“{}” is off"),
    (r"--render(?: runs scripts)?", "render", "see “{}”"),
    (r"--all-variants(?: reads them all)?", "all_variants", "see “{}”"),
    (r"--pdf", "pdf", "see “{}”"),
    (
        r"sign in with --login-page[^,]*, --login, --header or --cookie",
        "",
        "only the command can sign in",
    ),
    (r"; if one only reads, allow it with --safe-param NAME", "", ""),
    (r"pass --ca-file$", "", "only the command can be told so"),
    (r"which --contact gives", "", "which only the command can give"),
    (r"; --allow-private permits that| \(--allow-private\)", "", ""),
)


def reworded(message: str) -> str:
    """For people who have no terminal."""
    for pattern, field, instead in _ADVICE:
        message = re.sub(pattern, instead.format(LABELS.get(field)), message)
    return message


def complaint(message: str) -> dict[str, str]:
    """The message, and the field that can put it right."""
    fields = (field for pattern, field, _ in _ADVICE if field and re.search(pattern, message))
    return {"error": reworded(message), "field": next(fields, "url")}
