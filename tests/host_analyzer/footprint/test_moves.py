"""Data movement as a kernel's author meets it."""

import pytest
from tools import kernel_program, lines_of

ON_950 = "--npu-arch=dav-3510"


def by_line(result):
    return {lines_of(f["sites"][0])[0][1]: (f["kind"], f["message"]) for f in result.findings}


def assert_findings(work, lines, cores, *flags):
    """Each line is a statement, the kind of finding that it gives if any, and a part of its message."""
    body = "".join(f"{statement} pipe_barrier(PIPE_ALL);\n" for statement, _, _ in lines)
    found = by_line(work.sanitize(kernel_program(body, cores), *flags))
    expected = {number: line for number, line in enumerate(lines, 3) if line[1]}
    assert {n: kind for n, (kind, _) in found.items()} == {n: e[1] for n, e in expected.items()}, found
    assert [e[2] for n, e in expected.items() if e[2] not in found[n][1]] == [], found


def test_wrong_core_chip_and_operands(work):
    invalid = "invalid-operand"
    lines = [
        ("copy_gm_to_ubuf(UB(float, 0), gm, 0, 1, 1, 0, 0);", invalid, "not exist on a cube core"),
        ("copy_gm_to_cbuf_v2(L1(float, 0), gm, 0, 1, 1, 0, 0, 1, 1);", invalid, "on the Ascend910B"),
        ("atomicAdd(gm + 2048, 1.0f);", invalid, "not exist on the Ascend910B"),
        ("copy_gm_to_cbuf(L1(float, 64), gm, 0, 1, 2, 0, 0, PAD_MODE1);", invalid, "a length of 1"),
        ("load_gm_to_ca(L0A(half, 32), gm, 0, 1, 1, 0);", "misaligned", "multiple of 512"),
        ("mad(L0C(float, 0), L0A(half, 0), L0B(half, 0), 16, 16, 16, 1, 0, 0, 1);", invalid, "a unit flag"),
        ("copy_matrix_cc_to_gm(gm, L0C(float, 0), 0, 20, 1, 2, 16, 0, 0, 0, 0, 0);", invalid, "16 columns"),
        # Split channels may go with a unit flag, so only the second of these copies is wrong.
        ("create_ca_matrix(L0A(half, 0), 0x10001, 1); create_cb_matrix(L0B(half, 0), 0x10001, 1); "
         "pipe_barrier(PIPE_ALL); mad(L0C(float, 0), L0A(half, 0), L0B(half, 0), 16, 16, 16, 3, 0, 0, 1); "
         "copy_matrix_cc_to_gm(gm, L0C(float, 0), 0, 16, 16, 16, 16, 3, 0, 0, 1, 0);", None, ""),
        ("copy_matrix_cc_to_gm(gm, L0C(float, 0), 0, 12, 1, 2, 16, 0, 0, 0, 1, 0);", invalid, "8 columns"),
    ]
    assert_findings(work, lines, "__cube__")


def test_largest_counts_and_strides_are_checked(work):
    """These span terabytes, or have more runs than could ever be visited."""
    statements = [
        "copy_gm_to_cbuf_v2(L1(char, 0), gm, 0, 131071, 131071, 0, 0, (1ULL << 36) - 1, 131071);",
        "set_loop_size_outtol1(~0ULL); set_loop1_stride_outtol1(~0ULL << 45 | 33);"
        "set_loop2_stride_outtol1(32ULL << 40 | 35);"
        "copy_gm_to_cbuf_align_v2(L1(char, 0), (char*)gm, 0, 2097151, 1, 0, 0, 1, 0, 37, 96);",
        "set_mte2_nz_para(~0ULL); copy_gm_to_cbuf_multi_nd2nz(L1(char, 0), (char*)gm, 0, ~0ULL >> 24, 0,"
        "65535, 2097151, ~0ULL >> 24, 0);",
        "set_mte2_src_para(1ULL << 31); load_gm_to_cbuf_2dv2(L1(char, 0), gm, ~0ULL, ~0ULL);",
        "create_ca_matrix(L0A(half, 0), -1, (half)0);",
        "mad(L0C(int, 0), L0A(int8_t, 0), L0B(int8_t, 0), 4095, 64, 4095, 0, 0, 0, 1);",
    ]
    assert_findings(work, [(s, "out-of-bounds", "past the end") for s in statements], "__cube__", ON_950)


@pytest.mark.parametrize("arch, hint", [("2201", "16ULL << 40"), ("3510", "2ULL << 60")])
def test_a_pointer_with_a_cache_hint_names_the_same_allocation(work, arch, hint):
    body = f"gm[0] = ((__gm__ float*)((uint64_t)gm + ({hint})))[4096];"
    finding = work.sanitize(kernel_program(body), f"--npu-arch=dav-{arch}").only("out-of-bounds")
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


def test_an_option_that_is_not_public_makes_the_run_incomplete(work):
    body = "load_gm_to_cbuf_2dv2(L1(half, 0), gm, 0, 0, 1, 1, 1, 0, /*decompression=*/1, 0);"
    result = work.sanitize(kernel_program(body, "__cube__"), ON_950)
    assert (result.status, result.findings) == (3, [])
    assert "uses decompression" in result.stderr
