// Runs an operator's host code in another process, which is replaced whenever that code fails.
#pragma once

#include "operators/project/project.h"
#include "operators/tiling/trace.h"
#include "toolkit/op/bridge.h"

namespace npusan::op {

struct Answer {
  Tiled tiled;
  Failure failure = Failure::None;
  std::vector<u64> stack;  // of the failure: offsets of calls in the library, innermost first
  std::vector<u32> edges;
  std::vector<Comparison> comparisons;
  NPUSAN_FIELDS(tiled, failure, stack, edges, comparisons)
};

class TilingServer {
 public:
  // Throws if the library cannot be loaded.
  TilingServer(const fs::path& library, const Target& target);
  TilingServer(const TilingServer&) = delete;
  TilingServer& operator=(const TilingServer&) = delete;
  ~TilingServer();

  const fs::path& library() const { return library_; }
  const std::vector<Definition>& definitions() const { return definitions_; }
  // One that takes longer does not return. Once the search is interrupted, which losing the process does too,
  // every call is refused.
  Answer call(const Call& call, u32 seconds);
  // What the last call printed or logged.
  std::string log() const;

 private:
  void stop() const;

  fs::path library_;
  FileDescriptor socket_;
  FileDescriptor log_;
  pid_t process_ = 0;
  std::vector<Definition> definitions_;
};

}  // namespace npusan::op
