"""Built folders, with the files by which their hosts redirect."""

import json

import pytest

from crawler import Config, audit
from tests.sites import broken, links

SITE = {"site/index.html": links("/old/rye", "/old/gone"), "site/new/rye/index.html": "Rye"}
NETLIFY = '[build]\npublish = "{}"\n[[redirects]]\nfrom = "/old/*"\nto = "/new/:splat/"\n'


def vercel(source, destination, kind="redirects", **more):
    return {
        "vercel.json": json.dumps({kind: [{"source": source, "destination": destination}]} | more)
    }


def routes(*entries):
    return {"vercel.json": json.dumps({"routes": entries})}


@pytest.mark.parametrize(
    "settings",
    [
        {"netlify.toml": NETLIFY.format("site/")},
        vercel("/old/:name", "/new/:name/"),
        vercel("/old/:path*", "/new/:path*/", outputDirectory="site"),
        vercel("/old/(.*)", "/new/$1/", "rewrites"),
        vercel("/old/:name([a-z]{3,4})", "/new/:name/"),
        vercel("/old{/:name}?{/}?", "/new/:name/"),
        routes({"handle": "filesystem"}, {"src": "^/old/([^/]+)$", "dest": "new/$1/"}),
        routes({"src": "/old/(?<name>.*)", "status": 301, "headers": {"Location": "/new/$name/"}}),
    ],
)
async def test_a_hosts_settings_are_obeyed(files, settings):
    files(SITE | settings, folder=".")
    assert broken(await audit("site")) == {"/old/gone"}


@pytest.mark.parametrize(
    "settings",
    [
        {"netlify.toml": NETLIFY.format("another")},
        vercel("/old/:name", "/new/:name/", outputDirectory="another"),
        vercel("/((?!api/).*)", "/index.html", "rewrites"),
    ],
)
async def test_another_folders_rules_and_a_catch_all_make_nothing_work(files, settings):
    files(SITE | settings, folder=".")
    assert broken(await audit("site")) == {"/old/rye", "/old/gone"}


@pytest.mark.parametrize(
    "settings",
    [
        {"netlify.toml": "[[redirects]\n"},
        {"netlify.toml": "[[redirects]]\nfrom = 1\n"},
        {"vercel.json": "[]"},
        vercel("/old/(.*(?<!a))b", "/"),
        vercel("/old{-:name}?", "/"),
        {"site/.htaccess": "Redirect 301 /old /new"},
        {"firebase.json": '{"hosting": {"redirects": []}}'},
    ],
)
async def test_rules_that_are_not_obeyed_get_a_note(files, settings):
    files(SITE | settings, folder=".")
    (note,) = (await audit("site")).notes
    assert next(iter(settings)) in note


async def test_on_cloudflare_a_rule_wins_over_a_file(files):
    files({"index.html": links("a/"), "a/index.html": "A", "_redirects": "/a/ /gone 301"})
    assert not broken(await audit("site"))
    files({"wrangler.jsonc": '// Ours\n{"pages_build_output_dir": "./site"}'}, folder=".")
    assert broken(await audit("site")) == {"/a/"}


async def test_what_cloudflare_does_not_publish(files):
    hrefs = links("_redirects", "app.js", "app.js.map", "drafts/a.html", "shop.html")
    site = {"index.html": hrefs, "_redirects": "/a /", ".assetsignore": "*.map\ndrafts"}
    files(site | {"app.js": "", "app.js.map": "", "drafts/a.html": "A", "drafts/b.html": "B"})
    files({"shop/index.html": "Shop"})
    files({"wrangler.toml": '[assets]\ndirectory = "site"'}, folder=".")
    assert broken(await audit("site")) == {"/_redirects", "/app.js.map", "/drafts/a.html"}


async def test_a_rule_may_name_the_host_on_both_sides(files):
    rules = (
        "https://www.lamps.test/* https://lamps.test/:splat 301!\n"
        "https://lamps.test/old https://lamps.test/new/ 301"
    )
    folder = files({"index.html": links("/old"), "new/index.html": "New", "_redirects": rules})
    assert not broken(await audit(folder, Config(base_url="https://lamps.test/")))


async def test_cname_gives_the_host_and_the_hosts_own_paths_are_only_counted(files):
    page = links("https://lamps.test/gone", "/.netlify/functions/order", "/about")
    report = await audit(files({"index.html": page, "about.html": "Us", "CNAME": "lamps.test\r\n"}))
    assert (report.site, broken(report)) == ("https://lamps.test", {"/gone"})
    assert report.not_checked == {"host": 1}


async def test_a_rewrite_to_a_missing_file_is_not_found(files):
    pages = {"site/index.html": links("/a", "/b"), "site/a.html": "A"}
    files(pages | vercel("/:path*", "/:path*.html", "rewrites"), folder=".")
    assert [(f.url, f.reason) for f in (await audit("site")).broken] == [("/b", "not-found")]


async def test_a_rule_may_lead_to_a_page_without_its_extension(files):
    pages = {"index.html": links("/old", "/news/rye/"), "news/rye.html": "Rye"}
    assert not broken(await audit(files(pages | {"_redirects": "/old /news/rye 301"})))


async def test_the_rules_that_cloudflare_ignores_get_one_note(files):
    files({"index.html": "Home", "_redirects": "/a / 301!\n/b /\n/* /404.html 404"})
    files({"wrangler.toml": 'pages_build_output_dir = "site"'}, folder=".")
    (note,) = (await audit("site")).notes
    assert "Cloudflare ignores 2 of its rules, the first on line 1" in note


@pytest.mark.parametrize(
    "settings",
    [
        {"vercel.json": '{"cleanUrls": false}'},
        {"wrangler.toml": '[assets]\ndirectory = "./site"\nhtml_handling = "none"'},
    ],
)
async def test_a_host_that_says_so_has_no_clean_urls_whatever_the_links_do(files, settings):
    files({"index.html": links("/a", "/b", "/c"), "a.html": "A", "b.html": "B", "c.html": "C"})
    files(settings, folder=".")
    assert broken(await audit("site")) == {"/a", "/b", "/c"}


async def test_cloudflare_takes_html_off_an_address_before_a_rule_sees_it_again(files):
    rules = "/privacy /privacy.html 200\n/terms /terms.html 301\n/old /gone 301\n/a /shop.html 301"
    pages = {f"{name}.html": name for name in ("privacy", "terms", "old", "shop")}
    hrefs = links("/privacy", "/terms", "/old.html", "/a")
    files(pages | {"index.html": hrefs, "_redirects": rules})
    files({"wrangler.toml": '[assets]\ndirectory = "site"'}, folder=".")
    assert broken(await audit("site")) >= {"/privacy", "/terms", "/old.html"}
    assert "/a" not in broken(await audit("site"))


WORKER = 'main = "worker.js"\n[assets]\ndirectory = "site"\n'
ONLY_SOME = 'not_found_handling = "404-page"\nrun_worker_first = ["/api/*", "!/api/b"]'


@pytest.mark.parametrize(
    ("project", "dead"),
    [
        ({"wrangler.toml": WORKER}, {"/gone.png"}),
        ({"wrangler.toml": WORKER + ONLY_SOME}, {"/api/b", "/gone", "/gone.png"}),
        ({"functions/api/[name].js": "export function onRequest() {}"}, {"/gone", "/gone.png"}),
        ({"functions/api/a.js": "// a helper"}, {"/api/a", "/api/b", "/gone", "/gone.png"}),
        ({"vercel.json": "{}", "api/a.js": ""}, {"/api/b", "/gone", "/gone.png"}),
    ],
)
async def test_the_hosts_functions_may_answer_where_there_is_no_file(files, project, dead):
    files({"index.html": links("/api/a", "/api/b", "/gone", "/gone.png")})
    files(project, folder=".")
    report = await audit("site")
    assert broken(report) == dead and report.complete


@pytest.mark.parametrize(
    "settings",
    [
        {"wrangler.toml": '# main = "old.js"\n[assets]\ndirectory = "site"\n[vars]\nmain = "x"'},
        {"wrangler.jsonc": '{/* "main": "old.js", */ "assets": {"directory": "site",},}'},
        {"wrangler.json": '{"env": {"live": {"assets": {"directory": "site"}}}}'},
    ],
)
async def test_only_cloudflares_real_settings_count(files, settings):
    files({"index.html": links("/a/", "/gone"), "a/index.html": "A", "_redirects": "/a/ /gone"})
    files(settings, folder=".")
    assert broken(await audit("site")) == {"/a/", "/gone"}


async def test_cloudflares_settings_may_be_damaged(files):
    files({"site/index.html": "Home", "wrangler.toml": '[assets\ndirectory = "site"'}, folder=".")
    (note,) = (await audit("site")).notes
    assert "wrangler.toml could not be read" in note


async def test_netlify_ignores_letter_case_and_keeps_its_own_files_back(files):
    hrefs = links("/About#us", "/About#them", "/shop/RYE.png", "/SHOP/", "/Gone", "/_headers")
    pages = {"index.html": hrefs, "about.html": "<h1 id=us>Us</h1>", "Shop/index.html": "Shop"}
    files(pages | {"Shop/rye.png": "", "_headers": ""})
    assert "/SHOP/" in broken(await audit("site"))
    files({"netlify.toml": '[build]\npublish = "site"'}, folder=".")
    assert broken(await audit("site")) == {"/About#them", "/Gone", "/_headers"}


async def test_sources_that_cloudflare_does_not_publish_are_no_findings(repository):
    settings = {"wrangler.toml": '[assets]\ndirectory = "."', ".assetsignore": "*.md"}
    repository(settings | {"index.html": "Home", "README.md": "# Lamps"})
    report = await audit(".")
    assert not report.findings and report.not_checked == {"skipped-files": 1}


async def test_with_clean_urls_vercel_has_no_html_file_to_rewrite_to(files):
    pages = {"site/index.html": links("/us"), "site/about.html": "About"}
    files(pages | vercel("/us", "/about", "rewrites", cleanUrls=True), folder=".")
    assert not broken(await audit("site"))
    files(vercel("/us", "/about.html", "rewrites", cleanUrls=True), folder=".")
    assert broken(await audit("site")) == {"/us"}


async def test_cloudflare_may_add_a_slash_where_it_takes_html_off(files):
    files({"index.html": links("/a"), "a.html": "A", "_redirects": "/a /a.html 301"})
    settings = '[assets]\ndirectory = "site"\nhtml_handling = "force-trailing-slash"'
    files({"wrangler.toml": settings}, folder=".")
    assert not broken(await audit("site"))


async def test_cloudflare_applies_no_rule_to_what_it_has_rewritten(files):
    hrefs = links("/old", "/old.html", "/again", "/new.html")
    files({"index.html": hrefs, "new.html": "New", "_redirects": "/old /new 301\n/again /old 200"})
    files({"wrangler.toml": '[assets]\ndirectory = "site"'}, folder=".")
    assert broken(await audit("site")) == {"/old.html", "/again"}


async def test_vercel_adds_no_slash_to_a_name_with_a_dot(files):
    settings = {"vercel.json": '{"cleanUrls": true, "trailingSlash": true}'}
    pages = {"site/index.html": links("/v1.2", "/v1.2/", "/v1.2.html"), "site/v1.2.html": "News"}
    files(pages | settings, folder=".")
    assert not broken(await audit("site"))


async def test_a_netlify_function_may_name_its_own_paths(files):
    function = 'export const config = {path: ["/hello", "/shop/:item"]}'
    project = {"netlify.toml": '[build]\npublish = "site"', "netlify/functions/a.mjs": function}
    files(project | {"site/index.html": links("/hello", "/shop/rye", "/gone")}, folder=".")
    assert broken(await audit("site")) == {"/gone"}


async def test_cloudflare_pages_has_its_own_list_of_what_it_leaves_out(files):
    site = {"index.html": links("notes.txt", "node_modules/a.js"), ".assetsignore": "*.txt"}
    files(site | {"notes.txt": "", "node_modules/a.js": ""})
    files({"wrangler.toml": 'pages_build_output_dir = "site"'}, folder=".")
    assert broken(await audit("site")) == {"/node_modules/a.js"}


async def test_a_root_from_which_the_host_builds_another_folder_is_not_the_site(repository, git):
    repository({"index.html": "<img src=/logo.png>", "logo.png": "PNG", "brand/a.txt": ""})
    git("mv", "logo.png", "brand/logo.png")
    assert broken(await audit(".")) == {"/logo.png"}
    repository({"wrangler.toml": 'pages_build_output_dir = ".deploy"'})
    assert [finding.reason for finding in (await audit(".")).findings] == ["needs-build"]


@pytest.mark.parametrize(
    "settings",
    [
        {
            "netlify.toml": '[build]\npublish = "site"',
            "site/_redirects": "/old /new.html\n/b /gone",
        },
        vercel("/old", "/new.html", outputDirectory="site"),
    ],
)
async def test_an_audit_of_the_repository_obeys_the_rules_for_its_site(repository, settings):
    site = {"README.md": "# Lamps", "site/index.html": links("/old", "/b"), "site/new.html": "New"}
    repository(site | settings)
    assert broken(await audit(".")) == {"/site/b"}


async def test_vercel_does_not_publish_what_it_is_told_to_ignore(files):
    pages = {"index.html": links("a.html", "drafts/b.html"), "a.html": "A", "drafts/b.html": "B"}
    files({**pages, ".vercelignore": "# not yet\ndrafts\n"})
    assert broken(await audit("site")) == {"/drafts/b.html"}


async def test_cloudflares_rules_hold_in_an_audit_of_the_whole_repository(repository):
    site = {"site/index.html": links("/old", "/dropped"), "site/new.html": "New"}
    site["site/_redirects"] = "/old /new\n/dropped /new 301!\n"
    repository({**site, "README.md": "# Kiln", "wrangler.toml": '[assets]\ndirectory = "site"'})
    assert broken(await audit(".")) == {"/site/dropped"}


@pytest.mark.parametrize("folder", ["site", "."])
async def test_relative_links_start_from_where_the_host_serves_a_page(files, git, folder):
    pages = {"index.html": links("/r"), "r/index.html": links("a.html"), "r/a.html": "A"}
    files({**pages, "vercel.json": '{"trailingSlash": false}'}, folder=folder)
    git("init", "-q")
    assert broken(await audit(folder)) == {"/a.html"}


async def test_a_redirect_to_a_folders_index_is_no_loop(files):
    settings = vercel("/r", "/r/index.html", trailingSlash=False)
    files({"index.html": links("/r", "/r/", "/r/index.html"), "r/index.html": "R", **settings})
    assert not broken(await audit("site"))


async def test_a_worker_that_runs_first_may_answer_any_path(files, git):
    settings = 'main = "w.js"\n[assets]\ndirectory = "."\nrun_worker_first = true'
    site = {"index.html": links("/badge.svg", "/mcp"), "mcp/a.js": "", "wrangler.toml": settings}
    files(site, folder=".")
    git("init", "-q")
    assert [finding.verdict for finding in (await audit(".")).findings] == ["unverified"] * 2


async def test_a_file_that_is_not_published_is_never_suggested(files):
    files({"index.html": links("/admin"), "admin/index.html": "A", ".vercelignore": "admin/"})
    (finding,) = (await audit("site")).broken
    assert finding.suggestion is None and finding.sources[0].replacement is None


async def test_on_cloudflare_a_rule_that_leads_to_its_own_path_is_a_loop(files):
    files({"index.html": links("a.html"), "a.html": "A", "_redirects": "/a.html /a.html 301"})
    files({"wrangler.toml": 'pages_build_output_dir = "site"'}, folder=".")
    assert [finding.reason for finding in (await audit("site")).broken] == ["redirect-loop"]


async def test_a_root_that_its_host_publishes_is_the_root_of_its_subfolders_links(repository):
    settings = vercel("/contact", "/shop/contact.html", "rewrites", trailingSlash=False)
    pages = {"shop/index.html": links("/contact", "/gone"), "shop/contact.html": "Write to us"}
    repository(settings | pages)
    assert broken(await audit(".")) == {"/gone"}


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("/old new", "'new' begins with neither a slash nor http"),
        ("\u200b/old /new", "'\\u200b/old' begins with neither a slash nor http"),
        ("/old", "it has no target"),
        ("/old /new moved", "'moved' is no status"),
    ],
)
async def test_the_note_on_a_rule_says_what_is_wrong_with_it(files, rule, reason):
    files({"index.html": "Home", "_redirects": rule})
    (note,) = (await audit("site")).notes
    assert note.endswith(f"line 1: this rule is not obeyed, since {reason}")


async def test_a_generators_address_may_be_the_one_at_which_the_root_is_published(repository):
    settings = {"_config.yml": "url: https://pottery.org", "CNAME": "pottery.org"}
    repository(settings | {"index.html": links("a.html", "b/", "gone.html"), "a.html": "A"})
    repository({"b/index.html": "B"})
    assert [f.url for f in (await audit(".")).broken] == ["https://pottery.org/gone.html"]


async def test_a_function_wins_over_a_rewrite_as_a_file_does(files):
    settings = vercel("/(.*)", "/public/$1", "rewrites") | {"api/[slug].js": ""}
    files(settings | {"site/index.html": links("/api/rye")}, folder=".")
    (finding,) = (await audit("site")).findings
    assert finding.verdict == "unverified"


async def test_a_published_folder_is_served_as_by_its_host_in_an_audit_of_the_repository(
    repository,
):
    pages = {
        "site/index.html": links("/rye", "/Rye/", "/rye#crust", "/rye#crumb", "/gone"),
        "site/rye.html": "<h2 id=crust>Crust</h2>",
        "site/parts/menu.html": links("/rye", "/contact/"),
    }
    repository(pages | {"netlify.toml": NETLIFY.format("site"), "README.md": "# Bakery"})
    repository({f"notes/{number}.md": "A note" for number in range(4)})
    assert broken(await audit(".")) == {"/site/rye#crumb", "/site/gone", "/site/contact/"}


NOTES = {f"notes/{number}.md": "A note" for number in range(9)}


async def test_a_route_for_one_path_wins_over_a_file(repository):
    pages = {"index.html": "<p id=app>", "landing.html": "<p id=welcome>"}
    pages["about.html"] = links("/#welcome", "/#app", "/index.html#app")
    repository(pages | routes({"src": "/", "dest": "/landing.html"}))
    assert broken(await audit(".")) == {"/#app"}


async def test_the_hosts_own_paths_are_only_counted_in_a_published_folder_too(repository):
    site = {"site/index.html": links("/.netlify/functions/gallery", "/api/gallery")}
    site["site/_redirects"] = "/api/* /.netlify/functions/:splat 200"
    repository(site | NOTES | {"netlify.toml": NETLIFY.format("site")})
    assert not (await audit(".")).findings


@pytest.mark.parametrize("settings", [{}, {"site/vercel.json": '{"cleanUrls": true}'}])
async def test_a_site_in_a_repository_with_clean_urls_has_lost_a_page(repository, git, settings):
    names = ["rye", "oats", "spelt", "wheat", "barley", "millet"]
    pages = {f"site/{name}.html": "Grain" for name in names} | {"site/index.html": links(*names)}
    repository(pages | NOTES | settings | {"package.json": '{"dependencies": {"vite": "7"}}'})
    assert not (await audit(".")).findings
    git("rm", "site/rye.html")
    (finding,) = (await audit(".", Config(since="HEAD"))).broken
    assert (finding.url, finding.known) == ("/site/rye", False)


async def test_a_hint_for_a_link_from_a_sites_root_starts_there_too(repository):
    site = {"site/index.html": links("/bakng.html", "/proofing.html"), "site/baking.html": "Hot"}
    repository(site | NOTES | {"src/proofing.html": "Warm"})
    assert [finding.suggestion for finding in (await audit(".")).broken] == ["/baking.html", None]


async def test_a_part_that_a_script_puts_into_pages_has_their_links(files):
    pages = {"index.html": f"<title>Home</title><p id=prices>{links('terms.html')}"}
    pages["parts/footer.html"] = links("terms.html", "#prices", "gone.html", "#gone")
    files(pages | {"terms.html": "<title>Terms</title>"})
    assert broken(await audit("site")) == {"/parts/gone.html", "/parts/footer.html#gone"}


async def test_clean_urls_do_not_show_that_no_program_serves_a_site(repository):
    names = ["rye", "oats", "spelt", "wheat", "barley"]
    pages = {f"site/{name}.html": "Grain" for name in names} | {"site/index.html": links(*names)}
    repository(pages | NOTES | {"site/parts/menu.html": links("/docs/ovens")})
    assert [finding.reason for finding in (await audit(".")).findings] == ["needs-build"]


async def test_a_note_says_if_the_rules_of_two_hosts_are_applied(files):
    files(SITE | vercel("/a", "/") | {"netlify.toml": NETLIFY.format("site")}, folder=".")
    (note,) = (await audit("site")).notes
    assert "Netlify and Vercel" in note


@pytest.mark.parametrize("folder", ["site", "."])
async def test_vercel_serves_a_folder_without_adding_its_slash(files, git, folder):
    pages = {"index.html": links("/guide", "/faq/"), "vercel.json": "{}"}
    for name in ("guide", "faq"):
        pages |= {f"{name}/index.html": links(f"{name}-1.html"), f"{name}/{name}-1.html": "Text"}
    files(pages, folder=folder)
    git("init", "-q")
    assert broken(await audit(folder)) == {"/guide-1.html"}


async def test_a_rule_answers_for_a_removed_page_in_a_template_too(repository, git):
    pages = {"index.html": "Home", "docs/page/index.html": "Any", "docs/primer/index.html": "Old"}
    repository(pages | {"templates/_nav.html": links("/docs/primer")})
    git("rm", "-r", "docs/primer")
    repository({"_redirects": "/docs/:id /docs/page/ 200"})
    assert not (await audit(".")).broken


@pytest.mark.parametrize(("names", "dead"), [("a b gone", 1), ("a gone lost", 0)])
async def test_a_folders_sitemap_is_checked_if_it_lists_the_folders_files(files, names, dead):
    entries = "\n".join(f"<url><loc>https://kiln.org/{n}.html</loc></url>" for n in names.split())
    pages = {"index.html": links("a.html", "b.html"), "a.html": "A", "b.html": "B"}
    files(pages | {"CNAME": "kiln.org", "sitemap.xml": f"<urlset>\n{entries}</urlset>"})
    places = [(s.file, s.line) for f in (await audit("site")).broken for s in f.sources]
    assert places == [("site/sitemap.xml", 4)] * dead
    assert not (await audit("site", Config(sitemap=False))).broken


async def test_a_page_that_left_a_published_folder_is_gone_though_a_bundler_builds_it(
    repository, git
):
    site = {"site/index.html": links("play.html"), "site/play.html": "Play"}
    settings = {"package.json": '{"dependencies": {"vite": "7"}}'}
    repository(site | NOTES | settings | {"netlify.toml": NETLIFY.format("site")})
    git("rm", "site/play.html")
    assert (await audit(".", Config(since="HEAD"))).exit_status == 1


async def test_a_file_that_is_redirected_to_an_address_that_is_rewritten_to_it(files):
    rewrites = [{"source": "/terms", "destination": "/terms.html"}]
    pages = {"index.html": links("/terms"), "terms.html": links("gone.html")}
    files(pages | vercel("/terms.html", "/terms", rewrites=rewrites))
    assert broken(await audit("site")) == {"/gone.html"}


async def test_an_apps_pages_are_files_if_any_page_beside_them_links_to_many(repository):
    names = [f"{name}.html" for name in ("rye", "oats", "spelt", "wheat", "barley")]
    pages = dict.fromkeys(names, "Grain") | {"index.html": links(*names)}
    pages["rye.html"] = links("gone.html", "/account")
    repository(pages | {"package.json": '{"dependencies": {"vite": "7"}}'})
    assert broken(await audit(".")) == {"/gone.html"}


async def test_a_hosts_file_outside_a_sparse_checkout_makes_the_audit_incomplete(repository, git):
    repository({"site/index.html": "Home", "netlify.toml": "", "other/vercel.json": "{}"})
    git("sparse-checkout", "set", "--no-cone", "*.html")
    (problem,) = (await audit(".")).problems
    assert "git sparse-checkout add /netlify.toml" in problem
    git("sparse-checkout", "add", "/netlify.toml")
    assert (await audit(".")).complete


async def test_the_anchor_in_a_rules_target_is_checked_and_not_written_if_dead(repository):
    pages = {"site/index.html": links("/old", "/older"), "site/docs/index.html": "<p id=b>Docs"}
    repository(pages | {"site/_redirects": "/old /docs/#a 301\n/older /docs/#b 301"})
    report = await audit("site", Config(fail_on="warning"))
    assert broken(report) == {"/docs/#a"}
    edits = {source.replacement for f in report.findings for source in f.sources}
    assert edits == {None, "/docs/#b"}


async def test_what_a_published_folder_withholds_is_missing_only_for_its_own_pages(repository):
    site = {"site/index.html": links("/a.html"), "site/a.html": "A", "site/b.html": "B"}
    site |= {"site/.assetsignore": "a.html\nb.html", "README.md": "[b](site/b.html)"}
    repository(site | NOTES | {"wrangler.toml": '[assets]\ndirectory = "site"'})
    assert broken(await audit(".")) == {"/site/a.html"}


async def test_a_folder_with_rules_of_its_own_is_a_published_one(repository):
    site = {"site/index.html": links("/old", "/gone"), "site/new.html": "New"}
    repository(site | NOTES | {"site/_redirects": "/old /new.html"})
    assert broken(await audit(".")) == {"/site/gone"}


async def test_an_apps_html_file_that_was_renamed_is_gone(repository, git):
    pages = {"index.html": links("test.html"), "test.html": "<title>Tests</title>"}
    repository(pages | {"package.json": '{"dependencies": {"vite": "7"}}'})
    git("mv", "test.html", "suite.html")
    assert (await audit(".", Config(since="HEAD"))).exit_status == 1


SPELLINGS = """/a /a/ /A.html /docs /docs/ /empty/ /old /shadowed.html /_redirects /notes.md
    ../a.html ../README.md ../site/a.html /package.json
    https://kiln.org/a.html https://kiln.org/gone.html"""
RULES = {"site/_redirects": "/old /a.html 301\n/shadowed.html /gone 301!"}


@pytest.mark.parametrize(
    "settings",
    [
        RULES | {"netlify.toml": NETLIFY.format("site")},
        RULES | {"wrangler.toml": 'pages_build_output_dir = "site"'},
        vercel("/shadowed.html", "/gone", outputDirectory="site"),
        vercel("/old", "/a", outputDirectory="site", cleanUrls=True, trailingSlash=False),
    ],
)
@pytest.mark.parametrize("others", [{}, NOTES], ids=["mostly pages", "mostly sources"])
async def test_a_published_folder_gets_the_same_findings_in_its_repository(
    repository, settings, others
):
    names = ("", "a.html", "docs/", "lost.html")
    entries = "\n".join(f"<url><loc>https://kiln.org/{name}</loc></url>" for name in names)
    site = {"index.html": "\n".join(map(links, SPELLINGS.split())), "notes.md": "Notes"}
    site |= dict.fromkeys(("a.html", "shadowed.html", "docs/b.html", "empty/x.txt"), "Text")
    site |= {"docs/index.html": links("b.html"), "sitemap.xml": f"<urlset>{entries}</urlset>"}
    repository({f"site/{name}": text for name, text in site.items()})
    repository(settings | others | {"README.md": "# Kiln", "package.json": "{}"})

    async def findings_in(target):
        report = await audit(target, Config(external=False))
        return {(s.file, s.line, f.reason) for f in report.findings for s in f.sources}

    alone = await findings_in("site")
    assert ("site/sitemap.xml", 4, "not-found") in alone
    assert await findings_in(".") == alone


async def test_a_fault_stays_known_when_its_folder_is_no_longer_published(repository, git):
    site = {"site/index.html": links("gone.html"), "netlify.toml": NETLIFY.format("site")}
    repository(site | NOTES)
    git("rm", "netlify.toml")
    (finding,) = (await audit(".", Config(since="HEAD"))).broken
    assert (finding.url, finding.known) == ("/site/gone.html", True)


async def test_the_public_address_that_is_given_is_that_of_the_published_folder(repository):
    site = {"site/index.html": links("https://kiln.org/a.html", "/b.html"), "site/a.html": "A"}
    repository(site | {"netlify.toml": NETLIFY.format("site")})
    assert broken(await audit(".", Config(base_url="https://kiln.org/"))) == {"/site/b.html"}


async def test_a_build_may_write_what_git_ignores_in_a_published_folder(repository):
    site = {"site/index.html": links("/blog/rye.html", "/gone.html"), ".gitignore": "site/blog/"}
    repository(site | {"netlify.toml": NETLIFY.format("site"), "package.json": "{}"})
    reasons = {finding.url: finding.reason for finding in (await audit(".")).findings}
    assert reasons == {"/site/blog/rye.html": "needs-build", "/site/gone.html": "not-found"}


@pytest.mark.parametrize(
    ("more", "dead"),
    [("", {"/", "/docs/"}), ('not_found_handling = "single-page-application"', {"/docs/"})],
)
async def test_without_html_handling_cloudflare_serves_a_file_only_by_its_name(files, more, dead):
    files({"index.html": links("/", "/docs/", "/docs/index.html"), "docs/index.html": "Docs"})
    files({"wrangler.toml": f'[assets]\ndirectory = "site"\nhtml_handling = "none"\n{more}'}, ".")
    assert broken(await audit("site")) == dead


async def test_a_rule_that_leads_to_a_part_of_the_home_page_is_no_sign_of_a_lost_page(files):
    files({"index.html": "<p id=prices>" + links("/prices"), "_redirects": "/prices /#prices 302"})
    assert not (await audit("site")).findings


async def test_a_folder_that_a_host_names_is_served_as_it_is_whatever_the_dependencies(repository):
    site = {"site/index.html": "<img src=/gone.png>", "netlify.toml": NETLIFY.format("site")}
    repository(site | {"package.json": '{"dependencies": {"react-scripts": "5"}}'})
    assert broken(await audit(".")) == {"/site/gone.png"}


async def test_a_folder_without_an_index_does_not_shadow_a_rule(repository):
    repository({"www/index.html": links("/"), "www/a.html": "A", "_redirects": "/ /www/ 302"})
    assert not (await audit(".")).broken


async def test_a_sitemap_is_no_template(repository):
    entries = (f"<url><loc>https://kiln.org/{name}</loc></url>" for name in ("", "a/", "gone/"))
    pages = {"index.html": links("a/"), "a/index.html": "A", "CNAME": "kiln.org"}
    repository(pages | {"sitemap.xml": f"<urlset>{''.join(entries)}</urlset>"})
    assert [finding.url for finding in (await audit(".")).broken] == ["https://kiln.org/gone/"]


async def test_a_hint_is_neither_the_link_itself_nor_a_page_outside_its_site(repository):
    site = {"site/index.html": links("/a", "/#features"), "site/a.html": "A"}
    repository(site | {"site/_redirects": "/a /gone 301!", "README.md": "# Features"})
    assert [finding.suggestion for finding in (await audit(".")).broken] == [None, None]


@pytest.mark.parametrize(
    "sign",
    [
        {"site/_routes.json": "{}"},
        {".github/workflows/deploy.yml": "command: pages deploy ./site --project-name kiln"},
    ],
)
async def test_cloudflare_pages_needs_no_settings_file(repository, sign):
    site = {"site/index.html": links("/a.html"), "site/a.html": "A"}
    repository(site | {"site/_redirects": "/a.html /gone 301"})
    assert not (await audit("site")).broken
    repository(sign)
    assert broken(await audit("site")) == {"/a.html"}


HUGO = {"hugo.toml": 'title = "Kiln"', "content/rye.md": "# Rye"}


async def test_a_generator_may_fill_in_the_published_folder_beside_it(repository):
    site = {"public/index.html": links("/rye/"), "netlify.toml": NETLIFY.format("public")}
    repository(site | HUGO)
    assert [finding.reason for finding in (await audit(".")).findings] == ["needs-build"]


async def test_a_generator_elsewhere_has_no_say_in_the_published_folder(repository):
    site = {"site/index.html": links("https://kiln.org/gone"), "site/CNAME": "kiln.org"}
    docs = {f"docs/{name}": text for name, text in HUGO.items()}
    repository(site | docs | {"netlify.toml": NETLIFY.format("site")})
    assert [finding.url for finding in (await audit(".")).broken] == ["https://kiln.org/gone"]


@pytest.mark.parametrize(("other_host", "dead"), [({"vercel.json": "{}"}, 0), ({}, 5)])
async def test_links_out_of_a_folder_show_that_another_host_publishes_the_root(
    repository, other_host, dead
):
    images = {f"img/{number}.png": "PNG" for number in range(5)}
    site = {"site/index.html": "".join(f'<img src="../{name}">' for name in images)}
    repository(site | images | other_host | {"wrangler.toml": '[assets]\ndirectory = "site"'})
    assert len((await audit(".")).broken) == dead


async def test_a_hint_in_a_published_folder_starts_where_its_link_does(repository):
    site = {"site/index.html": links("/bakng.html"), "site/baking.html": "Hot"}
    repository(site | {"netlify.toml": NETLIFY.format("site")})
    assert [finding.suggestion for finding in (await audit(".")).broken] == ["/baking.html"]


async def test_a_worker_may_answer_for_the_home_page_too(files):
    files({"index.html": links("/")})
    settings = 'main = "a.js"\n[assets]\ndirectory = "site"\nhtml_handling = "none"'
    files({"wrangler.toml": settings}, ".")
    assert [finding.reason for finding in (await audit("site")).findings] == ["needs-build"]


async def test_what_a_rule_hides_is_dead_only_if_a_page_links_to_it(repository):
    pages = {"index.html": links("/tools/a.html"), "tools/a.html": "A", "tools/b.html": "B"}
    repository(pages | {"tools/NOTES.md": "Notes", "_redirects": "/tools/* /404.html 404!"})
    assert broken(await audit(".")) == {"/tools/a.html"}


async def test_a_page_that_a_host_serves_to_visitors_is_no_template(repository):
    widget = "<title>Farm</title><p data-label='{{count}} guests'>"
    pages = {"index.html": widget + links("a.html#gone", "/gone.html"), "a.html": widget}
    pages["templates/post.html"] = widget + links("../../older.html")
    repository(pages | {"netlify.toml": '[build]\npublish = "."'})
    assert broken(await audit(".")) == {"/a.html#gone", "/gone.html"}


async def test_a_sources_link_to_a_folder_may_mean_the_anchor_of_its_index(repository):
    pages = {"index.html": "<p id=what>What", "README.md": "# How", "vercel.json": "{}"}
    repository(pages | {"post.md": "[a](/#what) [b](/#how) [c](/#why)"})
    assert broken(await audit(".")) == {"/README.md#why"}


async def test_a_hosts_rules_hold_for_one_page_too(files):
    files({"a.html": links("/old", "/b"), "b.html": "B", "_redirects": "/old /b 302"})
    assert not (await audit("site/a.html")).findings


@pytest.mark.parametrize("package", ["{}", '{"dependencies": {"stripe": "17"}}'])
async def test_vercel_publishes_the_folder_named_public(repository, package):
    site = {"public/index.html": links("/about", "/old", "/gone"), "public/about.html": "Us"}
    repository(site | vercel("/old", "/about", cleanUrls=True) | {"package.json": package})
    assert broken(await audit(".")) == {"/public/gone"}


@pytest.mark.parametrize(
    ("settings", "dead"),
    [
        (vercel("/(.*)", "/api", "rewrites"), set()),
        (routes({"src": "/(.*)", "dest": "server.js"}), set()),
        ({"site/_redirects": "/* /.netlify/functions/server 200"}, set()),
        ({"site/_redirects": "/* https://app.lamps.org/ 200"}, set()),
        ({"site/_redirects": "/* /index 200"}, {"/account"}),
    ],
)
async def test_a_catch_all_that_leads_to_a_program_may_answer_any_page(files, settings, dead):
    files(settings | {"site/index.html": links("/account", "/gone.png")}, folder=".")
    assert broken(await audit("site")) == dead | {"/gone.png"}


@pytest.mark.parametrize("target", ["/api/shop", "/api/shop/index", "/api/shop/index.js"])
async def test_a_rewrite_may_name_a_functions_file(files, target):
    project = vercel("/shop", target, "rewrites") | {"api/shop/index.js": ""}
    files(project | {"site/index.html": links("/shop")}, folder=".")
    assert [finding.verdict for finding in (await audit("site")).findings] == ["unverified"]


@pytest.mark.parametrize("target", ["site", "."])
async def test_a_rule_that_leads_to_nothing_is_a_warning_at_its_line(repository, target):
    rules = "/a /b\n/b /\n/blog/* /news.html#latest\n/c /.netlify/functions/c 200\n/* /404.html 404"
    toml = '[build]\npublish = "site"\n[[redirects]]\nfrom = "/old"\nto = "/gone/"'
    repository({"site/index.html": "Home", "site/_redirects": rules, "netlify.toml": toml})
    report = await audit(target)
    places = {(f.verdict, s.file, s.line, s.href) for f in report.findings for s in f.sources}
    assert places == {
        ("warning", "site/_redirects", 3, "/news.html#latest"),
        ("warning", "netlify.toml", 5, "/gone/"),
    }


async def test_if_most_rules_lead_to_no_file_a_program_makes_those_pages(files):
    files({"index.html": "Home", "_redirects": "\n".join(f"/{n} /shop/{n}" for n in range(5))})
    assert not (await audit("site")).findings


async def test_without_html_handling_a_rule_may_lead_to_an_index(files):
    rules = "/ /index.html 200\n/index.html / 301\n/* /index.html 200"
    files({"index.html": links("/", "/a"), "_redirects": rules})
    files({"wrangler.toml": '[assets]\ndirectory = "site"\nhtml_handling = "none"'}, folder=".")
    report = await audit("site")
    assert broken(report) == {"/a"} and "ignores 1 of its rules" in report.notes[0]


async def test_a_published_folders_home_page_may_be_a_redirect(repository):
    site = {"www/start.html": links("/", "/old", "/gone"), "www/new.html": "New"}
    repository(site | NOTES | {"www/_redirects": "/ /start.html 302\n/old /new.html"})
    assert broken(await audit(".")) == {"/www/gone"}


async def test_a_workflow_may_compute_the_folder_that_it_uploads_to_cloudflare(repository):
    site = {"www/index.html": links("/old/"), "www/_redirects": "/old /"}
    repository(site | {".github/workflows/a.yml": "run: wrangler pages deploy ${{ matrix.dir }}"})
    assert broken(await audit("www")) == {"/old/"}


async def test_state_in_a_fragment_may_be_escaped(files):
    files({"index.html": links("#popup%3Aaction%3Dopen%26id%3D7", "#operator%3D", "#a%3Cb%3Dc")})
    assert broken(await audit("site")) == {"/#operator%3D", "/#a%3Cb%3Dc"}


async def test_a_folder_with_its_own_host_settings_is_no_part_of_the_app_above(repository):
    app = {"package.json": '{"dependencies": {"next": "15"}}', "public/logo.png": ""}
    repository(app | {"marketing/index.html": "<img src=/logo.png>", "marketing/vercel.json": "{}"})
    assert broken(await audit(".")) == {"/marketing/logo.png"}


async def test_an_address_that_two_folders_claim_is_given_to_neither(repository):
    def site(folder, name):
        addresses = ("https://kiln.org/", f"https://kiln.org/{name}.html")
        pages = {"index.html": links(*addresses), f"{name}.html": "Text"}
        return {folder + n: t for n, t in (pages | {"sitemap.txt": "\n".join(addresses)}).items()}

    repository(site("", "app") | site("www/", "blog") | {"www/_redirects": "/a /"})
    report = await audit(".", Config(external=False))
    assert not report.broken and "https://kiln.org/" in report.notes[0]


@pytest.mark.parametrize(
    ("function", "dead"),
    [
        ({"functions/_middleware.js": ""}, {"/old/"}),
        ({"functions/a.ts": "export const onRequestGet = () => {}"}, {"/old/"}),
        ({"functions/index.js": "exports.mail = functions.https.onRequest(send)"}, set()),
    ],
)
async def test_its_functions_show_that_a_site_is_on_cloudflare_pages(files, function, dead):
    files(function | {"site/index.html": links("/old/"), "site/_redirects": "/old /"}, folder=".")
    assert broken(await audit("site")) == dead


async def test_a_script_may_find_a_button_by_a_data_attribute(files):
    code = 'on("click", e => e.target.closest("[data-feedback]") && e.preventDefault())'
    page = "<a href=#feedback data-feedback>Write</a><a href=#gone data-x>More</a>"
    files({"index.html": f"{page}<script src=a.js></script>", "a.js": code})
    assert broken(await audit("site")) == {"/#gone"}


async def test_an_edit_is_spelt_as_the_host_serves_the_page(repository, git):
    pages = {"site/index.html": links("/support"), "site/support/index.html": "Write to us"}
    repository(pages | {"site/vercel.json": '{"trailingSlash": false}'})
    git("mv", "site/support", "site/help")
    (finding,) = (await audit("site")).broken
    assert finding.sources[0].replacement == "/help"


async def test_an_apps_own_folder_is_not_taken_for_its_build(repository):
    app = {"package.json": '{"devDependencies": {"vite": "7"}}', "public/logo.png": ""}
    app["index.html"] = "<img src=/logo.png><img src=/gone.png>"
    repository({f"client/{name}": text for name, text in app.items()})
    (finding,) = (await audit("client")).findings
    assert (finding.url, finding.reason) == ("/gone.png", "needs-build")


async def test_a_build_may_have_a_copy_of_its_package_file(repository):
    build = {"dist/package.json": '{"devDependencies": {"vite": "7"}}', ".gitignore": "dist"}
    repository(build | {"dist/index.html": "<img src=/gone.png>"})
    assert broken(await audit("dist")) == {"/gone.png"}


@pytest.mark.parametrize("rule", ["/contact /contact/ 301", "/contact/ /contact 301"])
async def test_on_netlify_a_forced_rule_for_a_last_slash_is_a_loop(files, rule):
    files({"index.html": links("/contact/"), "contact/index.html": "Write", "_redirects": rule})
    assert not (await audit("site")).findings
    files({"_redirects": f"{rule}!"})
    assert {finding.reason for finding in (await audit("site")).broken} == {"redirect-loop"}


@pytest.mark.parametrize(("folder", "verdict"), [("site", "broken"), ("public", "unverified")])
async def test_a_folder_with_rules_is_no_part_of_an_app_that_does_not_copy_it(
    repository, folder, verdict
):
    site = {f"{folder}/index.html": "<img src=/gone.png>", f"{folder}/_redirects": "/a /"}
    repository(site | {"package.json": '{"devDependencies": {"esbuild": "1"}}'})
    assert [finding.verdict for finding in (await audit(".")).findings] == [verdict]


async def test_a_published_folders_drawing_may_lie_outside_a_sparse_checkout(repository, git):
    site = {"site/index.html": "<img src=img/a.svg>", "site/img/a.svg": "<svg></svg>"}
    repository(site | {"site/vercel.json": "{}", "site/blog/a.txt": ""})
    git("sparse-checkout", "set", "site/blog")
    assert not (await audit(".")).findings


@pytest.mark.parametrize("folder", ["", "public/"])
async def test_an_apps_image_that_was_renamed_is_gone(repository, git, folder):
    app = {"package.json": '{"dependencies": {"vite": "7"}}', f"{folder}old.png": "PNG"}
    repository(app | {"index.html": "<img src=/old.png>"})
    git("mv", f"{folder}old.png", f"{folder}new.png")
    assert broken(await audit(".", Config(since="HEAD"))) == {"/old.png"}
