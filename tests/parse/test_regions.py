"""Where on its page a link stands: the region, and the heading above it."""

import pytest

from crawler import Config, audit
from tests.sites import links, pages_of, prose

DEAD = links("/dead-link")


async def place_of(serve, html, config=None):
    site = await serve({"/": html})
    (finding,) = (await audit(site.url, config)).broken
    return [(source.region, source.heading) for source in finding.sources]


@pytest.mark.parametrize(
    ("html", "region"),
    [
        (f"<p>{DEAD}", "body"),
        (f"<header>{DEAD}</header>", "header"),
        (f"<header><nav><ul><li>{DEAD}</ul></nav></header>", "nav"),
        (f"<footer><nav>{DEAD}</nav></footer>", "footer"),
        (f"<aside>{DEAD}</aside>", "aside"),
        (f"<div role=contentinfo>{DEAD}</div>", "footer"),
        (f"<main><nav>{DEAD}</nav></main>", "nav"),
        (f"<article><header>{DEAD}</header></article>", "body"),
        (f"<main><footer>{DEAD}</footer></main>", "body"),
        (f"<div role=main><footer id=footer>{DEAD}</footer></div>", "footer"),
        (f"<main><div role=contentinfo>{DEAD}</div></main>", "footer"),
        (f"<div id=footer><p>{DEAD}</div>", "footer"),
        (f'<div class="wide site-header">{DEAD}</div>', "header"),
        (f"<div class=sidebar>{DEAD}</div>", "aside"),
        (f"<div class=sidebar-container>{DEAD}</div>", "aside"),
        (f"<div class=has-sidebar>{DEAD}</div>", "body"),
        (f"<body class=sidebar>{DEAD}", "body"),
        (f"<div class=sidebar><main>{DEAD}</main></div>", "body"),
        (f"<main><div class=menu>{DEAD}</div></main>", "body"),
        ("<head><link rel=stylesheet href=/dead-link></head>Text", "header"),
    ],
)
async def test_the_region(serve, html, region):
    assert await place_of(serve, html) == [(region, None)]


async def test_the_heading_is_the_last_one_of_the_same_region(serve):
    html = f"""<h1>Pots</h1><h2>Glazes <a href=#>¶</a></h2><aside><h3>See also</h3></aside>
        <p>{DEAD}<h2>Kilns</h2><footer>{DEAD}<h4>Legal</h4>{DEAD}</footer>"""
    assert await place_of(serve, html) == [
        ("body", "Glazes"),
        ("footer", None),
        ("footer", "Legal"),
    ]


async def test_a_cache_keeps_them(serve):
    site = await serve({"/": f"<h2>Glazes</h2>{DEAD}"})
    for _ in range(2):
        (finding,) = (await audit(site.url, Config(cache="links.db"))).broken
        assert [(s.region, s.heading) for s in finding.sources] == [("body", "Glazes")]


async def test_the_page_nearest_to_the_start_is_named_first(serve):
    site = await serve(
        {
            "/": links("/wiki"),
            "/wiki": prose(1) + links("/about-wiki") + DEAD,
            "/about-wiki": prose(2) + DEAD,
        }
    )
    assert pages_of(await audit(site.url), "/dead-link") == ["/wiki", "/about-wiki"]


async def test_a_byline_is_no_heading(serve):
    post = f"<h2>Rye</h2>\n<h6>Posted two months ago</h6>{DEAD}<h6>Notes</h6>{DEAD}"
    assert await place_of(serve, post) == [("body", "Rye"), ("body", "Notes")]


async def test_on_a_list_the_heading_is_the_posts_title_and_the_post_comes_first(serve):
    post = f"<article><h2><a href=/rye>Rye</a></h2><h2>Method</h2>{DEAD}</article>"
    pages = {"/": f"<title>Bakery</title>{post}", "/rye": f"<title>Rye | Bakery</title>{post}"}
    (finding,) = (await audit((await serve(pages)).url)).broken
    assert [(s.title, s.heading) for s in finding.sources] == [
        ("Rye | Bakery", "Method"),
        ("Bakery", "Rye"),
    ]


async def test_a_picture_above_a_listed_posts_title_belongs_to_that_post(serve):
    def card(name, top=""):
        return f"<div class=card>{top}<div><a href=/><h2>{name}</h2></a></div></div>\n"

    html = f"<title>Blog</title>{card('Rye')}{card('Oats', '<img src=/dead-link>')}"
    assert await place_of(serve, html) == [("body", "Oats")]


async def test_a_link_on_nearly_every_page_is_the_themes_whatever_its_markup(serve):
    pages = {f"/{n}": f"{prose(n)}<div id=column><h4>Pages</h4>{DEAD}</div>" for n in range(12)}
    report = await audit((await serve({"/": links(*pages), **pages})).url)
    for each in (report, await audit(report)):
        assert {source.region for source in each.broken[0].sources} == {"nav"}
