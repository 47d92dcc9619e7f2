"""TLS as lenient as a browser's, and no more."""

import contextlib
import hashlib
import os
import ssl
import sys
from pathlib import Path

from crawler.errors import UsageError

# There the system verifies certificates, and Python may have no roots of its own.
USES_SYSTEM_VERIFIER = sys.platform in ("darwin", "win32")
_LEGACY_SERVER_CONNECT = 0x4  # OpenSSL's option, which `ssl` names only from Python 3.12


class _NamingTheRoot(ssl.SSLObject):
    """Its errors say where the rejected chain ends, so that those of two hosts can be compared."""

    def do_handshake(self) -> None:
        try:
            super().do_handshake()
        except ssl.SSLCertVerificationError as error:
            # Only this inner object gives the certificates' fields, so do without if it changes.
            with contextlib.suppress(AttributeError, LookupError, TypeError):
                last = vars(self)["_sslobj"].get_unverified_chain()[-1]
                fields = last.get_info()
                is_root = fields["issuer"] == fields["subject"]
                root = last.public_bytes() if is_root else repr(fields["issuer"])
                vars(error)["root"] = hashlib.sha256(root.encode()).hexdigest()[:16]
            raise


class Tls:
    """Makes the TLS contexts, each on first use."""

    def __init__(self, ca_file: Path | str | None) -> None:
        self.has_roots = True  # without any, a good certificate looks untrusted
        self._ca_file = ca_file
        self._contexts: dict[bool, ssl.SSLContext] = {}
        if ca_file:
            self.context(verify=True)

    def context(self, verify: bool) -> ssl.SSLContext:
        """Made on first use, since loading the roots is slow."""
        if verify not in self._contexts:
            context = self._verifying() if verify else _accepting_anything()
            context.options |= _LEGACY_SERVER_CONNECT
            context.set_ciphers("DEFAULT")  # Python's own list lacks RSA key exchange
            context.set_alpn_protocols(["http/1.1"])
            self._contexts[verify] = context
        return self._contexts[verify]

    def _verifying(self) -> ssl.SSLContext:
        context: ssl.SSLContext
        if USES_SYSTEM_VERIFIER:
            import truststore

            context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        else:
            context = ssl.create_default_context()
            context.sslobject_class = _NamingTheRoot
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            folder = ssl.get_default_verify_paths().capath
            self.has_roots = bool(context.get_ca_certs() or (folder and os.listdir(folder)))
        if self._ca_file:
            try:
                context.load_verify_locations(self._ca_file)
            except OSError as error:
                is_content = isinstance(error, ssl.SSLError)
                cause = "not PEM certificates" if is_content else error.strerror
                raise UsageError(f"bad ca-file {self._ca_file}: {cause}") from None
        return context


def _accepting_anything() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
