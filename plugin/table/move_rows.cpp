// Data movement and the cube.
#include "plugin/decode/moves.h"
#include "plugin/decode/scalar.h"
#include "plugin/table/table.h"

namespace npusan::table {

void addMoveRows(Rows& rows) {
  using enum Space;
  const auto burst = [&rows](const char* name, Units units, Pipe pipe, Space dst, Space src) {
    rows.push_back({.name = name,
                    .units = units,
                    .pipe = pipe,
                    .spaces = {dst, src},
                    .forms = {NPUSAN_FORM(burst), NPUSAN_FORM(burstPacked)}});
  };
  burst("copy_gm_to_ubuf", k310P | k910BVector, Pipe::MTE2, UB, GM);
  burst("copy_ubuf_to_gm", k310P | k910BVector, Pipe::MTE3, GM, UB);
  burst("copy_ubuf_to_ubuf", k310P | k910BVector, Pipe::V, UB, UB);

  addUnmodelled(
      rows, k910B, Pipe::MTE2,
      "copy_gm_to_ubuf_align_b8 copy_gm_to_ubuf_align_b16 copy_gm_to_ubuf_align_b32 "
      "copy_ubuf_to_gm_align_b8 copy_ubuf_to_gm_align_b16 copy_ubuf_to_gm_align_b32 copy_gm_to_cbuf "
      "copy_gm_to_cbuf_multi_nd2nz_b8 copy_gm_to_cbuf_multi_nd2nz_b16 copy_gm_to_cbuf_multi_nd2nz_b32s "
      "copy_cbuf_to_gm copy_cbuf_to_bt copy_cbuf_to_fbuf copy_matrix_cc_to_gm copy_matrix_cc_to_cbuf "
      "copy_matrix_cbuf_to_cc mad mad_s4 mad_sp load_gm_to_ca load_gm_to_cb load_gm_to_cbuf "
      "load_cbuf_to_ca load_cbuf_to_ca_s4 load_cbuf_to_ca_transpose load_cbuf_to_cb load_cbuf_to_cb_s4 "
      "load_cbuf_to_cb_sp load_cbuf_to_cb_transpose load_cbuf_to_cb_transpose_s4 img2colv2_cbuf_to_ca "
      "img2colv2_cbuf_to_ca_s4 img2colv2_cbuf_to_cb load_image_to_cbuf create_ca_matrix create_cb_matrix "
      "create_cbuf_matrix create_ca_matrix_bf16 create_cb_matrix_bf16 create_cbuf_matrix_bf16 "
      "copy_matrix_cc_to_cbuf_b4 create_ca_matrix_h create_cb_matrix_h create_cbuf_matrix_h "
      "create_ca_matrix_ui create_cb_matrix_ui create_cbuf_matrix_ui load_gm_to_ca_s4 load_gm_to_cb_s4 "
      "dc_preload");

  const auto setter = [&rows](const std::string& name, Register target) {
    rows.push_back({.name = name, .forms = {NPUSAN_FORM(setRegister)}, .op = opOf(target)});
  };
  setter("set_nd_para", Register::NdPara);
  setter("set_fpc", Register::Fpc);
  setter("set_quant_pre", Register::QuantPre);
  setter("set_fmatrix", Register::Fmatrix);
  setter("set_fmatrix_b", Register::FmatrixB);
  setter("set_l3d_rpt", Register::L3dRpt);
  setter("set_l1_3d_size", Register::L1Boundary);
  setter("set_padding", Register::Padding);
  setter("set_mov_pad_val", Register::MovPadValue);
  for (const int number : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 18, 19, 20, 21}) {
    setter("set_aipp_spr_" + std::to_string(number), Register::Inert);
  }
  rows.push_back({.name = "set_lrelu_alpha",
                  .types = eachOf({Type::F16, Type::F32}),
                  .forms = {NPUSAN_FORM(setRegisterToValue)},
                  .op = opOf(Register::LreluAlpha)});
}

}  // namespace npusan::table
