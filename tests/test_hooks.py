"""What a program can plug into an audit, and what it can see of one."""

import asyncio
import itertools
import logging
import re
import secrets
import sys
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import pytest

from crawler import Config, UsageError, audit, audit_sites, check, format_report
from tests.sites import first_then, found, links, status

pytestmark = pytest.mark.with_processes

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


async def test_a_token_that_changes_with_every_request_stays_hidden(serve):
    tokens = []

    async def sign(request, handler):
        tokens.append(secrets.token_hex(12))
        request.headers["Authorization"] = f"Bearer {tokens[-1]}"
        request.url = request.url.update_query(key=tokens[-1][::-1])
        return await handler(request)

    def echo(request):
        said = f"{request.headers.get('Authorization')} {request.query.get('key')}"
        is_known = request.path[1:].isdigit() or request.path == "/"
        return f"<title>{said}</title>{links('gone', *range(60))}" if is_known else status(404)

    report = await audit((await serve({}, echo)).url, Config(auth=sign))
    text = format_report(report, "json")
    assert report.summary.pages == 61
    assert not [token for token in tokens if token in text or token[::-1] in text]


async def test_the_addresses_in_a_digest_are_no_secret(serve):
    def for_members(request):
        if "Authorization" not in request.headers:
            return status(401, WWW_Authenticate='Digest realm="lamps", nonce="7", qop="auth"')
        return (
            links("a-rather-long-name-of-a-page-that-is-gone")
            if request.path == "/"
            else status(404)
        )

    auth = aiohttp.DigestAuthMiddleware("ann", "brass-99")
    report = await audit((await serve({}, for_members)).url, Config(auth=auth))
    assert found(report) == {"/a-rather-long-name-of-a-page-that-is-gone": "broken not-found"}


async def test_links_that_hold_the_current_token_do_not_look_like_a_lost_session(serve):
    requests, tokens = itertools.count(), [secrets.token_hex(12) for _ in range(100)]

    async def sign(request, handler):
        request.headers["X-Token"] = tokens[next(requests) // 10]
        return await handler(request)

    def page(request):
        return links(f"/files/{request.headers.get('X-Token', 'none')}", *range(12))

    site = await serve({f"/{name}": page for name in ["", *range(12)]})
    report = await audit(site.url, Config(auth=sign))
    assert (report.summary.pages, report.problems) == (13, ())


@pytest.mark.parametrize("error", [ValueError(), OSError(), KeyError(), asyncio.CancelledError()])
@pytest.mark.parametrize("hook", ["auth", "trace", "filter", "on_page"])
async def test_an_error_in_the_programs_own_code_is_raised_and_not_blamed_on_the_site(
    serve, hook, error
):
    def fail_at(url):
        if str(url).endswith("/b"):
            raise error

    async def sign(request, handler):
        fail_at(request.url)
        return await handler(request)

    async def note(session, context, event):
        fail_at(event.url)

    (trace := aiohttp.TraceConfig()).on_request_start.append(note)
    settings = {
        "auth": {"auth": sign},
        "trace": {"trace_configs": trace},
        "filter": {"exclude": fail_at},
    }
    on_page = (lambda page: fail_at(page.url)) if hook == "on_page" else None
    site = await serve({"/": links("a"), "/a": links("b"), "/b": "B"})
    with pytest.raises(type(error) if isinstance(error, Exception) else RuntimeError):
        async with asyncio.timeout(10):
            await audit(site.url, Config(**settings.get(hook, {})), on_page=on_page)


async def test_many_sites_take_a_function_only_with_an_executor(serve):
    site, config = await serve({"/": links("gone")}), Config(exclude=lambda url: "gone" in url)
    with pytest.raises(UsageError, match="ThreadPoolExecutor"):
        await audit_sites([site.url], config)
    with ThreadPoolExecutor() as threads:
        (report,) = await audit_sites([site.url], config, executor=threads)
    assert (report.exit_status, report.not_checked) == (0, {"excluded": 1})
