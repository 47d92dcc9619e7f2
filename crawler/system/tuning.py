"""Settings for a process that is all ours. The library leaves its user's process alone."""

import gc


def tune_memory() -> None:
    gc.freeze()
    gc.set_threshold(100_000)  # we make many objects, and hardly any cycles
    # Having freed one large block, glibc stops returning each page's buffers to the system.
    bytes(4 << 20)
