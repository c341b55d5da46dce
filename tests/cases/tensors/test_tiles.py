"""An access is held to the tile that its pointer came from, whichever tiles share its bytes."""

import pytest
from scenes import Scenes
from tools import FIXTURE_LIBRARY

HEAD = """#include "../fixture_library/include/pto/pto-inst.hpp"
using namespace pto;
template <int rows, int cols, class T = float> using Vec = Tile<TileType::Vec, T, rows, cols>;
__aicore__ void fillTwice(Vec<4, 32>& tile) {
  vector_dup(tile.data() + 128, 0.0f, 1, 1, 1, 8, 8);
  vector_dup(tile.data() + 192, 0.0f, 1, 1, 1, 8, 8);
}"""
START = """Vec<4, 32> a, b;
TASSIGN(a, 1024);  // a
TASSIGN(b, 1536);
TLOAD(a, gm, 4), TLOAD(b, gm, 4), pipe_barrier(PIPE_ALL);"""

# The code, and words of the message.
FAULTS = {
    "row_starts_in_the_next_tile": ("TLOAD(b, gm, 4), TLOAD(a, gm, 5);",
                                    "128 bytes past the end of its 512-byte tile a"),
    "one_instruction": ("Vec<8, 32> both;\nTASSIGN(both, 1024);\nVec<4, 32> c;\nTASSIGN(c, 0);\n"
                        "TMOV(c, both);",
                        "512 bytes past the end of its 512-byte tile c"),
    "inside_a_larger_alias": ("Vec<2, 32> top;\nTSUBVIEW(top, a, 0, 0);\nTLOAD(top, gm, 3);",
                              "256-byte tile top"),
    "chosen_at_run_time": ("Vec<4, 32> pair[2];\n"
                           "for (int i = 0; i < 2; ++i) TASSIGN(pair[i], 4096 + 512 * i);\n"
                           "TLOAD(pair[one], gm, 5);", "512-byte tile pair"),
    "many_instructions_of_one_call": ("fillTwice(a);", "its 512-byte tile a"),
    "element": ("a.SetValue(128, 1.0f);", "4 bytes past the end of its 512-byte tile a"),
    "before": ("vector_dup(b.data() - 64, 0.0f, 1, 1, 1, 8, 8);", "256 bytes before the start"),
    "address_in_the_template": ("Vec<1, 8> low;\nTASSIGN<8 * sizeof(float)>(low);\nlow.SetValue(8, 1.0f);",
                                "32-byte tile low"),
    "bfloat": ("Vec<1, 16, bfloat16_t> h;\nTASSIGN(h, 0);\nh.SetValue(16, {});", "32-byte tile h"),
}
CORRECT = {
    "larger_alias": "Vec<8, 32> both;\nTSUBVIEW(both, a, 0, 0), TLOAD(both, gm, 8);",
    "alias_in_one_call": "Vec<8, 32> big;\nVec<1, 32> small;\nTASSIGN(big, 0), TASSIGN(small, 0);\n"
                         "TMOV(big, a), pipe_barrier(PIPE_V), TMOV(b, small);",
    "rest_of_a_repeat": "Vec<4, 32, uint8_t> bits;\nTASSIGN(bits, 0), TCMP(bits, a, b);",
    "space_behind_a_tile": "vector_dup(UB(float, uint64_t(b.data()) + 512), 0.0f, 1, 1, 1, 8, 8);",
    "either_of_two": "Vec<1, 8> small;\nTASSIGN(small, 0);\n"
                     "vector_dup(one ? a.data() : small.data(), 0.0f, 1, 1, 1, 8, 8);",
    "tile_or_address": "Vec<1, 8> small;\nTASSIGN(small, 0);\n"
                       "vector_dup(one ? UB(float, 0) : small.data(), 0.0f, 1, 1, 1, 8, 8);",
}
OTHERS = {"two_calls": "fillTwice(a), pipe_barrier(PIPE_ALL);\nTLOAD(a, gm, 5);"}
SCENES = Scenes(HEAD, START, {name: fault[0] for name, fault in FAULTS.items()} | CORRECT | OTHERS)


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    return SCENES.build(tmp_path_factory)


@pytest.mark.parametrize("scene", FAULTS)
def test_an_overrun_is_no_race_and_names_the_tile(play, scene):
    finding = play(scene).only("out-of-bounds")
    assert FAULTS[scene][1] in finding["message"]
    assert scene + "!" in SCENES.marks_in(finding)
    # Only there does a vector instruction stop short of the next tile.
    assert finding["severity"] == ("warning" if scene == "one_instruction" else "error")


def test_the_tile_is_shown_where_it_got_its_address(play):
    assert "a" in SCENES.marks_in(play("element").only("out-of-bounds"))


def test_each_call_that_overruns_a_tile_is_a_finding(play):
    assert play("two_calls").kinds == ["out-of-bounds"] * 2


@pytest.mark.parametrize("scene", CORRECT)
def test_correct_use_is_silent(play, scene):
    play(scene).assert_clean()


@pytest.mark.parametrize("old, new, cause", [
    ("data()", "pointer()", "has no pto::Tile::data"),
    ("int kRows,", "TileType kRows,", "has other template parameters for pto::Tile"),
])
def test_a_library_that_differs_makes_the_check_incomplete(work, old, new, cause):
    library = (FIXTURE_LIBRARY / "include/pto/pto-inst.hpp").read_text().replace("= kRows", "= 1")
    work.write("tiles.h", library.replace(old, new))
    source = """#include "case.h"
#include "tiles.h"
__global__ __vector__ void k(__gm__ float* gm) {
  pto::Tile<pto::TileType::Vec, float, ROWS, 8> tile;
  pto::TASSIGN(tile, 0), pto::TLOAD(tile, gm, 1);
}
int main() {
  Device device;
  k<<<1, nullptr, device.stream>>>(device.zeros(8));
}
""".replace("ROWS", "pto::TileType::Vec" if "TileType" in new else "1")
    work.sanitize(source).assert_incomplete(cause)
