"""Generated rules, as we obey them and as each host's own code does."""

import json
import os
import random
from itertools import product
from pathlib import Path
from urllib.parse import urljoin

from crawler import Config, Finding, Reason, Report, Verdict, audit, format_report
from crawler.core.jobs import Job, Need
from crawler.files.folder import Folder
from crawler.files.static_hosts.hosting import Hosting, hosting_of
from crawler.files.tree import FileTree
from tests.files.installed import through_node
from tests.sites import broken, links

NAMES = ("a", "b", "c.html")
PATHS = [
    "/" + "/".join(names) + end
    for depth in (1, 2, 3)
    for names in product(NAMES, repeat=depth)
    for end in ("", "/")
]
SITE = Config(base_url="https://lamps.test/", external=False)
ELSEWHERE = "https://elsewhere.test"  # where the rules lead, so that no second rule applies

CLOUDFLARE = """
    import {unstable_generateASSETSBinding as hostOf} from 'wrangler'
    const log = new Proxy({}, {get: () => () => {}})
    async function convert([directory, paths]) {
        const host = await hostOf({log, directory})
        const requests = paths.map(path => new Request(`https://lamps.test${path}`))
        const answers = await Promise.all(requests.map(host))
        return answers.map(answer => [answer.status, answer.headers.get('location')])
    }
"""
NETLIFY = """
    import redirector from 'netlify-redirector'
    async function convert([text, paths]) {
        const rules = await redirector.parsePlain(text, {})
        const request = {scheme: 'https', host: 'lamps.test', query: '', headers: {}}
        const rest = {cookieValues: {}, getHeader: () => '', getCookie: () => ''}
        const found = paths.map(path => rules.match({...request, ...rest, path}))
        return found.map(rule => rule ? [rule.status, rule.to] : [404, null])
    }
"""
VERCEL = r"""
    import utils from '@vercel/routing-utils'
    function convert([settings, paths]) {
        const {routes, error} = utils.getTransformedRoutes(settings)
        if (error) throw error
        return paths.map(path => {
            const route = routes.find(route => new RegExp(route.src).test(path))
            if (!route) return [404, null]
            const groups = path.match(new RegExp(route.src))
            const to = route.headers.Location.replace(/\$(\d)/g, (_, n) => groups[n] ?? '')
            return [route.status, to]
        })
    }
"""


def source_and_target(rng, number, middles, ends):
    """Each of `middles` and `ends` is a piece of the source, and how the target names its value."""
    pieces = [rng.choice(middles[depth]) for depth in range(rng.randint(1, 2))] + [rng.choice(ends)]
    source, values = ("".join(texts) for texts in zip(*pieces, strict=True))
    return source, f"{ELSEWHERE}/{number}{values}"


def redirects_file(seed, statuses):
    rng = random.Random(seed)
    middles = [[("/a", ""), ("/b", ""), ("/c.html", ""), (f"/:{n}", f"/:{n}")] for n in "xy"]
    ends = [("", ""), ("", ""), ("/", ""), ("/*", "/:splat"), ("/*.html", ""), ("/:z.html", "")]
    ends += [("/a*", "/a:splat")]
    rules = (source_and_target(rng, number, middles, ends) for number in range(6))
    return "".join(f"{source} {target} {rng.choice(statuses)}\n" for source, target in rules)


def our_answers(name):
    """Each path's status, and where it is redirected."""
    tree = FileTree(Path(name))
    folder = Folder(tree, "https://lamps.test/", host=Hosting(hosting_of(tree).rules))
    jobs = (Job(f"https://lamps.test{path}", Need.STATUS) for path in PATHS)
    results = (folder.fetch(job, pdf=False).result for job in jobs)
    return [[result.status, getattr(result, "location", None)] for result in results]


def absolute(answers):
    return [[status, to and urljoin("https://lamps.test/", to)] for status, to in answers]


def on_cloudflare(files, name, redirects, pages=None, paths=PATHS):
    contents = {"index.html": links(*paths), "404.html": "Sorry", "_redirects": redirects}
    files({"wrangler.toml": 'pages_build_output_dir = "dist"'}, folder=name)
    return files(contents | (pages or {}), folder=f"{name}/dist")


def test_cloudflare(files):
    statuses = ("", "301", "307", "404", "301!", "301 Country=fi", "200")
    texts = [redirects_file(seed, statuses) for seed in range(25)]
    plain = [f"/old/{n} {ELSEWHERE}/" for n in range(2000)]
    texts += [
        "\n".join([*plain[:1999], f"/a {ELSEWHERE}/", f"/b {ELSEWHERE}/", f"/a/* {ELSEWHERE}/"]),
        "\n".join(["/z/* /", *plain[:98], f"/a {ELSEWHERE}/", f"/b {ELSEWHERE}/"]),
        f"a {ELSEWHERE}/ # a note\n/b http://elsewhere.test/\n/a/* /index.html\n/b/ /b/index",
        f"https://lamps.test/a {ELSEWHERE}/\n/b?x=1 {ELSEWHERE}/\n/a/*.html {ELSEWHERE}/:splat",
    ]
    folders = [on_cloudflare(files, f"site{n}", text) for n, text in enumerate(texts)]
    jobs = [(os.path.abspath(folder), PATHS) for folder in folders]
    for text, folder, real in zip(
        texts, folders, through_node("wrangler", CLOUDFLARE, jobs), strict=True
    ):
        assert our_answers(folder) == absolute(real), text[-300:]


async def test_the_spellings_of_a_file_on_cloudflare(files):
    pages = {"a.html": "A", "b/index.html": "B", "b/a.html": "BA", "b/c.html": "BC"}
    paths = [*PATHS, "/b/index", "/b/index.html", "/a.html", "/a/index", "/a/index.html"]
    paths += ["/b.html", "/c.html", "/_redirects"]
    folder = on_cloudflare(files, "site", "", pages, paths)
    (real,) = through_node("wrangler", CLOUDFLARE, [(os.path.abspath(folder), paths)])
    dead = {path for path, (status, _) in zip(paths, real, strict=True) if status >= 400}
    assert broken(await audit(folder, SITE)) == dead


def test_cloudflare_obeys_our_map(files):
    olds = ["/it's", "/a(b)!", "/caf%C3%A9", "/a,b$c", "/a%20b", "/c%2B%2B", "/dir/", "/x:1"]
    moves = (
        Finding(
            url=f"https://lamps.test{old}",
            verdict=Verdict.BROKEN,
            reason=Reason.VANISHED,
            message="",
            suggestion="/new",
        )
        for old in olds
    )
    text = format_report(Report(start=("https://lamps.test/",), findings=tuple(moves)), "redirects")
    folder = on_cloudflare(files, "site", text)
    (real,) = through_node("wrangler", CLOUDFLARE, [(os.path.abspath(folder), olds)])
    assert real == [[301, "/new"]] * len(olds)
    assert "Cloudflare" not in text


def test_netlify(files):
    texts = [redirects_file(seed, ("", "302", "301!")) for seed in range(25)]
    answers = through_node("netlify-redirector", NETLIFY, [(text, PATHS) for text in texts])
    for number, (text, real) in enumerate(zip(texts, answers, strict=True)):
        folder = files({"index.html": links(*PATHS), "_redirects": text}, folder=f"site{number}")
        assert our_answers(folder) == real, text


def vercel_settings(seed):
    rng = random.Random(seed)
    middles = [
        [("/a", ""), ("/b", ""), (f"/:{n}", f"/:{n}"), (f"/:{n}(a|b)", f"/:{n}")] for n in "xy"
    ]
    ends = [("", ""), ("/", ""), ("/(.*)", ""), ("/:z.html", "/:z"), ("/:z((?!a).*)", "/:z")]
    ends += [("/:z(.*)", "/:z(.*)"), ("{/:z}?", ""), ("{/}?", "")]
    ends += [(f"/:z{times}", f"/:z{times}") for times in "*+"] + [("/:z?", ""), ("/:z*/", "")]
    rules = (source_and_target(rng, number, middles, ends) for number in range(5))
    redirects = [{"source": a, "destination": b, "permanent": rng.random() < 0.5} for a, b in rules]
    options = ({}, {}, {"trailingSlash": True}, {"trailingSlash": False}, {"cleanUrls": True})
    return {"redirects": redirects, **rng.choice(options), **rng.choice(options)}


def test_vercel(files):
    all_settings = [vercel_settings(seed) for seed in range(40)]
    jobs = [(settings, PATHS) for settings in all_settings]
    answers = through_node("@vercel/routing-utils", VERCEL, jobs)
    for number, (settings, real) in enumerate(zip(all_settings, answers, strict=True)):
        contents = {"index.html": links(*PATHS), "vercel.json": json.dumps(settings)}
        assert our_answers(files(contents, folder=f"site{number}")) == absolute(real), settings


# A visitor follows redirects, and so does this. It gives the paths at which they find no page.
DEAD_PATHS = """
    async function deadAmong(paths, fetchOne) {
        const dead = []
        for (const path of paths) {
            let url = new URL(path, 'https://lamps.test'), answer
            for (let hops = 0; hops < 12; hops++) {
                answer = await fetchOne(url)
                await answer.arrayBuffer()
                if (!answer.headers.has('location')) break
                url = new URL(answer.headers.get('location'), url)
            }
            if (answer.status !== 200) dead.push(path)
        }
        return dead
    }
"""
WHOLE_SITES = """
    import {Miniflare} from 'miniflare'
    import {unstable_generateASSETSBinding as hostOf} from 'wrangler'
    const log = new Proxy({}, {get: () => () => {}})
    async function convert([directory, html_handling, paths]) {
        if (!html_handling) {
            const host = await hostOf({log, directory})
            return deadAmong(paths, url => host(new Request(url)))
        }
        const assets = {directory, assetConfig: {html_handling}}
        const host = new Miniflare({modules: true, script: 'export default {}', assets, cf: false})
        const dead = await deadAmong(paths, url => host.dispatchFetch(url, {redirect: 'manual'}))
        await host.dispose()
        return dead
    }
"""
SPELLINGS = ["/", "/index.html"] + [
    f"/{name}{end}" for name in "abc" for end in ("", "/", ".html", "/index.html")
]
HTML_HANDLING = (None, "auto-trailing-slash", "force-trailing-slash", "drop-trailing-slash", "none")


async def test_rules_that_lead_to_the_sites_own_files_on_cloudflare(files):
    """Pages has no `html_handling`, and a Worker has one of four."""
    sites = []
    for seed in range(20):
        rng, handling = random.Random(seed), HTML_HANDLING[seed % len(HTML_HANDLING)]
        sources = rng.sample(SPELLINGS, 3)
        rules = "".join(f"{s} {rng.choice(SPELLINGS)} {rng.choice([200, 301])}\n" for s in sources)
        pages = {"a.html": "A", "b/index.html": "B", "index.html": "Home"}
        pages["links.html"] = links(*SPELLINGS)
        folder = on_cloudflare(files, f"site{seed}", rules, pages)
        if handling:
            settings = f'[assets]\ndirectory = "dist"\nhtml_handling = "{handling}"'
            files({"wrangler.toml": settings}, folder=f"site{seed}")
        sites.append((folder, handling, rules))
    jobs = [(os.path.abspath(folder), handling, SPELLINGS) for folder, handling, _ in sites]
    answers = through_node("miniflare", DEAD_PATHS + WHOLE_SITES, jobs)
    for (folder, handling, rules), dead in zip(sites, answers, strict=True):
        assert broken(await audit(folder, SITE)) == set(dead), (handling, rules)
