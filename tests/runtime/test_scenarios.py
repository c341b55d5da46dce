"""The scenarios in this folder's programs. Each has at most one fault, and none when it is run `fixed`.

A scenario's findings are of the one kind that its `// expect: KIND` lines name, and their stacks cover all
those lines. `// unmarked: KIND` names a kind whose stack stays in the kernel. Its report contains the text
of each `// says:` line. Those whose name starts with an underscore belong to other tests.
"""

import re
from pathlib import Path

import pytest
from tools import ROOT, lines_of
from traces import Trace

FOLDER = Path(__file__).parent
each_file = pytest.mark.parametrize("source", sorted(FOLDER.glob("*.asc")), ids=lambda path: path.stem)


def scenarios_in(source):
    """For each name, its kinds, its expected (kind, line) pairs and its phrases."""
    scenarios = {}
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if start := re.match(r"SCENARIO\((\w+)", line):
            kinds, expected, phrases = scenarios[start[1]] = set(), set(), []
        if mark := re.search(r"// (expect|unmarked): (\S+)", line):
            kinds.add(mark[2])
            expected.update([(mark[2], (source.name, number))] if mark[1] == "expect" else [])
        if mark := re.search(r"// says: (.*)", line):
            phrases.append(mark[1])
    return {name: marks for name, marks in scenarios.items() if not name.startswith("_")}


def assert_none(reports):
    assert not reports, "\n".join(f"== {name}\n{report}" for name, report in reports.items())


@each_file
def test_each_fault_is_reported_live_and_from_its_dump(work, program, source):
    wrong = {}
    for name, (kinds, expected, phrases) in scenarios_in(source).items():
        result = work.run(program(source.stem), "--idle-limit", 1, "--dump", "run.npurec", arguments=[name])
        found = {(f["kind"], line) for f in result.findings for site in f["sites"] for line in lines_of(site)}
        says = all(text in result.stderr for text in phrases)
        right = expected <= found and result.kinds == list(kinds) and says
        complete = result.report["complete"] or name == "one_rank_skips_a_collective"
        if not (right and complete and work.check("run.npurec").findings == result.findings):
            wrong[name] = result.stderr
        drawn = Trace(work, "run.npurec")
        assert sorted(marker["name"] for marker in drawn.findings()) == result.kinds, name
        assert len(drawn.sites()) == sum(len(finding["sites"]) for finding in result.findings), name
        assert not any("circle" in note for note in drawn.notes), name
    assert_none(wrong)


@each_file
def test_each_fix_is_silent_and_right_under_any_schedule(work, program, source):
    built = program(source.stem)
    results = {
        f"{name} {schedule}": work.run(built, "--schedule", schedule, arguments=[name, "fixed"])
        for name in scenarios_in(source)
        for schedule in ["eager", "late", "seed:1"]
    }
    assert_none({name: result.stderr for name, result in results.items() if result.status or result.findings})


def test_a_late_flag_takes_back_the_deadlock_of_its_own_launch_only(work, program):
    def run(mode):
        return work.run(program("flags_in_gm"), "--idle-limit", 0.2, arguments=["_one_answer_is_late", mode])

    run("fixed").assert_incomplete("awaitFlag polls for GM that raiseFlag")
    assert run("faulty").only("deadlock")["count"] == 1


def test_a_rank_that_is_killed_is_named_and_is_no_fault_of_the_others(work, program):
    result = work.run(program("processes"), arguments=["a_rank_ends_early", "killed"])
    result.assert_incomplete("waits for rank 1")


def test_a_slow_rank_is_no_deadlock(work, program):
    asleep = work.run(program("ranks"), "--idle-limit", 0.3, arguments=["_slow"])
    assert (asleep.status, asleep.findings) == (3, [])
    assert "waits for rank 1" in asleep.stderr and "--idle-limit" in asleep.stderr
    work.run(program("ranks"), "--idle-limit", 0.5, arguments=["_slow", "fixed"]).assert_clean()


def test_each_wait_of_the_eight_rank_example_is_needed(work):
    source = ROOT / "examples/overlapped_all_reduce.asc"
    example = work.build(source)
    whole = work.run(example)
    whole.assert_clean()
    assert whole.stdout == "all sums are right\n"
    for wait in range(1, source.read_text().count("aclrtStreamWaitEvent") + 1):
        race = work.run(example, arguments=[wait]).only("race")
        assert "HcclAllReduce" in race["message"] and race["count"] >= 8
