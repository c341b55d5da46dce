// Which test each chunk of a process belongs to. A task belongs to the test that queued it, whenever it runs.
#pragma once

#include <deque>

#include "host_analyzer/findings/tests.h"
#include "recorder/dump/messages.h"

namespace npusan {

class TestTracker {
 public:
  explicit TestTracker(TestNames& names) : names_(&names) {}

  // Takes the process's chunks in order.
  TestId follow(const Message& message);
  TestId ofLaunch(LaunchNumber launch) const;

 private:
  struct StreamTests {
    std::deque<TestId> queued;
    TestId running = kNoTest;
  };

  TestId testOf(const CurrentTest& test) { return host_ = names_->intern(test.test, test.commandLine); }
  TestId testOf(const HostCall& call);
  TestId testOf(const TaskBegin& begin);
  TestId testOf(const RecordingWindow& window);
  TestId testOf(const LaunchBegin& begin) { return launches_[begin.launch] = ofStream(begin.stream); }
  // NOLINTNEXTLINE(readability-make-member-function-const): the template below would then be preferred
  TestId testOf(const CoreRecords& records) { return ofLaunch(records.launch); }
  TestId testOf(const LaunchEnd& end);
  template <class Payload>
  TestId testOf(const Payload& payload) {
    if constexpr (requires { payload.stream; }) return ofStream(payload.stream);
    return host_;
  }
  TestId ofStream(u32 stream) const;

  TestNames* names_;
  TestId host_ = kNoTest;
  std::map<u32, StreamTests> streams_;
  std::map<LaunchNumber, TestId> launches_;  // that are open
};

}  // namespace npusan
