"""Vite, whose entry page sees both the app's folder and `public` at the root."""

from crawler.files.generators.generator import Generator
from crawler.files.generators.project import join


class Vite(Generator):
    """One app, found by its `vite.config.js`."""

    has_plugins = True  # an app has routes of its own

    def read(self) -> None:
        if self.project.has(entry := join(self.home, "index.html")):
            self.publish_as_they_are(join(self.home, "public"))
            self.pages[entry] = ""

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        return [join(self.home, path)]

    def can_name(self, file: str, role: int) -> bool:
        return True
