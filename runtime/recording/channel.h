// The program's connection to `npusan run`. Without a checker, messages go nowhere.
#pragma once

#include <string>
#include <vector>

#include "recorder/dump/chunk.h"
#include "recorder/dump/messages.h"

namespace npusan::model {

class Channel {
 public:
  Channel();

  bool connected() const { return connected_; }

  Level level() const { return level_; }

  // Returns the id of the module's first site.
  u32 addSites(std::string_view table, u32 sites);

  // Buffers a message.
  template <class Payload>
  void post(const Payload& payload) {
    if (!connected()) return;
    openInThisProcess();
    appendChunk(pending_, process_, payload);
    if (pending_.size() >= kFlushBytes) flush();
  }

  template <class Payload>
  void send(const Payload& payload) {
    post(payload);
    flush();
  }

  void flush();

  // Says that the process is ending in good order.
  void close();

  // A forked child is a process of its own, and must not write into its parent's stream.
  void forgetParent();

 private:
  static constexpr size_t kFlushBytes = size_t{128} << 10U;

  void openInThisProcess();

  bool connected_;
  Level level_ = Level::instruction;
  int socket_ = -1;
  u32 process_ = 0;
  std::string pending_;
  std::vector<ModuleSites> modules_;
  size_t modulesSent_ = 0;
  u32 nextSite_ = 1;
};

}  // namespace npusan::model
