"""Globs and regexes that a stranger may have written.

Python's own engine backtracks, so a short pattern can keep it busy for years, and nothing can
interrupt it. These are matched by RE2, whose time grows only with the length of the text.
"""

import re
from collections.abc import Callable, Iterable


class LinearPattern:
    """A regex. Making one raises `ValueError` if it has a look-around or a back-reference."""

    def __init__(self, regex: str) -> None:
        import re2  # most audits do without it

        options = re2.Options()
        options.log_errors = False
        try:
            self._compiled = re2.compile(_encodable(regex), options)
        except re2.error:
            raise ValueError(f"RE2 cannot match {regex!r}") from None

    def search(self, text: str) -> bool:
        return self._compiled.search(_encodable(text)) is not None

    def fullmatch(self, text: str) -> dict[str, str] | None:
        """The named groups, if the whole text matches."""
        match = self._compiled.fullmatch(_encodable(text))
        return None if match is None else dict(match.groupdict(""))


def glob_matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    """Tells whether a path matches, by the rules of .gitignore. If a glob is faulty, none holds."""
    globs = [_encodable(glob) for glob in globs if glob]
    if not globs:
        return lambda path: False
    import re2
    from pathspec import GitIgnoreSpec  # slow to import

    try:
        spec = GitIgnoreSpec.from_lines(globs, backend="re2")
    except (ValueError, re.error, re2.error):
        return lambda path: False
    return lambda path: spec.match_file(_encodable(path))


def _encodable(text: str) -> str:
    """RE2 takes only valid Unicode, which a file's name need not be."""
    return text if text.isascii() else text.encode(errors="replace").decode()
