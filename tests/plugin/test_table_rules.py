"""What a new instruction must say of itself before it compiles."""

import re

from tools import ROOT, call

NEW_FAMILY = """
#include "host_analyzer/footprint/families.h"
#include "plugin/table/table.h"

namespace npusan {
struct Scatter {
  u64 dst;
  NPUSAN_RECORD(200, "scatter", dst)
};
namespace decode {
constexpr Scatter scatter(const Context&, Dst dst) { return {dst.offset}; }
}

static_assert(statesItsFootprint<Scatter>(FamiliesWithoutFootprint{}));
static_assert(statesItsFootprint<Sort>(TypeList<Sort>{}));
const table::Form unlisted = NPUSAN_FORM(scatter);
const table::Row withoutEvidence = {.name = "a", .units = table::kEveryCore};
const table::Row withoutUnits = {.name = "b", .evidence = table::Evidence::Inferred};

static_assert(statesItsFootprint<Scatter>(TypeList<Scatter>{}));
const table::Row whole = {.name = "c", .units = table::kEveryCore, .evidence = table::Evidence::Inferred};
}
"""


def test_each_omission_is_an_error_that_says_what_to_do(work):
    done = call("clang++-19", "-std=c++20", f"-I{ROOT}", "-fsyntax-only", work.write("new.cpp", NEW_FAMILY))
    errors = re.findall(r"error: static assertion failed.*", done.stderr)
    advice = {
        "add it to FamiliesWithoutFootprint": 1,
        "take it out of FamiliesWithoutFootprint": 1,
        "add it to its group's TypeList": 1,
        "must give its .units and its .evidence": 2,
    }
    assert {words: sum(words in error for error in errors) for words in advice} == advice, done.stderr
    assert len(errors) == sum(advice.values()), done.stderr
