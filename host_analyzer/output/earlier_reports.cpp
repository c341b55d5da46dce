#include "host_analyzer/output/earlier_reports.h"

#include <fcntl.h>

#include <algorithm>

#include "host_analyzer/output/console.h"
#include "host_analyzer/output/contents.h"
#include "host_analyzer/output/outputs.h"

namespace npusan {
namespace {

// As FILE, --option=FILE or FORMAT:FILE.
bool namesFile(const std::string& word, const FileId& file) {
  return std::ranges::any_of(std::initializer_list<size_t>{0, word.find('=') + 1, word.find(':') + 1},
                             [&](size_t start) { return fileIdOf(word.substr(start)) == file; });
}

}  // namespace

EarlierReports::EarlierReports(const std::vector<NamedOutput>& outputs) : outputs_(outputs) {
  for (const NamedOutput& output : outputs) {
    if (output.kind != kDumpKind && isRegularFile(output.name))
      reports_.emplace_back(output, open(output.name.c_str(), O_PATH | O_CLOEXEC));
  }
}

void EarlierReports::withdraw(const std::vector<std::string>& words) const {
  for (const auto& [output, held] : reports_) {
    const auto& [option, name, kind] = output;
    const std::optional<FileId> file = fileIdOf(name);
    if (!file || file != fileIdOf(pathOfDescriptor(held.get())) || !isOwnReport(name)) continue;
    if (std::ranges::count_if(words, [&file](const std::string& word) { return namesFile(word, *file); }) >
        std::ranges::count_if(outputs_,
                              [&file](const NamedOutput& each) { return fileIdOf(each.name) == file; }))
      continue;
    try {
      Outputs outputs;
      OutputFile& report = outputs.add(name, kind);
      if (!std::filesystem::is_symlink(name) || !servesAsInput(kind)) {
        report.noteEarlier({});
        report.withdrawEarlier();
      } else if (report.replaces()) {
        say("note", name + " still leads to the report of an earlier run");
      }
    } catch (const UsageError&) {
      continue;  // it is not this kind of report, or may not be changed
    }
  }
}

}  // namespace npusan
