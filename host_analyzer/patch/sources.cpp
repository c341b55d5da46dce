#include "host_analyzer/patch/sources.h"

#include <algorithm>
#include <functional>

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/findings/own_lines.h"

namespace npusan {
namespace {

bool isCompiledUserCode(const Frame& frame) {
  return !frame.text.empty() && !frame.unwound() && !isLibraryCode(frame);
}

}  // namespace

EditableFiles::EditableFiles(const SourceTree& tree, const Stacks& stacks, const CompiledSources& sources)
    : tree_(&tree) {
  for (const StackId site : sources.sites) {
    const Frame& frame = stacks.top(site);
    if (!isCompiledUserCode(frame)) continue;
    const auto [place, added] = places_.try_emplace({frame.directory, frame.file});
    if (added) place->second = locate(frame);
    compiled_[place->second].insert(frame);
  }
  for (const auto& [directory, file, digest] : sources.digests) {
    if (const auto place = places_.find({directory, file}); place != places_.end())
      digests_[place->second].insert(digest);
  }
}

// This checkout's copy comes before the file that was compiled. git edits nothing through a link.
std::string EditableFiles::locate(const Frame& frame) const {
  std::filesystem::path path = tree_->fileOf(frame);
  if (!isRegularFile(path)) path = std::filesystem::path(frame.directory) / frame.file;
  std::error_code unreachable;
  const std::filesystem::path relative = std::filesystem::relative(path, unreachable);
  return unreachable ? path : relative;
}

const EditableFile& EditableFiles::fileOf(const Frame& frame) {
  constexpr size_t kLargestSource = size_t{1} << 24U;
  const auto place = places_.find({frame.directory, frame.file});
  const bool recorded = place != places_.end();
  const std::string path = recorded ? place->second : std::string(frame.file);
  const auto [known, added] = files_.try_emplace(path, path, tree_->linkOf(frame));
  EditableFile& file = known->second;
  if (!added) return file;

  std::string bytes = recorded ? readHead(path, kLargestSource) : "";
  if (bytes.empty() || bytes.size() == kLargestSource) {
    file.refusal = recorded ? path + " cannot be read" : "the build has not recorded the text of " + path;
    return file;
  }
  const SourceFile& source = file.source.emplace(std::move(bytes));
  std::set<u32> changed;
  for (const Frame& compiled : compiled_.at(path)) {
    if (!source.stillHolds(compiled)) changed.insert(compiled.line);
  }
  const u64 digest = digestOfSource(source.bytes());
  if (changed.empty() && std::ranges::all_of(digests_[path], std::bind_front(std::equal_to(), digest)))
    return file;
  file.source.reset();
  file.refusal = fmt::format("{} has changed since the program was built{}: build it again", path,
                             changed.empty() ? "" : fmt::format(", at line {} or before", *changed.begin()));
  return file;
}

const Statement* EditableFiles::statementAt(const Frame& frame) {
  if (!isCompiledUserCode(frame)) return nullptr;
  const std::optional<SourceFile>& source = fileOf(frame).source;
  return source ? source->statementAt(frame) : nullptr;
}

std::vector<std::string> codeInStyleOf(const SourceFile& source, const Statement& statement, const Sync& sync,
                                       bool inLibraryTerms) {
  const auto spells = [&source](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words,
                               [&source](std::string_view word) { return source.layout().spells(word); });
  };
  if (!inLibraryTerms)
    return codeOf(sync, spells({"asc_sync_", "asc_copy_"}) ? Dialect::C : Dialect::Intrinsics);
  if (spells({"set_flag(", "pipe_barrier("}) && !spells({"SetFlag<", "PipeBarrier<"}))
    return codeOf(sync, Dialect::Intrinsics);
  std::vector<std::string> code = codeOf(sync, Dialect::AscendC);
  if (source.bytes().find("\nusing namespace AscendC;") < statement.begin &&
      !spells({"AscendC::SetFlag", "AscendC::PipeBarrier", "AscendC::LocalTensor"})) {
    for (std::string& line : code) line = replaceAll(line, "AscendC::", "");
  }
  return code;
}

}  // namespace npusan
