// Flags, barriers, signals between cores and cache maintenance.
#include "plugin/decode/sync.h"
#include "plugin/table/table.h"

namespace npusan::table {

void addSyncRows(Rows& rows) {
  const auto add = [&rows](const char* name, Units units, std::vector<Form> forms, u8 op = 0) {
    rows.push_back(
        {.name = name, .units = units, .spaces = {Space::GM}, .forms = std::move(forms), .op = op});
  };
  add("set_flag", kEveryCore, {NPUSAN_FORM(flag<SetFlag>)});
  add("wait_flag", kEveryCore, {NPUSAN_FORM(flag<WaitFlag>)});
  add("pipe_barrier", kEveryCore, {NPUSAN_FORM(barrier)});
  add("hset_flag", k910B | k950, {NPUSAN_FORM(hardwareFlag)}, opOf(false));
  add("hwait_flag", k910B | k950, {NPUSAN_FORM(hardwareFlag)}, opOf(true));
  add("get_buf", k950, {NPUSAN_FORM(bufferLock)}, opOf(false));
  add("rls_buf", k950, {NPUSAN_FORM(bufferLock)}, opOf(true));

  add("ffts_cross_core_sync", k910B | k950, {NPUSAN_FORM(crossCoreSignal)});
  add("wait_flag_dev", k910B | k950, {NPUSAN_FORM(crossCoreWait)});
  add("wait_flag_dev", k950, {NPUSAN_FORM(crossCoreWaitOnPipe)});
  add("set_intra_block", k950, {NPUSAN_FORM(intraBlockSignal)});
  add("wait_intra_block", k950, {NPUSAN_FORM(intraBlockWait)});
  add("__sync_all_stub", kEveryCore, {NPUSAN_FORM(softSyncAll)});
  add("__ib_set_stub", kEveryCore, {NPUSAN_FORM(softSyncSlot)}, opOf(SoftSyncKind::IbSet));
  add("__ib_wait_stub", kEveryCore, {NPUSAN_FORM(softSyncSlot)}, opOf(SoftSyncKind::IbWait));

  add("dsb", k910B | k950, {NPUSAN_FORM(dataBarrier)});
  add("dcci", kEveryCore, {NPUSAN_FORM(cacheFlush), NPUSAN_FORM(cacheFlushOf)});
  rows.push_back(
      {.name = "dcci", .units = k910B | k950, .forms = {NPUSAN_FORM(cacheFlush), NPUSAN_FORM(cacheFlushOf)}});
}

}  // namespace npusan::table
