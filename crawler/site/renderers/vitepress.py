"""VitePress."""

import re
import unicodedata

from crawler.parse.document import Role
from crawler.rules.dialects import Dialect, Syntax
from crawler.site.renderers.javascript import Script
from crawler.site.renderers.project import folder_of, join, patterns, stem_of
from crawler.site.renderers.renderer import Renderer, base_of
from crawler.site.renderers.settings import UnreadableSettings

_SIGNS = re.compile(r"""[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:"'“”‘’<>,.?/]+""")  # noqa: RUF001
_PARAMETER = re.compile(r":(\w+)(\*|\+|\(\.\*\))?")


def _slug(heading: str) -> str:
    text = unicodedata.normalize("NFKD", re.sub(r"(?<!\S):[a-z_]+:(?!\S)", "", heading))
    slug = _SIGNS.sub("-", re.sub("[\u0300-\u036f]", "", text)).strip("-").lower()
    return f"_{slug}" if re.match("[0-9]", slug) else slug


class VitePress(Renderer):
    adds_base = True

    def read(self) -> None:
        text = self.project.text(self.settings)
        script = Script(text)
        self.root = join(self.home, script.first("srcDir").needed("."))
        base, rewrites = script.first("base"), script.first("rewrites")
        # A sidebar has a `base` too.
        is_a_sidebars = any(each["items"] for each in list(script.objects_with("base"))[-1:])
        self.base = "/" if is_a_sidebars else base_of(base.text("" if base.is_computed else "/"))
        if rewrites.is_computed:
            raise UnreadableSettings
        syntax = frozenset({Syntax.VITEPRESS, Syntax.ATTRIBUTES})
        self.dialect = Dialect(syntax, (_slug,), knows_anchors="slugify" not in text)
        is_excluded = patterns("\n".join(script.first("srcExclude").texts())).match_file
        self.folders.append(("", self.root))
        for name in self.project.under(self.root):
            if name.endswith(".md") and not name.startswith((".", "public/")):
                route = name
                for old, new in rewrites.items():
                    route = _rewritten(name, old, new.text()) if route == name else route
                self._add_page(name, route, is_a_part=is_excluded(name))
        self.publish_as_they_are(join(self.root, "public"))

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        if path.startswith("@/") or (path[0] == "/" and role & Role.EMBEDDED):
            return [join(self.root, start, path.lstrip("@")) for start in ("public", "")]
        if role & (Role.EMBEDDED | Role.BY_NAME):
            return [join(folder_of(page), path)]
        return super().files_named(page, path, role) if path.endswith(".md") else []

    def can_name(self, file: str, role: int) -> bool:
        return bool(role & Role.EMBEDDED) or super().can_name(file, role)

    def route_named(self, page: str, path: str, role: int) -> str | None:
        if path.endswith(".md") and not role & Role.RAW:
            path = f"{stem_of(path)}.html"
        return super().route_named(page, re.sub(r"(?<![^/])index$", "index.html", path), role)

    def _add_page(self, name: str, route: str, *, is_a_part: bool) -> None:
        if "[" in name:  # a script gives its routes
            self.made_by_build.append(route.partition("[")[0])
        if is_a_part or "[" in name:
            self.pages[join(self.root, name)] = None
        else:
            self.publish(
                join(self.root, name),
                re.sub(r"(?<![^/])index\.html$", "", f"{stem_of(route)}.html"),
            )
        if name != route and name.endswith(route):
            folder = ("", join(self.root, name.removesuffix(route)))
            self.folders[:0] = [] if folder in self.folders else [folder]


def _rewritten(name: str, old: str, new: str) -> str:
    texts, keys, repeats = (_PARAMETER.split(old)[start::3] for start in range(3))
    groups = ["(.*)" if repeat else "([^/]+)" for repeat in repeats]
    pattern = "".join(
        re.escape(text) + group for text, group in zip(texts, [*groups, ""], strict=True)
    )
    if not (match := re.fullmatch(pattern, name)):
        return name
    values = dict(zip(keys, match.groups(), strict=True))
    return _PARAMETER.sub(lambda parameter: values.get(parameter[1], ""), new)
