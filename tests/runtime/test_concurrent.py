"""The model's side of kernels that run at the same time: results, cores, time-outs and records."""

from itertools import groupby
from unittest.mock import ANY

import pytest
from dump_format import read_chunks
from tools import NPUSAN, SANITIZER, call

SCHEDULES = ["eager", "late", "seed:1", "seed:2"]
each_schedule = pytest.mark.parametrize("schedule", SCHEDULES)

# A hopeless wait is given up at once. TSan adds a thread that might still end it, so the idle limit applies.
AT_ONCE, SHORT_LIMIT = (ANY, ["--idle-limit", 0.6]) if SANITIZER == "thread" else (False, [])


class Run:
    """A scenario of concurrent.asc, whose own checks have passed."""

    def __init__(self, work, built, arguments, options):
        dump = work.folder / "run.npurec"
        scenario, *words = arguments
        done = call(NPUSAN, "run", "--dump", dump, *options, "--", built, scenario, "fixed", *words)
        self.stdout = done.stdout
        self.chunks = list(read_chunks(dump))
        assert [(end["exitCode"], end["signal"]) for end in self.all("run_end")] == [(0, 0)], done.stderr

    def all(self, wanted):
        return [fields for _, name, fields in self.chunks if name == wanted]

    def abandoned(self):
        ends = self.all("launch_end")
        return [(end["launch"], end["rival"], end["idle"]) for end in ends if end["abandoned"]]

    def turns(self):
        """The launches whose records follow each other."""
        return [launch for launch, _ in groupby(records["launch"] for records in self.all("core_records"))]


@pytest.fixture
def run(work, program):
    return lambda *arguments, options=(): Run(work, program("concurrent"), arguments, options)


@each_schedule
@pytest.mark.parametrize("scenario", [
    "_each_loop 13", "_each_writer", "_counts_run_out", "_ping_pong", "_ping_pong_with_the_host",
    "_ping_pong_between_processes", "_windows"])
def test_a_wait_that_can_end_does(run, scenario, schedule):
    result = run(*scenario.split(), options=["--schedule", schedule])
    assert result.abandoned() == []
    assert len(result.all("launch_begin")) == len(result.all("launch_end")) > 0


def test_a_loop_that_never_invalidates_or_that_writes_lets_the_host_go_on(run):
    assert run("_each_loop", 15, options=["--level", "task"]).abandoned() == []


@pytest.mark.parametrize("pollers, writer, room", [
    (47, "vector", True), (48, "vector", False), (48, "cube", True), (46, "group", True),
    (47, "group", False), (48, "far", True)])
def test_blocks_need_free_cores_of_their_own_device(run, pollers, writer, room):
    result = run("_cores", pollers, writer, options=SHORT_LIMIT)
    assert result.stdout == ("room\n" if room else "no room\n")
    assert result.abandoned() == ([] if room else [(1, 2, AT_ONCE)])
    order = [name for _, name, _ in result.chunks if name.startswith("launch_")]
    assert order == ["launch_begin"] * 2 + ["launch_end"] * 2


def test_barriers_get_their_cores_in_order(run):
    assert run("_barriers_wait_for_cores").abandoned() == []


def test_only_the_cause_is_abandoned(run):
    assert run("_only_the_cause_is_abandoned", options=SHORT_LIMIT).abandoned() == [(2, 0, AT_ONCE)]


@pytest.mark.parametrize("way", [
    "flag", "synchronise", "exit", "finalize", "stream", "event", "free", "thread", "patient", "timed"])
def test_a_wait_that_cannot_end_is_abandoned(run, way):
    result = run("_never", way, options=["--idle-limit", 0.6])
    assert result.abandoned() == [(1, 0, True if way == "thread" else AT_ONCE)]


@pytest.mark.parametrize("loop", [1, 2, 10])
def test_so_is_any_sort_of_endless_poll(run, loop):
    result = run("_never", "synchronise", loop, options=["--level", "task", *SHORT_LIMIT])
    assert result.abandoned() == [(1, 0, AT_ONCE)]


@pytest.mark.parametrize("way", ["callback", "download"])
def test_a_host_that_waits_by_its_own_means_is_let_go(run, way):
    assert run("_unseen_wait", way, options=["--idle-limit", 0.2]).abandoned() == [(1, 0, True)]


def test_a_poll_that_holds_nothing_up_outlasts_a_sleeping_host(run):
    assert run("_unseen_wait", "alone", options=["--idle-limit", 0.1]).abandoned() == []


@pytest.mark.parametrize("way, cause", [
    ("late", "writes only after it had been given up"), ("abort", "polling loop at concurrent.asc:")])
def test_a_poll_that_might_have_ended_is_named_and_is_no_error(work, program, way, cause):
    result = work.run(program("concurrent"), "--idle-limit", 0.2, arguments=["_unseen_wait", "fixed", way])
    result.assert_incomplete(cause)


def test_a_loop_that_does_not_wait_ends_in_the_launch_call(run):
    assert run("_finite_loops", options=["--level", "task"]).abandoned() == []


def test_the_models_own_time_is_not_charged_to_a_time_out(run):
    assert run("_a_small_count_beats_a_time_out").abandoned() == []


def test_only_a_seed_interleaves_launches_that_do_not_wait(run):
    assert run("_ready_together").turns() == list(range(1, 9))
    turns = [run("_ready_together", options=["--schedule", f"seed:{seed}"]).turns() for seed in (1, 2, 3, 1)]
    assert turns[0] == turns[3] != turns[1]
    assert any(len(order) > 8 for order in turns)


def test_checksums_follow_their_launch(run):
    names = [name for _, name, _ in run("_ping_pong", options=["--checksums"]).chunks]
    assert [names[at + 1] for at, name in enumerate(names) if name == "launch_end"] == ["checksums"] * 2


def test_a_launch_is_recorded_whole_or_not_at_all(run):
    result = run("_windows")
    assert [len(result.all(name)) for name in ("launch_begin", "launch_end")] == [1, 1]
    assert result.turns() == [1] and result.all("core_records")[-1]["returned"]


def test_processes_take_turns_in_shared_memory(run):
    turns, open_turn = [], {}
    for process, name, fields in run("_ping_pong_between_processes").chunks:
        if name == "order" and fields["op"] == "DeviceTurn":
            turns.append((fields["turn"], process))
            open_turn[process] = not open_turn.get(process)
        assert open_turn.get(process) or name not in ("core_records", "launch_end")
    owners = [process for _, process in sorted(turns)]
    assert owners[::2] == owners[1::2]
    assert len(list(groupby(owners))) >= 40
