"""AsciiDoc means what Asciidoctor shows."""

import time

import pytest

from crawler.rules.media import Media
from tests.files.installed import through_node
from tests.files.reading import hrefs, hrefs_in, mixtures, read

ASCIIDOCTOR = """
    import Asciidoctor from '@asciidoctor/core'
    const asciidoctor = Asciidoctor()
    const convert = text => asciidoctor.convert(text, {attributes: {outfilesuffix: '.adoc'}})
"""


@pytest.mark.parametrize(
    "text",
    [
        "_link:a.html[x]_",
        "un__link:a.html[x]__ed",
        "Term::\n\n  See link:a.html[x].",
        "Term::\n  One\n\n  Other;; See link:a.html[x].",
        "|===\n|One\n\n  |link:a.html[x]\n|===",
        "|===\na|One\n\n  link:no[]\n  |link:a.html[x]\n|===",
        "|===\na|[source]\nlink:no[]\n|link:a.html[x]\n|===",
        "|===\n|[source]\nlink:a.html[x]\n|===",
        '++++\n<a href="a.html">x</a>\n++++',
        '[pass]\n<a href="a.html">x</a>',
        'See +++<a href="a.html">+++x+++</a>+++.',
        "See link:$$a.html$$[x].",
        'See pass:[<a\nhref="a.html">x</a>].',
    ],
)
def test_is_a_link(text):
    (link,) = read(Media.ASCIIDOC, text).links()
    assert link.href == text[slice(*link.address)] == "a.html"


@pytest.mark.parametrize(
    "text",
    [
        "  link:a.html[x]",
        "Term:: Text\n\n  link:a.html[x]",
        "|===\n|One\n|===\n\n  |link:a.html[x]",
        '[cols="1a"]\n|===\n|One\n\n  link:a.html[x]\n|===',
        '[cols="1a"]\n|===\n|[source]\nlink:a.html[x]\n|===',
        '++<a href="a.html">++ pass:c[<a href="a.html">] \\pass:[<a href="a.html">]',
        '----\n+++<a href="a.html">+++\n----',
        ':unused: pass:[<a href="a.html">]',
    ],
)
def test_is_no_link(text):
    assert hrefs(read(Media.ASCIIDOC, text)) == set()


@pytest.mark.parametrize(
    "text",
    [
        "image::a.png[Alt,link=a.html]",
        'image:a.png["A, link=no", link="a.html", width=3]',
        "[link=a.html]\n.Title\nimage::a.png[]",
        "link:a.html[image:a.png[]]",
    ],
)
def test_an_image_may_be_a_link(text):
    links = read(Media.ASCIIDOC, f":imagesdir: art\n\n{text}").links()
    assert sorted(link.href for link in links) == ["a.html", "art/a.png"]


def test_references_to_many_headings_take_linear_time():
    def seconds(sections):
        text = "".join(f"== Part {n}\n\n<<_part_{n}>>\n\n" for n in range(sections))
        start = time.process_time()
        assert len(read(Media.ASCIIDOC, text).links()) == sections
        return time.process_time() - start

    assert seconds(6000) < 30 * seconds(500)


def test_asciidoc_has_the_links_that_asciidoctor_finds():
    blocks = ["A %", "* A %", ". A %", "NOTE: A %", "  A %", "----\n%\n----", "// %", "== A\n  A %"]
    blocks += ["Term:: A %", "Term::\n  A %", "Term::\n\n  A %\n\n  A %", "Term;;\n\n  A %"]
    blocks += ["|===\n|A % |b\n\n  |A % |A %\n|===", "|===\n|a\n\n  A %\n|===", "====\nA %\n===="]
    blocks += ["|===\n|a\na|A %\n\n  A %\n\n  |A %\n|===", "* A\n+\n  A %", "[source]\nA %"]
    blocks += ["image::@.png[A,link=@.html]", '[link="http://a.test/@"]\nimage::@.png[]']
    blocks += ['++++\n<a href="@.html">link:@[]</a>\n++++', '[pass]\n<img src="@.png"> link:@[]']
    inlines = ["link:@.html[a]", "_link:@.html[a]_", "__xref:@.adoc[a]__", "*http://a.test/@[a]*"]
    inlines += ["_image:@.png[]_", "image:@.png[a,link=http://a.test/@]", "_http://a.test/@_"]
    inlines += ['+++<a href="@.html">a</a>+++', 'pass:[<img src="@.png">]', '++<img src="@">++']
    inlines += ["+link:@[]+", "\\link:@[]", "<<@.adoc#,a>>", "http://a.test/@[image:@.png[]]", "b"]
    texts = ["\n\n".join(each) for each in mixtures(blocks, inlines, 200)]
    pages = through_node("@asciidoctor/core", ASCIIDOCTOR, texts)
    for text, html in zip(texts, pages, strict=True):
        assert hrefs(read(Media.ASCIIDOC, text)) == hrefs_in(html), text
