#include "host_analyzer/checkers/tasks/signal_bits.h"

namespace npusan {

bool SignalBits::follows(const fault::SignalTask& task, TaskId wait) const {
  return order_->knownTo(*order_->start(task.stream, task.call, task.stack)).knows(wait);
}

void SignalBits::reportEarlyReset(const fault::SignalTask& reset, const fault::SignalTask& wait) const {
  verdict_->add({Kind::FlagMisuse, reset.stack, wait.stack},
                [&] { return describe(fault::EarlyReset{reset, wait}); });
}

void SignalBits::check(const SignalUse& use, StackId stack) {
  if (!races_->knowsOrder()) return;
  if (use.op == SignalOp::NotifyOverrun) return static_cast<void>(overrunning_.insert(use.stream));
  const fault::SignalTask task{std::string(use.call), use.stream, stack};
  EventUses& event = events_[use.object];
  if (use.op == SignalOp::EventReset) {
    for (const auto& [stream, wait] : event.waits) {
      if (!follows(task, wait.id)) reportEarlyReset(task, wait.task);
    }
    event.reset = task;
    return;
  }
  if (event.reset) reportEarlyReset(*event.reset, task);
  event.waits[use.stream] = {task, order_->start(use.stream, use.call, stack)->id};
  if (use.op == SignalOp::StaleEventWait) order_->noteStaleWait(use.stream);
}

// Hosts can order two processes by means that no record shows, so between processes only what did happen
// counts. The notifies of collectives and of reported tasks may count their records.
void SignalBits::check(const TaskRecord& task, StackId stack) {
  const bool overruns = task.signals() && overrunning_.erase(task.stream) > 0;
  if (!task.call.starts_with("aclrt") || !races_->knowsOrder()) return;
  NotifyUses& notify = notifies_[{task.notify.scope, task.notify.id}];
  if (task.waits()) {
    notify.wait = order_->start(task.stream, task.call, stack)->id;
    return;
  }
  const fault::SignalTask record{std::string(task.call), task.stream, stack};
  if (overruns || (notify.wait && !follows(record, *notify.wait))) {
    verdict_->add({Kind::FlagMisuse, stack}, [&] {
      return describe(
          fault::NotifyRecordedTwice{task.notify.id, record, notify.record ? &*notify.record : nullptr});
    });
  }
  notify = {record};
}

}  // namespace npusan
