"""Second requests for pages, whose answers are compared with others and never enter the graph."""

from crawler.core.jobs import Job, Need, Purpose, Response
from crawler.core.novelty import KnownContent, NewContent
from crawler.rules.url_patterns import section_of


class PageProbes:
    def __init__(self) -> None:
        self.jobs: list[Job] = []  # not yet handed to the frontier
        self._answers: dict[tuple[str, str], list[Response]] = {}
        self._being_tested: set[str] = set()  # sections
        self._is_restless: dict[str, bool] = {}  # by section

    def lasting(self, url: str, own: NewContent, known: KnownContent) -> NewContent | None:
        """Of what a page has of its own, what it has when asked again. None until that is known.

        One page of a section is asked again, and the others only if its text changed by itself.
        """
        section = section_of(url)
        is_restless = self._is_restless.get(section)
        if not own or is_restless is False:
            return own
        if is_restless is None and section in self._being_tested:
            return None
        if not (answers := self.answers(url, [""])):
            self._being_tested.add(section)
            return None
        again = answers[0].document
        lasting = own.shared_with(known.own(again)) if again else own
        self._is_restless[section] = is_restless or lasting != own
        return lasting

    def answers(self, url: str, spellings: list[str]) -> list[Response] | None:
        """One for each spelling of the URL, of which an empty one is the URL itself."""
        if all(self._answers.get((url, spelling)) for spelling in spellings):
            return [self._answers[url, spelling].pop() for spelling in spellings]
        job = Job(url, Need.LINKS, Purpose.REPEAT, with_fingerprint=True)
        self.jobs += (job._replace(spelling=spelling) for spelling in spellings)
        return None

    def record(self, job: Job, answer: Response) -> None:
        self._being_tested.discard(section_of(job.url))
        self._answers.setdefault((job.url, job.spelling), []).append(answer)
