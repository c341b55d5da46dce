// Finds the dumps that a command line means.
#pragma once

#include <string>
#include <vector>

namespace npusan {

struct FoundDumps {
  std::vector<std::string> files;  // each once
  std::vector<std::string> gaps;   // for what may hold records, and cannot be read
  bool searched = false;           // a folder was among the paths
};

// The files among `paths`, and the dumps under the folders among them, through links too: the *.npurec, and
// any other file that starts as a dump does and is not named as a backup.
FoundDumps findDumps(const std::vector<std::string>& paths);

}  // namespace npusan
