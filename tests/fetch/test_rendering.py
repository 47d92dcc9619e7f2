"""Apps that scripts build: their routes, their data, and the pace of their requests."""

import asyncio

import pytest

from crawler import Config, audit
from tests.sites import (
    SILENCE,
    Reply,
    broken,
    first_then,
    found,
    links,
    plain,
    redirect,
    script,
    status,
)

RENDER = Config(render=True)
ROUTER = """<main></main><script>
  const views = {
    "": '<a href="#/about">About</a> <a href="#/gone">Gone</a> Welcome to the lamp shop',
    "#/about": '<a href="/lost">Lost</a> We have made lamps of brass for a long time',
  };
  document.querySelector("main").innerHTML = views[location.hash] ?? "Sorry, there is no such view";
</script>"""
FROM_DATA = """<main></main><script>
  fetch("/data").then((r) => r.text()).then((t) => (document.querySelector("main").innerHTML = t));
</script>"""

pytestmark = pytest.mark.usefixtures("chromium")


async def test_routes_are_pages_and_without_rendering_they_are_counted(serve):
    site = await serve({"/": ROUTER})
    assert found(await audit(site.url, RENDER)) == {
        "/#/gone": "broken soft-404",
        "/lost": "broken not-found",
    }
    site.pages["/"] = links("#/about", "#!/contact")
    assert (await audit(site.url)).not_checked == {"routes": 2}


async def test_the_pages_data_is_retried_and_is_no_pass_if_it_still_fails(serve):
    site = await serve({"/": FROM_DATA, "/data": first_then(status(429), links("gone"))})
    assert broken(await audit(site.url, RENDER)) == {"/gone"}
    site.pages["/data"] = status(503)
    assert (await audit(site.url, RENDER)).exit_status == 3


async def test_missing_data_is_a_warning(serve):
    site = await serve({"/": "<h1>Lamps</h1>" + FROM_DATA})
    assert found(await audit(site.url, RENDER)) == {"/data": "warning not-found"}


async def test_scripts_get_the_sites_cookies_and_a_redirected_module_its_imports(serve):
    page = Reply("<script type=module src=app.js></script>", headers={"Set-Cookie": "shop=north"})
    site = await serve(
        {
            "/": page,
            "/app.js": redirect("/v2/app.js"),
            "/v2/app.js": script('import "./menu.js"'),
            "/v2/menu.js": script("document.body.innerHTML = `<a href=${document.cookie}>A</a>`"),
        }
    )
    assert broken(await audit(site.url, RENDER)) == {"/shop=north"}


async def test_the_browsers_requests_obey_the_hosts_limit(serve):
    at_once, most = set(), []

    async def data(request):
        at_once.add(request.path)
        most.append(len(at_once))
        await asyncio.sleep(0.05)  # so that any other request would overlap with this one
        at_once.remove(request.path)
        return "Data"

    page = "Home<script>for (const n of [1, 2, 3, 4, 5, 6]) fetch(`/data/${n}`)</script>"
    site = await serve({"/": page} | {f"/data/{n}": data for n in range(1, 7)})
    await audit(site.url, Config(render=True, host_concurrency=1))
    assert most == [1] * 6


async def test_while_signed_in_scripts_write_nothing(serve):
    site = await serve({"/": "Home<script>fetch('/seen', {method: 'POST'})</script>"})
    report = await audit(site.url, Config(render=True, cookie="session=8f3a9c1d7e"))
    assert report.not_checked == {"action": 1} and not site.asked("/seen")


async def test_the_browsers_requests_count_towards_a_typed_limit(serve):
    app = "Lamps" + "".join(f"<script src=/{number}.js></script>" for number in range(6))
    files = [f"/{number}.zip" for number in range(24)]
    slow = Reply(type="text/javascript", delay=0.05)
    site = await serve({"/": links("/app", *files), "/app": app}, otherwise=slow)
    await audit(site.url, Config(render=True, host_concurrency=2))
    assert site.busiest == 2


async def test_prefetches_are_not_sent(serve):
    app = """<a href=/next>Next</a><script>
      fetch("/next?ahead", {headers: {"Next-Router-Prefetch": "1"}}).catch(() => {});
      new IntersectionObserver(() => fetch("/next.json")).observe(document.querySelector("a"));
    </script>"""
    site = await serve({"/": app, "/next": "Next"}, status(404))
    assert (await audit(site.url, RENDER)).exit_status == 0
    assert not site.asked("/next?ahead") and not site.asked("/next.json")


async def test_a_request_that_the_page_gives_up_is_not_missed(serve):
    app = """Lamps<script>
      fetch("/suggestions", {signal: AbortSignal.timeout(200)}).catch(() => {});
    </script>"""
    site = await serve({"/": app, "/suggestions": SILENCE})
    assert (await audit(site.url, Config(render=True, timeout=8))).exit_status == 0


async def test_rendering_settles_what_a_host_shows_for_every_path(serve):
    app = """<h1>Lamps</h1><a href=/cart>Cart</a> <a href=/gone>Gone</a><script>
      if (location.pathname === "/cart") document.body.append("Your cart is empty");
    </script>"""
    site = await serve({}, app)
    assert found(await audit(site.url, RENDER)) == {"/gone": "broken soft-404"}


async def test_data_that_is_preloaded_reaches_the_script(serve):
    page = "<link rel=preload as=fetch crossorigin href=/data>" + FROM_DATA
    site = await serve({"/": page, "/data": plain(links("gone"))})
    assert broken(await audit(site.url, RENDER)) == {"/gone"}
