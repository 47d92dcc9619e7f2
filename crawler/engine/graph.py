"""Walking the stored links."""

from collections.abc import Iterator

from crawler.engine.ledger import Ledger, Target
from crawler.store.pages import PageStore


def by_depth(ledger: Ledger, store: PageStore) -> Iterator[tuple[Target, int]]:
    """Every target that links lead to from a start page, with the fewest links it takes."""
    level = {start.number for start in ledger.starts}
    reached = set(level)
    depth = 0
    while level:
        waiting, following = list(level), set[int]()
        while waiting:
            target = ledger.targets[waiting.pop()]
            yield target, depth
            if target.seen and target.seen.location:  # a redirect is no step
                end = ledger.at(target.seen.location).number
                if end not in reached:
                    reached.add(end)
                    waiting.append(end)
            elif target.seen and target not in ledger.listings:
                following.update(store.links(target.number) or ())
        level = following - reached
        reached |= level
        depth += 1
