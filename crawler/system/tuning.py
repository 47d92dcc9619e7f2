"""Settings for a process that is all ours. The library leaves its user's process alone."""

import contextlib
import gc
import os
from collections.abc import Iterator

_is_ours = False


def tune_process(spare_megabytes: int = 4) -> None:
    global _is_ours
    _is_ours = True
    gc.freeze()
    gc.set_threshold(500_000)  # we make many objects, and hardly any cycles
    # Having freed one large block, glibc keeps as much for the next page instead of returning it.
    bytes(spare_megabytes << 20)


@contextlib.contextmanager
def importing_aiohttp() -> Iterator[None]:
    """On import it loads the system's certificates twice, for defaults that we never use."""
    if not _is_ours:
        yield
        return
    given = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        yield
    finally:
        if given is None:
            del os.environ["SSL_CERT_FILE"]
        else:
            os.environ["SSL_CERT_FILE"] = given
