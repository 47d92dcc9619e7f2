"""Hugo: its mounts, languages, bundles and permalinks."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from crawler.files.generators.generator import Generator
from crawler.files.generators.inference import locale_of
from crawler.files.generators.resolution import Found, Missing, Resolution, Undecidable
from crawler.files.project import folder_of, folders_above, join, stem_of
from crawler.files.settings.values import (
    GeneratorSetting,
    UnreadableSettings,
    front_matter,
    parse,
)
from crawler.files.sources.dialects import Dialect, Syntax, trimmed_slug, typeset_slug
from crawler.files.sources.roles import SourceRole
from crawler.rules.media import media_of_name

_SYNTAX = frozenset({Syntax.SHORTCODES, Syntax.ATTRIBUTES, Syntax.INDENTED_BLOCKS})
_BUILT_IN = {"figure", "youtube", "vimeo", "gist", "x", "tweet", "instagram", "qr", "param"}
_OWN = ("content", "layouts", "themes", "archetypes", "config/_default")  # folders
_is_a_leafs_index = re.compile(r"(?:^|/)index(?:\.[\w-]+)?\.(?:md|adoc|html)$").search
_USUAL_SETTINGS = ("baseURL", "contentDir", "theme", "languageCode")


class Hugo(Generator):
    """One site, as its `hugo.toml` or `config` folder describes it."""

    usual_folders = "content static"

    def read(self) -> None:
        is_named_for_it = "hugo." in self.settings
        if not (is_named_for_it or any(self.project.is_folder(join(self.home, n)) for n in _OWN)):
            return  # many programs have a file of this name
        if folder_of(self.home).rpartition("/")[2] == "themes":
            return  # a theme's, which is part of the site above
        own = self._own = self._settings(self.project.text(self.settings))
        if own["base_url"].value is not None:
            raise UnreadableSettings  # Zola's
        if not is_named_for_it and all(own[key].value is None for key in _USUAL_SETTINGS):
            return
        self.publish_at(own["baseURL"].text())
        self.adds_base = bool(own["canonifyURLs"])
        self.root = join(self.home, own["contentDir"].needed("content"))
        self._names: defaultdict[str, list[str]] = defaultdict(list)  # files, by what `ref` takes
        self._places: dict[str, tuple[str, str]] = {}  # a file's language, and its path in content
        self._languages: defaultdict[str, set[str]] = defaultdict(set)  # by file, as URL prefixes
        self._read_layouts()
        mounts = list(self._mounts())
        for source, target, language in mounts:
            kind, _, inside = target.partition("/")
            if kind == "content":
                self._mount_content(source, inside, language)
        for source, target, _ in mounts:
            kind, _, inside = target.partition("/")
            if kind == "static" or (kind == "assets" and self._has_hooks):
                self.publish_as_they_are(source, inside)
                if not self.project.has(source):  # it may come from a package
                    self.made_by_build += [inside] if inside else []
                elif not self.project.is_folder(source):
                    self.add_route(inside, source)
        taxonomies = [each.text() for _, each in own["taxonomies"].items()] or [
            "tags",
            "categories",
        ]
        for start in ("", *(name for name, _ in own["languages"].items())):
            self.made_by_build += [f"{join(start, name)}/" for name in taxonomies]
        self.made_by_build += self.project.under(join(self.home, "assets"))
        self.is_understood = not self._has_settings_we_lack()
        adapters = (name for name in self.project.under(self.root) if name.endswith(".gotmpl"))
        self.plugin = next(adapters, "")

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        if page not in self._places or not (
            role & SourceRole.BY_NAME or (self._has_hooks and not role & SourceRole.RAW)
        ):
            return []
        language, here = self._places[page]
        names = [join(path)] if path[0] == "/" else [join(folder_of(here), path), join(path)]
        if stem_of(here).endswith("/index"):
            names.append(join(folder_of(folder_of(here)), path))
        if "/" not in path.rstrip("/"):
            names.append(f"*/{path}")
        found = [file for name in names for file in self._names.get(_name_of(name), ())]
        if not role & SourceRole.BY_NAME:  # only `ref` can ask for a page in another language
            found = [file for file in found if self._is_in_the_language_of(page, file)]
        found.sort(key=lambda file: self._places[file][0] != language)
        return [*found, join(self._top_of(page), names[0])]

    def _is_in_the_language_of(self, page: str, file: str) -> bool:
        """All languages share the files that are no pages."""
        return not media_of_name(file).is_page or bool(
            self._languages[page] & self._languages[file]
        )

    def resolve(self, page: str, path: str, role: int) -> Resolution:
        target = super().resolve(page, path, role)
        if isinstance(target, Found) and role & SourceRole.BY_NAME:
            return self._doubt_another_language(page, target)
        # Any page may have further outputs, under names that a theme chooses.
        is_an_output = self._own["outputs"] and path.endswith(
            (".txt", ".json", ".xml", "/index.md")
        )
        if isinstance(target, Missing) and is_an_output and not role & SourceRole.BY_NAME:
            return Undecidable(target.path, f"{self.settings} names further outputs", False)
        return target

    def _doubt_another_language(self, page: str, found: Found) -> Resolution:
        """`ref` gives a page in another language only if a parameter asks for it."""
        file = found.path
        if page not in self._places or file not in self._places:
            return found
        if self._is_in_the_language_of(page, file):
            return found
        stem, extension = posixpath.splitext(self._places[file][1])
        own = join(self._top_of(page), f"{stem}{locale_of(page)}{extension}")
        return Undecidable(own, "only another language has it, which the link may ask for")

    def _top_of(self, page: str) -> str:
        """The folder that is mounted as the content in which the page lies."""
        here = self._places[page][1]
        return page.removesuffix(here) if page.endswith(here) else self.root

    def can_name(self, file: str, role: int) -> bool:
        return file in self.published or (file in self._places and self.project.is_folder(file))

    def file_at(self, route: str) -> str | None:
        is_a_list = re.fullmatch(r"(.*?)/?(?:index\.(?:xml|json)|page/\d+)", route)
        if is_a_list and super().file_at(is_a_list[1]):
            return self.settings
        return super().file_at(route)

    def _settings(self, text: str) -> GeneratorSetting:
        """With the files under `config`, as they are merged for a production build."""
        found = parse(text, self.settings).value
        for environment in ("_default", "production"):
            folder = join(self.home, "config", environment)
            for name in self.project.under(folder):
                found = _merged(found, self._settings_in(join(folder, name)))
        return GeneratorSetting(found)

    def _settings_in(self, file: str) -> object:
        """A file's name says where its keys belong: `permalinks.toml`, or `languages.de.toml`."""
        if not file.endswith((".toml", ".yaml", ".yml", ".json")):
            return {}
        key, _, language = stem_of(file).rpartition("/")[2].partition(".")
        if key in ("params", "menu", "menus"):  # these have no bearing on routes
            return {"languages": {language: {}}} if language else {}
        if not self.project.can_read(file):
            raise UnreadableSettings
        own = parse(self.project.text(file), file)
        if language:
            return {"languages": {language: own.value or {}}}
        return own.value if key in ("hugo", "config") else {key: (own[key] or own).value}

    def _has_settings_we_lack(self) -> bool:
        """A theme or module that is not here has settings of its own, and may rewrite links."""
        own = self._own
        themes = (join(self.home, own["themesDir"].text("themes"), n) for n in own["theme"].texts())
        languages = (each for _, each in own["languages"].items())
        return bool(
            own["module"]["imports"]
            or not all(map(self.project.under, themes))
            or not all(self.project.has(file) for file, to, _ in self._mounts() if to == "layouts")
            or any(each[key] for each in languages for key in ("baseURL", "permalinks"))
            or own["removePathAccents"]
        )

    def _read_layouts(self) -> None:
        own, goldmark = self._own, self._own["markup"]["goldmark"]
        ids, plain = self.add_templates("layouts", "themes")
        parts = {stem_of(name.partition("shortcodes/")[2]) for name in plain}
        files = self.project.under(join(self.home, "layouts")) + self.project.under(
            join(self.home, "themes")
        )
        # A hook lets a plain link name a file. A theme that is not here may have one.
        self._has_hooks = bool(
            any("render-link" in name or "render-image" in name for name in files)
            or goldmark["renderHooks"].value
            or not all(
                self.project.under(join(self.home, "themes", name)) for name in own["theme"].texts()
            )
            or own["module"]["imports"]
            or len(own["languages"].items()) > 1
        )
        kind = goldmark["parser"]["autoHeadingIDType"].text(
            goldmark["parser"]["autoIDType"].text("github")
        )
        self.dialect = Dialect(
            _SYNTAX,
            (trimmed_slug, typeset_slug),
            note_ids=("fn:{number}", "fnref:{number}"),
            knows_slugs=kind == "github",
            # A definition's term may take an id before a heading does.
            knows_anchors=not goldmark["parser"]["autoDefinitionTermID"].value,
            theme_ids=ids,
            plain_parts=frozenset(parts | _BUILT_IN),
        )

    def _mounts(self) -> Iterator[tuple[str, str, str]]:
        """Each file or folder, where Hugo sees it, and its language if the settings give one."""
        own, kinds = self._own, set()
        for mount in own["module"]["mounts"]:
            target = join(mount["target"].text())
            kinds.add(target.partition("/")[0])
            languages = mount["lang"].texts() or mount["sites"]["matrix"]["languages"].texts()
            for language in languages or [""]:
                yield join(self.home, mount["source"].text()), target, language
        folders = {name: each["contentDir"].text() for name, each in own["languages"].items()}
        if "content" not in kinds:
            yield from (
                (join(self.home, to), "content", name) for name, to in folders.items() if to
            )
            if not (folders and all(folders.values())):
                yield self.root, "content", ""
        for theme in own["theme"].texts():
            yield join(self.home, own["themesDir"].text("themes"), theme, "static"), "static", ""
        yield join(self.home, "assets"), "assets", ""
        for folder in own["staticDir"].texts() or ["static"]:
            yield join(self.home, folder), "static", ""

    def _mount_content(self, source: str, inside: str, language: str) -> None:
        names = self.project.under(source) if self.project.is_folder(source) else [""]
        self.folders.append((join(self._prefix(language), inside), source))
        bundles: dict[str, str] = {}  # their routes, by folder
        leaves = {folder_of(join(inside, name)) for name in names if _is_a_leafs_index(name)} - {""}
        for name in sorted(names, key=lambda name: not media_of_name(name).is_page):
            file, path = join(source, name), join(inside, name)
            if not self.project.has(file):
                continue
            if media_of_name(path).is_page:
                if self._is_unpublished(file, path, leaves):
                    self.pages[file] = None
                    continue
                route = self._add_page(file, path, language, is_mounted_alone=not name)
                if stem_of(stem_of(path)).rpartition("/")[2] in ("index", "_index"):
                    bundles.setdefault(folder_of(path), route)
                continue
            bundle = folder_of(path)
            while bundle and bundle not in bundles:
                bundle = folder_of(bundle)
            self.publish(
                file, join(bundles.get(bundle, self._prefix(language)), path[len(bundle) :])
            )
            self.add_route(path, file)
            self._name(file, path, language)

    def _is_unpublished(self, file: str, path: str, leaves: set[str]) -> bool:
        """A draft, or a source in a leaf bundle, which is only material for the bundle's page."""
        is_in_a_leaf = not leaves.isdisjoint(folders_above(path)) and not _is_a_leafs_index(path)
        if is_in_a_leaf and media_of_name(path).is_source:
            return True
        is_a_draft = front_matter(self.project.text(file), "draft")["draft"]
        return bool(is_a_draft and not self._own["buildDrafts"] and "_index." not in path)

    def _add_page(self, file: str, path: str, language: str, *, is_mounted_alone: bool) -> str:
        stem, _, suffix = stem_of(path).rpartition(".")
        if self._own["languages"][suffix].value is not None and stem:
            path, language = f"{stem}.md", suffix
        meta = front_matter(
            self.project.text(file),
            "url|slug|aliases|date|title" if self._own["permalinks"] else "url|slug|aliases",
        )
        prefix, logical = self._prefix(language), re.sub(r"(?:^|/)_?index$", "", stem_of(path))
        route = join(prefix, self._urlized(self._permalink(logical, meta, "_index." in path)))
        if url := meta["url"].text():
            route = join("" if url[0] == "/" else prefix, url)
        ugly = self._own["uglyURLs"]  # for all sections, or a table of them
        is_ugly = bool(ugly[logical.partition("/")[0]] if ugly.items() else ugly)
        route += (
            "" if route.endswith(".html") else ".html" if is_ugly and "_index." not in path else "/"
        )
        self.publish(file, route)
        self.add_route(join(prefix, logical.partition("/")[0]) if "/" in logical else route)
        self.add_route(prefix)
        for alias in meta["aliases"].texts():
            for start in ("", prefix) if alias[0] == "/" else (folder_of(route.rstrip("/")), ""):
                self.add_route(join(start, alias), file)
        self._name(file, path, language)
        if is_mounted_alone:  # such as a README, whose links are written for GitHub
            self.pages.pop(file, None)
        return route

    def _permalink(self, logical: str, meta: GeneratorSetting, is_a_list: bool) -> str:
        folder, _, name = logical.rpartition("/")
        section, rules = logical.partition("/")[0], self._own["permalinks"]
        rule = (
            rules["section"][section] if is_a_list else rules[section] or rules["page"][section]
        ).text()
        slug, title = meta["slug"].text(), meta["title"].text(name)
        if not rule:
            return logical if is_a_list else join(folder, slug or name)
        year, month, day = [*re.findall(r"\d+", meta["date"].text()), "", "", ""][:3]
        values = {"year": year, "month": month, "day": day, "title": title, "slug": slug or title}
        values |= {"section": section, "sections": logical if is_a_list else folder}
        values |= {"sections[1:]": values["sections"].partition("/")[2]}
        values |= dict.fromkeys(("filename", "contentbasename"), name)
        values |= dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or name)
        tokens = re.findall(r":(\w+(?:\[.*?\])?)", rule)
        if not all(map(values.get, tokens)):
            self.made_by_build.append(rule.partition(":")[0].lstrip("/"))
        return re.sub(r":(\w+(?:\[.*?\])?)", lambda token: values.get(token[1], ""), rule)

    def _name(self, file: str, path: str, language: str) -> None:
        self._places.setdefault(file, (language, path))
        self._languages[file].add(self._prefix(language))
        name = _name_of(path)
        self._names[name].append(file)
        if media_of_name(path).is_page:  # a page is also found by its name alone
            self._names[f"*/{name.rpartition('/')[2]}"].append(file)

    def _prefix(self, language: str) -> str:
        default = self._own["defaultContentLanguage"].text("en")
        is_at_the_root = (
            language in ("", default) and not self._own["defaultContentLanguageInSubdir"]
        )
        return "" if is_at_the_root else (language or default).lower()

    def _urlized(self, path: str) -> str:
        plain = re.sub(r"[^\w./+~#@-]", "", re.sub(r"\s+", "-", path.strip()))
        return plain if self._own["disablePathToLower"] else plain.lower()


def _merged(base: object, other: object) -> object:
    """Tables are merged key by key, in any letter case. Of other values, the later one wins."""
    if not (isinstance(base, dict) and isinstance(other, dict)):
        return base if other is None else other
    merged, keys = dict(base), {str(key).lower(): key for key in base}
    for key, value in other.items():
        key = keys.get(str(key).lower(), key)
        merged[key] = _merged(merged.get(key), value)
    return merged


def _name_of(path: str) -> str:
    """The same for each way in which `ref` may name a page."""
    name = stem_of(path) if media_of_name(path).is_page else path.rstrip("/")
    return re.sub(r"(?:^|/)_?index$", "", name).lower().replace(" ", "-")
