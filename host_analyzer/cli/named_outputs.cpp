#include "host_analyzer/cli/named_outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host_analyzer/output/contents.h"

namespace npusan {

std::vector<NamedOutput> namedOutputs(const Words& words) {
  const std::map<std::string, std::string_view> kinds = {
      {"--dump", kDumpKind}, {"--coverage", kCoverageKind}, {"--log-file", "text"},
      {"-o", kTimelineKind}, {"--output", kTimelineKind},   {"--report", ""}};
  std::vector<NamedOutput> outputs;
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    const size_t equals = word->find('=');
    const auto kind = kinds.find(word->substr(0, equals));
    if (kind == kinds.end() || (equals == word->npos && word + 1 == words.end())) continue;
    const std::string value = equals != word->npos ? word->substr(equals + 1) : *++word;
    if (!kind->second.empty()) {
      outputs.push_back({kind->first, value, std::string(kind->second)});
    } else if (const size_t colon = value.find(':'); colon != value.npos) {
      outputs.push_back({kind->first, value.substr(colon + 1), value.substr(0, colon)});
    }
  }
  return outputs;
}

Words withoutOutputs(const Words& words, const std::vector<NamedOutput>& unwanted) {
  Words kept;
  for (const std::string& word : words) {
    const size_t before = namedOutputs(kept).size();
    kept.push_back(word);
    const std::vector<NamedOutput> outputs = namedOutputs(kept);
    if (outputs.size() > before && std::ranges::count(unwanted, outputs.back()) > 0)
      kept.resize(kept.size() - (word.starts_with(outputs.back().option + "=") ? 1 : 2));
  }
  return kept;
}

void requireOneNameEach(const std::vector<NamedOutput>& outputs) {
  std::set<std::string> given;
  for (const auto& [option, name, kind] : outputs) {
    if (option == "--report") continue;
    if (name.empty() || name.starts_with("--"))
      throw UsageError(fmt::format("{} needs a file, not '{}'", option, name));
    if (!given.insert(kind).second) throw UsageError(option + " is given twice, and takes one file");
  }
}

}  // namespace npusan
