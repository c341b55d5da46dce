// The JSON pieces that reports and `npusan print` share.
#pragma once

#include <nlohmann/json.hpp>

#include "host_analyzer/replay/stacks.h"

namespace npusan {

using Json = nlohmann::ordered_json;

Json stackJson(const Stacks& stacks, StackId stack);

// Source text need not be UTF-8; JSON must be. An indent of -1 gives one line.
inline std::string serialise(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace npusan
