"""Folding hides no finding, and a verdict does not depend on the order of launches or dumps."""

import os
import random
from pathlib import Path

import pytest

STEPS = ["accumulate=add", "accumulate=max", "accumulate=store", "blocks=..", "blocks=r.", "blocks=l.",
         "blocks=m", "blocks=lm", "turns=ml", "fetch=alone", "fetch=racing", "exempt"]
ROUNDS = int(os.environ.get("NPUSAN_SHUFFLES", 6))


@pytest.fixture
def play(work):
    program = work.build(Path(__file__).with_name("folding.asc"))
    return lambda steps, *options: work.run(program, *options, arguments=steps)


def verdict_of(result):
    facts = [(f["kind"], f["severity"], f["count"], f["fingerprint"], f["identity"]) for f in result.findings]
    return result.status, sorted(facts)


@pytest.mark.parametrize("steps", [["max", "store"], ["store", "max"]], ids="-".join)
def test_an_error_and_a_warning_at_one_place_are_an_error(work, play, steps):
    together = play([f"accumulate={step}" for step in steps])
    race = together.only("race")
    assert (together.status, race["severity"], race["count"]) == (1, "error", 2)
    assert "assumption" not in race and "writes" in race["message"] and race["fix"]

    statuses = [play([f"accumulate={step}"], "--dump", f"{step}.npurec").status for step in steps]
    assert statuses == [int(step == "store") for step in steps]
    assert verdict_of(work.check(*(f"{step}.npurec" for step in steps))) == verdict_of(together)


@pytest.mark.parametrize("steps", [
    "blocks=rm", "blocks=lm", "blocks=ml", "turns=lm", "turns=ml", "blocks=l blocks=m", "blocks=m blocks=r",
    "fetch=racing fetch=alone", "fetch=alone fetch=racing"])
def test_a_race_excuses_only_its_own_read(play, steps):
    assert play(steps.split()).kinds == ["race", "uninitialized-read"]
    alone = play(steps.split(), "-t", "initcheck")
    assert (alone.status, alone.only("uninitialized-read")["count"]) == (1, 1)


@pytest.mark.parametrize("step", ["blocks=rl", "turns=ll", "fetch=racing"])
def test_a_racing_read_is_not_also_uninitialised(play, step):
    assert play([step]).kinds == ["race"]


def test_a_race_that_is_known_excuses_no_other_read(work, play):
    play(["blocks=l."], "--report", "json:known.json")
    result = play(["blocks=lm"], "--baseline", "known.json")
    assert (result.status, result.kinds) == (1, ["uninitialized-read"])


def test_the_report_says_that_exempt_code_ran(play):
    result = play(["exempt"])
    result.assert_clean()
    assert "exempt ran code that is marked no_sanitize" in result.stderr
    assert "no_sanitize" not in play(["blocks=."]).stderr


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_shuffled_launches_and_dumps_give_the_same_verdict(work, play, seed):
    dice = random.Random(seed)
    steps = dice.choices(STEPS, k=dice.randint(3, 9))
    expected = verdict_of(play(steps))
    for _ in range(2):
        dice.shuffle(steps)
        assert verdict_of(play(steps)) == expected, steps
    dumps = [f"{shard}.npurec" for shard in range(3)]
    for shard, dump in enumerate(dumps):
        play(steps[shard::3], "--dump", dump)
    for _ in range(2):
        dice.shuffle(dumps)
        assert verdict_of(work.check(*dumps)) == expected, (steps, dumps)
