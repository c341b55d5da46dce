"""What is recorded at each level, in a window, and for each kind of task."""

from collections import Counter

import pytest


def recorded(work, program, scenario, *options):
    result = work.run(program("windows"), "--dump", "run.npurec", *options, arguments=[scenario, "fixed"])
    return result, work.records("run.npurec")


def fields(records, family):
    return [record["fields"] for record in records if record["family"] == family]


def allocations_by_kind(records):
    allocations = fields(records, "allocate")
    assert len({allocation["address"] for allocation in allocations}) == len(allocations)
    return Counter(allocation["kind"] for allocation in allocations)


# The program's read-only segments, and the constants that the loader relocates.
IMAGES = {"Image": 2}


def test_what_precedes_a_window_is_replayed_once(work, program):
    result, records = recorded(work, program, "_long", "--record-from-start=no")
    result.assert_clean()
    families = Counter(record["family"] for record in records)
    assert allocations_by_kind(records) == {"Device": 1, **IMAGES}
    expected = {"free": 0, "unrecorded_write": 1, "communicator": 1, "launch_begin": 3}
    assert {family: families[family] for family in expected} == expected
    assert [info["streams"] for info in fields(records, "mc2_communicator")] == [list(range(1, 10)), []]
    assert "npusanStartRecording" in result.report["warnings"][0]


def test_a_full_cache_loses_nothing(work, program):
    result, records = recorded(work, program, "_more_than_the_cache_holds", "--record-from-start=no")
    result.assert_clean()
    assert allocations_by_kind(records) == {"Device": 10000, **IMAGES}


def test_another_thread_may_start_and_stop(work, program):
    result, records = recorded(work, program, "_toggled_by_another_thread")
    result.assert_clean()
    assert allocations_by_kind(records) == {"Device": 601, **IMAGES}


def test_each_level_adds_to_the_one_before(work, program):
    wanted = set()
    for level, added in [("api", {"host_call", "communicator"}), ("op", {"collective", "launch_begin"}),
                         ("task", {"task", "ccu_task"}), ("instruction", {"burst_copy"})]:
        result, records = recorded(work, program, "_each_task", "--level", level)
        known = {"host_call", "communicator", "collective", "launch_begin", "task", "ccu_task", "burst_copy"}
        wanted |= added
        assert {record["family"] for record in records} & known == wanted
        assert (result.status, result.findings) == (0 if level == "instruction" else 3, [])
        assert (f"--level {level}" in result.stderr) == (level != "instruction")


@pytest.mark.parametrize("scenario, level, kind", [
    ("counts_differ", "op", "collective-mismatch"), ("a_receive_buffer_is_short", "task", "out-of-bounds"),
    ("one_input_was_never_written", "task", "uninitialized-read"),
    ("a_rank_destroys_its_communicator_early", "api", "deadlock")])
def test_a_lower_level_checks_what_it_records(work, program, scenario, level, kind):
    work.run(program("ranks"), "--level", level, arguments=[scenario]).only(kind)


def test_each_kind_of_task_keeps_its_fields(work, program):
    _, records = recorded(work, program, "_each_task")
    tasks = fields(records, "task")
    reported = {task["kind"]: task for task in tasks if task["call"] == "npusanReportTask"}
    assert len(reported) == 10 and {task["link"] for task in reported.values()} == {"PCIE"}
    assert {kind: (task["transport"], task["size"]) for kind, task in reported.items()} == {
        "Memcpy": ("SDMA", 5 << 30), "RDMASend": ("RDMA", 5 << 30),
        "Reduce_Inline": ("SDMA", 5 << 30), "Reduce_TBE": ("SDMA", 5 << 30),
        "Notify_Record": ("SDMA", 0), "Notify_Wait": ("SDMA", 0),
        "Dpu_Notify_Record": ("ROCE", 5 << 30), "Dpu_Write_With_Notify": ("ROCE", 5 << 30),
        "Dpu_Notify_Wait": ("ROCE", 0), "Dpu_ChannelFence": ("ROCE", 0)}
    dpu = reported["Dpu_Notify_Wait"]["dpu"]
    assert dpu == {"task": 11, "aicpuTask": 12, "npuDevice": 1, "dpuDevice": 4096}
    assert reported["Reduce_TBE"]["reduce"] == "MIN"

    steps = [task for task in tasks if task["call"] == "HcclAllReduce" and task["rank"] == 0]
    assert [(step["kind"], step["remoteRank"], step["link"]) for step in steps] == [
        ("Memcpy", 0, "ON_CHIP"), ("Memcpy", 1, "HCCS"), ("Notify_Record", 1, "HCCS"),
        ("Memcpy", 0, "ON_CHIP"), ("Notify_Wait", 1, "HCCS"), ("Reduce_Inline", 1, "HCCS")]
    assert steps[-1]["reduce"] == "MAX"
    assert {(op["op"], op["count"], op["algorithm"]) for op in fields(records, "collective")} == {
        ("AlltoAllV", 3, "MESH"), ("AllReduce", 8, "MESH")}
    ccu = fields(records, "ccu_task")
    assert [(task["rank"], task["mask"], task["size"], task["channels"]) for task in ccu] == [
        (1, 0, 0, []), (1, 6, 0, [7]), (1, 0, 64, [7])]
