"""The keys and tokens in the links that a site shows to someone who is signed in."""

import re
from urllib.parse import unquote

is_token = re.compile(
    r".*(?:nonce|[cx]srf|token|sesskey|sectok|form_?key).*|[0-9a-f]{32}", re.IGNORECASE
).fullmatch
_QUERY = re.compile(r"""(?:[?;]|#(?=\w+=))[^\s"<>#]+""")  # a fragment may hold one too
_PARAMETER = re.compile(r"(?<=[?&;#])([^=&;?]+=)?([^&;]+)")
_RUN = re.compile(r"[A-Za-z0-9_+/-]{16,}")
# Words and dates seldom go from a letter to a digit and back, or from small to capital.
_SWITCH = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])")
_is_unbroken = re.compile(r"[A-Za-z0-9]{32}|\d{20}|(?=[a-z]*\d)[a-z0-9]{20}").search


def is_random(value: str) -> bool:
    """Whether it holds a long run that no person would have typed."""
    return any(
        _is_unbroken(run) or len(_SWITCH.findall(run)) >= max(4, len(run) / 7)
        for run in _RUN.findall(value)
    )


def without_tokens(text: str) -> str:
    """Whoever reads a feed's key or a form's token can use it, so such values become `***`."""

    def masked(parameter: re.Match[str]) -> str:
        name, value = parameter.groups("")
        is_secret = is_token(unquote(name[:-1])) or is_random(unquote(value))
        return f"{name}***" if is_secret else parameter[0]

    return _QUERY.sub(lambda query: _PARAMETER.sub(masked, query[0]), text)
