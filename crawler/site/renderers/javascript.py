"""The data that is written in a JavaScript or TypeScript file, found without running it."""

import re
from collections.abc import Iterator

from crawler.site.renderers.settings import Computed, Setting, UnreadableSettings

_TOKEN = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?s:[^`\\]|\\.)*+`"""
    r"|(?:(?<=[(,=:])|(?<=[(,=:] ))/(?![/*])(?:[^/\\\n\[]|\\.|\[[^\]\n]*\])++/|\.\.\.|[\w$]+|\S)"
)
_CLOSERS = (")", "]", "}", "")
_STATEMENTS = ("const", "let", "var", "export", "import", "function", "module", ";")
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}


class Script:
    def __init__(self, text: str) -> None:
        self._tokens = [token for token in reversed(_TOKEN.findall(text)) if token]
        self._constants: dict[str, object] = {}
        self._values: list[Setting] = []  # every object and array
        try:
            while self._tokens:
                self._group()
        except RecursionError:
            raise UnreadableSettings from None

    def objects_with(self, key: str) -> Iterator[Setting]:
        return (each for each in self._values if isinstance(each.value, dict) and key in each.value)

    def first(self, key: str) -> Setting:
        """Its value in the outermost object that has it."""
        return next((each[key] for each in reversed(list(self.objects_with(key)))), Setting())

    def options_of(self, name: str) -> list[Setting]:
        """Those of each `[name, options]`. `name` is a pattern."""
        pairs = (each for each in self._values if re.fullmatch(name, each[0].text()))
        return [pair[1] for pair in pairs if not pair[1].text()]

    def _peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _take(self) -> str:
        return self._tokens.pop() if self._tokens else ""

    def _group(self) -> list[tuple[str, object]]:
        """The values up to the closing bracket, each with its key if it has one."""
        entries = []
        while (key := self._peek()) not in _CLOSERS:
            if key == "," or (key in _STATEMENTS and self._tokens[-2:-1] != [":"]):
                self._take()
                if key in ("const", "let", "var") and self._peek().isidentifier():
                    self._declaration(self._take())
                continue
            if self._tokens[-2:-1] == [":"]:
                del self._tokens[-2:]
            entries.append((key.strip("\"'"), self._expression()))
        self._take()
        return entries

    def _declaration(self, name: str) -> None:
        while self._peek() not in ("=", "of", "in", ";", *_CLOSERS):  # its type
            self._term()
        if self._peek() == "=":
            self._take()
            self._constants[name] = self._expression()

    def _expression(self) -> object:
        terms: list[object] = []
        while self._peek() not in (",", *_CLOSERS) and not (terms and self._peek() in _STATEMENTS):
            terms.append(self._term())
        if terms[:1] == [Computed(("...",))] and len(terms) == 2:
            return terms[1]
        is_typed = terms[1:2] in ([Computed(("as",))], [Computed(("satisfies",))])
        if terms[:3] == [Computed((word,)) for word in ("require", ".", "resolve")]:
            return terms[-1]
        return terms[0] if len(terms) == 1 or is_typed else Computed(tuple(terms))

    def _term(self) -> object:
        token = self._take()
        if token in ("(", "[", "{"):
            entries = self._group()
            values = [value for _, value in entries]
            if token == "(":
                return values[0] if len(values) == 1 else Computed(tuple(values))
            self._values.append(Setting(values if token == "[" else _object_of(entries)))
            return self._values[-1].value
        if len(token) > 1 and token[0] in "\"'`" and "${" not in token:
            return token[1:-1]
        return _WORDS.get(token, self._constants.get(token, Computed((token,))))


def _object_of(entries: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in entries:
        found |= value if key == "..." and isinstance(value, dict) else {key: value}
    return found
