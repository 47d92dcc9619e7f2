"""Find the broken links, assets and anchors of a whole site.

report = await crawler.audit("https://example.org")
for finding in report.broken:
    print(finding.url, finding.reason, finding.sources[0].page)
"""

import lazy_loader

# `__init__.pyi` lists the public names. They load on first use, since every parser process imports
# this package and needs none of them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
