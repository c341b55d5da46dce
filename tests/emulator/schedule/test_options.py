"""--schedule, --confirm and --checksums, as a user meets them."""

import json
import os
from pathlib import Path

import pytest
from tools import NPUSAN, Workspace, call, lines_of

SOURCE = Path(__file__).with_name("options.asc")


def line_marked(word):
    lines = SOURCE.read_text().splitlines()
    return SOURCE.name, next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {word}"))


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("options")).build(SOURCE)


def run(program, mode, *options, **streams):
    report = program.with_name("report.json")
    command = [NPUSAN, "run", "--report", f"json:{report}", *options, "--", program, mode]
    done = call(*command, cwd=program.parent, **(streams or {"input": "3"}))
    return done, json.loads(report.read_text())["findings"]


def test_a_confirmed_race_names_its_buffer_and_an_option_that_reproduces_it(program):
    formats = ["text", "sarif", "junit", "html", "github", "markdown"]
    reports = [word for name in formats for word in ("--report", f"{name}:report.{name}")]
    done, [race] = run(program, "race", "--confirm", *reports)
    assert (done.returncode, done.stdout, done.stderr.count("the program ran")) == (1, "3\n", 1)
    confirmation = race["confirmation"]
    assert confirmation["changed"] and line_marked("output") in lines_of(confirmation["buffer"])
    for name in formats:
        text = program.with_name(f"report.{name}").read_text()
        assert confirmation["option"] in text and "options.asc:%d" % line_marked("output")[1] in text, name
    assert run(program, "race", *confirmation["option"].split())[0].stdout == "0\n"
    assert "confirmation" not in run(program, "race")[1][0]


def test_only_the_race_that_changes_an_output_is_confirmed(program):
    _, races = run(program, "two_races", "--confirm")
    for word, changed in ("harmless", False), ("harmful", True):
        [race] = [race for race in races if line_marked(word) in lines_of(race["sites"][0])]
        assert race["confirmation"]["changed"] == changed


def test_races_between_tasks_are_confirmed(program):
    for mode, effect in ("streams", "step writes other values"), ("download", "gives the host other values"):
        _, [race] = run(program, mode, "--confirm")
        assert race["confirmation"]["changed"] and effect in race["confirmation"]["message"]


def test_results_that_vary_by_themselves_confirm_nothing(program):
    _, [race] = run(program, "varying", "--confirm")
    assert not race["confirmation"]["changed"] and "two eager runs" in race["confirmation"]["message"]


def test_reruns_read_the_same_input(program):
    numbers = program.with_name("numbers")
    numbers.write_text("0 3 ")
    with numbers.open("rb", buffering=0) as file:
        file.seek(2)  # a factor of 0 would hide the race
        assert run(program, "race", "--confirm", stdin=file)[1][0]["confirmation"]["changed"]
    reading, never_closed = os.pipe()
    os.write(never_closed, b"3\n")
    assert run(program, "race", "--confirm", stdin=reading)[1][0]["confirmation"]["changed"]
    os.close(reading)
    os.close(never_closed)


def test_only_the_line_named_is_late(program):
    name, line = line_marked("late")
    assert run(program, "race", "--schedule", f"late:{name}:{line}")[0].stdout == "0\n"
    assert run(program, "race", "--schedule", f"late:{name}:{line + 2}")[0].stdout == "3\n"
    done, _ = run(program, "race", "--schedule", f"late:x{name}:{line}")
    assert done.stdout == "3\n" and "no instrumented code is at" in done.stderr


def test_a_seed_replays_its_run(program):
    outputs = [[run(program, "race", "--schedule", f"seed:{n}")[0].stdout for n in range(8)] for _ in "12"]
    assert outputs[0] == outputs[1] and set(outputs[0]) == {"0\n", "3\n"}


@pytest.mark.parametrize(
    "name", ["", "soon", "seed", "seed:", "seed:-1", "seed:1x", "late:7", "late::7", f"seed:{2**64}"]
)
def test_an_unknown_schedule_is_refused(name):
    done = call(NPUSAN, "run", "--schedule", name, "--", "true")
    assert done.returncode == 2 and "is not eager, late, late:FILE:LINE or seed:N" in done.stderr
