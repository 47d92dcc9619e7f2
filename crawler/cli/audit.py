"""Running an audit in a terminal: progress, Ctrl-C, and the report or the fixes at the end."""

import asyncio
import contextlib
import os
from collections.abc import Sequence
from dataclasses import replace

from crawler.api.audit import Audit
from crawler.cli.console import emit, say
from crawler.cli.delivery import check_outputs, deliver, has_json
from crawler.cli.progress import Meter, on_interrupt, ticks
from crawler.config import Config, Output
from crawler.model import Progress, Report
from crawler.report import wording


def run_audit(
    targets: Sequence[str], config: Config, output: Output, *, fix: bool, diff: bool
) -> int:
    # A recheck may write over its own report, since that brings it up to date.
    inputs = (target for target in targets if not target.lower().endswith(".json"))
    check_outputs(output, keep=[config.baseline, config.cache, config.was, *inputs])
    audit = Audit(targets or None, replace(config, coverage=has_json(output)))

    async def run() -> int:
        with on_interrupt(audit.stop):  # to the end, so that a late Ctrl-C does not cost the report
            return _conclude(await _watch(audit, output.quiet), output, fix=fix, diff=diff)

    return asyncio.run(run())


def _conclude(report: Report, output: Output, *, fix: bool, diff: bool) -> int:
    if fix or diff:
        from crawler.fix import apply as fixes  # most audits do without it

        if diff:
            patch, notes = fixes.patch_with_notes(report)
            emit(patch)
            for line in (*notes, *report.problems):
                say(line)
            if not output.quiet:
                say(wording.totals(report))
        elif not report.interrupted:
            report = fixes.apply_fixes(report)
    deliver(report, output, to_stdout=not diff)
    return report.exit_status


def run_demo(output: Output) -> None:
    from crawler.demo import demo_site  # it imports aiohttp

    async def run() -> Report:
        async with demo_site() as url:
            audit = Audit(url, Config(external=False))
            with on_interrupt(audit.stop):
                return await _watch(audit, output.quiet)

    check_outputs(output)
    os.environ["no_proxy"] = "*"  # a company's proxy could not reach the sample site
    deliver(asyncio.run(run()), output)


async def _watch(audit: Audit, quiet: bool) -> Report:
    with contextlib.closing(Meter("links", quiet)) as meter:
        async with audit:
            report = asyncio.create_task(audit.report())
            announced = set[str]()
            async for _ in ticks(report):
                for note in (each for each in audit.notes if each not in announced):
                    meter.say(note)
                    announced.add(note)
                if meter.is_due:
                    now = audit.progress
                    meter.show(now.checked, now.checked + now.waiting, _remark(now))
            return report.result()


def _remark(now: Progress) -> str:
    remark = wording.count(now.pages, "page") + (f", {now.broken:,} broken" if now.broken else "")
    awaited = wording.printable(now.waiting_for)
    return f"{remark}; waiting for {awaited}" if awaited else remark
