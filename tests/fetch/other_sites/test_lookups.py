"""Hosts whose pages cannot tell, and the look-ups that answer for them."""

import pytest

from tests.sites import MISSING, PICTURE, Reply, found, redirect, status

FINE, GONE = "https://youtu.be/FineFine123?t=5", "https://www.youtube.com/watch?v=GoneGone123"
DEAD = {GONE: "broken not-found"}


def knows(*names, answer=PICTURE):
    return lambda request: answer if any(name in request.raw_path for name in names) else MISSING


HONEST = knows("FineFine123", "jNQXAC9IVRw")


@pytest.mark.parametrize(
    ("oembed", "thumbnails", "page", "findings"),
    [
        (HONEST, PICTURE, status(403), DEAD),
        (status(401), HONEST, "A video", DEAD),
        (MISSING, MISSING, "A video", {}),
        (redirect("/consent"), status(500), "A video", {}),
        (PICTURE, PICTURE, MISSING, DEAD | {FINE: "broken not-found"}),
    ],
    ids=["honest", "no embedding", "denies all", "has changed", "affirms all"],
)
async def test_videos(internet, oembed, thumbnails, page, findings):
    def site(request):
        return oembed if request.path == "/oembed" else page

    net = await internet({"www.youtube.com": site, "youtu.be": page, "img.youtube.com": thumbnails})
    assert found(await net.audit(FINE, GONE)) == findings


async def test_a_cut_off_id_and_a_dead_playlist(internet):
    lists = knows("PLfine", "UU4QobU6STFB0P71PMvOGN5A")

    def site(request):
        if request.path != "/oembed":
            return "A video"
        return lists if "playlist" in request.raw_path else status(400)

    net = await internet({"www.youtube.com": site, "img.youtube.com": HONEST})
    fine, dead = (f"https://www.youtube.com/playlist?list=PL{name}" for name in ("fine", "gone"))
    report = await net.audit(fine, dead, GONE[:-2])
    assert found(report) == dict.fromkeys([dead, GONE[:-2]], "broken not-found")


async def test_a_lookup_is_cached_and_obeys_the_scope(internet):
    net = await internet({"www.youtube.com": HONEST, "youtu.be": "A video"})
    await net.audit(FINE, external=False)
    await net.audit(FINE, exclude=["oembed", "img"])
    assert [visit.headers["Host"] for visit in net.visits()] == ["youtu.be"]
    for _ in range(2):
        await net.audit(FINE, cache="links.db")
    assert len(net.visits("www.youtube.com")) == 2  # the video and the control


async def test_invites(internet):
    api = knows("/invites/kiln", "/invites/discord-developers")
    net = await internet({"discord.com": api, "discord.gg": "Join", "join.slack.com": "Join"})
    slack = "https://join.slack.com/t/kiln/shared_invite/zt-1"
    report = await net.audit("https://discord.gg/kiln", "https://discord.gg/lapsed", slack)
    assert found(report) == {
        "https://discord.gg/lapsed": "broken not-found",
        slack: "unverified blocked",
    }


async def test_badges(internet):
    def badge(request):
        is_known = request.path.startswith("/badge/") and "found" not in request.path
        text = "build: passing" if is_known else "404: badge not found"
        return Reply(f"<svg><title>{text}</title></svg>", type="image/svg+xml")

    net = await internet({"img.shields.io": badge})
    paths = "badge/a-b-red?style=flat", "badge/404-not_found-red", "retired/kiln"
    images = "".join(f'<img src="https://img.shields.io/{path}">' for path in paths)
    assert found(await net.audit(html=images)) == {
        "https://img.shields.io/retired/kiln": "broken not-found"
    }


async def test_a_doi_works_if_its_publisher_only_turns_robots_away(internet):
    registry = {f"/10.1/{name}": redirect(f"https://journal.alt/{name}") for name in ("a", "b")}
    net = await internet({"doi.org": registry, "journal.alt": {"/a": status(403)}})
    report = await net.audit(*(f"https://doi.org/10.1/{name}" for name in "abc"))
    assert found(report) == {f"https://doi.org/10.1/{name}": "broken not-found" for name in "bc"}


async def test_a_look_up_keeps_to_its_hosts_rate(internet):
    net = await internet({"crates.io": knows("serde", "tokio")})
    await net.audit(*(f"https://crates.io/crates/{name}" for name in ("serde", "tokio")), rate=50)
    first, *_, last = visits = net.visits("crates.io")
    assert len(visits) == 3 and last.at - first.at > 1.5
