// The data of msprobe, the vendor's precision tool: trees of dump.json, and comparisons of two of them.
#pragma once

#include <filesystem>
#include <optional>

#include "host_analyzer/compare/base/runs.h"

namespace npusan::compare::msprobe {

struct Tree {
  std::string root;  // a folder at any depth of the layout, or one file
  std::vector<std::string> files;
};

// `golden` has no files if there is only one run.
Runs openTrees(const Tree& target, const Tree& golden);

// CSV, XLSX and .vis.db files.
Runs openComparisons(const std::vector<std::string>& files);

// A round for each step of a .vis.db. Throws Refusal.
std::vector<Round> openDatabase(const std::string& file);

// In lower case, with its dot.
std::string extensionOf(const std::filesystem::path& file);

Place placeOf(std::optional<u64> step, std::optional<u32> rank);

// Adds a rank's track. A job that communicates has two ranks at least, and every rank below the highest.
void addRank(Round& round, std::optional<u32> rank, std::unique_ptr<Track> track);

}  // namespace npusan::compare::msprobe
