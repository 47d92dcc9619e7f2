"""The site that each release audited to write the files in the folder of its name.

It was reached through a proxy, so that its address does not depend on a free port.
"""

from tests.sites import Reply, links, redirect, status

START = "http://site.test/"


def with_etag(tag, body):
    fresh = Reply(body, headers={"ETag": tag})
    return lambda request: status(304) if request.headers.get("If-None-Match") == tag else fresh


PAGES = {
    "/": with_etag('"1"', links("guide", "old", "gone?utm_source=home", "last")),
    "/old": redirect("/guide", 301),
    "/guide": with_etag('"2"', "<h1 id=setup>Setup</h1>\n" + links("missing", "#usage")),
    "/last": with_etag('"3"', links("guide#setup", "lost")),
}
