// The instructions of vector functions.
#include <ranges>

#include "plugin/decode/registers.h"
#include "plugin/table/table.h"

namespace npusan::table {
namespace {

// msSanitizer has no hook for any of these, so the vendor's documents are the one source.
void addWrapped(Rows& rows, const Form& form, u8 op, std::string_view spaceSeparatedNames,
                std::string_view returns = "void") {
  for (const auto name : std::views::split(spaceSeparatedNames, ' ')) {
    rows.push_back({.name = std::string(name.begin(), name.end()),
                    .units = kVector310,
                    .evidence = Evidence::OneSource,
                    .pipe = Pipe::V,
                    .forms = {form},
                    .op = op,
                    .returns = returns,
                    .entry = Entry::Wrapped});
  }
}

void addRegisterComputations(Rows& rows) {
  using enum RegisterOp;
  // clang-format off
  constexpr std::pair<RegisterOp, std::string_view> kNames[] = {
      {Add, "vadd vadds"}, {Sub, "vsub"}, {Mul, "vmul vmuls"}, {Div, "vdiv"}, {Mod, "vmod"},
      {Max, "vmax vmaxs"}, {Min, "vmin vmins"}, {AbsDiff, "vabsdif"}, {LeakyRelu, "vprelu vlrelu"},
      {ShiftLeft, "vshl vshls"}, {ShiftRight, "vshr vshrs"}, {MulAdd, "vmula"}, {ScaleAdd, "vmadd"},
      {FusedMulAdd, "vaxpy"},
      {Abs, "vabs"}, {Neg, "vneg"}, {Exp, "vexp"}, {Ln, "vln"}, {Sqrt, "vsqrt"}, {Relu, "vrelu"},
      {RoundToIntegral, "vtrc"}, {ExpDiff, "vexpdif"}, {MulConvert, "vmulscvt"},
      {Convert, "vcvt vcvt_f162s4 vcvt_s162s4 vcvt_s42f16 vcvt_s42bf16 vcvt_s42s16"},
      {Equal, "vcmp_eq vcmps_eq"}, {NotEqual, "vcmp_ne vcmps_ne"}, {Less, "vcmp_lt vcmps_lt"},
      {LessOrEqual, "vcmp_le vcmps_le"}, {Greater, "vcmp_gt vcmps_gt"}, {GreaterOrEqual, "vcmp_ge vcmps_ge"},
      {AddCarry, "vaddc vaddcs"}, {SubCarry, "vsubc vsubcs"}, {WideMul, "vmull"},
      {And, "vand pand"}, {Or, "vor por"}, {Xor, "vxor pxor"}, {Not, "vnot pnot"},
      {Copy, "vmov pmov"}, {Select, "vsel psel"}, {Duplicate, "vdup vbr"}, {Interleave, "vintlv pintlv"},
      {Deinterleave, "vdintlv pdintlv"}, {Pack, "vpack ppack"}, {Unpack, "vunpack punpack"}, {Permute, "vselr"},
      {Sum, "vcadd"}, {Largest, "vcmax"}, {Smallest, "vcmin"}, {BlockSum, "vcgadd"}, {BlockLargest, "vcgmax"},
      {BlockSmallest, "vcgmin"}, {PairSum, "vcpadd"}, {Histogram, "dhistv2"}, {CumulativeHistogram, "chistv2"},
      {CountEnabled, "vusqz"}, {Index, "vci"}, {FirstLanes, "pset"}, {OldMask, "movp"}, {MaskFromBits, "movvp"},
      {BitsFromMask, "movpv"}};
  // clang-format on
  const Form form = NPUSAN_FORM(registerCompute);
  for (const auto& [op, names] : kNames) addWrapped(rows, form, opOf(op), names);
  addWrapped(rows, form, opOf(Squeeze), "vsqz", "uint32_t");
}

void addRegisterTransfers(Rows& rows) {
  using enum TransferOp;
  // clang-format off
  constexpr std::pair<TransferOp, std::string_view> kNames[] = {
      {Load, "vlds vld"}, {LoadBytes, "plds"}, {LoadBlocks, "vsldb"}, {Gather, "vgather2"},
      {GatherBlocks, "vgatherb"}, {Prime, "vldas"}, {LoadUnaligned, "vldus"},
      {Store, "vsts vst"}, {StoreBytes, "psts sprsts"}, {StoreBlocks, "vsstb"}, {Scatter, "vscatter"},
      {Append, "vstus vstur pstu"}, {Flush, "vstas"}};
  // clang-format on
  for (const auto& [op, names] : kNames) {
    addWrapped(rows,
               op < Store ? NPUSAN_FORM(registerTransfer<RegisterLoad>)
                          : NPUSAN_FORM(registerTransfer<RegisterStore>),
               opOf(op), names);
  }
}

}  // namespace

void addRegisterRows(Rows& rows) {
  addRegisterComputations(rows);
  addRegisterTransfers(rows);
  addWrapped(rows, NPUSAN_FORM(vectorFunction), 0, "vector_function");
  addWrapped(rows, NPUSAN_FORM(memoryBarrier), 0, "mem_bar");
}

}  // namespace npusan::table
