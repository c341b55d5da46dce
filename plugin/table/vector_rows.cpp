// The vector unit.
#include "plugin/decode/vector.h"
#include "plugin/table/table.h"

namespace npusan::table {

void addVectorRows(Rows& rows) {
  using enum Type;
  using enum ElementOp;
  const auto shape = [&rows](const std::vector<Form>& forms) {
    return [&rows, forms](const char* name, ElementOp op, std::initializer_list<Type> types) {
      rows.push_back({.name = name,
                      .units = k310P | k910BVector,
                      .pipe = Pipe::V,
                      .types = eachOf(types),
                      .forms = forms,
                      .op = opOf(op)});
    };
  };

  shape({NPUSAN_FORM(fill), NPUSAN_FORM(fillPacked)})("vector_dup", Fill,
                                                      {F16, BF16, F32, S16, U16, S32, U32});

  const auto unary = shape({NPUSAN_FORM(unary), NPUSAN_FORM(unaryPacked)});
  unary("vabs", Abs, {F16, F32, S16});
  unary("vexp", Exp, {F16, F32});
  unary("vln", Ln, {F16, F32});
  unary("vrec", Reciprocal, {F16, F32});
  unary("vsqrt", Sqrt, {F16, F32});
  unary("vrsqrt", Rsqrt, {F16, F32});
  unary("vrelu", Relu, {F16, F32, S32});
  unary("vnot", Not, {S16, U16});

  const auto withScalar =
      shape({NPUSAN_FORM(withScalar), NPUSAN_FORM(withScalarPacked), NPUSAN_FORM(withScalarAndModes)});
  withScalar("vadds", Add, {F16, F32, S16, S32});
  withScalar("vmuls", Mul, {F16, F32, S16, S32});
  withScalar("vmaxs", Max, {F16, F32, S16, S32});
  withScalar("vmins", Min, {F16, F32, S16, S32});

  const auto binary = shape({NPUSAN_FORM(binary), NPUSAN_FORM(binaryPacked)});
  binary("vadd", Add, {F16, F32, S16, S32});
  binary("vsub", Sub, {F16, F32, S16, S32});
  binary("vmul", Mul, {F16, F32, S16, S32});
  binary("vdiv", Div, {F16, F32});
  binary("vmax", Max, {F16, F32, S16, S32});
  binary("vmin", Min, {F16, F32, S16, S32});
  binary("vand", And, {S16, U16});
  binary("vor", Or, {S16, U16});

  addUnmodelled(
      rows, k910BVector, Pipe::V,
      "vaddrelu vaxpy vlrelu vmadd vmaddrelu vmla vshl vshr vsubrelu vaddreluconv_f162s8 "
      "vaddreluconv_f322f16 vaddreluconv_s162s8 vsubreluconv_f162s8 vsubreluconv_f322f16 "
      "vsubreluconv_s162s8 vmulconv_f162s8 vmulconv_f162u8 vcadd vcgadd vcgmax vcgmin vcmax vcmin vcpadd "
      "vreduce vreducev2 vsel vcopy vbrcb vgather vgatherb vtranspose vbitsort vmrgsort4 vadddeqrelu "
      "scatter_vnchwconv_b8 scatter_vnchwconv_b16 scatter_vnchwconv_b32 vld_va_reg set_va_reg_sb "
      "vcmp_eq vcmp_ne vcmp_lt vcmp_le vcmp_gt vcmp_ge vcmpv_eq vcmpv_ne vcmpv_lt vcmpv_le vcmpv_gt "
      "vcmpv_ge vcmpvs_eq vcmpvs_ne vcmpvs_lt vcmpvs_le vcmpvs_gt vcmpvs_ge set_cmpmask get_cmpmask "
      "set_deqscale get_acc_val get_max_min_cnt get_rsvd_cnt get_vms4_sr "
      "vconv_bf162f32 vconv_bf162s32a vconv_bf162s32c vconv_bf162s32f vconv_bf162s32r "
      "vconv_bf162s32z vconv_deq vconv_deqs162b8h vconv_deqs162b8l vconv_f162f32 vconv_f162s16a "
      "vconv_f162s16c vconv_f162s16f vconv_f162s16r vconv_f162s16z vconv_f162s32a vconv_f162s32c "
      "vconv_f162s32f vconv_f162s32r vconv_f162s32z vconv_f162s4 vconv_f162s4a vconv_f162s4c "
      "vconv_f162s4f vconv_f162s4r vconv_f162s4z vconv_f162s8 vconv_f162s8a vconv_f162s8c "
      "vconv_f162s8f vconv_f162s8r vconv_f162s8z vconv_f162u8 vconv_f162u8a vconv_f162u8c "
      "vconv_f162u8f vconv_f162u8r vconv_f162u8z vconv_f322bf16a vconv_f322bf16c vconv_f322bf16f "
      "vconv_f322bf16r vconv_f322bf16z vconv_f322f16 vconv_f322f16a vconv_f322f16c "
      "vconv_f322f16f vconv_f322f16o vconv_f322f16r vconv_f322f16z vconv_f322f32a vconv_f322f32c "
      "vconv_f322f32f vconv_f322f32r vconv_f322f32z vconv_f322s16a vconv_f322s16c vconv_f322s16f "
      "vconv_f322s16r vconv_f322s16z vconv_f322s32a vconv_f322s32c vconv_f322s32f vconv_f322s32r "
      "vconv_f322s32z vconv_f322s64a vconv_f322s64c vconv_f322s64f vconv_f322s64r vconv_f322s64z "
      "vconv_s162f16 vconv_s162f16a vconv_s162f16c vconv_s162f16f vconv_s162f16r vconv_s162f16z "
      "vconv_s162f32 vconv_s322f32 vconv_s322f32a vconv_s322f32c vconv_s322f32f vconv_s322f32r "
      "vconv_s322f32z vconv_s322s16 vconv_s322s64 vconv_s42f16 vconv_s642f32a vconv_s642f32c "
      "vconv_s642f32f vconv_s642f32r vconv_s642f32z vconv_s642s32 vconv_s82f16 vconv_u82f16 "
      "vconv_vdeqs162b8h vconv_vdeqs162b8l ");
}

}  // namespace npusan::table
