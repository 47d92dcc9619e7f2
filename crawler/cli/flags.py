"""Flags, made from the options that `Config` and `Output` declare."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from crawler.config import Config, Output, options
from crawler.config.settings import pick, read_settings

Command = TypeVar("Command", bound=click.Command)

_is_public_github = re.compile(r"(?:(?:https://)?github\.com/?)?", re.IGNORECASE).fullmatch


class Flag(click.Option):
    """A click option that knows under which heading of the help it stands."""

    def __init__(self, *arguments: Any, heading: str = "", **how: Any) -> None:
        super().__init__(*arguments, **how)
        self.heading = heading


class CommandWithHeadings(click.Command):
    """A command whose help groups its flags under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_options(self.get_params(ctx), ctx, formatter)


def _print_the_log(_: click.Context, __: click.Parameter, is_wanted: bool) -> None:
    if is_wanted:
        import logging

        logging.basicConfig(format="%(relativeCreated)7.0f ms  %(message)s")
        logging.getLogger("crawler").setLevel(logging.DEBUG)


_DEBUG = Flag(
    ["--debug"],
    is_flag=True,
    expose_value=False,
    callback=_print_the_log,
    help="Print each request and decision to stderr.",
    heading="Output",
)


def write_options(
    params: Iterable[click.Parameter], ctx: click.Context, formatter: click.HelpFormatter
) -> None:
    sections = defaultdict(list)
    for param in params:
        if isinstance(param, click.Option) and (row := param.get_help_record(ctx)):
            sections[getattr(param, "heading", "") or "Options"].append(row)
    for heading in sorted(sections, key=lambda heading: heading == "Options"):
        with formatter.section(heading):
            formatter.write_dl(sections[heading], col_max=32)


def config_flags(taken_by: options.Command) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        declared = options.options_of(Config)
        _add(command, Config, [name for name in declared if taken_by in declared[name].commands])
        help_text = "Read settings from here, not from crawler.toml or pyproject.toml."
        command.params.append(Flag(["--config"], metavar="FILE", help=help_text))
        if taken_by is not options.Command.SITES:  # whose audits run in other processes
            command.params.append(_DEBUG)
        return command

    return add


def config_flag(name: str) -> Callable[[Command], Command]:
    return lambda command: _add(command, Config, [name])


def output_flags(*only: str) -> Callable[[Command], Command]:
    return lambda command: _add(command, Output, only or options.options_of(Output))


def settings() -> tuple[Config, Output]:
    """The running command's settings: flags over environment variables over the settings file."""
    context = click.get_current_context()
    chosen, found = read_settings(context.params.get("config"))
    for name, declared in options.options_of(Config).items():
        if value := _from_environment(name, declared):
            chosen[name] = list(filter(str.strip, value.splitlines())) if declared.many else value
            found = found.without(name)
    known = (*context.params, "target", "host")  # the last two have no flag
    taken = {name: value for name, value in chosen.items() if name in known}
    found, taken = found.without(*given(), *chosen.keys() - taken.keys()), taken | given()
    return Config(**pick(Config, taken), found=found), Output(**pick(Output, taken))


def given() -> dict[str, Any]:
    """What was typed on the command line."""
    context = click.get_current_context()
    return {
        name: value
        for name, value in context.params.items()
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }


def _from_environment(name: str, declared: options.Option) -> str:
    servers = (os.environ.get(each, "") for each in ("GITHUB_SERVER_URL", "GH_HOST"))
    if name == "github_token" and not all(map(_is_public_github, servers)):
        return ""  # the token is one of a company's own server
    return next(filter(None, (os.environ.get(v, "").strip() for v in declared.env.split())), "")


def _add(command: Command, owner: type, names: Iterable[str]) -> Command:
    declared = options.options_of(owner)
    command.params[:0] = [_flag(name, declared[name], getattr(owner, name)) for name in names]
    return command


def _flag(name: str, declared: options.Option, default: Any) -> Flag:
    flag = f"--{options.dashed(name)}"
    short = [declared.short] if declared.short else []
    if not declared.metavar:
        spelling = flag if default is False else f"{flag}/--no-{flag[2:]}"
        remark = {True: "  [default: on]", None: "  [default: inferred]"}.get(default, "")
        names, help_text = [*short, spelling, name], declared.help + remark
        return Flag(names, is_flag=True, default=default, help=help_text, heading=declared.heading)
    remarks = [
        f"default: {default}" if default not in (None, ()) else "",
        "repeatable" if declared.many else "",
        f"env: {' or '.join(declared.env.split())}" if declared.env else "",
    ]
    remark = "; ".join(filter(None, remarks))
    kind = float if declared.convert is options.positive else str
    return Flag(
        [*short, flag, name],
        type=int if isinstance(declared.convert, options.Count) else kind,
        multiple=declared.many,
        metavar=declared.metavar,
        help=declared.help + (f"  [{remark}]" if remark else ""),
        heading=declared.heading,
    )
