"""From what the crawl saw to a verdict on each link. `rules.py` has the order of the rules."""
