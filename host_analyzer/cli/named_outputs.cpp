#include "host_analyzer/cli/named_outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "host_analyzer/output/contents.h"

namespace npusan {
namespace {

// `visit` also gets the one or two words that name each.
void forEachOutput(const Words& words,
                   const std::function<void(NamedOutput, std::span<const std::string>)>& visit) {
  const std::map<std::string, std::string_view> kinds = {
      {"--dump", kDumpKind}, {"--coverage", kCoverageKind}, {"--log-file", "text"},
      {"-o", kTimelineKind}, {"--output", kTimelineKind},   {"--report", ""}};
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    const auto first = word;
    const size_t equals = word->find('=');
    const auto kind = kinds.find(word->substr(0, equals));
    if (kind == kinds.end() || (equals == word->npos && word + 1 == words.end())) continue;
    const std::string value = equals != word->npos ? word->substr(equals + 1) : *++word;
    if (!kind->second.empty()) {
      visit({kind->first, value, std::string(kind->second)}, {first, word + 1});
    } else if (const size_t colon = value.find(':'); colon != value.npos) {
      visit({kind->first, value.substr(colon + 1), value.substr(0, colon)}, {first, word + 1});
    }
  }
}

}  // namespace

std::vector<NamedOutput> namedOutputs(const Words& words) {
  std::vector<NamedOutput> outputs;
  forEachOutput(words,
                [&outputs](NamedOutput output, auto /*naming*/) { outputs.push_back(std::move(output)); });
  return outputs;
}

Words withoutOutputs(const Words& words, const std::vector<NamedOutput>& unwanted) {
  Words kept;
  const std::string* next = words.data();
  forEachOutput(words, [&](const NamedOutput& output, std::span<const std::string> naming) {
    if (std::ranges::count(unwanted, output) == 0) return;
    kept.insert(kept.end(), next, naming.data());
    next = naming.data() + naming.size();
  });
  kept.insert(kept.end(), next, words.data() + words.size());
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
