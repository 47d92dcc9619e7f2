"""Where a host's rules send the URLs of a folder, and at which URL it then shows each file."""

from typing import Protocol

from crawler import urls
from crawler.files.static_hosts import cloudflare
from crawler.files.static_hosts.hosting import Hosting
from crawler.files.static_hosts.rules import Rule
from crawler.files.tree import Parts, TreeEntry
from crawler.rules.results import Failure, Fault, Reply, Result, alias, redirect

_RESPELLINGS = 3  # redirects in a row, by which a host may change the address of one file


class Files(Protocol):
    """What the rules need to know of a `Folder`."""

    def find(self, url: str) -> TreeEntry | None: ...
    def look_up(self, url: str) -> TreeEntry | None: ...
    def may_be_computed(self, url: str) -> bool: ...
    def url_at(self, parts: Parts) -> str: ...
    def url_of(self, parts: Parts) -> str: ...


class Routing:
    """Applies a host's rules to the folder that it publishes at `base`."""

    def __init__(self, host: Hosting, folder: Files, base: str) -> None:
        self._folder, self._base, self._rules = folder, base, host.rules
        self._html_handling = host.html_handling
        self._has_one_spelling = host.html_handling not in ("", "none")

    def rule_for(self, url: str) -> Rule | None:
        """A rule may start from the host's root or the folder's. Its target is given in full."""
        if not self._rules:
            return None
        path, prefix = urls.path_of(url), urls.path_of(self._base)[:-1]
        if (rule := self._rules.first_match(url, path)) or not prefix:
            return rule
        rule = self._rules.first_match(url, path[len(prefix) :])
        if rule is None or urls.is_web(rule.target) or rule.target.startswith(f"{prefix}/"):
            return rule
        return rule._replace(target=prefix + rule.target)

    def answer(self, url: str, entry: TreeEntry | None) -> Result | TreeEntry | None:
        """A result, or the file that is shown at the URL. None leaves it to `entry`, its own."""
        rule = self.rule_for(url)
        holds = rule and (rule.forced or not self._is_answered(url, entry))
        if rule and holds and (answer := self._by_rule(rule, url, entry)):
            return answer
        # Cloudflare sends `/a.html` on to `/a`. That matters where a rule then takes over.
        if entry and self._is_hidden_by_a_rule(entry):
            return alias(self._proper_url(entry.parts))
        return None

    def as_served(self, url: str) -> str:
        """A host may serve `a/index.html` only as `/a`, from where its links lead elsewhere."""
        entry = self._folder.look_up(url) if self._rules or self._has_one_spelling else None
        if entry is None or entry.is_folder:
            return url
        if self._has_one_spelling:
            proper = self._proper_url(entry.parts)
            is_beside_it = urls.folder_of(proper) == urls.folder_of(url)
            return url if is_beside_it and not self._is_forced(url) else proper
        spellings = [url]
        while len(spellings) <= _RESPELLINGS:
            other = self._redirected(spellings[-1])
            if other is None or other in spellings or self._shown_at(other) != entry:
                break
            spellings.append(other)
        matters = len(spellings) > 2 or urls.folder_of(spellings[-1]) != urls.folder_of(url)
        return spellings[-1] if matters or not self._folder.look_up(spellings[-1]) else url

    def shows_another_file(self, url: str) -> bool:
        rule, look_up = self.rule_for(url), self._folder.look_up
        is_rewritten = rule and rule.forced and rule.status < 300 and not rule.needs_a_file
        target = urls.normalise(rule.target, url) if rule and is_rewritten else None
        return target is not None and look_up(target) != look_up(url)

    def _is_answered(self, url: str, entry: TreeEntry | None) -> bool:
        return (entry is not None and not entry.is_folder) or self._folder.may_be_computed(url)

    def _by_rule(self, rule: Rule, url: str, own: TreeEntry | None) -> Result | TreeEntry | None:
        if rule.status >= 400:
            return Reply(rule.status)
        location = urls.normalise(rule.target, url)
        if location is None:
            return Failure(Fault.BAD_LOCATION, rule.status)
        entry = self._folder.find(location)
        if rule.needs_a_file:
            return self._rewritten_to(urls.without_fragment(location).partition("?")[0], entry)
        again = self._rules.first_match(location, urls.path_of(location))
        is_the_same_rule = again is not None and again.path == rule.path
        if rule.status < 300:
            if entry and entry == own:
                return None
            # A host does not rewrite what it has rewritten.
            is_lost = is_the_same_rule and not entry and location.startswith(self._base)
            return Reply(404) if is_lost else alias(location)
        is_sent_on = again and again.forced and not is_the_same_rule
        # Netlify ignores a last slash, so a forced rule that adds or drops one goes round too.
        is_a_loop = again and again.forced and urls.normalise(again.target, location) == location
        only_respells = entry and entry == own and not self._is_hidden_by_a_rule(entry)
        if only_respells and not (is_sent_on or is_a_loop):
            return None
        return redirect(rule.status, location)

    def _rewritten_to(self, target: str, entry: TreeEntry | None) -> Result | TreeEntry:
        """Cloudflare applies no rule to a rewrite's target, but redirects an improper spelling."""
        if entry is None or entry.is_folder:
            return Reply(404)
        proper, usual = self._proper_url(entry.parts), self._folder.url_of(entry.parts)
        if target != proper:
            return alias(proper)
        return entry if self._is_forced(proper) or self._is_forced(usual) else alias(usual)

    def _proper_url(self, parts: Parts) -> str:
        file = "/" + self._folder.url_at(parts).removeprefix(self._base)
        return self._base + cloudflare.proper_path(self._html_handling, file)[1:]

    def _is_hidden_by_a_rule(self, entry: TreeEntry) -> bool:
        is_respelt = self._has_one_spelling and not entry.is_folder
        return is_respelt and self._is_forced(self._proper_url(entry.parts))

    def _is_forced(self, url: str) -> bool:
        rule = self.rule_for(url)
        return rule is not None and rule.forced

    def _shown_at(self, url: str) -> TreeEntry | None:
        """The file there, or the one that a rewrite shows. The host applies no rule to that."""
        if entry := self._folder.look_up(url):
            return entry
        rule = self.rule_for(url)
        target = urls.normalise(rule.target, url) if rule and rule.status < 300 else None
        return self._folder.look_up(target) if target else None

    def _redirected(self, url: str) -> str | None:
        """Where a rule sends it within the folder, even if there is a file."""
        rule = self.rule_for(url)
        if rule and rule.forced and 300 <= rule.status < 400 and rule.target.startswith("/"):
            return urls.origin_of(self._base) + rule.target
        return None
