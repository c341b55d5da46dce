#!/usr/bin/env python3
"""Measures `npusan info` and `npusan diff` on two dump.json files of 1 GB, for docs/determinism.md."""

import argparse
import json
import tempfile
from pathlib import Path

from measuring import BUILD, measure, peak_mebibytes, row, table


def entry_template(indent: int | None) -> str:
    """An operation with two inputs and an output, whose checksums are left to the % operator."""
    tensor = {
        "type": "torch.Tensor",
        "dtype": "torch.float32",
        "shape": [32, 64, 56, 56],
        "Max": 0.848514139652,
        "Min": -0.852596998214,
        "Mean": 0.005410757381,
        "Norm": 954.3693237304,
        "requires_grad": True,
        "md5": "%08x",
    }
    entry = {"input_args": [tensor, tensor], "input_kwargs": {}, "output": [tensor]}
    return '"Torch.add.%d.forward": ' + json.dumps(entry, indent=indent)


def write_dump(path: Path, template: str, operations: int, first_wrong: int) -> None:
    """Each operation feeds the next."""
    with path.open("w") as file:
        file.write('{"task": "statistics", "level": "L1", "data": {\n')
        for call in range(operations):
            before, after = (2 * each + (each > first_wrong) for each in (call, call + 1))
            file.write((",\n" if call else "") + template % (call, before, 1, after))
        file.write("}}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bytes", type=int, default=10**9, help="of each file")
    parser.add_argument("--one-line-entries", action="store_true", help="fits more operations in")
    options = parser.parse_args()
    template = entry_template(None if options.one_line_entries else 1)
    operations = options.bytes // len(template % (0, 0, 0, 0))
    with tempfile.TemporaryDirectory() as folder:
        target, golden = Path(folder, "target.json"), Path(folder, "golden.json")
        write_dump(target, template, operations, operations // 2)
        write_dump(golden, template, operations, operations)
        table("Streaming", "Command", "Bytes of each file", "Operations", "CPU seconds", "Peak MiB")
        for command, files, status, expected in [
            ("info", [target], 0, 'level="L1"'),
            ("diff", [target, golden], 1, f"outputs: Torch.add.{operations // 2}.forward"),
        ]:
            cost = measure(BUILD / "bin/npusan", command, *files, status=status)
            if expected not in cost.output:
                raise SystemExit(f"npusan {command} did not print {expected}:\n{cost.output}")
            peak = peak_mebibytes(BUILD / "bin/npusan", command, *files, status=status)
            row(command, target.stat().st_size, operations, f"{cost.cpu:.1f}", f"{peak:.0f}")


if __name__ == "__main__":
    main()
