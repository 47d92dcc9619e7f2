from tests.files.builds.projects import NOTE, PICTURE, images, links, page

SETTINGS = """
baseURL = "https://kilns.test/"
refLinksErrorLevel = "WARNING"
refLinksNotFoundURL = "/rejected/"
[permalinks]
posts = "/:year/:month/:slug/"
[uglyURLs]
news = true
[module]
mounts = [
  {source = "content", target = "content"},
  {source = "manual", target = "content/manual"},
  {source = "static", target = "static"},
]
"""
LINKS = (
    links("/2024/05/first-firing/ /posts/log/ /guide/gas-kilns/ /guide/Gas-Kilns/ /guide/ /posts/")
    + links("/guide/slip/ /guide/clay/ /own/ /guide/moved/ /old/ /manual/cones/")
    + links("/guide/draft/ /guide/bundle/notes/ /news/sale.html /guide/slip.html")
    + links("../gas-kilns/ gas-kilns/ clay.md /guide/index.xml /guide/bundle/")
    + links("größe--heat twice-1 twice-2 own named a----b", "[LINK](/guide/slip/#%s)")
    + links("fn:1 fnref:1 fn:why fn-why", "[LINK](/guide/slip/#%s)")
    + links("clay.md clay /guide/clay.md cones.md bundle gone.md", '[LINK]({{< ref "%s" >}})')
    + links("../posts/log.md clay.md#own clay.md#gone slip", '[LINK]({{< relref "%s" >}})')
    + images("/kiln.svg /static/kiln.svg /guide/bundle/shelf.svg shelf.svg")
)
HEADINGS = "## Größe & heat\n## Twice\n## Twice\n## Named {#own}\n## A -- B"
FILES = {
    "config.toml": SETTINGS,
    "layouts/_default/single.html": "<main>{{ .Content }}</main>",
    "layouts/_default/list.html": "<main>{{ .Content }}</main>",
    "static/kiln.svg": PICTURE,
    "manual/cones.md": page(title="Cones"),
    "content/posts/log.md": page(title="First Firing", date="2024-05-06"),
    "content/news/sale.md": page(title="Sale"),
    "content/guide/_index.md": page(title="Guide"),
    "content/guide/Gas Kilns.md": page(title="Gas"),
    "content/guide/clay.md": page(HEADINGS + NOTE, slug="slip"),
    "content/guide/moved.md": page(url="/own/", aliases="[/old/]"),
    "content/guide/bundle/index.md": page(images("shelf.svg ../shelf.svg"), title="Bundle"),
    "content/guide/draft.md": page(title="Draft", draft="true"),
    "content/guide/bundle/notes.md": page(title="Notes"),
    "content/guide/bundle/shelf.svg": PICTURE,
    "content/guide/links.md": page(LINKS, title="Links"),
}


async def test_a_site_with_mounts_bundles_and_permalinks(project):
    await project("hugo", FILES).check("", "public")
