// Host calls that are refused, or that lose a signal between streams.
#pragma once

#include "host_analyzer/findings/finding.h"
#include "recorder/dump/task_messages.h"

namespace npusan::fault {

struct Refusal {
  static constexpr Kind kKind = Kind::ApiMisuse;
  const RefusedCall& record;
  StackId stack;
};
Finding describe(const Refusal& fault);

struct SignalTask {
  std::string call;
  u32 stream;
  StackId stack;
};

struct EarlyReset {
  static constexpr Kind kKind = Kind::FlagMisuse;
  const SignalTask& reset;
  const SignalTask& wait;
};
Finding describe(const EarlyReset& fault);

struct NotifyRecordedTwice {
  static constexpr Kind kKind = Kind::FlagMisuse;
  u64 notify;
  const SignalTask& record;
  const SignalTask* earlier;  // null if another process made it
};
Finding describe(const NotifyRecordedTwice& fault);

}  // namespace npusan::fault
