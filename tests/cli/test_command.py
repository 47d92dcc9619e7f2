import contextlib
import json
import os
import pty
import signal
import termios
from pathlib import Path

import pytest

from crawler.cli import progress
from tests.sites import SILENCE, Reply, links, status


async def test_the_demo_prints_what_the_readme_shows(command, serve):
    outcome = await command("demo", env={"http_proxy": (await serve()).url})
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    assert outcome.status == 0 and "6 broken" in outcome.out
    assert outcome.out.partition("\n")[2] in readme


@pytest.mark.parametrize("flag", ["--version", "--help"])
async def test_help_loads_no_network_code(command, flag):
    outcome = await command(flag, program=["-X", "importtime", "-m", "crawler"])
    assert outcome.status == 0 and "crawler" in outcome.out and "aiohttp" not in outcome.err


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--exlude", "x"], "--exlude"),
        (["--exclude", "(x"], "(x"),
        (["--ignore-selector", "a["], "a["),
        (["--timeout", "soon"], "soon"),
        (["--concurrency", "0"], "concurrency"),
        (["--header", "a: b\r\nc: d"], "header"),
        (["--ca-file", "none.pem"], "none.pem"),
        (["--resume"], "--cache"),
        (["--baseline", "none.json"], "none.json"),
        (["-o", "r.doc"], "r.doc"),
        (["-o", "no/r.json"], "no/r.json"),
        (["-o", "k.json", "--baseline", "k.json", "--update-baseline"], "k.json"),
        (["htp://x"], "htp://x"),
    ],
)
async def test_bad_usage_gets_one_line_before_any_request(command, serve, arguments, named):
    site = await serve()
    outcome = await command(site.url, *arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert named in outcome.err and not site.visits


async def test_an_unreachable_start_page_gets_its_cause(command, serve):
    site = await serve()
    await site.stop()
    outcome = await command(site.url, "--retries", "0")
    assert outcome.status == 3 and "connection was refused" in outcome.out


async def test_files_from_one_crawl_and_from_a_saved_report_are_the_same(command, files):
    folder = files({"index.html": "\n" + links("gone")})
    outcome = await command(folder, "-o", "r.json", "-o", "a.md")
    assert outcome.status == 1 and "site/index.html:2" in outcome.out
    assert await command("report", "r.json", "-o", "b.md") == (0, "", "")
    assert Path("a.md").read_text() == Path("b.md").read_text()
    assert (await command("report", "r.json")).out == outcome.out


async def test_flags_win_over_the_environment_and_that_over_the_file(command, serve, files):
    site = await serve({"/": links("a", "b")})
    files({"crawler.toml": "exclude = ['a$']\nheader = ['K: file']\nformat = 'json'"}, folder=".")
    outcome = await command(site.url, "--exclude", "b$", env={"CRAWLER_HEADER": "K: env\nL: too"})
    assert [f["url"] for f in json.loads(outcome.out)["findings"]] == [site / "a"]
    assert [site.visits[0].headers[name] for name in "KL"] == ["env", "too"]


async def test_quiet_prints_only_what_fails(command, files):
    folder = files({"index.html": links("gone")})
    assert "/gone" in (await command(folder, "-q")).out
    assert await command(folder, "-q", "--fail-on", "never") == (0, "", "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_an_interrupt_prints_what_was_found(command, serve, number):
    site = await serve({"/": links("gone", "a"), "/a": links("b"), "/b": SILENCE})
    process = await command.start(site.url, "--concurrency", "1", start_new_session=True)
    await site.until_asked("/b")
    os.killpg(process.pid, number)
    outcome = await command.finish(process)
    assert outcome.status == 130 and "/gone" in outcome.out and "interrupted" in outcome.out


async def test_a_signal_that_comes_twice_at_once_counts_once(command, serve):
    """`timeout` sends it to the command, and then to the command's whole group."""
    program = """
import signal
from crawler.api.audit import Audit
from crawler.cli import main
stop = Audit.stop
Audit.stop = lambda self: (signal.raise_signal(signal.SIGTERM), stop(self))
main()
"""
    site = await serve({"/": links("gone", "a"), "/a": links("b"), "/b": SILENCE})
    process = await command.start(site.url, "--concurrency", "1", program=["-c", program])
    await site.until_asked("/b")
    process.terminate()
    assert "/gone" in (await command.finish(process)).out


async def test_a_closed_pipe_is_no_error(command, files):
    options, writing = os.pipe()
    os.close(options)
    outcome = await command(files({"index.html": links("gone")}), stdout=writing)
    os.close(writing)
    assert (outcome.status, outcome.err) == (1, "")


@pytest.mark.parametrize("no_color", ["", "1"])
async def test_a_terminal_gets_a_bar_and_colour_unless_told_otherwise(command, serve, no_color):
    site = await serve({"/": Reply(links("gone"), delay=0.3)})
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    env = {"NO_COLOR": no_color, "TERM": "xterm"}
    await command(site.url, stdout=terminal, stderr=terminal, env=env)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert b"0/1 links" in shown and (b"\x1b[1;31mBroken" in shown) == (not no_color)


def test_a_log_gets_a_plain_line_now_and_then(capsys, monkeypatch):
    meter = progress.Meter("links", quiet=False)
    meter.show(1, 9)
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    meter.show(2, 9, "1 page")
    assert capsys.readouterr().err == "2 of 9 links, 1 page\n"


async def test_links_of_one_page_checks_nothing(command, serve):
    site = await serve({"/d/p": links("b#x", "mailto:a@b", "b#x"), "/dead": status(404)})
    assert (await command("links", site / "d/p")).out.split() == [
        site / "d/b#x",
        "mailto:a@b",
        site / "d/b#x",
    ]
    assert [visit.path for visit in site.visits] == ["/d/p"]
    assert (await command("links", site / "dead")).status == 3


async def test_links_of_a_file_or_stdin(command, files):
    html = links("a", "tel:1")
    files({"p.html": html})
    assert (await command("links", "site/p.html", "--kind", "internal")).out == "/a\n"
    outcome = await command(
        "links", "-", "--base-url", "s.test/d/", "-f", "json", stdin=html.encode()
    )
    assert [(link["url"], link["kind"]) for link in json.loads(outcome.out)] == [
        ("https://s.test/d/a", "internal"),
        ("tel:1", "phone"),
    ]


async def test_links_of_a_whole_site(command, serve):
    other = await serve()
    site = await serve({"/": links("a", other.url), "/a": links("a", "b.pdf", other.url)})
    outcome = await command("links", site.url, "--recursive")
    assert outcome.out.split() == [site / "a", other.url, site / "b.pdf"]
    assert not other.visits and not site.asked("/b.pdf")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_while_the_report_is_written_does_not_cost_it(command, serve, number):
    program = f"""
import signal
from crawler.cli import delivery, main
emit = delivery.emit
delivery.emit = lambda text: (signal.raise_signal({int(number)}), emit(text))
main()
"""
    site = await serve({"/": links("gone")})
    outcome = await command(site.url, program=["-c", program])
    assert outcome.status == 1 and "/gone" in outcome.out
