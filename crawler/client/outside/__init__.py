"""Links to other sites, whose first answer may not be the truth."""

from crawler.client.outside.other_sites import OtherSites

__all__ = ["OtherSites"]
