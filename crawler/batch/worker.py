"""A process that audits one site: a task comes in, and a report goes out."""

import contextlib
import os
import threading

from crawler.batch.site import audit_site
from crawler.system.parent import Parent
from crawler.system.tuning import tune_process


def _exit_with(parent: Parent) -> None:
    with contextlib.suppress(EOFError):
        parent.receive()
    os._exit(1)


if __name__ == "__main__":
    tune_process()
    parent = Parent()
    with contextlib.suppress(EOFError, ConnectionError):
        task = parent.receive()
        threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
        parent.send(audit_site(task))
    os._exit(0)
