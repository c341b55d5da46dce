#pragma once

#include <string>
#include <string_view>

namespace npusan::fuzz {

// The dump with a few fields, records or chunks changed, added or dropped, and every checksum right.
// It knows the kinds of message and record by reflection, so a new kind is fuzzed once it is declared.
std::string mutateDump(std::string_view dump, unsigned seed);

// Another run for `npusan diff`: slightly changed, and with other checksums of its outputs.
std::string goldenTwinOf(std::string_view dump);

}  // namespace npusan::fuzz
