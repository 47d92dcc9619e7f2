"""Flags, made from the options that `Config` and `Output` declare."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from crawler import options
from crawler.config import Config, Output
from crawler.settings import pick, read_settings

Command = TypeVar("Command", bound=click.Command)


def flags(
    owner: type, only: tuple[str, ...] = (), but: tuple[str, ...] = ()
) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for name, declared in options.options_of(owner).items():
            if name not in but and (not only or name in only):
                command.params.append(_flag(name, declared, getattr(owner, name)))
        if owner is Config:
            help_text = "Read settings from here, not from crawler.toml or pyproject.toml."
            command.params.append(click.Option(["--config"], metavar="FILE", help=help_text))
        return command

    return add


def settings() -> tuple[Config, Output]:
    """The running command's settings: flags over environment variables over the settings file."""
    context = click.get_current_context()
    chosen = read_settings(context.params.get("config"))
    for name, declared in options.options_of(Config).items():
        if declared.env and (value := os.environ.get(declared.env, "").strip()):
            chosen[name] = list(filter(str.strip, value.splitlines())) if declared.many else value
    chosen = {name: value for name, value in chosen.items() if name in context.params} | given()
    return Config(**pick(Config, chosen)), Output(**pick(Output, chosen))


def given() -> dict[str, Any]:
    """What was typed on the command line."""
    context = click.get_current_context()
    return {
        name: value
        for name, value in context.params.items()
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }


def _flag(name: str, declared: options.Option, default: Any) -> click.Option:
    flag = f"--{options.dashed(name)}"
    short = [declared.short] if declared.short else []
    if not declared.metavar:
        spelling = f"{flag}/--no-{flag[2:]}" if default else flag
        help_text = declared.help + ("  [default: on]" if default else "")
        return click.Option([*short, spelling, name], is_flag=True, default=default, help=help_text)
    remarks = [
        f"default: {default}" if default not in (None, ()) else "",
        "repeatable" if declared.many else "",
        f"env: {declared.env}" if declared.env else "",
    ]
    remark = "; ".join(filter(None, remarks))
    kind = float if declared.convert is options.positive else str
    return click.Option(
        [*short, flag, name],
        type=int if isinstance(declared.convert, options.Count) else kind,
        multiple=declared.many,
        metavar=declared.metavar,
        help=declared.help + (f"  [{remark}]" if remark else ""),
    )
