"""Which line heads a finding, and which lines its fix names."""

import re
from pathlib import Path

import pytest

OVERRUN = "vector_dup(UB(float, 192 * 1024 - 128), value, 1, 1, 1, 8, 8);"
FUNCTION = "__aicore__ inline void"
HEADERS = {
    "app/pto-isa/include/pto/fill.hpp": f"{FUNCTION} TFILL(float value) {{ {OVERRUN} }}",
    "catlass/include/catlass/block.hpp": f"""{FUNCTION} Tile(float value) {{ {OVERRUN} }}
        {FUNCTION} Block(float value) {{ Tile(value); }}
        {FUNCTION} Gemm(float value) {{ Block(value); }}
        __global__ __vector__ void Adapter() {{ Gemm(1); }}""",
    "include/op.h": f"""{FUNCTION} Helper(float value) {{ {OVERRUN} }}
        {FUNCTION} Process() {{ float value = 1; {OVERRUN} }}
        {FUNCTION} Compute(float value) {{ {OVERRUN} }}
        {FUNCTION} Step(float value) {{ Compute(value); }}
        {FUNCTION} Run(float value) {{ Step(value); }}""",
    "app/beside.h": f"""{FUNCTION} Beside(float value) {{ {OVERRUN} }}
        {FUNCTION} CopyIn(__gm__ float* gm) {{ load(UB(float, 0), gm, 64); }}
        {FUNCTION} CopyOut(__gm__ float* gm) {{ store(gm, UB(float, 0), 64); }}""",
}
# Each is a kernel's body, on a line of its own. None stands for that line.
HEADINGS = {
    "TFILL(1);": None,
    "Gemm(1);": None,
    "Helper(1);": None,
    "CopyIn(gm); CopyOut(gm + 64);": None,
    "Process();": "op.h:2",
    "Run(1);": "op.h:3",
    "Beside(1);": "beside.h:1",
}


def test_a_finding_is_headed_by_the_users_line(work):
    lines = ['#include "case.h"', *(f'#include "{work.write(*header)}"' for header in HEADERS.items())]
    expected = []
    for number, (body, heading) in enumerate(HEADINGS.items()):
        lines.append(f"__global__ __vector__ void k{number}(__gm__ float* gm) {{ {body} }}")
        expected.append(heading or f"main.asc:{len(lines)}")
    launches = [f"k{number}<<<1, nullptr, device.stream>>>(gm);" for number in range(len(HEADINGS))]
    lines += ["int main() { Device device; float* gm = device.zeros(128);", *launches,
              "Adapter<<<1, nullptr, device.stream>>>(); }"]
    text = work.sanitize(work.write("app/main.asc", "\n".join(lines))).stderr
    assert re.findall(r"(\w+\.\w+:\d+):\d+: error: ", text) == [*expected, "block.hpp:1"]
    assert "in TFILL (1 library frame)" in text and "in Gemm (3 library frames)" in text
    assert text.count("block.hpp:") == 5


@pytest.mark.parametrize("when", ["between", "before", "after", "elsewhere"])
def test_the_fix_asks_for_no_record_that_is_there(work, when):
    result = work.run(work.build(Path(__file__).with_name("streams.asc")), arguments=[when])
    race = result.only("race")
    fix = re.sub(r"\S*streams.asc:", "line ", race["fix"])
    wait = "aclrtStreamWaitEvent before line 25, so that its stream waits for the event that line 23 records"
    both = "aclrtRecordEvent after line 22, and aclrtStreamWaitEvent on the other stream before line 25"
    assert fix == "call " + (wait if when == "between" else both)
    assert [(site["launch"], site["stream"]) for site in race["sites"]] == [(1, 1), (0, 2)]
    assert "pipe MTE3, in launch 0 on stream 2\n" in result.stderr
