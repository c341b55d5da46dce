#!/usr/bin/env python3
"""Measures npusan on the programs in this folder, and prints the tables of docs/performance.md."""

import argparse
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
# Records at the larger of two sizes.
STRESS = {
    "racing": 10**6,
    "barriers": 10**6,
    "launches": 320_000,
    "allocations": 400_000,
    "blocks": 260_000,
    "scattered": 10**6,
}


@dataclass
class Cost:
    cpu: float
    wall: float
    mebibytes: float
    output: str


def measure(*command: object, repeats: int = 1, status: int = 0) -> Cost:
    """The median run by CPU time, which includes that of child processes."""
    costs = []
    for _ in range(repeats):
        # A child of this process would inherit its peak memory, so a small program stands between.
        with tempfile.NamedTemporaryFile("r") as peak:
            words = ["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *map(str, command)]
            start = time.perf_counter()
            with subprocess.Popen(
                words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            ) as child:
                assert child.stdout is not None
                output = child.stdout.read()
                _, outcome, usage = os.wait4(child.pid, 0)
                child.returncode = os.waitstatus_to_exitcode(outcome)
            wall = time.perf_counter() - start
            if child.returncode != status:
                sys.exit(f"{' '.join(words[6:])} gave status {child.returncode}:\n{output}")
            costs.append(Cost(usage.ru_utime + usage.ru_stime, wall, int(peak.read()) / 1024, output))
    median = statistics.median_low(cost.cpu for cost in costs)
    return next(cost for cost in costs if cost.cpu == median)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    row(*["---"] * len(headings))


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.dump = folder / "records.npurec"
        self.workloads = self.build("workloads.asc", "--sanitizer")
        self.plain = self.build("workloads.asc")
        self.stress = self.build("stress.asc", "--sanitizer")

    def build(self, source: str, *flags: str) -> Path:
        program = self.folder / (Path(source).stem + "".join(flags))
        measure(
            BIN / "npusan-cc", "-O2", *flags, f"-I{ROOT}/tests/cases", ROOT / "bench" / source, "-o", program
        )
        return program

    def check(self, program: Path, name: str, records: int) -> Cost:
        status = 1 if name == "racing" else 0
        measure(BIN / "npusan", "run", "--dump", self.dump, "--", program, name, records, status=status)
        return measure(BIN / "npusan", "check", self.dump, repeats=5, status=status)

    def reports_fault(self, name: str, records: int) -> bool:
        report = self.folder / "report.json"
        command = [self.workloads, name, records, "fault"]
        measure(BIN / "npusan", "run", "--report", f"json:{report}", "--", *command, status=1)
        return [finding["kind"] for finding in json.loads(report.read_text())["findings"]] == [
            "out-of-bounds"
        ]

    def checking(self) -> None:
        table(
            "Workload",
            "Records",
            "CPU s",
            "MiB",
            "Floor s",
            "Times msSanitizer",
            "Bytes a record",
            "Fault found",
        )
        for name, (records, peer) in WORKLOADS.items():
            cost = self.check(self.workloads, name, records)
            floor = measure(BIN / "npusan-probes", "floor", self.dump, repeats=5)
            count, size = map(int, floor.output.split())
            found = "yes" if self.reports_fault(name, records) else "NO"
            figures = [
                f"{cost.cpu:.3f}",
                f"{cost.mebibytes:.0f}",
                f"{floor.cpu:.3f}",
                f"{peer / cost.cpu:.0f}",
            ]
            row(name, f"{count:,}", *figures, f"{size / count:.1f}", found)

    def scaling(self, large: bool) -> None:
        table("Program", "Records", "CPU s", "MiB", "With a tenth: CPU s", "MiB", "Time ratio")
        sizes = [
            (self.workloads, name, records * (10 if large else 1)) for name, (records, _) in WORKLOADS.items()
        ]
        for program, name, records in sizes + [(self.stress, *entry) for entry in STRESS.items()]:
            whole, tenth = (self.check(program, name, count) for count in (records, records // 10))
            figures = [
                text for cost in (whole, tenth) for text in (f"{cost.cpu:.3f}", f"{cost.mebibytes:.0f}")
            ]
            row(name, f"{records:,}", *figures, f"{whole.cpu / tenth.cpu:.1f}")

    def running(self) -> None:
        table("Workload", "Uninstrumented, wall s", "`npusan run`, wall s", "Ratio")
        plain = {}
        for name, (records, _) in WORKLOADS.items():
            plain[name] = measure(self.plain, name, records, repeats=3).wall
            checked = measure(BIN / "npusan", "run", "--", self.workloads, name, records, repeats=3).wall
            row(name, f"{plain[name]:.2f}", f"{checked:.2f}", f"{checked / plain[name]:.2f}")
        loop = measure(BIN / "npusan-probes", "stream", WORKLOADS["stream"][0], repeats=3).wall
        print(
            f"\nThe plain C++ loop takes {loop:.2f} s; the model, {plain['stream'] / loop:.2f} times that."
        )
        print(f"Writing a record takes {measure(BIN / 'npusan-recording').output.strip()} ns.")


def compiling(folder: Path) -> None:
    table("Ascend C example", "First build, CPU s", "Rebuild, CPU s", "Rebuild, wall s")
    for source in sorted(ROOT.glob("examples/ascend_c/*.asc")):
        os.environ["XDG_CACHE_HOME"] = str(folder / source.stem)
        command = [BIN / "npusan-cc", "--sanitizer", source, "-o", folder / "example"]
        first, again = measure(*command), measure(*command, repeats=3)
        row(source.name, f"{first.cpu:.1f}", f"{again.cpu:.1f}", f"{again.wall:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="scale up to 1e7 records, which needs 20 GiB")
    parser.add_argument("--compiling", action="store_true", help="only time the Ascend C examples' builds")
    options = parser.parse_args()
    if options.compiling and "ASCEND_HOME_PATH" not in os.environ:
        parser.error("--compiling needs ASCEND_HOME_PATH")
    targets = ["npusan", "npusan-cc", "npusan-probes", "npusan-recording"]
    measure("cmake", "--build", ROOT / "build", "--target", *targets)
    with tempfile.TemporaryDirectory() as folder:
        if not options.compiling:
            bench = Bench(Path(folder))
            bench.checking()
            bench.scaling(options.large)
            bench.running()
        if "ASCEND_HOME_PATH" in os.environ:
            compiling(Path(folder))


if __name__ == "__main__":
    main()
