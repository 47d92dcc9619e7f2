from tests.files.builds.projects import PICTURE, images, links, page

SETTINGS = """import starlight from '@astrojs/starlight'

export default {
  base: '/manual',
  cacheDir: '.cache',
  vite: {cacheDir: '.cache/vite'},
  redirects: {'/old': '/manual/guide/firing/'},
  integrations: [starlight({
    title: 'Kilns',
    pagefind: false,
    locales: {root: {label: 'English', lang: 'en'}, de: {label: 'Deutsch'}},
  })],
}"""
COLLECTIONS = """import {defineCollection} from 'astro:content'
import {docsLoader} from '@astrojs/starlight/loaders'
import {docsSchema} from '@astrojs/starlight/schema'

export const collections = {docs: defineCollection({loader: docsLoader(), schema: docsSchema()})}
"""
FIRING = """## Größe & heat

## The `--all` flag

## A -- B

## Twice

## Twice

## Named {#own}

## Done ✔

Noted[^Why]

[^Why]: Text
"""
LINKS = (
    links("../guide/firing/ guide/firing/ ./guide/firing.md /guide/firing/")
    + links("guide/firing guide/gas-kilns/ guide/Gas%20Kilns/ guide/ own/", "[LINK](/manual/%s)")
    + links("moved/ draft/ _part/ old/ about/ terms.txt public/terms.txt", "[LINK](/manual/%s)")
    + links("de/ofen/ ofen/ de/guide/firing/ de/gone/", "[LINK](/manual/%s)")
    + links("größe--heat the---all-flag a--b twice-1 twice-2 own", "[LINK](../guide/firing/#%s)")
    + links("named-own done _top user-content-fn-why fn1", "[LINK](../guide/firing/#%s)")
    + images("../../assets/kiln.svg /manual/logo.svg /logo.svg")
)
FILES = {
    "package.json": '{"type": "module", "dependencies": {"astro": "^5"}}',
    "astro.config.mjs": SETTINGS,
    "public/logo.svg": PICTURE,
    "public/terms.txt": "Terms",
    "src/assets/kiln.svg": PICTURE,
    "src/content.config.ts": COLLECTIONS,
    "src/pages/about.astro": "<h1>About</h1>",
    "src/content/docs/links.md": page(LINKS, title="Links"),
    "src/content/docs/de/links.md": page(title="Verweise"),
    "src/content/docs/de/ofen.md": page(title="Ofen"),
    "src/content/docs/moved.md": page(title="Moved", slug="own"),
    "src/content/docs/draft.md": page(title="Draft", draft="true"),
    "src/content/docs/_part.md": page(title="Part"),
    "src/content/docs/guide/index.md": page(title="Guide"),
    "src/content/docs/guide/Gas Kilns.md": page(title="Gas"),
    "src/content/docs/guide/firing.md": page(FIRING, title="Firing"),
}


async def test_a_site_with_locales_drafts_and_redirects(project):
    await project("astro", FILES).check("build", "dist", base="/manual/")
