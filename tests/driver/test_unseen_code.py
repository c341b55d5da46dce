"""Device code that ran unchecked makes the check incomplete, and causes no finding."""

from pathlib import Path

import pytest
from tools import Workspace

SOURCE = Path(__file__).with_name("unseen.asc")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("unseen"))
    done = work.compile("-c", SOURCE.with_name("unseen_helpers.asc"), "-o", "helpers.o")
    assert done.returncode == 0, done.stderr
    return work.build(Path("helpers.o"), SOURCE, "-lhccl", "-ltiling_api")


def place_of(text):
    line = next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)
    return f"{SOURCE}:{line}"


@pytest.mark.parametrize(
    "kernel, cause",
    [
        ("scalar", "poke was not instrumented"),
        ("pointer", "poke was not instrumented"),
        ("flags", "produce was not instrumented"),
        ("mask", "narrow was not instrumented"),
        ("weak", "replaceable was not instrumented"),
        ("virtualCall", "draw was not instrumented"),
        ("library", f"memfrob, which {place_of('KERNEL(library)')} calls, was not instrumented"),
        ("host", f"hostOnly, which {place_of('KERNEL(host)')} calls, was not instrumented"),
        ("hostPointer", f"hooked, which {place_of('KERNEL(hostPointer)')} calls, was not instrumented"),
        ("assembly", f"the inline assembly at {place_of(' BAR.ALL')} has no model"),
    ],
    ids=lambda value: value.split()[0].strip(","),
)
def test_the_report_names_what_ran_unchecked(work, program, kernel, cause):
    result = work.run(program, arguments=[kernel])
    result.assert_incomplete(cause)
    assert len(result.report["incomplete"]) == 1, result.report["incomplete"]


def test_bounds_are_still_checked_afterwards(work, program):
    result = work.run(program, arguments=["faultAfter"])
    assert (result.status, result.kinds, result.report["complete"]) == (1, ["out-of-bounds"], False)


def test_known_assembly_and_code_that_is_not_reached_are_silent(work, program):
    work.run(program, arguments=["seen"]).assert_clean()
