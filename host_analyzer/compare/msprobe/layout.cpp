// Which step and rank each file belongs to, and which files go together.
#include <fmt/format.h>

#include <set>

#include "host_analyzer/base/files.h"
#include "host_analyzer/compare/msprobe/dump_json.h"
#include "host_analyzer/compare/msprobe/names.h"
#include "host_analyzer/compare/msprobe/readers.h"
#include "host_analyzer/compare/msprobe/table.h"

namespace npusan::compare::msprobe {
namespace {

namespace fs = std::filesystem;

// From <dump>/step<N>/rank<N>/dump.json. A process that has no rank writes proc<pid>.
struct Slot {
  std::optional<u64> step;
  std::optional<u32> rank;
  std::optional<u64> process;

  auto operator<=>(const Slot&) const = default;
};

Slot slotOf(const fs::path& folders) {
  Slot slot;
  for (const fs::path& folder : folders) {
    const std::string name = folder;
    if (const std::optional<u64> step = numberAfter<u64>("step", name)) slot = {step};
    if (const std::optional<u32> rank = numberAfter<u32>("rank", name)) slot.rank = rank;
    if (const std::optional<u64> process = numberAfter<u64>("proc", name)) slot.process = process;
  }
  return slot;
}

// Only the nearest folders count: those further out are the user's own.
Slot slotAround(const std::string& file) {
  const fs::path folder = fs::absolute(file).lexically_normal().parent_path();
  return slotOf(folder.parent_path().filename() / folder.filename());
}

using Layout = std::map<Slot, std::string>;

// By the folders below the root, so that a step or rank that the user names pairs with any other.
Layout layoutOf(const Tree& tree) {
  Layout found;
  for (const std::string& file : tree.files) {
    const auto [entry, added] = found.emplace(slotOf(fs::path(file).lexically_relative(tree.root)), file);
    if (!added) {
      throw UsageError(
          fmt::format("{} holds more than one run ({} and {}); name one", tree.root, entry->second, file));
    }
  }
  // Process ids differ between runs, so their order stands for them.
  Layout layout;
  std::map<std::optional<u64>, u64> processes;
  for (const auto& [slot, file] : found)
    layout[{slot.step, slot.rank, slot.process ? std::optional(processes[slot.step]++) : std::nullopt}] =
        file;
  return layout;
}

template <class Projection>
auto valuesOf(const Layout& layout, Projection project) {
  std::set<decltype(project(Slot{}))> values;
  for (const auto& [slot, file] : layout) values.insert(project(slot));
  return values;
}

// Where each run has just one step or rank, and one of them does not say which, the two belong together.
void align(const Layout& target, Layout& golden) {
  const auto adopt = [&](auto project, auto assign) {
    const auto ours = valuesOf(target, project);
    const auto theirs = valuesOf(golden, project);
    if (ours.size() != 1 || theirs.size() != 1 || (ours.begin()->first && theirs.begin()->first)) return;
    Layout renamed;
    for (const auto& [slot, file] : golden) renamed[assign(slot, target.begin()->first)] = file;
    golden = renamed;
  };
  adopt([](Slot slot) { return std::pair(slot.step, 0); },
        [](Slot slot, Slot model) { return Slot{model.step, slot.rank, slot.process}; });
  adopt([](Slot slot) { return std::pair(slot.rank, slot.process); },
        [](Slot slot, Slot model) { return Slot{slot.step, model.rank, model.process}; });
}

void noteUnmatched(const Layout& layout, const Layout& other, std::string_view otherName, Survey& survey) {
  for (const auto& [slot, file] : layout) {
    if (other.contains(slot)) continue;
    const bool hasStep =
        std::ranges::any_of(other, [&](const auto& each) { return each.first.step == slot.step; });
    const std::string place = describe(placeOf(slot.step, hasStep ? slot.rank : std::nullopt));
    survey.add({file,
                fmt::format("the {} run lacks {}", otherName, place.empty() ? "its counterpart" : place),
                R"(dump both runs with the same "step" and "rank", or name the folders of one step)", true});
  }
}

// The number after `word` in a name such as compare_result_rank3_20260101120000_part_2.csv.
std::optional<u32> numberIn(std::string_view name, std::string_view word) {
  const size_t at = name.rfind(word);
  if (at == name.npos) return std::nullopt;
  name.remove_prefix(at + word.size());
  return parseNumber<u32>(name.substr(0, name.find_first_not_of("0123456789")));
}

// The parts of each table, in their order. An operation may span two, so one part brings the others.
std::map<std::string, std::map<u32, std::string>> tablesOf(const std::vector<std::string>& files) {
  constexpr std::string_view kPart = "_part_";
  std::map<std::string, std::map<u32, std::string>> tables;
  for (const std::string& file : files) {
    const std::optional<u32> part = numberIn(fs::path(file).stem().string(), kPart);
    const std::string table = part ? file.substr(0, file.rfind(kPart) + kPart.size()) : file;
    std::map<u32, std::string>& parts = tables[table];
    parts[part.value_or(0)] = file;
    for (u32 number = 1; part; ++number) {
      const std::string sibling = fmt::format("{}{}{}", table, number, fs::path(file).extension().string());
      if (!isRegularFile(sibling)) break;
      parts[number] = sibling;
    }
  }
  return tables;
}

void addTables(const std::vector<std::string>& files, Runs& runs) {
  // Names do not say which run of msprobe wrote them, so each rank's n-th tables go together.
  std::map<std::pair<std::optional<u64>, size_t>, std::multimap<std::optional<u32>, std::vector<std::string>>>
      rounds;
  std::map<Slot, size_t> seen;
  for (const auto& [name, parts] : tablesOf(files)) {
    const std::string& first = parts.begin()->second;
    if (parts.rbegin()->first > parts.size()) {
      runs.survey.add(
          {first, "a part of this table is missing", "keep all its _part_ files in one folder", true});
    }
    const std::string stem = fs::path(first).stem();
    Slot slot = slotAround(first);
    if (const std::optional<u32> step = numberIn(stem, "step")) slot.step = step;
    if (const std::optional<u32> rank = numberIn(stem, "rank")) slot.rank = rank;
    std::vector<std::string>& paths = rounds[{slot.step, seen[slot]++}].emplace(slot.rank, 0)->second;
    for (const auto& [number, file] : parts) paths.push_back(file);
  }
  for (const auto& [key, tables] : rounds) {
    Round& round = runs.rounds.emplace_back();
    for (const auto& [rank, paths] : tables)
      addRank(round, rank, tableTrack(paths, placeOf(key.first, rank), rank));
  }
}

}  // namespace

std::string extensionOf(const fs::path& file) { return lowerCase(file.extension().string()); }

Place placeOf(std::optional<u64> step, std::optional<u32> rank) {
  Place place;
  if (step) place.push_back({"step", *step});
  if (rank) place.push_back({"rank", *rank});
  return place;
}

void addRank(Round& round, std::optional<u32> rank, std::unique_ptr<Track> track) {
  round.tracks.push_back(std::move(track));
  round.ranks = std::max({round.ranks, 2U, static_cast<u32>(round.tracks.size()), rank.value_or(0) + 1});
}

Runs openTrees(const Tree& target, const Tree& golden) {
  Runs runs{.kind = "msprobe dump.json", .paired = !golden.files.empty()};
  const Layout ours = layoutOf(target);
  Layout theirs = layoutOf(golden);
  if (runs.paired) {
    align(ours, theirs);
    noteUnmatched(ours, theirs, "golden", runs.survey);
    noteUnmatched(theirs, ours, "target", runs.survey);
  }
  const auto settings = std::make_shared<Settings>();
  std::map<std::optional<u64>, Round> steps;
  for (const auto& [slot, file] : ours) {
    const Slot named = slotAround(file);
    const auto partner = theirs.find(slot);
    addRank(steps[slot.step], named.rank,
            dumpJsonTrack(file, partner == theirs.end() ? "" : partner->second,
                          placeOf(named.step, named.rank), named.rank, settings));
  }
  for (auto& [step, round] : steps) {
    for (const auto& [slot, file] : theirs) round.ranks = std::max(round.ranks, slot.rank.value_or(0) + 1);
    runs.rounds.push_back(std::move(round));
  }
  return runs;
}

Runs openComparisons(const std::vector<std::string>& files) {
  Runs runs{.kind = "msprobe comparison"};
  std::vector<std::string> tables;
  for (const std::string& file : files) {
    if (extensionOf(file) != ".db") {
      tables.push_back(file);
      continue;
    }
    runs.survey.attempt(file,
                        [&] { std::ranges::move(openDatabase(file), std::back_inserter(runs.rounds)); });
  }
  addTables(tables, runs);
  return runs;
}

}  // namespace npusan::compare::msprobe
