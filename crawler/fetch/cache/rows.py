"""Answers as JSON. The keys here are the file's format, and no class's name is among them."""

import json
from array import array
from collections.abc import Sequence
from typing import Any

from crawler.model import Reason, Region
from crawler.parse.document import (
    Document,
    Fingerprint,
    Gist,
    Links,
    Lock,
    Metadata,
    Occurrence,
    PageKind,
    Span,
)
from crawler.rules.anchors import Anchors
from crawler.rules.media import Media
from crawler.rules.results import (
    Failure,
    Fault,
    Redirect,
    RedirectKind,
    Reply,
    Result,
    Skipped,
    Via,
)
from crawler.system.compression import unpack

_FLAGS = (
    "noindex",
    "nofollow",
    "asks_password",
    "is_blank",
    "has_crashed",
    "shows_an_error",
    "varies_by_agent",
)
# The fields of `Metadata`, by their keys in the file.
_META = {key: key for key in ("title", "canonical", *_FLAGS)} | {"sketch": "minhash"}
_HASHES = ("words", "phrases", "captions", "titles")  # the parts of a `Fingerprint`


def encode_answer(result: Result, page: Document | None) -> str:
    return json.dumps([_result_row(result), page and _document_row(page)], ensure_ascii=False)


def decode_answer(packed: bytes) -> tuple[Result, Document | None]:
    result, page = json.loads(unpack(packed))
    return _result(*result), page and _document(page)


def encode_occurrences(occurrences: Sequence[Occurrence]) -> str:
    rows = [
        [o.url, o.href, o.element, o.line, o.text, o.role, o.span, o.offset, o.region, o.heading]
        for o in occurrences
    ]
    return json.dumps(rows, ensure_ascii=False)


def decode_occurrences(packed: bytes) -> list[Occurrence]:
    """Each format added values to the end of a row, so older rows are read as they are."""
    rows = (Occurrence(*row) for row in json.loads(unpack(packed)))
    return [
        o._replace(span=o.span and Span(*o.span), region=o.region and Region(o.region))
        for o in rows
    ]


def _result_row(result: Result) -> list[Any]:
    match result:
        case Reply():
            body = result.is_as_declared, result.digests, result.sounds_missing
            return ["reply", result.status, result.media, result.via, *body]
        case Redirect():
            more = result.sets_cookie, result.probe_end
            return ["redirect", result.status, result.location, result.kind, result.via, *more]
        case Failure():
            return ["failure", result.fault, result.status, result.detail, result.root]
        case Skipped():
            return ["skipped", result.reason]


def _result(kind: str, *row: Any) -> Result:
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
        **{key: getattr(page.meta, field) for key, field in _META.items()},
        "gist": [page.meta.gist.length, page.meta.gist.packed.hex()],
        "lock": page.meta.lock,
        "integrity": page.integrity,
        "as_written": page.as_written,
        **(_fingerprint_row(page.fingerprint) if page.fingerprint else {}),
    }


def _document(row: dict[str, Any]) -> Document:
    return Document(
        Links({int(role): urls for role, urls in row["links"].items()}),
        Anchors.unpack(row["anchors"]),
        PageKind(row["kind"]),
        _metadata(row),
        row["integrity"],
        row["as_written"],
        fingerprint=None if row.get("words") is None else _fingerprint(row),
    )


def _metadata(row: dict[str, Any]) -> Metadata:
    length, passages = row.get("gist", (0, ""))
    return Metadata(
        **{field: row[key] for key, field in _META.items() if key in row},
        gist=Gist(length, bytes.fromhex(passages)),
        lock=Lock(row.get("lock", "")),
    )


def _fingerprint_row(fingerprint: Fingerprint) -> dict[str, str]:
    return {key: part.tobytes().hex() for key, part in zip(_HASHES, fingerprint, strict=True)}


def _fingerprint(row: dict[str, Any]) -> Fingerprint:
    return Fingerprint(*(array("I", bytes.fromhex(row.get(key, ""))) for key in _HASHES))
