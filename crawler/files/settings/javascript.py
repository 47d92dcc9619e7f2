"""The data that is written in a JavaScript or TypeScript file, found without running it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from crawler.files.settings.values import Computed, GeneratorSetting, UnreadableSettings

_TOKEN = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?s:[^`\\]|\\.)*+`"""
    r"|(?:(?<=[(,=:])|(?<=[(,=:] ))/(?![/*])(?:[^/\\\n\[]|\\.|\[[^\]\n]*\])++/|\.\.\.|[\w$]+|\S)"
)
_CLOSERS = (")", "]", "}", "")
_STATEMENTS = ("const", "let", "var", "export", "import", "function", "module", ";")
_AROUND_AN_EXPORT = {"default", ".", "exports", "=", "defineConfig", "as", "satisfies", "Config"}
_LISTS_OF_PLUGINS = ("plugins", "presets", "themes")
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}


class Script:
    """A script, from which object literals can be read."""

    def __init__(self, text: str) -> None:
        self._tokens = [token for token in reversed(_TOKEN.findall(text)) if token]
        self._in_order = self._tokens[::-1]
        self.names = set(filter(str.isidentifier, self._tokens))  # outside comments and strings
        self._constants: dict[str, object] = {}
        self._values: list[GeneratorSetting] = []  # every object and array
        try:
            statements = list[object]()
            while self._tokens:
                statements += (value for _, value in self._group())
            # False once there is reason to think that a setting is known only when it has run.
            self.is_plain_data = not statements or any(map(_exports_an_object, statements))
        except RecursionError:
            raise UnreadableSettings from None
        if any(True for key in ("...", "extends") for _ in self.objects_with(key)):
            self.is_plain_data = False

    @property
    def values(self) -> list[GeneratorSetting]:
        """Every object and array, each after those that it holds."""
        return self._values

    def packages(self) -> set[str]:
        """The modules that it imports, and the plugins that it lists by name."""
        named = [self._in_order[at] for at in self._places_after("from", "require")]
        lists = (each[key] for key in _LISTS_OF_PLUGINS for each in self.objects_with(key))
        listed = {plugin.text(plugin[0].text()) for plugins in lists for plugin in plugins}
        return listed | {token[1:-1] for token in named if _is_a_string(token)}

    def imports(self) -> dict[str, str]:
        """The module of each name that is imported."""
        found, names = dict[str, str](), list[str]()
        for before, token in pairwise(self._in_order):
            if before == "from" and _is_a_string(token):
                found |= dict.fromkeys(names, token[1:-1])
            names = [token] if before == "import" else [*names[-50:], token]
        return found

    def strings_in(self, function: str) -> list[str]:
        """Those in the body of a function or a method."""
        found, depth = [], 0
        for start in self._places_after(function):
            for token in self._in_order[start - 1 :]:
                depth += (token in ("(", "[", "{")) - (token in _CLOSERS)
                if (token == "}" and depth == 0) or depth < 0:
                    break
                found += [token[1:-1]] if _is_a_string(token) else []
            depth = 0
        return found

    def _places_after(self, *words: str) -> Iterator[int]:
        """Of the token that follows each such word, or the bracket after it."""
        tokens = self._in_order
        for at, token in enumerate(tokens[:-1]):
            if token in words:
                yield at + 2 if tokens[at + 1] == "(" and at + 2 < len(tokens) else at + 1

    def objects_with(self, key: str) -> Iterator[GeneratorSetting]:
        return (each for each in self._values if isinstance(each.value, dict) and key in each.value)

    def first(self, key: str) -> GeneratorSetting:
        """Its value in the outermost object that has it."""
        found = next(
            (each[key] for each in reversed(list(self.objects_with(key)))), GeneratorSetting()
        )
        if found.is_computed:
            self.is_plain_data = False
        return found

    def options_of(self, name: str) -> list[GeneratorSetting]:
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
            self._values.append(GeneratorSetting(values if token == "[" else _object_of(entries)))
            return self._values[-1].value
        if _is_a_string(token) and "${" not in token:
            return token[1:-1]
        return _WORDS.get(token, self._constants.get(token, Computed((token,))))


def _is_a_string(token: str) -> bool:
    return len(token) > 1 and token[0] in "\"'`"


def _exports_an_object(statement: object) -> bool:
    """Whether it exports an object as it is written, and not what some function makes of one."""
    terms = list(_terms_of(statement))
    words = {term for term in terms if isinstance(term, str)}
    is_an_export = not words.isdisjoint(("default", "exports"))
    return is_an_export and words <= _AROUND_AN_EXPORT and any(type(t) is dict for t in terms)


def _terms_of(value: object) -> Iterator[object]:
    if isinstance(value, Computed):
        for part in value.parts:
            yield from _terms_of(part)
    else:
        yield value


def _object_of(entries: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in entries:
        found |= value if key == "..." and isinstance(value, dict) else {key: value}
    return found
