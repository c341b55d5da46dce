#include <csv.h>
#include <fmt/format.h>

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/input_error.h"
#include "host_analyzer/compare/msprobe/limits.h"
#include "host_analyzer/compare/msprobe/names.h"
#include "host_analyzer/compare/msprobe/table.h"

namespace npusan::compare::msprobe {
namespace {

constexpr size_t kBlockBytes = size_t{256} << 10U;

// Spreadsheets choose it by locale. It follows the first of msprobe's headings.
char delimiterOf(std::string_view start) {
  const std::string text = lowerCase(start);
  size_t header = text.npos;
  for (const char* heading : {"npu name", "npu_name", "npu md5", "npu_md5"})
    header = std::min(header, text.find(heading));
  const size_t line = header == text.npos ? 0 : text.find_last_of("\r\n", header) + 1;
  const std::string row = text.substr(line, text.find_first_of("\r\n", line) - line);
  return std::ranges::max({',', ';', '\t', '|'}, {},
                          [&row](char each) { return std::ranges::count(row, each); });
}

// Rows are collected and passed on between blocks, so that no exception crosses the C library.
class CsvParser {
 public:
  CsvParser(char delimiter, RowSink& sink) : sink_(&sink) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser_, delimiter);
    csv_set_blk_size(&parser_, kBlockBytes);
  }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  void feed(std::string_view block) {
    const bool valid = csv_parse(&parser_, block.data(), block.size(), endCell, endRow, this) == block.size();
    rowBytes_ = rows_.empty() ? rowBytes_ + block.size() : 0;
    deliver();
    if (!valid) throw Refusal(fmt::format("row {} is not CSV: it has a stray quote", number_ + 1));
    requireRowFits(number_ + 1, cells_.size(), rowBytes_);
  }

  void finish() {
    if (csv_fini(&parser_, endCell, endRow, this) != 0)
      throw Refusal(fmt::format("row {} is truncated inside a quoted cell", number_ + 1));
    deliver();
  }

 private:
  static void endCell(void* text, size_t size, void* self) {
    static_cast<CsvParser*>(self)->cells_.emplace_back(std::string_view(static_cast<char*>(text), size));
  }

  static void endRow(int terminator, void* self) {
    auto& parser = *static_cast<CsvParser*>(self);
    const bool endsCrLf = parser.cells_.empty() && terminator == '\n' && parser.terminator_ == '\r';
    parser.terminator_ = terminator;
    if (!endsCrLf) parser.rows_.push_back(std::exchange(parser.cells_, {}));
  }

  void deliver() {
    for (Row& row : std::exchange(rows_, {})) sink_->add(++number_, row);
  }

  RowSink* sink_;
  csv_parser parser_{};
  Row cells_;
  std::vector<Row> rows_;
  int terminator_ = 0;
  u64 number_ = 0;
  size_t rowBytes_ = 0;
};

}  // namespace

void readCsv(const std::string& file, RowSink& sink) {
  const Stream stream(std::fopen(file.c_str(), "re"));
  std::string buffer(kBlockBytes, '\0');
  const auto nextBlock = [&] {
    const size_t got = stream ? std::fread(buffer.data(), 1, buffer.size(), stream.get()) : 0;
    if (!stream || std::ferror(stream.get()) != 0) failWithErrno("cannot read " + file);
    return std::string_view(buffer.data(), got);
  };
  std::string_view block = requireUtf8(file, nextBlock());
  if (block.empty()) throw Refusal("it is empty");
  CsvParser parser(delimiterOf(block), sink);
  sink.beginSheet(false);
  for (; !block.empty(); block = nextBlock()) parser.feed(block);
  parser.finish();
}

}  // namespace npusan::compare::msprobe
