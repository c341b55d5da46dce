"""A run does not depend on how many of the host's cores it has."""

import os
from pathlib import Path

import pytest

DEEDS = {
    "nothing": (0, []),
    "overrun": (1, ["out-of-bounds"]),
    "count": (0, []),
    "print": (0, []),
    "race": (1, ["race"]),
    "crash": (1, ["out-of-bounds"]),
    "chain": (1, ["race"]),
}


@pytest.mark.parametrize("deed", DEEDS)
def test_blocks_give_the_same_records_on_one_host_core_and_on_all(work, deed):
    program = work.build(Path(__file__).with_name("host_cores.asc"))

    def run(cores):
        arguments = ["--cpu-list", ",".join(map(str, cores)), program, list(DEEDS).index(deed)]
        result = work.run("taskset", arguments=arguments)
        assert (result.status, result.kinds) == DEEDS[deed], result.stdout + result.stderr
        return result.stdout, result.report["records"], result.findings

    cores = sorted(os.sched_getaffinity(0))
    assert run(cores) == run(cores[:1])
