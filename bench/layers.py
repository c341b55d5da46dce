#!/usr/bin/env python3
"""Times each layer of layers.asc under `npusan run`, in turns with the same arithmetic on the host."""

import array
import ctypes
import ctypes.util
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measuring import BUILD, ROOT, in_turns, measure, row, table

GEMM_SIDE = 2048
SECONDS_EACH = 10


def launch_seconds(*command: object) -> float:
    return float(measure(*command).output.split()[0])


class Blas:
    """c = a * transposed(b), in float, on one thread."""

    def __init__(self) -> None:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        name = ctypes.util.find_library("openblas") or sys.exit("gemm needs the package libopenblas0")
        self.library = ctypes.CDLL(name)
        self.matrices = [array.array("f", [1]) * GEMM_SIDE**2 for _ in range(3)]
        self.seconds()

    def seconds(self) -> float:
        row_major, plain, transposed, side = 101, 111, 112, GEMM_SIDE
        a, b, c = (ctypes.c_void_p(matrix.buffer_info()[0]) for matrix in self.matrices)
        start = time.perf_counter()
        self.library.cblas_sgemm(row_major, plain, transposed, side, side, side, ctypes.c_float(1),
                                 a, side, b, side, ctypes.c_float(0), c, side)
        return time.perf_counter() - start


def build(program: Path, *flags: str) -> Path:
    source = ROOT / "bench/layers.asc"
    measure(BUILD / "bin/npusan-cc", *flags, f"-I{ROOT}/tests/cases", source, "-o", program)
    return program


def main() -> None:
    blas = Blas()
    one_core = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    with tempfile.TemporaryDirectory() as folder:
        checked = build(Path(folder, "checked"), "--sanitizer", "-O2")
        native = build(Path(folder, "native"), "-O3", "-march=native", "-ffast-math")
        table("Layers", "Layer", "Native, ms", "`npusan run`, ms", "Ratio", "On one host core, ms")
        for layer in sys.argv[1:] or ["rmsnorm", "softmax", "embedding", "gemm"]:
            run = [BUILD / "bin/npusan", "run", "--", checked, layer]
            loop: Callable[[], float] = partial(launch_seconds, native, layer, "native")
            yardstick = blas.seconds if layer == "gemm" else loop
            ours, theirs, ratio = in_turns(partial(launch_seconds, *run), yardstick, SECONDS_EACH)
            alone = min(launch_seconds(*one_core, *run) for _ in range(2))
            row(layer, f"{theirs * 1e3:.1f}", f"{ours * 1e3:.1f}", f"{ratio:.2f}", f"{alone * 1e3:.1f}")


if __name__ == "__main__":
    main()
