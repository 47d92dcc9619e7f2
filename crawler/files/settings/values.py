"""Settings and front matter as plain data, whose shape a stranger chose."""

import json
import re
import tomllib
from collections.abc import Iterator
from datetime import date, datetime
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import yaml

_FRONT_MATTER = re.compile(r"(?s)\s*(---|\+\+\+)[ \t]*\r?\n(.*?)(?<=\n)\1")


class UnreadableSettings(Exception):
    """What decides a site's routes is known only when a program has run."""


class DamagedSettings(UnreadableSettings):
    """The generator itself could not read them. The message names the file."""


class Computed(NamedTuple):
    """An expression of a program, with the names and the data that stand in it."""

    parts: tuple[object, ...] = ()


class GeneratorSetting:
    """One value. Whatever is missing, or of another type than is asked for, reads as empty."""

    def __init__(self, value: Any = None) -> None:
        self.value = value

    def __bool__(self) -> bool:
        return self.value not in (None, False, "", "false", "False", "no", "null")

    def __getitem__(self, key: str | int) -> "GeneratorSetting":
        if isinstance(key, int):
            return GeneratorSetting(
                self.value[key] if type(self.value) is list and key < len(self.value) else None
            )
        return next(
            (each for name, each in self.items() if name.lower() == key.lower()), GeneratorSetting()
        )

    def __iter__(self) -> Iterator["GeneratorSetting"]:
        """A single value counts as a list of one."""
        if self.value is None:
            return iter(())
        values = self.value if type(self.value) is list else [self.value]
        return map(GeneratorSetting, values)

    @property
    def is_off(self) -> bool:
        return self.value in (False, "false", "False", "no")

    @property
    def is_computed(self) -> bool:
        has_a_computed_key = isinstance(self.value, dict) and "[" in self.value  # `{[name]: 1}`
        return isinstance(self.value, Computed) or has_a_computed_key

    def is_any_of(self, names: list[str]) -> bool:
        """Whether it is just one of these variables."""
        return any(self.value == Computed((name,)) for name in names)

    def items(self) -> list[tuple[str, "GeneratorSetting"]]:
        pairs = self.value.items() if isinstance(self.value, dict) else ()
        return [(str(key), GeneratorSetting(value)) for key, value in pairs]

    def text(self, default: str = "") -> str:
        return str(self.value) if type(self.value) in (str, int, date, datetime) else default

    def needed(self, default: str) -> str:
        """The text of a setting without which no link can be judged."""
        if self.value is not None and not isinstance(self.value, str):
            raise UnreadableSettings
        return self.text(default)

    def texts(self) -> list[str]:
        return [text for each in self if (text := each.text())]

    def named(self) -> dict[str, "GeneratorSetting"]:
        """A list of names, of which some have options, as plugins are given."""
        return {
            name: options
            for each in self
            for name, options in each.items() or [(each.text(), GeneratorSetting())]
        }


def parse(text: str, name: str) -> GeneratorSetting:
    """By the file name's extension. YAML's values stay text."""
    import yaml  # slow to import

    try:
        if name.endswith(".toml"):
            return GeneratorSetting(tomllib.loads(text))
        if name.endswith((".json", ".ipynb")):
            return GeneratorSetting(json.loads(text or "{}"))
        return GeneratorSetting(yaml.load(text, _loader()))
    except (ValueError, RecursionError, yaml.YAMLError):
        raise DamagedSettings(name) from None


@cache
def _loader() -> "type[yaml.BaseLoader]":
    """It gives a Python object as its name, and the name of a call under the key `python`."""
    import yaml

    class Loader(yaml.BaseLoader):  # the one in C would crash on deep nesting
        pass

    def named(loader: Loader, tag: str, node: yaml.Node) -> object:
        name = tag.partition(":")[2]
        if isinstance(node, yaml.MappingNode):
            return {**loader.construct_mapping(node, deep=True), "python": name}
        return name

    Loader.add_multi_constructor("tag:yaml.org,2002:python/", named)
    return Loader


def front_matter(text: str, keys: str) -> GeneratorSetting:
    """At least these keys, which are separated by "|". Parsing the others would only take time."""
    match = _FRONT_MATTER.match(text)
    if not match:
        return GeneratorSetting()
    wanted = re.findall(rf"(?mi)^(?:{keys})\s*[:=].*\n(?:(?:[ \t\]#-].*|\r?)\n)*", match[2])
    try:
        return (
            parse("".join(wanted), ".toml" if match[1] == "+++" else ".yml")
            if wanted
            else GeneratorSetting({})
        )
    except UnreadableSettings:
        return GeneratorSetting({})
