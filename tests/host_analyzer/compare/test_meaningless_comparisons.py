"""`npusan diff` does not pass a comparison that could show nothing, or trust a table that was sorted."""

import pytest
from msprobe_data import HEADER, op, rows_of, write_csv, write_dump, write_xlsx
from synthetic_dump import CLEAN, chunk, dump
from tools import NPUSAN, call


def run_of(x):
    return {
        "Torch.add.0.forward": op(["a"], ["b"]),
        "Torch.matmul.0.forward": op(["b", "w"], [x]),
        "Torch.sum.0.forward": op([x], [x + "'"]),
    }


def test_one_run_named_twice_is_refused(work):
    write_dump(work.folder / "run/step0/rank0", run_of("t"))
    (work.folder / "link").symlink_to("run")
    (work.folder / "dumps").mkdir()
    summed = dump(*CLEAN, chunk(32, 1, [], []), begin=chunk(1, b"program", [(b"store", 0, 0xFF, 1)], 4, 1))
    for name in "dumps/a.npurec", "copy.npurec":
        work.write_bytes(name, summed)
    for paths in [("run", "./run/"), ("run", "link"), ("run/step0", "run"), ("dumps", "dumps/a.npurec"),
                  ("copy.npurec", "./copy.npurec")]:
        done = call(NPUSAN, "diff", *paths, cwd=work.folder)
        assert done.returncode == 2 and "name two different runs" in done.stderr, paths
    assert call(NPUSAN, "diff", "dumps", "copy.npurec", cwd=work.folder).returncode == 0


def test_excluding_every_operation_is_incomplete(work):
    table = write_csv(work.folder / "c.csv", rows_of(run_of("t"), run_of("g")))
    done = call(NPUSAN, "diff", table, "--exclude-api", "Torch")
    assert done.returncode == 3 and "excludes every operation" in done.stdout
    assert call(NPUSAN, "diff", table, "--exclude-api", "Torch.matmul,Torch.sum").returncode == 0


LONG = {f"Torch.add.{n}.forward": op(["a"], ["b"]) for n in range(11)}
TRAINING = {"Torch.add.0.forward": op(["a"], ["b"]), "Torch.add.0.backward": op(["c"], ["d"])}


@pytest.mark.parametrize("target, golden, column, write", [
    (run_of("t"), run_of("g"), "Result", write_csv),
    (run_of("t"), run_of("g"), "NPU MD5", write_xlsx),
    (LONG, LONG, "NPU Name", write_csv),
    (TRAINING, TRAINING, "NPU Name", write_csv),
])
def test_a_sorted_table_is_refused(work, target, golden, column, write):
    header, *rows = rows_of(target, golden)
    path = work.folder / ("c.csv" if write is write_csv else "c.xlsx")
    assert call(NPUSAN, "info", write(path, [header, *rows])).returncode == 0
    write(path, [header, *sorted(rows, key=lambda row: row[HEADER.index(column)])])
    done = call(NPUSAN, "diff", path)
    assert done.returncode == 2 and "without sorting" in done.stderr
    assert call(NPUSAN, "info", path).returncode == 1
