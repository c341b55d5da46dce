// The records of a live run, on disk: for --dump, or for a second pass over them.
#pragma once

#include <exception>
#include <list>

#include "host_analyzer/base/files.h"

namespace npusan {

// A dump grows under its own name, so a run that is killed leaves its records so far, and never the
// dump of an earlier run. Without its last chunk it cannot pass as clean.
class DumpCopy {
 public:
  // `path` is empty if no dump is asked for.
  DumpCopy(const std::string& path, bool readAgain);

  // A full disk does not stop the check: the error is printed, and kept for throwIfFailed().
  void write(const Chunk& chunk);
  void throwIfFailed() const;

  // If `readAgain`.
  std::string pathToRead() const { return files_.empty() ? "" : files_.back().ownPath(); }

 private:
  std::list<OutputFile> files_;
  std::exception_ptr failure_;
};

}  // namespace npusan
