// The scalar unit: loads and stores, control registers, and the hooks that the compiler adds itself.
#include "plugin/decode/annotation.h"
#include "plugin/decode/scalar.h"
#include "plugin/decode/tensors.h"
#include "plugin/table/table.h"

namespace npusan::table {
namespace {

using enum Evidence;
using enum Type;

void addCompilerHooks(Rows& rows) {
  const auto hook = [&rows](const char* name, const Form& form, u8 op = 0) {
    rows.push_back({.name = name,
                    .units = kEveryCore,
                    .evidence = Own,
                    .forms = {form},
                    .op = op,
                    .entry = Entry::CompilerHook});
  };
  hook("load", NPUSAN_FORM(scalarAccess), opOf(ScalarOp::Load));
  hook("store", NPUSAN_FORM(scalarAccess), opOf(ScalarOp::Store));
  hook("load_bytes", NPUSAN_FORM(scalarAccess), opOf(ScalarOp::LoadBytes));
  hook("store_bytes", NPUSAN_FORM(scalarAccess), opOf(ScalarOp::StoreBytes));
  hook("atomic", NPUSAN_FORM(scalarAccess), opOf(ScalarOp::Atomic));
  hook("unset_value", NPUSAN_FORM(unsetValue));
  hook("stack_depth", NPUSAN_FORM(stackDepth));
  hook("call", NPUSAN_FORM(callFrame));
  hook("local_tensor", NPUSAN_FORM(localTensor));
  hook("global_tensor", NPUSAN_FORM(globalTensor));
  hook("local_origin", NPUSAN_FORM(localOrigin));
  hook("global_origin", NPUSAN_FORM(globalOrigin));
  hook("queue", NPUSAN_FORM(queueEvent));
  hook("tile", NPUSAN_FORM(tileOperand));
  hook("tile_origin", NPUSAN_FORM(tileOrigin));
  hook("array", NPUSAN_FORM(arrayOperand));
  hook("scratch", NPUSAN_FORM(scratchOperand));
  hook("buffer", NPUSAN_FORM(bufferCarved));
  hook("rule", NPUSAN_FORM(ruleInDoubt));
  hook("narrowing", NPUSAN_FORM(narrowing));
}

void addControlSetters(Rows& rows) {
  const auto setter = [&rows](const std::string& name, Evidence evidence, const Form& form, auto op) {
    rows.push_back(
        {.name = name, .units = kEveryCore, .evidence = evidence, .forms = {form}, .op = opOf(op)});
  };
  setter("set_vector_mask", Corroborated, NPUSAN_FORM(setVectorMask), Register::MaskLow);
  setter("set_mask_norm", Corroborated, NPUSAN_FORM(setMaskMode), false);
  setter("set_mask_count", Corroborated, NPUSAN_FORM(setMaskMode), true);
  setter("set_atomic_none", Corroborated, NPUSAN_FORM(setAtomicType), AtomicType::None);
  setter("set_atomic_f32", Corroborated, NPUSAN_FORM(setAtomicType), AtomicType::F32);
  setter("set_atomic_f16", Corroborated, NPUSAN_FORM(setAtomicType), AtomicType::F16);
  setter("set_atomic_bf16", Corroborated, NPUSAN_FORM(setAtomicType), AtomicType::BF16);
  setter("set_atomic_s32", Corroborated, NPUSAN_FORM(setAtomicType), AtomicType::S32);
  setter("set_atomic_s16", Corroborated, NPUSAN_FORM(setAtomicType), AtomicType::S16);
  setter("set_atomic_s8", Corroborated, NPUSAN_FORM(setAtomicType), AtomicType::S8);
  setter("set_atomic_add", Corroborated, NPUSAN_FORM(setAtomicOp), AtomicOp::Add);
  setter("set_atomic_max", Corroborated, NPUSAN_FORM(setAtomicOp), AtomicOp::Max);
  setter("set_atomic_min", Corroborated, NPUSAN_FORM(setAtomicOp), AtomicOp::Min);
  rows.push_back({.name = "set_st_atomic_cfg",
                  .units = kEveryCore,
                  .evidence = OneSource,
                  .forms = {NPUSAN_FORM(setStoreAtomic), NPUSAN_FORM(setRegister)},
                  .op = opOf(Register::StoreAtomic)});
  setter("set_ctrl", Corroborated, NPUSAN_FORM(setRegister), Register::Ctrl);
  setter("set_ffts_base_addr", Corroborated, NPUSAN_FORM(setRegister), Register::FftsBase);
  setter("set_pcie_rd_ctrl", Inferred, NPUSAN_FORM(setRegister), Register::Inert);
  for (const char* watchpoint : {"0", "1", "2", "3"}) {
    setter(std::string("set_data_exp_") + watchpoint, Inferred, NPUSAN_FORM(setRegister), Register::Inert);
  }
}

void addGetters(Rows& rows) {
  const auto getter = [&rows](const char* name, Evidence evidence, Register source) {
    rows.push_back({.name = name,
                    .units = kEveryCore,
                    .evidence = evidence,
                    .forms = {NPUSAN_FORM(readRegister)},
                    .op = opOf(source),
                    .returns = "int64_t",
                    .entry = Entry::Unrecorded});
  };
  getter("get_block_idx", OneSource, Register::BlockIndex);
  getter("get_block_num", OneSource, Register::BlockCount);
  getter("get_subblockid", OneSource, Register::SubBlockIndex);
  getter("get_subblockdim", OneSource, Register::SubBlockCount);
  getter("get_coreid", OneSource, Register::CoreId);
  getter("get_arch_ver", OneSource, Register::ArchVersion);
  getter("get_sys_cnt", OneSource, Register::Cycle);
  getter("get_ctrl", OneSource, Register::Ctrl);
  getter("get_fpc", OneSource, Register::Fpc);
  getter("get_ffts_base_addr", OneSource, Register::FftsBase);
  getter("get_st_atomic_cfg", OneSource, Register::StoreAtomic);
  for (const char* name :
       {"get_pc", "get_icache_prl_st", "get_status", "get_overflow_status", "get_smmu_tag_ver",
        "get_stack_phy_base", "get_sys_va_base", "get_data_main_base", "__get_entry_sys_cnt"}) {
    getter(name, Inferred, Register::Inert);
  }
  // No public source says what these registers hold.
  addUnmodelled(
      rows, kEveryCore, Pipe::S,
      "get_para_base get_l2_in_main get_l2_vaddr_base get_thread_dim get_thread_id get_lpcnt set_lpcnt "
      "get_condition_flag set_condition_flag fake_overflow_status_1");
}

}  // namespace

void addScalarRows(Rows& rows) {
  addCompilerHooks(rows);
  addControlSetters(rows);
  addGetters(rows);
  const std::vector<Types> integers = eachOf({U8, U16, U32, U64, S8, S16, S32, S64});
  const Spaces gm = {Space::GM, Space::GM};
  rows.push_back({.name = "ld_dev",
                  .units = kScalar220 | kScalar310,
                  .evidence = Corroborated,
                  .spaces = gm,
                  .types = integers,
                  .forms = {NPUSAN_FORM(loadDevice)},
                  .returns = "$1"});
  rows.push_back({.name = "st_dev",
                  .units = kScalar220 | kScalar310,
                  .evidence = Corroborated,
                  .spaces = gm,
                  .types = integers,
                  .forms = {NPUSAN_FORM(storeDevice)}});
  rows.push_back({.name = "trap", .units = kEveryCore, .evidence = OneSource, .forms = {NPUSAN_FORM(trap)}});
  rows.push_back({.name = "__mstx_dfx_report_stub",
                  .units = kEveryCore,
                  .evidence = Corroborated,
                  .forms = {NPUSAN_FORM(annotation)}});
}

}  // namespace npusan::table
