// Where the name of an output leads.
#pragma once

#include <filesystem>

#include "host_analyzer/base/files.h"

namespace npusan {

struct Destination {
  enum class Way {
    Replace,     // a regular file, or none yet
    Descriptor,  // one that npusan was started with: `-`, /dev/stdout, /dev/fd/3
    InPlace,     // a device, a pipe, or a file that is appended to
  };

  // Changes nothing. Throws UsageError if the name is of no use.
  explicit Destination(std::string given);

  bool isStandardStream() const { return descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO; }
  bool isSameAs(const Destination& other) const { return id ? id == other.id : path == other.path; }

  std::string name;  // for messages
  Way way = Way::Replace;
  std::filesystem::path path;  // absolute; of a file to replace, past all links
  int descriptor = -1;
  std::optional<FileId> id;  // these are of what is there now
  mode_t mode = 0;
  uid_t owner = 0;
  gid_t group = 0;
};

}  // namespace npusan
