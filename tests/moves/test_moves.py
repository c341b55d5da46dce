"""Data movement as a kernel's author meets it."""

from tools import kernel_program, lines_of

ON_950 = "--npu-arch=dav-3510"


def by_line(result):
    return {lines_of(f["sites"][0])[0][1]: (f["kind"], f["message"]) for f in result.findings}


def assert_findings(work, lines, cores, *flags):
    """Each line is a statement, the kind of finding that it gives, and a part of its message."""
    found = by_line(work.sanitize(kernel_program(" pipe_barrier(PIPE_ALL);\n".join(line[0] for line in lines), cores), *flags))
    assert {n: kind for n, (kind, _) in found.items()} == {n: line[1] for n, line in enumerate(lines, 3)}, found
    assert [words for n, (_, _, words) in enumerate(lines, 3) if words not in found[n][1]] == [], found


def test_wrong_core_chip_and_operands(work):
    invalid = "invalid-operand"
    assert_findings(work, [
        ("copy_gm_to_ubuf(UB(float, 0), gm, 0, 1, 1, 0, 0);", invalid, "does not exist on a cube core"),
        ("copy_gm_to_cbuf_v2(L1(float, 0), gm, 0, 1, 1, 0, 0, 1, 1);", invalid, "does not exist on the Ascend910B"),
        ("atomicAdd(gm + 2048, 1.0f);", invalid, "does not exist on the Ascend910B"),
        ("copy_gm_to_cbuf(L1(float, 64), gm, 0, 1, 2, 0, 0, PAD_MODE1);", invalid, "a length of 1"),
        ("load_gm_to_ca(L0A(half, 32), gm, 0, 1, 1, 0);", "misaligned", "multiple of 512"),
        ("mad(L0C(float, 0), L0A(half, 8192), L0B(half, 0), 16, 16, 16, 1, 0, 0, 1);", invalid, "a unit flag"),
        ("copy_matrix_cc_to_gm(gm + 1024, L0C(float, 4096), 0, 20, 1, 2, 16, 0, 0, 0, 0, 0);", invalid, "16 columns"),
    ], "__cube__")


def test_largest_counts_and_strides_are_checked(work):
    """These span terabytes, or have more runs than could ever be visited."""
    wild = "out-of-bounds"
    assert_findings(work, [
        ("copy_gm_to_cbuf_v2(L1(char, 0), gm, 0, 131071, 131071, 0, 0, (1ULL << 36) - 1, 131071);", wild, "past the end"),
        ("set_loop_size_outtol1(~0ULL); set_loop1_stride_outtol1(~0ULL << 45 | 33); set_loop2_stride_outtol1(32ULL << 40 | 35);"
         "copy_gm_to_cbuf_align_v2(L1(char, 0), (char*)gm, 0, 2097151, 1, 0, 0, 1, 0, 37, 96);", wild, "past the end"),
        ("set_mte2_nz_para(~0ULL);"
         "copy_gm_to_cbuf_multi_nd2nz(L1(char, 0), (char*)gm, 0, ~0ULL >> 24, 0, 65535, 2097151, ~0ULL >> 24, 0);",
         wild, "past the end"),
        ("set_mte2_src_para(1ULL << 31); load_gm_to_cbuf_2dv2(L1(char, 0), gm, ~0ULL, ~0ULL);", wild, "reads GM"),
        ("create_ca_matrix(L0A(half, 0), -1, (half)0);", wild, "past the end"),
        ("mad(L0C(int, 0), L0A(int8_t, 0), L0B(int8_t, 0), 4095, 64, 4095, 0, 0, 0, 1);",
         wild, "past the end"),
    ], "__cube__", ON_950, "-w")


def test_aliases_of_gm_name_the_same_bytes(work):
    body = """__gm__ float* alias = (__gm__ float*)((uint64_t)gm + ALIAS);
      load(UB(float, 0), alias + 4088, 8);
      gm[0] = alias[4096];"""
    for flags in (["-DALIAS=(16ULL<<40)"], [ON_950, "-DALIAS=(2ULL<<60)"]):
        source = kernel_program(body if len(flags) == 1 else body.replace("load(", "// load("))
        finding = work.sanitize(source, *flags).only("out-of-bounds")
        assert "4 bytes past the end of its 16384-byte allocation" in finding["message"]


def test_probes_report_the_pc(work):
    before = (
        'extern "C" void* __npusan_mem_info(); void probe(void*, uint64_t, uint32_t, uint64_t, void*, '
        'uint64_t) __asm__("__sanitizer_probe_copy_gm_to_ubuf.ubuf_void.gm_void.uint64");'
    )
    body = "probe(__npusan_mem_info(), 0x12400001040, 0, 192 * 1024, gm, 0x10010);"
    result = work.sanitize(kernel_program(body, before=before))
    assert result.only("out-of-bounds")["sites"][0]["instruction"] == "copy_gm_to_ubuf"
    assert "0x12400001040" in result.stderr


def test_atomics_count_across_cores(work):
    source = """#include "case.h"
    __global__ __vector__ void count(__gm__ float* gm) {
      atomicAdd(gm, 1.5f);
      atomicMax(gm + 1, float(get_block_idx()));
      if (atomicCAS(gm + 2, 0.0f, 5.0f) == 0) atomicSub(gm + 3, 1.0f);
    }
    int main() {
      Device device;
      float* gm = device.zeros(4);
      count<<<4, nullptr, device.stream>>>(gm);
      return device.compare(gm, 4, [](size_t i) { return std::vector<float>{6, 3, 5, -1}[i]; });
    }"""
    work.sanitize(source, ON_950).assert_clean()


def test_results_that_are_not_public_make_the_run_incomplete(work):
    result = work.sanitize(kernel_program("load_image_to_cbuf(L1(half, 0), 0, 0);", "__cube__"))
    assert (result.status, result.findings) == (3, [])
    assert "its results are not modelled" in result.stderr
