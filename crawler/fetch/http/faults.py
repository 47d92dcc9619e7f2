"""From the exceptions of a failed request to what they mean."""

import errno
import os
import re
import ssl
from http.cookies import CookieError

import aiohttp
from aiohttp.http import HttpProcessingError

from crawler import urls
from crawler.fetch.http.dns import LookupFailedError
from crawler.fetch.http.tls import Tls
from crawler.model import Reason
from crawler.rules.results import Failure, Fault, Skipped

# The guard's refusal travels as an error number, which alone survives when the errors from a
# host's several addresses are merged. No system uses this one.
GUARD_ERRNO = 0x7FFF

# Each row has the codes of OpenSSL, macOS and Windows.
_SELF_SIGNED = (18,)
_UNTRUSTED_ROOT = (19, -67843, 0x800B0109)
_WRONG_HOST = (62, 64, -67602, 0x800B010F)
_REJECTED_BY_BROWSERS = {
    (9, -67819): "not valid yet",
    (10, -67818, 0x800B0101): "expired",
    _SELF_SIGNED: "self-signed",
    _UNTRUSTED_ROOT: "signed by an untrusted root",
    (23, -67820, 0x80092010): "revoked",
    _WRONG_HOST: "made for another host",
}
_ISSUER_MISSING = (2, 20, 21, -25318, 0x800B010A)

# Its parser quotes the line that it refuses. We take only the name, as the value may be a secret.
_bad_header = re.compile(
    r"(?i)(?:header|content-length|transfer-encoding)[^\n]*\n\n *b['\"]"
    r"([^:\n]{1,80}(?=:)|[a-z ]{1,40}(?=['\"]))"
).search

# aiohttp raises the last two for a URL or a cookie that it cannot put into a request.
REQUEST_ERRORS = (aiohttp.ClientError, HttpProcessingError, OSError, ValueError, CookieError)


def result_of_error(error: BaseException, proxy: str | None, tls: Tls) -> Failure | Skipped:
    """Messages are our own: an exception's text may hold a proxy's password."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        if proxy and urls.is_secure(proxy) and _is_the_proxy(error, proxy):
            return Failure(Fault.PROXY_FAILURE, detail="its certificate is not trusted")
        return _observe_certificate(_code_of(error), _root_of(error), tls)
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return Failure(Fault.PROXY_FAILURE, detail=f"status {error.status}")
    if isinstance(error, aiohttp.ClientSSLError | ssl.SSLError):
        return Failure(Fault.TLS_FAILURE)
    if isinstance(error, aiohttp.ClientConnectorError):
        return Failure(Fault.PROXY_FAILURE) if proxy else _observe_connect(error.os_error)
    if isinstance(error, TimeoutError):
        return Failure(Fault.TIMEOUT)
    if isinstance(error, aiohttp.InvalidURL | UnicodeError):
        return Failure(Fault.INVALID_URL)
    if isinstance(error, aiohttp.ClientConnectionError | OSError):
        return Failure(Fault.DROPPED)
    if isinstance(error, aiohttp.ClientResponseError) and (header := _bad_header(error.message)):
        return Failure(Fault.BAD_HEADER, detail=header[1])
    if isinstance(error, aiohttp.ClientResponseError) and "Bad status line" in error.message:
        return Failure(Fault.GARBLED, detail="its status line is not valid HTTP")
    return Failure(Fault.GARBLED)


def is_wrong_host(error: BaseException) -> bool:
    is_certificate = isinstance(error, aiohttp.ClientConnectorCertificateError)
    return is_certificate and _code_of(error) in _WRONG_HOST


def _is_the_proxy(error: aiohttp.ClientConnectorCertificateError, proxy: str) -> bool:
    return error.host == urls.host_of(proxy) and error.port == (urls.port_of(proxy) or 443)


def _code_of(error: BaseException) -> int:
    return getattr(getattr(error, "certificate_error", None), "verify_code", 0)


def _root_of(error: aiohttp.ClientConnectorCertificateError) -> str:
    """Empty unless its root is what is wrong. A system's verifier does not say which it is."""
    is_unknown = _code_of(error) in (*_SELF_SIGNED, *_UNTRUSTED_ROOT, *_ISSUER_MISSING)
    return getattr(error.certificate_error, "root", "unnamed") if is_unknown else ""


def _observe_connect(error: OSError) -> Failure | Skipped:
    if isinstance(error, LookupFailedError):
        return Failure(error.fault)
    if error.errno == GUARD_ERRNO:
        return Skipped(Reason.PRIVATE_ADDRESS)
    if error.errno == errno.ECONNREFUSED or isinstance(error, ConnectionRefusedError):
        return Failure(Fault.REFUSED)
    return Failure(Fault.NO_ROUTE, detail=os.strerror(error.errno) if error.errno else "")


def _observe_certificate(code: int, root: str, tls: Tls) -> Failure:
    if not tls.has_roots and code in (*_UNTRUSTED_ROOT, *_ISSUER_MISSING):
        return Failure(Fault.UNKNOWN_ISSUER, detail="this machine has no root certificates")
    for codes, detail in _REJECTED_BY_BROWSERS.items():
        if code in codes:
            return Failure(Fault.BAD_CERTIFICATE, detail=detail, root=root)
    return Failure(
        Fault.UNKNOWN_ISSUER if code in _ISSUER_MISSING else Fault.TLS_FAILURE, root=root
    )
