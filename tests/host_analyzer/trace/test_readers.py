"""What every reader of dumps gets from the walker: launches that are open together, and honest statuses."""

import json
import random
import re
import zlib

import pytest
from dump_format import Dump, record
from tools import NPUSAN, call
from traces import Trace

GM = 1 << 44
PIPES = {"scalar_ldst": "S", "set_flag": "S", "wait_flag": "S", "call_frame": "S", "buffer_lock": "S",
         "move_cmpmask": "V"}


def op(family, line=1, /, **fields):
    return record(family, {"pc": line, "opcode": list(PIPES).index(family)}, **fields)


def flag(family, line):
    return op(family, line, **{"from": "V", "to": "MTE3"})


def access(kind, line, space="GM", offset=GM):
    return op("scalar_ldst", line, op=kind, address={"space": space, "offset": offset}, size=4)


def kernel(name, stream, cores, read="", written=""):
    """The chunks of a launch, with one for each record. Its number is its stream's."""
    shape = {"blocks": len(cores), "vectorsPerBlock": 1}
    sums = [[{"allocation": GM, "bytes": 4, "crc": zlib.crc32(text.encode())}] for text in (read, written)]
    return [
        ("host_call", dict(call="launch", thread=1, stream=stream)),
        ("task_begin", dict(stream=stream, callRecorded=True)),
        ("launch_begin", dict(kernel=name, soc={"chip": "Ascend910B", "vectorCores": 48}, shape=shape,
                              stream=stream, instrumented=True, launch=stream)),
        *(("core_records", dict(core=core, records=one, returned=index == len(records), launch=stream))
          for core, records in enumerate(cores) for index, one in enumerate([*records, ""])),
        ("launch_end", dict(launch=stream)),
        ("checksums", dict(stream=stream, inputs=sums[0], outputs=sums[1])),
    ]


def interleaved(seed, *streams):
    turns = [index for index, chunks in enumerate(streams) for _ in chunks]
    random.Random(seed).shuffle(turns)
    sources = [iter(chunks) for chunks in streams]
    return [next(sources[index]) for index in turns]


def save(work, chunks, name="made.npurec"):
    table = [{"name": family, "pipe": pipe, "units": {"mask": 255}, "executed": True}
             for family, pipe in PIPES.items()]
    dump = Dump(instructions=table)
    del dump.chunks[0]
    dump.add("process_begin", program="made", level="instruction", instructions=table, checksums=True)
    dump.chunks.reverse()
    for chunk, fields in [("allocate", dict(address=GM, size=256)), *chunks]:
        dump.add(chunk, **fields)
    return dump.save(work.folder / name)


def steps_of_the_race(work, dump):
    assert call(NPUSAN, "check", dump, "--report", "html:page.html", cwd=work.folder).returncode == 1
    page = (work.folder / "page.html").read_text()
    report = json.loads(re.search('id="report"[^>]*>(.*?)</script>', page, re.S)[1])
    (race,) = (finding for finding in report["findings"] if finding["kind"] == "race")
    return [(step["core"], step["frame"]["line"], "site" in step, step.get("releasedBy"))
            for step in race["steps"]]


def flags_at(line):
    """A set and its wait, inside a call on this line."""
    return [op("call_frame", line, entering=True), flag("set_flag", line + 1), flag("wait_flag", line + 2),
            op("call_frame", line)]


THREE = [kernel(f"k{stream}", stream, [flags_at(10 * stream)] * 2) for stream in (1, 2, 3)]


@pytest.mark.parametrize("seed", range(3))
def test_print_gives_each_record_its_own_launch_and_callers(work, seed):
    lines = work.records(save(work, interleaved(seed, *THREE)))
    streams = [line["fields"]["stream"] for line in lines if line["family"] == "launch_begin"]
    sets = [(streams[line["launch"]], line["core"], [frame["line"] for frame in line["stack"]])
            for line in lines if line["family"] == "set_flag"]
    assert sorted(sets) == [(n, core, [10 * n + 1, 10 * n]) for n in (1, 2, 3) for core in ("aiv0", "aiv1")]


@pytest.mark.parametrize("seed", range(3))
def test_the_timeline_draws_each_launch_on_its_own_stream_and_cores(work, seed):
    trace = Trace(work, save(work, interleaved(seed, *THREE)))
    for stream in 1, 2, 3:
        (drawn,) = trace.on(f"Stream {stream}")
        links = [link for link in trace.links("flag") if link[0].group == f"NPU 0 cores, stream {stream}"]
        assert drawn.name == f"k{stream}" and len(links) == 2
        for source, target in links:
            assert (source.args["at"], target.args["at"]) == (f"made.cpp:{stream}1", f"made.cpp:{stream}2")
            assert drawn.start <= source.start and target.end <= drawn.end


def test_diff_pairs_launches_however_they_interleave_and_whichever_stream_they_get(work):
    def run(seed, first, second, result):
        return save(work, interleaved(
            seed, kernel("k", first, [[]], "a", "b") + kernel("k", first, [[]], "b", result),
            kernel("k", second, [[]], "x", "y") + kernel("k", second, [[]], "y", "z")), f"{seed}.npurec")

    golden = run(0, 1, 2, "c")
    for seed, streams in enumerate([(1, 2), (2, 1)] * 2, 1):
        done = call(NPUSAN, "diff", run(seed, *streams, "c"), golden)
        assert done.returncode == 0 and "4 operations" in done.stdout, done.stdout
        report = json.loads(call(NPUSAN, "diff", run(seed, *streams, "?"), golden, "--format", "json").stdout)
        assert (report["differing"], [each["stream"] for each in report["culprits"]]) == (1, [streams[0]])


@pytest.mark.parametrize("together", [False, True])
def test_a_race_between_launches_is_drawn_with_both_sides(work, together):
    sides = [kernel("k", n, [[*flags_at(10 * n), access("StoreDevice", 10 * n + 3)]]) for n in (1, 2)]
    chunks = [chunk for part in (zip(*sides) if together else sides) for chunk in part]
    steps = steps_of_the_race(work, save(work, chunks))
    assert sorted(step[:3] for step in steps) == [
        (f"launch {n - 1} aiv0", 10 * n + line, line == 3) for n in (1, 2) for line in (1, 2, 3)]
    assert [step[3] for step in steps] == [None, 0, None, None, 3, None]


def test_a_race_drawing_joins_a_buffer_lock_to_its_release(work):
    core = [op("move_cmpmask", 1, toUb=True), op("buffer_lock", 2, pipe="MTE2"),
            op("buffer_lock", 3, pipe="MTE2", release=True), op("buffer_lock", 4, pipe="MTE3"),
            access("Store", 5, "UB", 0)]
    assert steps_of_the_race(work, save(work, kernel("k", 1, [core]))) == [
        ("aiv0", line, line in (1, 5), 2 if line == 4 else None) for line in range(1, 6)]


def statuses(work, dump, golden):
    commands = ["print", dump], ["timeline", dump, "-o", "t.json"], ["info", dump], ["diff", dump, golden]
    return [call(NPUSAN, *command, cwd=work.folder).returncode for command in commands]


A, B = kernel("a", 1, [flags_at(10)], "1", "2"), kernel("b", 2, [flags_at(20)], "3", "4")


def test_no_reader_takes_a_cut_dump_for_whole_or_finds_a_difference_in_it(work):
    golden = save(work, A + B, "golden.npurec")
    assert statuses(work, save(work, B + A), golden) == [0] * 4
    whole = (work.folder / "made.npurec").read_bytes()
    for size in [*range(16, len(whole), 150), whole.index(b"launch", whole.index(b"launch") + 1) + 200]:
        assert statuses(work, work.write_bytes("cut.npurec", whole[:size]), golden) == [3] * 4, size


@pytest.mark.parametrize("chunks", [
    A + B[:-2],
    A + B + [("core_records", dict(launch=9))],
    A + B + [("launch_end", dict(launch=9))],
    A + B[:3] + B[2:],
    A + B[:-2] + B[-3:],
], ids=["launch left open", "records of no launch", "end of no launch", "begun twice", "returned twice"])
def test_no_reader_takes_chunks_that_do_not_fit_together_for_whole(work, chunks):
    assert statuses(work, save(work, chunks), save(work, A + B, "golden.npurec")) == [3] * 4


def test_no_reader_misses_a_chunk_that_was_taken_out(work):
    whole = save(work, A + B + [("name", dict(id=1, text="gone"))]).read_bytes()
    end = whole.index(b"gone") + 4
    holed = work.write_bytes("holed.npurec", whole[:end - 22] + whole[end:])
    assert statuses(work, holed, "made.npurec") == [3] * 4
    assert "whole chunks are missing" in call(NPUSAN, "print", holed).stderr


def test_a_process_may_leave_without_a_word_after_finalising(work):
    dump = Dump()
    dump.add("host_call", call="aclFinalize", thread=1)
    dump.add("process_begin", program="next")
    assert len(work.records(dump.save(work.folder / "made.npurec"))) == 1
    del dump.chunks[-2:], dump.chunks[2]
    done = call(NPUSAN, "print", dump.save(work.folder / "made.npurec"))
    assert done.returncode == 3 and "stops before the end of made" in done.stderr
