#include "runtime/recording/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "plugin/table/table.h"
#include "recorder/base/names.h"
#include "recorder/dump/checker_link.h"
#include "runtime/recording/settings.h"

namespace npusan::model {
namespace {

// Running on unchecked would look like a clean run.
[[noreturn]] void failWithoutChecker() {
  std::fprintf(stderr, "npusan: lost the connection to the checker: %s\n", std::strerror(errno));
  _exit(3);
}

ProcessBegin describeProcess(Level level) {
  ProcessBegin begin{program_invocation_name, {}, level, !setting(environment::kChecksums).empty()};
  for (const table::Row& row : table::rows())
    begin.instructions.push_back({row.name, row.pipe, row.units, row.executed});
  return begin;
}

}  // namespace

Channel::Channel() : connected_(findChecker()) {
  for (const Level level : {Level::api, Level::op, Level::task}) {
    if (setting(environment::kLevel) == nameOf(level)) level_ = level;
  }
}

u32 Channel::addSites(std::string_view table, u32 sites) {
  modules_.push_back({nextSite_, table});
  return std::exchange(nextSite_, nextSite_ + sites);
}

void Channel::openInThisProcess() {
  if (socket_ < 0) {
    socket_ = connectToChecker();
    if (socket_ < 0) failWithoutChecker();
    process_ = getpid();
    appendChunk(pending_, process_, describeProcess(level_));
    flush();  // from now on its end is missed
  }
  for (; modulesSent_ < modules_.size(); ++modulesSent_)
    appendChunk(pending_, process_, modules_[modulesSent_]);
}

void Channel::flush() {
  for (std::string_view rest = pending_; !rest.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) failWithoutChecker();
    rest.remove_prefix(sent);
  }
  pending_.clear();
}

void Channel::close() {
  if (socket_ >= 0) send(ProcessEnd{});
}

void Channel::forgetParent() {
  if (socket_ >= 0) ::close(std::exchange(socket_, -1));
  pending_.clear();
  modulesSent_ = 0;
}

}  // namespace npusan::model
