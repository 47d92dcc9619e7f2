import re
from pathlib import Path

import pytest

from crawler import Config, UsageError, load_config
from crawler.config import Output
from crawler.config.options import dashed, options_of


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_settings_file_as_people_save_it(files, encoding):
    text = 'no-external = true\r\nexclude = "/café"\r\nmax_depth = 2\r\nbaseline = "known.json"\r\n'
    files({"crawler.toml": text.encode(encoding)}, folder="docs")
    assert load_config("docs/crawler.toml", max_depth=3) == Config(
        external=False, exclude=["/café"], max_depth=3, baseline="docs/known.json"
    )


def test_crawler_toml_comes_before_pyproject(files):
    files({"pyproject.toml": "[project]\nname = 'x'\n[tool.crawler]\nretries = 1"}, folder=".")
    assert load_config().retries == 1
    files({"crawler.toml": "retries = 5"}, folder=".")
    assert load_config().retries == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exlude = []", "unknown setting 'exlude'; the nearest is 'exclude'"),
        ("timeout = '5'", "bad timeout '5': expected a number"),
        ("max-pages = true", "bad max-pages True"),
        ("external = 'no'", "expected true or false"),
        ("exclude = ['(']", "not a regular expression"),
        ("header = 'hunter2'", "bad header: expected the form"),
        ("retries = ", "crawler.toml: Invalid value"),
    ],
)
def test_bad_settings_are_named(files, text, message):
    files({"crawler.toml": text}, folder=".")
    with pytest.raises(UsageError, match=re.escape(message)):
        load_config()


def test_the_manual_names_every_option():
    manual = (Path(__file__).parent.parent / "docs/usage.md").read_text()
    assert "`target`" in manual and '`[host."NAME"]`' in manual
    without_a_flag = {"target", "host", "auth", "trace_configs"}
    for name in (options_of(Config) | options_of(Output)).keys() - without_a_flag:
        assert re.search(rf"`(-\w, )?--(no-)?{dashed(name)}\b", manual), name
