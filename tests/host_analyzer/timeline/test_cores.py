"""The pipes of cores on the timeline, the limits on them, and bad input."""

import os

from dump_format import Dump, record
from tools import NPUSAN, ROOT, call
from traces import Trace

OLD_DUMP = ROOT / "tests/host_analyzer/version_1.0.npurec"
FAMILIES = ["set_flag", "wait_flag", "barrier", "cross_core_signal", "cross_core_wait", "soft_sync",
            "buffer_lock", "hardware_flag", "message_mark", "move_cmpmask", "set_register"]


def op(family, line=1, /, **fields):
    return record(family, {"pc": line, "opcode": FAMILIES.index(family)}, **fields)


def flag(family, source, target, line=1, id=0):
    return op(family, line, **{"from": source, "to": target, "id": id})


def launches(work, *kernels, cubes=0, vectors=1, lost=0, name="made.npurec"):
    """Each kernel is the records of each of its cores."""
    dump = Dump(instructions=[{"name": family, "pipe": "V", "units": {"mask": 255}, "executed": True}
                              for family in FAMILIES])
    for index, cores in enumerate(kernels):
        shape = dict(blocks=len(cores) // (cubes + vectors), cubesPerBlock=cubes, vectorsPerBlock=vectors)
        dump.add("host_call", call="launch", thread=1, stream=1)
        dump.add("task_begin", stream=1, callRecorded=True)
        dump.add("launch_begin", kernel=f"k{index}", soc={"chip": "Ascend910B"}, shape=shape, stream=1,
                 instrumented=True)
        for core, records in enumerate(cores):
            dump.add("core_records", core=core, returned=True, lost=lost, records="".join(records))
        dump.add("launch_end")
    return dump.save(work.folder / name)


def tracks_of(links):
    return sorted((source.track, target.track) for source, target in links)


def test_a_dump_of_format_1_0(work):
    trace = Trace(work, OLD_DUMP)
    records = [line for line in work.records(OLD_DUMP) if "instruction" in line]
    (kernel,) = trace.in_category("kernel")
    for track in {piece.track for piece in trace.in_category("instruction")}:
        drawn = trace.on(track)
        assert kernel.start <= drawn[0].start and drawn[-1].end <= kernel.end
        assert [piece.name for piece in drawn] == [
            line["instruction"] for line in records if f"{line['core']} {line['pipe']}" == track]
    assert len(trace.links("flag")) == sum(line["family"] == "wait_flag" for line in records) > 0
    for source, target in trace.links("flag"):
        assert (source.name, target.name) == ("set_flag", "wait_flag")
        assert all(source.args[field] == target.args[field] for field in ("from", "to", "id"))
    assert [target for _, target in trace.links("HostToDevice")] == [kernel]
    assert trace.named("aclrtMemcpy")[-1].start >= kernel.end

    (race,) = work.check(OLD_DUMP).findings
    assert [marker["args"]["fingerprint"] for marker in trace.findings()] == [race["fingerprint"]]
    assert [(kind, piece.name, piece.track) for kind, piece in trace.sites()] == [
        ("race", site["instruction"], f"{site['core']} {site['pipe']}") for site in race["sites"]]
    assert trace.sites()[0][1].args["writes"].startswith(f"UB {race['address']:#x}+")


def test_flags_pair_in_order_and_a_wait_holds_up_its_pipe_only(work):
    core = [flag("wait_flag", "V", "MTE3", 1), flag("wait_flag", "V", "MTE3", 2),
            op("barrier", 3, pipe="MTE2"), op("move_cmpmask", 4),
            flag("set_flag", "V", "MTE3", 5), flag("set_flag", "V", "MTE3", 6, id=8),
            op("barrier", 7, pipe="ALL"), op("barrier", 8, pipe="MTE2")]
    trace = Trace(work, launches(work, [core]))
    assert [(a.args["at"], b.args["at"]) for a, b in trace.links("flag")] == [
        ("made.cpp:5", "made.cpp:1"), ("made.cpp:6", "made.cpp:2")]
    early, late = trace.on("aiv0 MTE2")
    assert early.start == trace.named("k0")[0].start
    assert trace.on("aiv0 MTE3")[-1].end == trace.on("aiv0 S")[0].start < late.start


def test_hardware_flags_and_buffer_locks(work):
    ends = {"from": "MTE1", "to": "M"}
    core = [op("hardware_flag", **ends, isVirtual=True), op("hardware_flag", **ends),
            op("hardware_flag", **ends, wait=True), op("buffer_lock", pipe="MTE2"),
            op("barrier", pipe="MTE2"), op("buffer_lock", pipe="MTE2", release=True),
            op("buffer_lock", pipe="V"), op("buffer_lock", pipe="V", release=True),
            op("buffer_lock", pipe="V")]
    trace = Trace(work, launches(work, [core]))
    assert tracks_of(trace.links("flag")) == [("aiv0 MTE1", "aiv0 M")]
    # A pipe's own unlock orders nothing, and an empty pair is not drawn as held.
    assert tracks_of(trace.links("mutex")) == [("aiv0 MTE2", "aiv0 V")]
    copies = trace.on("aiv0 MTE2")
    assert [(held.name, held.start, held.end) for held in trace.on("aiv0 mutex 0")] == [
        ("MTE2", copies[0].start, copies[-1].end)]
    assert trace.on("aiv0 M")[0].start == trace.on("aiv0 MTE1")[1].end


def test_signals_between_cores(work):
    def signal(mode):
        return op("cross_core_signal", pipe="V", mode=mode)

    wait, work_done = op("cross_core_wait"), op("move_cmpmask")
    group = [[wait], [signal("CubeAndVectors")], [signal("CubeAndVectors")]]
    trace = Trace(work, launches(work, group, cubes=1, vectors=2))
    assert tracks_of(trace.links("cross-core")) == [("aiv0 V", "aic0 S"), ("aiv1 V", "aic0 S")]

    everyone = launches(work, [[work_done] * (core == 2) + [signal("AllOfKind"), wait] for core in range(4)])
    assert tracks_of(Trace(work, everyone).links("cross-core")) == [("aiv2 V", f"aiv{n} S") for n in range(4)]
    assert tracks_of(Trace(work, everyone, "--block-id", "1").links("cross-core")) == [("aiv1 V", "aiv1 S")]

    soft = [[op("soft_sync", kind="IbWait")] * 2, [op("soft_sync", kind="IbSet")] * 2]
    mail = [[op("barrier", pipe="MTE3"), op("message_mark", pipe="MTE3")],
            [op("message_mark", receive=True)] * 2]
    trace = Trace(work, launches(work, soft, mail))
    assert tracks_of(trace.links("cross-core")) == [
        ("aiv0 MTE3", "aiv1 V"), ("aiv0 V", "aiv1 V"), ("aiv1 V", "aiv0 V")]
    trace = Trace(work, launches(work, [[op("soft_sync")] * 2] * 2))
    assert len(set(tracks_of(trace.links("cross-core")))) == 4


def test_a_deadlock_and_lost_records_are_drawn_with_a_note(work):
    circle = [flag("wait_flag", "V", "MTE2"), flag("wait_flag", "MTE2", "V", 2),
              flag("set_flag", "V", "MTE2"), flag("set_flag", "MTE2", "V")]
    trace = Trace(work, launches(work, [circle]))
    assert (len(trace.in_category("sync")), len(trace.links("flag"))) == (4, 1)
    assert "waits form a circle" in trace.notes[-1] and "1 left out" in trace.notes[-1]
    assert (trace.sites()[0][0], trace.sites()[0][1].name) == ("deadlock", "wait_flag")

    trace = Trace(work, launches(work, [circle[1:]], lost=3), status=3)
    assert trace.links("flag") == [] and "3 records" in trace.notes[1]


def test_bookkeeping_is_drawn_only_where_a_finding_is(work):
    core = [op("set_register", 1, name="NdPara"), op("set_register", 2, name="MaskLow", value=1)]
    trace = Trace(work, launches(work, [core]))
    assert trace.sites() == [("state-leak", piece) for piece in trace.named("set_register")]
    assert [piece.args["at"] for piece in trace.named("set_register")] == ["made.cpp:2"]


def test_the_limit_and_the_choice_of_instructions(work):
    kernel = [[op("barrier", pipe="V")] * 5] * 2
    dump, other = (launches(work, kernel, kernel, kernel, name=name) for name in ("a.npurec", "b.npurec"))

    def counts(trace):
        kernels = sorted(trace.in_category("kernel"), key=lambda piece: piece.args["launch"])
        return [sum(k.start <= piece.start < k.end for piece in trace.named("barrier")) for k in kernels]

    assert counts(Trace(work, dump, "--max-instructions", "30")) == [10, 10, 10]
    cut = Trace(work, dump, "--max-instructions", "13")
    assert counts(cut) == [10, 3, 0] and cut.named("k1")[0].args["instructions left out"] == 7
    assert "17 instructions not drawn, past the limit of 13" in cut.notes[1] and cut.notes[1] in cut.stderr
    assert counts(Trace(work, dump, "--launch", "2", "--max-instructions", "13")) == [0, 0, 10]
    assert counts(Trace(work, dump, "--kernel-name", "k1", "--block-id", "1")) == [0, 5, 0]
    assert "no launch matches" in Trace(work, dump, "--launch", "3").notes[1]
    shared = Trace(work, dump, other, "--max-instructions", "8")
    assert sorted(piece.start for piece in shared.named("barrier")) == [10, 10, 20, 20, 30, 30, 40, 40]

    bare = Trace(work, OLD_DUMP, "--max-instructions", "0")
    assert [piece.category for _, piece in bare.sites()] == ["kernel", "kernel"]


def test_a_damaged_dump_is_drawn_as_far_as_it_goes(work):
    whole = OLD_DUMP.read_bytes()
    damaged = work.folder / "damaged.npurec"
    for content in (whole[:-1500], whole[:-1500] + bytes(8) + whole[-1492:]):
        damaged.write_bytes(content)
        trace = Trace(work, damaged, status=3)
        assert 0 < len(trace.in_category("instruction", "sync")) < 640
        assert "damaged.npurec is" in trace.notes[1]


def test_bad_usage_writes_nothing(work):
    dump = launches(work, [[]])
    os.mkfifo(work.folder / "pipe")
    work.write("text.npurec", "this is something else entirely")
    for arguments, cause in [
        (["-o", "out.json"], "DUMP is required"),
        ([dump], "--output is required"),
        (["absent.npurec", "-o", "out.json"], "No such file"),
        (["text.npurec", "-o", "out.json"], "not an npusan dump"),
        (["pipe", "-o", "out.json"], "is a pipe"),
        ([dump, "-o", dump.name], "would overwrite"),
        ([dump, "-o", "/dev/null/out.json"], "cannot write"),
        ([dump, "-o", "out.json", "--max-instructions", "-1"], "not a whole number"),
    ]:
        done = call(NPUSAN, "timeline", *arguments, cwd=work.folder)
        assert done.returncode == 2 and cause in done.stderr
    assert sorted(path.name for path in work.folder.iterdir()) == ["made.npurec", "pipe", "text.npurec"]
