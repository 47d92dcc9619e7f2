"""From links to GitHub to one GraphQL query, and from its result to what is known of each."""

import json
import re
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple
from urllib.parse import unquote

from crawler import urls
from crawler.rules.media import Media, media_of_name
from crawler.rules.parameters import parameters_of

_PATH = re.compile(r"/([\w-]{1,39})/([\w.-]{1,100}?)(?:\.git)?(?:/(.*?))?/?", re.ASCII)
_NUMBERED = re.compile(r"(issues|pull|discussions)/([1-9]\d{0,8})(?:/(?:files|commits))?")
_REF_PARTS = 3  # a branch's name may hold slashes, so the path may begin after any of them
_READMES = ("HEAD:.github/README.md", "HEAD:README.md")  # in the order in which GitHub looks
_README_TAB = "readme-ov-file"
_TEXT = "... on Blob { text byteSize }"


class Field(NamedTuple):
    """A field of `Repository` with one argument. Its value is sent apart, so it stays text."""

    name: str
    argument: str
    value: str | int
    selection: str = ""


class Question(NamedTuple):
    """What the API is asked about one link."""

    owner: str
    name: str
    fields: tuple[Field, ...] = ()  # the link works if any of them exists
    probe: Field | None = None  # if this exists, the others' absence means that it does not
    readmes: tuple[Field, ...] = ()
    is_whole: bool = True  # or else the API knows of the repository, but not of this page


class Outcome(Enum):
    """Whether the API found the thing, and if not, which part it lacked."""

    EXISTS = auto()
    NO_REPOSITORY = auto()
    NO_FILE = auto()  # though its branch, tag or commit is there
    ABSENT = auto()  # but it may have been renamed or transferred
    UNKNOWN = auto()


class ApiResult(NamedTuple):
    """The API's answer to one `Question`."""

    outcome: Outcome
    is_private: bool = False
    full_name: str = ""  # today's `owner/name`
    markdown: str | None = None  # what the page shows, if that was asked for and could be had


def question_for(url: str, *, with_anchors: bool) -> Question | None:
    """None for a page that cannot be a repository's."""
    match = _PATH.fullmatch(urls.path_of(url))
    if match is None:
        return None
    question, rest = Question(match[1], match[2]), match[3] or ""
    kind, _, below = unquote(rest).partition("/")
    if not rest:
        # Another tab shows the licence or the like in the README's place.
        shows_it = dict(parameters_of(url)).get("tab", _README_TAB) == _README_TAB
        names = _READMES if with_anchors and shows_it else ()
        return question._replace(readmes=tuple(_object(name, _TEXT) for name in names))
    if (numbered := _NUMBERED.fullmatch(rest)) and (kind == "pull" or "/" not in below):
        name = "discussion" if numbered[1] == "discussions" else "issueOrPullRequest"
        return question._replace(fields=(Field(name, "number", int(numbered[2])),))
    if kind in ("blob", "tree", "raw") and re.fullmatch(r"(?!.*//)[^/:^~@]+(?:/[^:]+)?", below):
        return _about_a_path(question, below.split("/"), with_anchors and kind == "blob")
    if kind == "commit" and re.fullmatch(r"[0-9a-f]{7,40}", below):
        return question._replace(fields=(_object(below),))
    if kind == "releases" and below.startswith("tag/"):
        tag = below.removeprefix("tag/")  # which has a page even if it has no Release
        fields = Field("release", "tagName", tag), _object(f"refs/tags/{tag}")
        return question._replace(fields=fields)
    # Every repository has these pages, whatever its settings.
    return question._replace(is_whole=rest in ("releases", "tags", "pulls"))


def request_for(questions: Sequence[Question]) -> bytes:
    variables: dict[str, str | int] = {}

    def variable(value: str | int) -> str:
        variables[name := f"v{len(variables)}"] = value
        return f"${name}"

    def selected(number: int, field: Field) -> str:
        call = f"{field.name}({field.argument}: {variable(field.value)})"
        return f"f{number}: {call} {{ __typename {field.selection} }}"

    parts = [
        f"r{number}: repository(owner: {variable(each.owner)}, name: {variable(each.name)})"
        " { nameWithOwner isPrivate isDisabled"
        f" {' '.join(selected(*pair) for pair in enumerate(_fields_of(each)))} }}"
        for number, each in enumerate(questions)
    ]
    types = (f"${k}: {'Int' if isinstance(v, int) else 'String'}!" for k, v in variables.items())
    query = f"query({', '.join(types)}) {{ {' '.join(parts)} }}"
    return json.dumps({"query": query, "variables": variables}).encode()


def results_in(body: bytes, questions: Sequence[Question]) -> list[ApiResult] | None:
    """None if it is not the answer to such a query."""
    try:
        reply = json.loads(body)
        errors = {tuple(e["path"][:2]): e.get("type") for e in reply.get("errors") or ()}
        return [
            _result(question, f"r{number}", reply["data"][f"r{number}"], errors)
            for number, question in enumerate(questions)
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _about_a_path(question: Question, parts: list[str], with_anchors: bool) -> Question:
    selection = _TEXT if with_anchors and media_of_name(parts[-1]) is Media.MARKDOWN else ""
    cuts = range(1, min(len(parts), _REF_PARTS) + 1)
    names = (f"{'/'.join(parts[:cut])}:{'/'.join(parts[cut:])}" for cut in cuts)
    fields = tuple(_object(name, selection) for name in names)
    return question._replace(fields=fields, probe=_object(f"{parts[0]}:"))


def _object(expression: str, selection: str = "") -> Field:
    return Field("object", "expression", expression, selection)


def _fields_of(question: Question) -> list[Field]:
    return [*question.fields, *question.readmes, *filter(None, [question.probe])]


def _result(
    question: Question, alias: str, found: Any, errors: Mapping[tuple[str, ...], str | None]
) -> ApiResult:
    if found is None:
        is_absent = errors.get((alias,)) == "NOT_FOUND"
        return ApiResult(Outcome.NO_REPOSITORY if is_absent else Outcome.UNKNOWN)
    full_name = found["nameWithOwner"]
    if found["isDisabled"] or not _PATH.fullmatch(f"/{full_name}"):
        return ApiResult(Outcome.UNKNOWN)
    values = {field: found[f"f{number}"] for number, field in enumerate(_fields_of(question))}
    shown: Any = next(filter(None, map(values.get, (*question.fields, *question.readmes))), {})
    if not question.is_whole:
        outcome = Outcome.UNKNOWN
    elif not question.fields or shown:
        outcome = Outcome.EXISTS
    elif any(path[0] == alias and kind != "NOT_FOUND" for path, kind in errors.items()):
        outcome = Outcome.UNKNOWN  # the token may not look there
    else:
        outcome = Outcome.NO_FILE if question.probe and values[question.probe] else Outcome.ABSENT
    text = shown.get("text")  # that of a large file is cut short
    is_whole = text is not None and len(text.encode()) >= shown["byteSize"]
    is_the_page = is_whole and not _may_be_a_symlink(text)
    return ApiResult(outcome, found["isPrivate"], full_name, text if is_the_page else None)


def _may_be_a_symlink(text: str) -> bool:
    """Its blob is only the path of the file that GitHub shows."""
    return "\n" not in text and not text.startswith("#")
