"""What a program can plug into an audit, and what it can see of one."""

import logging
import re
import sys

import aiohttp
import pytest

from crawler import Config, UsageError, audit, check, format_report
from tests.sites import first_then, found, links, status

TOKEN = "lamp-oil-7731-wick"


async def test_a_filter_may_be_a_compiled_pattern_or_a_function(serve):
    site = await serve({"/": links("a", "b", "c")})
    config = Config(exclude=[lambda url: url.endswith("/a"), re.compile("/B$", re.IGNORECASE)])
    report = await audit(site.url, config)
    assert found(report) == {"/c": "broken not-found"}
    assert " at 0x" not in format_report(report, "json")
    only_a = await audit(site.url, Config(include=lambda url: url.endswith(("/", "/a"))))
    assert found(only_a) == {"/a": "broken not-found"}


async def answers_later(url):
    return True


@pytest.mark.parametrize(
    "settings",
    [
        {"header": {"Authorization": lambda: TOKEN}},
        {"cookie": {"session": None}},
        {"exclude": [7]},
        {"exclude": [re.compile(b"bytes")]},
        {"exclude": [answers_later]},
        {"auth": "Bearer x"},
        {"auth": aiohttp.BasicAuth},
        {"auth": lambda: TOKEN},
        {"trace_configs": [print]},
    ],
)
def test_a_value_of_the_wrong_type_is_refused_at_once(settings):
    with pytest.raises(UsageError, match="bad "):
        Config(**settings)


async def test_a_middleware_may_refresh_a_token_and_signs_only_the_sites_requests(serve):
    other, tokens = await serve({"/": "Elsewhere"}), iter([f"{TOKEN}-old", TOKEN])
    pages = {"/": links("a", "logout", other.url), "/a": links(f"gone/{TOKEN}")}

    def for_members(request):
        is_member = request.headers.get("Authorization") == f"Bearer {TOKEN}"
        return pages.get(request.path, status(404)) if is_member else status(401)

    token = next(tokens)

    async def sign(request, handler):
        nonlocal token
        request.headers["Authorization"] = f"Bearer {token}"
        response = await handler(request)
        if response.status == 401:
            token = next(tokens, token)
            request.headers["Authorization"] = f"Bearer {token}"
            response = await handler(request)
        return response

    site = await serve({}, for_members)
    report = await audit(site.url, Config(auth=sign))
    assert found(report) == {"/gone/***": "broken not-found"}
    assert "/logout" not in {visit.path for visit in site.visits}
    assert other.visits and not any("Authorization" in visit.headers for visit in other.visits)


async def test_a_middleware_has_no_site_to_sign_in_to_when_addresses_are_checked():
    with pytest.raises(UsageError, match="audited site"):
        await check("https://lamps.test/", Config(auth=aiohttp.DigestAuthMiddleware("a", "b")))


async def test_a_trace_sees_every_request(serve):
    other, seen, trace = await serve({"/": "Elsewhere"}), [], aiohttp.TraceConfig()

    async def note(session, context, event):
        seen.append(event.url)

    trace.on_request_end.append(note)
    site = await serve({"/": links("gone", other.url)})
    await audit(site.url, Config(trace_configs=[trace]))
    assert len(seen) == len(site.visits) + len(other.visits)


async def test_the_log_has_each_request_and_decision_and_no_secret(serve, caplog):
    home = links(f"a?key={TOKEN}", "shaky", "private", "http://ann:brass-99@lamps.test/")
    site = await serve({"/": home, "/shaky": first_then(status(429, Retry_After="1"), "Fine")})
    with caplog.at_level(logging.DEBUG, "crawler"):
        await audit(site.url, Config(exclude=["private"], header={"X-Token": TOKEN}))
    lines = [record.getMessage() for record in caplog.records if record.name == "crawler"]
    assert sum(line.startswith(("GET ", "HEAD ")) for line in lines) == len(site.visits)
    for start, word in ("retry", "/shaky"), ("pause", " s"), ("skip", "/private"), ("probe", "404"):
        assert any(line.startswith(start) and word in line for line in lines), start
    assert TOKEN not in caplog.text and "brass-99" not in caplog.text


@pytest.mark.parametrize("words", [[], ["pages"], ["links"]])
async def test_debug_prints_the_log(serve, command, words):
    site = await serve({"/": links("gone")})
    assert f"GET {site.url}: 200" in (await command(*words, site.url, "--debug")).err


@pytest.mark.parametrize(
    ("name", "value"), [("executable", None), ("executable", "/no/python"), ("frozen", True)]
)
async def test_pages_are_parsed_where_no_process_can_be_started(serve, monkeypatch, name, value):
    monkeypatch.setattr(sys, name, value, raising=False)
    if name == "frozen":
        monkeypatch.setattr("subprocess.Popen", None)  # it would run the program itself again
    report = await audit((await serve({"/": links("a"), "/a": "\n" + links("gone")})).url)
    assert [(f.reason, f.sources[0].line) for f in report.findings] == [("not-found", 2)]
