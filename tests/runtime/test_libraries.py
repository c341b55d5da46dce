"""Kernels in shared libraries, and hosts that another compiler has built."""

import pytest
from bisheng import RUNTIME
from tools import BUILD, Workspace, call, lines_of

KERNELS = """#include "case.h"
static float hostTable[64], deviceTable[8] = {5};
__BLOCK_LOCAL__ inline int calls;
__global__ __vector__ void put(__gm__ float* gm) {
  load(UB(float, 0), (__gm__ float*)deviceTable, 8);
  ORDER(PIPE_MTE2, PIPE_S);
  *gm = *UB(float, 0) + calls++;
}
extern "C" void launch(float* gm, void* stream) { put<<<1, nullptr, stream>>>(gm ? gm : hostTable); }
"""

HOST = """#include <dlfcn.h>
#include <atomic>
#include <cstdio>
#include <future>
#include <string>
#include <thread>
#include <utility>
#include "acl/acl.h"
static float* allocate() {
  void* gm;
  aclrtMalloc(&gm, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  return static_cast<float*>(gm);
}
static inline __attribute__((always_inline)) void clear(float* gm) {
  aclrtMemset(gm, 4096, 0, 4096);
}
static void launchFrom(void* library, float* gm, aclrtStream stream = nullptr) {
  reinterpret_cast<void (*)(float*, void*)>(dlsym(library, "launch"))(gm, stream);
}
static aclrtStream newStream() {
  aclrtStream stream;
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);
  return stream;
}
static void writeInTwoThreads(void* library, const std::string& order, float* gm) {
  std::atomic<bool> started{false}, filled{false};
  std::promise<void> promise;
  std::thread first([&] {
    const aclrtStream stream = newStream();
    while (!started) std::this_thread::yield();
    aclrtMemsetAsync(gm, 256, 0, 256, stream);
    aclrtSynchronizeStream(stream);
    filled = true, promise.set_value();
  });
  std::thread second([&] {
    const aclrtStream stream = newStream();
    started = true;
    if (order == "sleep") std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (order == "future") promise.get_future().wait();
    while (order == "atomic" && !filled) std::this_thread::yield();
    launchFrom(library, gm, stream);
    aclrtSynchronizeStream(stream);
  });
  first.join(), second.join();
}
int main(int, char** argv) {
  const std::string way = argv[1];
  void* library = dlopen("./libfirst.so", RTLD_NOW);
  const char* name = aclrtGetSocName();
  std::printf("%s ", name);
  aclrtSetDevice(0);
  float *gm = allocate(), value = 0;
  launchFrom(library, way == "global" ? nullptr : gm);
  if (way == "threads") writeInTwoThreads(library, argv[2], allocate());
  if (way == "overruns") {
    clear(allocate());
    clear(allocate());
  }
  for (int turn = 0; way == "unload" && turn < 4; ++turn) {
    const char* names[] = {"./libfirst.so", "./libsecond.so"};
    dlclose(std::exchange(library, dlopen(names[1 - turn % 2], RTLD_NOW)));
    if (dlopen(names[turn % 2], RTLD_NOW | RTLD_NOLOAD)) return 1;
    launchFrom(library, gm);
  }
  aclrtSynchronizeDevice();
  if (way != "global") aclrtMemcpy(&value, 4, gm, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%s %g\\n", name, value);
}
"""

CALLEE = """#include "acl/acl.h"
extern "C" void clearBoth(void* a, void* b) {
  aclrtMemset(a, 4096, 0, 4096);
  aclrtMemset(b, 4096, 0, 4096);
}
"""

CALLER = """#include "case.h"
extern "C" void clearBoth(void*, void*);
__global__ __vector__ void k() {}
int main() {
  Device device;
  k<<<1, nullptr, nullptr>>>();
  clearBoth(device.zeros(8), device.zeros(8));
}
"""


def gxx(work, *arguments):
    done = call("g++", f"-I{BUILD}/include/npusan", *arguments, cwd=work.folder)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("libraries"))
    first = work.build(KERNELS, "-shared", "-fPIC", "--npu-arch=dav-2002", name="libfirst.so")
    work.write_bytes("libsecond.so", first.read_bytes())
    work.write("host.cpp", HOST)
    gxx(work, "-g", "-O1", "host.cpp", *RUNTIME, "-o", "host")
    assert call("strip", "--strip-debug", "host", "-o", "bare", cwd=work.folder).returncode == 0
    return work


def line_with(text):
    return [number for number, line in enumerate(HOST.splitlines(), 1) if text in line]


def test_the_chip_is_known_before_the_first_launch_and_its_name_lasts(built):
    result = built.run("./host", arguments=["once"])
    result.assert_clean()
    assert result.stdout == "Ascend310P1 Ascend310P1 5\n"


@pytest.mark.parametrize("schedule", ["eager", "late"])
def test_a_library_may_be_unloaded_with_its_kernels_queued(built, schedule):
    result = built.run("./host", "--schedule", schedule, arguments=["unload"])
    result.assert_clean()
    assert result.stdout.endswith(" 5\n") and "5 kernel runs" in result.stderr


def test_a_host_global_of_a_library_is_not_gm(built):
    assert built.run("./host", arguments=["global"]).only("out-of-bounds")["kernel"] == "put"


@pytest.mark.parametrize("order", ["nothing", "sleep"])
def test_threads_race_although_the_first_could_have_finished_its_wait(built, order):
    finding = built.run("./host", arguments=["threads", order]).only("race")
    fill, = line_with("aclrtMemsetAsync")
    assert ("host.cpp", fill) in [line for site in finding["sites"] for line in lines_of(site)]


@pytest.mark.parametrize("order", ["future", "atomic"])
def test_threads_may_be_ordered_by_what_cannot_be_seen(built, order):
    built.run("./host", arguments=["threads", order]).assert_clean()


def test_unwinding_does_not_read_the_c_library(built):
    """Its debug file is large, and libbacktrace finds that only through the library."""
    built.write("opens.c", """#include <fcntl.h>
#include <stdio.h>
int open(const char* path, int flags, ...) { return puts(path), openat(AT_FDCWD, path, flags, 0600); }
int open64(const char*, int, ...) __attribute__((alias("open")));""")
    gxx(built, "-shared", "-fPIC", "-xc", "opens.c", "-o", "opens.so")
    opened = built.run("env", arguments=["LD_PRELOAD=./opens.so", "./host", "once"]).stdout
    assert "libstdc++.so" in opened and "libc.so" not in opened


def test_unwinding_gives_lines_and_the_dump_keeps_them(built):
    result = built.run("./host", "--dump", "run.npurec", arguments=["overruns"])
    inner, = line_with("aclrtMemset(")
    assert [lines_of(finding["sites"][0]) for finding in result.findings] == [
        [("host.cpp", inner), ("host.cpp", outer)] for outer in line_with("clear(allocate")]
    assert [frame["function"] for frame in result.findings[0]["sites"][0]["stack"]] == ["clear", "main"]
    assert "aclrtMemset(gm, 4096, 0, 4096);" in result.stderr
    assert built.check("run.npurec").findings == result.findings


def test_without_lines_call_sites_differ_and_stay_the_same(built):
    first, second = (built.run("./bare", arguments=["overruns"]).findings for _ in range(2))
    assert first == second and [finding["count"] for finding in first] == [1, 1]
    assert [frame["function"] for frame in first[0]["sites"][0]["stack"]] == ["main"]


def test_unwound_frames_continue_the_instrumented_ones(work):
    gxx(work, "-g", "-c", work.write("callee.cpp", CALLEE).name)
    findings = work.sanitize(CALLER, "callee.o").findings
    assert [lines_of(finding["sites"][0]) for finding in findings] == [
        [("callee.cpp", line), ("kernel.asc", 7)] for line in (3, 4)]
