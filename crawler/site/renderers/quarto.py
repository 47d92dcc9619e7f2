"""Quarto's websites and books."""

from crawler.rules.dialects import Dialect, Syntax, pandoc_slug
from crawler.site.renderers.project import folder_of, join, stem_of
from crawler.site.renderers.renderer import Renderer
from crawler.site.renderers.settings import front_matter
from crawler.site.renderers.unknown import is_about_the_project


class Quarto(Renderer):
    adds_base = True
    dialect = Dialect(
        frozenset({Syntax.ATTRIBUTES, Syntax.CHUNKS}), (pandoc_slug,), knows_references=False
    )

    def read(self) -> None:
        self.folders.append(("", self.root))
        for name in self.project.under(self.root):
            file = join(self.root, name)
            if not name.endswith((".qmd", ".md", ".ipynb", ".Rmd")):
                self.publish(file, name)
            elif name.startswith("_") or "/_" in name:
                self.pages[file] = None  # it is included in others
            elif not is_about_the_project(name):
                self.publish(file, f"{stem_of(name)}.html")
                for alias in front_matter(self.project.text(file), "aliases")["aliases"].texts():
                    self.add_route(join("" if alias[0] == "/" else folder_of(name), alias), file)

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        return [join(self.root if path[0] == "/" else folder_of(page), path)]

    def can_name(self, file: str, role: int) -> bool:
        return not self.project.is_folder(file)
