"""The data and the names that are written in a Python file, found without running it."""

import ast
import contextlib
import warnings
from typing import Self

from crawler.files.settings.values import Computed, DamagedSettings, GeneratorSetting


class PythonScript:
    """Comments and docstrings have no part in what it gives."""

    def __init__(self, text: str, name: str) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                self._module = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise DamagedSettings(name) from None
        self.names = {name for node in ast.walk(self._module) for name in _names_of(node)}

    @classmethod
    def leniently(cls, text: str) -> Self:
        try:
            return cls(text, "")
        except DamagedSettings:
            return cls("", "")

    def assignments(self) -> GeneratorSetting:
        """Those at the top level. Whatever is no constant is `Computed`."""
        values: dict[str, object] = {}
        for statement in self._module.body:
            if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
                value: object = Computed()
                with contextlib.suppress(ValueError, TypeError):
                    value = ast.literal_eval(statement.value)
                values |= dict.fromkeys(_targets_of(statement), value)
        return GeneratorSetting(values)

    def strings_given_to(self, name: str) -> set[str]:
        """The strings in every statement that assigns to a variable, or adds to it."""
        statements = (node for node in ast.walk(self._module) if name in _targets_of(node))
        constants = (node for each in statements for node in ast.walk(each))
        values = (node.value for node in constants if isinstance(node, ast.Constant))
        return {value for value in values if isinstance(value, str)}


def _names_of(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.FunctionDef(name=name):
            return [name]
        case ast.alias(name=name) | ast.ImportFrom(module=str(name)):
            return name.split(".")
    return []


def _targets_of(node: ast.AST) -> list[str]:
    match node:
        case ast.Assign(targets=targets):
            return [target.id for target in targets if isinstance(target, ast.Name)]
        case ast.AugAssign(target=ast.Name(id=name)) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
        case ast.Call(func=ast.Attribute(value=ast.Name(id=name))):  # as in `extensions.append`
            return [name]
    return []
