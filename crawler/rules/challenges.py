"""Recognising a bot challenge, which may come with any status.

Protected sites put these products' scripts and headers on their ordinary pages too, so each mark
here is one that only the challenge itself has.
"""

import re
from collections.abc import Mapping

SEARCHED_BYTES = 64 * 1024

_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "x-dd-b", "sg-captcha")
_MARKUP = (
    # Anubis and go-away
    rb"""<script[^>]{0,200}(?:id=["']?anubis_challenge|/\.within\.website/x/cmd/anubis/)""",
    rb"<script[^>]{0,200}/git/go-away/",
    # Cloudflare, AWS, DataDome, HUMAN and Sucuri
    rb"<script[^>]{0,200}>[^<]{0,400}(?:_cf_chl_opt|gokuProps|captcha-delivery\.com|sucuri_cloudp)",
    rb"""<(?:script|iframe)[^>]{0,200}(?:captcha-delivery\.com|captcha\.px-cdn\.net)""",
    rb"""<div id=["']px-captcha""",
    # Fastly, Imperva, Akamai, DDoS-Guard and SiteGround
    rb"<link[^>]{0,200}/_fs-ch-\w+/assets/styles",
    rb"<iframe[^>]{0,200}/_Incapsula_Resource",
    rb"""<div id=["']sec-if-cpt-container""",
    rb"<(?:script|link|meta)[^>]{0,200}/\.well-known/(?:ddos-guard/js-challenge|sgcaptcha)",
    rb"<title>\s*(?:Vercel Security Checkpoint|Client Challenge|Just a moment\.\.\.)\s*</title>",
    # F5
    rb"<title>Request Rejected</title>.{0,400}Your support ID is",
)
_is_challenge = re.compile(b"|".join(_MARKUP)).search


def has_challenge_header(headers: Mapping[str, str]) -> bool:
    return any(map(headers.__contains__, _HEADERS))


def is_challenge_page(markup: bytes) -> bool:
    return _is_challenge(markup, 0, SEARCHED_BYTES) is not None
