"""Names that differ only in how they are spelt, or by one typo."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import zip_longest

_LONGEST_NAME = 100  # in which a typo is looked for
_LONG_NAME = 9  # letters
_BETWEEN_DIGITS = re.compile(r"[\W_](?<=\d.)[\W_]*(?=\d)")  # a sign first is quick to find
_SIGN = re.compile(r"[^\w+#·]|_")  # C, C++ and C# are three names
_KEYS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def spelling(text: str) -> str:
    """Without letter case and punctuation, but 1.23 stays apart from 12.3."""
    text = _BETWEEN_DIGITS.sub("·", text.casefold())
    if text.isascii():
        return _SIGN.sub("", text)
    return _SIGN.sub(_if_part_of_a_letter, unicodedata.normalize("NFC", text))


class TypoIndex:
    """Finds the names that a typed one is a typo away from, in time that does not grow with them.

    Two names that are one edit apart become equal when at most one letter is dropped from each.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._by_length: defaultdict[int, list[str]] = defaultdict(list)
        for name in names:
            self._by_length[len(name)].append(name)
        self._by_digits = cache(self._grouped_by_digits)
        self._index = cache(self._shortened)

    def near(self, typed: str) -> list[str]:
        if len(typed) > _LONGEST_NAME:
            return []
        indexes = [self._index(len(typed) + more, _digits(typed)) for more in (-1, 0, 1)]
        found = (index.get(short, ()) for index in indexes for short in _one_dropped(typed))
        return sorted({name for names in found for name in names if _is_typo(typed, name)})

    def _grouped_by_digits(self, length: int) -> dict[tuple[str, ...], list[str]]:
        groups = defaultdict(list)
        for name in self._by_length[length]:
            groups[_digits(name)].append(name)
        return groups

    def _shortened(self, length: int, digits: tuple[str, ...]) -> dict[str, list[str]]:
        index = defaultdict(list)
        for name in self._by_digits(length).get(digits, ()):
            for short in _one_dropped(name):
                index[short].append(name)
        return index


def is_by_accident(typed: str, meant: str, text: str) -> bool:
    """Whether it is surely a typo, and not another word, as `expert` is beside `export`."""
    wrong = [pair for pair in zip(typed.lower(), meant.lower(), strict=False) if len(set(pair)) > 1]
    if len(typed) == len(meant) and len(wrong) == 1 and not _are_neighbours(*wrong[0]):
        return False
    return not _spells_it_so(text, typed, meant)


def may_be_another_word(meant: str, text: str) -> bool:
    """Whether `meant` is too short to be sure of, and the link's text does not spell it."""
    is_short = sum(map(str.isalpha, meant)) < _LONG_NAME
    return is_short and spelling(meant) not in spelling(text)


def _are_neighbours(*letters: str) -> bool:
    keys = [(y, row.find(each)) for each in letters for y, row in enumerate(_KEYS) if each in row]
    return len(keys) == 2 and all(abs(a - b) <= 1 for a, b in zip(*keys, strict=True))


def _spells_it_so(text: str, typed: str, meant: str) -> bool:
    """Whether a link's text has the very word that would be the typo."""
    words, right = ({*map(str.casefold, _WORD.findall(name))} for name in (typed, meant))
    mistyped = (words - right) or {spelling(typed)}
    # A word that lacks a letter lies inside the right one, which must not count.
    for word in right - words:
        if any(wrong in word for wrong in mistyped):
            text = text.casefold().replace(word, " ")
    return any(word in spelling(text) for word in mistyped)


def _if_part_of_a_letter(sign: re.Match[str]) -> str:
    is_mark = unicodedata.category(sign[0])[0] == "M"
    return sign[0] if is_mark and sign.string[sign.start() - 1 : sign.start()].isalpha() else ""


def _digits(text: str) -> tuple[str, ...]:
    return tuple(_NUMBER.findall(text))


def _one_dropped(name: str) -> list[str]:
    return [name[:at] + name[at + 1 :] for at in range(len(name) + 1)]


def _is_typo(typed: str, meant: str) -> bool:
    """Whether they differ by one typing error, and not by what tells `getName` from `setName`."""
    at = next((n for n, (a, b) in enumerate(zip_longest(typed, meant)) if a != b), None)
    if at is None:
        return False
    if len(typed) == len(meant) and typed[at + 1 :] != meant[at + 1 :]:
        is_swap = (
            typed[at : at + 2] == meant[at : at + 2][::-1] and typed[at + 2 :] == meant[at + 2 :]
        )
        return is_swap and len(meant) >= 4
    longer = max(meant, typed, key=len)
    word = next((word for word in _WORD.finditer(longer) if word.start() < at < word.end()), None)
    if word is None:
        return False
    # A letter added to a whole word tends to make another word: `javax` is not `java`.
    if len(typed) > len(meant) and at == word.end() - 1 and typed[at] not in ("s", typed[at - 1]):
        return False
    return len(word[0]) >= (6 if len(typed) == len(meant) else 5)
