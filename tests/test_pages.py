"""The pages of a site, as a program gets them."""

import asyncio

import psutil
import pytest

from crawler import Config, Crawl, UnreadableError, UsageError, audit
from tests.sites import Reply, found, links, prose, redirect, status, urlset

pytestmark = pytest.mark.with_processes


def article(title, *hrefs):
    return f"<h1>{title}</h1>{prose(title)}{links(*hrefs)}"


async def pages_of(target, **settings):
    async with Crawl(target, Config(**settings)) as pages:
        return {page.url: page async for page in pages}


async def test_each_page_comes_once_and_no_link_is_checked(serve):
    other = await serve()
    home = article("Home", "a", "a#top", "old", "gone", "lamp.png", other.url)
    site = await serve({"/": home, "/a": article("A", "/"), "/old": redirect("/b"), "/b": "B"})
    async with Crawl(site.url) as pages:
        got = [(page.url, page.status, page.depth) async for page in pages]
    assert sorted(got) == [(site.url, 200, 0), (site / "a", 200, 1), (site / "b", 200, 1)]
    assert not other.visits and "/lamp.png" not in {visit.path for visit in site.visits}


async def test_a_page_can_be_read_after_the_crawl_has_ended(serve):
    body = '<h1>Café</h1>\n<a href="b">More</a>'.encode("latin-1")
    answer = Reply(body, type="text/html; charset=latin-1", headers={"X-Lamp": "brass"})
    site = await serve({"/": answer, "/b": "B"})
    page = (await pages_of(site.url))[site.url]
    assert (page.body, page.html) == (body, body.decode("latin-1"))
    assert page.headers["x-lamp"] == "brass"
    assert page.tree.css_first("h1").text() == "Café"
    assert [(link.url, link.text, link.line, link.page) for link in page.links] == [
        (site / "b", "More", 2, site.url)
    ]


async def test_what_only_a_sitemap_lists_comes_too_and_what_robots_may_not_read_does_not(serve):
    site = await serve({"/": article("Home", "private"), "/private": "No", "/alone": "Alone"})
    site.pages["/sitemap.xml"] = urlset(site / "alone")
    site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", type="text/plain")
    assert set(await pages_of(site.url)) == {site.url, site / "alone"}


async def test_of_the_pages_with_a_query_only_those_with_content_come(serve):
    orders = [f"?sort={name}" for name in ("name", "price", "age", "size")]
    home = article("Home", *orders, "?id=1", "?id=2")
    items = {f"/?id={n}": f"<h1>Item</h1><p>{name}</p>" for n, name in [(1, "wick"), (2, "sconce")]}
    items["/?id=1"] += "<p>Braided cotton that burns evenly without smoke or soot</p>"
    items["/?id=2"] += "<p>Wrought iron bracket holding three candles upon a wall</p>"
    site = await serve({"/": home} | {f"/{order}": home for order in orders} | items)
    pages = await pages_of(site.url)
    assert set(pages) == {site.url, site / "?id=1", site / "?id=2"}
    assert pages[site / "?id=2"].headers["Content-Type"].startswith("text/html")


async def test_a_folder_gives_its_pages_and_its_sources(files):
    site = files({"index.html": article("Home", "a.html"), "a.html": article("A")})
    pages = await pages_of(site)
    assert pages["/"].file == "site/index.html"
    assert pages["/a.html"].tree.css_first("h1").text() == "A"
    assert [(link.url, link.page) for link in pages["/"].links] == [("/a.html", "/")]
    pages = await pages_of(files({"a.md": "[B](b.md)", "b.md": "# B"}, "docs"))
    assert [link.url for link in pages["/docs/a.md"].links] == ["/docs/b.md"]


async def test_a_consumer_that_waits_holds_the_crawl_up_and_may_leave_at_any_time(serve):
    site = await serve({"/": links(*(f"p{n}" for n in range(2000)))})
    site.pages |= {f"/p{n}": "A page" for n in range(2000)}
    async with Crawl(site.url) as pages:
        async for _ in pages:
            visits = 0
            while visits < len(site.visits):  # until the crawl stands still
                visits = len(site.visits)
                await asyncio.sleep(0.2)
            break
    assert len(site.visits) < 200
    assert not psutil.Process().children()


@pytest.mark.parametrize(("path", "count"), [("/busy", 1), ("/", 0)])
async def test_a_site_that_was_not_read_whole_raises_after_its_last_page(serve, path, count):
    site, got = await serve({"/": article("Home", "busy")} | {path: status(503)}), []
    with pytest.raises(UnreadableError, match=r"could not (be )?read"):
        async with Crawl(site.url, Config(retries=0)) as pages:
            async for page in pages:
                got.append(page)
    assert len(got) == count


async def test_a_list_has_no_pages(files):
    folder = files({"list.txt": "https://lamps.test/"})
    with pytest.raises(UsageError, match="no pages"):
        await pages_of(f"{folder}/list.txt")


@pytest.mark.parametrize("is_async", [False, True])
async def test_an_audit_hands_over_the_pages_that_it_reads(serve, is_async):
    site, titles = await serve({"/": article("Home", "a", "gone"), "/a": article("A")}), []

    def index(page):
        titles.append(page.tree.css_first("h1").text())

    async def index_later(page):
        await asyncio.sleep(0)
        index(page)

    report = await audit(site.url, on_page=index_later if is_async else index)
    assert (titles, found(report)) == (["Home", "A"], {"/gone": "broken not-found"})
    assert [visit.path for visit in site.visits].count("/a") == 1


async def test_a_cache_does_not_keep_a_page_from_its_handler(serve):
    def unless_unchanged(request):
        is_known = "If-None-Match" in request.headers
        return status(304) if is_known else Reply(article("Home"), headers={"ETag": '"1"'})

    site, bodies = await serve({"/": unless_unchanged}), []
    for _ in range(2):
        await audit(site.url, Config(cache="cache.db"), on_page=lambda p: bodies.append(p.html))
    assert bodies == [article("Home")] * 2


@pytest.mark.parametrize("error", [KeyError("title"), TimeoutError(), OSError("disk full")])
async def test_a_handlers_exception_ends_the_audit_and_is_raised_as_it_is(serve, error):
    def index(page):
        if page.depth:
            raise error

    site = await serve({"/": links("a", "b"), "/a": "A", "/b": "B"})
    with pytest.raises(type(error)) as raised:
        await audit(site.url, on_page=index)
    assert raised.value is error


async def test_a_page_that_the_server_fails_on_is_named(serve):
    site = await serve({"/": article("Home", "sick", "closed"), "/sick": status(502)})
    site.pages["/closed"] = status(403)
    with pytest.raises(UnreadableError, match=f"^could not read {site / 'sick'}$"):
        await pages_of(site.url, retries=0)


async def test_a_crawl_counts_the_pages_that_it_left_out(serve):
    home = article("Home", "a", "b", *(f"?sort={name}" for name in ("name", "price", "age")))
    site = await serve({"/a": article("A"), "/b": article("B"), "/": home}, home)
    site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /b", type="text/plain")
    async with Crawl(site.url) as pages:
        assert len([page async for page in pages]) == 2
    assert pages.left_out == {"robots": 1, "variants": 3}


async def test_links_that_are_no_web_address_do_not_trouble_a_crawl(serve):
    odd = ["mailto:a@lamps.test", "tel:x", "javascript:void(0)", "htp://x", "http://[", "{{x}}"]
    site = await serve({"/": article("Home", *odd)})
    assert len((await pages_of(site.url))[site.url].links) == len(odd)


async def test_a_sources_links_lead_where_its_generator_sends_them(files):
    project = {"mkdocs.yml": "site_name: A", "docs/a.md": "[B](../b/#x)", "docs/b.md": "# X"}
    pages = await pages_of(files(project))
    assert [link.url for link in pages["/site/docs/a.md"].links] == ["/site/docs/b.md#x"]


async def test_a_script_shell_beside_a_repositorys_sources_is_no_problem(repository):
    shell = "<div id=app></div><script src=app.js></script>"
    repository({"index.html": shell, "app.js": "", "README.md": "[A](a.md)", "a.md": "# A"})
    assert set(await pages_of(".")) == {"/", "/README.md", "/a.md"}


@pytest.mark.usefixtures("chromium")
async def test_a_crawl_that_is_cancelled_while_its_browser_starts_leaves_no_process(serve):
    site = await serve({"/": "Home"})

    def drivers():
        return [child for child in psutil.Process().children() if "run-driver" in child.cmdline()]

    async with Crawl(site.url, Config(render=True)):
        sightings = 0
        while sightings < 3:  # it runs, and has had no time to answer
            sightings += len(drivers())
            await asyncio.sleep(0.005)
    assert not drivers()


async def test_a_start_that_is_dead_is_an_error_though_another_works(serve):
    site = await serve({"/faq/": article("Questions")})
    with pytest.raises(UnreadableError, match="/tutorail/"):
        await pages_of([site / "faq/", site / "tutorail/"])
