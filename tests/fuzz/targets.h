// Each takes any bytes. A broken promise aborts, and so does any exception but a refusal.
#pragma once

#include <string_view>

namespace npusan::fuzz {

// As a dump, as it is and with its checksums made right, or else as a file of coverage counters.
void fuzzDump(std::string_view bytes);
// As a dump. Its mutator makes well-formed chunks and records with any field values.
void fuzzAnalyzer(std::string_view bytes);
// As suppressions, a baseline, NPUSAN_OPTIONS, a schedule's name and a CTestTestfile.cmake.
void fuzzSettings(std::string_view text);
// As any of msprobe's files, by how they begin.
void fuzzMsprobe(std::string_view bytes);
// As a case file, the options of a case, a project's build files and a preprocessed kernel.
void fuzzOperators(std::string_view text);
// As a source file that is rewritten, divided into statements and patched.
void fuzzRewriter(std::string_view text);

}  // namespace npusan::fuzz
