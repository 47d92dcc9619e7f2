"""In a whole repository: which folder its host publishes, and by what rules."""

import contextlib
from collections.abc import Iterator
from functools import cache
from itertools import chain

from crawler import urls
from crawler.files.project import Project, folders_above, join
from crawler.files.settings.values import GeneratorSetting, UnreadableSettings, parse
from crawler.files.static_hosts.hosting import rules_in
from crawler.files.static_hosts.rules import RedirectRules
from crawler.files.static_hosts.wrangler import NAMES, output_of, parse_wrangler


class PublishedFolders:
    """Paths are from the repository's root."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._named_in = cache(lambda folder: dict(self._outputs_in(folder)))
        self._rules = cache(self._rules_of)

    def builder_of(self, file: str) -> str | None:
        """The settings file by which the host publishes a build, and not the file as it is."""
        built = (name for name, output in self._above(file) if not self._project.has(output))
        return next(built, None)

    def is_redirected(self, page: str, missing: str) -> bool:
        """Whether a rule for the page's site sends a missing path to a file or to another site."""
        for settings, output in self._above(page):
            if output and page.startswith(f"{output}/") and missing.startswith(f"{output}/"):
                path = missing.removeprefix(output)
                rule = self._rules(settings, output).first_match(urls.FOLDER_ORIGIN + path, path)
                if rule and rule.status < 400:
                    target = join(output, rule.target.partition("#")[0].partition("?")[0])
                    is_there = self._project.has(target) or self._project.has(f"{target}.html")
                    return is_there or urls.is_web(rule.target)
        return False

    def _above(self, file: str) -> Iterator[tuple[str, str]]:
        return (pair for folder in folders_above(file) for pair in self._named_in(folder).items())

    def _outputs_in(self, folder: str) -> Iterator[tuple[str, str]]:
        """Each host's settings file in a folder, with the folder that it publishes."""
        for name in (*NAMES, "netlify.toml", "vercel.json"):
            with contextlib.suppress(UnreadableSettings):
                text = self._project.text(file := join(folder, name))
                if output := text and _output_in(name, text):
                    yield file, join(folder, output)

    def _rules_of(self, settings: str, output: str) -> RedirectRules:
        on_cloudflare = settings.endswith(NAMES)
        files = [join(output, "_redirects"), *(() if on_cloudflare else [settings])]
        found = (rules_in(f, self._project.text(f), on_cloudflare=on_cloudflare) for f in files)
        return RedirectRules(chain.from_iterable(found))


def _output_in(name: str, text: str) -> str:
    if name in NAMES:
        return output_of(parse_wrangler(text, name))
    own: GeneratorSetting = parse(text, name)
    if publish := own["build"]["publish"].text():
        return join(own["build"]["base"].text(), publish) or "."
    return own["outputDirectory"].text()
