// Names, files and patterns, as the readers of an operator's project use them.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"

namespace npusan::op {

namespace fs = std::filesystem;
using llvm::StringRef;
using Words = std::vector<std::string>;

// Lower case without underscores, so that AddCustom, add_custom and addCustom are one name.
std::string foldedName(StringRef name);

// Each is trimmed, and empty ones are left out.
Words partsOf(StringRef text, char separator);

// The groups of each match, from group 0.
std::vector<Words> matchesOf(const llvm::Regex& pattern, StringRef text);

// With blanks in place of comments.
std::string withoutComments(StringRef source);

// Read once.
const std::string& sourceText(const fs::path& file);

// Beside the file, and unlike that of any other process.
fs::path draftNameFor(const fs::path& file);
// Whole or not at all.
void writeWhole(const fs::path& file, StringRef text);

// Sorted. Empty if there is no such folder.
std::vector<fs::path> entriesOf(const fs::path& folder);
std::vector<fs::path> filesBelow(const fs::path& folder);

// A path as #include takes it. Throws if it cannot be written so.
std::string includeOf(const fs::path& file);
std::string stringLiteralOf(StringRef text);
std::string shellWordOf(StringRef text);

}  // namespace npusan::op
