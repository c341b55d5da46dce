// Flags, barriers, signals between cores and cache maintenance.
#include "plugin/decode/sync.h"
#include "plugin/table/table.h"

namespace npusan::table {

void addSyncRows(Rows& rows) {
  using enum Evidence;
  constexpr Units kSince220 = kScalar220 | kScalar310;
  const auto add = [&rows](const char* name, Units units, Evidence evidence, std::vector<Form> forms,
                           u8 op = 0) {
    rows.push_back({.name = name,
                    .units = units,
                    .evidence = evidence,
                    .spaces = {Space::GM},
                    .forms = std::move(forms),
                    .op = op});
  };
  add("set_flag", kEveryCore, Corroborated, {NPUSAN_FORM(flag<SetFlag>)});
  add("wait_flag", kEveryCore, Corroborated, {NPUSAN_FORM(flag<WaitFlag>)});
  add("pipe_barrier", kEveryCore, Corroborated, {NPUSAN_FORM(barrier)});
  add("hset_flag", kSince220, OneSource, {NPUSAN_FORM(hardwareFlag)}, opOf(false));
  add("hwait_flag", kSince220, OneSource, {NPUSAN_FORM(hardwareFlag)}, opOf(true));
  add("get_buf", kScalar310, Corroborated, {NPUSAN_FORM(bufferLock)}, opOf(false));
  add("rls_buf", kScalar310, Corroborated, {NPUSAN_FORM(bufferLock)}, opOf(true));

  add("ffts_cross_core_sync", kSince220, Corroborated, {NPUSAN_FORM(crossCoreSignal)});
  add("wait_flag_dev", kSince220, Corroborated, {NPUSAN_FORM(crossCoreWait)});
  add("wait_flag_dev", kScalar310, Corroborated, {NPUSAN_FORM(crossCoreWaitOnPipe)});
  add("set_intra_block", kScalar310, Corroborated, {NPUSAN_FORM(intraBlockSignal)});
  add("wait_intra_block", kScalar310, Corroborated, {NPUSAN_FORM(intraBlockWait)});
  add("__sync_all_stub", kEveryCore, Corroborated, {NPUSAN_FORM(softSyncAll)});
  add("__ib_set_stub", kEveryCore, Corroborated, {NPUSAN_FORM(softSyncSlot)}, opOf(SoftSyncKind::IbSet));
  add("__ib_wait_stub", kEveryCore, Corroborated, {NPUSAN_FORM(softSyncSlot)}, opOf(SoftSyncKind::IbWait));

  add("dsb", kSince220, OneSource, {NPUSAN_FORM(dataBarrier)});
  add("dci", kScalar310, OneSource, {NPUSAN_FORM(cacheDiscard)});
  rows.push_back({.name = "nd_dma_dci",
                  .units = kMoves310,
                  .evidence = OneSource,
                  .pipe = Pipe::MTE2,
                  .forms = {NPUSAN_FORM(ndDmaCacheFlush)}});
  add("dcci", kEveryCore, OneSource, {NPUSAN_FORM(cacheFlush), NPUSAN_FORM(cacheFlushOf)});
  rows.push_back({.name = "dcci",
                  .units = kSince220,
                  .evidence = OneSource,
                  .forms = {NPUSAN_FORM(cacheFlush), NPUSAN_FORM(cacheFlushOf)}});
}

}  // namespace npusan::table
