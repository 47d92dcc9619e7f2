"""A repository that someone else wrote is safe to audit."""

import json
import os
from pathlib import Path

import pytest

from crawler import Config, UsageError, audit, limits, load_config, write_report
from crawler.config import EXTENSIONS
from crawler.config.found import vetted
from tests.sites import found, links

pytestmark = pytest.mark.with_processes

SECRET = "Authorization: Bearer dummy-secret-4711"


@pytest.fixture(autouse=True)
def _inside_a_checkout(_hurried_and_isolated, files, git, monkeypatch):
    files({"notes.md": "[Private](gone.md)", "profile.json": "precious"}, folder="home")
    monkeypatch.chdir(files({"README.md": ""}, folder="checkout"))
    git("init", "-q")


@pytest.fixture
def commit_symlink(git):
    def commit(name, target):
        os.symlink(target, name)
        git("add", name)

    return commit


@pytest.mark.parametrize(
    "setting",
    [
        'proxy = "http://127.0.0.1:1"',
        'ca-file = "README.md"',
        "insecure = true",
        "allow-private = true",
        'output = ["~/links.json"]',
        'output = ["away/profile.json"]',
        'cache = ".git/hooks/pre-commit"',
        'baseline = "../known.json"',
        'source = ["/"]',
        'target = "../home"',
        'remap = ["/api/=../home"]',
        'was = "http://127.0.0.1:1/"',
        'was = "localhost:1"',
        'was = "../home"',
        'was = "-"',
        "exclude = ['(?!a)b']",
    ],
)
def test_a_found_file_weakens_no_guard_and_names_nothing_outside(setting):
    os.symlink("../home", "away")
    Path("crawler.toml").write_text(setting)
    with pytest.raises(UsageError, match=f"'{setting.split()[0]}'.*--config crawler.toml"):
        load_config()
    assert isinstance(load_config("crawler.toml"), Config)


def test_a_found_file_may_not_set_an_option_that_nobody_has_vetted():
    with pytest.raises(UsageError, match="may not set 'webhook'"):
        vetted(Path("crawler.toml"), {"webhook": "https://hook.test/"}, [])


async def test_a_found_file_may_name_a_list_of_old_addresses_beside_it():
    Path("old.txt").write_text("/gone.md\n")
    Path("crawler.toml").write_text('was = "old.txt"')
    assert found(await audit(".", load_config())) == {"/gone.md": "broken vanished"}


@pytest.mark.parametrize("setting", ['scope = ["{}"]', 'remap = ["https://docs.test/={}"]'])
async def test_a_found_file_takes_no_audit_of_files_onto_the_network(serve, setting):
    site = await serve({"/": "Home"})
    Path("README.md").write_text(f"[a]({site.url}) [b](https://docs.test/)")
    Path("crawler.toml").write_text(setting.format(site.url))
    await audit(".", load_config(external=False, allow_private=True))
    assert not site.visits


LONG_NAME = "a" * 60
ENDLESS_GLOB = "*a" * 14 + "*b"
ENDLESS_ROUTE = "/" + "".join(f":p{n}(a?)" for n in range(40)) + "a" * 40 + "b"
ENDLESS_PATTERNS = {
    "a generator's glob": {"mkdocs.yml": f"exclude_docs: '{ENDLESS_GLOB}'"},
    "a rewrite": {
        "docs/.vitepress/config.js": "export default {rewrites: {'%s': 'b'}}"
        % ("".join(f":p{n}*" for n in range(14)) + "b")
    },
    "an endpoint": {
        "astro.config.mjs": "starlight()",
        "src/pages/" + "".join(f"[...p{n}]" for n in range(14)) + "b.ts": "",
        "src/content/docs/a.md": f"[a](/{LONG_NAME}a)",
    },
    "a found exclude": {"crawler.toml": "exclude = ['(a|a)*b']"},
    "a found skip": {"crawler.toml": f"skip = ['{ENDLESS_GLOB}']"},
    "a rule of Netlify": {"index.html": "", "_redirects": "/:a/" + "*a" * 14 + "b /c"},
    "a rule of Vercel": {
        "index.html": links(LONG_NAME),
        "vercel.json": json.dumps({"redirects": [{"source": ENDLESS_ROUTE, "destination": "/"}]}),
    },
}


@pytest.mark.parametrize("kind", ENDLESS_PATTERNS)
async def test_no_pattern_takes_for_ever_to_match(files, command, kind):
    files({f"docs/{LONG_NAME}.md": "[a](gone.md)", **ENDLESS_PATTERNS[kind]}, folder="checkout")
    assert "/docs/gone.md" in (await command(".", "--no-external", "--format=json")).out


async def test_settings_that_take_too_long_to_read_make_the_audit_incomplete(files, monkeypatch):
    monkeypatch.setattr(limits, "PARSE_SECONDS", 1)
    files({"docusaurus.config.js": "import a " * 200_000, "docs/a.md": "[a](/b)"}, "checkout")
    report = await audit(".")
    assert "docusaurus.config.js" in report.problems[0]
    assert found(report) == {"/b": "unverified needs-build"}


@pytest.mark.parametrize("extension", EXTENSIONS)
async def test_a_found_file_overwrites_only_a_report(extension):
    Path("crawler.toml").write_text(f'output = ["notes{extension}"]')
    write_report(await audit("."), f"notes{extension}")
    load_config()
    Path(f"notes{extension}").write_text("My notes")
    with pytest.raises(UsageError, match="is not a report"):
        load_config()


@pytest.mark.parametrize("key", ["target", "scope", "login-page", "safe-param"])
async def test_a_found_file_has_no_say_in_where_a_secret_goes(serve, command, key):
    site = await serve({"/": "Home"})
    Path("crawler.toml").write_text(f'{key} = "{site.url}"')
    typed = [site.url] * (key != "target")
    outcome = await command(*typed, env={"CRAWLER_HEADER": SECRET})
    assert outcome.status == 2
    assert f"'{key}'" in outcome.err
    assert not site.visits


async def test_a_typed_target_or_a_named_file_gets_the_secret(serve):
    site = await serve({"/": "Home"})
    Path("crawler.toml").write_text(f'target = "{site.url}"')
    for target, file in ((site.url, None), (None, "crawler.toml")):
        site.visits.clear()
        await audit(target, load_config(file, header=SECRET))
        assert "Authorization" in site.asked("/")[0].headers


@pytest.mark.parametrize("setting", ['scope = ["{}"]', 'remap = ["https://docs.test/={}"]'])
async def test_a_found_file_opens_no_private_address(serve, setting):
    service = await serve({"/": "Private"})
    Path("README.md").write_text(f"[a]({service.url}) [b](https://docs.test/)")
    Path("crawler.toml").write_text(setting.format(service.url))
    await audit(".", load_config())
    assert not service.visits


async def test_a_symlink_that_leads_out_is_not_read(commit_symlink):
    commit_symlink("notes.md", "../home/notes.md")
    commit_symlink("home", "../home")
    Path("README.md").write_text("[a](notes.md) [b](home/notes.md)")
    report = await audit(".")
    assert found(report) == dict.fromkeys(("/notes.md", "/home/notes.md"), "unverified unavailable")
    assert report.not_checked == {"symlinks": 2}
    for target in ("home", "notes.md"):
        with pytest.raises(UsageError, match="a symlink that git tracks"):
            await audit(target)


async def test_a_file_of_redirects_is_not_read_through_a_symlink(commit_symlink):
    Path("index.html").write_text("Home")
    commit_symlink("_redirects", "../home/notes.md")
    assert not (await audit(".")).notes


async def test_built_output_may_have_symlinks_to_anywhere(files):
    files({"index.html": links("data.json")}, folder="checkout/site")
    Path(".gitignore").write_text("site/")
    os.symlink("../../home/profile.json", "site/data.json")
    assert found(await audit("site")) == {}


async def test_nothing_is_written_through_a_tracked_symlink(commit_symlink):
    commit_symlink("links.json", "../home/profile.json")
    commit_symlink("out", "../home")
    report = await audit(".")
    for path in ("links.json", "out/new.json"):
        with pytest.raises(UsageError, match="a symlink that git tracks"):
            write_report(report, path)
        for settings in ({"cache": path}, {"baseline": path, "update_baseline": True}):
            with pytest.raises(UsageError, match="a symlink that git tracks"):
                await audit(".", Config(**settings))
    assert sorted(os.listdir("../home")) == ["notes.md", "profile.json"]
    assert Path("../home/profile.json").read_text() == "precious"


async def test_a_symlink_of_the_users_own_is_written_through():
    os.symlink("../home/profile.json", "links.json")
    write_report(await audit("."), "links.json")
    assert "findings" in Path("../home/profile.json").read_text()


async def test_the_programs_in_gits_settings_are_not_run(git):
    Path("old.md").write_text("Some text\n" * 9)
    Path("README.md").write_text("[a](old.md)")
    git("add", "-A")
    git("commit", "-qm", "A version")
    Path(".gitattributes").write_text("* filter=x diff=x")
    for key in ("core.fsmonitor", "filter.x.clean", "diff.x.textconv", "diff.external"):
        git("config", key, "touch ran; cat")
    Path("old.md").rename("new.md").write_text("Some text\n" * 10)
    assert (await audit(".")).broken[0].sources[0].replacement == "new.md"
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "value", ["'" + "(" * 5000 + ")" * 5000 + "'", "[" * 5000 + "]" * 5000], ids=["regex", "array"]
)
def test_settings_that_are_nested_too_deep_get_a_message(value):
    Path("crawler.toml").write_text(f"exclude = {value}")
    with pytest.raises(UsageError, match="nested too deep"):
        load_config()
