"""Links to other sites, whose first answer may not be the truth."""

from crawler.fetch.other_sites.layers import OtherSites

__all__ = ["OtherSites"]
