// Tells from what a file holds whether an output may take its place.
#pragma once

#include <optional>
#include <string>

namespace npusan {

// The kind of an output is one of these, or a format of --report.
constexpr std::string_view kDumpKind = "dump";
constexpr std::string_view kTimelineKind = "timeline";
constexpr std::string_view kCoverageKind = "coverage";

// The first line of such a file, which gives the name of the test.
constexpr std::string_view kLcovTitle = "TN:npusan\n";

// Such as "a program", if the file is plainly no output of this kind.
std::optional<std::string_view> foreignContent(const std::string& path, std::string_view kind);

// Whether the file is surely a report that npusan wrote. Naming npusan does not make it one.
bool isOwnReport(const std::string& path);

// Baselines, suppressions and dumps serve later runs, and may be all that is left of an earlier one.
bool servesAsInput(std::string_view kind);

}  // namespace npusan
