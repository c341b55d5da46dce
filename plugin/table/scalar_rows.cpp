// The scalar unit: loads and stores, control registers, and the hooks that the compiler adds itself.
#include "plugin/decode/annotation.h"
#include "plugin/decode/scalar.h"
#include "plugin/decode/tensors.h"
#include "plugin/table/table.h"

namespace npusan::table {
namespace {

using enum Type;

void addCompilerHooks(Rows& rows) {
  const auto hook = [&rows](const char* name, const Form& form, u8 op = 0) {
    rows.push_back({.name = name, .forms = {form}, .op = op, .entry = Entry::CompilerHook});
  };
  hook("load", NPUSAN_FORM(scalarAccess), opOf(ScalarOp::Load));
  hook("store", NPUSAN_FORM(scalarAccess), opOf(ScalarOp::Store));
  hook("load_bytes", NPUSAN_FORM(scalarAccess), opOf(ScalarOp::LoadBytes));
  hook("store_bytes", NPUSAN_FORM(scalarAccess), opOf(ScalarOp::StoreBytes));
  hook("atomic", NPUSAN_FORM(scalarAccess), opOf(ScalarOp::Atomic));
  hook("stack_variable", NPUSAN_FORM(stackVariable));
  hook("call", NPUSAN_FORM(callFrame));
  hook("local_tensor", NPUSAN_FORM(localTensor));
  hook("global_tensor", NPUSAN_FORM(globalTensor));
  hook("local_origin", NPUSAN_FORM(localOrigin));
  hook("global_origin", NPUSAN_FORM(globalOrigin));
  hook("queue", NPUSAN_FORM(queueEvent));
}

void addControlSetters(Rows& rows) {
  const auto setter = [&rows](const std::string& name, const Form& form, auto op) {
    rows.push_back({.name = name, .forms = {form}, .op = opOf(op)});
  };
  setter("set_vector_mask", NPUSAN_FORM(setVectorMask), Register::MaskLow);
  setter("set_mask_norm", NPUSAN_FORM(setMaskMode), false);
  setter("set_mask_count", NPUSAN_FORM(setMaskMode), true);
  setter("set_atomic_none", NPUSAN_FORM(setAtomicType), AtomicType::None);
  setter("set_atomic_f32", NPUSAN_FORM(setAtomicType), AtomicType::F32);
  setter("set_atomic_f16", NPUSAN_FORM(setAtomicType), AtomicType::F16);
  setter("set_atomic_bf16", NPUSAN_FORM(setAtomicType), AtomicType::BF16);
  setter("set_atomic_s32", NPUSAN_FORM(setAtomicType), AtomicType::S32);
  setter("set_atomic_s16", NPUSAN_FORM(setAtomicType), AtomicType::S16);
  setter("set_atomic_s8", NPUSAN_FORM(setAtomicType), AtomicType::S8);
  setter("set_atomic_add", NPUSAN_FORM(setAtomicOp), AtomicOp::Add);
  setter("set_atomic_max", NPUSAN_FORM(setAtomicOp), AtomicOp::Max);
  setter("set_atomic_min", NPUSAN_FORM(setAtomicOp), AtomicOp::Min);
  rows.push_back({.name = "set_st_atomic_cfg",
                  .forms = {NPUSAN_FORM(setStoreAtomic), NPUSAN_FORM(setRegister)},
                  .op = opOf(Register::StoreAtomic)});
  setter("set_ctrl", NPUSAN_FORM(setRegister), Register::Ctrl);
  setter("set_ffts_base_addr", NPUSAN_FORM(setRegister), Register::FftsBase);
  for (const char* watchpoint : {"0", "1", "2", "3"}) {
    setter(std::string("set_data_exp_") + watchpoint, NPUSAN_FORM(setRegister), Register::Inert);
  }
}

void addGetters(Rows& rows) {
  const auto getter = [&rows](const char* name, Register source) {
    rows.push_back({.name = name,
                    .forms = {NPUSAN_FORM(readRegister)},
                    .op = opOf(source),
                    .returns = "int64_t",
                    .entry = Entry::Unrecorded});
  };
  getter("get_block_idx", Register::BlockIndex);
  getter("get_block_num", Register::BlockCount);
  getter("get_subblockid", Register::SubBlockIndex);
  getter("get_subblockdim", Register::SubBlockCount);
  getter("get_coreid", Register::CoreId);
  getter("get_arch_ver", Register::ArchVersion);
  getter("get_sys_cnt", Register::Cycle);
  getter("get_ctrl", Register::Ctrl);
  getter("get_fpc", Register::Fpc);
  getter("get_ffts_base_addr", Register::FftsBase);
  getter("get_st_atomic_cfg", Register::StoreAtomic);
  for (const char* name : {"get_pc", "get_icache_prl_st", "get_status", "get_overflow_status",
                           "get_smmu_tag_ver", "get_stack_phy_base", "get_sys_va_base"}) {
    getter(name, Register::Inert);
  }
}

}  // namespace

void addScalarRows(Rows& rows) {
  addCompilerHooks(rows);
  addControlSetters(rows);
  addGetters(rows);
  const std::vector<Types> integers = eachOf({U8, U16, U32, U64, S8, S16, S32, S64});
  const Spaces gm = {Space::GM, Space::GM};
  rows.push_back({.name = "ld_dev",
                  .units = k910B | k950,
                  .spaces = gm,
                  .types = integers,
                  .forms = {NPUSAN_FORM(loadDevice)},
                  .returns = "$1"});
  rows.push_back({.name = "st_dev",
                  .units = k910B | k950,
                  .spaces = gm,
                  .types = integers,
                  .forms = {NPUSAN_FORM(storeDevice)}});
  rows.push_back({.name = "trap", .forms = {NPUSAN_FORM(trap)}});
  rows.push_back({.name = "__mstx_dfx_report_stub", .forms = {NPUSAN_FORM(annotation)}});
}

}  // namespace npusan::table
