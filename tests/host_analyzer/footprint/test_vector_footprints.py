"""Footprints of the vector unit, worked out by hand from the Ascend C documents.

The model and the analyzer share their decoders, so only values like these can show a misread operand.
Lane i of repeat r lies in block `r * repeatStride + (i * size // 32) * blockStride`.
"""

from worked_footprints import assert_printed_footprints, move, runs

# The destination, two sources, and an operand that no argument names.
D, S, T, HIDDEN = 1024, 16384, 40960, 49152
U8, U16, U32, S16, S32 = "uint8_t", "uint16_t", "uint32_t", "int16_t", "int32_t"


def case(family, name, types, rest, reads, writes, setup=""):
    """The pointers come first, at D, S and T in turn. A type of None leaves that one out."""
    pointers = [f"UB({type_}, {at})" for type_, at in zip(types, (D, S, T)) if type_]
    call = f"{name}({', '.join(pointers + [rest] * bool(rest))});"
    reads, writes = ({"UB": sorted(ranges)} if ranges else {} for ranges in (reads, writes))
    return move(family, call, reads, writes, setup, core="vector")


def mask(high, low):
    return f"set_vector_mask({high:#x}ULL, {low:#x}ULL);"


def count(elements):
    return f"set_mask_count(); set_vector_mask(0, {elements});"


def stored(type_, at, values):
    return "".join(f"UB({type_}, {at})[{i}] = {value};" for i, value in enumerate(values))


def elementwise(*arguments):
    return case("elementwise", *arguments)


HALVES, FLOATS = ["half"] * 3, ["float"] * 3
EVERY_OTHER_BLOCK = runs(D, 32, 8, 64)

STRIDES = [
    # Repeats, then the block strides, then the repeat strides. A source stride of 0 stays put.
    elementwise("vadd", FLOATS, "2, 2, 1, 0, 20, 8, 1",
                [[S, 512], [T, 64]], EVERY_OTHER_BLOCK + runs(D + 640, 32, 8, 64)),
    elementwise("vadd", FLOATS, "0x0200010814000102",
                [[S, 512], [T, 64]], EVERY_OTHER_BLOCK + runs(D + 640, 32, 8, 64)),
    elementwise("vexp", HALVES[:2], "3, 1, 3, 10, 0", runs(S, 32, 8, 96), runs(D, 256, 3, 320)),
    elementwise("vabs", FLOATS[:2], "3, 1, 1, 8, 3", [[S, 448]], [[D, 768]]),
    # Packed repeat strides of 0x123 and 0x101 blocks.
    elementwise("vabs", FLOATS[:2], "0x0211012300010001", runs(S, 256, 2, 8224), runs(D, 256, 2, 9312)),
    elementwise("vshr", [S32] * 2, "3, 2, 1, 1, 9, 11, true", runs(S, 256, 2, 352), runs(D, 256, 2, 288)),
    elementwise("vmul", HALVES, "0, 1, 1, 1, 8, 8, 8", [], []),
    elementwise("vector_dup", [], "UB(half, 0x20000), (half)1, 2, 1, 7, 9, 5",
                [], runs(0x20000, 256, 2, 288)),
    # These read their destination too.
    elementwise("vaxpy", ["float", "half"], "(half)2, 2, 1, 1, 8, 4", [[D, 512], [S, 256]], [[D, 512]]),
    elementwise("vmla", ["float", "half", "half"], "1, 1, 1, 2, 8, 4, 4",
                [[D, 256], [S, 128]] + runs(T, 32, 4, 64), [[D, 256]]),
    elementwise("vmadd", HALVES, "1, 2, 1, 1, 8, 8, 8",
                EVERY_OTHER_BLOCK + [[S, 256], [T, 256]], EVERY_OTHER_BLOCK),
]

MASKS = [
    # Lanes 3 and 65, the second of which is in block 4.
    elementwise("vadds", HALVES[:2], "(half)1, 2, 1, 2, 8, 16",
                runs(S + 6, 2, 2, 512) + runs(S + 258, 2, 2, 512),
                runs(D + 6, 2, 2, 256) + runs(D + 130, 2, 2, 256), mask(2, 8)),
    # 32-bit lanes use the low word alone.
    elementwise("vrelu", FLOATS[:2], "1, 1, 1, 8, 8",
                [[S, 8], [S + 224, 32]], [[D, 8], [D + 224, 32]], mask(2**64 - 1, 0xFF00000000000003)),
    elementwise("vrelu", FLOATS[:2], "4, 1, 1, 8, 8", [], [], mask(0, 0)),
    # A count is the total. It overrides the repeats, and the strides still apply.
    elementwise("vln", HALVES[:2], "77, 2, 1, 16, 8",
                [[S, 260]], EVERY_OTHER_BLOCK + [[D + 512, 4]], count(130)),
    elementwise("vector_dup", ["float"], "1.0f, 0, 1, 1, 10, 8", [], [[D, 256], [D + 320, 24]], count(70)),
    elementwise("vsub", FLOATS, "1, 1, 1, 1, 8, 8, 8", [], [], count(0)),
    elementwise("vsqrt", FLOATS[:2], "1, 1, 1, 8, 8",
                [[S + 4, 8]], [[D + 4, 8]], count(6) + "set_mask_norm();"),
    # vcopy's count is that of each repeat: here 9 blocks.
    elementwise("vcopy", [U32] * 2, "2, 1, 2, 10, 20",
                runs(S, 32, 9, 64) + runs(S + 640, 32, 9, 64), runs(D, 288, 2, 320), count(72)),
]

# The wider type sets the number of lanes, and the narrower operand has fewer blocks.
CASTS = [
    elementwise("vconv_f162f32", ["float", "half"], "2, 1, 2, 8, 9",
                runs(S, 32, 4, 64) + runs(S + 288, 32, 4, 64), [[D, 512]]),
    elementwise("vconv_f322f16", ["half", "float"], "1, 3, 1, 4, 8",
                [[S, 80]], [[D, 32], [D + 96, 8]], mask(0, 2**20 - 1)),
    elementwise("vconv_f162s8", ["int8_t", "half"], "2, 1, 1, 5, 8", [[S, 512]], runs(D, 128, 2, 160)),
    elementwise("vconv_f162s4", ["void", "half"], "2, 1, 1, 3, 8", [[S, 512]], runs(D, 64, 2, 96)),
    elementwise("vconv_s42f16", ["half", "void"], "1, 1, 1, 8, 2", [[S, 3]], [[D, 12]], count(6)),
    elementwise("vconv_s322s64", ["int64_t", S32], "1, 1, 1, 8, 4", [[S, 128]], [[D, 256]]),
    elementwise("vconv_s642s32", [S32, "int64_t"], "1, 1, 1, 6, 8",
                [[S, 320]], [[D, 128], [D + 192, 32]], count(40)),
    elementwise("vconv_deq", ["half", S32], "1, 1, 1, 4, 8", [[S, 256]], [[D, 128]]),
    elementwise("vaddreluconv_f162s8", ["int8_t", "half", "half"], "1, 2, 1, 1, 4, 8, 8, false",
                [[S, 256], [T, 256]], runs(D, 32, 4, 64)),
    elementwise("vadddeqrelu", ["half", S32, S32], "2, 1, 1, 1, 4, 8, 0", [[S, 512], [T, 256]], [[D, 256]]),
    # Half of each of 8 blocks. The register names the table of scales by its block.
    case("requantise", "vconv_deqs162b8l", ["int8_t", S16], "1, 1, 1, 8, 8", [[S, 256]], runs(D, 16, 8, 32)),
    case("requantise", "vconv_vdeqs162b8h", [U8, S16], "1, 2, 1, 8, 8",
         [[S, 40], [HIDDEN, 128]], [[D + 16, 16], [D + 80, 4]],
         count(20) + f"set_deqscale((uint64_t){HIDDEN // 32});"),
]

COMPARE_AND_SELECT = [
    case("compare", "vcmp_lt", [None, "float", "float"], "1, 1, 1, 1, 8, 8, 8",
         [[S, 40], [T, 40]], [], mask(0, 2**10 - 1)),
    # Results in UB are dense bits, whatever the mask and the destination's strides.
    case("compare", "vcmpv_gt", [U8, "half", "half"], "3, 5, 1, 1, 8, 8, 0",
         [[S, 768], [T, 256]], [[D, 48]], mask(0, 1)),
    case("compare", "vcmpvs_eq", [U8, "float"], "0.5f, 2, 1, 2, 8, 16", runs(S, 32, 16, 64), [[D, 16]]),
    case("move_cmpmask", "set_cmpmask", [], f"UB(void, {S + 16})", [[S + 16, 16]], []),
    case("move_cmpmask", "get_cmpmask", ["void"], "", [], [[D, 16]]),
    # The selector bits are in CMPMASK; then in the second source; then where CMPMASK points.
    case("select", "vsel", HALVES, "2, 1, 1, 1, 10, 8, 0",
         runs(S, 8, 2, 256) + [[T, 8]], runs(D, 8, 2, 320), mask(0, 15)),
    case("select", "vsel", FLOATS, "3, 1, 1, 1, 8, 8, 8, 1", [[S, 768], [T, 24]], [[D, 768]]),
    case("select", "vsel", FLOATS, "0x0301080808010101", [[S, 768], [T, 24]], [[D, 768]]),
    case("select", "vsel", HALVES, "1, 1, 1, 1, 8, 8, 8, 2", [[S, 400], [T, 400], [HIDDEN, 25]], [[D, 400]],
         stored(U32, 64, [HIDDEN]) + "ORDER(PIPE_S, PIPE_V); set_cmpmask(UB(void, 64));" + count(200)),
]

# Repeats, the destination's stride in results of one repeat, then the source's two strides.
REDUCTIONS = [
    case("reduce", "vcadd", HALVES[:2], "3, 2, 1, 8, false",
         runs(S, 40, 3, 256), runs(D, 2, 3, 4), mask(0, 2**20 - 1)),
    case("reduce", "vcadd", FLOATS[:2], "1, 1, 1, 8, false", [[S, 520]], [[D, 12]], count(130)),
    case("reduce", "vcadd", FLOATS[:2], "2, 1, 1, 8, true", [[S, 512]], []),
    case("reduce", "vcmax", FLOATS[:2], "2, 3, 1, 8, VALUE_INDEX", [[S, 512]], runs(D, 8, 2, 24)),
    case("reduce", "vcmin", HALVES[:2], "2, 3, 1, 8, INDEX_VALUE", [[S, 512]], runs(D, 4, 2, 12)),
    case("reduce", "vcmin", HALVES[:2], "3, 1, 1, 0, ONLY_VALUE", [[S, 256]], [[D, 6]]),
    case("reduce", "vcmax", HALVES[:2], "2, 2, 1, 8, ONLY_INDEX", [[S, 512]], runs(D, 4, 2, 8)),
    case("reduce", "vcgadd", HALVES[:2], "2, 2, 1, 8", [[S, 512]], runs(D, 16, 2, 32)),
    case("reduce", "vcgmin", FLOATS[:2], "0x0200001000020003", runs(S, 32, 16, 64), runs(D, 32, 2, 96)),
    # A block or a pair with no enabled lane keeps its slot.
    case("reduce", "vcgmax", FLOATS[:2], "1, 1, 1, 8",
         [[S + 4, 4], [S + 160, 4]], [[D, 4], [D + 20, 4]], mask(0, 1 << 40 | 2)),
    case("reduce", "vcpadd", FLOATS[:2], "2, 2, 1, 8", [[S, 512]], runs(D, 128, 2, 256)),
    case("reduce", "vcpadd", HALVES[:2], "1, 1, 1, 8",
         [[S, 2], [S + 8, 4]], [[D, 2], [D + 4, 2]], mask(0, 0b110001)),
]

GATHERING = [
    case("block_broadcast", "vbrcb", [U16] * 2, "2, 16, 2", [[S, 32]], runs(D, 32, 16, 64), mask(0, 1)),
    case("block_broadcast", "vbrcb", [U32] * 2, "3, 1, 3", [[S, 96]], [[D, 768]]),
    # The offsets are at S, and count bytes from T.
    case("gather", "vgather", [U16, U32], f"{T}, 8, 1",
         [[S, 4], [S + 8, 4], [T + 6, 2], [T + 100, 2]], [[D, 2], [D + 4, 2]],
         stored(U32, S, [100, 50, 6]) + mask(0, 0b101)),
    case("gather", "vgather", [U32] * 2, f"{T}, 10, 1",
         [[S, 260]] + runs(T, 4, 65, 8), [[D, 256], [D + 320, 4]],
         f"for (int i = 0; i < 65; ++i) UB(uint32_t, {S})[i] = 8 * i;" + count(65)),
    # A block stride of 0 acts as 1.
    case("gather", "vgatherb", [U16, U32], f"{T}, 8, 0, 1", [[S, 32]] + runs(T, 32, 8, 96), [[D, 256]],
         stored(U32, S, range(672, -1, -96)) + mask(0, 1)),
    case("gather", "vgatherb", [U32] * 2, f"{T}, 20, 2, 2",
         [[S, 64], [T + 32, 32]], EVERY_OTHER_BLOCK + runs(D + 640, 32, 8, 64), stored(U32, S, [32] * 16)),
    # Repeats, block stride, pattern, and the repeat strides of the source and of the selector bits.
    case("compact", "vreducev2", [U16] * 3, "2, 1, 1, 10, 0", runs(S, 256, 2, 320), [[D, 256]], mask(0, 1)),
    case("compact", "vreducev2", [U32] * 3, "1, 2, 5, 8, 0", runs(S, 32, 8, 64), [[D, 64]]),
    case("compact", "vreducev2", [U32] * 3, "2, 1, 0, 8, 1", [[S, 512], [T, 8], [T + 32, 8]], [[D, 24]],
         stored(U32, T, [15, 0]) + stored(U32, T + 32, [1, 1 << 31])),
    # The count is that of each repeat. Both keep 35 lanes of 70.
    case("compact", "vreducev2", [U32] * 3, "2, 1, 2, 8, 0", [[S, 536]], [[D, 280]], count(70)),
    case("compact", "vreducev2", [U32] * 3, "2, 1, 0, 8, 0", [[S, 536], [T, 9]], [[D, 280]],
         stored(U32, T, [0x99999999] * 3) + count(70)),
]


def listed(first_register, start, pitch):
    return "".join(
        f"{{ uint64_t blocks[] = {{{', '.join(str(start + (8 * half + i) * pitch) for i in range(8))}}};"
        f"set_va_reg_sb(VA{first_register + half}, blocks); }}"
        for half in (0, 1)
    )


LISTS = listed(0, D, 32) + listed(2, S, 256)

TRANSPOSES = [
    case("transpose", "vtranspose", [U16] * 2, "", [[S, 512]], [[D, 512]], mask(0, 1)),
    case("transpose_blocks", "scatter_vnchwconv_b16", [], "VA0, VA2, 3, 16, 1",
         runs(S, 96, 16, 256), [[D, 1536]], LISTS),
    # A lone repeat starts one stride on.
    case("transpose_blocks", "scatter_vnchwconv_b32", [], "VA0, VA2, 1, 300, 2",
         runs(S + 64, 32, 16, 256), [[D + 9600, 512]], LISTS),
    case("transpose_blocks", "scatter_vnchwconv_b8", [], "VA0, VA2, 1, 0, 0, true, false",
         runs(S, 16, 16, 256), runs(D + 16, 16, 16, 32), LISTS),
    case("load_block_list", "vld_va_reg", [], f"VA1, UB(uint64_t, {T}), H128", [[T + 16, 16]], []),
    case("transpose_blocks", "scatter_vnchwconv_b16", [], "VA0, VA2, 1, 0, 0",
         runs(S, 32, 16, 64), [[D, 512]],
         LISTS + stored(U16, T, range(S // 32, S // 32 + 32, 2))
         + f"vld_va_reg(VA2, UB(uint64_t, {T}), L128); vld_va_reg(VA3, UB(uint64_t, {T}), H128);"),
]


def merge(starts, lengths, config, reads, writes, setup=""):
    lists = f"__ubuf__ float* lists[] = {{{', '.join(f'UB(float, {start})' for start in starts)}}};"
    rest = f"lists, {lengths:#x}, {config:#x}"
    return case("merge", "vmrgsort4", ["float"], rest, reads, writes, setup + lists)


# An entry has 8 bytes. A merge's config has the repeats, the valid lists at bit 8 and the early stop at 12.
SORTS = [
    case("sort", "vbitsort", ["half", "half", U32], "2", [[S, 128], [T, 256]], [[D, 512]], mask(0, 1)),
    case("sort", "vbitsort", ["float", "float", U32], "3", [[S, 384], [T, 384]], [[D, 768]]),
    merge([S + 8, T, S + 512, HIDDEN], 0x0009_0002_0001_0003, 0x701,
          [[S + 8, 24], [S + 512, 16], [T, 8]], [[D, 48]]),
    merge(range(S, S + 128, 32), 0x0004_0004_0004_0004, 0xF03, [[S, 384]], [[D, 384]]),
    # 9, 8 and 7 go out, and the first list is empty.
    merge([S, T, 0, 0], 0x0003_0002, 0x1301, [[S, 16], [T, 24]], [[D, 24]],
          stored("float", S, [9, 0, 7]) + stored("float", T, [8, 0, 6, 0, 5])),
]

ON_910B = STRIDES + MASKS + CASTS + COMPARE_AND_SELECT + REDUCTIONS + GATHERING + TRANSPOSES + SORTS


# A proposal has 8 elements. Its merge has 12-bit lengths from bit 8, and the valid lists at bit 60.
ON_310P = [
    case("proposal_field", "vconcat", HALVES[:2], "2, 4", [[S, 64]], runs(D + 8, 2, 32, 16)),
    case("proposal_field", "vextract", FLOATS[:2], "1, 5", runs(S + 20, 4, 16, 32), [[D, 64]]),
    case("sort_proposals", "vbitsort", FLOATS[:2], "3", [[S, 1536]], [[D, 1536]]),
    case("merge", "vmrgsort4", ["half"], "lists, 0x3000000000200301", [[S + 16, 48], [T, 32]], [[D, 80]],
         f"__ubuf__ half* lists[4] = {{UB(half, {S + 16}), UB(half, {T})}};"),
    case("transpose_matrix", "v4dtrans", [U16] * 2, "48, 3, false", [[S, 288]], [[D, 288]]),
    move("unzip", "load_gm_to_cbuf_unzip(L1(int8_t, 64), gm);", {}, {"L1": [[64, 512]]}, core="vector"),
]


def test_printed_vector_footprints(work):
    assert_printed_footprints(work, "2201", ON_910B)


def test_printed_footprints_of_the_310p(work):
    assert_printed_footprints(work, "2002", ON_310P)
