import random
from html import escape

import pytest
from upa_url import URL

from crawler import Kind, UsageError, extract_links
from crawler.parse.document import Body, PageKind, ParseOptions, Role
from crawler.parse.html import locate, scan
from crawler.rules.anchors import link_keys
from crawler.rules.media import Media

BASE = "https://site.test/docs/page?x=1"


def hrefs(html):
    """The hrefs in a page, on which the quick and the slow reading must agree."""
    links = extract_links(html, BASE)
    document = scan(
        Body(BASE, Media.HTML, html.encode(), "text/html; charset=utf-8"), ParseOptions()
    )
    quick = {url for url, role in document.links if role != Role.FRAGMENT}
    assert quick == {link.url.partition("#")[0] for link in links}
    return [link.href for link in links]


@pytest.mark.parametrize(
    "html",
    [
        "<A HREF=x>",
        "<map><area href=x></map>",
        "<link rel=icon href=x>",
        "<link rel='preconnect stylesheet' href=x>",
        "<link rel=preload imagesrcset='x 2x'>",
        "<script src=x></script>",
        "<img data-src=x>",
        "<picture><source srcset=x></picture>",
        "<video poster=x></video>",
        "<audio src=x></audio>",
        "<video><track src=x></video>",
        "<iframe src=x></iframe>",
        "<iframe srcdoc='&lt;img src=x>'></iframe>",
        "<frameset><frame src=x></frameset>",
        "<object data=x></object>",
        "<embed src=x>",
        "<input type=IMAGE src=x>",
        "<table><tr><td background=x></table>",
        "<svg><a xlink:href=x></a></svg>",
        "<svg><use href=x /></svg>",
        "<svg><image xlink:href=x /></svg>",
        "<svg><script xlink:href=x></script></svg>",
        "<svg><filter><feImage href=x /></filter></svg>",
        "<noscript><img src=x></noscript>",
        "<div><template shadowrootmode=open><a href=x></a></template></div>",
        "<meta http-equiv=REFRESH content=\"3;URL = 'x'\">",
        "<meta http-equiv=refresh content='5, x'>",
        "<meta property=og:image content=x>",
        "<meta name=twitter:image content=x>",
        "<div style='background: URL(x)'>",
        "<a style=\"background: image-set('x' 1x)\"></a>",
        "<style>@import 'x' screen;</style>",
        "<style>@media print { p { background: url( 'x' ) } }</style>",
        "<style>p { background: url(\\78) }</style>",
    ],
)
def test_is_a_link(html):
    assert hrefs(html) == ["x"]


@pytest.mark.parametrize(
    "html",
    [
        "<!-- <a href=x> -->",
        "<script>'<a href=x>'</script>",
        "<textarea><img src=x></textarea>",
        "<template><a href=x></a></template>",
        "<form action=x></form>",
        "<link rel=dns-prefetch href=x>",
        "<link rel=pingback href=x>",
        "<meta http-equiv=refresh content=30>",
        "<img id=a alt='<img src=x>'>",
        "<link rel=shortlink href=x>",
        "<iframe src=''></iframe>",
        "<img src='data:image/gif;base64,AAAA'>",
        "<svg><symbol id=icon /><use href=#icon /></svg>",
        "<style>@namespace url(x); /* url(x) */ p { content: 'url(x)'; fill: url(#x) }</style>",
        "<style>@supports (background: url(x)) { p { color: red } }</style>",
    ],
)
def test_is_no_link(html):
    assert hrefs(html) == []


def test_srcset_urls_may_hold_commas():
    assert hrefs('<img srcset="a,b.png 1x,c.png, d.png 2x ,, e.png">') == [
        *("a,b.png", "c.png", "d.png", "e.png")
    ]


def test_only_the_first_base_with_an_href_counts():
    (link,) = extract_links("<a href=a></a><base target=x><base href=/v2/><base href=/v3/>", BASE)
    assert link.url == "https://site.test/v2/a"


def test_kinds():
    html = "".join(
        f'<a href="{href}"></a>'
        for href in (
            "//www.site.test/",
            "//site.test.evil.test/",
            "mailto:a@b",
            "tel:1",
            "irc:x",
            "http://[",
        )
    )
    assert [link.kind for link in extract_links(html, BASE)] == [*Kind, Kind.OTHER]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_and_texts(newline):
    html = newline.join(
        [
            "<!-- <a href=a> -->",
            "<a",
            "  href=a>The <b>old</b>",
            "  guide</a>",
            "<a href=b><img src=c alt='A <a href> tag'></a>",
            "<style>",
            "p { background: url(d) }</style>",
            "<p><a href=e>left open<p>so the parser clones it",
        ]
    )
    assert [(link.href, link.line, link.text) for link in extract_links(html, BASE)] == [
        ("a", 2, "The old guide"),
        ("b", 5, "A <a href> tag"),
        ("c", 5, "A <a href> tag"),
        ("d", 7, ""),
        ("e", 8, "left open"),
    ]


def test_a_query_goes_out_in_the_encoding_of_its_page():
    html = '<meta charset=latin1><a href="/é?q=é&#26085;#é">'.encode("latin-1")
    (link,) = extract_links(html, BASE)
    assert link.url == "https://site.test/%C3%A9?q=%E9%26%2326085%3B#%C3%A9"


def test_base_must_be_absolute():
    with pytest.raises(UsageError, match="/docs/"):
        extract_links("", "/docs/")


@pytest.mark.parametrize("seed", range(5))
def test_every_short_cut_agrees_with_the_url_standard(seed):
    rng = random.Random(seed)
    pieces = [
        *"/.#?: \\\t%@é-_<",
        "../",
        "./",
        "//",
        "a",
        "word",
        "b.html",
        "%2e",
        "http:",
        "https://h",
        "https://a.test/",
        "http://xn--a.test/",
        "http://127.1/",
        "top",
        ":~:",
    ]
    for _ in range(1500):
        href = "".join(rng.choices(pieces, k=rng.randint(0, 6)))
        try:
            expected = URL(href, BASE).href
        except RuntimeError:
            expected = href
        html = f'<a href="{escape(href)}">'
        assert [link.url for link in extract_links(html, BASE)] == [expected], repr(href)
        markup = Body(BASE, Media.HTML, html.encode(), "text/html; charset=utf-8")
        scanned = {url for url, _ in scan(markup, ParseOptions()).links}
        assert scanned, repr(href)
        assert scanned <= link_keys(expected), repr(href)
        assert [place.line for place in locate(markup, ParseOptions(), scanned)] == [1], repr(href)


@pytest.mark.parametrize("selectors", [(), ("p:has(+ hr)",)])
@pytest.mark.parametrize("seed", range(20))
def test_a_few_links_of_a_long_page_are_located_as_they_are_among_all(seed, selectors):
    link = '<a href="/wanted.html">Here</a>'
    pieces = [link, f"<!--{link}-->", f"<script>'{link}'</script>", "<img src=/wanted.html>\n"]
    chosen = random.Random(seed).choices(pieces, k=3)
    html = f"<p>{link}</p>{''.join(chosen)}<p>{link}{'word ' * 20_000}</p><hr>"
    page, options = Body(BASE, Media.HTML, html.encode()), ParseOptions(selectors)
    assert locate(page, options, {"https://site.test/wanted.html"}) == locate(page, options, None)


@pytest.mark.parametrize(
    "html",
    [
        "<nav>{0}</nav>{1}{2}<footer>{3}</footer>",
        "{1}<aside>{0}</aside>{2}<footer>{3}</footer>",
        "<header><div><nav>{0}{3}</nav></div></header>{1}{2}",
        "{1}{2}<div role=navigation>{0}{3}</div>",
        "<nav>{0}</nav>{1}<nav>{3}</nav>{2}",
        "<nav></nav><nav>{0}</nav><aside>{3}</aside>{1}{2}",
        "{1}<aside><div><nav>{0}</nav></div>{3}</aside>{2}",
    ],
)
def test_links_in_menus_are_told_from_those_in_the_body(html):
    html = html.format(*(f"<a href=/{name}></a>" for name in ("menu", "one", "two", "more")))
    links = scan(Body(BASE, Media.HTML, html.encode()), ParseOptions()).links.by_role()
    assert links == {
        Role.HYPERLINK: ["https://site.test/one", "https://site.test/two"],
        Role.PAGE | Role.FOLLOW: ["https://site.test/menu", "https://site.test/more"],
    }


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("<a href=a>Text</a>" * 5, PageKind.ORDINARY),
        ("<a href=a> </a>" * 5, PageKind.SCRIPTED),
        (
            "<noscript>" + "<p><a href=a>Text</a></p>" * 5 + "</noscript>",
            PageKind.EMPTY_SHELL,
        ),
    ],
)
def test_links_make_a_page_with_scripts_ordinary_only_if_a_visitor_sees_their_text(body, kind):
    page = Body(BASE, Media.HTML, f"<script></script><body>{body}".encode())
    assert scan(page, ParseOptions()).kind is kind


@pytest.mark.parametrize("opening", ["<div>", "<ul><li>", "<svg><g></x>", "<b><p></i>"])
def test_links_are_listed_however_deep_their_page_is_nested(opening):
    """Without its stops, the parser would take minutes over this."""
    page = f'<a href="first">One</a>{opening * 100_000}\n<a href="last">Two</a>'
    listed = [(link.href, link.text, link.line) for link in extract_links(page, BASE)]
    assert listed == [("first", "One", 1), ("last", "Two", 2)]
