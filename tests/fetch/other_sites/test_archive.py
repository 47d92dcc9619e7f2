import json
from pathlib import Path

import pytest

from crawler import apply_fixes, audit
from tests.sites import Reply, status

GONE = "https://pots.alt/gone?id=7"


def archive(copy_of="{}", host="web.archive.org", code="200"):
    def answer(request):
        url = f"http://{host}/web/20190405060708/{copy_of.format(request.query['url'])}"
        closest = {"available": True, "status": code, "url": url}
        return Reply(json.dumps({"archived_snapshots": {"closest": closest}}), type="text/json")

    return answer


async def test_the_copy_from_when_the_link_was_written(internet, repository, monkeypatch):
    net = await internet({"pots.alt": {}, "archive.org": archive()})
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2019-03-02T12:00:00Z")
    repository({"README.md": f"[a]({GONE}#part)\n"})
    monkeypatch.delenv("GIT_AUTHOR_DATE")
    repository({"README.md": f"See [a]({GONE}#part)\n"})
    await audit(".", net.config())
    assert not net.visits("archive.org")
    for _ in range(2):
        report = await audit(".", net.config(archive=True, cache=".git/links.db"))
    (visit,) = net.visits("archive.org")
    assert visit.path.endswith("&timestamp=20190302") and not apply_fixes(report).findings
    copy = f"https://web.archive.org/web/20190405060708/{GONE}#part"
    assert Path("README.md").read_text() == f"See [a]({copy})\n"


@pytest.mark.parametrize(
    "answer",
    [
        archive(code="404"),
        archive(host="evil.alt"),
        archive("https://pots.alt/"),
        "Hi",
        status(500),
    ],
)
async def test_nothing_but_a_working_copy_of_that_page_is_offered(internet, answer):
    net = await internet({"pots.alt": {}, "archive.org": answer})
    (finding,) = (await net.audit(GONE, archive=True)).findings
    assert finding.suggestion is None and finding.sources[0].replacement is None


async def test_an_undated_copy_of_a_parked_domain_is_only_a_hint(internet):
    net = await internet({"pots.alt": "<h1>Buy this domain</h1>", "archive.org": archive()})
    (finding,) = (await net.audit(GONE, archive=True)).findings
    assert finding.suggestion and finding.sources[0].replacement is None


async def test_the_archive_is_told_nothing_private(internet):
    net = await internet({"pots.alt": {}, "wiki.alt": {}, "archive.org": archive()})
    hrefs = "https://me:hunter2@pots.alt/a", "https://pots.alt/b?token=1", "https://wiki.alt/plans"
    hrefs += ("https://pots.alt/hooks/T01/x7Kq2mZp9Lw4Rb8Ns3Vd",)
    report = await net.audit(*hrefs, "gone", archive=True, host_header="wiki.alt X-Key: dummy-4711")
    assert len(report.broken) == 5
    assert not net.visits("archive.org")


async def test_an_empty_answer_is_not_the_last_word(internet):
    empty = Reply('{"archived_snapshots": {}}', type="text/json")
    net = await internet({"pots.alt": {}, "archive.org": empty})
    assert not (await net.audit(GONE, archive=True, cache="links.db")).findings[0].suggestion
    with_scheme = archive("https://{}")
    net.hosts["archive.org"] = lambda r: empty if "://" in r.query["url"] else with_scheme(r)
    assert (await net.audit(GONE, archive=True, cache="links.db")).findings[0].suggestion
