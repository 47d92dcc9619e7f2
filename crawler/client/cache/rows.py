"""Answers as JSON. The keys here are the file's format, and no class's name is among them."""

import json
from array import array
from collections.abc import Sequence
from typing import Any

from crawler.model import Reason
from crawler.parse.document import (
    Document,
    Fingerprint,
    Links,
    Metadata,
    Occurrence,
    PageKind,
    Span,
)
from crawler.rules.anchors import Anchors
from crawler.rules.media import Media
from crawler.rules.observations import (
    Failure,
    Fault,
    Observation,
    Redirect,
    RedirectKind,
    Reply,
    Skipped,
    Via,
)
from crawler.system.compression import unpack

_META_KEYS = ("title", "canonical", "noindex", "nofollow", "asks_password", "is_blank", "sketch")


def encode_answer(seen: Observation, page: Document | None) -> str:
    return json.dumps([_observation_row(seen), page and _document_row(page)], ensure_ascii=False)


def decode_answer(packed: bytes) -> tuple[Observation, Document | None]:
    seen, page = json.loads(unpack(packed))
    return _observation(*seen), page and _document(page)


def encode_occurrences(occurrences: Sequence[Occurrence]) -> str:
    rows = [
        [o.url, o.href, o.element, o.line, o.text, o.role, o.span, o.offset] for o in occurrences
    ]
    return json.dumps(rows, ensure_ascii=False)


def decode_occurrences(packed: bytes) -> list[Occurrence]:
    return [
        Occurrence(url, href, element, line, text, role, span and Span(*span), *offset)
        for url, href, element, line, text, role, span, *offset in json.loads(unpack(packed))
    ]


def _observation_row(seen: Observation) -> list[Any]:
    match seen:
        case Reply():
            body = seen.is_markup, seen.digests, seen.sounds_missing
            return ["reply", seen.status, seen.media, seen.via, *body]
        case Redirect():
            more = seen.sets_cookie, seen.made_up_end
            return ["redirect", seen.status, seen.location, seen.kind, seen.via, *more]
        case Failure():
            return ["failure", seen.fault, seen.status, seen.detail, seen.root]
        case Skipped():
            return ["skipped", seen.reason]


def _observation(kind: str, *row: Any) -> Observation:
    """Format 3 added one value to the end of each, so the rows of format 2 are read as they are."""
    if kind == "reply":
        return Reply(row[0], Media(row[1]), Via(row[2]), None, row[3], tuple(row[4]), *row[5:])
    if kind == "redirect":
        return Redirect(row[0], row[1], RedirectKind(row[2]), Via(row[3]), *row[4:])
    return Failure(Fault(row[0]), *row[1:]) if kind == "failure" else Skipped(Reason(row[0]))


def _document_row(page: Document) -> dict[str, Any]:
    return {
        "links": page.links.as_stored(),
        "anchors": page.anchors.pack(),
        "kind": page.kind,
        **{key: getattr(page.meta, key) for key in _META_KEYS},
        "integrity": page.integrity,
        "as_written": page.as_written,
        "phrases": page.fingerprint.phrases.tobytes().hex() if page.fingerprint else "",
        "words": page.fingerprint and page.fingerprint.words.tobytes().hex(),
    }


def _document(row: dict[str, Any]) -> Document:
    return Document(
        Links({int(role): urls for role, urls in row["links"].items()}),
        Anchors.unpack(row["anchors"]),
        PageKind(row["kind"]),
        Metadata(**{key: row[key] for key in _META_KEYS if key in row}),
        row["integrity"],
        row["as_written"],
        fingerprint=None if row.get("words") is None else _fingerprint(row),
    )


def _fingerprint(row: dict[str, Any]) -> Fingerprint:
    return Fingerprint(*(array("I", bytes.fromhex(row[key])) for key in ("words", "phrases")))
