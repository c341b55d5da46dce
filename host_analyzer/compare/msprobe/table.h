// A comparison as a table: a row for each operand, with its checksum in both runs.
#pragma once

#include <optional>

#include "host_analyzer/compare/base/runs.h"

namespace npusan::compare::msprobe {

// `parts` are CSV or XLSX files that continue one another.
std::unique_ptr<Track> tableTrack(std::vector<std::string> parts, Place place, std::optional<u32> rank);

using Row = std::vector<std::string>;

// Takes the rows of files, as text. The readers throw Refusal.
class RowSink {
 public:
  virtual ~RowSink() = default;
  // `trimmed` says that rows leave out their last cells when those are empty.
  virtual void beginSheet(bool trimmed) = 0;
  virtual void add(u64 number, Row& cells) = 0;
};

void readCsv(const std::string& file, RowSink& sink);
void readXlsx(const std::string& file, RowSink& sink);

}  // namespace npusan::compare::msprobe
