"""The scenarios in ordering/. Each has at most one fault, and none with -DFIXED.

A scenario's findings are of the one kind that its `// expect: KIND` lines name, and cover all those lines.
Its report contains the text of each `// says:` line.
"""

import re
from pathlib import Path

import pytest
from tools import FIXTURE_LIBRARY, kernel_program, lines_of

FOLDER = Path(__file__).parent / "ordering"
each_file = pytest.mark.parametrize("source", sorted(FOLDER.glob("*.asc")), ids=lambda path: path.stem)


def scenarios_in(source):
    """For each name, its expected (kind, line) pairs and phrases."""
    scenarios = {}
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if start := re.match(r"(?:SCENARIO\(|// scenario: )(\w+)", line):
            expected, phrases = scenarios[start[1]] = set(), []
        if mark := re.search(r"// expect: (\S+)", line):
            expected.add((mark[1], (source.name, number)))
        if mark := re.search(r"// says: (.*)", line):
            phrases.append(mark[1])
    return scenarios


def build(work, source, *more):
    flags = re.findall(r"// flags: (\S+)", source.read_text())
    return work.build(source, "--ascendc", FIXTURE_LIBRARY, *flags, *more)


@each_file
def test_each_fault_is_reported(work, source):
    program = build(work, source)
    wrong = {}
    for name, (expected, phrases) in scenarios_in(source).items():
        result = work.run(program, arguments=[name])
        found = {(f["kind"], line) for f in result.findings for site in f["sites"] for line in lines_of(site)}
        kinds = {kind for kind, _ in expected}
        right = expected <= found and set(result.kinds) == kinds and len(result.findings) <= 2
        if not (right and result.report["complete"] and all(phrase in result.stderr for phrase in phrases)):
            wrong[name] = result.stderr
    assert not wrong, "\n".join(f"== {name}\n{report}" for name, report in wrong.items())


@each_file
def test_each_fix_is_silent(work, source):
    program = build(work, source, "-DFIXED")
    results = {name: work.run(program, arguments=[name]) for name in scenarios_in(source)}
    noisy = {name: result.stderr for name, result in results.items() if result.status or result.findings}
    assert not noisy, "\n".join(f"== {name}\n{report}" for name, report in noisy.items())


def test_auto_sync_can_be_turned_off(work):
    program = build(work, FOLDER / "auto_sync.asc", "--cce-auto-sync=off")
    result = work.run(program, arguments=["tensor_calls_get_their_barriers_and_scalar_flags"])
    assert set(result.kinds) == {"race"} and "`AscendC::PipeBarrier<PIPE_V>();`" in result.findings[0]["fix"]


def test_redundant_synchronisation_is_noted_on_request(work):
    body = """load(UB(float, 0), gm, 64);
ORDER(PIPE_MTE2, PIPE_V);
pipe_barrier(PIPE_V);
scale(UB(float, 256), UB(float, 0), 2.0f, 64);
set_flag(PIPE_V, PIPE_MTE3, EVENT_ID1);
wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID1);
pipe_barrier(PIPE_ALL);
store(gm, UB(float, 256), 64);
for (int i = 0; i < 2; ++i) {
  pipe_barrier(PIPE_MTE2);
  load(UB(float, 512), gm + 64, 64);
}"""
    program = work.build(kernel_program(body))
    work.run(program).assert_clean()
    result = work.run(program, "--redundant-sync")
    assert result.status == 0 and {(f["kind"], f["severity"]) for f in result.findings} == {
        ("redundant-sync", "note")
    }
    # The pair on lines 7 and 8 and the barrier on line 9 each make the other redundant.
    assert sorted([lines_of(site)[0][1] for site in f["sites"]] for f in result.findings) == [
        [5],
        [7, 8],
        [9],
    ]


def test_a_deadlocked_launch_is_abandoned_and_the_host_goes_on(work):
    result = work.sanitize(
        """#include "case.h"
__global__ __vector__ void stuck(__gm__ float* gm) { wait_flag(PIPE_V, PIPE_S, EVENT_ID0); *gm = 1; }
__global__ __vector__ void copy(__gm__ float* to, __gm__ float* from) { *to = *from; }
int main() {
  Device device;
  float* wouldBeWritten = device.unwritten(1);
  stuck<<<1, nullptr, device.stream>>>(wouldBeWritten);
  std::printf("%d", aclrtSynchronizeStream(device.stream) != ACL_SUCCESS);
  copy<<<1, nullptr, device.stream>>>(device.unwritten(1), wouldBeWritten);
  copy<<<1, nullptr, device.stream>>>(device.unwritten(1), device.unwritten(1));
}"""
    )
    assert (result.status, result.stdout) == (1, "1")
    assert [(f["kind"], f["count"]) for f in result.findings] == [("deadlock", 1), ("uninitialized-read", 1)]
    assert work.run("./program", "-t", "memcheck").status == 3


def test_a_crowd_of_short_reads_does_not_hide_a_longer_one_from_a_write(work):
    result = work.sanitize(kernel_program("""const uint32_t block = get_block_idx();
  fill(UB(float, 32768), 1, 64);
  pipe_barrier(PIPE_ALL);
  if (block < 2) store(gm + 4080, UB(float, 32768), 8);
  if (block < 500) load(UB(float, 0), gm, block < 400 ? 8 * (block + 1) : 8);
  if (block == 511) store(gm + 3000, UB(float, 32768), 8);
  pipe_barrier(PIPE_ALL);""", blocks=512))
    assert result.kinds == ["race", "race"]
