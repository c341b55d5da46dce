#include <llvm/ADT/StringExtras.h>
#include <minizip/zip.h>

#include "tests/fuzz/harness.h"
#include "tests/fuzz/targets.h"

namespace npusan::fuzz {
namespace {

// Form feeds part the files of one input.
std::string_view takeFile(std::string_view& rest) {
  const auto [first, others] = llvm::StringRef(rest).split('\f');
  rest = others;
  return first;
}

// Hardly any change to an archive would pass its checksums.
std::string workbookOf(std::string_view parts) {
  std::string file = scratchFile("compare.xlsx", "");
  zipFile archive = zipOpen(file.c_str(), APPEND_STATUS_CREATE);
  for (const char* name :
       {"xl/_rels/workbook.xml.rels", "xl/workbook.xml", "xl/s.xml", "xl/1.xml", "xl/2.xml"}) {
    const std::string_view part = takeFile(parts);
    zipOpenNewFileInZip(archive, name, nullptr, nullptr, 0, nullptr, 0, nullptr, 0, 0);
    zipWriteInFileInZip(archive, part.data(), part.size());
  }
  zipClose(archive, nullptr);
  return file;
}

std::string comparisonOf(std::string_view bytes) {
  if (bytes.starts_with('<')) return workbookOf(bytes);
  if (bytes.starts_with("PK")) return scratchFile("compare.xlsx", bytes);
  return scratchFile(bytes.starts_with("SQLite") ? "compare.vis.db" : "compare_rank0.csv", bytes);
}

}  // namespace

void fuzzMsprobe(std::string_view bytes) {
  const Printed printed = bytes.size() % 2 == 0 ? Printed::Text : Printed::Json;
  if (!bytes.starts_with('{')) return compareRuns(comparisonOf(bytes), "", printed);
  const std::string target = scratchFile("target/rank0/dump.json", takeFile(bytes));
  const std::string golden = scratchFile("golden/rank0/dump.json", takeFile(bytes));
  for (const char* name : {"target/rank0/construct.json", "target/rank0/stack.json"})
    scratchFile(name, takeFile(bytes));
  compareRuns(target, golden, printed);
}

}  // namespace npusan::fuzz
