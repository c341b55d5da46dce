// One rank's dump.json of one step, beside that of the golden run.
#pragma once

#include <optional>

#include "host_analyzer/compare/base/runs.h"

namespace npusan::compare::msprobe {

// The first file that was read with each value of a setting. All the files of two trees share one.
struct Settings {
  std::map<std::string, std::string> levels;
  std::map<std::string, std::string> tasks;
  std::map<std::string, std::string> checksumKinds;
};

// `golden` is empty if there is none: the file is then only surveyed.
std::unique_ptr<Track> dumpJsonTrack(std::string target, std::string golden, Place place,
                                     std::optional<u32> rank, std::shared_ptr<Settings> settings);

}  // namespace npusan::compare::msprobe
