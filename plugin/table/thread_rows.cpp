// SIMT code. Only the model sees the lanes of a warp together, so it writes their records.
#include "plugin/decode/threads.h"
#include "plugin/table/table.h"

namespace npusan::table {

void addThreadRows(Rows& rows) {
  const auto add = [&rows](const char* name, const Form& form) {
    rows.push_back({.name = name,
                    .units = kVector310,
                    .evidence = Evidence::Own,
                    .pipe = Pipe::V,
                    .forms = {form},
                    .entry = Entry::Model});
  };
  add("asc_vf_call", NPUSAN_FORM(writtenByModel<ThreadsBegin>));
  add("thread_load", NPUSAN_FORM(writtenByModel<WarpAccess>));
  add("thread_store", NPUSAN_FORM(writtenByModel<WarpAccess>));
  add("thread_atomic", NPUSAN_FORM(writtenByModel<WarpAccess>));
  add("thread_dcci", NPUSAN_FORM(writtenByModel<ThreadFlush>));
  add("thread_trap", NPUSAN_FORM(writtenByModel<ThreadTrap>));
  add("asc_syncthreads", NPUSAN_FORM(writtenByModel<ThreadBarrier>));
  add("asc_threadfence", NPUSAN_FORM(writtenByModel<ThreadFence>));
  for (const ScalarOp op : {ScalarOp::Load, ScalarOp::Store}) {
    rows.push_back({.name = op == ScalarOp::Load ? "volatile_load" : "volatile_store",
                    .units = kEveryCore,
                    .evidence = Evidence::Own,
                    .forms = {NPUSAN_FORM(scalarFlag)},
                    .op = opOf(op),
                    .entry = Entry::CompilerHook});
  }
}

}  // namespace npusan::table
