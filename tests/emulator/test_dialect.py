"""What the vendor's compiler and runtime supply besides instructions."""

import json
import re

from tools import kernel_program

OUTPUT = r"""
  __ubuf__ char* text = UB(char, 0);
  text[0] = 'u', text[1] = 'b', text[2] = 0;
  __gm__ char* word = (__gm__ char*)(gm + 64);
  word[0] = 'g', word[1] = 'm';
  printf("%s %s %-4s| %.2f %.1f %g\n", text, word, "abc", (half)1.5f, (bfloat16_t)2.0f, gm[0]);
  printf("%d %d %u %lu %#06x %c %*d%%\n", -5, int64_t{1} << 40, -1, uint64_t{7}, 255, 'z', 3, 4);
  printf("%p %d %q %", UB(float, 64));
  printf("\n");
  __asc_aicore::printf_impl("%d\n", 12);
  fill(UB(float, 256), 2.5f, 64);
  asc_dump(UB(float, 256), 7, 2);
  asc_dump_gm((__gm__ int8_t*)word, 8, 3);
"""


def test_kernel_output(work):
    result = work.sanitize(kernel_program(OUTPUT), "-w")
    result.assert_clean()
    lines = result.stdout.splitlines()
    assert lines[:6] == [
        "ub gm abc | 1.50 2.0 0",
        "-5 1099511627776 4294967295 7 0x00ff z   4%",
        "0x40 %d %q %",
        "[AIV Block 0/1] 12",
        "[AIV Block 0/1] DumpTensor: desc=7, addr=0x100, data_type=float32, position=UB, dump_size=2",
        "[2.500000, 2.500000]",
    ]
    assert lines[7:] == ["[103, 109, 0]"]


# All that the library's DumpTensor hands on.
TENSOR = """template <class T> struct Tensor {
  using PrimType = T;
  int GetPosition() const { return position; }
  uint64_t GetPhyAddr() const { return 0; }
  int position;
};
struct Complex { Complex() {} Complex(const Complex&) {} float parts[2]; };
template <class T> void show(int position, uint32_t count) {
  AscendC::DumpTensorLocal2GMImpl(Tensor<T>{position}, position, count, nullptr, 0);
}"""
CUBE_BUFFERS = """
  const auto l1 = (__cbuf__ uint64_t*)0;
  l1[0] = 0x7F3C3808, l1[8] = 0x40200000, l1[16] = ~0ULL;
  pipe_barrier(PIPE_ALL);
  copy_cbuf_to_bt(0, (__cbuf__ float*)(l1 + 8), 0, 1, 1, 0, 0);
  copy_cbuf_to_fbuf((__fbuf__ uint64_t*)0, l1 + 16, 1, 1, 0, 0);
  copy_cbuf_to_fbuf((__fbuf__ uint64_t*)0x10000, l1 + 16, 1, 1, 0, 0);
  constexpr int A1 = 1, C2 = 6, C2PIPE2GM = 14;
  show<hifloat8_t>(A1, 1), show<float8_e4m3_t>(A1, 2), show<float8_e5m2_t>(A1, 3), show<float8_e8m0_t>(A1, 4);
  show<float>(C2, 1), show<uint64_t>(C2PIPE2GM, 1), asc_dump((__fbuf__ uint32_t*)0x10000, 0, 1);
  show<Complex>(A1, 1);
"""


def test_a_dump_reads_the_tensors_own_buffer_as_its_own_type(work):
    result = work.sanitize(kernel_program(CUBE_BUFFERS, "__cube__", before=TENSOR), "--npu-arch=dav-3510")
    dumps = re.findall(r"data_type=(\w+), position=(\w+), dump_size=\d\n.*[ []([\d.?]+)]", result.stdout)
    assert dumps == [("hifloat8", "L1", "1.000000"), ("float8_e4m3fn", "L1", "1.000000"),
                     ("float8_e5m2", "L1", "1.000000"), ("float8_e8m0", "L1", "1.000000"),
                     ("float32", "BIAS", "2.500000"), ("uint64", "FIXBUF", str(0x7FE0FFFFE0FF)),
                     ("uint32", "FIXBUF", str(0xFFFFE000)), ("unknown", "L1", "?")], result.stderr


def test_failed_assert_stops_the_kernel_and_not_the_host(work):
    source = """#include <cassert>
#include "case.h"
__global__ __vector__ void k() {
  assert(get_block_idx() != 1);
}
int main() {
  aclrtSetDevice(0);
  k<<<2>>>();
  printf("%d", aclrtSynchronizeDevice() == ACL_ERROR_RT_AICORE_EXCEPTION);
}
"""
    result = work.sanitize(source)
    assert result.stdout == (
        "[AIV Block 1/2] [ASSERT] kernel.asc:4: void k(): Assertion `get_block_idx() != 1' failed.\n1"
    )
    assert result.status == 1 and result.only("trap")["sites"][0]["stack"][-1]["line"] == 4


def test_system_workspace_reaches_another_file_and_the_kernel_gets_what_follows_it(work):
    other = work.write("other.asc", """#include "case.h"
__aicore__ void mark(float value) {
  fill(UB(float, 0), value, 64);
  ORDER(PIPE_V, PIPE_MTE3);
  store((float*)__get_kfc_workspace_addr() + 64 * get_block_idx(), UB(float, 0), 64);
}
""")
    source = """#include "case.h"
__aicore__ void mark(float value);
namespace __asc_aicore {
template <class... Operands> __aicore__ void printf(__gm__ const char* format, Operands&&... operands);
}
using namespace __asc_aicore;
static_assert(std::is_pointer_v<__gm__ char*> && std::is_void_v<decltype(printf("%d", 1))>);
__global__ __aicore__ void k(float value, __gm__ float* __kfc_workspace__ workspace) {
  mark(value + (workspace - (__gm__ float*)__get_kfc_workspace_addr()));
}
struct Tiling { uint16_t rows; uint32_t columns; };
constexpr uint8_t kTiling[] = {1, 2, 9, 9, 3, 0, 0, 0};
static_assert(convert_from_bytes<Tiling>(kTiling).rows == 0x201);
static_assert(convert_from_bytes<Tiling>(kTiling).columns == 3);
int main() {
  Device device;
  float* workspace = device.unwritten(128);
  k<<<2, nullptr, device.stream>>>(3, workspace);
  return device.compare(workspace, 128, [](size_t) { return 3 + (16 << 20) / sizeof(float); });
}
"""
    work.sanitize(source, other).assert_clean()


def test_captured_tasks_run_only_when_the_graph_does(work):
    source = """#include "case.h"
__global__ __vector__ void bump(float* gm) { gm[0] += 1; dcci(gm, SINGLE_CACHE_LINE); }
int main() {
  Device device;
  float *gm = device.zeros(16), *seen;
  aclrtStream side;
  aclrtEvent event;
  aclmdlRI graph;
  aclrtCreateStream(&side), aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC);
  aclrtMallocHost((void**)&seen, 4);
  aclmdlRICaptureBegin(device.stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  aclrtRecordEvent(event, device.stream), aclrtStreamWaitEvent(side, event);
  bump<<<1, nullptr, side>>>(gm);
  aclrtRecordEvent(event, side), aclrtStreamWaitEvent(device.stream, event);
  aclrtMemcpyAsync(seen, 4, gm, 4, ACL_MEMCPY_DEVICE_TO_HOST, device.stream);
  aclmdlRICaptureEnd(device.stream, &graph);
  aclmdlRIDebugJsonPrint(graph, "graph.json", 0);
  for (int i = 0; i < 3; ++i) aclmdlRIExecuteAsync(graph, device.stream);
  aclrtSynchronizeStream(device.stream);
  aclmdlRIDestroy(graph);
  int32_t peer = 1;
  aclrtDeviceCanAccessPeer(&peer, 0, 1);
  printf("%g %d", *seen, peer);
}
"""
    result = work.sanitize(source)
    result.assert_clean()
    assert result.stdout == "3 1"
    tasks = json.loads((work.folder / "graph.json").read_text())
    assert [task["name"] for task in tasks] == ["bump", "aclrtMemcpyAsync"]


def test_a_load_that_is_partly_past_the_end_gets_the_bytes_before_it(work):
    source = """#include "case.h"
__global__ __vector__ void k(__gm__ uint64_t* list) { printf("%x", uint32_t(list[1])); }
int main() {
  Device device;
  auto* list = device.filled<uint32_t>(3, [](size_t i) { return 0xab0 + i; });
  k<<<1, nullptr, device.stream>>>(reinterpret_cast<uint64_t*>(list));
}
"""
    result = work.sanitize(source)
    assert (result.stdout, result.kinds) == ("ab2", ["out-of-bounds"])
