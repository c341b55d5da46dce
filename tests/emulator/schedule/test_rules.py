"""Each kernel in rules_*.asc gives the same bits under every schedule, and goes wrong without its sync."""

import re
from pathlib import Path

import pytest
from tools import FIXTURE_LIBRARY

SCHEDULES = ["late", *(f"seed:{seed}" for seed in range(20))]


@pytest.mark.parametrize("chip, architecture", [("910b", "dav-2201"), ("950", "dav-3510")])
def test_rules(work, chip, architecture):
    source = Path(__file__).with_name(f"rules_{chip}.asc")
    program = work.build(source, "--ascendc", FIXTURE_LIBRARY, f"--npu-arch={architecture}")
    bodies = dict(re.findall(r"^RULE\((\w+)(.*?)^}", source.read_text(), re.M | re.S))

    eager = work.run(program, arguments=["fixed", *bodies])
    eager.assert_clean()
    for schedule in SCHEDULES:
        result = work.run(program, "--schedule", schedule, arguments=["fixed", *bodies])
        result.assert_clean()
        assert result.stdout == eager.stdout, schedule

    racy = [name for name, body in bodies.items() if "fixed" in body]
    result = work.run(program, "--confirm", "-t", "racecheck", arguments=["faulty", *racy])
    assert {f["kernel"] for f in result.findings if f["confirmation"]["changed"]} == set(racy), result.stderr
