"""The parts of a template that are written only under some condition."""

import re

_TAG = re.compile(r"\{[{%]-?\s*(\w+)")
_CONDITIONS = ("if", "unless", "with")
_OTHER_BLOCKS = ("range", "define", "block", "for")


def is_conditional(template: str, text: str) -> bool:
    """Whether the first place of `text` lies in an `if`, of Go's templates or of Liquid's kin."""
    blocks: list[str] = []
    for word in _TAG.findall(template.partition(text)[0] if text in template else ""):
        if word in (*_CONDITIONS, *_OTHER_BLOCKS):
            blocks.append(word)
        elif blocks and word in ("end", f"end{blocks[-1]}"):
            blocks.pop()
    return any(block in _CONDITIONS for block in blocks)
