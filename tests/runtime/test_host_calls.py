"""What the runtime refuses, and what it has no model for. test_scenarios.py runs the other scenarios."""

from pathlib import Path

import pytest
from tools import lines_of

SOURCE = Path(__file__).parent / "host_calls.asc"


def run(work, program, name, *words, options=()):
    return work.run(program(SOURCE.stem), *options, arguments=[name, "fixed", *words])


def test_each_refusal_has_its_code_and_is_reported_at_its_line(work, program):
    result = run(work, program, "_refusals", options=["--dump", "run.npurec"])
    marked = [(SOURCE.name, number) for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
              if line.startswith("  REFUSED(")]
    assert "wrong result" not in result.stderr
    assert [lines_of(finding["sites"][0])[0] for finding in result.findings] == marked, result.stderr
    assert set(result.kinds) == {"api-misuse"} and result.report["complete"]
    assert "rtMalloc" in [finding["sites"][0]["instruction"] for finding in result.findings]
    assert work.check("run.npurec").findings == result.findings
    work.check("run.npurec", "-t", "racecheck").assert_incomplete("aclrtMemcpy was refused")


def test_memory_that_a_reset_has_ended_is_still_to_be_freed_once(work, program):
    result = run(work, program, "_freed_after_the_reset", options=["--leak-check"])
    assert sorted((finding["kind"], finding["count"]) for finding in result.findings) == [
        ("invalid-free", 1), ("leak", 1)]


def test_a_default_device_serves_every_thread(work, program):
    work.write("acl.json", '\ufeff{"defaultDevice": {"default_device": "3"}}\r\n')
    run(work, program, "_default_device").assert_clean()


@pytest.mark.parametrize("soc, cores", [("Ascend310P1", 10), ("Ascend950PR_950z", 4), ("Ascend910_9363", 20)])
def test_a_product_has_its_own_number_of_cores(work, program, soc, cores):
    assert run(work, program, "_cores", options=["--soc", soc]).stdout == str(cores)


@pytest.mark.parametrize("way, cause", [
    ("value", "aclrtValueWrite has no model"),
    ("dropped", "may drop tasks"),
    ("callback", "no aclrtProcessReport"),
    ("unlaunched", "constant was called without <<<>>>"),
    ("group", "before its HcclGroupEnd"),
    ("export", "aclrtIpcMemGetExportKey failed"),
])
def test_what_cannot_be_followed_is_incomplete(work, program, way, cause):
    run(work, program, "_gap", way).assert_incomplete(cause)


def test_a_finished_stream_may_be_destroyed_by_force(work, program):
    run(work, program, "_gap", "none").assert_clean()
