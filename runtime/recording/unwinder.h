// Stacks of host code that npusan-cc did not instrument. Each return address becomes a site of its own, which
// is sent like those of the compiler, so that a dump needs no program file.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "npusan_framework.h"
#include "recorder/dump/site_table.h"
#include "runtime/recording/channel.h"
#include "runtime/recording/loaded_objects.h"

struct backtrace_state;

namespace npusan::model {

class Unwinder {
 public:
  explicit Unwinder(Channel& channel) : channel_(&channel) {}

  // Adds the current thread's frames that lie below this stack address, but for the runtime's and the C
  // library's.
  void addFramesBelow(u64 limit, HostStack& stack);

  // An interpreter's own frames take the place of its machine frames.
  void setInterpreter(const NpusanInterpreter* interpreter);
  bool hasInterpreter() const { return interpreter_ != nullptr; }
  void addScriptFrames(HostStack& stack);
  // The code that each running function has reached, from its start to its call, as far as the interpreter.
  std::vector<PointerRange> runningCode() const;

 private:
  static constexpr u32 kNoSite = 0;

  u32 siteOf(u64 pc);
  u32 siteOf(const NpusanScriptFrame& frame);
  u32 send(const SiteTable& table);
  bool hides(std::string_view path) const;
  backtrace_state* symbolsFor(const LoadedObject& object);

  Channel* channel_;
  std::deque<std::string> tables_;  // the channel keeps views of them
  const NpusanInterpreter* interpreter_ = nullptr;
  PointerRange interpreterImage_{};
  std::map<std::tuple<u32, std::string, std::string>, u32, std::less<>>
      scriptSites_;  // by line, function and file
  // These hold until a library is unloaded.
  u64 unloaded_ = 0;
  std::unordered_map<u64, u32> sites_;
  backtrace_state* symbols_ = nullptr;
  std::set<u64> objectsInSymbols_;
};

}  // namespace npusan::model
