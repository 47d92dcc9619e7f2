"""mdBook, which builds the chapters that SUMMARY.md lists."""

import re
from urllib.parse import unquote

from crawler.parse.document import Role
from crawler.rules.dialects import Dialect, Syntax, typeset_slug
from crawler.site.renderers.project import folder_of, join, stem_of
from crawler.site.renderers.renderer import Renderer, base_of
from crawler.site.renderers.settings import parse

_is_plain = re.compile(
    r"links|index|mermaid|toc|katex|gettext|linkcheck2?|alerts|pagetoc"
).fullmatch


def _slug(heading: str) -> str:
    return re.sub(r"\s", "-", re.sub(r"[^\w\s-]", "", heading.strip())).lower()


def _older_slug(heading: str) -> str:
    """Before version 0.5, only the letters of ASCII lost their capitals."""
    return re.sub(r"\s", "-", re.sub(r"[^\w\s-]", "", heading.strip())).encode().lower().decode()


class MdBook(Renderer):
    usual_folders = "src"

    def read(self) -> None:
        own = parse(self.project.text(self.settings), self.settings)
        self.root = join(self.home, own["book"]["src"].needed("src"))
        html = own["output"]["html"]
        self.base = base_of(html["site-url"].text())
        is_plain = all(_is_plain(name) for name, _ in own["preprocessor"].items())
        syntax = {Syntax.MDBOOK} if is_plain else {Syntax.MDBOOK, Syntax.MACROS}
        self.dialect = Dialect(frozenset(syntax), (_slug, typeset_slug, _older_slug))
        self.folders.append(("", self.root))
        summary = join(self.root, "SUMMARY.md")
        listed = re.findall(r"\]\(<?([^\n#]+?\.md)>?[)#]", self.project.text(summary))
        chapters = [join(unquote(name)) for name in listed]
        names, is_listed = self.project.under(self.root), set(chapters).__contains__
        for name in names:
            if is_listed(name):
                route = re.sub(r"(?i)(?<![^/])readme$", "index", stem_of(name))
                self.publish(join(self.root, name), f"{route}.html")
            elif not name.endswith(".md"):
                self.publish(join(self.root, name), name)
        self.pages[summary] = ""
        self.add_route("", join(self.root, chapters[0]) if chapters else None)
        self.add_route("print.html")
        for old, new in html["redirect"].items():
            target = join("" if new.text()[:1] == "/" else folder_of(old), new.text())
            self.add_route(old, self.file_at(target))

    def route_named(self, page: str, path: str, role: int) -> str | None:
        return super().route_named(page, re.sub(r"\.md$", ".html", path), role)

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        return super().files_named(page, path, role & ~Role.RAW)  # it rewrites HTML's links too
