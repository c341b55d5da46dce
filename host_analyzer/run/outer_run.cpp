#include "host_analyzer/run/outer_run.h"

#include <sys/socket.h>

#include "recorder/dump/checker_link.h"

namespace npusan {

OuterRun::OuterRun(const std::string& program, bool ignored)
    : prefix_("in the inner run of " + program + ": "),
      socket_(!ignored && findChecker() ? connectToChecker() : -1) {
  sendGap(0, "npusan did not get to its end");
}

// A stop concerns this run's processes only, and the outer run's others go on.
void OuterRun::forward(const Chunk& chunk) {
  if (!exists() || chunk.tag == RunEnd::kTag) return;
  if (chunk.tag == RunGap::kTag && chunk.process == 0) {
    const RunGap gap = std::get<RunGap>(*decodeMessage(chunk));
    sendGap(0, gap.cause);
    if (gap.stop == RunStop::none) return;
    stop_ = gap.stop;
    stopCause_ = gap.cause;
    for (const u32 process : running_) sendGap(process, stopCause_, stop_);
    return;
  }
  sendBytes(chunk.bytes);
  if (chunk.tag == ProcessEnd::kTag) running_.erase(chunk.process);
  if (chunk.tag != ProcessBegin::kTag) return;
  running_.insert(chunk.process);
  if (stop_ != RunStop::none) sendGap(chunk.process, stopCause_, stop_);
}

void OuterRun::finish(const std::vector<std::string>& gaps) {
  for (const std::string& gap : gaps) sendGap(0, gap);
  std::string bytes;
  appendChunk(bytes, 0, RunEnd{});
  sendBytes(bytes);
  socket_ = FileDescriptor();
}

void OuterRun::sendGap(u32 process, std::string_view cause, RunStop stop) {
  std::string bytes;
  appendChunk(bytes, process, RunGap{prefix_ + std::string(cause), stop});
  sendBytes(bytes);
}

void OuterRun::sendBytes(std::string_view bytes) {
  while (!bytes.empty() && exists()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) socket_ = FileDescriptor();
    bytes.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

}  // namespace npusan
