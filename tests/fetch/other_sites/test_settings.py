"""What the user says of single hosts, and who may say it."""

from pathlib import Path

import click
import pytest

from crawler import Config, UsageError, audit, format_report, load_config
from crawler.cli import commands, flags
from crawler.files.git.remotes import Remote, remote_at
from tests.sites import MISSING, Reply, found, links, redirect, status

SECRET = "dummy-Zx81kQ0pLm42"
HEADER = f"wiki.alt Authorization: Bearer {SECRET}"


async def test_a_header_goes_to_its_host_over_https_and_nowhere_else(internet):
    wiki = {"/a": "Fine", "/away": redirect(f"https://other.alt/gone?from={SECRET}")}
    net = await internet({"wiki.alt": wiki, "sub.wiki.alt": "Fine", "other.alt": MISSING})
    hrefs = "https://wiki.alt/away", "http://wiki.alt/a", "https://sub.wiki.alt/"
    report = await net.audit(*hrefs, host_header=HEADER, cache="links.db")
    assert [visit.path for visit in net.visits() if SECRET in str(visit.headers)] == ["/away"]
    assert report.broken and SECRET not in format_report(report, "json")


async def test_no_link_that_may_act_is_requested_with_it(internet):
    net = await internet({"wiki.alt": "Fine", "other.alt": "Fine"})
    paths = "logout", "page?purge=1", "admin/"
    hrefs = [f"https://{host}/{path}" for host in net.hosts for path in paths]
    buttons = "".join(f"<a href=https://{host}/7 data-method=delete>x</a>" for host in net.hosts)
    image = "<img src=https://wiki.alt/run?job=1>"
    report = await net.audit(*hrefs, html=buttons + image, host_header=HEADER)
    assert report.not_checked == {"action": 5} and not net.visits("wiki.alt")


async def test_its_host_may_be_private(serve, files):
    wiki = await serve({}, lambda request: "Fine" if "X-Key" in request.headers else status(401))
    config = Config(host_header=f"127.0.0.1:{wiki.port} X-Key: {SECRET}")
    assert found(await audit(files({"index.html": links(wiki.url)}), config)) == {}


@pytest.mark.parametrize(
    "line",
    [
        'target = "https://wiki.alt/"',
        'scope = ["https://wiki.alt/"]',
        'safe-param = ["*"]',
        "archive = true",
    ],
)
async def test_a_file_that_was_only_found_steers_no_secret_and_tells_no_archive(files, line):
    files({"crawler.toml": line, "README.md": ""}, folder=".")
    with pytest.raises(UsageError, match="--config"):
        await audit(None if "target" in line else ".", load_config(host_header=HEADER))


async def test_a_table_holds_for_a_host_and_its_subdomains(internet):
    pages = {"/a": Reply("Fine", delay=0.02)}
    net = await internet(dict.fromkeys(("odd.alt", "a.odd.alt", "b.odd.alt", "notodd.alt"), pages))
    tables = '[host."odd.alt"]\naccept = 404\nno-fragments = true\nconcurrency = 1\n'
    Path("mine.toml").write_text(tables + '[host."b.odd.alt:443"]\nfragments = true')
    host = load_config("mine.toml").host
    report = await net.audit(
        *(f"https://{h}/{p}" for h in net.hosts for p in ("a#x", "b")), host=host
    )
    assert set(found(report)) == {
        "https://b.odd.alt/a#x",
        *(f"https://notodd.alt/{p}" for p in ("a#x", "b")),
    }
    assert report.not_checked == {"fragments": 2}
    net.servers[1].busiest = 0
    await net.audit(*(f"https://odd.alt/a?{n}" for n in range(4)), "https://odd.alt/a", host=host)
    assert net.servers[1].busiest == 1


@pytest.mark.parametrize(
    "setting",
    [
        {"host": {"a.alt": {"rat": 1}}},
        {"host": {"a.alt": {"rate": 0}}},
        {"host": {"https://a.alt/": {}}},
        {"host": "a.alt"},
        {"host_header": f"Authorization: Bearer {SECRET}"},
        {"contact": "me\r\nX: y"},
    ],
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(UsageError) as error:
        Config(**setting)
    assert SECRET not in str(error.value)


async def test_the_user_agent_can_carry_a_contact(serve):
    site = await serve({"/": "Home"})
    await audit(site.url, Config(contact="me@example.org"))
    assert site.visits[0].headers["User-Agent"].endswith("; +me@example.org)")


@pytest.mark.parametrize(
    ("variables", "token"),
    [
        ({"GH_TOKEN": "b"}, "b"),
        ({"GITHUB_TOKEN": "a", "GH_TOKEN": "b", "GITHUB_SERVER_URL": "https://github.com"}, "a"),
        ({"GITHUB_TOKEN": "a", "GITHUB_SERVER_URL": "https://git.example.org"}, None),
    ],
)
def test_only_the_command_reads_a_token_and_only_one_of_github_com(monkeypatch, variables, token):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    context: click.Context = commands.audit.make_context("audit", ["."])
    with context:
        assert (flags.settings()[0].github_token, load_config().github_token) == (token, None)


@pytest.mark.parametrize(
    ("address", "remote"),
    [
        ("git@github.com:team/kiln.git", Remote("github.com", "team", "kiln")),
        ("https://me:p%40ss@GitHub.com/team/kiln/", Remote("github.com", "team", "kiln")),
        ("ssh://git@git.alt:2222/a/b/kiln.git", Remote("git.alt", "a/b", "kiln")),
        ("/srv/team/kiln.git", None),
        ("C:/team/kiln", None),
    ],
)
def test_remotes(address, remote):
    assert remote_at(address) == remote
