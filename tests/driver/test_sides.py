"""The vendor's dialect, and what the host and the cores each make of one source."""

from pathlib import Path

import pytest
from tools import Workspace

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def dialect(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("dialect"))
    return work.build(HERE / "dialect.asc", "-DFROM_COMMAND_LINE=[aicore]", "-Werror")


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("sides")).build(HERE / "sides.asc", HERE / "sides_host.cce")


@pytest.mark.parametrize("kernel, result", [("spaces", "1111"), ("words", "137"), ("untyped", "5")])
def test_the_dialect_means_what_it_means_to_the_vendors_compiler(work, dialect, kernel, result):
    work.run(dialect, arguments=[kernel, result]).assert_clean()


@pytest.mark.parametrize("kernel, cores", [("aic", "1"), ("aiv", "10"), ("ratio_1", "11"), ("ratio_2", "21")])
def test_an_attribute_chooses_the_cores(work, dialect, kernel, cores):
    work.run(dialect, arguments=[kernel, cores]).assert_clean()


@pytest.mark.parametrize("kernel, printed", [("template", "host 7\n"), ("hidden", "host 9\n")])
def test_each_side_compiles_its_own_text(work, sides, kernel, printed):
    result = work.run(sides, arguments=[kernel])
    result.assert_clean()
    assert result.stdout == printed


def test_a_kernel_is_launched_from_a_file_that_was_parsed_otherwise(work):
    work.write("kernel.asc", """
__global__ __vector__ void k(__gm__ bfloat16_t*, __gm__ float* a, __gm__ float* b) {
  struct Pair { float first, second; };
  const Pair pair = *reinterpret_cast<__gm__ Pair*>(a);
  b[0] = pair.second;
}""")
    main = work.write("main.asc", """#include "case.h"
__global__ __vector__ void k(__gm__ bfloat16_t*, __gm__ float* a, __gm__ float* b);
int main() {
  Device device;
  float* out = device.zeros(1);
  k<<<1, nullptr, device.stream>>>(nullptr, device.ramp(2), out);
  return device.compare(out, 1, [](size_t) { return 1; });
}""")
    work.sanitize(main, "kernel.asc").assert_clean()


@pytest.mark.parametrize(
    "source, message",
    [
        ("#ifdef __NPU_HOST__\nint f() { return nonsense; }\n#endif", "k.asc:3:18: error: use of undeclared"),
        ("inline int f() {\n#ifdef __NPU_ARCH__\nreturn nonsense;\n#else\nreturn 0;\n#endif\n}\n"
         "__global__ __vector__ void calls() { f(); }", "k.asc:4:8: error: use of undeclared"),
        ("#ifdef __NPU_HOST__\nvoid f() { k<int><<<1>>>(1); }\n#endif",
         "only the host sees kernel 'void k<int>(int)'"),
        ("struct S {\n#ifdef __NPU_ARCH__\nlong more[4];\n#endif\nlong some[4]; };\n"
         "void f() { k<<<1>>>(S{}); }",
         "differ in size between host and device"),
        ("__aicore__ void f(__gm__ int* p) { __ubuf__ int* q = p; }", "an lvalue of type '__gm__ int *'"),
    ],
    ids=["host text", "device text", "host kernel", "argument size", "address space"],
)
def test_a_fault_on_one_side_only_is_an_error(work, source, message):
    work.write("k.asc", "template <class T> __global__ __vector__ void k(T) {}\n" + source)
    done = work.compile("-c", "k.asc")
    assert done.returncode == 1 and message in done.stderr, done.stderr


def test_a_kernel_that_takes_bfloat16_is_reported_by_its_name(work):
    source = """#include "case.h"
__global__ __vector__ void narrow(__gm__ bfloat16_t* gm) { gm[4096] = gm[0]; }
int main() {
  Device device;
  narrow<<<1, nullptr, device.stream>>>(reinterpret_cast<bfloat16_t*>(device.zeros(8)));
}"""
    assert work.sanitize(source).only("out-of-bounds")["kernel"] == "narrow"


def test_a_kernel_that_only_the_cube_sees_runs_there(work):
    work.write("cube.asc", """#ifdef __DAV_C220_CUBE__
extern "C" __global__ __aicore__ void k(__gm__ float* gm) { gm[4096] = 1; }
#endif""")
    main = work.write("main.asc", """#include "case.h"
extern "C" __global__ __aicore__ void k(__gm__ float* gm);
int main() {
  Device device;
  k<<<1, nullptr, device.stream>>>(device.zeros(8));
}""")
    assert work.sanitize(main, "cube.asc").only("out-of-bounds")["sites"][0]["core"] == "aic0"
