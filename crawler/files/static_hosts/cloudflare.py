"""Cloudflare reads `_redirects` too, but there a rule wins over a file."""

import re
from pathlib import Path

from crawler.files.static_hosts.settings import files_above, publishes
from crawler.system.files import read_text

# One pattern for TOML, JSON, and JSON with comments.
_OUTPUT = re.compile(r"""\b(?:pages_build_output_dir|directory)"?\s*[=:]\s*["']([^"'\n\0]*)""")


def is_on_cloudflare(folder: Path) -> bool:
    files = files_above(folder, "wrangler.toml", "wrangler.json", "wrangler.jsonc")
    return any(publishes(f, folder, path) for f in files for path in _OUTPUT.findall(read_text(f)))
