#!/usr/bin/env python3
"""Measures calls from PyTorch for docs/pytorch.md. It needs a toolkit's set_env.sh."""

import ctypes
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measuring import ROOT, measure, row, table

CALLS = 2000


def cpu_seconds() -> tuple[float, float]:
    """Of this process and of npusan."""
    nanoseconds = Path(f"/proc/{os.environ['NPUSAN_ANALYZER']}/schedstat").read_text().split()[0]
    return time.process_time(), int(nanoseconds) / 1e9


def measure_calls(library: str) -> None:
    import torch

    launch = ctypes.CDLL(library).launch_twice
    x, y = torch.ones(64, device="npu"), torch.empty(64, device="npu")
    arguments = ctypes.c_void_p(x.data_ptr()), ctypes.c_void_p(y.data_ptr()), 64, torch.npu.current_stream()
    calls: dict[str, Callable[[], object]] = {
        "a launch that doubles 64 floats": lambda: launch(*arguments),
        "a tensor that is made and ends": lambda: torch.empty(64, device="npu"),
        "`x.add_(y)`": lambda: x.add_(y),
        "`y.cpu()`": y.cpu,
    }
    table("Cost", "Call", "Python, CPU µs", "npusan, CPU µs")
    for name, call in calls.items():
        call()
        before = cpu_seconds()
        for _ in range(CALLS):
            call()
        row(name, *(round((end - start) / CALLS * 1e6) for start, end in zip(before, cpu_seconds())))


def main() -> None:
    if len(sys.argv) > 1:
        return measure_calls(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "kernels.so")
        source = ROOT / "tests/pytorch/projects/doubler/kernels.asc"
        measure("bisheng", "-O2", "-shared", "-fPIC", source, "-o", library)
        print(measure("npusan", "run", "--", sys.executable, __file__, library).output)


if __name__ == "__main__":
    main()
