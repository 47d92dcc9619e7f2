"""Find the broken links, assets and anchors of a whole site.

report = await crawler.audit("https://example.org")
for finding in report.broken:
    print(finding.url, finding.reason, finding.sources[0].page)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from crawler.version import __version__

if TYPE_CHECKING:
    from crawler.api.audit import Audit, audit, check
    from crawler.api.extract import extract_links
    from crawler.api.links import page_links, site_links, site_pages
    from crawler.batch import audit_sites
    from crawler.batch.site_list import ListedSite, read_site_list
    from crawler.compare.baseline import compare_reports
    from crawler.config import Config
    from crawler.config.settings import load_config
    from crawler.errors import CrawlerError, StorageError, UnreadableError, UsageError
    from crawler.fix import apply_fixes, format_patch
    from crawler.model import (
        Finding,
        Kind,
        Link,
        Origin,
        Page,
        Progress,
        Reason,
        Report,
        Source,
        Verdict,
    )
    from crawler.report import format_report, read_report, write_report
    from crawler.report.inventory import format_pages

# Names load on first use: every parser process imports this package, and needs none of them.
_MODULES = {
    "Audit": "api.audit",
    "Config": "config",
    "CrawlerError": "errors",
    "Finding": "model",
    "Kind": "model",
    "Link": "model",
    "ListedSite": "batch.site_list",
    "Origin": "model",
    "Page": "model",
    "Progress": "model",
    "Reason": "model",
    "Report": "model",
    "Source": "model",
    "StorageError": "errors",
    "UnreadableError": "errors",
    "UsageError": "errors",
    "Verdict": "model",
    "apply_fixes": "fix",
    "audit": "api.audit",
    "audit_sites": "batch",
    "check": "api.audit",
    "compare_reports": "compare.baseline",
    "extract_links": "api.extract",
    "format_pages": "report.inventory",
    "format_patch": "fix",
    "format_report": "report",
    "load_config": "config.settings",
    "page_links": "api.links",
    "read_report": "report",
    "read_site_list": "batch.site_list",
    "site_links": "api.links",
    "site_pages": "api.links",
    "write_report": "report",
}

__all__ = [
    "Audit",
    "Config",
    "CrawlerError",
    "Finding",
    "Kind",
    "Link",
    "ListedSite",
    "Origin",
    "Page",
    "Progress",
    "Reason",
    "Report",
    "Source",
    "StorageError",
    "UnreadableError",
    "UsageError",
    "Verdict",
    "__version__",
    "apply_fixes",
    "audit",
    "audit_sites",
    "check",
    "compare_reports",
    "extract_links",
    "format_pages",
    "format_patch",
    "format_report",
    "load_config",
    "page_links",
    "read_report",
    "read_site_list",
    "site_links",
    "site_pages",
    "write_report",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'crawler' has no attribute {name!r}")
        return getattr(import_module(f"crawler.{_MODULES[name]}"), name)

    def __dir__():
        return __all__
