"""Settings for a process that is all ours. The library leaves its user's process alone."""

import gc


def tune_process() -> None:
    gc.freeze()
    gc.set_threshold(500_000)  # we make many objects, and hardly any cycles
