"""Numbers that lose bits in a C++ conversion are findings if they change what an instruction touches."""

import pytest
from scenes import Scenes

HEAD = """#define ub UB(float, 0)
struct Bursts { uint16_t count, length, srcGap, dstGap; };
__aicore__ void fetch(__gm__ float* gm, Bursts b) {
  copy_gm_to_ubuf(ub, gm, 0, b.count, b.length, b.srcGap, b.dstGap);
}
template <int gap>
__aicore__ void fetchWith(__gm__ float* gm) {
  copy_gm_to_ubuf(ub, gm, 0, 2, 1, static_cast<uint16_t>(gap), 0);
}
struct Worker {
  uint16_t gap = 0;
  int table[8] = {};  // an index that is not constant keeps the object in memory
};
__aicore__ void fill(uint8_t repeats) { vector_dup(ub, 0.0f, repeats, 1, 1, 8, 8); }"""
START = "const uint32_t wide = 65540 * one;"

# The code, then what was given and what the chip gets.
FAULTS = {
    "implicit": ("copy_gm_to_ubuf(ub, gm, 0, 2, 1, wide, 0);", 65540, 4),
    "explicit": ("copy_gm_to_ubuf(ub, gm, 0, 2, 1, uint16_t(wide), 0);", 65540, 4),
    "negative": ("copy_gm_to_ubuf(ub, gm, 0, 2, 1, 0, one - 2);", -1, 65535),
    "structure": ("Bursts b{2, 1, 0, 0};\nb.srcGap = wide;  // conversion\nfetch(gm, b);", 65540, 4),
    "constant": ("fetchWith<65540>(gm);", 65540, 4),
    "constant_argument": ("int repeats = 256;\nfill(repeats);", 256, 0),
    "member": ("Worker w;\nw.gap = wide;  // conversion\nw.table[one] = 1;\n"
               "copy_gm_to_ubuf(ub, gm, 0, 2, 1, w.gap, 0);", 65540, 4),
    "branch": ("uint8_t repeats = 1;\nif (one) repeats = 300 * one;\nfill(repeats);", 300, 44),
    "arithmetic": ("uint16_t pitch = wide;\ncopy_gm_to_ubuf(ub, gm, 0, 2, 1, pitch - 1, 0);", 65540, 4),
    "divided": ("uint16_t bytes = wide + 60;\ncopy_gm_to_ubuf(ub, gm, 0, 2, 1, bytes / 32, 0);", 65600, 64),
    "divided_at_run_time": ("uint16_t bytes = wide + 60;\n"
                            "copy_gm_to_ubuf(ub, gm, 0, 2, 1, bytes / (32 * one), 0);", 65600, 64),
    "bytes_to_repeats": ("fill((wide + 256) >> 8);", 257, 1),
    "packed": ("copy_gm_to_ubuf(ub, gm, 2 << 4 | 1 << 16 | uint64_t(uint16_t(wide)) << 32);", 65540, 4),
}
CORRECT = {
    "fits": "copy_gm_to_ubuf(ub, gm, 0, 2, 1, wide - 65536, 0), pipe_barrier(PIPE_ALL), fill(255 * one);",
    "never_used": "Bursts b{2, 1, 0, 0};\nb.srcGap = wide, b.srcGap = 0, fetch(gm, b);",
    "gap_after_the_only_burst": "fetch(gm, {1, 1, uint16_t(wide), uint16_t(one - 2)});",
    "member_set_again": "Worker w;\nw.gap = wide, w.table[one] = 1, w.gap = 4;\n"
                        "copy_gm_to_ubuf(ub, gm, 0, 2, 1, w.gap, 0);",
    "data": "vector_dup(UB(int16_t, 0), int16_t(wide), 1, 1, 1, 8, 8);",
    "fields_of_a_word": "uint32_t word = 0x10004 * one;\n"
                        "copy_gm_to_ubuf(ub, gm, 0, 2, uint16_t(word >> 16), uint16_t(word), 0);",
    "fields_of_a_member": "Worker w;\nw.table[2] = 0x10004, w.table[one] = 1;\n"
                          "copy_gm_to_ubuf(ub, gm, 0, 2, w.table[2] >> 16, w.table[2], 0);",
    "fields_of_a_constant": "uint64_t word = 0x100010004;\n"
                            "copy_gm_to_ubuf(ub, gm, 0, 2, word >> 16, word, word >> 32);",
    "bytes_of_a_word": "uint32_t word = 0x30201 * one;\n"
                       "vector_dup(ub, 0.0f, uint8_t(word >> 8), 1, 1, uint8_t(word), 8);",
    "divided_gap_after_the_only_burst": "copy_gm_to_ubuf(ub, gm, 0, 1, 1, uint16_t(wide) / 32, 0);",
    "signed_step": "int16_t step = -3 * int(one);\nfill(5 + step);",
    "parity": "uint8_t turn = 257 * one;\nfill(1 + (turn & 1));",
}
SCENES = Scenes(HEAD, START, {name: fault[0] for name, fault in FAULTS.items()} | CORRECT)


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    return SCENES.build(tmp_path_factory)


@pytest.mark.parametrize("scene", FAULTS)
def test_the_finding_shows_both_numbers(play, scene):
    code, given, received = FAULTS[scene]
    finding = play(scene).only("invalid-operand")
    assert f"of {given}," in finding["message"] and finding["message"].endswith(f"the chip gets {received}")
    assert {scene + "!"} | ({"conversion"} if "conversion" in code else set()) <= SCENES.marks_in(finding)


@pytest.mark.parametrize("scene", CORRECT)
def test_a_number_that_does_not_matter_is_silent(play, scene):
    play(scene).assert_clean()


def test_a_dump_lists_only_the_instruction_that_ran(play, work):
    dump = work.folder / "run.npurec"
    play("gap_after_the_only_burst", "--dump", dump)
    copies = [record for record in work.records(dump) if record.get("family") == "burst_copy"]
    assert [copy["fields"]["bursts"] for copy in copies] == [1]
    work.check(dump).assert_clean()


def test_only_16_bit_fractals_can_be_transposed(work):
    source = """#include "case.h"
template <class T>
__aicore__ void load(int at) { load_cbuf_to_cb((__cb__ T*)(512L * at), L1(T, 0), 0, 1, 1, 0, 0, true, inc); }
__global__ __cube__ void k(__gm__ float* gm) {
  copy_gm_to_cbuf(L1(float, 0), gm, 0, 1, 16, 0, 0, PAD_NONE), pipe_barrier(PIPE_ALL);
  load<half>(0);
  load<float>(1);
  load<int8_t>(2);
}
int main() {
  Device device;
  k<<<1, nullptr, device.stream>>>(device.zeros(128));
}
"""
    findings = work.sanitize(source).findings
    assert [finding["sites"][0]["stack"][1]["line"] for finding in findings] == [7, 8]
    assert all("elements of 16 bits" in finding["message"] for finding in findings)
