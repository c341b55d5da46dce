"""Each limit of docs/limits.md is met with a clear refusal, in little memory and processor time."""

import json
import struct

import pytest
import synthetic_dump as made
from synthetic_dump import CLEAN, GM, OVERRUN, chunk, dump, launch, record, store
from tools import NPUSAN, SANITIZER, Result, call, kernel_program

needs_memory_limit = pytest.mark.skipif(bool(SANITIZER), reason="a sanitizer needs terabytes of addresses")


def limited(work, command, *arguments, mebibytes=256):
    limits = "ulimit -t 60" + ("" if SANITIZER else f" -v {mebibytes << 10}")
    words = [NPUSAN, command, "--report", "json:report.json", *arguments]
    done = call("bash", "-c", f'{limits} && exec "$@"', "-", *words, cwd=work.folder)
    report = json.loads((work.folder / "report.json").read_text())
    return Result(done.returncode, report, done.stdout, done.stderr)


def check(work, content, **limits):
    return limited(work, "check", work.write_bytes("made.npurec", content), **limits)


REFUSED = {
    "blocks": (launch(b"", blocks=65536), "more than the limit"),
    "core": ([CLEAN[0], chunk(9, 2**32 - 1, 0, 1, b"")], "not running"),
    "allocation": ([made.allocate(2 * GM, (64 << 30) + 1)], "64 GiB"),
    "chunk": ([struct.pack("<IIII", (64 << 20) + 1, 9, 1, 0)], "over the limit"),
    "list": ([chunk(1, b"program", 2**40)], "longer than its chunk"),
    "text": ([chunk(11, 2**63)], "longer than its chunk"),
    "record": (launch(store(GM)[:-1]), "past the end"),
    "operand values": (launch(record(7, 32, *[0] * 32) * (2**17 + 2)), "too many operand values"),
    "site ids": ([chunk(4, 2**32 - 1, b"")], "site ids"),
}


@pytest.mark.parametrize("limit", REFUSED)
def test_a_field_past_its_limit_is_refused(work, limit):
    body, cause = REFUSED[limit]
    check(work, dump(*body)).assert_incomplete(cause)


def test_the_largest_launch_and_allocation_are_checked(work):
    begin, first, end = launch(store(2 * GM + (64 << 30)), blocks=65535)
    others = [chunk(9, core, 0, 1, b"") for core in range(1, 65535)]
    result = check(work, dump(made.allocate(2 * GM, 64 << 30), begin, first, *others, end))
    assert (result.kinds, result.report["complete"]) == (["out-of-bounds"], True)


def test_a_footprint_with_too_many_runs_is_not_walked(work):
    # One byte of UB is copied 2^33 times.
    loops = [(1 << 20, 2, 0), (1 << 13, 1 << 22, 0), (1, 0, 0)]
    copy = record(38, (1, 2 * GM), (6, 0), 2, 1, *loops)
    body = [made.allocate(2 * GM, 64 << 30), *launch(record(1, 1, (6, 0), 1) + copy)]
    check(work, dump(*body)).assert_incomplete("more runs of bytes than the limit")


@needs_memory_limit
def test_launches_take_no_memory_once_they_end(work):
    result = check(work, dump(*CLEAN * 100_000), mebibytes=64)
    result.assert_clean()
    assert result.report["launches"] == 100_000


def test_a_stack_is_cut_at_its_limit(work):
    result = check(work, dump(*launch(record(4, 1) * 100_000 + store(GM + 256))))
    assert len(result.only("out-of-bounds")["sites"][0]["stack"]) == 256


def test_findings_past_the_limit_are_never_clean(work):
    work.write("all.supp", "*")
    overruns = b"".join(store(GM + 256, pc) for pc in range(2, 25_003))
    path = work.write_bytes("made.npurec", dump(*launch(overruns)))
    done = call(NPUSAN, "check", path, "--suppressions", work.folder / "all.supp")
    assert done.returncode == 3 and "limit of 25000" in done.stdout and "25000 suppressed" in done.stdout


def test_causes_past_the_limit_are_summed_up(work):
    result = check(work, dump(*[chunk(11, b"cause %d" % n) for n in range(2000)]))
    assert result.report["incomplete"][999:] == ["cause 999", "there are more causes than these"]


@needs_memory_limit
def test_running_out_of_memory_keeps_the_findings(work):
    # Each of these needs a table of its pages.
    large = [GM + (n << 37) for n in range(1, 20_000)]
    body = [made.allocate(address, 64 << 30) for address in large] + launch(b"".join(map(store, large)))
    result = check(work, dump(*OVERRUN, *body), mebibytes=64)
    assert (result.status, result.kinds) == (1, ["out-of-bounds"])
    assert "ran out of memory" in result.report["incomplete"][0]


@needs_memory_limit
def test_a_program_runs_in_little_memory_or_says_why_not(work):
    program = work.build(kernel_program("", blocks="std::atoi(std::getenv(\"BLOCKS\"))"))
    limited(work, "run", "env", "BLOCKS=1", program, mebibytes=512).assert_clean()
    limited(work, "run", "env", "BLOCKS=65536", program, mebibytes=512).only("api-misuse")
    starved = limited(work, "run", "--ring-size", 1 << 30, "env", "BLOCKS=1", program, mebibytes=512)
    assert starved.status == 3 and "no memory for the rings" in starved.stderr
