"""Runs, dumps, and what happens when either goes wrong."""

import os
import signal
import subprocess

import pytest
from tools import CASES, NPUSAN, ROOT, call, kernel_program, lines_of

OVERRUN = "gm[4096] = 1;"


def assert_one_message(result, status, *words):
    lines = result.stderr.splitlines() + result.stdout.splitlines()
    causes = [line for line in lines if line.startswith(("npusan: error:", "npusan: incomplete:"))]
    assert result.status == status and len(causes) == 1, lines
    assert all(word in causes[0] for word in words), causes


def test_a_small_ring_loses_nothing_and_dropping_is_never_clean(work):
    program = work.build(ROOT / "bench/workloads.asc", "-O2")
    faulty = work.run(program, "--ring-size", "4096", arguments=["stream", "100000", "fault"])
    assert faulty.only("out-of-bounds")["sites"][0]["core"] == "aiv7"
    assert (faulty.status, faulty.report["records"], faulty.report["complete"]) == (1, 100_000, True)

    drop = ["--ring-size", "4096", "--on-full", "drop"]
    dropping = work.run(program, *drop, arguments=["stream", "100000"])
    assert_one_message(dropping, 3, f"{100_000 - dropping.report['records']} records", "--on-full wait")
    assert dropping.findings == []
    work.run(program, *drop, arguments=["stream", "1000"]).assert_clean()


def test_a_dump_stands_alone(work):
    source = work.write("late.asc", (CASES / "core/double_buffer_late_wait.asc").read_text())
    program = work.build(source)
    live = work.run(program, "--dump", "late.npurec")
    tiny = work.run(program, "--ring-size", "512")
    source.unlink()
    program.unlink()
    replayed = work.check("late.npurec")
    assert live.kinds == ["race"] and live.report == replayed.report == tiny.report
    assert (replayed.status, replayed.stdout) == (1, live.stderr)
    assert "store(z + offset, c, kTile);" in replayed.stdout


def test_unreadable_dumps_are_refused(work):
    work.write("empty.npurec", "")
    work.write("foreign.npurec", "PK\3\4 this is something else entirely")
    assert_one_message(work.check("absent.npurec"), 2, "absent.npurec", "No such file")
    assert_one_message(work.check("empty.npurec"), 2, "empty.npurec", "is empty")
    assert_one_message(work.check("foreign.npurec"), 2, "foreign.npurec", "not an npusan dump")


def test_a_damaged_dump_is_never_clean(work):
    work.sanitize(kernel_program("gm[0] = 1;"), options=["--dump", "whole.npurec"]).assert_clean()
    whole = (work.folder / "whole.npurec").read_bytes()
    damaged = work.folder / "damaged.npurec"
    for position in [*range(16, len(whole), len(whole) // 20), *range(len(whole) - 40, len(whole))]:
        damaged.write_bytes(whole[:position])
        assert_one_message(work.check(damaged), 3, "truncated")
        damaged.write_bytes(whole[:position] + bytes([whole[position] ^ 4]) + whole[position + 1:])
        assert_one_message(work.check(damaged), 3, "damaged.npurec")


def test_what_precedes_a_truncation_is_checked(work):
    work.sanitize(kernel_program(OVERRUN), options=["--dump", "d.npurec"])
    dump = work.folder / "d.npurec"
    dump.write_bytes(dump.read_bytes()[:-60])
    result = work.check(dump)
    assert (result.status, result.kinds, result.report["complete"]) == (1, ["out-of-bounds"], False)


ENDINGS = {
    "abort": ("std::abort();", "signal 6"),
    "overflow": ("gm[1] = deeper(0);", "signal 11"),
    "exit": ("std::exit(0);", "stop before its end"),
}
DEEPER = "int deeper(int n) { char pad[9999] = {}; return n >= 0 ? deeper(n + 1) + pad[n % 9] : 0; }"


@pytest.mark.parametrize("ending", ENDINGS)
def test_what_precedes_a_crash_is_checked(work, ending):
    code, cause = ENDINGS[ending]
    program = work.build(kernel_program(f'if (std::getenv("OVERRUN")) {OVERRUN} {code}', before=DEEPER))
    assert_one_message(work.run(program), 3, cause)
    faulty = work.run("env", arguments=["OVERRUN=1", program])
    assert (faulty.status, faulty.kinds, faulty.report["complete"]) == (1, ["out-of-bounds"], False)


def test_a_trap_never_ends_with_status_0(work):
    program = work.build(kernel_program("trap();"))
    for options in (["-t", "racecheck"], ["--report", "json:known.json"]):
        result = work.run(program, *options)
        assert (result.status, result.kinds, result.report["complete"]) == (1, ["trap"], True)
    work.run(program, "--baseline", "known.json").assert_incomplete("k has a known trap")


def test_an_interrupt_ends_the_program_and_gives_the_findings(work):
    body = f'{OVERRUN} std::puts("running"); std::fflush(stdout); for (volatile bool on = true; on;) {{}}'
    command = [NPUSAN, work.build(kernel_program(body))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        assert run.stdout.readline() == "running\n"
        run.send_signal(signal.SIGTERM)
        report = run.stderr.read()
    assert run.returncode == 1 and "[out-of-bounds]" in report and "signal 15" in report


def test_a_program_that_was_not_checked_is_not_clean(work):
    work.write("k.asc", kernel_program(OVERRUN))
    assert work.compile("k.asc", "-o", "plain").returncode == 0
    assert call(work.folder / "plain").returncode == 0
    assert_one_message(work.run("./plain"), 3, "k was not instrumented", "--cce-enable-sanitizer")
    assert_one_message(work.run("true"), 3, "no instrumented kernel ran")
    assert_one_message(work.run("./absent"), 2, "cannot run ./absent")
    assert "0 blocks" in work.sanitize(kernel_program("", blocks=0)).only("api-misuse")["message"]


def test_an_intrinsic_with_no_model_is_not_clean(work):
    body = "viou(UB(half, 0), UB(half, 512), 1, 0); pipe_barrier(PIPE_ALL); store(gm, UB(float, 0), 8);"
    result = work.sanitize(kernel_program(body), "--npu-arch=dav-2002")
    assert_one_message(result, 3, "viou at kernel.asc:3 has no model")
    assert result.findings == []


def test_the_programs_own_failure_has_a_status_of_its_own(work):
    program = work.build(kernel_program("").replace("4096));", "4096)); return 7;"))
    assert work.run(program, "--dump", "d.npurec").status == work.check("d.npurec").status == 4


def test_an_instrumented_program_checks_itself(work):
    program = work.build(kernel_program(f'{OVERRUN} std::puts("ran");'))
    alone = call(program, env={**os.environ, "NPUSAN_OPTIONS": ""})
    assert (alone.returncode, alone.stdout) == (1, "ran\n") and "[out-of-bounds]" in alone.stderr
    options = f"-t racecheck --dump '{work.folder}/a b.npurec'"
    assert call(program, env={**os.environ, "NPUSAN_OPTIONS": options}).returncode == 0
    assert work.check("a b.npurec").kinds == ["out-of-bounds"]


def test_bad_usage(work):
    for options, cause in [
        (["--ring-size", "3"], "--ring-size"),
        (["--soc", "Ascend9"], "Ascend9"),
        (["-t", "leakcheck"], "leakcheck"),
        (["--frobnicate"], "--frobnicate"),
        (["--dump", "/dev/null/d.npurec"], "/dev/null/d.npurec"),
    ]:
        assert_one_message(work.run("true", *options), 2, cause)


def test_host_faults(work):
    result = work.sanitize(
        """#include "case.h"
__global__ __vector__ void k(__gm__ float* gm) { gm[0] = 1; }
int main() {
  Device device;
  float host[64], *gm = device.zeros(8), *freed, *blank = device.unwritten(8);
  aclrtMalloc((void**)&freed, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtFree(freed);
  aclrtFree(freed);
  aclrtFree(gm + 1);
  aclrtFree(host);
  k<<<1, nullptr, device.stream>>>(freed);
  k<<<1, nullptr, device.stream>>>(host);
  aclrtMemcpy(host, 256, gm, 36, ACL_MEMCPY_DEVICE_TO_HOST);
  aclrtMemcpy(host, 256, blank, 32, ACL_MEMCPY_DEVICE_TO_HOST);
}"""
    )
    seen = [
        (finding["kind"], finding["severity"], [[n for _, n in lines_of(site)] for site in finding["sites"]])
        for finding in result.findings
    ]
    assert seen == [
        ("invalid-free", "error", [[8], [7]]),
        ("invalid-free", "error", [[9]]),
        ("invalid-free", "error", [[10]]),
        ("use-after-free", "error", [[2, 11], [7]]),
        ("out-of-bounds", "error", [[2]]),
        ("out-of-bounds", "error", [[13]]),
        ("uninitialized-read", "warning", [[14]]),
    ]


def test_print_gives_fields_and_footprints(work):
    body = "copy_gm_to_ubuf(UB(float, 256), gm + 2, 0, 2, 3, 2, 0);"
    work.sanitize(kernel_program(body), options=["--dump", "d.npurec"])
    records = work.records("d.npurec")
    gm = next(r["fields"]["address"] for r in records if r["family"] == "allocate")
    (copy,) = [r for r in records if r["family"] == "burst_copy"]
    assert (copy["launch"], copy["core"], copy["pipe"]) == (0, "aiv0", "MTE2")
    assert (copy["instruction"], copy["fields"]["bursts"], copy["fields"]["length"]) == (
        "copy_gm_to_ubuf",
        2,
        3,
    )
    assert (copy["reads"], copy["writes"]) == ({"GM": [[gm + 8, 96], [gm + 168, 96]]}, {"UB": [[256, 192]]})
    assert "writes UB 0x100+192; at kernel.asc:3" in call(NPUSAN, "print", work.folder / "d.npurec").stdout


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.asc")), ids=lambda path: path.stem)
def test_examples_are_clean(work, example):
    work.sanitize(example, "-O1").assert_clean()


# Written by the first release from cases/core/double_buffer_late_wait.asc, and never to be made again.
def test_a_dump_of_format_1_0_is_read_whole(work):
    result = work.check(ROOT / "tests/host_analyzer/version_1.0.npurec")
    race = result.only("race")
    assert (result.report["complete"], result.report["records"], race["count"]) == (True, 640, 32)
    assert race["fingerprint"] == "9a43905dfe033474"


# Written from examples/overlapped_all_reduce.asc without its second wait, and never to be made again.
def test_a_dump_of_format_1_1_is_read_whole(work):
    result = work.check(ROOT / "tests/host_analyzer/version_1.1.npurec")
    race = result.only("race")
    assert (result.report["complete"], result.report["records"], race["count"]) == (True, 128, 256)
    assert race["fingerprint"] == "8810a494506e8481"
