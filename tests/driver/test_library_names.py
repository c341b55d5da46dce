"""What npusan relies on in the user's copy of Ascend C."""

import shutil

import pytest
from tools import FIXTURE_LIBRARY, lines_of

SOURCE = """#include "kernel_operator.h"
#include "case.h"
using namespace AscendC;
__global__ __vector__ void k(__gm__ float* gm) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> queue;
  pipe.InitBuffer(queue, 1, 256);
  auto tile = queue.AllocTensor<float>();
  queue.FreeTensor(tile);
  BODY
}
int main() {
  Device device;
  k<<<1, nullptr, device.stream>>>(device.zeros(64));
}
"""
OVERRUN = "if (TILING_KEY_IS(1)) gm[1000] = 1;"


def program(body=""):
    return SOURCE.replace("BODY", body)


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("TQueBind", "TQueBase", "has no AscendC::TQueBind::AllocTensor"),
        ("SetGlobalBuffer", "Bind", "has no AscendC::GlobalTensor::SetGlobalBuffer"),
        ("{ GM, A1,", "{ A1, GM,", "has another value for AscendC::TPosition::GM"),
        ("void* handle = nullptr;", "long spare = 0; void* handle = nullptr;", "layout of LocalTensor"),
    ],
)
def test_a_library_that_differs_makes_the_check_incomplete(work, old, new, cause):
    shutil.copytree(FIXTURE_LIBRARY, work.folder / "library")
    for header in (work.folder / "library").rglob("*.h"):
        header.write_text(header.read_text().replace(old, new))
    work.sanitize(program(), "--ascendc", "library").assert_incomplete(cause)


def test_a_tiling_key_that_was_not_given_makes_the_check_incomplete(work):
    work.write("other.asc", '#include "kernel_operator.h"\n')
    result = work.sanitize(program(OVERRUN), "other.asc", "--ascendc", FIXTURE_LIBRARY)
    result.assert_incomplete("kernel.asc:10 tests the tiling key, but none was given")
    result.assert_incomplete("-DTILING_KEY_VAR=")


def test_so_does_one_that_the_preprocessor_tests(work):
    body = "\n#if TILING_KEY_IS(1)\ngm[1000] = 1;\n#endif"
    result = work.sanitize(program(body), "--ascendc", FIXTURE_LIBRARY)
    result.assert_incomplete("kernel.asc:11 tests the tiling")


def test_a_tiling_key_that_was_given_is_used(work):
    result = work.sanitize(program(OVERRUN), "--ascendc", FIXTURE_LIBRARY, "-DTILING_KEY_VAR=1UL")
    assert (result.kinds, result.report["complete"]) == (["out-of-bounds"], True)


MATMUL_HEADER = """#pragma once
namespace AscendC {
inline void CrossCoreSetFlag(int id) { ffts_cross_core_sync(PIPE_FIX, 1 | 2 << 4 | id << 8); }
inline void clearWorkspace(uint8_t*) {}
inline void ClearWorkspace(uint8_t*) {}
class KfcServer {};
template <class T>
class MatmulService {
 public:
  void Answer(float* mailbox) {
    const uint64_t message[3] = {reinterpret_cast<uint64_t>(mailbox)};
    __mstx_dfx_report_stub(0, sizeof message, message);
    CrossCoreSetFlag(1);
  }
};
}
"""
MATMUL_SOURCE = """#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "case.h"
__global__ __mix__(1, 2) void k(__gm__ float* gm) {
#ifdef __DAV_CUBE__
  AscendC::MatmulService<float>().Answer(gm);
  AscendC::CrossCoreSetFlag(2);
#endif
}
int main() {
  Device device;
  k<<<1, nullptr, device.stream>>>(device.zeros(64));
}
"""


def run_matmul(work, service="MatmulService"):
    shutil.copytree(FIXTURE_LIBRARY, work.folder / "library")
    header = MATMUL_HEADER.replace("MatmulService", service)
    work.write("library/include/adv_api/matmul/matmul_intf.h", header)
    return work.sanitize(MATMUL_SOURCE.replace("MatmulService", service), "--ascendc", "library")


def test_only_the_matmul_server_may_leave_a_signal(work):
    finding = run_matmul(work).only("flag-misuse")
    assert lines_of(finding["sites"][0])[-1] == ("kernel.asc", 7)


def test_a_matmul_server_of_another_name_makes_the_check_incomplete(work):
    run_matmul(work, "CubeService").assert_incomplete("has no AscendC::MatmulService")
