from tests.files.builds.projects import PICTURE, links

PLAYBOOK = """
site: {title: Kilns}
content:
  sources: [{url: ., branches: HEAD, start_path: docs}]
ui:
  bundle: {url: ./ui}
runtime: {cache_dir: ./.cache}
asciidoc:
  attributes: {idprefix: '', idseparator: '-'}
"""
COMPONENT = "name: kilns\nversion: ~\nasciidoc: {attributes: {main-page: 'guide:firing.adoc'}}"
FIRING = """= Firing
:page-aliases: old.adoc

== Größe & heat

== Twice

== Twice

[#own]
== Named

include::partial$cones.adoc[]
"""
XREF = "xref:%s[LINK]"
INDEX = (
    "= Kilns"
    + links("guide:firing.adoc firing.adoc kilns:guide:firing.adoc kilns::index.adoc", XREF)
    + links("guide:old.adoc guide:gone.adoc {main-page} deep/a.adoc _hidden.adoc", XREF)
    + links("attachment$terms.txt attachment$gone.txt guide:page$firing.adoc", XREF)
    + links("größe-heat twice-2 twice-1 _twice own named cones", "xref:guide:firing.adoc#%s[LINK]")
    + links("guide/firing.html guide/firing.adoc _attachments/terms.txt", "link:%s[LINK]")
    + links("kiln.svg gone.svg guide:shelf.svg shelf.svg", "image::%s[LINK]")
)
FILES = {
    "antora-playbook.yml": PLAYBOOK,
    "ui/layouts/default.hbs": "{{{page.contents}}}",
    "docs/antora.yml": COMPONENT,
    "docs/modules/ROOT/pages/index.adoc": INDEX,
    "docs/modules/ROOT/pages/deep/a.adoc": "= A" + links("./b.adoc b.adoc index.adoc", XREF),
    "docs/modules/ROOT/pages/deep/b.adoc": "= B",
    "docs/modules/ROOT/pages/_hidden.adoc": "= Hidden",
    "docs/modules/ROOT/images/kiln.svg": PICTURE,
    "docs/modules/ROOT/attachments/terms.txt": "Terms",
    "docs/modules/guide/pages/firing.adoc": FIRING,
    "docs/modules/guide/partials/cones.adoc": "== Cones",
    "docs/modules/guide/images/shelf.svg": PICTURE,
}


async def test_a_component_with_modules_and_aliases(project):
    await project("antora", FILES).check("antora-playbook.yml", "build/site")
