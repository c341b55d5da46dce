#!/usr/bin/env python3
"""Measures how many small cases a second `npusan op --sweep` checks on one core, once it has built them."""

import argparse
import json
import os
import shlex
import tempfile
from pathlib import Path

from measuring import BUILD, ROOT, measure, row, table

PROJECTS = ROOT / "tests/operators/projects"
SMALL = "--size M=1..64 --size N=1..256"
OUR_OPERATORS = [
    [PROJECTS / "repository/norm/row_scale", *f"--input x=MxN --input factors=N {SMALL}".split()],
    [PROJECTS / "standalone", *f"--name CopyList --input from=MxN,N {SMALL}".split()],
]


def our_toolkit(build: Path, folder: str) -> str:
    """The tests' operators are written for the tests' host libraries."""
    variables = f"NPUSAN_BUILD={build.resolve()}", f"PYTHONPATH={ROOT}/tests/support"
    code = "import miniature_operators as it, pathlib; print(it.miniature_toolkit(pathlib.Path.cwd()))"
    return measure("env", "-C", folder, *variables, "/usr/bin/python3", "-c", code).output.strip()


def sweep(build: Path, toolkit: str, arguments: list[object], budget: int, report: Path) -> None:
    command = ["env", f"ASCEND_HOME_PATH={toolkit}", build / "bin/npusan", "op", *arguments, "--sweep", "-j1",
               "--report", f"json:{report}", "--budget", budget]
    # The first run builds. Findings are no failure here.
    _, cost = [measure("sh", "-c", '"$@"; [ $? != 2 ]', "sh", *command) for _ in range(2)]
    content = json.loads(report.read_text())
    cases = content["launches"]
    row(content["operators"][0]["type"], build.name, f"{cases:,}", content["records"] // cases,
        f"{cases / cost.wall:.0f}", f"{cases / cost.cpu:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("operators", nargs="*", type=shlex.split, metavar="'FOLDER OPTION...'",
                        help="for npusan op, which then needs ASCEND_HOME_PATH; default: two of our tests")
    parser.add_argument("--build", type=Path, action="append", metavar="FOLDER",
                        help="a build or an installation; several take turns; default: build/")
    parser.add_argument("--budget", type=int, default=10, metavar="SECONDS")
    options = parser.parse_args()
    if options.operators and "ASCEND_HOME_PATH" not in os.environ:
        parser.error("set ASCEND_HOME_PATH")
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    table("Sweeping", "Operator", "Build", "Cases", "Records a case", "Cases a second", "A CPU second")
    for arguments in options.operators or OUR_OPERATORS:
        for build in options.build or [BUILD]:
            with tempfile.TemporaryDirectory() as folder:
                toolkit = os.environ["ASCEND_HOME_PATH"] if options.operators else our_toolkit(build, folder)
                sweep(build, toolkit, arguments, options.budget, Path(folder, "report.json"))


if __name__ == "__main__":
    main()
