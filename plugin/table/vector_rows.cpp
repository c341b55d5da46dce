// The vector unit.
#include "plugin/decode/scalar.h"
#include "plugin/decode/vector.h"
#include "plugin/table/table.h"
#include "recorder/base/names.h"

namespace npusan::table {
namespace {

using enum Evidence;
using enum Type;

constexpr Units kBefore310 = kVector200 | kVector220;
constexpr Units kSince220 = kVector220 | kVector310;
constexpr Units kEveryVectorCore = kBefore310 | kVector310;

// That generation computes in registers. No source gives it these forms, whose operands are in UB.
constexpr Doubt kRegisterMachine = {kVector310, Inferred};

// An unpacked decoder, its packed twin, and the form that ends with the two stride modes.
#define EVERY_FORM(decoder)                                                                    \
  std::vector<Form> {                                                                          \
    NPUSAN_FORM(decoder), NPUSAN_FORM(decoder##Packed), NPUSAN_FORM(andModes<decode::decoder>) \
  }

// Adds rows that share their forms.
class Shape {
 public:
  Shape(Rows& rows, Units units, Evidence evidence, std::vector<Form> forms)
      : rows_(&rows), units_(units), evidence_(evidence), forms_(std::move(forms)) {}

  template <class Op = u8>
  void operator()(const std::string& name, const std::vector<Types>& types, Op op = {}) const {
    rows_->push_back({.name = name,
                      .units = units_,
                      .evidence = evidence_,
                      .doubt = kRegisterMachine,
                      .pipe = Pipe::V,
                      .types = types,
                      .forms = forms_,
                      .op = opOf(op)});
  }

 private:
  Rows* rows_;
  Units units_;
  Evidence evidence_;
  std::vector<Form> forms_;
};

std::vector<Types> floats() { return eachOf({F16, F32}); }
std::vector<Types> floatsAndWidening() { return {{F16, F16, F16}, {F32, F32, F32}, {F32, F16, F16}}; }
std::vector<Types> numbers() { return eachOf({F16, F32, S16, S32}); }
std::vector<Types> integers() { return eachOf({S16, U16, S32, U32}); }
std::vector<Types> words() { return eachOf({U16, U32}); }

void addOneSourceArithmetic(Rows& rows) {
  using enum ElementOp;
  const Shape fill(rows, kEveryVectorCore, Corroborated, EVERY_FORM(fill));
  fill("vector_dup", eachOf({F16, BF16, F32, S16, U16, S32, U32}), Fill);

  const std::vector<Form> unaryForms = EVERY_FORM(unary);
  const Shape unary(rows, kEveryVectorCore, Corroborated, unaryForms);
  unary("vabs", eachOf({F16, F32, S16}), Abs);
  unary("vexp", floats(), Exp);
  unary("vln", floats(), Ln);
  unary("vrec", floats(), Reciprocal);
  unary("vsqrt", floats(), Sqrt);
  unary("vrsqrt", floats(), Rsqrt);
  unary("vrelu", eachOf({F16, F32, S32}), Relu);
  unary("vnot", eachOf({S16, U16}), Not);
  Shape(rows, kSince220, Corroborated, unaryForms)("vcopy", integers(), Copy);

  const Shape withScalar(rows, kEveryVectorCore, Corroborated, EVERY_FORM(withScalar));
  withScalar("vadds", numbers(), Add);
  withScalar("vmuls", numbers(), Mul);
  withScalar("vmaxs", numbers(), Max);
  withScalar("vmins", numbers(), Min);
  withScalar("vlrelu", floats(), LeakyRelu);
  withScalar("vaxpy", floatsAndWidening(), MulAdd);

  Shape(rows, kEveryVectorCore, Corroborated, EVERY_FORM(shiftLeft))("vshl", integers(), ShiftLeft);
  Shape(rows, kEveryVectorCore, Corroborated,
        {NPUSAN_FORM(shiftRight), NPUSAN_FORM(shiftRightPacked), NPUSAN_FORM(shiftRightInModes)})(
      "vshr", integers(), ShiftRight);
}

void addTwoSourceArithmetic(Rows& rows) {
  using enum ElementOp;
  const Shape binary(rows, kEveryVectorCore, Corroborated, EVERY_FORM(binary));
  binary("vadd", numbers(), Add);
  binary("vsub", numbers(), Sub);
  binary("vmul", numbers(), Mul);
  binary("vdiv", floats(), Div);
  binary("vmax", numbers(), Max);
  binary("vmin", numbers(), Min);
  binary("vand", eachOf({S16, U16}), And);
  binary("vor", eachOf({S16, U16}), Or);
  binary("vaddrelu", eachOf({F16, F32, S16}), AddRelu);
  binary("vsubrelu", eachOf({F16, F32, S16}), SubRelu);
  binary("vmadd", floats(), ScaleAdd);
  binary("vmaddrelu", floats(), ScaleAddRelu);
  binary("vadddeqrelu", {{F16, S32, S32}}, AddDequantiseRelu);
  binary("vmla", floatsAndWidening(), MulAdd);
  binary("vmulconv_f162s8", {{S8, F16, F16}}, Mul);
  binary("vmulconv_f162u8", {{U8, F16, F16}}, Mul);

  const Shape narrowing(
      rows, kEveryVectorCore, Corroborated,
      {NPUSAN_FORM(binaryAndFlag), NPUSAN_FORM(binaryAndFlagPacked), NPUSAN_FORM(binaryInModesAndFlag)});
  for (const auto& [stem, op] : {std::pair{"vaddreluconv_", AddRelu}, {"vsubreluconv_", SubRelu}}) {
    narrowing(stem + std::string("f162s8"), {{S8, F16, F16}}, op);
    narrowing(stem + std::string("f322f16"), {{F16, F32, F32}}, op);
    narrowing(stem + std::string("s162s8"), {{S8, S16, S16}}, op);
  }
}

std::string lowerCase(Type type) {
  std::string name(nameOf(type));
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

void addConversions(Rows& rows) {
  struct Conversion {
    Type from;
    Type to;
    std::string_view suffixes;  // a dash stands for none, which rounds to nearest even
  };
  constexpr std::string_view kSuffixes = "rafczo";  // in the order of Rounding
  constexpr Conversion kConversions[] = {
      {F16, F32, "-"},     {F16, S32, "rafcz"},   {F16, S16, "rafcz"},  {F16, S8, "-rafcz"},
      {F16, U8, "-rafcz"}, {F16, S4, "-rafcz"},   {BF16, F32, "-"},     {BF16, S32, "rafcz"},
      {F32, F32, "rafcz"}, {F32, F16, "-rafczo"}, {F32, BF16, "rafcz"}, {F32, S64, "rafcz"},
      {F32, S32, "rafcz"}, {F32, S16, "rafcz"},   {S4, F16, "-"},       {S8, F16, "-"},
      {U8, F16, "-"},      {S16, F16, "-rafcz"},  {S16, F32, "-"},      {S32, F32, "-rafcz"},
      {S32, S64, "-"},     {S32, S16, "-"},       {S64, F32, "rafcz"},  {S64, S32, "-"}};
  const std::vector<Form> forms = EVERY_FORM(unary);
  for (const auto& [from, to, suffixes] : kConversions) {
    const bool inFirstGeneration = from != BF16 && to != BF16 && from != S64 && to != S64;
    const Shape convert(rows, inFirstGeneration ? kEveryVectorCore : kSince220, Corroborated, forms);
    const std::string stem = "vconv_" + lowerCase(from) + "2" + lowerCase(to);
    for (const char suffix : suffixes) {
      const auto rounding = static_cast<Rounding>(suffix == '-' ? 0 : kSuffixes.find(suffix));
      convert(suffix == '-' ? stem : stem + suffix, {{to, from}},
              decode::elementOp(from == to ? ElementOp::RoundToIntegral : ElementOp::Convert, rounding));
    }
  }
  Shape(rows, kEveryVectorCore, Corroborated, forms)("vconv_deq", {{F16, S32}}, ElementOp::Dequantise);

  const std::vector<Form> requantiseForms = {NPUSAN_FORM(requantise), NPUSAN_FORM(requantisePacked)};
  const Shape toLowHalves(rows, kBefore310, OneSource, requantiseForms);
  // The documents do not say in bytes which half is which.
  const Shape toHighHalves(rows, kBefore310, Inferred, requantiseForms);
  const std::vector<Types> toBytes = {{S8, S16}, {U8, S16}};
  toLowHalves("vconv_deqs162b8l", toBytes, decode::requantiseOp(false, false));
  toHighHalves("vconv_deqs162b8h", toBytes, decode::requantiseOp(true, false));
  toLowHalves("vconv_vdeqs162b8l", toBytes, decode::requantiseOp(false, true));
  toHighHalves("vconv_vdeqs162b8h", toBytes, decode::requantiseOp(true, true));
  const Shape toEitherHalves(rows, kVector200, Inferred, {NPUSAN_FORM(requantiseToHalf)});
  toEitherHalves("vconv_deqs162b8", toBytes, decode::requantiseOp(false, false));
  toEitherHalves("vconv_vdeqs162b8", toBytes, decode::requantiseOp(false, true));
}

void addCompareAndSelect(Rows& rows) {
  const Shape toCmpMask(rows, kBefore310, Corroborated, EVERY_FORM(compareToCmpMask));
  const Shape toUb(rows, kBefore310, OneSource, EVERY_FORM(compare));
  const Shape withScalar(rows, kBefore310, Corroborated, EVERY_FORM(compareScalar));
  using enum Condition;
  for (const auto& [name, condition] : {std::pair<std::string, Condition>{"eq", Equal},
                                        {"ne", NotEqual},
                                        {"lt", Less},
                                        {"le", LessOrEqual},
                                        {"gt", Greater},
                                        {"ge", GreaterOrEqual}}) {
    std::vector<Types> types = {{U8, F16, F16}, {U8, F32, F32}};
    toCmpMask("vcmp_" + name, types, condition);
    if (condition == Equal) types.push_back({U8, S32, S32});
    toUb("vcmpv_" + name, types, condition);
    withScalar("vcmpvs_" + name, types, condition);
  }
  const Shape select(rows, kBefore310, OneSource,
                     {NPUSAN_FORM(select), NPUSAN_FORM(selectInMode), NPUSAN_FORM(selectPacked),
                      NPUSAN_FORM(andModes<decode::selectInMode>)});
  select("vsel", {{F16, F16, Void}, {F32, F32, Void}});
  Shape(rows, kBefore310, OneSource, {NPUSAN_FORM(loadCmpMask)})("set_cmpmask", {{}});
  Shape(rows, kBefore310, Corroborated, {NPUSAN_FORM(storeCmpMask)})("get_cmpmask", {{}});
}

void addReductions(Rows& rows) {
  using decode::reduceOp;
  using enum ReduceOp;
  using enum ReduceGroup;
  const Form plain = NPUSAN_FORM(reduce);
  const Form packed = NPUSAN_FORM(reducePacked);
  const Form inModes = NPUSAN_FORM(andModes<decode::reduce>);
  const Shape sum(rows, kBefore310, Corroborated,
                  {plain, packed, inModes, NPUSAN_FORM(sum), NPUSAN_FORM(sumPacked)});
  sum("vcadd", floats(), reduceOp(Sum, Repeat));
  const Shape extreme(rows, kBefore310, Corroborated,
                      {plain, packed, inModes, NPUSAN_FORM(extreme), NPUSAN_FORM(extremePacked),
                       NPUSAN_FORM(extremeInModes)});
  extreme("vcmax", floats(), reduceOp(Max, Repeat));
  extreme("vcmin", floats(), reduceOp(Min, Repeat));
  const Shape grouped(rows, kBefore310, OneSource, {plain, packed, inModes});
  grouped("vcgadd", floats(), reduceOp(Sum, Block));
  grouped("vcgmax", floats(), reduceOp(Max, Block));
  grouped("vcgmin", floats(), reduceOp(Min, Block));
  grouped("vcpadd", floats(), reduceOp(Sum, Pair));
}

void addRearranging(Rows& rows) {
  const std::vector<Types> byOffsets = {{U16, U32}, {U32, U32}};
  Shape(rows, kVector220, Corroborated, {NPUSAN_FORM(broadcast), NPUSAN_FORM(broadcastPacked)})("vbrcb",
                                                                                                words());
  Shape(rows, kBefore310, OneSource, {NPUSAN_FORM(gather), NPUSAN_FORM(gatherPacked)})("vgather", byOffsets);
  Shape(rows, kVector220, Corroborated, {NPUSAN_FORM(gatherBlocks), NPUSAN_FORM(gatherBlocksPacked)})(
      "vgatherb", byOffsets);
  Shape(rows, kVector220, OneSource, {NPUSAN_FORM(compact), NPUSAN_FORM(compactPacked)})("vreducev2",
                                                                                         words());
  Shape(rows, kBefore310, OneSource,
        {NPUSAN_FORM(squeeze), NPUSAN_FORM(squeezeAsBinary), NPUSAN_FORM(squeezePacked)})("vreduce", words());

  Shape(rows, kVector200, OneSource, {NPUSAN_FORM(transposeImage)})("v4dtrans", eachOf({U8, U16, U32}));
  Shape(rows, kEveryVectorCore, Corroborated, {NPUSAN_FORM(transpose)})("vtranspose",
                                                                        eachOf({S16, U16, Void}));
  Shape(rows, kEveryVectorCore, Corroborated, {NPUSAN_FORM(setBlockList)})("set_va_reg_sb", {{}});
  Shape(rows, kVector220, OneSource, {NPUSAN_FORM(loadBlockList)})("vld_va_reg", {{Void, U64}});
  Shape(rows, kVector310, OneSource, {NPUSAN_FORM(loadBlockListAt)})("ldva", {{}});
  const Shape halfBlocks(rows, kEveryVectorCore, OneSource,
                         {NPUSAN_FORM(transposeHalfBlocks), NPUSAN_FORM(transposeHalfBlocksPacked)});
  halfBlocks("scatter_vnchwconv_b8", {{U8}});
  const Shape blocks(rows, kEveryVectorCore, OneSource,
                     {NPUSAN_FORM(transposeBlocks), NPUSAN_FORM(transposeBlocksPacked)});
  blocks("scatter_vnchwconv_b16", {{U16}});
  blocks("scatter_vnchwconv_b32", {{U32}});

  const std::vector<Types> withIndices = {{F16, F16, U32}, {F32, F32, U32}};
  Shape(rows, kSince220, Corroborated, {NPUSAN_FORM(sort)})("vbitsort", withIndices);
  Shape(rows, kVector310, OneSource, {NPUSAN_FORM(sort), NPUSAN_FORM(sortPacked)})("vbs", withIndices);
  Shape(rows, kSince220, Corroborated, {NPUSAN_FORM(merge), NPUSAN_FORM(mergePacked)})("vmrgsort4", floats());

  const Shape field(rows, kVector200, OneSource, {NPUSAN_FORM(proposalField)});
  field("vconcat", floats(), false);
  field("vextract", floats(), true);
  Shape(rows, kVector200, OneSource, {NPUSAN_FORM(sortProposals)})("vbitsort", floats());
  Shape(rows, kVector200, OneSource, {NPUSAN_FORM(mergeProposals)})("vmrgsort4", floats());
}

void addRegisters(Rows& rows) {
  rows.push_back({.name = "set_deqscale",
                  .units = kEveryCore,
                  .evidence = OneSource,
                  .types = eachOf({F16, S32, U32, S64, U64}),
                  .forms = {NPUSAN_FORM(setRegisterToValue)},
                  .op = opOf(Register::DeqScale)});
  for (const auto& [name, result] : {std::pair{"get_acc_val", Register::Accumulator},
                                     {"get_max_min_cnt", Register::MaxMinCount},
                                     {"get_rsvd_cnt", Register::ReservedCount},
                                     {"get_vms4_sr", Register::MergeCounts}}) {
    // The library's GatherMask reads this one straight after vreducev2, with no flag.
    const bool interlocked = result == Register::ReservedCount;
    rows.push_back({.name = name,
                    .units = kEveryCore,
                    .evidence = OneSource,
                    .forms = {interlocked ? NPUSAN_FORM(readRegister) : NPUSAN_FORM(readResult)},
                    .op = opOf(result),
                    .returns = "int64_t",
                    .entry = interlocked ? Entry::Unrecorded : Entry::Intrinsic});
  }
}

}  // namespace

void addVectorRows(Rows& rows) {
  addOneSourceArithmetic(rows);
  addTwoSourceArithmetic(rows);
  addConversions(rows);
  addCompareAndSelect(rows);
  addReductions(rows);
  addRearranging(rows);
  addRegisters(rows);
  addUnmodelled(rows, kVector200, Pipe::V,
                "vbi vscatter vpadding vrpac viou vaadd vmergech VBS16_f16 VBS16_f32");
  // No public source gives the values that these produce.
  addUnmodelled(
      rows, kBefore310, Pipe::V,
      "vaddreluconv_vdeqs162b8 vsubreluconv_vdeqs162b8 vcbd_s162s32 vcbd_s162u32 vcbd_s162u8 vcbd_s322s16 "
      "vcbd_s322u16 vcbd_s322u8 vcbd_u162s32 vcbd_u162u32 vcbd_u162u8 vcbd_u322s16 vcbd_u322u16 vcbd_u322u8 "
      "vcbd_u82s16 vcbd_u82s32 vcbd_u82u16 vcbd_u82u32");
}

}  // namespace npusan::table
