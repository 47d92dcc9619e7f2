"""The third phase: from the link graph to a report. Nothing here changes the graph."""

from crawler.diagnose.findings import diagnose, early_findings

__all__ = ["diagnose", "early_findings"]
