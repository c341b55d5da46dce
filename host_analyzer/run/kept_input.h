// Standard input, kept so that the program can read the same again when it is rerun.
#pragma once

#include <thread>

#include "host_analyzer/base/files.h"

namespace npusan {

// A file is rewound. What comes through a pipe is copied while the first run reads it, since the pipe
// may never end. A terminal stays with the first run, and the others read nothing.
class KeptInput {
 public:
  KeptInput();
  KeptInput(const KeptInput&) = delete;
  KeptInput& operator=(const KeptInput&) = delete;
  ~KeptInput() { stopCopying(); }

  // Makes standard input start again.
  void rewind();

 private:
  void stopCopying();

  FileDescriptor kept_;
  off_t start_ = 0;
  FileDescriptor stop_;  // closed to end the copier
  std::thread copier_;
};

}  // namespace npusan
