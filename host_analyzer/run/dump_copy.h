// The records of a live run, on disk: for --dump, or for a second pass over them.
#pragma once

#include <exception>

#include "host_analyzer/output/output_file.h"
#include "recorder/dump/chunk.h"

namespace npusan {

// A dump grows under its own name, so a run that is killed leaves its records so far, and never the
// dump of an earlier run. Without its last chunk it cannot pass as clean.
class DumpCopy {
 public:
  // Made just before the program starts. `dump` is null if none is asked for.
  DumpCopy(OutputFile* dump, bool readAgain);
  DumpCopy(const DumpCopy&) = delete;
  DumpCopy& operator=(const DumpCopy&) = delete;
  // If the program never started, the earlier dump comes back.
  ~DumpCopy();

  void noteStart();
  // A full disk does not stop the check: the error is printed, and kept for throwIfFailed().
  void write(const Chunk& chunk);
  void finish();
  void throwIfFailed() const;

  // If `readAgain`.
  std::string pathToRead() const;

 private:
  void append(std::string_view bytes);
  template <class Step>
  void attempt(Step step);

  OutputFile* dump_;
  Stream scratch_;
  bool started_ = false;
  std::exception_ptr failure_;
};

}  // namespace npusan
