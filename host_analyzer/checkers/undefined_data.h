// Undefined bytes in the GM of one process, where they outlive the launch that made them, and the checks of
// the host's copies and collectives that read them.
#pragma once

#include "host_analyzer/checkers/undefined_reads.h"

namespace npusan {

struct Undefined {
  Range bytes;
  OriginId origin;
};

// A read by the host or a collective.
struct HostRead {
  Buffer& buffer;
  Range bytes;
  std::string_view call;
  StackId stack;
  TaskId task;
  bool races = false;
};

class UndefinedData {
 public:
  UndefinedData(Verdict& verdict, UndefinedReads& reads, u32 process, bool strict)
      : verdict_(&verdict), reads_(&reads), process_(process), strict_(strict) {}

  void checkDownload(const HostRead& read);
  // For the source of a collective. False after a finding, and then what it yields counts as defined.
  bool checkSource(const HostRead& read, Mode mode = Mode::Read);
  // Counted from the start of the read. With `asOrigin`, it becomes the origin of what nothing has written.
  std::vector<Undefined> partsOf(const HostRead& read, bool asOrigin);
  static void copyOnDevice(Buffer& dst, i64 to, const Buffer& src, Range from);

  // What to report of a use: the first stretch from each instruction that was the first to read undefined
  // bytes. If there is none, the first stretch that nothing has read.
  std::vector<Undefined> faultsIn(const Buffer& buffer, const Region& region) const;

  // After writes that went unrecorded, any byte may be defined.
  void giveUp() { trusted_ = false; }
  void resume() { trusted_ = true; }
  bool trusted() const { return trusted_; }

  UndefinedReads& reads() { return *reads_; }
  u32 process() const { return process_; }
  bool strict() const { return strict_; }

 private:
  template <class State>
  void report(const HostRead& read, State state);

  Verdict* verdict_;
  UndefinedReads* reads_;
  u32 process_;
  bool strict_;
  bool trusted_ = true;
};

}  // namespace npusan
