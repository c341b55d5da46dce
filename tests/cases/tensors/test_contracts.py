"""The rules of the library's calls, against the fixture library and, if the user has it, Ascend C."""

import pytest
from scenes import LIBRARIES, Scenes

HEAD = """#include "kernel_operator.h"
using namespace AscendC;
__aicore__ void sink(uint64_t) {}
__aicore__ void settle() { PipeBarrier<PIPE_ALL>(); }
using Floats = LocalTensor<float>;"""
START = """TPipe pipe;
TBuf<> xBuffer, yBuffer, spareBuffer, more;
TQue<TPosition::VECIN, 1> in;
TQue<TPosition::VECOUT, 1> out;
pipe.InitBuffer(xBuffer, 1024), pipe.InitBuffer(yBuffer, 1024), pipe.InitBuffer(spareBuffer, 2048);
Floats x = xBuffer.Get<float>(), y = yBuffer.Get<float>();
LocalTensor<uint8_t> spare = spareBuffer.Get<uint8_t>();
GlobalTensor<float> keys, values;
keys.SetGlobalBuffer(gm, 1024);
values.SetGlobalBuffer(gm + 1024, 1024);
DataCopy(x, keys, 256), DataCopy(y, keys, 256), settle();"""
OOB, BAD = "out-of-bounds", "invalid-operand"
TOP = """pipe.InitBuffer(more, 188 * 1024);
    Floats top = more.Get<float>()[180 * 256 - 64];
    Duplicate(top, 1.0f, 128), Compare(spare, x, y, CMPMODE::LT, 64), settle();
    Select(y, spare, x, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64), settle();  // scratch
    """
ABOVE = """Floats above(TPosition::VECCALC, 4096, 64);
    Duplicate(above, 1.0f, 64), settle();
    """
EVENTS = ("for (int i = 0; i < 9; ++i) {{ TEventID id = pipe.AllocEventID<HardEvent::V_S>(); "
          "SetFlag<HardEvent::V_S>(id), WaitFlag<HardEvent::V_S>(id); {} }}")
POOL = """TBufPool<TPosition::VECCALC, 2> pool;
    TBuf<> first;
    pipe.InitBufPool(pool, 256), pool.InitBuffer(first, 100);
    """

# The code, then the finding's kind and words of its message.
FAULTS = {
    "count_in": ("DataCopy(x, keys, 20 * one);", BAD,
                 "DataCopy is given a count of 20, and the chip gets 16"),
    "count_out": ("DataCopy(keys, x, 7);", BAD, "count of 7, and the chip gets 0"),
    "count_compared": ("Compare(spare, x, y, CMPMODE::LT, 100);", BAD, "count of 100, and the chip gets 64"),
    "gap": ("DataCopy(x, keys, DataCopyParams(2, 8, 65552 * one, 0));", BAD,
            "65552, which wraps in 16 bits, so the chip gets 16"),
    "constant_gap": ("constexpr int kGap = 65552;\n"
                     "DataCopy(x, keys, DataCopyParams(2, 8, uint16_t(kGap), 0));",
                     BAD, "65552, which wraps"),
    "repeat_stride": ("UnaryRepeatParams strides;\nstrides.dstRepStride = 256 * one;\n"
                      "Muls(y, x, 1.0f, 64, 4, strides);", BAD,
                      "256, which wraps in 8 bits, so the chip gets 0"),
    "no_size": ("GlobalTensor<float> rest;\nrest.SetGlobalBuffer(gm);\nsink(rest[8].GetSize());",
                "uninitialized-read", "size of a GlobalTensor that was given none"),
    "queue_past_ub": ("pipe.InitBuffer(in, 2, 94 * 1024 + 1);", OOB,
                      "64 bytes past the end of the 196608-byte UB"),
    "buffer_past_ub": ("pipe.InitBuffer(more, 189 * 1024);", OOB, "InitBuffer places a buffer"),
    "pool_full": (POOL + "pool.InitBuffer(more, 156);", OOB, "288 bytes in all from a pool of 256"),
    "long_view": ("Floats sums = xBuffer.Get<float>(512);\nDuplicate(sums[256], 0.0f, 8);", OOB,
                  "32 bytes past the end of its 1024-byte buffer under tensor sums"),
    "offset_view": ("Duplicate(xBuffer.GetWithOffset<float>(256, 512), 0.0f, 256);", OOB,
                    "512 bytes past the end"),
    "resized_view": ("x.SetSize(512), Duplicate(x, 0.0f, 264);", OOB, "32 bytes past the end"),
    "before_global": ("int64_t slot = -int(one);\nDataCopy(values[slot * 64], x, 64);", OOB,
                      "256 bytes before the start of its 4096-byte tensor values"),
    "into_a_twin": ("auto row = keys[1024 * one];\nDataCopy(row, x, 64);", OOB, "4096-byte tensor keys"),
    "before_local": ("Duplicate(y[-8 * one], 0.0f, 8);", OOB, "32 bytes before the start"),
    "in_place": ("Silu(x, x, 64);", BAD, "Silu is given a destination that overlaps a source"),
    "shifted": ("Silu(x[64], x, 72);", BAD, "overlaps a source"),
    "scratch_is_operand": ("Tanh(y, x, x.ReinterpretCast<uint8_t>(), 64);", BAD,
                           "scratch space that overlaps"),
    "no_such_mode": ("Cast(y.ReinterpretCast<int32_t>(), x, RoundMode::CAST_NONE, 64);", BAD,
                     "Cast does nothing"),
    "ids_run_out": (EVENTS.format(""), "flag-misuse", "takes id 8, and the chip gets 0"),
    "ids_collide": ("TEventID a = pipe.FetchEventID(HardEvent::V_S), b = pipe.FetchEventID(HardEvent::V_S);\n"
                    "SetFlag<HardEvent::V_S>(a), SetFlag<HardEvent::V_S>(b), "
                    "WaitFlag<HardEvent::V_S>(a), WaitFlag<HardEvent::V_S>(b);", "flag-misuse", ""),
    "fixed_scratch": (TOP + "Muls(x, top, 2.0f, 128);", BAD, "which Select has overwritten"),
    "stack_scratch": (ABOVE + "Tanh(y, x, 64), settle();\nMuls(x, above, 2.0f, 64);", BAD,
                      "which Tanh has overwritten"),
    "output_queue_for_input": ("pipe.InitBuffer(out, 1, 256);\nFloats t = out.AllocTensor<float>();\n"
                               "DataCopy(t, keys, 64), out.EnQue(t), t = out.DeQue<float>();\n"
                               "Muls(y, t, 2.0f, 64), out.FreeTensor(t);", "race", ""),
    "input_queue_for_output": ("pipe.InitBuffer(in, 1, 256);\nFloats t = in.AllocTensor<float>();\n"
                               "Muls(t, x, 2.0f, 64), in.EnQue(t), t = in.DeQue<float>();\n"
                               "DataCopy(values, t, 64), in.FreeTensor(t);", "race", ""),
}
CORRECT = {
    "whole_units": "DataCopy(keys, x, 24 * one), Compare(spare, x, y, CMPMODE::LT, 128);",
    "one_burst": "DataCopy(x, keys, DataCopyParams(1, 8, 65552 * one, 0));",
    "empty_tensor": "GlobalTensor<float> none;\n"
                    "none.SetGlobalBuffer(gm, 0), sink(none.GetSize() + keys[8].GetSize());",
    "all_of_ub": "pipe.InitBuffer(in, 2, 94 * 1024);",
    "pool_just_full": POOL + "pool.InitBuffer(more, 128);",
    "long_view_used_in_part": "Duplicate(xBuffer.Get<float>(1024), 0.0f, 256);",
    "back_inside": "DataCopy(values[128][-64L * one], x, 64), Duplicate(y[16][-8 * one], 0.0f, 8);",
    "early_slice_unused": "auto row = values[-64L * one];\nsink(row.GetSize()), DataCopy(keys[960], x, 64);",
    "tensor_from_a_slice": "GlobalTensor<float> next;\n"
                           "next.SetGlobalBuffer((__gm__ float*)keys[1024].GetPhyAddr(), 1024);\n"
                           "DataCopy(next, x, 64);",
    "slices_of_a_whole_buffer": """pipe.InitBuffer(more, 188 * 1024);
        const LocalTensor<uint8_t> whole = more.Get<uint8_t>();
        Floats stages[2];
        for (int i = 0; i < 2; ++i) stages[i] = whole[94 * 1024 * i].ReinterpretCast<float>();
        DataCopy(stages[one], keys, 64), settle(), Silu(stages[1 - one][64], stages[one], 64);""",
    "halves_of_one_tensor": "Silu(x[64], x, 64), settle(), Tanh(y, x, spare, 64);",
    "has_the_mode": "Cast(y.ReinterpretCast<int32_t>(), x, RoundMode::CAST_RINT, 64 - 64 * one);",
    "ids_released": EVENTS.format("pipe.ReleaseEventID<HardEvent::V_S>(id);"),
    "scratch_written_again": TOP + "Duplicate(top, 1.0f, 128), settle(), Muls(x, top, 2.0f, 128);",
    "scratch_given": ABOVE + "Tanh(y, x, spare, 64), settle(), Muls(x, above, 2.0f, 64);",
}
TOLERATED = {"works_in_place": "Tanh(x, x, spare, 64);"}
SCENES = Scenes(HEAD, START, {name: fault[0] for name, fault in FAULTS.items()} | CORRECT | TOLERATED)


@pytest.fixture(scope="module", params=LIBRARIES)
def play(request, tmp_path_factory):
    return SCENES.build(tmp_path_factory, request.param)


@pytest.mark.parametrize("scene", FAULTS)
def test_a_broken_rule_is_one_error_at_its_line(play, scene):
    _, kind, words = FAULTS[scene]
    result = play(scene)
    finding = result.only(kind)
    assert words in finding["message"]
    assert scene + "!" in SCENES.marks_in(finding)
    assert result.status == 1 and result.report["complete"]


@pytest.mark.parametrize("scene", CORRECT)
def test_correct_use_is_silent(play, scene):
    play(scene).assert_clean()


def test_a_call_that_works_in_place_against_its_page_is_a_warning(play):
    result = play("works_in_place")
    assert (result.only(BAD)["severity"], result.status) == ("warning", 0)
