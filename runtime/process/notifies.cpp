#include "runtime/process/notifies.h"

#include <unistd.h>

#include "runtime/process/process.h"

namespace npusan::model {

TaskRecord blankTask(TaskKind kind) {
  return {.kind = kind,
          .groupName = nameId(""),
          .rank = kNoRank,
          .remoteRank = kNoRank,
          .type = DataType::None,
          .reduce = Reduction::None,
          .transport = Transport::LOCAL,
          .link = Link::ON_CHIP};
}

void postTask(TaskRecord task, const Origin& origin) {
  task.call = origin.call;
  task.stream = origin.stream->id;
  task.stack = origin.stack;
  const Process::Locked process = Process::lock();
  process->recording().post(Level::task, task);
  if (!process->recording().wants(Level::task)) process->recording().noteUnrecordedWrite(task.dst, task.size);
}

std::optional<Notify> Notify::in(std::shared_ptr<SharedFile> table, u64 id) {
  for (u64 probe = 0; table && id + 1 != 0 && probe < NotifyTable::kSlots; ++probe) {
    NotifyTable::Slot& slot =
        table->as<NotifyTable>().slots[(id + (id >> 32U) * 31 + probe) % NotifyTable::kSlots];
    u64 present = 0;
    if (slot.idPlusOne.compare_exchange_strong(present, id + 1) || present == id + 1)
      return Notify(std::move(table), id, slot);
  }
  return std::nullopt;
}

std::shared_ptr<SharedFile> Notify::ownTable() {
  static auto& tables = *new std::map<pid_t, std::shared_ptr<SharedFile>>;  // a forked child has its own
  std::shared_ptr<SharedFile>& table = tables[getpid()];
  if (!table) table = SharedFile::create(sizeof(NotifyTable));
  return table;
}

Task Notify::task(const TaskRecord& description) const {
  return description.waits() ? waitTask(description) : recordTask(description);
}

Task Notify::recordTask(const TaskRecord& description) const {
  return taskThat([self = *this, record = description](const Origin& origin) mutable {
    if (!Process::lock()->recording().wants(Level::task))
      self.slot_->lastUnrecorded = self.slot_->records + 1;
    if (self.slot_->records > self.slot_->finishedWaits) {
      Process::lock()->recording().post(Level::task, SignalUse{origin.call, SignalOp::NotifyOverrun,
                                                               origin.stream->id, self.id_, origin.stack});
    }
    record.notify = {self.table_->identity(), self.id_, ++self.slot_->records};
    postTask(record, origin);
  });
}

Task Notify::waitTask(const TaskRecord& description) const {
  struct Progress {
    u64 turn = 0;
    bool abandoned = false;
  };
  const auto progress = std::make_shared<Progress>();
  Task task{[self = *this, wait = description, progress](const Origin& origin) mutable {
    if (progress->turn == 0) progress->turn = ++self.slot_->waits;
    if (progress->abandoned || self.slot_->records < progress->turn) return progress->abandoned;
    wait.notify = {self.table_->identity(), self.id_,
                   progress->turn > self.slot_->lastUnrecorded ? progress->turn : 0};
    postTask(wait, origin);
    ++self.slot_->finishedWaits;
    return true;
  }};
  task.giveUp = [self = *this, progress](const Origin& origin, StuckCause cause) {
    if (!std::exchange(progress->abandoned, true)) ++self.slot_->finishedWaits;
    Process::lock()->reportStuck(
        origin, {.cause = cause, .notify = {self.table_->identity(), self.id_, progress->turn}});
  };
  return task;
}

}  // namespace npusan::model
