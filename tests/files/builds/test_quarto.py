from tests.files.builds.projects import PICTURE, html_links, links, page

SETTINGS = """
project: {type: website}
website: {search: false}
format:
  html: {theme: none}
"""
FIRING = """## Größe & heat

## 1. First -- `a...b`

## Twice

## Twice

## Named {#own}

::: {.callout-tip}
## Tip
Text
:::

Noted[^why]

[^why]: Text

{{< include _cones.qmd >}}
"""
INDEX = (
    links("guide/firing.qmd /guide/firing.qmd guide/fired.html guide/firing.html gone.qmd")
    + links("old.html guide/_cones.qmd README.md terms.txt gone.txt guide/")
    + links("größe-heat first-a...b 1-first twice-1", "[LINK](guide/firing.qmd#%s)")
    + links("own named tip fn1 fn2 cones", "[LINK](guide/firing.qmd#%s)")
    + html_links("guide/fired.html guide/firing.qmd")
    + links("kiln.svg /kiln.svg gone.svg", '![](%s){fig-alt="LINK"}')
)
FILES = {
    "_quarto.yml": SETTINGS,
    "README.md": "# Kilns",
    "index.qmd": page(INDEX, title="Kilns"),
    "kiln.svg": PICTURE,
    "terms.txt": "Terms",
    "guide/firing.qmd": page(FIRING, aliases="[/old.html]", **{"output-file": "fired.html"}),
    "guide/_cones.qmd": "## Cones" + links("../index.qmd index.qmd"),
}


async def test_a_website_with_includes_and_aliases(project):
    await project("quarto", FILES).check("render", "_site")
