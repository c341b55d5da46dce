// A file that gets its name only when it is whole.
#pragma once

#include "host_analyzer/output/destination.h"

namespace npusan {

class Draft {
 public:
  // Makes the folder if need be. The draft has the mode and owner of the file that it is to replace.
  explicit Draft(const Destination& destination);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  int fd() const { return file_.get(); }
  // False if another file has the name. Writing may go on afterwards.
  bool publishAs(const std::filesystem::path& path);

 private:
  const Destination* destination_;
  std::string hiddenName_;  // on a file system that has no nameless files
  FileDescriptor file_;
};

}  // namespace npusan
