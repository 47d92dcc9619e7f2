"""Pages that show a site's real 404 page with status 200, as a careless cache replays it."""

from crawler import urls
from crawler.core.graph import LinkGraph, Node
from crawler.findings.soft_errors.doubts import Pages
from crawler.findings.soft_errors.prober import Prober
from crawler.rules.error_pages import sounds_missing


async def copies_of_the_404_page(pages: Pages, graph: LinkGraph, prober: Prober) -> set[Node]:
    """It takes no request, since each probe that got a 404 has brought that page along."""
    short = filter(pages.has_little_text, pages.marked)
    suspects = {page for page in short if not _is_that_page_itself(page)}
    found = set[Node]()
    for place in prober.answers:
        here = [page for page in suspects - found if page.url.startswith(place.folder)]
        missing = await prober.page_sent_with_404(place) if here else None
        if not (missing and missing.look.sounds_missing):
            continue
        for page in (page for page in here if missing.may_be(pages.lengths[page])):
            look = await prober.look_of(page.url, graph.store.about(page.number).body)
            if look and missing.looks_like(look):
                found.add(page)
    return found


def _is_that_page_itself(page: Node) -> bool:
    """A sitemap or a list of a theme's pages may name it. A redirect to it is a dead link."""
    name = urls.last_name_of(page.url).replace("-", " ").replace("_", " ")
    return not page.hops and ("404" in name or sounds_missing(name))
