"""The end of a test or a process that has used the device."""

import os
from typing import NoReturn

from torch_npu import _native


def run_queued_tasks() -> None:
    """Under a late schedule, a test may end before its kernels have run."""
    if _native.call("IsInitialised"):
        _native.runtime.npusanRunQueuedTasks()


def finalise() -> None:
    _native.call("Finalise")


def finalise_before_quick_exit() -> None:
    """multiprocessing ends a forked child with os._exit, after which npusan would miss its last records."""
    exit_at_once = os._exit

    def finalise_and_exit(status: int) -> NoReturn:
        try:
            finalise()
        finally:
            exit_at_once(status)

    setattr(os, "_exit", finalise_and_exit)
