from tests.files.builds.projects import PICTURE, html_links, images, links

SETTINGS = """export default {
  base: '/manual/',
  srcDir: 'docs',
  srcExclude: ['parts/**'],
  rewrites: {'packages/:name/intro.md': ':name/index.md'},
  ignoreDeadLinks: true,
}"""
FIRING = """# Firing

## Größe & heat

## 1. First

## `a_b()` -- c

## Twice

## Twice

## Named {#own}

<!--@include: ../parts/cones.md-->
"""
INDEX = (
    links("guide/firing.md guide/firing guide/firing.html /guide/firing /guide/firing.md gone.md")
    + links("guide/ guide/index guide/index.md /gone parts/cones.md")
    + links("/glaze/ glaze/index.md /packages/glaze/intro packages/glaze/intro.md /manual/guide/")
    + links("/terms.txt /public/terms.txt notes.txt")
    + links("große-heat größe--heat _1-first 1-first a-b-c twice-1", "[LINK](guide/firing#%s)")
    + links("own named cones", "[LINK](guide/firing#%s)")
    + html_links("/manual/guide/firing.html /guide/firing.html guide/firing.md")
    + images("./kiln.svg /kiln.svg /logo.svg")
    + links("guide/firing lost", "::: tip\n[LINK](%s)\n:::")
)
FILES = {
    ".vitepress/config.mjs": SETTINGS,
    "docs/index.md": INDEX,
    "docs/kiln.svg": PICTURE,
    "docs/notes.txt": "Notes",
    "docs/public/logo.svg": PICTURE,
    "docs/public/terms.txt": "Terms",
    "docs/guide/index.md": "# Guide",
    "docs/guide/firing.md": FIRING,
    "docs/parts/cones.md": "## Cones",
    "docs/packages/glaze/intro.md": "# Glaze" + links("../guide/firing ../guide/firing.md ../gone"),
}


async def test_a_site_with_rewrites_and_includes(project):
    await project("vitepress", FILES).check("build", ".vitepress/dist", base="/manual/")
