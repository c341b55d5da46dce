"""Baselines, suppressions, filters and the merging of dumps."""

import json
import shutil

import pytest
from tools import NPUSAN, call, kernel_program

ALL = ["out-of-bounds", "race", "state-leak"]


def saved_on_windows(text):
    return "\ufeff\r\n" + text.replace("\n", "\r\n\r\n")


def test_baseline_survives_moved_lines_and_another_checkout(faults, new_checkout, work):
    work.write("known.json", faults.render("json"))
    source = (faults.folder / "src/faults.asc").read_bytes()
    moved = new_checkout(b"\n\n// moved\n" + source.replace(b"  vadd", b"\n      vadd"), "kernels/faults.asc")
    result = work.check(moved.dump, "--baseline", "known.json")
    result.assert_clean()
    assert "3 in the baseline" in result.stdout

    # The report of that check is a complete baseline too.
    work.write("known.json", json.dumps(result.report))
    line = b"  vector_dup(UB(float, 192 * 1024 - 128), 1.0f, 1, 1, 1, 8, 8);\n"
    copied = new_checkout(source.replace(line, line + b"  pipe_barrier(PIPE_V);\n" + line))
    result = work.check(copied.dump, "--baseline", "known.json")
    assert (result.status, result.kinds) == (1, ["out-of-bounds"])


def test_files_saved_on_windows(faults, work):
    work.write("known.json", saved_on_windows(faults.render("json")))
    work.write("known.supp", saved_on_windows(faults.render("suppressions")))
    for option in ("--baseline=known.json", "--suppressions=known.supp"):
        result = work.check(faults.dump, option)
        result.assert_clean()
        assert "warnings" not in result.report


@pytest.mark.parametrize("entry, left", [
    ("race", ["out-of-bounds", "state-leak"]),
    ("*", []),
    ("* kernel=over*  # why", ["race"]),
    ("* function=double_tile", ["out-of-bounds", "state-leak"]),
    ("* function=racy", ["out-of-bounds", "state-leak"]),
    ('\tstate-* file="faults.asc"', ["out-of-bounds", "race"]),
    ("* file=src/*", []),
    ("* file=aults.asc", ALL),
    ("race kernel=overrun", ALL),
])
def test_suppression(faults, work, entry, left):
    work.write("a.supp", f"# comment\n{entry}")
    result = work.check(faults.dump, "--suppressions", "a.supp")
    assert result.kinds == left and len(result.report.get("suppressed", [])) == 3 - len(left)
    assert ("warning: a.supp:2: unused suppression" in result.stdout) == (left == ALL)


FINDING = '{"fingerprint": "0123456789abcdef"}'


@pytest.mark.parametrize("option, content, error", [
    ("--suppressions", "race\n\nrase\n", "3: unknown kind 'rase'"),
    ("--suppressions", "race\r\nrace kernal=a", "2: expected kernel=, file=, function= or identity=, not"),
    ("--suppressions", "race identity=error:12", "1: identity= is not as npusan wrote it"),
    ("--suppressions", "race\rrace file = a", "2: write file=PATTERN"),
    ("--suppressions", "race file= kernel=a", "1: file= has no pattern"),
    ("--suppressions", 'race file="a b', "1: the quote after file= is not closed"),
    ("--suppressions", "race file=a file=b", "1: file= is given twice"),
    ("--suppressions", "race".encode("utf-16"), "1: this is UTF-16"),
    ("--baseline", "{}".encode("utf-16"), "1: this is UTF-16"),
    ("--baseline", "", "1: not JSON"),
    ("--baseline", '{"findings": [\n\n<<<<<<< HEAD\n', "3: not JSON"),
    ("--baseline", '{"runs": []}', '1: there is no "findings" list'),
    ("--baseline", '{\n"findings": 3}', '2: "findings" is not a list'),
    ("--baseline", '{"findings": [],\n"schema": 2}', '2: "schema" is 2'),
    ("--baseline", f'{{"findings": [\n{FINDING},\n{{}},\n{FINDING}]}}', "3: this finding has no"),
    ("--baseline", "[" * 1000, "1: this is nested too deeply"),
    ("--baseline", "{" + '"key": 1,' * 10_001, "1: this has too many keys"),
], ids=lambda value: str(value)[:30])
def test_wrong_file_is_named_before_the_program_runs(work, option, content, error):
    (work.folder / "wrong").write_bytes(content if isinstance(content, bytes) else content.encode())
    result = work.run("touch", option, "wrong", arguments=["ran"])
    assert result.status == 2 and f"npusan: error: wrong:{error}" in result.stderr
    assert not (work.folder / "ran").exists()


@pytest.mark.parametrize("name, cause", [("absent", "No such file"), (".", "Is a directory")])
def test_unreadable_baseline(faults, work, name, cause):
    result = work.check(faults.dump, "--baseline", name)
    assert result.status == 2 and f"cannot read {name}: {cause}" in result.stderr


def test_known_deadlock_leaves_the_check_incomplete(work):
    work.write("a.supp", "deadlock")
    program = kernel_program("wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);")
    result = work.sanitize(program, options=["--suppressions", "a.supp"])
    assert (result.status, result.findings) == (3, [])


@pytest.mark.parametrize("options, counts", [
    ([], {"race": 1, "out-of-bounds": 4, "state-leak": 4}),
    (["--kernel-name", "rac"], {"race": 1}),
    (["--kernel-name", "clean"], {}),
    (["--launch", "3"], {"out-of-bounds": 1, "state-leak": 1}),
    (["--launch", "0,2"], {"race": 1}),
    (["--block-id", "2"], {"race": 1, "out-of-bounds": 1, "state-leak": 1}),
    (["--block-id", "1", "--block-id", "3", "--kernel-name", "racy"], {}),
])
def test_filters_see_every_occurrence(faults, work, options, counts):
    result = work.check(faults.dump, *options)
    assert {finding["kind"]: finding["count"] for finding in result.findings} == counts
    assert result.status == (1 if counts else 0)


def test_block_filter_on_uninitialised_reads(work):
    program = kernel_program("gm[64 * get_block_idx()] = *UB(float, 0);", blocks=3)
    finding = work.sanitize(program, options=["--block-id=2"]).only("uninitialized-read")
    assert (finding["count"], finding["sites"][0]["block"]) == (1, 2)


@pytest.mark.parametrize("option", ["--kernel-name=typo", "--launch=4", "--block-id=4"])
def test_filter_that_matches_nothing_is_not_clean(faults, work, option):
    assert work.check(faults.dump, option).status == 3


def test_print_limit_shortens_only_the_log(faults, work):
    result = work.check(faults.dump, "--print-limit", "1")
    assert result.stdout.count(": error: ") == 1 and "2 findings not printed" in result.stdout
    assert result.kinds == ALL


def test_shards_from_other_machines_merge(faults, new_checkout, work):
    shard = new_checkout((faults.folder / "src/faults.asc").read_bytes())
    (work.folder / "dumps/b").mkdir(parents=True)
    shutil.copy(faults.dump, work.folder / "dumps/a.npurec")
    shutil.copy(shard.dump, work.folder / "dumps/b/b.npurec")
    shutil.rmtree(shard.folder)
    result = faults.check(work.folder / "dumps", work.folder / "dumps/a.npurec")
    assert [finding["count"] for finding in result.findings] == [2, 8, 8]
    assert result.report["launches"] == 8


def test_folder_without_dumps(work):
    result = work.check(".")
    assert result.status == 2 and "no *.npurec file under ." in result.stderr


def test_children_are_checked_even_under_their_own_npusan(faults, work):
    script = f"{faults.program} & {NPUSAN} run --log-file inner.txt -- {faults.program}; wait"
    result = work.run("sh", arguments=["-c", script])
    assert (result.kinds, result.report["launches"], result.report["complete"]) == (ALL, 8, True)
    assert "of 4 kernel runs" in (work.folder / "inner.txt").read_text()


def test_report_cannot_replace_a_dump(faults):
    done = call(NPUSAN, "check", "run.npurec", "--report", "json:./run.npurec", cwd=faults.folder)
    assert done.returncode == 2 and "named twice" in done.stderr
