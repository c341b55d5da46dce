"""Footprints worked out from the hardware's formulas, against what `npusan print` shows.

Most of those here are cases where a narrowed field or a misread unit would give another answer.
GM offsets count from `gm`.
"""

import json
from pathlib import Path

import pytest
from worked_footprints import assert_printed_footprints, move, runs


def fixpipe_950(name, dst, n, m, ds, ss, quant="NoQuant", route="0", nd=0, dn=0, src="float"):
    rest = f"{quant}, 0, 0, {nd}, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, {dn}"
    return f"copy_matrix_cc_to_{name}({dst}, L0C({src}, 0), 0, {n}, {m}, {ds}, {ss}, {route}, 0, 0, {rest});"


ON_910B = json.loads(Path(__file__).with_name("worked_footprints.json").read_text()) + [
    move("load2d", "load_gm_to_cbuf(L1(half, 0), gm, 0x0FFFF00001020000, inc);",
         {"GM": [[0, 1024]]}, {"L1": runs(0, 512, 2, 512 << 16)}),
    move("load2d", "load_cbuf_to_cb_s4(L0B(void, 0), L1(void, 0), 0, 2, 1, 3, 0, false, inc);",
         {"L1": [[0, 1024]]}, {"L0B": runs(0, 512, 2, 2048)}),
    move("load_image", "load_image_to_cbuf(L1(half, 0), 0x1012B, 0);", {}, {"L1": [[0, 300 * 2 * 32]]}),
    move("load_image", "load_image_to_cbuf(L1(half, 0), 3, 1, 0, 0, 3, 1, 0, 0, 2, 0);",
         {}, {"L1": [[0, 6 * 3 * 8]]}, "set_aipp_spr_9(1ULL << 40);"),
    move("mov_align", "copy_gm_to_ubuf_align_b8(UB(char, 0), gm, 0, 2, 5, 0, 0, 0xFFFFFFFF, 0);",
         {"GM": runs(0, 5, 2, 2**32 + 4)}, {"UB": [[0, 64]]}, core="vector"),
    move("burst_copy", "copy_gm_to_cbuf(L1(half, 0), gm, 0, 3, 1, 9, 1, PAD_MODE3);",
         {"GM": [[0, 12]]}, {"L1": runs(0, 32, 3, 64)}),
    move("burst_copy", "copy_gm_to_cbuf(L1(half, 0), gm, 0, 2, 3, 1, 9, PAD_MODE7);",
         {"GM": runs(0, 96, 2, 128)}, {"L1": [[0, 48]]}),
    move("burst_copy", "copy_ubuf_to_gm(gm, UB(char, 0), 0, 2, 5, 1, 1, BM_ENABLE);",
         {"UB": runs(0, 32, 2, 64)}, {"GM": runs(0, 5, 2, 37)}, core="vector"),
    move("bias_table", "copy_cbuf_to_bt(0, L1(half, 0), 1, 2, 1, 1, 1);",
         {"L1": runs(0, 64, 2, 96)}, {"BT": runs(0, 128, 2, 192)}),
    move("fixpipe_buffer", "copy_cbuf_to_fbuf((__fbuf__ void*)0x10040, L1(half, 0), 2, 1, 5, 2);",
         {"L1": runs(0, 128, 2, 160)}, {"FB_RELU": runs(64, 128, 2, 256)}),
    move("fixpipe", "copy_matrix_cc_to_cbuf(L1(half, 0), L0C(int, 0), 0, 16, 2, 2, 16, 0, VDEQF16, 0, 0, 0);",
         {"L0C": [[0, 128]], "FB": [[256, 128]]}, {"L1": [[0, 64]]}, "set_fpc(0x200);"),
    move("load3d",
         "img2colv2_cbuf_to_ca(L0A(half, 0), L1(half, 256), 16, 16, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 16);",
         {"L1": [[0, 128], [256, 384]]}, {"L0A": [[0, 512]]}, "set_fmatrix(0x10010); set_l1_3d_size(640);"),
    move("load2d_sparse", "load_cbuf_to_cb_sp(L0B(int8_t, 0), L1(int8_t, 8192ULL << 32), 1, 2);",
         {"L1": [[512, 1024], [8320, 256]]}, {"L0B": [[0, 1024]]}),
    move("mad", "mad(L0C(float, 0), L0A(float, 0), L0B(float, 0), 20, 20, 16, 0, true, false, true);",
         {"L0A": runs(0, 1536, 2, 2048), "L0B": [[0, 1536]]}, {"L0C": [[0, 2048]]}),
    move("mad", "mad(L0C(float, 64ULL << 32), L0A(half, 0), L0B(half, 0), 1, 40, 20, 0, false, true, false);",
         {"L0A": [[0, 80]], "L0B": [[0, 3072]], "BT": [[64, 80]]}, {"L0C": [[0, 2048]]}),
    move("burst_copy", "copy_gm_to_ubuf(UB(char, 0), gm + (16ULL << 40) + 7, 0, 1, 1, 0, 0);",
         {"GM": [[7, 32]]}, {"UB": [[0, 32]]}, core="vector"),
    move("dc_preload", "dc_preload((__gm__ uint64_t*)gm, 64);", {}, {}),
]

ON_310P = [
    move("conv_relu_copy",
         "copy_vector_cc_to_ubuf(UB(int8_t, 0), L0C(int, 0), 2, 2, 2, 1, 1, CRMODE_DEQSCALE_DEQ8);",
         {"L0C": runs(0, 128, 2, 1152)}, {"UB": runs(0, 32, 2, 64)}),
    move("conv_relu_copy",
         "copy_vector_cc_to_ubuf(UB(int8_t, 0), L0C(int, 0), 1, 1, 2, 0, 0, CRMODE_DEQSCALE_DEQ8);",
         {"L0C": [[0, 128]]}, {"UB": runs(16, 16, 2, 32)}),
    move("conv_relu_copy",
         "copy_depthwise_cc_to_ubuf(UB(float, 0), L0C(half, 0), 0, 1, 1, 0, 1, CRMODE_F16toF32_NONE);",
         {"L0C": [[0, 512]]}, {"UB": runs(0, 512, 2, 544)}),
    move("conv_relu_copy",
         "copy_matrix_cc_to_ubuf(UB(half, 0), L0C(float, 0), 0, 2, 1, 1, 1, CRMODE_F32toF16_NONE);",
         {"L0C": runs(0, 1024, 2, 2048)}, {"UB": runs(0, 512, 2, 544)}),
    move("broadcast", "broadcast_ub_to_cc(L0C(float, 0), UB(half, 0), 2, 2, 1, 1, true);",
         {"UB": runs(0, 32, 2, 64)}, {"L0C": runs(0, 2048, 2, 3072)}),
    move("set2d_310p", "create_cbuf_matrix(L1(void, 32), 0x50003, (half)1);", {}, {"L1": [[32, 1536]]}),
    move("load_smask", "load_smask_table_from_gm(0, gm, 0x801);", {"GM": [[0, 288]]}, {}),
    move("decompress_header", "load_decompress_header_from_gm(gm, 0x403);", {"GM": [[0, 96]]}, {}),
    move("load_b2",
         "load_cbuf_to_cb_b2(L0B(int8_t, 0), L1(int8_t, 0), 5, 0);",
         {"L1": [[0, 1024]]}, {"L0B": [[0, 2560]]}),
    move("winograd_a",
         "load_cbuf_to_ca_winograd(L0A(half, 0), L1(half, 0), 4, 6, 16, 1, 0, 0, 0, 16, 0, 16, 0);",
         {"L1": [[0, 768]]}, {"L0A": runs(0, 512, 4, 1024)}),
    move("winograd_b",
         "load_cbuf_to_cb_winograd(L0B(half, 0), L1(half, 0), 2, 10, 1, 0, 0, false, false, 2);",
         {"L1": runs(0, 4608, 2, 5120)}, {"L0B": [[0, 4096]]}),
    # Packed repeat strides have 8 bits here, and vreduce's count is a grand total.
    move("elementwise", "vabs(UB(float, 0), UB(float, 16384), 0x0211012300010001);",
         {"UB": [[16384, 288]]}, {"UB": runs(0, 256, 2, 35 * 32)}),
    move("compact", "vreduce(UB(uint32_t, 0), UB(uint32_t, 16384), UB(uint32_t, 0), 3, 1, 1, 10, 0);",
         {"UB": [[16384, 256], [16704, 24]]}, {"UB": [[0, 140]]},
         "set_mask_count(); set_vector_mask(0, 70);"),
]

ON_950 = [
    move("ub_to_ub", "copy_ubuf_to_ubuf(UB(char, 0), UB(char, 4096), 0x10011);",
         {"UB": [[4096, 544]]}, {"UB": [[0, 544]]}, core="vector"),
    move("l1_to_ub", "copy_cbuf_to_ubuf(UB(char, 0), L1(char, 0), 0x20011);",
         {"L1": [[0, 64]]}, {"UB": [[0, 64]]}, core="mix", owners=["aiv1"]),
    move("burst_copy_v2", "copy_gm_to_cbuf_v2(L1(char, 0), gm, 0, 2, 65537, 0, 0, 1ULL << 35, 65538);",
         {"GM": runs(0, 32 * 65537, 2, 2**40)}, {"L1": runs(0, 32 * 65537, 2, 32 * 65538)}),
    move("mov_align_v2", "copy_gm_to_ubuf_align_v2(UB(half, 0), (half*)gm, 0, 1, 10, 0, 0, true, 0, 0, 7);",
         {"GM": runs(0, 10, 3, 2**39)}, {"UB": runs(0, 32, 3, 64)},
         "set_loop_size_outtoub(3 | 1 << 21); set_loop1_stride_outtoub(1ULL << 39 | 64ULL << 40);", "vector"),
    move("mov_align_v2",
         "copy_gm_to_cbuf_align_v2(L1(half, 0), (half*)(gm + (4ULL << 60)), 0, 4, 10, 3, 3, 1, 0, 16, 10);",
         {"GM": runs(0, 10, 4, 16)}, {"L1": [[0, 64]]}),
    move("nd_dma", "nddma_out_to_ub_b32(UB(char, 4), gm, 0, 2, 1, 1, 1, 1, 1, 0, true, 0);",
         {"GM": runs(0, 4, 2, 20)}, {"UB": runs(4, 4, 3, 8)},
         "set_loop0_stride_nddma(2 | 5 << 20);", "vector"),
    move("bias_table_v2", "copy_cbuf_to_bt(0, L1(bfloat16_t, 0), 0, 2, 1, 0, 2);",
         {"L1": [[0, 64]]}, {"BT": runs(0, 64, 2, 128)}),
    move("nd2nz_v2", "copy_gm_to_cbuf_multi_nd2nz(L1(half, 0), (half*)gm, 0, 6, 0, 5, 3, 30, true);",
         {"GM": [[0, 120]]}, {"L1": runs(0, 64, 4, 96)}, "set_mte2_nz_para(4 | 3ULL << 48);"),
    move("load2d_v2", "load_gm_to_cbuf_2dv2(L1(half, 0), gm, 1, 3, 200, 128, 2, 0, 0, 0);",
         {"GM": runs(512 * (3 * 70000 + 1), 65536, 2, 512 * 70000)}, {"L1": runs(0, 65536, 2, 102400)},
         "set_mte2_src_para(70000);"),
    move("l1_load2d_v2", "load_cbuf_to_ca(L0A(float, 0), L1(float, 0), 0, 3, 1, 2, -2, 3, true);",
         {"L1": runs(3072, 512, 2, -1024)}, {"L0A": runs(0, 512, 2, 1536)}),
    move("l1_load2d_mx", "load_cbuf_to_cb_mx(64, L1(char, 0), 1, 2, 2, 3, 5, 4);",
         {"L1": runs(224, 96, 2, 160)}, {"L0B_MX": runs(64, 96, 2, 128)}),
    move("l1_load2d_transpose",
         "load_cbuf_to_cb_transpose(L0B(float, 0), L1(float, 0), 3, 1, 0, 0, inc, 65535, 1);",
         {"L1": runs(1536, 512, 2, 1024)}, {"L0B": runs(0, 512, 2, 512 << 16)}),
    move("load3d_v2",
         "img2colv2_cbuf_to_cb(L0B(half, 0), L1(half, 0), 16, 16, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 1, 16);",
         {"L1": runs(0, 512, 2, 1024)}, {"L0B": runs(512 * 256, 512, 2, 512 * 300)},
         "set_fmatrix_b(0x10040); set_l3d_rpt_b(0x20002 | 300ULL << 32 | 256ULL << 48);"),
    move("set2d_950",
         "create_cbuf_matrix(L1(half, 0), 0x100020002, (half)0);",
         {}, {"L1": runs(0, 64, 2, 96)}),
    move("fixpipe_v2_gm", fixpipe_950("gm", "gm", 32, 2, 48, 16, "QS322BF16_PRE", src="int"),
         {"L0C": runs(0, 128, 2, 1024)}, {"GM": runs(0, 64, 2, 96)}),
    move("fixpipe_v2_l1", fixpipe_950("cbuf", "L1(float, 0)", 2, 3, 8, 16, dn=1),
         {"L0C": runs(0, 8, 3, 128)}, {"L1": runs(0, 12, 2, 32)},
         "set_loop3_para(1); set_channel_para(2ULL << 48);"),
    move("fixpipe_v2_ub", fixpipe_950("ub", "UB(float, 0)", 16, 4, 16, 16, route="1, 0", nd=1),
         {"L0C": [[0, 256]]}, {"UB": [[0, 128]]}, "set_loop3_para(1);", "mix", ["aiv0", "aiv1"]),
    move("scalar_atomic", "atomicAdd((__gm__ uint64_t*)gm + 1, 1);", {"GM": [[8, 8]]}, {"GM": [[8, 8]]}),
]


@pytest.mark.parametrize(
    "arch, moves", [("2201", ON_910B), ("2002", ON_310P), ("3510", ON_950)], ids=["910B", "310P", "950"]
)
def test_printed_footprints(work, arch, moves):
    assert_printed_footprints(work, arch, moves)
