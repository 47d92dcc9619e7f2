"""From the exceptions of a failed request to what they mean."""

import errno
import os
import ssl
from http.cookies import CookieError

import aiohttp
from aiohttp.http import HttpProcessingError

from crawler.fetch.dns import LookupFailedError
from crawler.jobs import Fault, Observation

# The guard's refusal travels as an error number, which alone survives when the errors from a
# host's several addresses are merged. No system uses this one.
GUARD_ERRNO = 0x7FFF

# OpenSSL's X509_V_ERR codes.
_REJECTED_BY_BROWSERS = {
    9: "not valid yet",
    10: "expired",
    18: "self-signed",
    19: "signed by an untrusted root",
    23: "revoked",
    62: "made for another host",
    64: "made for another address",
}
_ISSUER_MISSING = {2, 20, 21}

# aiohttp raises the last two for a URL or a cookie that it cannot put into a request.
REQUEST_ERRORS = (aiohttp.ClientError, HttpProcessingError, OSError, ValueError, CookieError)


def observe_error(error: BaseException, *, proxied: bool) -> Observation:
    """Messages are our own: an exception's text may hold a proxy's password."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return _observe_certificate(error.certificate_error)
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return Observation(fault=Fault.PROXY_FAILURE, detail=f"status {error.status}")
    if isinstance(error, aiohttp.ClientSSLError | ssl.SSLError):
        return Observation(fault=Fault.TLS_FAILURE)
    if isinstance(error, aiohttp.ClientConnectorError):
        return (
            Observation(fault=Fault.PROXY_FAILURE) if proxied else _observe_connect(error.os_error)
        )
    if isinstance(error, TimeoutError):
        return Observation(fault=Fault.TIMEOUT)
    if isinstance(error, aiohttp.InvalidURL | UnicodeError):
        return Observation(fault=Fault.INVALID_URL)
    if isinstance(error, aiohttp.ClientConnectionError | OSError):
        return Observation(fault=Fault.DROPPED)
    return Observation(fault=Fault.GARBLED)


def _observe_connect(error: OSError) -> Observation:
    if isinstance(error, LookupFailedError):
        return Observation(fault=error.fault)
    if error.errno == GUARD_ERRNO:
        return Observation(fault=Fault.PRIVATE_ADDRESS)
    if error.errno == errno.ECONNREFUSED or isinstance(error, ConnectionRefusedError):
        return Observation(fault=Fault.REFUSED)
    return Observation(fault=Fault.NO_ROUTE, detail=os.strerror(error.errno) if error.errno else "")


def _observe_certificate(error: Exception) -> Observation:
    code = getattr(error, "verify_code", 0)
    if code in _REJECTED_BY_BROWSERS:
        return Observation(fault=Fault.BAD_CERTIFICATE, detail=_REJECTED_BY_BROWSERS[code])
    return Observation(fault=Fault.UNKNOWN_ISSUER if code in _ISSUER_MISSING else Fault.TLS_FAILURE)
