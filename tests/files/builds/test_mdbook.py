from tests.files.builds.projects import PICTURE, html_links, images, links

SETTINGS = """
[book]
title = "Kilns"
[output.html]
site-url = "/manual/"
[output.html.redirect]
"/old.html" = "guide/firing.html"
"""
SUMMARY = "- [Start](start.md)\n- [Guide](guide/README.md)\n  - [Firing](guide/firing.md)"
FIRING = """# Firing

## Größe & Ärger

## The `--all` flag

## A -- B

## Twice

## Twice

## Named {#own}

Slip clay
: Wet

Noted[^why]

[^why]: Text

{{#include ../parts/cones.md}}
"""
START = (
    links(
        "guide/firing.md guide/firing.html guide/README.md guide/index.md guide/ guide/index.html"
    )
    + links("unlisted.md gone.md old.html old.md print.html SUMMARY.md index.html")
    + links("/manual/start.html /start.html /manual/gone.html")
    + links("größe--ärger the---all-flag the-all-flag a--b twice-1", "[LINK](guide/firing.md#%s)")
    + links("own named slip-clay footnote-why fn-why cones", "[LINK](guide/firing.md#%s)")
    + html_links("guide/firing.md guide/gone.md")
    + images("kiln.svg gone.svg")
)
FILES = {
    "book.toml": SETTINGS,
    "src/SUMMARY.md": SUMMARY,
    "src/start.md": "# Start" + START,
    "src/unlisted.md": "# Unlisted",
    "src/kiln.svg": PICTURE,
    "src/guide/README.md": "# Guide",
    "src/guide/firing.md": FIRING,
    "src/parts/cones.md": "## Cones" + links("firing.md"),
}


async def test_a_book_with_includes_and_redirects(project):
    await project("mdbook", FILES).check("build", "book", base="/manual/")
