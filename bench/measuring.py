"""Times commands and prints Markdown tables."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"


@dataclass
class Cost:
    cpu: float
    wall: float
    output: str


def measure(*command: object, repeats: int = 1, status: int = 0) -> Cost:
    """The median run by CPU time, which includes that of child processes."""
    words = list(map(str, command))
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
            assert child.stdout is not None
            output = child.stdout.read()
            _, outcome, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(outcome)
        wall = time.perf_counter() - start
        if child.returncode != status:
            sys.exit(f"{' '.join(words)} gave status {child.returncode}:\n{output}")
        costs.append(Cost(usage.ru_utime + usage.ru_stime, wall, output))
    median = statistics.median_low(cost.cpu for cost in costs)
    return next(cost for cost in costs if cost.cpu == median)


def peak_mebibytes(*command: object, status: int) -> float:
    # A child of this process would inherit its peak memory, so a small program stands between.
    with tempfile.NamedTemporaryFile("r") as peak:
        measure("/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *command, status=status)
        return int(peak.read()) / 1024


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(title: str, *headings: str) -> None:
    print(f"\n## {title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def in_turns(first: Callable[[], float], second: Callable[[], float], seconds: float) -> Sequence[float]:
    """Takes 3 to 41 pairs of figures, as time allows. Gives their medians, and the median of their ratios.

    The machine's speed drifts, so a pair is taken back to back, and each side goes first in every other pair.
    """
    pairs: list[tuple[float, float]] = []
    end = time.monotonic() + seconds
    while len(pairs) < 3 or (len(pairs) < 41 and time.monotonic() < end):
        pairs.append((first(), second()) if len(pairs) % 2 else (second(), first())[::-1])
    columns = [a for a, _ in pairs], [b for _, b in pairs], [a / b for a, b in pairs]
    return [statistics.median(column) for column in columns]
