import pytest

from crawler import Config, audit
from tests.sites import SILENCE, Reply, broken, found, links, plain, redirect, script

SHELL = "<div id=app></div><script src=/app.js></script>"
APP = """fetch("/content" + location.pathname).then((reply) => reply.text()).then((html) =>
    setTimeout(() => (document.querySelector("#app").innerHTML = html), 700))"""


@pytest.mark.usefixtures("chromium")
async def test_only_rendering_finds_what_scripts_make(serve):
    site = await serve(
        {
            "/": SHELL,
            "/a": SHELL,
            "/away": "<script>location = '/lost'</script>",
            "/app.js": script(APP),
            "/content/": plain(links("a#made", "a#never-made", "away")),
            "/content/a": plain("<h1 id=made>Made</h1>" + links("gone")),
        }
    )
    plain_report = await audit(site.url)
    assert plain_report.exit_status == 3 and "--render" in plain_report.problems[0]
    report = await audit(site.url, Config(render=True))
    assert broken(report) == {"/gone", "/lost", "/a#never-made"} and report.complete
    assert len(site.asked("/app.js", "GET")) == 2  # for all tabs, and for the anchors it names


@pytest.mark.usefixtures("chromium")
async def test_the_browser_obeys_exclusions_and_keeps_secrets(serve):
    other = await serve(otherwise=script(""))
    page = f"""Text <img src=/picture.png><script src=/hop.js></script>
        <script src=/to-admin.js></script><script>fetch("/admin/a"); fetch("/logout");
        new WebSocket("ws://127.0.0.1:{other.port}/ws")</script>"""
    site = await serve(
        {"/": page, "/hop.js": redirect(other / "lib.js"), "/to-admin.js": redirect("/admin/b")},
        Reply(type="image/png"),
    )
    await audit(site.url, Config(render=True, exclude="/admin/", header="X-Key: hunter2"))
    assert "hunter2" in str(site.asked("/hop.js", "GET")) and "hunter2" not in str(other.visits)
    assert {visit.path for visit in other.visits} == {"/lib.js"} and other.asked("/lib.js", "GET")
    assert not any(map(site.asked, ["/admin/a", "/admin/b", "/logout"]))
    assert not site.asked("/picture.png", "GET")


@pytest.mark.usefixtures("chromium")
async def test_a_folder_is_rendered_behind_the_guard(serve, files):
    service = await serve(otherwise="fine")
    code = f"""fetch("{service.url}"); document.querySelector("#app")
        .attachShadow({{ mode: "open" }}).innerHTML = "<a href=gone>Gone</a>";
        document.body.append("Hi")"""
    report = await audit(files({"index.html": SHELL, "app.js": code}), Config(render=True))
    assert broken(report) == {"/gone"} and not service.visits


@pytest.mark.usefixtures("chromium")
async def test_a_hung_tab_costs_one_page(serve):
    site = await serve(
        {"/": links("hangs", "a"), "/hangs": "<script>for (;;);</script>", "/a": links("gone")}
    )
    report = await audit(site.url, Config(render=True, timeout=5))
    assert found(report) == {"/gone": "broken not-found", "/hangs": "unverified too-complex"}


async def test_without_a_browser_one_line_says_what_to_install(command, files, tmp_path):
    nowhere = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    outcome = await command(files({"index.html": "Hi"}), "--render", env=nowhere)
    if outcome.status == 0:
        pytest.skip("Chrome is installed where Playwright always finds it")
    assert outcome.status == 2 and outcome.err.count("\n") == 1 and "install" in outcome.err


@pytest.mark.usefixtures("chromium")
async def test_a_request_that_begins_once_the_page_has_settled_is_not_needed(serve):
    # The page learns that it is being read, and holds that up until its request is under way.
    late = """<p>Rye<script>const getHTML = Element.prototype.getHTML;
        Element.prototype.getHTML = function (options) {
          fetch("/updates.json");
          const request = new XMLHttpRequest(); request.open("GET", "/wait", false); request.send();
          return getHTML.call(this, options);
        }</script>"""

    async def wait(_):
        await site.until_asked("/updates.json")
        return "Go on"

    site = await serve({"/": late, "/updates.json": SILENCE, "/wait": wait})
    assert (await audit(site.url, Config(render=True))).exit_status == 0
