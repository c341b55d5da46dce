#!/usr/bin/env python3
"""Measures npusan on the programs in this folder, and prints the tables of docs/performance.md."""

import argparse
import functools
import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from measuring import BUILD, ROOT, in_turns, measure, peak_mebibytes, row, table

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
# Programs for the 950: what each does, its source, and its arguments at each size.
THREAD_SIZES = {f"{threads:,} threads, {turns} turns": (threads, turns)
                for threads, turns in ((128, 8), (512, 8), (2048, 8), (2048, 32))}
ASCEND_950: dict[str, tuple[str, dict[str, list[object]]]] = {
    "threads and barriers": ("threads.asc", {size: ["mirror", *it] for size, it in THREAD_SIZES.items()}),
    "threads and fences": ("threads.asc", {size: ["tickets", *it] for size, it in THREAD_SIZES.items()}),
    "registers": ("registers.asc", {f"{tiles} tiles": [tiles] for tiles in (4, 16, 64)}),
}


def status_of(name: str) -> int:
    return 1 if name == "racing" else 0


@dataclass
class Check:
    dump: Path
    cpu: float
    mebibytes: float

    def cells(self) -> list[str]:
        return [f"{self.cpu:.3f}", f"{self.mebibytes:.0f}"]


class Bench:
    """Each program is built, and each dump made and checked, once for all sections."""

    def __init__(self, build: Path, folder: Path, large: bool) -> None:
        self.bin = build / "bin"
        self.folder = folder
        folder.mkdir()
        self.large = large

    @functools.cache
    def build(self, source: str, *flags: str) -> Path:
        program = self.folder / (Path(source).stem + "".join(flags))
        arguments = ["-O2", *flags, f"-I{ROOT}/tests/cases", ROOT / "bench" / source]
        measure(self.bin / "npusan-cc", *arguments, "-o", program)
        return program

    def instrumented(self, name: str) -> Path:
        return self.build("workloads.asc" if name in WORKLOADS else "stress.asc", "--sanitizer")

    @functools.cache
    def dump(self, name: str, records: int) -> Path:
        dump = self.folder / f"{name}-{records}.npurec"
        command = [self.instrumented(name), name, records]
        measure(self.bin / "npusan", "run", "--dump", dump, "--", *command, status=status_of(name))
        return dump

    def check_seconds(self, name: str, records: int, repeats: int = 1) -> float:
        command = [self.bin / "npusan", "check", self.dump(name, records)]
        return measure(*command, repeats=repeats, status=status_of(name)).cpu

    @functools.cache
    def check_mebibytes(self, name: str, records: int) -> float:
        # How much of a program is mapped depends on how its file came into the page cache, so take a copy.
        copy = shutil.copy(self.bin / "npusan", self.folder)
        return peak_mebibytes(copy, "check", self.dump(name, records), status=status_of(name))

    @functools.cache
    def check(self, name: str, records: int) -> Check:
        seconds = self.check_seconds(name, records, repeats=5)
        return Check(self.dump(name, records), seconds, self.check_mebibytes(name, records))

    def plain_seconds(self, name: str, repeats: int = 1) -> float:
        return measure(self.build("workloads.asc"), name, WORKLOADS[name][0], repeats=repeats).wall

    def run_seconds(self, name: str, repeats: int = 1) -> float:
        command = [self.instrumented(name), name, WORKLOADS[name][0]]
        return measure(self.bin / "npusan", "run", "--", *command, repeats=repeats).wall

    def start_seconds(self) -> float:
        return measure(self.bin / "npusan", "--version").cpu

    @functools.cache
    def recording_program(self) -> Path:
        """It lays out the runtime's memory, so it is made from the sources of the build that it measures."""
        settings = (self.bin.parent / "CMakeCache.txt").read_text()
        source, compiler = (
            re.findall(rf"^{name}:\w+=(.*)", settings, re.MULTILINE)[0]
            for name in ("CMAKE_HOME_DIRECTORY", "CMAKE_CXX_COMPILER")
        )
        program, lib = self.folder / "recording", self.bin.parent / "lib"
        measure(compiler, "-O2", "-std=c++20", f"-I{source}", f"{source}/bench/recording.cpp", "-o", program,
                lib / "libnpusan_rt.so", "-Xlinker", "-rpath", "-Xlinker", lib)
        return program

    def record_nanoseconds(self) -> float:
        return float(measure(self.recording_program()).output)

    def scaled_sizes(self) -> dict[str, tuple[str, int]]:
        return {
            name: (name, 10 * records if self.large else 10**6) for name, (records, _) in WORKLOADS.items()
        } | STRESS

    def reports_fault(self, name: str, records: int) -> bool:
        report = self.folder / "report.json"
        command = [self.instrumented(name), name, records, "fault"]
        measure(self.bin / "npusan", "run", "--report", f"json:{report}", "--", *command, status=1)
        kinds = [finding["kind"] for finding in json.loads(report.read_text())["findings"]]
        return kinds == ["out-of-bounds"]

    def checking(self) -> None:
        costs = ["CPU s", "MiB", "Floor s", "msSanitizer CPU s", "Times as fast"]
        table("Checking", "Workload", "Records", *costs, "Bytes a record", "Fault found")
        for name, (records, peer) in WORKLOADS.items():
            check = self.check(name, records)
            floor = measure(self.bin / "npusan-probes", "floor", check.dump, repeats=5)
            count, size = map(int, floor.output.split())
            figures = [*check.cells(), f"{floor.cpu:.3f}", peer, f"{peer / check.cpu:.0f}"]
            found = "yes" if self.reports_fault(name, records) else "NO"
            row(name, f"{count:,}", *figures, f"{size / count:.1f}", found)

    def scaling(self) -> None:
        table("Scaling", "Program", "Records", "CPU s", "MiB", "With a tenth: CPU s", "MiB", "Time ratio")
        for name, (title, records) in self.scaled_sizes().items():
            whole, tenth = self.check(name, records), self.check(name, records // 10)
            row(title, f"{records:,}", *whole.cells(), *tenth.cells(), f"{whole.cpu / tenth.cpu:.1f}")

    def running(self) -> None:
        table("Running", "Workload", "Uninstrumented, wall s", "`npusan run`, wall s", "Ratio")
        plain = {}
        for name in WORKLOADS:
            plain[name], checked = self.plain_seconds(name, repeats=3), self.run_seconds(name, repeats=3)
            row(name, f"{plain[name]:.2f}", f"{checked:.2f}", f"{checked / plain[name]:.2f}")
        loop = measure(self.bin / "npusan-probes", "stream", WORKLOADS["stream"][0], repeats=3).wall
        print(
            f"\nThe plain C++ loop takes {loop:.2f} s; the model, {plain['stream'] / loop:.2f} times that."
        )
        print(f"Writing a record takes {self.record_nanoseconds()} ns.")

    def ascend950(self) -> None:
        table("The 950", "Workload", "Size", "Uninstrumented, CPU s", "MiB", "Checking, CPU s", "MiB")
        npusan, dump = self.bin / "npusan", self.folder / "950.npurec"
        for title, (source, sizes) in ASCEND_950.items():
            plain = self.build(source, "--npu-arch=dav-3510")
            checked = self.build(source, "--npu-arch=dav-3510", "--sanitizer")
            for size, arguments in sizes.items():
                measure(npusan, "run", "--dump", dump, "--", checked, *arguments)
                commands: list[list[object]] = [[plain, *arguments], [npusan, "check", dump]]
                costs = [Check(dump, measure(*command).cpu, peak_mebibytes(*command, status=0))
                         for command in commands]
                row(title, size, *costs[0].cells(), *costs[1].cells())


SECTIONS = {
    section.__name__: section
    for section in (Bench.checking, Bench.scaling, Bench.running, Bench.ascend950)
}


def figures(bench: Bench, section: str) -> Iterator[tuple[str, Callable[[], float]]]:
    """The name of each of a section's figures, and how to take it once. Less is better."""
    partial = functools.partial
    checked = []
    if section == "checking":
        yield "start, CPU s", bench.start_seconds
        checked = [(name, records) for name, (records, _) in WORKLOADS.items()]
    elif section == "scaling":
        sizes = bench.scaled_sizes().items()
        checked = [(name, size // part) for name, (_, size) in sizes for part in (1, 10)]
    elif section == "running":
        for name in WORKLOADS:
            yield f"{name} uninstrumented, wall s", partial(bench.plain_seconds, name)
            yield f"{name} under `npusan run`, wall s", partial(bench.run_seconds, name)
        yield "writing a record, ns", bench.record_nanoseconds
    for name, records in checked:
        bench.dump(name, records)
        yield f"{name} {records:,}, CPU s", partial(bench.check_seconds, name, records)
        yield f"{name} {records:,}, MiB", partial(bench.check_mebibytes, name, records)


def compare(ours: Bench, other: Bench, section: str) -> None:
    table(section.capitalize(), "Benchmark", "This build", "The other", "Ratio")
    for (title, first), (_, second) in zip(figures(ours, section), figures(other, section)):
        this, that, ratio = in_turns(first, second, seconds=4)
        row(title, f"{this:.4g}", f"{that:.4g}", f"{ratio:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default: the first three")
    parser.add_argument("--large", action="store_true", help="scale up to 1e7 records, which needs 20 GiB")
    parser.add_argument("--against", type=Path, metavar="BUILD",
                        help="measure build/ and another build folder in turns, and print their ratios")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}")
    if options.against and "ascend950" in options.sections:
        parser.error("ascend950 measures one build")
    if options.against and not (options.against / "bin/npusan").exists():
        parser.error(f"{options.against} is not a finished build folder")
    probes = [] if options.against else ["npusan-probes"]
    measure("cmake", "--build", BUILD, "--target", "npusan", "npusan-cc", *probes)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(BUILD, Path(folder, "this"), options.large)
        other = options.against and Bench(options.against.resolve(), Path(folder, "that"), options.large)
        for name in options.sections or list(SECTIONS)[:3]:
            if other:
                compare(bench, other, name)
            else:
                SECTIONS[name](bench)


if __name__ == "__main__":
    main()
