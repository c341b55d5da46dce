"""npusan-cc, from the command line."""

import shutil

import pytest
from tools import FIXTURE_LIBRARY, kernel_program, lines_of

levels = pytest.mark.parametrize("level", ["-O0", "-O2"])


@pytest.mark.parametrize("name", ["k.asc", "k.cce", "k.cpp"])
def test_each_extension_holds_host_and_device_code(work, name):
    work.sanitize(work.write(name, kernel_program("gm[4096] = 1;"))).only("out-of-bounds")


@levels
def test_kernel_templates_and_arguments(work, level):
    work.write("launch.h", "#define LAUNCH(k, ...) k<<<2, nullptr, device.stream>>>(__VA_ARGS__)\n")
    source = """#include "case.h"
#include "launch.h"
struct Small { int16_t a; float b; };
struct Large { float values[40]; };
constexpr float kTable[] = {1, 2, 3, 4};
__BLOCK_LOCAL__ inline int calls;
template <int N, class T>
static __global__ [aicore] void k(__gm__ T* out, Small small, Large large, int8_t tiny, half h,
                                  int last = 6) {
  __ubuf__ T row[8];
  row[0] = N + small.a + small.b + large.values[39 - block_idx] + tiny + h + last;
  row[0] += kTable[block_num] + calls++;
  out[16 * block_idx] = row[0];
}
int main() {
  Device device;
  Large large = {};
  large.values[39] = 1000;
  float* out = device.zeros(32);
  if (out) LAUNCH(k<100>, out, {-2, 0.5f}, large, -3, 0.25f);
  return device.compare(out, 32, [](size_t i) { return i % 16 ? 0 : i ? 104.75f : 1104.75f; });
}"""
    work.sanitize(source, level).assert_clean()


@levels
def test_separate_compilation_keeps_stacks_whole(work, level):
    work.write(
        "poke.asc",
        "__aicore__ void poke(__gm__ float* gm, int n) {\n if (n) poke(gm + 2048, n - 1);\n else *gm = 1; }",
    )
    work.write(
        "kernel.cce",
        "__aicore__ void poke(__gm__ float*, int);\n"
        "__global__ __cube__ void k(__gm__ float* gm) { poke(gm, 2); }",
    )
    work.write(
        "main.cpp",
        '#include "case.h"\n__global__ void k(__gm__ float*);\n'
        "int main() { Device d; k<<<1, nullptr, d.stream>>>(d.zeros(4096)); }",
    )
    assert (
        work.compile("--sanitizer", level, "-c", "-MD", "poke.asc", "kernel.cce", "main.cpp").returncode == 0
    )
    assert "case.h" in (work.folder / "main.d").read_text()
    assert work.compile("poke.o", "kernel.o", "main.o", "-lascendcl", "-o", "linked").returncode == 0
    finding = work.run("./linked").only("out-of-bounds")
    assert finding["sites"][0]["core"] == "aic0"
    assert lines_of(finding["sites"][0]) == [
        ("poke.asc", 3),
        ("poke.asc", 2),
        ("poke.asc", 2),
        ("kernel.cce", 2),
    ]
    assert [frame["function"] for frame in finding["buffer"]["stack"]] == [
        "unwritten",
        "filled",
        "zeros",
        "main",
    ]


def test_stacks_are_the_same_at_every_level(work):
    source = kernel_program("auto edge = [&] { load(UB(float, 0), gm + 4096, 8); };\nedge();")
    stacks = [
        work.sanitize(source, *flags).findings[0]["sites"][0]["stack"]
        for flags in (["-O0"], ["-O2", "-g"], ["-O3", "-g0"])
    ]
    assert stacks[0] == stacks[1] == stacks[2]
    assert [(frame["function"], frame["line"]) for frame in stacks[0][1:]] == [("operator()", 3), ("k", 4)]


@levels
def test_scalar_accesses_of_every_form_are_checked(work, level):
    body = """[[maybe_unused]] float unused = gm[4096];
memcpy(gm + 4095, gm, 8);
memset(gm - 1, 0, 8);
__atomic_fetch_add((int*)gm + 5000, 1, __ATOMIC_RELAXED);
*UB(float, 192 * 1024) = 1;
*(int*)((char*)gm + 1026) = 1;
*(volatile int*)nullptr = 1;"""
    result = work.sanitize(kernel_program(body), level)
    seen = [(finding["kind"], lines_of(finding["sites"][0])[0][1]) for finding in result.findings]
    assert seen == [("misaligned" if line == 8 else "out-of-bounds", line) for line in range(3, 10)]


@pytest.mark.parametrize("attribute", ['no_sanitize("address")', "disable_sanitizer_instrumentation"])
def test_no_sanitize_silences_a_function_without_upsetting_others(work, attribute):
    faults = "load(UB(float, 0), gm + 4090, 8); gm[-1] = 0;"
    quiet = f"__attribute__(({attribute})) void quiet(float* gm) {{ {faults} }}"
    body = "quiet(gm); ORDER(PIPE_MTE2, PIPE_MTE3); store(gm, UB(float, 0), 8);\ngm[-1] = 0;"
    finding = work.sanitize(kernel_program(body, before=quiet)).only("out-of-bounds")
    assert lines_of(finding["sites"][0]) == [("kernel.asc", 4)]


@levels
def test_stack_variables_that_were_never_written(work, level):
    helpers = "struct Pair { long a, b; }; void set(int& x) { x = 1; } long first(Pair p) { return p.a; }"
    body = """int maybe, array[4], viaReference; Pair half, copied;
if (block_idx == 1) maybe = 1;
array[1] = 1; set(viaReference); half.a = 1; copied = half;
gm[block_idx * 16] = array[1] + viaReference + first(half) + copied.a;
gm[block_idx * 16] = maybe;
gm[block_idx * 16] = array[block_idx];"""
    program = work.build(kernel_program(body, blocks=2, before=helpers), level)
    seen = [
        (f["kind"], f["space"], f["count"], lines_of(f["sites"][0])[0][1]) for f in work.run(program).findings
    ]
    assert seen == [("uninitialized-read", "Stack", 1, 7), ("uninitialized-read", "Stack", 1, 8)]
    work.run(program, "-t", "memcheck").assert_clean()


def test_diagnostics_point_at_the_users_lines(work):
    source = """__global__ __mix__(1, 2) void k(__gm__ float* gm) {
  copy_gm_to_ubuf(gm, gm, 0, 1, 1, 0, 0);
}
int main() {
  k<<<1,
      nullptr>>>(nonsense);
}"""
    done = work.compile(work.write("k.asc", source).name)
    errors = [line for line in done.stderr.splitlines() if ": error: " in line]
    assert done.returncode == 1 and [line.split(": ")[0] for line in errors] == ["k.asc:2:3", "k.asc:6:18"]


def test_missing_library_and_bad_options_say_what_to_do(work):
    work.write("k.asc", '#include "kernel_operator.h"\nAscendC::TPipe pipe;\n')
    missing = work.compile("-c", "k.asc")
    assert missing.returncode == 1 and missing.stderr.count("error:") == 1
    assert "--ascendc DIR" in missing.stderr and "ASCEND_HOME_PATH" in missing.stderr
    for option in ["--ascendc=/nonexistent", "--npu-arch=dav-9", "--cce-auto-sync=maybe", "--frobnicate"]:
        done = work.compile(option, "-c", "k.asc")
        assert done.returncode == 2 and option.split("=")[-1] in done.stderr


def test_the_library_is_found_in_a_toolkit(work, monkeypatch):
    shutil.copytree(FIXTURE_LIBRARY, work.folder / "cann/x86_64-linux/asc")
    monkeypatch.setenv("ASCEND_HOME_PATH", str(work.folder / "cann"))
    assert (
        work.compile(
            "-c", work.write("k.asc", '#include "kernel_operator.h"\nAscendC::TPipe* pipe;')
        ).returncode
        == 0
    )


def test_only_a_toolkits_libraries_are_replaced(work):
    work.write("main.c", "int own(void);\nint main(void) { return own(); }")
    work.write("own.c", "int own(void) { return 0; }")
    assert work.compile("-xc", "-c", "main.c", "own.c").returncode == 0
    work.write("mine/libplatform.a", "INPUT(own.o)")
    for name in ("lib64/libascendcl.so", "lib64/libplatform.so", "hccl/lib64/libhccl.so"):
        work.write(f"cann/{name}", "for another machine")
    for flags in (["-Lmine", "-lplatform", "-lregister", "-Wl,-lhccl"],
                  ["-Lcann/lib64", "-Lcann/hccl/lib64", "-Wl,-L,mine,-l,platform", "-lascendcl", "-lhccl"]):
        done = work.compile("main.o", *flags, "-o", "linked")
        assert done.returncode == 0, done.stderr
