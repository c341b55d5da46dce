"""The end of a process that has used the device."""

import os
import threading
from typing import NoReturn

from torch_npu import _native


def finalise() -> None:
    _native.call("Finalise")


def finalise_before_quick_exit() -> None:
    """multiprocessing ends a forked child with os._exit, after which npusan would miss its last records."""
    exit_at_once = os._exit

    def finalise_and_exit(status: int) -> NoReturn:
        try:
            # A watchdog thread calls this to end a kernel that hangs, and must not wait for it.
            if threading.current_thread() is threading.main_thread():
                finalise()
        finally:
            exit_at_once(status)

    setattr(os, "_exit", finalise_and_exit)
