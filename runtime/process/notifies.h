// Notifies, which streams of any device or process can share. The nth record releases the nth wait.
#pragma once

#include <array>

#include "runtime/ipc/shared_file.h"
#include "runtime/streams/streams.h"

namespace npusan::model {

// Lies at the start of a shared file, where only the pages in use take memory.
struct NotifyTable {
  static constexpr u64 kSlots = u64{1} << 20U;

  struct Slot {
    std::atomic<u64> idPlusOne;
    std::atomic<u64> records;
    std::atomic<u64> waits;  // that have begun
    std::atomic<u64> finishedWaits;
    std::atomic<u64> lastUnrecorded;  // the last record that no dump holds
  };
  std::array<Slot, kSlots> slots;
};

class Notify {
 public:
  // Nothing if the table is full.
  static std::optional<Notify> in(std::shared_ptr<SharedFile> table, u64 id);
  // The table of this process's own notifies; null if it cannot be made.
  static std::shared_ptr<SharedFile> ownTable();

  u64 id() const { return id_; }
  const std::shared_ptr<SharedFile>& table() const { return table_; }

  // Records or waits, as the kind of `description` says, and sends that with the rest filled in.
  Task task(const TaskRecord& description) const;

 private:
  Notify(std::shared_ptr<SharedFile> table, u64 id, NotifyTable::Slot& slot)
      : table_(std::move(table)), id_(id), slot_(&slot) {}

  Task recordTask(const TaskRecord& description) const;
  Task waitTask(const TaskRecord& description) const;

  std::shared_ptr<SharedFile> table_;
  u64 id_;
  NotifyTable::Slot* slot_;
};

// A task of this kind with no rank, address, notify or type.
TaskRecord blankTask(TaskKind kind);
// Sends it as a step of the task that `origin` queued.
void postTask(TaskRecord task, const Origin& origin);

}  // namespace npusan::model
