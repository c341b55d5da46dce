// Data movement and the cube.
#include <fmt/format.h>

#include "plugin/decode/moves.h"
#include "plugin/table/table.h"

namespace npusan::table {
namespace {

using enum Evidence;
using enum Pipe;
using enum Space;
using enum Type;
using Forms = std::vector<Form>;
using TypeSets = std::vector<Types>;

constexpr Units kOlderMoves = kMoves200 | kMoves220;
constexpr Units kOlderCube = kCube200 | kCube220;

// Where only the element's size matters. Pointers to bytes of any kind take the untyped overload.
TypeSets anySize() { return eachOf({Void, S16, U16, F16, BF16, S32, U32, F32}); }

struct Path {
  Pipe pipe;
  Space dst;
  Space src;
};
constexpr Path kGmToUb{MTE2, UB, GM}, kUbToGm{MTE3, GM, UB}, kGmToL1{MTE2, L1, GM}, kL1ToL0B{MTE1, L0B, L1};

// The two inputs of the cube, as intrinsics abbreviate them.
constexpr std::pair<const char*, Space> kCubeInputs[] = {{"ca", L0A}, {"cb", L0B}};

Row& add(Rows& rows, std::string name, Units units, Evidence evidence, Path path, Forms forms,
         TypeSets types = {Types{}}) {
  return rows.emplace_back(Row{.name = std::move(name),
                               .units = units,
                               .evidence = evidence,
                               .pipe = path.pipe,
                               .spaces = {path.dst, path.src, L0B},
                               .types = std::move(types),
                               .forms = std::move(forms)});
}

Forms operator+(Forms a, const Forms& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// An unpacked decoder and its packed twin, for a family if they serve several.
#define BOTH(decoder) \
  Forms { NPUSAN_FORM(decoder), NPUSAN_FORM(decoder##Packed) }
#define BOTH_OF(decoder, Family) \
  Forms { NPUSAN_FORM(decoder<Family>), NPUSAN_FORM(decoder##Packed<Family>) }

void addBurstCopies(Rows& rows) {
  const Forms plain = BOTH_OF(burst, BurstCopy);
  add(rows, "copy_gm_to_ubuf", kOlderMoves | kMoves310, Corroborated, kGmToUb, plain).doubt = {kMoves310,
                                                                                               Inferred};
  add(rows, "copy_ubuf_to_gm", kOlderMoves, Corroborated, kUbToGm, plain + BOTH(byteBurst));
  add(rows, "copy_gm_to_cbuf", kOlderCube, Corroborated, kGmToL1, plain + BOTH(paddedBurst));
  add(rows, "copy_cbuf_to_gm", kCube220, Corroborated, {MTE3, GM, L1}, plain);
  add(rows, "copy_cbuf_to_ubuf", kCube200, Corroborated, {MTE1, UB, L1}, plain);
  add(rows, "copy_ubuf_to_cbuf", kCube200, Corroborated, {MTE3, L1, UB}, plain);
  add(rows, "copy_ubuf_to_ubuf", kOlderMoves, Corroborated, {V, UB, UB}, BOTH_OF(burst, UbToUb));
  add(rows, "copy_ubuf_to_ubuf", kMoves310, Corroborated, {V, UB, UB},
      {NPUSAN_FORM(burst<UbToUb>), NPUSAN_FORM(wideBurst), NPUSAN_FORM(wideBurstPacked)});
  add(rows, "copy_cbuf_to_ubuf", kCube310, OneSource, {MTE1, UB, L1}, BOTH(l1ToUb));
  add(rows, "copy_ubuf_to_cbuf", kMoves310, Corroborated, {MTE3, L1, UB}, BOTH_OF(burst, UbToL1)).op =
      opOf(Owner::Cube);
  add(rows, "copy_gm_to_cbuf_v2", kCube310, Inferred, kGmToL1, BOTH(burstV2));

  add(rows, "copy_cbuf_to_bt", kCube220, OneSource, {MTE1, BT, L1}, BOTH_OF(biasTable, BiasTable));
  add(rows, "copy_cbuf_to_bt", kCube310, Corroborated, {MTE1, BT, L1}, BOTH_OF(biasTable, BiasTableV2),
      eachOf({Void, F16, BF16, F32, S32}));
  add(rows, "copy_cbuf_to_fbuf", kCube220 | kCube310, Corroborated, {FIX, FB, L1}, BOTH(fixpipeBuffer))
      .doubt = {kCube220, OneSource};
}

void addElementCopies(Rows& rows) {
  for (const Type type : {U8, U16, U32}) {
    const u32 width = bitsOf(type);
    const TypeSets types = eachOf({type});
    add(rows, fmt::format("copy_gm_to_ubuf_align_b{}", width), kMoves220, Corroborated, kGmToUb,
        BOTH(movAlign), types);
    add(rows, fmt::format("copy_ubuf_to_gm_align_b{}", width), kMoves220, Corroborated, kUbToGm,
        BOTH(movAlign), types);
    add(rows, fmt::format("nddma_out_to_ub_b{}", width), kMoves310, Corroborated, kGmToUb, BOTH(ndDma),
        types);
    add(rows, fmt::format("copy_gm_to_cbuf_multi_nd2nz_b{}{}", width, type == U32 ? "s" : ""), kCube220,
        Corroborated, kGmToL1, BOTH(nd2nz), types);
  }
  add(rows, "copy_gm_to_ubuf_align_v2", kMoves310, Corroborated, kGmToUb, BOTH(movAlignIn), anySize()).op =
      opOf(Register::LoopSizeOutToUb);
  add(rows, "copy_gm_to_cbuf_align_v2", kCube310, Corroborated, kGmToL1, BOTH(movAlignIn), anySize()).op =
      opOf(Register::LoopSizeOutToL1);
  add(rows, "copy_ubuf_to_gm_align_v2", kMoves310, Corroborated, kUbToGm, BOTH(movAlignOut)).op =
      opOf(Register::LoopSizeUbToOut);
  add(rows, "copy_gm_to_cbuf_multi_nd2nz", kCube310, Corroborated, kGmToL1, BOTH_OF(nd2nzV2, Nd2NzV2),
      anySize());
  add(rows, "copy_gm_to_cbuf_multi_dn2nz", kCube310, Corroborated, kGmToL1, BOTH_OF(nd2nzV2, Dn2NzV2),
      anySize());
}

void addLoad2d(Rows& rows) {
  const Forms fromGm =
      BOTH(gmLoad2d) + Forms{NPUSAN_FORM(gmLoad2dWaiting), NPUSAN_FORM(gmLoad2dDense),
                             NPUSAN_FORM(gmLoad2dDenseRising), NPUSAN_FORM(gmLoad2dPackedRising)};
  const Forms fromL1 = BOTH(load2d) + Forms{NPUSAN_FORM(load2dWaiting), NPUSAN_FORM(load2dDense),
                                            NPUSAN_FORM(load2dPackedRising)};
  for (const std::string suffix : {"", "_s4"}) {
    const TypeSets sized = suffix.empty() ? anySize() : eachOf({S4});
    add(rows, "load_gm_to_cbuf" + suffix, kOlderCube, Corroborated, kGmToL1, fromGm);
    add(rows, "load_gm_to_cbuf_2dv2" + suffix, kCube310, OneSource, kGmToL1, BOTH(gmLoad2dV2));
    for (const auto& [input, space] : kCubeInputs) {
      add(rows, "load_gm_to_" + (input + suffix), kOlderCube, Corroborated, {MTE2, space, GM}, fromGm);
      // The types that cannot be transposed have overloads of their own.
      add(rows, "load_cbuf_to_" + (input + suffix), kOlderCube, Corroborated, {MTE1, space, L1}, fromL1,
          suffix.empty() ? eachOf({Void, S8, U8, S32, U32, F32}) : eachOf({Void}));
      add(rows, "load_cbuf_to_" + (input + suffix), kCube310, Corroborated, {MTE1, space, L1},
          BOTH(l1Load2dV2), sized);
    }
    add(rows, "load_cbuf_to_cb_transpose" + suffix, kCube220, Corroborated, kL1ToL0B, BOTH(transposeSquares),
        sized);
    add(rows, "load_cbuf_to_cb_transpose" + suffix, kCube310, OneSource, kL1ToL0B, BOTH(transposeFractals),
        sized);
  }
  add(rows, "load_cbuf_to_ca_transpose", kCube220, Corroborated, {MTE1, L0A, L1}, BOTH(transposeSquares),
      anySize());
  add(rows, "load_cbuf_to_cb_sp", kCube220, Corroborated, kL1ToL0B, BOTH(loadSparse));
  add(rows, "load_cbuf_to_ca_mx", kCube310, OneSource, {MTE1, L0A_MX, L1}, BOTH(loadScales));
  add(rows, "load_cbuf_to_cb_mx", kCube310, OneSource, {MTE1, L0B_MX, L1}, BOTH(loadScales));
}

void addLoad3d(Rows& rows) {
  const Forms forms = BOTH_OF(load3d, Load3d);
  const Forms shortForms = {NPUSAN_FORM(load3dShort), NPUSAN_FORM(load3dPacked<Load3d>)};
  const TypeSets shortTypes = eachOf({Void, F16});
  for (const auto& [input, space] : kCubeInputs) {
    const std::string name = fmt::format("img2colv2_cbuf_to_{}", input);
    add(rows, name, kCube220, OneSource, {MTE1, space, L1}, forms, anySize());
    add(rows, name, kCube310, OneSource, {MTE1, space, L1}, BOTH_OF(load3d, Load3dV2), anySize());
    add(rows, name, kCube200, OneSource, {MTE1, space, L1}, shortForms, shortTypes);
    add(rows, name + "_s4", kCube200, OneSource, {MTE1, space, L1}, shortForms, eachOf({S4}));
  }
  add(rows, "img2colv2_cbuf_to_ca_s4", kCube220, OneSource, {MTE1, L0A, L1}, forms, eachOf({S4}));

  add(rows, "img2colv2_cbuf_to_ub", kCube200, Inferred, {MTE1, UB, L1}, shortForms, shortTypes);
  for (const auto& [output, space] : {kCubeInputs[0], kCubeInputs[1], {"ub", UB}}) {
    add(rows, fmt::format("img2col_cbuf_to_{}", output), kCube200, Inferred, {MTE1, space, L1},
        {NPUSAN_FORM(load3dV1)}, shortTypes);
  }
}

void addFills(Rows& rows, Units units, Evidence ofL1, Evidence ofL0, const Form& withValue,
              const Form& fromRegister) {
  const auto valuesOf = [](std::initializer_list<Type> values) {
    TypeSets types;
    for (const Type value : values) types.push_back({Void, value});
    return types;
  };
  for (const auto& [buffer, level, path] : {std::tuple{"cbuf", "l1", Path{MTE2, L1, L1}},
                                            {"ca", "l0a", Path{MTE1, L0A, L0A}},
                                            {"cb", "l0b", Path{MTE1, L0B, L0B}}}) {
    const Evidence evidence = path.dst == L1 ? ofL1 : ofL0;
    const std::string name = fmt::format("create_{}_matrix", buffer);
    add(rows, name, units, evidence, path, {withValue}, valuesOf({F16, BF16, S16, U16, U32, S32}));
    add(rows, name + "_h", units, evidence, path, {withValue}, valuesOf({F16}));
    add(rows, name + "_bf16", units, evidence, path, {withValue}, valuesOf({BF16}));
    add(rows, name + "_ui", units, evidence, path, {withValue}, valuesOf({U32}));
    add(rows, fmt::format("set_{}_2d", level), units, evidence, path, {fromRegister});
  }
}

// No public source gives the values that these produce.
void addOpaqueLoads(Rows& rows) {
  const auto opaque = [&rows](const char* name, Units units, Evidence evidence, Path path, Forms forms,
                              TypeSets types = {Types{}}) {
    add(rows, name, units, evidence, path, std::move(forms), std::move(types)).executed = false;
  };
  const TypeSets types = eachOf({Void, F16});
  opaque("load_image_to_cbuf", kOlderCube, OneSource, kGmToL1, BOTH(loadImage), types);
  opaque("load_smask_table_from_gm", kCube200, OneSource, kGmToL1, {NPUSAN_FORM(loadSmask)});
  opaque("load_smask_table_from_ub", kCube200, OneSource, {MTE3, L1, UB}, {NPUSAN_FORM(loadSmask)});
  opaque("load_decompress_header_from_gm", kCube200, OneSource, kGmToL1, BOTH(decompressHeader));
  opaque("load_unzip_index_from_gm", kCube200, Inferred, kGmToL1, BOTH(unzipIndex));
  opaque("load_cbuf_to_cb_b2", kCube200, Inferred, kL1ToL0B, BOTH(loadB2) + Forms{NPUSAN_FORM(loadB2Short)},
         types);
  opaque("load_cbuf_to_ca_winograd", kCube200, OneSource, {MTE1, L0A, L1}, BOTH(winogradA), types);
  opaque("load_cbuf_to_cb_winograd", kCube200, OneSource, kL1ToL0B, BOTH(winogradB));
  opaque("load_gm_to_cbuf_unzip", kCube200, OneSource, kGmToL1, {NPUSAN_FORM(unzip)});
  opaque("load_gm_to_ca_unzip", kCube200, Inferred, {MTE2, L0A, GM}, {NPUSAN_FORM(unzip)});
  opaque("load_gm_to_cb_unzip", kCube200, OneSource, {MTE2, L0B, GM}, {NPUSAN_FORM(unzip)});
}

void addMads(Rows& rows) {
  const auto mad = [&rows](const char* name, Units units, Evidence evidence, const Forms& forms,
                           TypeSets types, MadKind kind = MadKind::Dense) {
    add(rows, name, units, evidence, {M, L0C, L0A}, forms, std::move(types)).op = opOf(kind);
  };
  const auto pairsOf = [](Type a, Type b) {
    return TypeSets{{F32, a, a}, {F32, a, b}, {F32, b, a}, {F32, b, b}};
  };
  const Forms shortForms = {NPUSAN_FORM(madShort), NPUSAN_FORM(madPacked)};
  const Forms forms = BOTH(mad) + Forms{NPUSAN_FORM(madWithBias), NPUSAN_FORM(madWithOffsets)};
  const TypeSets usual = {{F32, F16, F16}, {F32, BF16, BF16}, {F32, F32, F32}, {S32, S8, S8}};
  mad("mad", kCube200, Corroborated, shortForms,
      {{F16, F16, F16}, {F32, F16, F16}, {S32, S8, S8}, {S32, U8, S8}, {S32, U8, U8}, {U32, U8, U8}});
  mad("mad", kCube220 | kCube310, Corroborated, forms, usual);
  mad("mad", kCube310, Corroborated, forms, pairsOf(F8E4M3, F8E5M2));
  mad("mad", kCube310, OneSource, forms, {{F32, HiF8, HiF8}});
  mad("mad_s4", kCube200, Corroborated, shortForms, {{S32, S4, S4}});
  mad("mad_s4", kCube220, Corroborated, forms, {{S32, S4, S4}});
  mad("mad_sp", kCube220, OneSource, {NPUSAN_FORM(madWithoutOption), NPUSAN_FORM(madPacked)}, {{S32, S8, S8}},
      MadKind::Sparse);
  mad("mad_mx", kCube310, OneSource, forms, pairsOf(F8E4M3, F8E5M2), MadKind::Scaled);
  mad("mad_mx", kCube310, OneSource, forms, pairsOf(F4E2M1, F4E1M2), MadKind::Scaled);
}

// The mode, not the destination's type, gives the width of the results.
void addL0cCopies(Rows& rows) {
  const TypeSets sums = eachOf({F32, S32});
  for (const std::string suffix : {"", "_b4"}) {
    add(rows, "copy_matrix_cc_to_gm" + suffix, kCube220, Corroborated, {FIX, GM, L0C}, BOTH(fixpipe), sums);
    add(rows, "copy_matrix_cc_to_cbuf" + suffix, kCube220, OneSource, {FIX, L1, L0C}, BOTH(fixpipe), sums);
  }
  for (const std::string suffix : {"", "_s4"}) {
    add(rows, "copy_matrix_cc_to_gm" + suffix, kCube310, Corroborated, {FIX, GM, L0C},
        BOTH_OF(fixpipeV2, FixpipeV2Gm), sums);
    add(rows, "copy_matrix_cc_to_cbuf" + suffix, kCube310, OneSource, {FIX, L1, L0C},
        BOTH_OF(fixpipeV2, FixpipeV2L1), sums);
    add(rows, "copy_matrix_cc_to_ub" + suffix, kCube310, OneSource, {FIX, UB, L0C}, BOTH(fixpipeToUb), sums);
  }

  const auto convRelu = [&rows](const char* name, Space dst, BurstShape shape, Evidence evidence) {
    Row& row = add(rows, name, kCube200, evidence, {V, dst, dst == UB ? L0C : UB},
                   dst == UB ? BOTH_OF(convRelu, ConvReluCopy) : BOTH_OF(convRelu, UbToL0c),
                   eachOf({F16, F32, S32, U32}));
    row.op = opOf(shape);
  };
  convRelu("copy_vector_cc_to_ubuf", UB, BurstShape::Vector, Corroborated);
  convRelu("copy_matrix_cc_to_ubuf", UB, BurstShape::Matrix, OneSource);
  convRelu("copy_depthwise_cc_to_ubuf", UB, BurstShape::Depthwise, OneSource);
  convRelu("copy_vector_ubuf_to_cc", L0C, BurstShape::Vector, Inferred);
  convRelu("copy_matrix_ubuf_to_cc", L0C, BurstShape::Matrix, Inferred);
  add(rows, "copy_matrix_cbuf_to_cc", kCube220, Inferred, {MTE1, L0C, L1}, BOTH(l1ToL0c),
      {{F16, F16}, {BF16, BF16}, {F16, F32}, {BF16, F32}, {F32, F32}, {S32, S32}, {U32, U32}});
  add(rows, "broadcast_ub_to_cc", kCube200, Corroborated, {V, L0C, UB},
      BOTH(lineBroadcast) + Forms{NPUSAN_FORM(lineBroadcastShort)},
      {{F16, F16}, {F32, F16}, {F32, F32}, {S32, S32}});
}

void addScalarMoves(Rows& rows) {
  using enum ScalarAtomicOp;
  const auto atomic = [&rows](const char* name, Evidence evidence, ScalarAtomicOp op, TypeSets types) {
    Row& row = add(rows, name, kScalar310, evidence, {S, GM, GM},
                   {op == CompareAndSwap ? NPUSAN_FORM(compareAndSwap) : NPUSAN_FORM(scalarAtomic)},
                   std::move(types));
    row.op = opOf(op);
    row.returns = "$0";
  };
  const TypeSets integers = eachOf({S32, U32, S64, U64});
  const TypeSets words = eachOf({S32, U32, S64, U64, F32});
  const TypeSets numbers = eachOf({S32, U32, S64, U64, F32, F16, BF16});
  atomic("atomicAdd", Corroborated, Add, numbers);
  atomic("atomicMax", Corroborated, Max, numbers);
  atomic("atomicMin", Corroborated, Min, numbers);
  atomic("atomicSub", Inferred, Sub, words);
  atomic("atomicExch", Corroborated, Exchange, words);
  atomic("atomicCAS", Corroborated, CompareAndSwap, words);
  atomic("atomicInc", Inferred, Increment, eachOf({U32, U64}));
  atomic("atomicDec", Inferred, Decrement, eachOf({U32, U64}));
  atomic("atomicAnd", Inferred, And, integers);
  atomic("atomicOr", Inferred, Or, integers);
  atomic("atomicXor", Inferred, Xor, integers);
  add(rows, "st_atomic", kScalar220 | kScalar310, Inferred, {S, GM, GM}, {NPUSAN_FORM(storeAtomic)},
      eachOf({S8, U8, S16, U16, F16, BF16, S32, U32, F32}));
  add(rows, "dc_preload", kEveryCore, Corroborated, {S, GM, GM}, {NPUSAN_FORM(preload)});
}

void addSetters(Rows& rows) {
  using enum Register;
  const auto setter = [&rows](const std::string& name, Units units, Evidence evidence, Register target) {
    rows.push_back({.name = name,
                    .units = units,
                    .evidence = evidence,
                    .forms = {NPUSAN_FORM(setRegister)},
                    .op = opOf(target)});
  };
  setter("set_fmatrix", kEveryCore, Corroborated, Fmatrix);
  setter("set_padding", kEveryCore, OneSource, Padding);
  setter("set_l1_3d_size", chipsWith(kCube200 | kCube220), OneSource, L1Boundary);
  setter("set_nd_para", chipsWith(kCube220), Corroborated, NdPara);
  setter("set_mov_pad_val", chipsWith(kMoves220), OneSource, MovPadValue);
  setter("set_mov_pad_val", chipsWith(kMoves310), OneSource, PadValueOutToUb);
  setter("set_fpc", chipsWith(kCube220 | kCube310), OneSource, Fpc);
  setter("set_quant_pre", chipsWith(kCube220 | kCube310), OneSource, QuantPre);
  setter("set_quant_post", chipsWith(kCube220 | kCube310), OneSource, QuantPost);
  setter("set_relu_alpha", chipsWith(kCube220 | kCube310), OneSource, LreluAlpha);
  setter("set_fmatrix_b", chipsWith(kCube220 | kCube310), Corroborated, FmatrixB);
  setter("set_l3d_rpt", chipsWith(kCube220 | kCube310), Corroborated, L3dRpt);
  setter("set_l3d_rpt_b", chipsWith(kCube310), Corroborated, L3dRptB);
  setter("set_padding_b", chipsWith(kCube310), OneSource, PaddingB);
  setter("set_loop3_para", chipsWith(kCube310), Corroborated, Loop3Para);
  setter("set_channel_para", chipsWith(kCube310), Corroborated, ChannelPara);
  setter("set_mte2_nz_para", chipsWith(kCube310), Corroborated, Mte2NzPara);
  setter("set_mte2_src_para", chipsWith(kCube310), Corroborated, Mte2SrcPara);
  setter("set_pad_cnt_nddma", chipsWith(kMoves310), Corroborated, NdDmaPadCount);
  setter("set_pad_val_nddma", chipsWith(kMoves310), OneSource, PadValueNdDma);
  setter("set_pad_val_outtoub", chipsWith(kMoves310), OneSource, PadValueOutToUb);
  setter("set_pad_val_outtol1", chipsWith(kCube310), OneSource, PadValueOutToL1);
  for (const auto& [path, units, counts] : {std::tuple{"outtoub", kMoves310, LoopSizeOutToUb},
                                            {"ubtoout", kMoves310, LoopSizeUbToOut},
                                            {"outtol1", kCube310, LoopSizeOutToL1}}) {
    setter(fmt::format("set_loop_size_{}", path), chipsWith(units), Corroborated, counts);
    for (const unsigned level : {1, 2})
      setter(fmt::format("set_loop{}_stride_{}", level, path), chipsWith(units), Corroborated,
             decode::registerAfter(counts, level));
  }
  for (unsigned i = 0; i < NdDma::kRank; ++i)
    setter(fmt::format("set_loop{}_stride_nddma", i), chipsWith(kMoves310), Corroborated,
           decode::registerAfter(NdDmaStride0, i));
  for (unsigned i = 0; i <= 24; ++i) {
    setter(fmt::format("set_aipp_spr_{}", i), kEveryCore, OneSource,
           i == 0   ? Aipp0
           : i == 1 ? Aipp1
           : i == 9 ? Aipp9
                    : Inert);
  }
  rows.push_back({.name = "set_lrelu_alpha",
                  .units = kEveryCore,
                  .evidence = OneSource,
                  .types = eachOf({F32}),
                  .forms = {NPUSAN_FORM(setRegisterToValue), NPUSAN_FORM(setHalfSlope)},
                  .op = opOf(LreluAlpha)});
  for (const auto& [suffix, type] : {std::pair{"h", F16}, {"bf16", BF16}, {"ui", U32}}) {
    rows.push_back({.name = fmt::format("set_l0_set_value_{}", suffix),
                    .units = kEveryCore,
                    .evidence = OneSource,
                    .types = eachOf({type}),
                    .forms = {NPUSAN_FORM(setFillPattern)}});
  }
}

}  // namespace

void addMoveRows(Rows& rows) {
  addBurstCopies(rows);
  addElementCopies(rows);
  addLoad2d(rows);
  addLoad3d(rows);
  addFills(rows, kCube200, Corroborated, Corroborated, NPUSAN_FORM(set2d<Set2d310P>),
           NPUSAN_FORM(set2dFromRegister<Set2d310P>));
  addFills(rows, kCube220, Corroborated, Corroborated, NPUSAN_FORM(set2d<Set2d>),
           NPUSAN_FORM(set2dFromRegister<Set2d>));
  addFills(rows, kCube310, OneSource, Inferred, NPUSAN_FORM(set2d<Set2d950>),
           NPUSAN_FORM(set2dFromRegister<Set2d950>));
  addOpaqueLoads(rows);
  addMads(rows);
  addL0cCopies(rows);
  addScalarMoves(rows);
  addSetters(rows);
}

}  // namespace npusan::table
