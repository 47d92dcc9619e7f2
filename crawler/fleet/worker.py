"""A process that audits one site: a pickled task comes in, and a pickled report goes out."""

import os
import pickle
import sys
import threading

from crawler.fleet.site import audit_site
from crawler.tuning import tune_memory


def _exit_with_parent() -> None:
    os.read(0, 1)  # returns when the parent's end of the pipe closes
    os._exit(1)


if __name__ == "__main__":
    tune_memory()
    url, config = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    pickle.dump(audit_site(url, config), sys.stdout.buffer)
