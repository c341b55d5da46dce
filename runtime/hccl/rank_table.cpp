#include "runtime/hccl/rank_table.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

namespace npusan::model {

u32 countRanks(const std::string& path) {
  const auto failure = [&path](std::string_view cause) {
    return std::runtime_error(fmt::format("the rank table {} {}", path, cause));
  };
  std::ifstream file(path);
  if (!file) throw failure(fmt::format("cannot be read: {}", std::strerror(errno)));

  // The versions of the format nest the devices differently, and write an id as a number or as text.
  using Json = nlohmann::json;
  std::multiset<std::string> ids;
  bool atId = false;
  const auto collect = [&](int /*depth*/, Json::parse_event_t event, const Json& item) {
    if (atId && event == Json::parse_event_t::value)
      ids.insert(item.is_string() ? item.get<std::string>() : item.dump());
    atId = event == Json::parse_event_t::key && item == "rank_id";
    return true;
  };
  try {
    std::ignore = Json::parse(file, collect);
  } catch (const Json::exception& error) {
    throw failure(fmt::format("is not JSON: {}", error.what()));
  }
  if (ids.empty()) throw failure("has no rank_id");
  for (u32 rank = 0; rank < ids.size(); ++rank) {
    if (!ids.contains(std::to_string(rank)))
      throw failure(fmt::format("has {} ranks, and no rank_id {}", ids.size(), rank));
  }
  return ids.size();
}

}  // namespace npusan::model
