// What a reader of dumps implements. Any of these calls but finish() may throw MalformedData.
#pragma once

#include <memory>

#include "host_analyzer/trace/walked.h"

namespace npusan {

// The launches of a process may be open together, and their chunks interleaved.
class LaunchReader {
 public:
  virtual ~LaunchReader() = default;

  // Whether it wants this chunk's instructions. Once it declines a core, it must go on declining it.
  virtual bool wants(const CoreRecords& /*chunk*/) { return true; }
  // In each core's program order.
  virtual void on(const WalkedInstruction& instruction) = 0;
  // `end` is null if the records stop before the launch does.
  virtual void finish(const LaunchEnd* /*end*/) {}
};

// Overrides `on` for the kinds of chunk that it wants, or `onAny` for them all. The process's Program has
// already taken in each chunk.
class ProcessReader {
 public:
  virtual ~ProcessReader() = default;

  virtual void onAny(const Message& message);
  // Follows the LaunchBegin's own call. Null if it does not want the launch's records.
  virtual std::unique_ptr<LaunchReader> open(const WalkedLaunch& /*launch*/, const LaunchBegin& /*begin*/) {
    return nullptr;
  }
  // When no more will come, after its launches have been finished.
  virtual void finish() {}

 private:
  virtual void on(const Allocate& /*chunk*/) {}
  virtual void on(const Free& /*chunk*/) {}
  virtual void on(const HostTransfer& /*chunk*/) {}
  virtual void on(const PoolChange& /*chunk*/) {}
  virtual void on(const PeerAccess& /*chunk*/) {}
  virtual void on(const SharedMemory& /*chunk*/) {}
  virtual void on(const HostCall& /*chunk*/) {}
  virtual void on(const TaskBegin& /*chunk*/) {}
  virtual void on(const OrderEdge& /*chunk*/) {}
  virtual void on(const RecordingWindow& /*chunk*/) {}
  virtual void on(const LaunchBegin& /*chunk*/) {}
  virtual void on(const Checksums& /*chunk*/) {}
  virtual void on(const DeviceFailure& /*chunk*/) {}
  virtual void on(const Communicator& /*chunk*/) {}
  virtual void on(const Collective& /*chunk*/) {}
  virtual void on(const TaskRecord& /*chunk*/) {}
  virtual void on(const CcuTask& /*chunk*/) {}
  virtual void on(const Mc2Communicator& /*chunk*/) {}
  virtual void on(const DestinationTouched& /*chunk*/) {}
  virtual void on(const Stuck& /*chunk*/) {}
  virtual void on(const RefusedCall& /*chunk*/) {}
  // No reader wants the rest on their own.
  void on(const auto& /*chunk*/) {}
};

}  // namespace npusan
