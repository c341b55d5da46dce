"""Threads, streams and collectives on the timeline."""

import random

from dump_format import CHUNKS, Dump, random_fields
from tools import NPUSAN, ROOT, call
from traces import Trace

GROUP, GROUP_NAME, ALL_REDUCE = 99, 7428, 5
GM = 1 << 44


class Host(Dump):
    def call(self, name, stream=0, thread=1, line=1, device=0):
        self.add("host_call", call=name, thread=thread, stream=stream, device=device, stack=[line])

    def begin(self, stream):
        self.add("task_begin", stream=stream, callRecorded=True)

    def task(self, name, stream, **options):
        self.call(name, stream, **options)
        self.begin(stream)

    def order(self, op, object=0, stream=0, thread=1, turn=0):
        self.add("order", op=op, object=object, stream=stream, thread=thread, turn=turn)

    def join(self, rank):
        self.add("name", id=GROUP_NAME, text="world")
        self.add("name", id=ALL_REDUCE, text="hcom_allReduce_")
        self.call("HcclCommInitRootInfo", device=rank)
        self.add("communicator", group=GROUP, name=GROUP_NAME, rank=rank, ranks=2, device=rank, stack=[1])

    def collective(self, rank, sequence=1, stream=1):
        self.add("collective", call="HcclAllReduce", name=ALL_REDUCE, op="AllReduce", group=GROUP, rank=rank,
                 stream=stream, sequence=sequence, count=2**31, type="FP32", algorithm="MESH")

    def step(self, kind, rank, notify, **fields):
        self.add("task", kind=kind, stream=1, groupName=GROUP_NAME, rank=rank, remoteRank=1 - rank,
                 notify={"scope": GROUP, "id": notify, "turn": 1}, **fields)

    def draw(self, work):
        return Trace(work, self.save(work.folder / "made.npurec"))


def names(pieces):
    return [piece.name for piece in pieces]


def test_streams_events_callbacks_and_waits(work):
    host = Host()
    host.call("aclrtMalloc", line=2)
    host.add("allocate", address=GM, size=64, stack=[2])
    host.call("aclrtMemsetAsync", 1, line=3)
    host.call("aclrtLaunchHostFunc", 1, line=4)
    host.call("aclrtRecordEvent", 1, line=5)
    host.call("aclrtStreamWaitEvent", 2, line=6)
    host.call("aclrtSynchronizeStream", line=7)
    host.call("aclrtGetDevice", thread=2)
    host.begin(1)
    host.add("host_transfer", call="aclrtMemsetAsync", dst=GM, size=65, stream=1, stack=[3])
    host.begin(1)
    host.begin(1)
    host.order("RecordEvent", 8, stream=1)
    host.begin(2)
    host.order("AwaitEvent", 8, stream=2)
    host.order("AwaitStream", 2)
    host.call("aclrtFree", line=8)
    host.add("free", address=GM, stack=[8])
    trace = host.draw(work)

    assert names(trace.on("Thread 2")) == ["aclrtGetDevice"]
    assert trace.named("aclrtMalloc")[0].args == {
        "device": 0, "address": hex(GM), "size": 64, "kind": "Device", "at": "made.cpp:2"}
    assert sorted((a.name, b.track, b.name) for a, b in trace.links("HostToDevice")) == [
        ("aclrtLaunchHostFunc", "Stream 1", "aclrtLaunchHostFunc"),
        ("aclrtMemsetAsync", "Stream 1", "aclrtMemsetAsync"),
        ("aclrtRecordEvent", "Stream 1", "record event"),
        ("aclrtStreamWaitEvent", "Stream 2", "wait for event")]
    assert trace.links("event") == [(trace.on("Stream 1")[2], trace.on("Stream 2")[0])]
    ((last, wait),) = trace.links("stream")
    assert (last.track, wait.parent.name) == ("Stream 2", "aclrtSynchronizeStream")
    assert trace.named("aclrtFree")[0].start == wait.end
    assert trace.sites() == [("out-of-bounds", trace.on("Stream 1")[0])]


def test_a_marker_finds_its_turn_of_a_loop(work):
    host = Host()
    host.add("allocate", address=GM, size=64)
    for offset in (0, 32, 64, 0):
        host.task("aclrtMemsetAsync", 1, line=3)
        host.add("host_transfer", call="aclrtMemsetAsync", dst=GM + offset, size=32, stream=1, stack=[3])
    trace = host.draw(work)
    assert trace.sites() == [("out-of-bounds", trace.on("Stream 1")[2])]


def test_each_thread_gets_its_own_communicator(work):
    host = Host()
    for rank in (0, 1):
        host.call("HcclCommInitRootInfo", thread=rank + 1, device=rank)
    for rank in (0, 1):
        host.add("communicator", group=GROUP, rank=rank, ranks=2, device=rank, stack=[1])
    calls = host.draw(work).in_category("call")
    assert [(piece.track, piece.args["rank"]) for piece in calls] == [("Thread 1", 0), ("Thread 2", 1)]


def all_reduce(work, rank, delay):
    host = Host(process=10 + rank)
    host.join(rank)
    for _ in range(delay):
        host.call("aclrtGetDevice")
    host.task("HcclAllReduce", 1, device=rank)
    host.collective(rank)
    host.step("Memcpy", rank, rank, size=2**33, type="FP32", link="HCCS")
    host.step("Notify_Record", rank, rank, type="None")
    host.step("Notify_Wait", rank, 1 - rank)
    host.step("Reduce_Inline", rank, 1 - rank)
    host.task("aclrtLaunchHostFunc", 1, device=rank)
    return host.save(work.folder / f"rank{rank}.npurec")


def test_a_collective_across_dumps(work):
    dumps = [all_reduce(work, 0, delay=0), all_reduce(work, 1, delay=9)]
    trace = Trace(work, *dumps)
    ranks = ["NPU 0 of made[10]", "NPU 1 of made[11]"]
    assert sorted((a.name, a.label, b.name, b.label) for a, b in trace.links("notify")) == [
        ("Notify_Record", ranks[rank], "Notify_Wait", ranks[1 - rank]) for rank in (0, 1)]
    for rank, label in enumerate(ranks):
        operation, *tasks = [p for p in trace.slices if (p.group, p.label) == ("Communication", label)]
        assert (operation.track, operation.name) == ("Group world Communication", "hcom_allReduce__428_0_1")
        (arrow,) = [arrow for arrow in trace.arrows if arrow.target is operation]
        assert (arrow.kind, arrow.source.name) == ("HostToDevice", "HcclAllReduce")
        assert operation.args.items() >= {
            "rank_size": 2, "connection_id": arrow.id, "model id": 2**32 - 1, "data_type": "FP32",
            "alg_type": "MESH", "count": 2**31, "relay": "no", "retry": "no"}.items()
        assert [(task.track, task.name) for task in tasks] == [
            ("Plane 0", name) for name in ("Memcpy", "Notify_Record", "Notify_Wait", "Reduce_Inline")]
        assert tasks[0].args.items() >= {
            "notify_id": str(rank), "duration estimated(us)": 0, "stream id": 1, "task id": 1,
            "context id": 2**32 - 1, "task type": "Memcpy", "src rank": rank, "dst rank": 1 - rank,
            "transport type": "SDMA", "size(Byte)": 2**33, "data type": "FP32", "link type": "HCCS",
            "bandwidth(GB/s)": 0, "model id": 2**32 - 1}.items()
        assert tasks[1].args["data type"] == "INVALID_TYPE"
        whole, callback = [piece for piece in trace.on("Stream 1") if piece.label == label]
        assert (whole.start, whole.end) == (operation.start, operation.end)
        assert operation.end == tasks[-1].end == callback.start
    assert Trace(work, dumps[0]).links("notify") == []


def test_the_example_of_eight_ranks(work):
    program = work.build(ROOT / "examples/overlapped_all_reduce.asc")
    drawn = {"api": {"call"}, "op": {"kernel", "copy", "collective"}, "instruction": {"instruction"}}
    expected = set()
    for level, categories in drawn.items():
        work.run(program, "--level", level, "--dump", "run.npurec")
        trace = Trace(work, "run.npurec")
        expected |= categories
        assert {piece.category for piece in trace.slices} & set().union(*drawn.values()) == expected
    assert trace.findings() == [] and len(trace.notes) == 1
    assert len(trace.in_category("collective")) == len(trace.in_category("kernel")) == 8 * 4
    assert len(trace.links("notify")) == len(trace.named("Notify_Wait"))
    assert len({(a.label, b.label) for a, b in trace.links("notify") if a.label != b.label}) == 8 * 7
    assert len(trace.links("event")) == 8 * 7
    assert any(kernel.label == sum.label and sum.start < kernel.end and kernel.start < sum.end
               for kernel in trace.in_category("kernel") for sum in trace.in_category("collective"))

    assert work.run(program, "--dump", "racy.npurec", arguments=["2"]).kinds == ["race"]
    ends = [piece for _, piece in Trace(work, "racy.npurec").sites()]
    assert {piece.track for piece in ends} == {"aiv0 MTE3", "Plane 0"} and ends[0].label == ends[1].label


def test_batches_and_one_group_on_two_streams(work):
    host = Host(level="op")
    host.join(0)
    host.task("HcclBatchSendRecv", 1)
    host.task("HcclAllReduce", 2)
    for sequence, stream in [(1, 1), (2, 1), (3, 2), (4, 1)]:
        host.collective(0, sequence, stream)
    trace = host.draw(work)
    connections = {piece.name[-3]: piece.args["connection_id"] for piece in trace.in_category("collective")}
    assert connections["0"] == connections["1"] == connections["3"] != connections["2"]
    assert [piece.end - piece.start for piece in trace.on("Stream 1")] == [30]


def test_reported_tasks_and_a_stuck_rank(work):
    host = Host()
    host.join(0)
    host.call("npusanReportMc2")
    host.add("mc2_communicator", groupName=GROUP_NAME, ranks=2, kfcStream=4, streams=[5, 6])
    host.task("npusanReportTask", 1)
    host.step("Dpu_Write_With_Notify", 0, 3, dpu={"task": 12, "dpuDevice": 4096})
    host.task("npusanReportCcuTask", 1)
    host.add("ccu_task", kind="Ccu_Wait_Signal", stream=1, groupName=GROUP_NAME, mask=6, channels=[2])
    host.task("HcclAllReduce", 1)
    host.collective(0)
    host.add("stuck", call="HcclAllReduce", stream=1, group=GROUP, absentRanks=[1])
    trace = host.draw(work)
    assert trace.in_category("mc2")[0].args.items() >= {"group": "world", "streams": [5, 6]}.items()
    dpu, ccu, _ = trace.on("Stream 1")
    assert (dpu.name, dpu.args["dpu task"], dpu.args["dpu device"]) == ("Dpu_Write_With_Notify", 12, 4096)
    assert (ccu.name, ccu.args["mask"], ccu.args["channels"]) == ("Ccu_Wait_Signal", "0x6", [2])
    assert [(piece.name, piece.args["absent ranks"]) for piece in trace.on("Plane 0")] == [("stuck", [1])]


def test_windows_reused_streams_and_the_level_api(work):
    host = Host()
    host.call("forgotten", 1)
    host.add("window", open=False)
    host.add("window", open=True)
    host.call("kept", 1, device=3)
    host.add("task_begin", stream=1, callRecorded=False)
    host.begin(1)
    trace = host.draw(work)
    unrecorded, kept = trace.on("Stream 1")
    assert unrecorded.start >= trace.named("recording starts")[0].end
    assert (kept.name, kept.group) == ("kept", "NPU 3 streams")
    assert trace.links("HostToDevice") == [(trace.on("Thread 1")[-1], kept)]

    host = Host(level="api")
    host.call("aclrtMemcpyAsync", 1)
    trace = host.draw(work)
    assert [(piece.track, piece.name) for piece in trace.slices if piece.category != "note"] == [
        ("Thread 1", "aclrtMemcpyAsync")]


def test_threads_and_processes_that_follow_each_other(work):
    first, second = Host(1), Host(2)
    for name in "abc":
        first.call(name)
    first.order("AwaitThread", 1, thread=2)
    first.call("d", thread=2)
    first.order("AwaitThreads", thread=3)
    first.call("e", thread=3)
    first.order("TellProcesses", 77, thread=3, turn=1)
    second.order("AwaitProcesses", 77, turn=2)
    second.call("f")
    trace = Trace(work, second.save(work.folder / "2.npurec"), first.save(work.folder / "1.npurec"))
    assert [(piece.name, piece.start) for piece in trace.in_category("call")] == [
        (name, 10 * index) for index, name in enumerate("abcdef")]


def test_text_stays_text(work):
    odd = '"},{\\ <b>{}\n\0\x1b\xff'
    host = Host(program=odd)
    host.add("name", id=GROUP_NAME, text=odd)
    host.add("communicator", group=GROUP, name=GROUP_NAME, ranks=1)
    host.add("device_failure", cause=odd)
    host.task(odd + "x" * 5000, 1)
    host.collective(0)
    trace = host.draw(work)
    shown = '"},{\\ <b>{}???\ufffd'
    (made,) = trace.in_category("call")
    assert (made.group, made.name) == (f"Host {shown}[1]", shown.ljust(1024, "x"))
    assert trace.in_category("collective")[0].track == f"Group {shown} Communication"
    assert trace.notes[1].endswith(shown) and "\x1b" not in trace.stderr


def test_any_chunks_give_a_sound_trace(work):
    kinds = sorted(CHUNKS.keys() - {"process_begin", "run_end", "module_sites", "core_records"})
    kinds += ["host_call", "task_begin", "order", "task"] * 6
    for seed in range(12):
        generator = random.Random(seed)
        host, running = Host(), set()
        for name in generator.choices(kinds, k=300):
            fields = random_fields(generator, CHUNKS[name][1], 2**64 if seed % 4 == 0 else 2)
            if name.startswith("launch_"):
                number = generator.randrange(1, 4)
                name = "launch_end" if number in running else "launch_begin"
                running ^= {number}
                fields = random_fields(generator, CHUNKS[name][1], 2) | {"launch": number}
            if name == "launch_begin":
                fields["shape"] = {"blocks": 1, "vectorsPerBlock": 1}
            host.add(name, **fields)
        path = host.save(work.folder / "made.npurec")
        status = call(NPUSAN, "timeline", path, "-o", "/dev/null").returncode
        assert status in (0, 3) and len(Trace(work, path, status=status).slices) > 150
