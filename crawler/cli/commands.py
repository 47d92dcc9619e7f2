"""The commands and their help. Each imports what it runs, so that `--help` is quick."""

import os
from pathlib import Path

import click

from crawler.cli.flags import flags, given, settings
from crawler.config import Config, Output
from crawler.model import Kind
from crawler.settings import pick
from crawler.version import __version__

_EXAMPLES = """\b
Examples:
  crawler https://example.org                 audit a site
  crawler example.org/docs/ --no-external     one section, own links only
  crawler public/ --clean-urls                a built folder, with no server
  crawler example.org -o report.html          also write a report to send
  crawler example.org --baseline known.json   fail only on new breakage

\b
Exit status: 0 passed, 1 findings that fail, 2 bad usage,
             3 incomplete, 130 interrupted."""
_CONNECTING = (
    *("timeout", "retries", "header", "cookie", "login", "user_agent"),
    *("proxy", "ca_file", "insecure", "allow_private", "render"),
)
_CRAWLING = (
    *("scope", "exclude", "include", "ignore_selector", "robots", "sitemap", "max_depth"),
    *("max_pages", "clean_urls", "concurrency", "host_concurrency", "rate"),
)


class _AuditByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args:
            click.echo(ctx.get_help(), err=True)
            ctx.exit(2)
        if args[0] not in (*self.commands, "-h", "--help", "--version"):
            args = ["audit", *args]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        with formatter.section("Options of an audit"):
            rows = (
                param.get_help_record(ctx) for param in (*audit.params[1:], *self.get_params(ctx))
            )
            formatter.write_dl([row for row in rows if row])


@click.group(
    cls=_AuditByDefault,
    epilog=_EXAMPLES,
    subcommand_metavar="TARGET... | COMMAND ...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="crawler %(version)s")
def crawler() -> None:
    """Find the broken links, assets and anchors of a whole site.

    TARGET is a URL, a host name or a built folder.
    """


@flags(Output)
@flags(Config)
@crawler.command(epilog=_EXAMPLES)
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
def audit(targets: tuple[str, ...], **_: object) -> int:
    """Audit a site. This is the default command."""
    import asyncio

    from crawler.cli.running import check_outputs, deliver, run_audit

    config, output = settings()
    check_outputs(output, keep=[config.baseline, config.cache])
    report = asyncio.run(run_audit(targets, config, output.quiet))
    deliver(report, output)
    return report.exit_status


@flags(Config, only=(*_CONNECTING, *_CRAWLING))
@crawler.command()
@click.argument("source", metavar="URL|FILE|-")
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
    source: str, recursive: bool, kinds: tuple[str, ...], form: str, base: str | None, **_: object
) -> int:
    """List a page's links, absolute and in order, without checking them."""
    from crawler.cli.links import print_links

    print_links(source, settings()[0], recursive=recursive, kinds=kinds, form=form, base=base)
    return 0


@flags(Output)
@crawler.command()
def demo(**_: object) -> int:
    """Audit a bundled sample site that has a few planted faults."""
    import asyncio

    from crawler.cli.running import check_outputs, deliver, run_audit
    from crawler.demo import demo_site

    output = Output(**given())
    check_outputs(output)
    os.environ["no_proxy"] = "*"  # a company's proxy could not reach the sample site

    async def run() -> None:
        async with demo_site() as url:
            deliver(await run_audit([url], Config(external=False), output.quiet), output)

    asyncio.run(run())
    return 0


@flags(Output)
@crawler.command()
@click.argument("file", metavar="FILE.json")
def report(file: str, **_: object) -> int:
    """Write a saved JSON report in other formats, without crawling."""
    from crawler.cli.running import check_outputs, deliver
    from crawler.report import read_report

    output = Output(**pick(Output, given()))
    check_outputs(output)
    deliver(read_report(file), output, to_stdout="format" in given() or not output.output)
    return 0


@flags(Output, only=("quiet",))
@flags(Config, but=("scope", "base_url", "clean_urls", "baseline", "update_baseline"))
@crawler.command()
@click.argument("listing", metavar="LIST", type=Path)
@click.option("--output-dir", type=Path, required=True, metavar="DIR", help="Where reports go.")
@click.option("--dask", metavar="ADDRESS", help="Run each site on this Dask scheduler's cluster.")
def sites(listing: Path, output_dir: Path, dask: str | None, **_: object) -> int:
    """Audit many sites, given one a line in LIST.

    Here --cache names a folder, which gets one file for each site.
    """
    from crawler.cli.sites import run_sites

    config, output = settings()
    return run_sites(listing, output_dir, config, dask=dask, quiet=output.quiet)


@crawler.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: any]"
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def serve(port: int, no_browser: bool) -> int:
    """Open a local web page that lists links and audits sites."""
    import asyncio
    import webbrowser

    from crawler.cli.console import emit
    from crawler.web import web_page

    async def run() -> None:
        async with web_page(port) as url:
            emit(f"crawler is at {url} (Ctrl-C ends it)\n")
            if not no_browser:
                await asyncio.to_thread(webbrowser.open, url)
            await asyncio.Event().wait()

    asyncio.run(run())
    return 0
