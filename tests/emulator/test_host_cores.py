"""A run does not depend on how many of the host's cores it has."""

import os
from pathlib import Path

import pytest
from tools import call

SOURCE = Path(__file__).with_name("host_cores.asc")
DEEDS = {
    "nothing": (0, []),
    "overrun": (1, ["out-of-bounds"]),
    "count": (0, []),
    "print": (0, []),
    "race": (1, ["race"]),
    "crash": (1, ["out-of-bounds"]),
    "chain": (1, ["race"]),
    "divide": (1, ["race"]),
    "underrun": (0, []),
}
STUCK = len(DEEDS)


@pytest.mark.parametrize("deed", DEEDS)
def test_blocks_give_the_same_records_on_one_host_core_and_on_all(work, deed):
    program = work.build(SOURCE)

    def run(cores):
        arguments = ["--cpu-list", ",".join(map(str, cores)), program, list(DEEDS).index(deed)]
        result = work.run("taskset", arguments=arguments)
        assert (result.status, result.kinds) == DEEDS[deed], result.stdout + result.stderr
        return result.stdout, result.report["records"], result.findings

    cores = sorted(os.sched_getaffinity(0))
    assert run(cores) == run(cores[:1])


def test_a_block_that_never_ends_does_not_hide_the_findings_of_earlier_ones(work):
    for seconds in 1, 4, 30:  # a busy machine takes longer to reach that block
        result = work.run(work.build(SOURCE), "--timeout", seconds, arguments=[STUCK])
        if result.findings:
            break
    assert (result.status, result.kinds, result.report["complete"]) == (1, ["out-of-bounds"], False)


def test_an_unrecorded_launch_does_not_crash_on_what_a_block_would_read_too_early(work):
    assert work.compile(SOURCE, "-o", "plain").returncode == 0
    assert call(work.folder / "plain", list(DEEDS).index("divide")).returncode == 0
