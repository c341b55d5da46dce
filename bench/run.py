#!/usr/bin/env python3
"""Measures npusan on the programs in this folder, and prints the tables of docs/performance.md."""

import argparse
import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BIN = ROOT / "build/bin"

# Records, and the CPU seconds that msSanitizer takes for them; see docs/performance.md.
WORKLOADS = {
    "stream": (10**6, 19.0),
    "scalar": (10**6, 11.1),
    "strided": (10**5, 6.9),
    "matmul": (10**5, 2.6),
}
# What the program does, and its records at the larger of two sizes.
STRESS = {
    "racing": ("a race in every turn", 10**6),
    "barriers": ("72 cores at a barrier in every turn", 10**6),
    "turns": ("48 cores that copy between barriers", 10**6),
    "launches": ("10,000 launches", 320_000),
    "allocations": ("100,000 live allocations", 400_000),
    "blocks": ("65,000 blocks", 260_000),
    "atomics": ("65,000 blocks that add to one row", 520_000),
    "scattered": ("scattered scalar stores", 10**6),
}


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


@dataclass
class Check:
    dump: Path
    cpu: float
    mebibytes: float

    def cells(self) -> list[str]:
        return [f"{self.cpu:.3f}", f"{self.mebibytes:.0f}"]


class Bench:
    """Each program is built, and each dump made and checked, once for all sections."""

    def __init__(self, folder: Path, large: bool) -> None:
        self.folder = folder
        self.large = large

    @functools.cache
    def build(self, source: str, *flags: str) -> Path:
        program = self.folder / (Path(source).stem + "".join(flags))
        measure(
            BIN / "npusan-cc", "-O2", *flags, f"-I{ROOT}/tests/cases", ROOT / "bench" / source, "-o", program
        )
        return program

    def instrumented(self, name: str) -> Path:
        return self.build("workloads.asc" if name in WORKLOADS else "stress.asc", "--sanitizer")

    @functools.cache
    def check(self, name: str, records: int) -> Check:
        status = 1 if name == "racing" else 0
        dump = self.folder / f"{name}-{records}.npurec"
        program = self.instrumented(name)
        measure(BIN / "npusan", "run", "--dump", dump, "--", program, name, records, status=status)
        command = [BIN / "npusan", "check", dump]
        cost = measure(*command, repeats=5, status=status)
        return Check(dump, cost.cpu, peak_mebibytes(*command, status=status))

    def reports_fault(self, name: str, records: int) -> bool:
        report = self.folder / "report.json"
        command = [self.instrumented(name), name, records, "fault"]
        measure(BIN / "npusan", "run", "--report", f"json:{report}", "--", *command, status=1)
        kinds = [finding["kind"] for finding in json.loads(report.read_text())["findings"]]
        return kinds == ["out-of-bounds"]

    def checking(self) -> None:
        costs = ["CPU s", "MiB", "Floor s", "msSanitizer CPU s", "Times as fast"]
        table("Checking", "Workload", "Records", *costs, "Bytes a record", "Fault found")
        for name, (records, peer) in WORKLOADS.items():
            check = self.check(name, records)
            floor = measure(BIN / "npusan-probes", "floor", check.dump, repeats=5)
            count, size = map(int, floor.output.split())
            figures = [*check.cells(), f"{floor.cpu:.3f}", peer, f"{peer / check.cpu:.0f}"]
            found = "yes" if self.reports_fault(name, records) else "NO"
            row(name, f"{count:,}", *figures, f"{size / count:.1f}", found)

    def scaling(self) -> None:
        table("Scaling", "Program", "Records", "CPU s", "MiB", "With a tenth: CPU s", "MiB", "Time ratio")
        sizes = {
            name: (name, 10 * records if self.large else 10**6) for name, (records, _) in WORKLOADS.items()
        }
        for name, (title, records) in (sizes | STRESS).items():
            whole, tenth = self.check(name, records), self.check(name, records // 10)
            row(title, f"{records:,}", *whole.cells(), *tenth.cells(), f"{whole.cpu / tenth.cpu:.1f}")

    def running(self) -> None:
        table("Running", "Workload", "Uninstrumented, wall s", "`npusan run`, wall s", "Ratio")
        plain = {}
        for name, (records, _) in WORKLOADS.items():
            plain[name] = measure(self.build("workloads.asc"), name, records, repeats=3).wall
            command = [self.instrumented(name), name, records]
            checked = measure(BIN / "npusan", "run", "--", *command, repeats=3).wall
            row(name, f"{plain[name]:.2f}", f"{checked:.2f}", f"{checked / plain[name]:.2f}")
        loop = measure(BIN / "npusan-probes", "stream", WORKLOADS["stream"][0], repeats=3).wall
        print(
            f"\nThe plain C++ loop takes {loop:.2f} s; the model, {plain['stream'] / loop:.2f} times that."
        )
        print(f"Writing a record takes {measure(BIN / 'npusan-recording').output.strip()} ns.")

    def compiling(self) -> None:
        table("Compiling", "Ascend C example", "First build, CPU s", "Rebuild, CPU s", "Rebuild, wall s")
        for source in sorted(ROOT.glob("examples/ascend_c/*.asc")):
            os.environ["XDG_CACHE_HOME"] = str(self.folder / source.stem)
            command = [BIN / "npusan-cc", "--sanitizer", source, "-o", self.folder / "example"]
            first, again = measure(*command), measure(*command, repeats=3)
            row(source.name, f"{first.cpu:.1f}", f"{again.cpu:.1f}", f"{again.wall:.1f}")


SECTIONS = {
    section.__name__: section for section in (Bench.checking, Bench.scaling, Bench.running, Bench.compiling)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default: the first three")
    parser.add_argument("--large", action="store_true", help="scale up to 1e7 records, which needs 20 GiB")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}")
    if "compiling" in options.sections and "ASCEND_HOME_PATH" not in os.environ:
        parser.error("compiling needs ASCEND_HOME_PATH")
    targets = ["npusan", "npusan-cc", "npusan-probes", "npusan-recording"]
    measure("cmake", "--build", ROOT / "build", "--target", *targets)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.large)
        for name in options.sections or ["checking", "scaling", "running"]:
            SECTIONS[name](bench)


if __name__ == "__main__":
    main()
