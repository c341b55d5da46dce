"""Data past the limits of docs/limits.md is refused, in little memory and processor time."""

import gzip
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest
from msprobe_data import op, tensor, write_database, write_dump
from synthetic_dump import chunk, dump, launch
from tools import NPUSAN, SANITIZER, call

MIB = 1 << 20
ADD = "Torch.add.0.forward"
HEADINGS = ["NPU Name", "NPU MD5", "BENCH MD5"]
WITH_CHECKSUMS = chunk(1, b"program", [], 4, 1)

too_large_for_a_sanitizer = pytest.mark.skipif(bool(SANITIZER), reason="it would take a minute")


def limited(*arguments):
    limits = "ulimit -t 60" if SANITIZER else f"ulimit -t 10 -v {512 << 10}"
    return call("bash", "-c", f'{limits} && exec "$@"', "-", NPUSAN, *arguments)


def assert_refused(path, cause):
    done = limited("info", path)
    assert done.returncode == 1 and cause in done.stdout, done.stdout[:500] + done.stderr


def row(*cells):
    return "<row>" + "".join(f"<c><v>{cell}</v></c>" for cell in cells) + "</row>"


def write_workbook(path, sheet, strings="", listed=1):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        links = '<r Id="1" Type="/worksheet" Target="1.xml"/><r Type="/sharedStrings" Target="s.xml"/>'
        parts = {"_rels/workbook.xml.rels": links, "workbook.xml": '<sheet id="1"/>' * listed}
        for name, text in (parts | {"s.xml": strings, "1.xml": row(*HEADINGS) + sheet}).items():
            book.writestr(f"xl/{name}", f"<a>{text}</a>")
    return path


LONG_STRING = f"<si><t>{'a' * (MIB // 2)}</t></si>"
SHARED_CELL = '<c t="s"><v>0</v></c>'
WORKBOOKS = {
    "shared cells": ("row 2 is longer than 16 MiB", f"<row>{SHARED_CELL * 2000}</row>", LONG_STRING),
    "shared rows": (
        "an entry is larger than 32 MiB",
        f"<row><c><v>{ADD}.input.0</v></c>{SHARED_CELL}</row>" * 2000,
        LONG_STRING,
    ),
    "runs of text": ("a cell is larger", "<c>" + f"<t>{'a' * 1000}</t>" * 1100 + "</c>"),
    "attribute": ("a cell is larger", f'<c a="{"a" * 2 * MIB}"/>'),
    "nesting": ("nests more than 256", "<b>" * 300 + "</b>" * 300),
    "column": ("too many columns", '<row><c r="ZZZZZZZZZZZZZZZZ1"/></row>'),
    "one sheet twice": ("lists xl/1.xml twice", "", "", 2),
    "name": ("does not name an input", row("a" * 5000 + ".0.forward.input.0", 1, 1)),
}


@pytest.mark.parametrize("name", WORKBOOKS)
def test_a_small_workbook_cannot_unfold_without_end(tmp_path, name):
    cause, *parts = WORKBOOKS[name]
    assert_refused(write_workbook(tmp_path / "table.xlsx", *parts), cause)


@too_large_for_a_sanitizer
@pytest.mark.parametrize("letter, cause", [(",", "too many columns"), ("a", "longer than 16 MiB")])
def test_a_csv_row_without_end(tmp_path, letter, cause):
    (tmp_path / "table.csv").write_text(",".join(HEADINGS) + "\n" + letter * 17 * MIB)
    assert_refused(tmp_path / "table.csv", cause)


@too_large_for_a_sanitizer
@pytest.mark.parametrize(
    "entry, cause",
    [
        (lambda: {"a": [{}] * 1_000_001}, "more than 1000000 values"),
        (lambda: {"a": "a" * 33 * MIB}, "larger than 32 MiB"),
        (lambda: {"a" * MIB: [{"type": "int"}] * 1000}, "larger than 32 MiB"),
    ],
    ids=["values", "bytes", "names"],
)
def test_a_large_entry(tmp_path, entry, cause):
    assert_refused(write_dump(tmp_path, {ADD: entry()}, indent=None), cause)


@too_large_for_a_sanitizer
def test_a_long_batch_takes_linear_time(tmp_path):
    batch = {"Distributed.batch_isend_irecv.0.forward": {"input_args": [{"md5": "1"}] * 100_000}}
    runs = [write_dump(tmp_path / side, batch, indent=None) for side in "tg"]
    assert limited("diff", *runs).returncode == 0


def test_a_database_cannot_compute_a_large_value(tmp_path):
    runs = [{(0, 0): {ADD: op([tensor("a")], ["b"])}}] * 2
    path = write_database(tmp_path / "compare.vis.db", *runs)
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("ALTER TABLE tb_nodes DROP input_data")
        writer.execute("ALTER TABLE tb_nodes ADD input_data AS (zeroblob(999999999))")
    assert_refused(path, "too big")


def test_causes_past_the_limit_are_summed_up(tmp_path):
    failures = [chunk(11, b"%d" % number) for number in range(1100)]
    (tmp_path / "run.npurec").write_bytes(dump(*failures, begin=WITH_CHECKSUMS))
    causes = json.loads(limited("info", "--format", "json", tmp_path / "run.npurec").stdout)["incomplete"]
    assert len(causes) == 1001 and "more" in causes[-1]


def test_links_may_lead_back_up(tmp_path):
    for side in "tg":
        folder = write_dump(tmp_path / side / "step0/rank0", {ADD: op(["a"], [side])}).parent
        (folder / "up").symlink_to("..")
        (folder / "top").symlink_to("../..")
    done = limited("diff", tmp_path / "t", tmp_path / "g")
    assert done.returncode == 1 and ADD in done.stdout, done.stderr


def test_a_folder_has_the_dumps_that_check_would_read(tmp_path):
    content = dump(*launch(b""), begin=WITH_CHECKSUMS)
    for name in "a.npurec", "B.NPUREC", "rank2":
        (tmp_path / name).write_bytes(content)
    (tmp_path / "._a.npurec").write_bytes(b"\0\5\26\7")
    (tmp_path / "d.npurec.gz").write_bytes(gzip.compress(content))
    done = limited("info", "--format", "json", tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, len(report["dumps"])) == (3, 3) and "unpack it" in report["incomplete"][0]
