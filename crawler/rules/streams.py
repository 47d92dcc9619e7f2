"""The status of a page that is streamed.

A framework that streams has sent status 200 before it knows whether the page exists. If it then
fails, it can only say so in a script. These are the forms of React, SvelteKit and Nuxt.
"""

import contextlib
import json
import re

# React calls `$RX` for a part that the server could not make, with the error's digest.
_failed_parts = re.compile(r'\$RX\("B:\w+","([^"]+)"').findall
# Only Next.js gives digests, so other frameworks' failures have none.
_has_a_failed_part = re.compile(r'\$RX\("B:\w+"\)').search
_NOT_FOUND = {"NEXT_HTTP_ERROR_FALLBACK;404", "NEXT_NOT_FOUND"}
# SvelteKit settles each promise of a page with a pair: its value, and its error.
_first_values = re.compile(r"^__sveltekit_\w+\.resolve\(\d+, \(\w*\) => \[(.)", re.M).findall
_nuxt_payloads = re.compile(r'id="__NUXT_DATA__"[^<>]*>([^<]*)').findall


def streamed_status(scripts: str) -> int:
    """404 or 500 if a page's inline scripts say so, and otherwise 0."""
    digests = _failed_parts(scripts) if "$RX(" in scripts else []
    if _NOT_FOUND.intersection(digests):
        return 404
    # A browser tries a part again, and may succeed, unless the error is in the page's data too.
    if any(digest.isdigit() and f'E{{\\"digest\\":\\"{digest}' in scripts for digest in digests):
        return 500
    if "new Error(" in scripts and _has_a_failed_part(scripts):
        return 500
    values = _first_values(scripts) if "__sveltekit_" in scripts else []
    return 500 if set(values) == {","} else 0


def lacks_a_part(markup: str) -> bool:
    """Whether React could not make a part, or React Router or Nuxt could not get its data."""
    marks = ("<!--$!--><template></template>", 'streamController.enqueue("E')
    if any(mark in markup for mark in marks) or _has_a_failed_part(markup):
        return True
    return '["NuxtError",' in markup and any(map(_holds_a_server_error, _nuxt_payloads(markup)))


def _holds_a_server_error(payload: str) -> bool:
    """The payload is a flat list, whose items name each other by their places in it."""
    with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
        items = json.loads(payload)
        errors = (items[i[1]] for i in items if isinstance(i, list) and i[:1] == ["NuxtError"])
        return any(items[error["statusCode"]] >= 500 for error in errors)
    return False
