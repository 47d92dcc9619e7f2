"""VitePress."""

import re
import unicodedata

from crawler.files.generators.generator import Generator, base_of
from crawler.files.generators.sampling import may_be_a_route
from crawler.files.project import folder_of, join, stem_of
from crawler.files.settings.javascript import Script
from crawler.files.settings.values import UnreadableSettings
from crawler.files.sources.dialects import Dialect, Syntax
from crawler.files.sources.roles import SourceRole
from crawler.parse.document import Role
from crawler.system.patterns import LinearPattern, glob_matcher

_SIGNS = re.compile(r"""[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:"'“”‘’<>,.?/]+""")  # noqa: RUF001
_PARAMETER = re.compile(r":(\w+)(\*|\+|\(\.\*\))?")


def _slug(heading: str) -> str:
    text = unicodedata.normalize("NFKD", re.sub(r"(?<!\S):[a-z_]+:(?!\S)", "", heading))
    slug = _SIGNS.sub("-", re.sub("[\u0300-\u036f]", "", text)).strip("-").lower()
    return f"_{slug}" if re.match("[0-9]", slug) else slug


class VitePress(Generator):
    """One site, as its `.vitepress/config.js` describes it."""

    package, major_versions = "vitepress", (1, 2)
    adds_base = True

    def read(self) -> None:
        script = Script(self.project.text(self.settings))
        self.root = join(self.home, script.first("srcDir").needed("."))
        if not any(name.endswith(".md") for name in self.project.under(self.root)):
            self.root = self.home  # it was the option of a plugin
        base, rewrites = script.first("base"), script.first("rewrites")
        # A sidebar has a `base` too.
        is_a_sidebars = any(each["items"] for each in list(script.objects_with("base"))[-1:])
        self.base = "/" if is_a_sidebars else base_of(base.text("" if base.is_computed else "/"))
        host = next((each["hostname"].text() for each in script.objects_with("hostname")), "")
        self.address = host.rstrip("/") + "/" if host and base_of(host) == self.base else ""
        if rewrites.is_computed:
            raise UnreadableSettings
        syntax = frozenset({Syntax.VITEPRESS, Syntax.ATTRIBUTES})
        self.dialect = Dialect(syntax, (_slug,), knows_slugs=not self._may_set_slugs(script))
        is_excluded = glob_matcher(script.first("srcExclude").texts())
        rules = [(_pattern_of(old), new.text()) for old, new in rewrites.items()]
        self.folders.append(("", self.root))
        self._moved: set[str] = set()
        for name in self.project.under(self.root):
            if name.endswith(".md") and not name.startswith((".", "public/")):
                self._add_page(name, _rewritten(name, rules), is_a_part=is_excluded(name))
        theme = join(self.home, ".vitepress/theme")  # whose components may be written in Markdown
        parts = (join(theme, name) for name in self.project.under(theme) if name.endswith(".md"))
        self.pages |= dict.fromkeys(parts)
        self.publish_as_they_are(join(self.root, "public"))
        self.is_understood = script.is_plain_data
        self._has_plugins = any(each["vite"]["plugins"] for each in script.objects_with("vite"))

    def cause_of_doubt(self, page: str, path: str, role: int, route: str | None) -> str:
        is_a_download = path[0] == "/" and not (may_be_a_route(path) or role & Role.EMBEDDED)
        if self._has_plugins and is_a_download:
            return f"a Vite plugin in {self.settings} may make it"
        return super().cause_of_doubt(page, path, role, route)

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        is_from_the_root = path.startswith("@" if role & SourceRole.BY_NAME else "@/")
        if is_from_the_root or (path[0] == "/" and role & Role.EMBEDDED):
            return [join(self.root, start, path.lstrip("@")) for start in ("public", "")]
        if role & (Role.EMBEDDED | SourceRole.BY_NAME):
            return [join(folder_of(page), path)]
        return super().files_named(page, path, role) if path.endswith(".md") else []

    def can_name(self, file: str, role: int) -> bool:
        if file in self._moved and not role & (SourceRole.BY_NAME | Role.EMBEDDED):
            return False  # links are not rewritten with it
        return bool(role & Role.EMBEDDED) or super().can_name(file, role)

    def route_named(self, page: str, path: str, role: int) -> str | None:
        if path.endswith(".md") and not role & SourceRole.RAW:
            path = f"{stem_of(path)}.html"
        path = re.sub(r"(?<![^/])index$", "index.html", path)
        if path[0] == "/" and not role & SourceRole.RAW:
            return join(path)  # it adds its base even to a link that has it already
        return super().route_named(page, path, role)

    def _may_set_slugs(self, own: Script) -> bool:
        """The settings may be put together from further files, or extend a package's."""
        folder = join(self.home, ".vitepress")
        scripts = (name for name in self.project.under(folder) if re.search(r"\.[cm]?[jt]s$", name))
        parts = (self.project.text(join(folder, n)) for n in scripts if not n.startswith("theme/"))
        is_computed = any(each["markdown"].is_computed for each in own.objects_with("markdown"))
        is_from_elsewhere = is_computed or "extends" in own.names
        return is_from_elsewhere or any("slugify" in Script(text).names for text in parts)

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
        if name != route:
            self._moved.add(join(self.root, name))
        if name != route and name.endswith(route):
            folder = ("", join(self.root, name.removesuffix(route)))
            self.folders[:0] = [] if folder in self.folders else [folder]


def _pattern_of(path: str) -> LinearPattern:
    """For the left side of a rewrite, in which `:name` stands for a part of a path."""
    texts, keys, repeats = (_PARAMETER.split(path)[start::3] for start in range(3))
    regex = re.escape(texts[0])
    for key, repeat, text in zip(keys, repeats, texts[1:], strict=True):
        regex += f"(?P<{key}>{'.*' if repeat else '[^/]+'}){re.escape(text)}"
    try:
        return LinearPattern(regex)
    except ValueError:
        raise UnreadableSettings from None


def _rewritten(name: str, rules: list[tuple[LinearPattern, str]]) -> str:
    """By the first rule that matches."""
    for pattern, new in rules:
        if (values := pattern.fullmatch(name)) is not None:
            return _filled_in(new, values)
    return name


def _filled_in(path: str, values: dict[str, str]) -> str:
    return _PARAMETER.sub(lambda parameter: values.get(parameter[1], ""), path)
