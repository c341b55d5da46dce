#!/usr/bin/env python3
"""Measures npusan on the programs in this folder, and prints the tables of docs/performance.md."""

import argparse
import json
import re
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from measuring import BUILD, ROOT, in_turns, measure, peak_mebibytes, row, table

# Records. msSanitizer does not finish a million of the last two.
WORKLOADS = {"stream": 10**6, "scalar": 10**6, "strided": 10**5, "matmul": 10**5}
# The shapes of growth.asc, by the smaller of their two sizes.
SHAPES_BY_SIZE = {
    48_000: "gather gather_hot scatter scatter_words scatter_add scatter_add_hot atomics ragged "
    "bug_bounds bug_unwritten bug_flags bug_no_atomics bug_same_rows bug_cache_lines",
    27_000: "product",
    10_000: "transpose copies",
    6_500: "blocks blocks_add bug_one_word bug_counter",
    4_000: "dma vadd vadd_half vexp",
    2_500: "tiles_in_place launches launches_narrow launches_append launches_two_streams launches_columns "
    "launches_events copies_pinned allocations churn bug_streams",
    1_000: "streams threads threads_streams cube",
    400: "launches_wide sparse sparse_zeroed",
    100: "columns exchange turns launches_gather all_reduce all_to_all",
    20: "communicators",
}
SHAPES = dict(sorted((name, size) for size, names in SHAPES_BY_SIZE.items() for name in names.split()))
# Programs for the 950: what each does, its source, and its arguments at each size.
THREAD_SIZES = {f"{threads:,} threads, {turns} turns": (threads, turns)
                for threads, turns in ((128, 8), (512, 8), (2048, 8), (2048, 32))}
ASCEND_950: dict[str, tuple[str, dict[str, list[object]]]] = {
    "threads and barriers": ("threads.asc", {size: ["mirror", *it] for size, it in THREAD_SIZES.items()}),
    "threads and fences": ("threads.asc", {size: ["tickets", *it] for size, it in THREAD_SIZES.items()}),
    "registers": ("registers.asc", {f"{tiles} tiles": [tiles] for tiles in (4, 16, 64)}),
}


def status_of(name: str) -> int:
    """Nothing uses what bug_unwritten reads, so it is no finding."""
    return 1 if name.startswith("bug_") and name != "bug_unwritten" else 0


def last_figure_of(command: list[object]) -> float:
    return float(measure(*command).output.split()[-1])


def growth(size: int, seconds: Callable[[int], float], mebibytes: Callable[[int], float]) -> list[str]:
    """The CPU seconds at ten times the size, their ratio to those at the size, and the memory at both."""
    large, _, ratio = in_turns(lambda: seconds(10 * size), lambda: seconds(size), 0)
    return [f"{large:.2f}", f"{ratio:.1f}", f"{mebibytes(size):.0f} to {mebibytes(10 * size):.0f}"]


class Bench:
    """Each program is built, and each dump made and checked, once for all sections."""

    def __init__(self, build: Path, folder: Path, peer: str | None = None) -> None:
        self.bin = build / "bin"
        self.folder = folder
        folder.mkdir()
        self.peer = peer

    @cache
    def build(self, source: str, *flags: str) -> Path:
        program = self.folder / (Path(source).stem + "".join(flags))
        arguments = ["-O2", *flags, f"-I{ROOT}/tests/cases", ROOT / "bench" / source]
        measure(self.bin / "npusan-cc", *arguments, "-o", program)
        return program

    def instrumented(self, name: str) -> Path:
        return self.build("workloads.asc" if name in WORKLOADS else "growth.asc", "--sanitizer")

    @cache
    def dump(self, name: str, records: int) -> Path:
        dump = self.folder / f"{name}-{records}.npurec"
        command = [self.instrumented(name), name, records]
        measure(self.bin / "npusan", "run", "--dump", dump, "--", *command, status=status_of(name))
        return dump

    def check_seconds(self, name: str, records: int, repeats: int = 1) -> float:
        command = [self.bin / "npusan", "check", self.dump(name, records)]
        return measure(*command, repeats=repeats, status=status_of(name)).cpu

    @cache
    def check_mebibytes(self, name: str, records: int) -> float:
        # How much of a program is mapped depends on how its file came into the page cache, so take a copy.
        copy = shutil.copy(self.bin / "npusan", self.folder)
        return peak_mebibytes(copy, "check", self.dump(name, records), status=status_of(name))

    def plain_seconds(self, name: str, repeats: int = 1) -> float:
        return measure(self.build("workloads.asc"), name, WORKLOADS[name], repeats=repeats).wall

    def run_command(self, name: str, size: int) -> list[object]:
        return [self.bin / "npusan", "run", "--", self.instrumented(name), name, size]

    def run_seconds(self, name: str, repeats: int = 1) -> float:
        return measure(*self.run_command(name, WORKLOADS[name]), repeats=repeats).wall

    def run_cpu_seconds(self, name: str, size: int) -> float:
        return measure(*self.run_command(name, size), status=status_of(name)).cpu

    def run_mebibytes(self, name: str, size: int) -> float:
        return peak_mebibytes(*self.run_command(name, size), status=status_of(name))

    def start_seconds(self) -> float:
        return measure(self.bin / "npusan", "--version").cpu

    @cache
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

    def reports_fault(self, name: str, records: int) -> bool:
        report = self.folder / "report.json"
        command = [self.instrumented(name), name, records, "fault"]
        measure(self.bin / "npusan", "run", "--report", f"json:{report}", "--", *command, status=1)
        kinds = [finding["kind"] for finding in json.loads(report.read_text())["findings"]]
        return kinds == ["out-of-bounds"]

    def checking(self) -> None:
        peer = ["The peer, CPU s", "Times as fast"] if self.peer else []
        table("Checking", "Workload", "Records", "CPU ms", "MiB", *peer, "Decoding all, CPU ms",
              "Bytes a record", "Fault found")
        for name, records in WORKLOADS.items():
            ours = partial(self.check_seconds, name, records, repeats=9)
            if self.peer:
                command = [*shlex.split(self.peer), name, records]
                theirs, seconds, ratio = in_turns(partial(last_figure_of, command), ours, 0)
                peer = [f"{theirs:.1f}", f"{ratio:,.0f}"]
            else:
                seconds = ours()
            decoding = measure(self.bin / "npusan-probes", "decode", self.dump(name, records), repeats=5)
            count, size = map(int, decoding.output.split())
            row(name, f"{count:,}", f"{seconds * 1e3:.1f}", f"{self.check_mebibytes(name, records):.0f}",
                *peer, f"{decoding.cpu * 1e3:.1f}", f"{size / count:.1f}",
                "yes" if self.reports_fault(name, records) else "NO")

    def scaling(self) -> None:
        costs = ["Ratio", "MiB"]
        table("Scaling", "Shape", "Size", "Run, CPU s", *costs, "Check, CPU s", *costs)
        for name, size in SHAPES.items():
            run = growth(size, partial(self.run_cpu_seconds, name), partial(self.run_mebibytes, name))
            check = growth(size, partial(self.check_seconds, name), partial(self.check_mebibytes, name))
            row(name, f"{10 * size:,}", *run, *check)
        eight, one = (partial(self.run_cpu_seconds, name, SHAPES["launches"])
                      for name in ("launches", "launches_narrow"))
        print(f"\nA launch of 8 small blocks costs {in_turns(eight, one, 2)[2]:.1f} times a launch of one.")

    def running(self) -> None:
        table("Running", "Workload", "Uninstrumented, wall s", "`npusan run`, wall s", "Ratio")
        plain = {}
        for name in WORKLOADS:
            plain[name], checked = self.plain_seconds(name, repeats=3), self.run_seconds(name, repeats=3)
            row(name, f"{plain[name]:.2f}", f"{checked:.2f}", f"{checked / plain[name]:.2f}")
        loop = measure(self.bin / "npusan-probes", "stream", WORKLOADS["stream"], repeats=3).wall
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
                costs = [(f"{measure(*command).cpu:.3f}", f"{peak_mebibytes(*command, status=0):.0f}")
                         for command in commands]
                row(title, size, *costs[0], *costs[1])


SECTIONS = {
    section.__name__: section
    for section in (Bench.checking, Bench.scaling, Bench.running, Bench.ascend950)
}


def figures(bench: Bench, section: str) -> Iterator[tuple[str, Callable[[], float]]]:
    """The name of each of a section's figures, and how to take it once. Less is better."""
    checked = []
    if section == "checking":
        yield "start, CPU s", bench.start_seconds
        checked = list(WORKLOADS.items())
    elif section == "scaling":
        checked = [(name, size * times) for name, size in SHAPES.items() for times in (1, 10)]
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
    parser.add_argument("--peer", metavar="COMMAND",
                        help="another analyzer: `COMMAND WORKLOAD RECORDS` prints its CPU seconds last")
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
        bench = Bench(BUILD, Path(folder, "this"), options.peer)
        other = options.against and Bench(options.against.resolve(), Path(folder, "that"))
        for name in options.sections or list(SECTIONS)[:3]:
            if other:
                compare(bench, other, name)
            else:
                SECTIONS[name](bench)


if __name__ == "__main__":
    main()
