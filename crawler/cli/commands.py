"""The commands and their help. Each imports what it runs, so that `--help` is quick."""

from dataclasses import replace
from pathlib import Path

import click

from crawler.cli.flags import (
    CommandWithHeadings,
    Flag,
    config_flag,
    config_flags,
    given,
    output_flags,
    settings,
    write_options,
)
from crawler.config import Output
from crawler.config.options import Command
from crawler.config.settings import pick, read_settings
from crawler.model import Kind
from crawler.version import __version__

_EXAMPLES = """\b
Examples:
  crawler https://example.org                 audit a live site
  crawler public/                             a built folder, with no server
  crawler .                                   a repository's Markdown
  crawler public/ --fix                       mend the proved ones in their source files
  crawler example.org -o report.html          also write a report to send
  crawler last.json                           recheck the findings of a saved report
  crawler example.org --baseline known.json   fail only on new breakage

\b
Exit status: 0 passed, 1 findings that fail, 2 bad usage,
             3 incomplete, 130 interrupted."""


class _AuditByDefault(click.Group):
    command_class = CommandWithHeadings

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args and not read_settings(None)[0].get("target"):
            click.echo(ctx.get_help(), err=True)
            ctx.exit(2)
        if not args or args[0] not in (*self.commands, "-h", "--help", "--version"):
            args = ["audit", *args]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        write_options([*audit.params, *self.get_params(ctx)], ctx, formatter)


@click.group(
    cls=_AuditByDefault,
    epilog=_EXAMPLES,
    options_metavar="[OPTIONS]",
    subcommand_metavar="TARGET... | COMMAND ...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, message="crawler %(version)s")
def crawler() -> None:
    """Find the broken links, assets and anchors of a whole site.

    TARGET is a URL, a host name, a built folder, Markdown and HTML files and their folders, or
    a saved JSON report to recheck.
    The options below are those of an audit.
    """


@config_flags(Command.AUDIT)
@output_flags()
@crawler.command(epilog=_EXAMPLES)
@click.argument("targets", metavar="TARGET...", nargs=-1)
@click.option(
    "--fix",
    is_flag=True,
    cls=Flag,
    heading="Fixing",
    help="Write proved fixes into the source files.",
)
@click.option(
    "--diff",
    is_flag=True,
    cls=Flag,
    heading="Fixing",
    help="Print them as a patch, and write nothing.",
)
def audit(targets: tuple[str, ...], fix: bool, diff: bool, **_: object) -> int:
    """Audit a site. This is the default command."""
    from crawler.cli.audit import run_audit

    if fix and diff:
        raise click.UsageError("--fix writes the changes and --diff only shows them; choose one")
    return run_audit(targets, *settings(), fix=fix, diff=diff)


@config_flags(Command.LINKS)
@crawler.command()
@click.argument("location", metavar="URL|FILE|-")
@click.option("--recursive", "-r", is_flag=True, help="List every distinct link of the site.")
@click.option(
    "--kind",
    "kinds",
    type=click.Choice([kind.value for kind in Kind]),
    multiple=True,
    help="List only links of this kind.  [repeatable]",
)
@click.option("--format", "-f", "form", type=click.Choice(["text", "json", "csv"]), default="text")
@click.option("--base-url", "base", metavar="URL", help="The address of the file or folder.")
def links(
    location: str, recursive: bool, kinds: tuple[str, ...], form: str, base: str | None, **_: object
) -> int:
    """List a page's links in order, without checking them."""
    from crawler.cli.links import print_links

    print_links(location, settings()[0], recursive=recursive, kinds=kinds, form=form, base=base)
    return 0


@config_flags(Command.PAGES)
@crawler.command()
@click.argument("targets", metavar="TARGET...", nargs=-1)
@click.option(
    "--format",
    "-f",
    "form",
    type=click.Choice(["text", "csv", "json", "sitemap", "dot"]),
    default="text",
)
def pages(targets: tuple[str, ...], form: str, **_: object) -> int:
    """List a site's pages and redirects, or make its sitemap."""
    from crawler.cli.links import print_pages

    print_pages(targets, settings()[0], form)
    return 0


@output_flags()
@crawler.command()
def demo(**_: object) -> int:
    """Audit a bundled sample site that has a few planted faults."""
    from crawler.cli.audit import run_demo

    run_demo(Output(**given()))
    return 0


@config_flag("title")
@output_flags()
@crawler.command()
@click.argument("file", metavar="FILE.json")
@click.option(
    "--baseline", type=Path, metavar="FILE", help="Mark what this baseline or earlier report lacks."
)
def report(file: str, baseline: Path | None, title: str | None, **_: object) -> int:
    """Write a saved JSON report in other formats, without crawling."""
    from crawler.cli.delivery import check_outputs, deliver
    from crawler.compare.baseline import compare_reports
    from crawler.report import read_report

    output = Output(**pick(Output, given()))
    check_outputs(output, keep=[baseline])
    saved = compare_reports(read_report(file), baseline) if baseline else read_report(file)
    deliver(
        replace(saved, title=title or saved.title),
        output,
        to_stdout="format" in given() or not output.output,
    )
    return 0


@config_flags(Command.SITES)
@output_flags("quiet")
@crawler.command()
@click.argument("site_list", metavar="LIST", type=Path)
@click.option("--output-dir", type=Path, required=True, metavar="DIR", help="Where reports go.")
@click.option("--dask", metavar="ADDRESS", help="Run each site on this Dask scheduler's cluster.")
def sites(site_list: Path, output_dir: Path, dask: str | None, **_: object) -> int:
    """Audit many sites, given one a line in LIST or in a TOML file.

    Here --cache names a folder, which gets one file for each site, and --baseline names the
    --output-dir of an earlier run.
    """
    from crawler.cli.sites import run_sites

    config, output = settings()
    return run_sites(site_list, output_dir, config, dask=dask, quiet=output.quiet)


@crawler.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: any]"
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def serve(port: int, no_browser: bool) -> int:
    """Open a local web page that lists links and audits sites."""
    from crawler.cli.serve import serve_until_interrupted

    serve_until_interrupted(port, open_browser=not no_browser)
    return 0
