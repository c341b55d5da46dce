#!/usr/bin/env python3
"""Measures a first build and a rebuild of each Ascend C example, or of the sources that you name."""

import argparse
import os
import shlex
import shutil
import statistics
import tempfile
from pathlib import Path

from measuring import BUILD, ROOT, Cost, measure, row, table

REBUILDS = 3


def build_and_rebuild(compiler: Path, source: Path, options: list[str]) -> tuple[Cost, list[Cost]]:
    """The first build has an empty cache. Before each rebuild, a copy of the source gets a new function."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(source, Path(folder, source.name)))
        command = ["env", f"XDG_CACHE_HOME={folder}", compiler, "--sanitizer", "-iquote", source.parent,
                   *options, copy, "-o", Path(folder, "output")]
        first, rebuilds = measure(*command), []
        for edit in range(REBUILDS):
            with copy.open("a") as text:
                text.write(f"\nint editNumber{edit}() {{ return {edit}; }}\n")
            rebuilds.append(measure(*command))
        return first, rebuilds


def cells(costs: list[Cost]) -> list[str]:
    return [f"{statistics.median(getattr(cost, it) for cost in costs):.2f}" for it in ("wall", "cpu")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, default=sorted(ROOT.glob("examples/ascend_c/*.asc")))
    parser.add_argument("--options", type=shlex.split, default=[], help="of npusan-cc: --options='-O2 -c'")
    parser.add_argument("--build", type=Path, action="append", metavar="FOLDER",
                        help="a build or an installation; several take turns; default: build/")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if "ASCEND_HOME_PATH" not in os.environ:
        parser.error("set ASCEND_HOME_PATH")
    builds = options.build or [BUILD]
    table("Compiling", "Source", "Build", "First build, wall s", "CPU s", "Rebuild, wall s", "CPU s")
    for source in options.sources:
        turns = [[build_and_rebuild(build / "bin/npusan-cc", source, options.options) for build in builds]
                 for _ in range(options.repeats)]
        for build, runs in zip(builds, zip(*turns)):
            rebuilds = [cost for _, costs in runs for cost in costs]
            row(source.name, build.name, *cells([first for first, _ in runs]), *cells(rebuilds))


if __name__ == "__main__":
    main()
