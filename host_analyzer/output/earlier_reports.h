// A command that fails before it has opened its outputs must not leave an earlier run's reports in their
// place.
#pragma once

#include "host_analyzer/base/files.h"

namespace npusan {

struct NamedOutput {
  std::string option;
  std::string name;
  std::string kind;

  bool operator==(const NamedOutput&) const = default;
};

class EarlierReports {
 public:
  // Notes what is there before the command starts.
  explicit EarlierReports(const std::vector<NamedOutput>& outputs);

  // Nothing is known of a refused command line but its `words`. So a file is withdrawn only if npusan wrote
  // it, and every word that names it is an output. Dumps stay, and so does a likely baseline behind a link.
  void withdraw(const std::vector<std::string>& words) const;

 private:
  std::vector<NamedOutput> outputs_;
  // Each is held open, so that no new file can get its id.
  std::vector<std::pair<NamedOutput, FileDescriptor>> reports_;
};

}  // namespace npusan
