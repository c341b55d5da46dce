"""Tensor and queue checks. One program holds every scene, and runs against the fixture library and,
if the user has it, against Ascend C."""

import pytest
from tools import ASCEND_C, FIXTURE_LIBRARY, Workspace, lines_of, needs_ascend_c

START = """  TPipe pipe;
  TQue<TPosition::VECIN, 1> in;
  TQue<TPosition::VECOUT, 1> out;
  TBuf<TPosition::VECCALC> scratch;
  pipe.InitBuffer(in, 2, 256), pipe.InitBuffer(out, 1, 256), pipe.InitBuffer(scratch, 256);
  GlobalTensor<float> table;
  table.SetGlobalBuffer(gm + 64, 128);  // table
  LocalTensor<float> x = in.AllocTensor<float>();  // x
  LocalTensor<float> t = scratch.Get<float>();  // t
  DataCopy(x, table, 64);
  in.EnQue(x);  // enqueue
"""
OOB = "out-of-bounds"
TAKE = "x = in.DeQue<float>();\n"
FREE = TAKE + "in.FreeTensor(x);  // free\n"
MANY = "for (int i = 0; i < 100; ++i) {};\n"

# The code, then the finding's kind, words of its message, and the marked lines that it must name.
FAULTS = {
    "vector": (FREE + "Duplicate(t[8], 1.0f, 64);", OOB, "32 bytes past the end", "t"),
    "compare": (FREE + "Compare(t.ReinterpretCast<uint8_t>(), t[8], t[8], CMPMODE::LT, 128);",
                OOB, "288 bytes", "t"),
    "slice_past_end": (FREE + "Duplicate(t[128], 1.0f, 8);", OOB, "tensor t", "t"),
    "get": (TAKE + "sink(x.GetValue(64));", OOB, "4 bytes past the end of its 256-byte tensor x", "x"),
    "set": (FREE + "t.SetValue(100, 1.0f);", OOB, "tensor t", "t"),
    "reference": (FREE + "t(64) = 1.0f;", OOB, "tensor t", "t"),
    "bfloat": (FREE + "t.ReinterpretCast<bfloat16_t>().SetValue(128, bfloat16_t{});", OOB, "2 bytes", "t"),
    "global_copy": (FREE + "DataCopy(t, table[96], 64);", OOB, "its 512-byte tensor table", "table"),
    "global_slice": (FREE + "DataCopy(t, table[256], 64);", OOB, "tensor table", "table"),
    "global_get": (FREE + "sink(table.GetValue(128));", OOB, "tensor table", "table"),
    "after_many_globals": (
        FREE + MANY.format("GlobalTensor<float>().SetGlobalBuffer(gm + 1024 + i, 200 + i)")
        + "sink(table.GetValue(128));", OOB, "tensor table", "table"),
    "after_one_with_no_size": (
        FREE + "GlobalTensor<float>().SetGlobalBuffer(gm);\n"
        + MANY.format("GlobalTensor<float>().SetGlobalBuffer(gm + i, 200 + i)")
        + "table.SetGlobalBuffer(gm + 2048, 16);\nsink(table.GetValue(16));",
        OOB, "64-byte tensor table", ""),
    "after_many_locals": (
        FREE + MANY.format("LocalTensor<float>(TPosition::VECCALC, 4096 + 32 * i, 8)")
        + "Duplicate(t[128], 1.0f, 8);", OOB, "tensor t", "t"),
    "freed": (FREE + "Muls(t, x[8], 2.0f, 8);", "use-after-free", "tensor x after it was freed", "x free"),
    "freed_enqueue": (FREE + "in.EnQue(x);", "use-after-free", "EnQue is given tensor x", "x free"),
    "double_free": (FREE + "in.FreeTensor(x);", "invalid-free", "tensor x after it was freed", "x free"),
    "free_queued": ("in.FreeTensor(x);", "invalid-free", "still queued", "x enqueue"),
    "use_queued": ("Muls(t, x, 2.0f, 64);", "invalid-operand", "tensor x while it is queued", "x enqueue"),
    "enqueue_twice": ("in.EnQue(x);", "invalid-operand", "still queued", "x enqueue"),
    "full": ("in.EnQue(in.AllocTensor<float>());", "invalid-operand", "queue in of depth 1 full", ""),
    "empty": (TAKE + "in.DeQue<float>();", "invalid-operand", "queue in empty", ""),
    "starved": (TAKE + "in.AllocTensor<float>(), in.AllocTensor<float>();", "deadlock", "of queue in", ""),
}
CORRECT = {
    "views": FREE + """Duplicate(t.ReinterpretCast<int16_t>()[64], int16_t{0}, 64);
        t.SetValue(63, 1.0f), t[32](31) = 2.0f;""",
    "carved": FREE + """LocalTensor<float> ragged(TPosition::VECCALC, 4096, 5);
        LocalTensor<float> whole(TPosition::VECCALC, 4096, 64);
        DataCopy(ragged, table, 8), PipeBarrier<PIPE_ALL>(), DataCopy(whole, table, 64);""",
    "high_level_compare": FREE + """LocalTensor<float> few(TPosition::VECCALC, 4096, 16);
        Duplicate(few, 1.0f, 16), PipeBarrier<PIPE_V>();
        Power(t, few, few, LocalTensor<uint8_t>(TPosition::VECCALC, 8192, 4096), 16);""",
    "bare_address": FREE + """LocalTensor<float> after(TPosition::VECCALC, 1024, 0);
        Duplicate(after[8], 1.0f, 64);""",
    "unsized": FREE + """GlobalTensor<float> rest;
        rest.SetGlobalBuffer(gm + 64), table.SetGlobalBuffer(gm + 1024);
        sink(rest.GetValue(1000) + table.GetValue(1000));""",
    "neighbours": FREE + """GlobalTensor<float> next;
        for (int i = 0; i < 100; ++i) next.SetGlobalBuffer(gm + 192 + 16 * i, 128), sink(next(127));""",
    "ragged_tail": FREE + "table.SetGlobalBuffer(gm, 60), DataCopy(t, table, 64);",
    "producer_reads": FREE + """LocalTensor<float> y = out.AllocTensor<float>();
        Duplicate(y, 1.0f, 64), out.EnQue(y), Muls(t, y, 2.0f, 64);
        y = out.DeQue<float>(), out.FreeTensor(y);""",
    "reset": FREE + """pipe.Reset(), PipeBarrier<PIPE_ALL>(), pipe.InitBuffer(scratch, 1024);
        Duplicate(scratch.Get<float>(), 1.0f, 256);""",
}
SCENES = {name: fault[0] + "  // " + name + "!" for name, fault in FAULTS.items()} | CORRECT
CASES = "".join(f"case {i}: {{\n{code}\n}} break;\n" for i, code in enumerate(SCENES.values()))
PROGRAM = f"""#include "case.h"
#include "kernel_operator.h"
using namespace AscendC;
__aicore__ void sink(float) {{}}
__global__ __vector__ void k(__gm__ float* gm, int scene) {{
{START}switch (scene) {{
{CASES}}}
}}
int main(int, char** argv) {{
  Device device;
  k<<<1, nullptr, device.stream>>>(device.zeros(4096), atoi(argv[1]));
}}
"""
LINES = PROGRAM.splitlines()


@pytest.fixture(scope="module", params=["fixture", pytest.param("ascend_c", marks=needs_ascend_c)])
def play(request, tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("tensors"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
        library = FIXTURE_LIBRARY if request.param == "fixture" else ASCEND_C
        program = work.build(PROGRAM, "--ascendc", library)
    return lambda scene: work.run(program, arguments=[list(SCENES).index(scene)])


def marks_in(finding):
    stacks = finding["sites"] + [{"stack": finding.get("buffer", {}).get("stack", [])}]
    numbers = [number for site in stacks for file, number in lines_of(site) if file == "kernel.asc"]
    return {LINES[number - 1].rpartition("// ")[2] for number in numbers}


@pytest.mark.parametrize("scene", FAULTS)
def test_fault_names_the_tensor_and_its_history(play, scene):
    _, kind, words, marks = FAULTS[scene]
    result = play(scene)
    matches = [finding for finding in result.findings if finding["kind"] == kind]
    assert len(matches) == 1, result.stderr
    assert words in matches[0]["message"]
    assert {scene + "!", *marks.split()} <= marks_in(matches[0])
    assert result.status == 1 and result.report["complete"], result.stderr


@pytest.mark.parametrize("scene", CORRECT)
def test_correct_use_is_silent(play, scene):
    play(scene).assert_clean()


def test_mstx_hook_describes_tensors_of_any_layout(work):
    work.write("library/include/kernel_operator.h", """#pragma once
namespace AscendC {
template <class T> class LocalTensor { public: uint64_t address, count; };
inline void describe(const LocalTensor<float>& tensor) {
  const uint64_t description[] = {6, tensor.address, tensor.count, 32};
  __mstx_dfx_report_stub(3020, sizeof description, description);
}
inline void Zero(const LocalTensor<float>& tensor) {
  describe(tensor);
  vector_dup((__ubuf__ float*)tensor.address, 0.0f, 1, 1, 1, 8, 8);
}
}
""")
    source = """#include "kernel_operator.h"
__global__ __vector__ void k() { AscendC::Zero({0, 64}), AscendC::Zero({256, 32}); }
#include "acl/acl.h"
int main() { aclrtSetDevice(0), k<<<1>>>(); }
"""
    finding = work.sanitize(source, "--ascendc", "library").only(OOB)
    assert (finding["address"], finding["size"]) == (384, 128)
