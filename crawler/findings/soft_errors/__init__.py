"""Pages that answer with status 200, and yet are missing, have crashed or are locked.

`doubts` picks the pages that look so, and the places that are worth a probe. `comparison` settles
the doubts about pages, `landings` those about redirects, and `locks` needs no request. What they
find is withdrawn from the graph before any verdict is given.
"""

from crawler.findings.soft_errors.search import SoftErrors

__all__ = ["SoftErrors"]
