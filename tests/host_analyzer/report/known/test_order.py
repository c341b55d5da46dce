"""What an entry covers does not depend on which occurrence, or which side of a race, came first."""

import json
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("orders.asc")
FORWARD = "abcwersul"
OPTIONS = {"--baseline": "json", "--suppressions": "suppressions"}


@pytest.fixture(scope="module")
def new_checkout(new_project):
    def build():
        project = new_project()
        (project.folder / ".git").mkdir()
        project.program = project.build(SOURCE.read_text(), "-O0")
        return project
    return build


@pytest.fixture(scope="module")
def project(new_checkout):
    return new_checkout()


def run(project, steps, *options):
    return project.run(project.program, *options, arguments=[steps])


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize("known, now, new", [
    (FORWARD, FORWARD[::-1], []),
    (FORWARD[::-1], FORWARD, []),
    ("ab", "a", []),
    ("a", "ab", ["out-of-bounds"]),
    ("b", "bc", ["out-of-bounds"]),
    ("e", "w", []),
    ("w", "we", ["race"]),
    ("u", "lu", ["out-of-bounds"]),
])
def test_every_occurrence_counts(project, option, known, now, new):
    run(project, known, f"--report={OPTIONS[option]}:known{option}")
    result = run(project, now, option, f"known{option}")
    assert (result.status, result.kinds) == (1 if new else 0, new), result.stderr


def test_identities_and_sarif_fingerprints_are_the_same_in_any_order(project):
    def names(steps):
        result = run(project, steps, "--report=sarif:out.sarif")
        alerts = json.loads((project.folder / "out.sarif").read_text())["runs"][0]["results"]
        return sorted((finding["identity"], alert["partialFingerprints"]["npusan/v1"],
                       sorted(frame["line"] for site in finding["sites"] for frame in site["stack"]))
                      for finding, alert in zip(result.findings, alerts, strict=True))

    assert len(names(FORWARD)) == 5 and names(FORWARD) == names(FORWARD[::-1])


def test_shards_of_two_checkouts_merge_in_any_order(project, new_checkout):
    other = new_checkout()
    dumps = [project.folder / "mild.npurec", other.folder / "worse.npurec"]
    run(project, "awu", "--dump", dumps[0])
    run(other, "lbeu", "--dump", dumps[1])
    run(project, "aw", "--report=json:mild.json")
    for order in (dumps, dumps[::-1]):
        result = project.check(*order, "--baseline=mild.json")
        found = [(each["kernel"][:5], each["severity"], each["count"]) for each in result.findings]
        assert sorted(found) == [
            ("accum", "error", 2), ("overr", "error", 2), ("twins", "error", 1), ("twins", "error", 2)]
