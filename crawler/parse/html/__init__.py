"""HTML and SVG: a quick scan of every page, and a slow search of those that hold a finding."""

from crawler.parse.html.locating import locate
from crawler.parse.html.outline import sections
from crawler.parse.html.scanning import scan

__all__ = ["locate", "scan", "sections"]
