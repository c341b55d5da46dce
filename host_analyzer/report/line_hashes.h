// The `primaryLocationLineHash` by which GitHub code scanning follows an alert from one commit to the next.
// Its upload action warns about any other value than the one that it computes, and its API computes none.
#pragma once

#include <string>
#include <vector>

namespace npusan {

// One for each line of the source.
std::vector<std::string> lineHashesOf(std::string_view source);

}  // namespace npusan
