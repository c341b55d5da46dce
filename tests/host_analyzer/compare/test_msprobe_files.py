"""What `npusan info` accepts and refuses of msprobe's files, and that `diff` agrees."""

import json
import sqlite3
import zipfile
from contextlib import closing

import pytest
from msprobe_data import (
    FORMATS,
    HEADER,
    op,
    rows_of,
    tensor,
    write_csv,
    write_database,
    write_dump,
    write_job,
    write_xlsx,
)
from tools import NPUSAN, call

MATMUL = "Torch.matmul.0.forward"
MODULES = {f"Module.layer{index}.Linear.forward.0": op(["a"], ["a"]) for index in range(120)}
MD5 = HEADER.index("NPU MD5")
RESULTS = MD5 + 2


def run_of(x):
    return {
        "Torch.add.0.forward": op([tensor(md5="00123456")], [tensor(md5="1e500000")]),
        MATMUL: op([tensor(md5="1e500000"), "w"], [x]),
        "Torch.sum.0.forward": op([x], [x + "'"]),
    }


ROWS = rows_of(run_of("t"), run_of("g"))
RUNS = {(0, 0): run_of("t")}, {(0, 0): run_of("g")}


def assert_accepted(*paths, level="L1"):
    done = call(NPUSAN, "info", *paths)
    assert (done.returncode, done.stdout.splitlines()[:1]) == (0, [f'level="{level}"']), (
        done.stdout + done.stderr
    )
    done = call(NPUSAN, "diff", *paths, "--format", "json")
    assert done.returncode == 1, done.stderr
    (culprit,) = json.loads(done.stdout)["culprits"]
    assert (culprit["name"], culprit["inputs"][0]["target"]) == (MATMUL, "1e500000")


def assert_refused(*paths, cause, fix=""):
    done = call(NPUSAN, "info", *paths)
    assert done.returncode == 1 and cause in done.stdout and fix in done.stdout, done.stdout + done.stderr
    assert "level=" not in done.stdout
    done = call(NPUSAN, "diff", *paths)
    assert done.returncode == 2 and cause in done.stderr and done.stdout == ""


def pair(folder, change=lambda data: data, **settings):
    return [write_dump(folder / x / "step0/rank0", change(run_of(x)), **settings) for x in "tg"]


@pytest.mark.parametrize("form", FORMATS)
def test_info_describes_every_step_and_rank(tmp_path, form):
    runs = [{(step, rank): run_of(x) for step in (2, 10) for rank in (0, 1)} for x in "tg"]
    report = json.loads(call(NPUSAN, "info", "--format", "json", *write_job(tmp_path, form, *runs)).stdout)
    assert [
        report[key] for key in ("supports_diff", "level", "steps", "ranks", "operations", "checksums")
    ] == [True, "L1", [2, 10], [0, 1], 12, 28]


@pytest.mark.parametrize("form", FORMATS)
def test_one_bad_rank_is_found(tmp_path, form):
    runs = [
        {(0, 0): run_of("t"), (1, 0): run_of("t"), (1, 1): {MATMUL: op([tensor()], [tensor()])}} for _ in "tg"
    ]
    assert_refused(*write_job(tmp_path, form, *runs), cause="no md5 checksums", fix='"summary_mode": "md5"')


@pytest.mark.parametrize("form", FORMATS)
def test_modules(tmp_path, form):
    mixed = [{(0, 0): MODULES | run_of(x)} for x in "tg"]
    assert_accepted(*write_job(tmp_path / "mix", form, *mixed, {MATMUL: None}), level="mix")
    assert_refused(
        *write_job(tmp_path / "L0", form, *[{(0, 0): MODULES}] * 2),
        cause="module-level data only",
        fix='"level": "L1"',
    )


def test_dump_json_on_one_line_or_with_a_late_checksum_or_named_directly(tmp_path):
    assert_accepted(*pair(tmp_path, indent=None))
    target, golden = pair(tmp_path, lambda data: {"Torch.arange.0.forward": op(list(range(200)), [])} | data)
    golden.write_text("\ufeff" + golden.read_text(), newline="\r\n")
    for paths in [
        (target, golden),
        (target.parent, golden),
        (tmp_path / "t", golden),
        (target, tmp_path / "g"),
    ]:
        assert_accepted(*paths)
    assert call(NPUSAN, "info", target).returncode == 0


def test_entries_pair_by_name_and_processes_by_order(tmp_path):
    write_dump(tmp_path / "t/step0/proc71", run_of("t"))
    write_dump(
        tmp_path / "g/step0/proc9", dict(reversed(run_of("g").items())) | {"Torch.abs.0.forward": op([], [])}
    )
    assert_accepted(tmp_path / "t", tmp_path / "g")
    assert "differ in 3 of 4 operations" in call(NPUSAN, "diff", tmp_path / "t", tmp_path / "g").stdout


def test_sorted_keys_are_noted(tmp_path):
    target, golden = pair(tmp_path)
    assert "sorted" not in call(NPUSAN, "diff", target, golden).stdout.replace(str(tmp_path), "")
    target.write_text(json.dumps(json.loads(target.read_text()), sort_keys=True))
    assert "has its keys sorted" in call(NPUSAN, "diff", target, golden).stdout


def test_older_stack_and_megatron_construct(tmp_path):
    target, golden = pair(tmp_path)
    target.with_name("stack.json").write_text(json.dumps({MATMUL: ["somewhere\x1b[2J"]}))
    target.with_name("construct.json").write_text(
        json.dumps({MATMUL: ["A", 0], "A": ["B", 0], "B": ["A", 0]})
    )
    text = call(NPUSAN, "diff", target, golden).stdout
    assert "modules: B > A\n  called from:\n    somewhere?[2J\n" in text
    target.with_name("stack.json").write_text("{")
    done = call(NPUSAN, "diff", target, golden)
    assert done.returncode == 1 and "stack.json was not read whole" in done.stdout


def without(*keys):
    def strip(item):
        if isinstance(item, dict):
            return {key: strip(value) for key, value in item.items() if key not in keys}
        return [strip(each) for each in item] if isinstance(item, list) else item

    return strip


@pytest.mark.parametrize(
    "change, settings, cause",
    [
        (without("md5"), {}, "no md5 checksums"),
        (without("Max", "Min", "Mean", "Norm"), {}, "kinds of checksum differ"),
        (dict, {"level": "L0"}, "module-level data only"),
        (dict, {"level": "L2"}, "its level is L2"),
        (dict, {"level": None}, 'no "level"'),
        (dict, {"level": "mix"}, "the levels differ"),
        (lambda data: {"Other" + name: entry for name, entry in data.items()}, {}, "no operation in common"),
        (lambda data: {MATMUL: 3}, {}, "is not an object"),
    ],
)
@pytest.mark.parametrize("side", [0, 1])
def test_dump_json_is_refused(tmp_path, side, change, settings, cause):
    paths = pair(tmp_path)
    write_dump(paths[side].parent, change(run_of("t")), **settings)
    assert_refused(*paths, cause=cause)


@pytest.mark.parametrize(
    "edit, cause",
    [
        (lambda text: text[:-1], "truncated"),
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: "", "truncated"),
        (lambda text: text + text, "invalid at byte"),
        (lambda text: "[]", 'no "data"'),
        (lambda text: "[" * 100000, "nests more than"),
    ],
)
def test_damaged_json_is_refused(tmp_path, edit, cause):
    target, golden = pair(tmp_path)
    golden.write_text(edit(golden.read_text()))
    assert_refused(target, golden, cause=cause)


def test_empty_dumps_are_refused(tmp_path):
    assert_refused(*pair(tmp_path, lambda data: {}), cause="no operations")


def test_missing_rank_or_checksum_never_looks_clean(tmp_path):
    data = run_of("t")
    paths = write_job(tmp_path, "json", {(0, 0): data, (0, 1): data, (1, 0): data}, {(0, 0): data})
    for command, status in ("info", 1), ("diff", 3):
        done = call(NPUSAN, command, *paths)
        assert done.returncode == status
        assert (
            "golden run lacks step 0, rank 1\n" in done.stdout and "golden run lacks step 1\n" in done.stdout
        )
    files = [
        write_dump(tmp_path / x, data | {MATMUL: op(["a"], [tensor(md5=x * 8 if x == "a" else None)])})
        for x in "ab"
    ]
    assert call(NPUSAN, "diff", *files).returncode == 3


@pytest.mark.parametrize(
    "rows, dialect",
    [
        (ROWS, {"encoding": "utf-8-sig"}),
        (ROWS, {"lineterminator": "\r\n"}),
        (ROWS, {"lineterminator": "\r"}),
        (ROWS, {"delimiter": ";"}),
        (ROWS, {"delimiter": "\t"}),
        (ROWS, {"quoting": 1, "encoding": "utf-8-sig"}),
        ([[cell.swapcase() + " " for cell in HEADER], *ROWS[1:]], {}),
        ([each for row in ROWS for each in ([], [""] * len(row), row)], {}),
        (
            [["Run 3, a comparison, of NPU, and GPU"], [], *ROWS, ["Total"]],
            {"delimiter": ";", "encoding": "utf-8-sig"},
        ),
        ([[""] + row[::-1] for row in ROWS], {}),
        ([[row[0], *row[MD5:RESULTS]] for row in ROWS], {}),
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, rows, dialect):
    assert_accepted(write_csv(tmp_path / "saved.CSV", rows, **dialect))
    assert_accepted(
        write_xlsx(tmp_path / "saved.xlsx", [["Notes"]], [[cell or None for cell in row] for row in rows])
    )


def test_operation_may_span_parts(tmp_path):
    # Taken alone, the last part would blame Torch.sum, whose input is in the part before.
    parts = [[HEADER, row] for row in ROWS[1:]] + [[HEADER]] * 4
    files = [
        write_csv(tmp_path / f"csv/compare_result_rank0_20260101120000_part_{index}.csv", rows)
        for index, rows in enumerate(parts, 1)
    ]
    write_csv(tmp_path / "csv/budget.csv", [["item", "cost"]])
    for path in (tmp_path / "csv", files[6], write_xlsx(tmp_path / "parts.xlsx", *parts)):
        assert_accepted(path)
    files[1].unlink()
    done = call(NPUSAN, "info", tmp_path / "csv")
    assert done.returncode == 1 and "a part of this table is missing" in done.stdout


def test_checksums_that_a_spreadsheet_rounded(tmp_path):
    rows = [
        row[:MD5] + ["1.23E+14"] * 2 + row[RESULTS:] if row[0] == MATMUL + ".output.0" else row
        for row in ROWS
    ]
    assert_accepted(write_csv(tmp_path / "with_result.csv", rows))
    assert_refused(
        write_csv(tmp_path / "bare.csv", [row[:RESULTS] for row in rows]),
        cause="in row 6 a spreadsheet has turned a checksum into the number 1.23E+14",
    )


@pytest.mark.parametrize(
    "rows, cause",
    [
        ([HEADER], "no operations"),
        ([row[1:] for row in ROWS], "no NPU Name column"),
        ([row[:MD5] for row in ROWS], "no NPU MD5 or BENCH MD5 column"),
        ([row[: MD5 + 1] for row in ROWS], "no BENCH MD5 column"),
        (
            [HEADER] + [row[: MD5 + 1] + ["N/A"] + row[RESULTS:] for row in ROWS[1:]],
            "(Bench) side has no md5",
        ),
        ([*ROWS, ["what"] + ROWS[1][1:]], "row 9 has checksums, but 'what' does not name"),
        (rows_of(MODULES, MODULES), "module-level data only"),
    ],
)
def test_tables_are_refused(tmp_path, rows, cause):
    assert_refused(write_csv(tmp_path / "table.csv", rows, "utf-8-sig", lineterminator="\r\n"), cause=cause)
    assert_refused(write_xlsx(tmp_path / "table.xlsx", rows), cause=cause)


def test_damaged_tables_are_refused(tmp_path):
    path = write_csv(tmp_path / "table.csv", ROWS)
    text = path.read_text()
    for end in (text.rindex(ROWS[-1][MD5 + 1]) + 4, text.rindex("train.py")):
        path.write_text(text[:end])
        assert_refused(path, cause="is truncated")
    done = call(NPUSAN, "info", write_csv(path, ROWS, "utf-16"))
    assert done.returncode == 2 and "save it as UTF-8" in done.stderr

    book = write_xlsx(tmp_path / "table.xlsx", ROWS)
    with zipfile.ZipFile(book) as whole, zipfile.ZipFile(tmp_path / "cut.xlsx", "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: -20 if "sheet1" in name else None])
    assert_refused(tmp_path / "cut.xlsx", cause="sheet1.xml is damaged")
    book.write_bytes(book.read_bytes()[:-100])
    assert_refused(book, cause="truncated")


def test_database_is_opened_read_only_under_any_name(tmp_path):
    path = write_database(tmp_path / "run #1? 100%41/compare.vis.db", *RUNS, node_type="INTEGER")
    before = {each: each.is_file() and each.read_bytes() for each in tmp_path.rglob("*")}
    assert_accepted(path)
    assert_accepted(path.parent)
    assert {each: each.is_file() and each.read_bytes() for each in tmp_path.rglob("*")} == before


def test_database_log_is_read(tmp_path):
    path = write_database(tmp_path / "compare.vis.db", *RUNS, task="summary")
    assert_refused(path, cause="its task is summary, not md5", fix='"summary_mode": "md5"')
    with closing(sqlite3.connect(path)) as writer:
        writer.executescript("UPDATE tb_config SET task = 'md5'")
        assert_accepted(path)


def test_databases_are_refused(tmp_path):
    assert_refused(write_database(tmp_path / "build.vis.db", *RUNS, graph_type="build"), cause="one run")
    assert_refused(write_database(tmp_path / "empty.vis.db", {}, {}), cause="no operations")
    path = write_database(tmp_path / "compare.vis.db", *RUNS)
    with closing(sqlite3.connect(path)) as writer:
        writer.executescript("DROP TABLE tb_nodes")
    assert_refused(path, cause="no such table: tb_nodes")
    path.write_text("not a database, though long enough to have a header" * 10)
    assert_refused(path, cause="not a database")


def test_bad_usage(tmp_path):
    target, golden = pair(tmp_path / "runs")
    table = write_csv(tmp_path / "table.csv", ROWS)
    (tmp_path / "empty").mkdir()
    for arguments, cause in [
        ([], "TARGET is required"),
        ([tmp_path / "absent"], "No such file"),
        ([tmp_path / "empty"], "there is no"),
        ([target], "name the other too"),
        ([table, table], "give it alone"),
        ([target, NPUSAN], "only one of"),
        ([tmp_path / "runs", write_dump(tmp_path / "other", run_of("g"))], "more than one run"),
        ([table, "--exclude-api", ""], "--exclude-api"),
    ]:
        done = call(NPUSAN, "diff", *arguments)
        assert done.returncode == 2 and cause in done.stderr, done.stderr
