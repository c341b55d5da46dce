"""Memory pools, leaks and unused memory. One program is built, and its argument picks a scene."""

import pytest
from tools import Workspace, lines_of

PROGRAM = """#include <string>
#include "acl.h"
#include "case.h"
#include "mstx/ms_tools_ext.h"
__global__ __vector__ void copy(float* src, float* dst, uint32_t count) {
  load(UB(float, 0), src, count);  // load
  ORDER(PIPE_MTE2, PIPE_MTE3);
  store(dst, UB(float, 0), count);  // store
}
mstxMemRegionRef_t carve(mstxMemHeapHandle_t heap, float* start) {
  mstxMemVirtualRangeDesc_t range{0, start, 256};
  mstxMemRegionRef_t region{MSTX_MEM_REGION_REF_TYPE_HANDLE};
  mstxMemRegionsRegisterBatch_t batch{heap, MSTX_MEM_TYPE_VIRTUAL_ADDRESS, 1, &range, &region.handle};
  mstxMemRegionsRegister(globalDomain, &batch);
  return region;
}
void drop(mstxMemRegionRef_t region) {
  mstxMemRegionsUnregisterBatch_t batch{1, &region};
  mstxMemRegionsUnregister(globalDomain, &batch);
}
void allow(mstxMemRegionRef_t region, uint32_t flags) {
  mstxMemPermissionsAssignRegionsDesc_t rule{flags, region};
  mstxMemPermissionsAssignBatch_t batch{1, &rule};
  mstxMemPermissionsAssign(globalDomain, &batch);
}
int main(int, char** argv) {
  const std::string scene = argv[1];
  float *pool, host[128] = {};
  aclrtSetDevice(0);
  sanitizerRtMalloc((void**)&pool, 1024, ACL_MEM_MALLOC_HUGE_FIRST, __FILE__, __LINE__);  // pool
  float *a = pool, *b = pool + 64;
  if (scene.find("mstx") == 0) {
    mstxMemVirtualRangeDesc_t range{0, pool, 1024};
    mstxMemHeapDesc_t description{{}, {}, &range};
    mstxMemHeapHandle_t heap = mstxMemHeapRegister(mstxDomainCreateA("test"), &description);
    aclrtMemset(pool, 1024, 0, 1024);
    auto first = carve(heap, a), second = carve(heap, b);  // carve
    allow(first, MSTX_MEM_PERMISSIONS_REGION_FLAGS_READ);  // allow
    aclrtMemcpy(a, 256, host, 256, ACL_MEMCPY_HOST_TO_DEVICE);
    copy<<<1>>>(a, b, 64);
    if (scene == "mstx-read-only") copy<<<1>>>(b, a, 64);
    if (scene == "mstx-gap") copy<<<1>>>(a, pool + 128, 64);
    drop(second);  // drop
    if (scene == "mstx-dropped") copy<<<1>>>(a, b, 64);
    if (scene == "mstx-twice") drop(second);
    mstxMemHeapUnregister(globalDomain, heap);
    copy<<<1>>>(a, pool + 128, 64);
  } else if (scene == "heapless") {
    aclrtMemset(pool, 1024, 0, 1024);
    auto once = carve(nullptr, a), twice = carve(nullptr, a);
    copy<<<1>>>(a, b, 64);
    drop(once), drop(twice);
    copy<<<1>>>(a, pool + 128, 128);
  } else {
    sanitizerReportMalloc(a, 256);  // malloc
    sanitizerReportMalloc(b, scene == "too-large" ? 1024 : 256);
    aclrtMemcpy2d(a, 128, host, 128, 128, scene == "host-gap" ? 5 : 2, ACL_MEMCPY_HOST_TO_DEVICE);  // rows
    if (scene == "host-overrun") aclrtMemset(a, 512, 0, 512);  // memset
    copy<<<1>>>(a, b, 64);
    if (scene != "block-leak") sanitizerReportFree(a);  // free
    if (scene == "freed") copy<<<1>>>(a, b, 64);
    if (scene == "twice") sanitizerReportFree(a);  // again
    if (scene == "interior") sanitizerReportFree(b + 1);  // interior
    if (scene == "recycled") sanitizerReportMalloc(a, 256), copy<<<1>>>(a, b, 64), aclrtSynchronizeDevice();
    if (scene == "recycled") aclrtMemcpy(host, 256, b, 256, ACL_MEMCPY_DEVICE_TO_HOST);
    sanitizerReportFree(b);
  }
  aclrtSynchronizeDevice();
  if (scene != "leak") aclrtFree(pool);
}
"""


def line(mark):
    return next(n for n, text in enumerate(PROGRAM.splitlines(), 1) if text.endswith(f"// {mark}"))


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("pools"))
    program = work.build(PROGRAM)
    return lambda scene, *options: work.run(program, *options, arguments=[scene])


@pytest.mark.parametrize("scene", ["plain", "mstx", "heapless"])
def test_correct_use_is_silent(play, scene):
    play(scene, "--leak-check").assert_clean()


@pytest.mark.parametrize(
    "scene, kind, words, marks",
    [
        ("mstx-read-only", "out-of-bounds", "allow only reading", ["store", "allow"]),
        ("mstx-gap", "out-of-bounds", "none of its blocks", ["store"]),
        ("mstx-dropped", "use-after-free", "returned to its pool", ["store", "drop"]),
        ("mstx-twice", "invalid-free", "freed already", ["drop"]),
        ("too-large", "out-of-bounds", "not inside one live allocation", []),
        ("host-gap", "out-of-bounds", "none of its blocks", ["rows"]),
        ("host-overrun", "out-of-bounds", "256 bytes past the end of its 256-byte pool block", ["memset"]),
        ("freed", "use-after-free", "returned to its pool", ["load", "free"]),
        ("twice", "invalid-free", "freed already", ["again", "free"]),
        ("interior", "invalid-free", "not the start", ["interior"]),
        ("recycled", "uninitialized-read", "", ["load"]),
    ],
)
def test_fault_names_its_sites(play, scene, kind, words, marks):
    finding = play(scene).only(kind)
    assert words in finding["message"]
    assert {line(mark) for mark in marks} <= {n for site in finding["sites"] for _, n in lines_of(site)}


@pytest.mark.parametrize("scene, mark, size", [("leak", "pool", 1024), ("block-leak", "malloc", 256)])
def test_leaks_are_reported_on_request(play, scene, mark, size):
    play(scene).assert_clean()
    finding = play(scene, "--leak-check").only("leak")
    assert (finding["size"], lines_of(finding["sites"][0])[0][1]) == (size, line(mark))


def test_unused_memory_is_counted(play):
    result = play("plain", "--check-unused-memory")
    assert "512 bytes of this 1024-byte allocation" in result.only("unused-memory")["message"]
    assert result.status == 0
    play("mstx", "--check-unused-memory").assert_clean()
