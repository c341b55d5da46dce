// The JSON pieces that reports and `npusan print` share.
#pragma once

#include <nlohmann/json.hpp>

#include "host_analyzer/base/stacks.h"

namespace npusan {

using Json = nlohmann::ordered_json;

Json frameJson(const Frame& frame);
Json stackJson(const Stacks& stacks, StackId stack);

// Valid UTF-8 whatever the source text was, and safe on a terminal and in a CI log.
// An indent of -1 gives one line.
std::string serialise(const Json& json, int indent);

}  // namespace npusan
