#include "host_analyzer/replay/test_tracker.h"

namespace npusan {

TestId TestTracker::follow(const Message& message) {
  return std::visit([this](const auto& payload) { return testOf(payload); }, message);
}

TestId TestTracker::ofLaunch(LaunchNumber launch) const {
  const auto open = launches_.find(launch);
  return open != launches_.end() ? open->second : host_;
}

TestId TestTracker::ofStream(u32 stream) const {
  const auto known = streams_.find(stream);
  return known != streams_.end() ? known->second.running : host_;
}

TestId TestTracker::testOf(const HostCall& call) {
  if (call.stream != 0) streams_[call.stream].queued.push_back(host_);
  return host_;
}

TestId TestTracker::testOf(const TaskBegin& begin) {
  StreamTests& stream = streams_[begin.stream];
  if (!begin.callRecorded || stream.queued.empty()) return stream.running = host_;
  stream.running = stream.queued.front();
  stream.queued.pop_front();
  return stream.running;
}

TestId TestTracker::testOf(const RecordingWindow& window) {
  if (!window.open) streams_.clear();
  return host_;
}

TestId TestTracker::testOf(const LaunchEnd& end) {
  const TestId test = ofLaunch(end.launch);
  launches_.erase(end.launch);
  return test;
}

}  // namespace npusan
