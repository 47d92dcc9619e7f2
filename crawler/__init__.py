"""Find the broken links, assets and anchors of a whole site.

report = await crawler.audit("https://example.org")
for finding in report.broken:
    print(finding.url, finding.reason, finding.sources[0].page)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from crawler.version import __version__

if TYPE_CHECKING:
    from crawler.api import Audit, audit, check, page_links, site_links
    from crawler.config import Config
    from crawler.errors import CrawlerError, StorageError, UnreadableError, UsageError
    from crawler.fleet import audit_sites, read_site_list
    from crawler.model import Finding, Kind, Link, Progress, Reason, Report, Source, Verdict
    from crawler.parse.links import extract_links
    from crawler.report import format_report, read_report, write_report
    from crawler.settings import load_config

__all__ = [
    "Audit",
    "Config",
    "CrawlerError",
    "Finding",
    "Kind",
    "Link",
    "Progress",
    "Reason",
    "Report",
    "Source",
    "StorageError",
    "UnreadableError",
    "UsageError",
    "Verdict",
    "__version__",
    "audit",
    "audit_sites",
    "check",
    "extract_links",
    "format_report",
    "load_config",
    "page_links",
    "read_report",
    "read_site_list",
    "site_links",
    "write_report",
]

_LIGHTEST_FIRST = ("errors", "model", "config", "settings", "report", "api", "parse.links", "fleet")

if not TYPE_CHECKING:
    # Names load on first use: every parser process imports this package, and needs none of them.
    def __getattr__(name):
        if name in __all__:
            for module in _LIGHTEST_FIRST:
                if value := getattr(import_module(f"crawler.{module}"), name, None):
                    return value
        raise AttributeError(f"module 'crawler' has no attribute {name!r}")

    def __dir__():
        return __all__
