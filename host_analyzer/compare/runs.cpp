#include "host_analyzer/compare/base/runs.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "host_analyzer/base/files.h"
#include "host_analyzer/compare/dump_pairs.h"
#include "host_analyzer/compare/msprobe/readers.h"
#include "host_analyzer/trace/dump_search.h"

namespace npusan::compare {
namespace {

namespace fs = std::filesystem;

enum class DataKind : u8 { Dumps, Trees, Comparisons };

struct Data {
  DataKind kind;
  std::vector<std::string> files;
  std::vector<std::string> gaps;  // for what was passed over
};

bool isComparison(const fs::path& file) {
  const std::string extension = msprobe::extensionOf(file);
  return extension == ".csv" || extension == ".xlsx" || extension == ".db";
}

using FilesByKind = std::map<DataKind, std::vector<std::string>>;

// A link may lead back to one of the folders `above`.
void collectFiles(const fs::path& folder, std::set<std::optional<FileId>> above, FilesByKind& found) {
  if (!above.insert(fileIdOf(folder)).second) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    // Excel's locks and macOS's attributes are named after the file that they belong to.
    if (name.starts_with("~$") || name.starts_with("._")) continue;
    if (entry.is_directory()) {
      collectFiles(entry, above, found);
      continue;
    }
    if (msprobe::extensionOf(name) == ".npurec") found[DataKind::Dumps].push_back(entry.path());
    if (name == "dump.json") found[DataKind::Trees].push_back(entry.path());
    if (isComparison(name)) found[DataKind::Comparisons].push_back(entry.path());
  }
}

// Those that `npusan check` would read.
Data dumpsIn(const std::string& folder) {
  FoundDumps dumps = findDumps({folder});
  return {DataKind::Dumps, std::move(dumps.files), std::move(dumps.gaps)};
}

Data dataInFolder(const std::string& folder, bool alone) {
  FilesByKind found;
  collectFiles(folder, {}, found);
  // Other tables may lie beside those that msprobe has named.
  const auto isNamed = [](const fs::path& file) { return file.filename().string().starts_with("compare_"); };
  std::vector<std::string>& comparisons = found[DataKind::Comparisons];
  const bool named = std::ranges::any_of(comparisons, isNamed);
  if (named) std::erase_if(comparisons, std::not_fn(isNamed));

  using enum DataKind;
  for (const DataKind kind : {named && alone ? Comparisons : Dumps, Dumps, Trees, Comparisons}) {
    std::ranges::sort(found[kind]);
    if (!found[kind].empty()) return kind == Dumps ? dumpsIn(folder) : Data{kind, found[kind]};
  }
  throw UsageError("there is no *.npurec, dump.json, *.csv, *.xlsx or *.vis.db under " + folder);
}

Data dataAt(const std::string& path, bool alone) {
  if (access(path.c_str(), R_OK) != 0) failWithErrno("cannot read " + path);
  if (fs::is_directory(path)) return dataInFolder(path, alone);
  const std::string extension = msprobe::extensionOf(path);
  if (extension == ".json") return {DataKind::Trees, {path}};
  if (isComparison(path) || extension == ".tsv" || extension == ".txt")
    return {DataKind::Comparisons, {path}};
  return {DataKind::Dumps, {path}};
}

// A file never differs from itself, so such a comparison would pass whatever the runs did.
void requireApart(const Data& target, const Data& golden) {
  std::error_code nameless;  // as a pipe is
  std::set<fs::path> targets;
  for (const std::string& file : target.files) targets.insert(fs::canonical(file, nameless));
  for (const std::string& file : golden.files) {
    if (targets.contains(fs::canonical(file, nameless)) && !nameless)
      throw UsageError(file + " is part of both the target and the golden run; name two different runs");
  }
}

void addOnce(std::vector<std::string>& list, const std::string& text) {
  constexpr size_t kMostListed = 1000;
  if (list.size() <= kMostListed && std::ranges::find(list, text) == list.end())
    list.push_back(list.size() < kMostListed ? text : "there are more than these");
}

}  // namespace

void Survey::add(Problem problem) {
  const auto same = std::ranges::find(problems, problem.cause, &Problem::cause);
  if (same == problems.end()) {
    problems.push_back(std::move(problem));
  } else if (same->file != problem.file) {
    ++same->otherFiles;
  }
}

void Survey::noteGap(const std::string& cause) { addOnce(gaps, cause); }

void Survey::note(const std::string& text) { addOnce(notes, text); }

bool Survey::attempt(const std::string& file, const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const Refusal& refusal) {
    add({file, refusal.what(), refusal.fix});
    return false;
  }
}

void Runs::refuseIfEmpty() {
  if (!dumps.empty() || survey.operations > 0 || survey.refused()) return;
  survey.notes.clear();
  survey.add({rounds.front().tracks.front()->file,
              "it is empty: it holds no operations, and so no md5 checksums",
              "check that msprobe's debugger is started in the steps that it is to dump"});
}

Runs openRuns(const std::string& target, const std::string& golden) {
  const Data first = dataAt(target, golden.empty());
  const Data second = golden.empty() ? Data{first.kind, {}} : dataAt(golden, false);
  if (!golden.empty() && (first.kind == DataKind::Comparisons || second.kind == DataKind::Comparisons)) {
    throw UsageError(fmt::format("{} is a comparison, which holds both runs; give it alone",
                                 (first.kind == DataKind::Comparisons ? first : second).files.front()));
  }
  if (first.kind != second.kind)
    throw UsageError(fmt::format("only one of {} and {} is msprobe data", target, golden));
  requireApart(first, second);
  if (first.kind == DataKind::Dumps) {
    Runs runs = openDumps(first.files, second.files);
    for (const Data* data : {&first, &second}) {
      for (const std::string& gap : data->gaps) runs.survey.noteGap(gap);
    }
    return runs;
  }
  if (first.kind == DataKind::Trees) return msprobe::openTrees({target, first.files}, {golden, second.files});
  return msprobe::openComparisons(first.files);
}

std::string describe(const Place& place) {
  std::string text;
  for (const auto& [name, value] : place)
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, value);
  return text;
}

}  // namespace npusan::compare
