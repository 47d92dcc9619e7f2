import json
import os
from pathlib import Path

import graphql
import pytest

from crawler import audit, format_report
from tests.forge import TOKEN, Api, project
from tests.sites import MISSING, found, redirect, status

SCHEMA = Path(__file__).parents[3] / "build/schema/node_modules/@octokit/graphql-schema/schema.json"
HUB = "https://github.com/"
LIMITED = status(429, Retry_After="600")
FILES = {"main:a b.md": "# Setup", "v1/x:b.py": "", "HEAD:README.md": "# Use", "0a1b2c3": None}
FILES |= {"refs/tags/v2": None, "v3:link.md": "docs/manners.md"}
PROJECTS = {
    "team/kiln": project("team/kiln", FILES, issues=9, releases=["v1"]),
    "team/oven": project("team/kiln", FILES),
    "team/secret": project("team/secret", FILES, issues=9, private=True),
    "team/walled": project("team/walled", issues=None),
}
WORKING = [
    *("team/kiln", "team/kiln.git", "team/kiln#use", "team/kiln/releases", "team/kiln/tree/main"),
    *("team/kiln/issues/9#issuecomment-1", "team/kiln/pull/2/files", "team/kiln/discussions/3"),
    *("team/kiln/blob/main/a%20b.md#setup", "team/kiln/blob/v1/x/b.py#L7"),
    *("team/kiln/commit/0a1b2c3", "team/kiln/releases/tag/v1"),
]


async def github(internet, pages):
    api = Api(PROJECTS)
    return api, await internet({"github.com": pages, "api.github.com": api})


async def verdicts(net, *paths, token=TOKEN):
    report = await net.audit(*(HUB + path for path in paths), github_token=token)
    return {url.removeprefix(HUB): verdict for url, verdict in found(report).items()}


async def test_what_exists_needs_no_page(internet):
    _, net = await github(internet, LIMITED)
    others = "team/oven", "team/secret/issues/99", "team/kiln/blob/main/a%20b.md#absent"
    assert await verdicts(net, *WORKING, *others, "team/secret/wiki") == {
        "team/secret/wiki": "unverified login-required",
        "team/oven": "warning moved",
        "team/secret/issues/99": "unverified login-required",
        "team/kiln/blob/main/a%20b.md#absent": "warning missing-anchor",
    }
    assert not net.visits("github.com")


async def test_each_query_fits_the_published_schema(internet):
    if not SCHEMA.exists():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("needs GitHub's schema: npm install --prefix build/schema @octokit/graphql-schema")
    api, net = await github(internet, LIMITED)
    await verdicts(net, *WORKING, "team/kiln/blob/main/%22)%7Bx.md")
    schema = graphql.build_client_schema(json.loads(SCHEMA.read_text()), assume_valid=True)
    assert api.queries
    for sent in api.queries:
        assert graphql.validate(schema, graphql.parse(sent["query"])) == []


async def test_links_from_many_pages_go_in_full_batches(internet):
    _, net = await github(internet, LIMITED)
    for n in range(100):
        Path(f"{n}.md").write_text(f"<{HUB}team/secret/pull/{n + 1}>")
    report = await audit(".", net.config(github_token=TOKEN, all=True))
    assert len(net.visits()) == 2 and TOKEN not in format_report(report, "json")


async def test_the_page_has_the_last_word_on_what_the_api_denies(internet):
    pages = {"/features/actions": "Fine", "/team/kiln/issues/10": redirect("/team/kiln/pull/2")}
    _, net = await github(internet, pages)
    dead = "team/gone", "team/kiln/issues/11", "team/kiln/blob/main/gone.md"
    found = await verdicts(net, "features/actions", "team/kiln/issues/10", *dead)
    assert found == dict.fromkeys(dead, "broken not-found")
    assert not any("Authorization" in visit.headers for visit in net.visits("github.com"))


async def test_without_the_page_a_denial_needs_its_control(internet):
    _, net = await github(internet, LIMITED)
    dead = "team/gone", "team/kiln/blob/main/gone.md"
    unsure = "features/actions", "team/kiln/issues/10", "team/kiln/blob/master/a%20b.md"
    unsure += ("team/walled/issues/1",)
    assert await verdicts(net, *dead, *unsure) == dict.fromkeys(dead, "broken not-found") | (
        dict.fromkeys(unsure, "unverified rate-limited")
    )


@pytest.mark.parametrize("answer", [None, "<p>Hello", status(502), redirect(HUB + "elsewhere")])
async def test_an_api_that_fails_gets_a_note_and_the_pages_are_asked(internet, answer):
    api, net = await github(internet, {"/team/kiln": "Fine"})
    net.hosts["api.github.com"] = answer or api
    report = await net.audit(HUB + "team/kiln", HUB + "team/gone", github_token="dummy-expired")
    assert found(report) == {HUB + "team/gone": "broken not-found"}
    assert ["token" in note for note in report.notes] == [True]
    assert not any("Authorization" in visit.headers for visit in net.visits("github.com"))


@pytest.mark.parametrize(
    ("token", "front_page", "there", "gone"),
    [
        (TOKEN, MISSING, None, "unverified login-required"),
        (None, MISSING, "unverified login-required", "unverified login-required"),
        (None, "Public", "broken not-found", "broken not-found"),
    ],
)
async def test_links_into_the_audited_repository(
    internet, repository, git, token, front_page, there, gone
):
    _, net = await github(internet, {"/team/secret": front_page})
    urls = [f"{HUB}team/secret/issues/{number}" for number in (1, 99)]
    repository({"README.md": " ".join(urls)})
    git("remote", "add", "origin", "git@github.com:team/secret.git")
    report = await audit(".", net.config(github_token=token))
    assert list(map(found(report).get, urls)) == [there, gone]


async def test_anchors_that_scripts_make(internet):
    page = r'<a id=user-content-setup></a><script>{"text":"<a id=\"user-content-use\">"}</script>Hi'
    _, net = await github(internet, page)
    paths = (f"team/kiln#{name}" for name in ("Setup", "use", "readme", "diff-0a1bR7", "absent"))
    assert await verdicts(net, *paths, token=None) == {"team/kiln#absent": "warning missing-anchor"}


async def test_what_only_the_api_denies_in_a_private_repository(internet, repository, git):
    _, net = await github(internet, MISSING)
    expected = {
        "releases/tag/v2": None,  # a tag without a Release
        "blob/old-name/a%20b.md": "unverified login-required",  # GitHub redirects renamed branches
        "blob/v3/link.md#setup": "unverified login-required",
        "blob/v3/gone.md": "broken not-found",
    }
    repository({"README.md": " ".join(f"<{HUB}team/secret/{path}>" for path in expected)})
    git("remote", "add", "origin", "git@github.com:team/secret.git")
    report = await audit(".", net.config(github_token=TOKEN))
    pages = (f"{HUB}team/secret/{path.partition('#')[0]}" for path in expected)
    assert list(map(found(report).get, pages)) == list(expected.values())


@pytest.mark.parametrize("path", ["team/kiln/blob/v3/link.md", "team/kiln?tab=coc-ov-file"])
async def test_a_symlink_or_a_tab_shows_another_file(internet, path):
    _, net = await github(internet, "<h1 id=user-content-manners>Manners</h1>")
    found = await verdicts(net, f"{path}#manners", f"{path}#absent")
    assert found == {f"{path}#absent": "warning missing-anchor"}
