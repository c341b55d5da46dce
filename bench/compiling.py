#!/usr/bin/env python3
"""Measures how long npusan-cc takes for Ascend C programs. It needs ASCEND_HOME_PATH."""

import argparse
import os
import tempfile
from pathlib import Path

from measuring import BUILD, ROOT, measure, row, table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args()
    if "ASCEND_HOME_PATH" not in os.environ:
        parser.error("set ASCEND_HOME_PATH")
    table("Compiling", "Ascend C example", "First build, CPU s", "Rebuild, CPU s", "Rebuild, wall s")
    for source in sorted(ROOT.glob("examples/ascend_c/*.asc")):
        with tempfile.TemporaryDirectory() as folder:
            command = ["env", f"XDG_CACHE_HOME={folder}", BUILD / "bin/npusan-cc", "--sanitizer", source,
                       "-o", Path(folder, "example")]
            first, again = measure(*command), measure(*command, repeats=3)
        row(source.name, f"{first.cpu:.1f}", f"{again.cpu:.1f}", f"{again.wall:.1f}")


if __name__ == "__main__":
    main()
