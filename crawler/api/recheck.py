"""The start of a recheck, which is that of the audit whose report it is."""

import os

from crawler import urls
from crawler.api.targets import read_start
from crawler.config import Config
from crawler.core.graph import LinkGraph
from crawler.core.site import Site
from crawler.errors import UsageError
from crawler.model import Report
from crawler.recheck import merge, plan
from crawler.start.live import LiveStart


class Rechecking:
    """What an audit does otherwise when its target is a report."""

    def __init__(self, earlier: Report, config: Config) -> None:
        self._earlier = earlier
        for name in earlier.start:
            if not (urls.is_web(name) or os.path.exists(name)):
                raise UsageError(f"that report is of {name}, which is not in this folder")
        self.start, self.config = read_start(earlier.start, plan.settings_for(earlier, config))
        # With `--source` an edit may follow, and its proof needs the whole site.
        self._is_partial = isinstance(self.start, LiveStart) and not self.config.source
        if self._is_partial:
            self.config = plan.settings_for_a_live_site(earlier, self.config)
        self.old_site = plan.old_site_of(earlier)

    def added_to(self, site: Site) -> Site:
        with_revisit = plan.with_partial_revisit if self._is_partial else plan.with_whole_revisit
        return with_revisit(site, self._earlier)

    def merged(self, report: Report, graph: LinkGraph, site: Site) -> Report:
        return merge.merged(self._earlier, report, graph, site)
