"""--coverage, against counts that were worked out by hand."""

import re
from pathlib import Path

import pytest
from miniature_operators import PROJECTS
from tools import must

SOURCE = Path(__file__).with_name("counted.asc")
COUNTS = re.compile(r"// (\d+)(?:: (.*))?$")


def record_of(tracefile, source):
    """The fields of each line of a source's record, by their key."""
    (record,) = [each for each in tracefile.read_text().split("end_of_record") if f"SF:{source}\n" in each]
    fields = {}
    for line in record.split():
        key, _, values = line.partition(":")
        fields.setdefault(key, []).append(values.split(","))
    return fields


def assert_counts(record, runs):
    lines, branches = [], []
    for number, text in enumerate(SOURCE.read_text().splitlines(), 1):
        if stated := COUNTS.search(text):
            lines.append([str(number), str(runs * int(stated[1]))])
            branches += [[str(number), str(block), str(way), "-" if count == "-" else str(runs * int(count))]
                         for block, ways in enumerate((stated[2] or "").split(","))
                         for way, count in enumerate(ways.split())]
    assert (record["DA"], record["BRDA"]) == (lines, branches)
    assert {name: int(count) for count, name in record["FNDA"]} == {
        "uncalled": 0, "twice": 80 * runs, "loops": 8 * runs, "sides": 3 * runs, "unlaunched": 0,
        "Late": 3 * runs, "get": 0, "{lambda()}": 0}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_counts_are_true_and_summed_over_processes(work, level):
    program = work.build(SOURCE, level)
    work.run(program, "--coverage", "one.info").assert_clean()
    assert_counts(record_of(work.folder / "one.info", SOURCE), 1)
    # They run at once, and one ends without a word.
    work.run("sh", "--coverage", "three.info", arguments=["-c", '"$0" & "$0" abruptly & "$0"; wait', program])
    assert_counts(record_of(work.folder / "three.info", SOURCE), 3)


def test_genhtml_reads_it_and_it_takes_only_its_own_place(work):
    program = work.build(SOURCE, "-O2")
    work.run(program, "--coverage", "k.info")
    summary = must("genhtml", "--branch-coverage", "-o", "pages", "k.info", cwd=work.folder)
    assert "(4 of 8 functions)" in summary and "(22 of 31 lines)" in summary
    assert "(12 of 21 branches)" in summary

    kept = work.write("kernel.cpp", "int kept;\n")
    refused = work.run(program, "--coverage", kept)
    assert (refused.status, kept.read_text()) == (2, "int kept;\n") and "a source file" in refused.stderr
    assert work.run("./missing", "--coverage", "k.info").status == 2
    assert not (work.folder / "k.info").exists()
    # As from a process that was killed as it started.
    work.run("sh", "--coverage", "k.info", arguments=["-c", '"$0" && : >"$NPUSAN_COUNTS/empty"', program])
    assert_counts(record_of(work.folder / "k.info", SOURCE), 1)
    removes = ["-c", '"$0" && rm -r "${NPUSAN_COUNTS:?}"', program]
    work.run("sh", "--coverage", "k.info", arguments=removes).assert_incomplete("--coverage are lost")


def test_an_operators_case_counts_once(work, with_toolkit):
    project = PROJECTS / "repository/norm/row_scale"
    work.npusan("op", project, "--input", "x=float32:3x64", "--input", "factors=float32:64",
                "--coverage", "op.info").assert_clean()
    kernel = project / "op_kernel/row_scale.cpp"
    text = kernel.read_text().splitlines()
    counts = {text[int(line) - 1].strip(): int(count)
              for line, count in record_of(work.folder / "op.info", kernel)["DA"]}
    assert counts["store(y + start, 0, bytes);  // the overrun"] == 3
    assert counts["trap();  // never reached"] == 0
