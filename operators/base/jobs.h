// Other programs, of which several run at a time.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>

#include "operators/base/text.h"

namespace npusan::op {

struct Finished {
  bool succeeded;
  int status;
  std::string output;  // with its errors
};

class Jobs {
 public:
  explicit Jobs(u32 most) : most_(most) {}

  u32 most() const { return most_; }
  bool full() const { return running_.size() >= most_; }
  bool idle() const { return running_.empty(); }

  // First waits for room. `done` is called from one of the waits.
  void start(Words command, const fs::path& folder, std::function<void(const Finished&)> done);
  void awaitOne();
  void awaitAll();
  Finished run(Words command, const fs::path& folder = ".");

 private:
  struct Running {
    FileDescriptor output;
    std::function<void(const Finished&)> done;
  };

  u32 most_;
  std::map<pid_t, Running> running_;
};

// The lines around the first error of a compiler's or a linker's output.
std::string firstErrorIn(StringRef output);

}  // namespace npusan::op
