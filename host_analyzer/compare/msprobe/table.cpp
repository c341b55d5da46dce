#include "host_analyzer/compare/msprobe/table.h"

#include <fmt/format.h>

#include <array>
#include <cctype>

#include "host_analyzer/compare/msprobe/limits.h"
#include "host_analyzer/compare/msprobe/operands.h"
#include "host_analyzer/compare/msprobe/readers.h"
#include "host_analyzer/compare/msprobe/row_order.h"
#include "host_analyzer/compare/msprobe/rules.h"

namespace npusan::compare::msprobe {
namespace {

// The first three are needed.
enum Column : u8 { kName, kChecksum, kBenchChecksum, kBenchName, kDtype, kBenchDtype, kResult, kStack };
constexpr std::array<std::string_view, 8> kHeadings = {
    "NPU Name", "NPU MD5", "BENCH MD5", "Bench Name", "NPU Dtype", "Bench Dtype", "Result", "NPU_Stack_Info"};
using Columns = std::array<std::optional<size_t>, kHeadings.size()>;

// Letter case, spaces and underscores do not count.
std::string keyOf(std::string_view heading) {
  std::string key = lowerCase(heading);
  std::erase_if(key, [](u8 letter) { return std::isalnum(letter) == 0; });
  return key;
}

Columns columnsOf(const Row& cells) {
  Columns columns;
  for (size_t column = 0; column < kHeadings.size(); ++column) {
    const auto cell = std::ranges::find(cells, keyOf(kHeadings[column]), keyOf);
    if (cell != cells.end()) columns[column] = cell - cells.begin();
  }
  return columns;
}

// Also of no-break spaces, and of the apostrophe or ="..." with which spreadsheets keep a cell as text.
std::string_view trimmed(std::string_view cell) {
  for (size_t size = 0; size != cell.size();) {
    size = cell.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00A0"}) {
      if (cell.starts_with(space)) cell.remove_prefix(space.size());
      if (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
  }
  if (cell.size() > 2 && cell.starts_with("=\"") && cell.ends_with('"'))
    return cell.substr(2, cell.size() - 3);
  return cell.substr(cell.starts_with('\'') ? 1 : 0);
}

// A spreadsheet takes 12345e10 for a number and saves it as 1.23E+14, and 0e123456 as 0.
bool isRounded(const Value& value) {
  const auto& [kind, text, form] = value;
  return kind == Value::Kind::Checksum && text.find_first_not_of("0123456789eE+.,") == text.npos &&
         (text.find_first_of("+.,") != text.npos || text == "0");
}

// The frames in a cell that holds a Python list of strings.
std::vector<std::string> framesIn(std::string_view cell) {
  if (!cell.starts_with('[')) return cell.empty() ? Row{} : Row{std::string(cell)};
  std::vector<std::string> frames;
  char quote = '\0';
  for (size_t i = 0; i < cell.size(); ++i) {
    const char letter = cell[i];
    if (quote == '\0') {
      if (letter == '\'' || letter == '"') quote = letter, frames.emplace_back();
    } else if (letter == quote) {
      quote = '\0';
    } else if (letter == '\\' && ++i < cell.size()) {
      frames.back() += cell[i] == 'n' ? '\n' : cell[i];
    } else {
      frames.back() += letter;
    }
  }
  return frames;
}

// Groups rows into operations.
class TableReader : public RowSink {
 public:
  TableReader(std::optional<u32> rank, const Visitor& visit) : rules_(rank), visit_(&visit) {}

  void read(const std::string& file) {
    hasHeader_ = false;
    nearestHeader_ = {};
    (extensionOf(file) == ".xlsx" ? readXlsx : readCsv)(file, *this);
    if (hasHeader_) return;
    std::vector<std::string_view> missing;
    for (const Column column : {kName, kChecksum, kBenchChecksum}) {
      if (!nearestHeader_[column]) missing.push_back(kHeadings[column]);
    }
    throw Refusal(fmt::format("it has no {} column", fmt::join(missing, " or ")),
                  nearestHeader_[kChecksum] || nearestHeader_[kBenchChecksum]
                      ? "keep the columns as msprobe compare writes them"
                      : fmt::format("{}, and compare them again", kDumpWithChecksums));
  }

  void finish(Survey& survey) {
    flush();
    census_.conclude(survey);
  }

 private:
  void beginSheet(bool trimmedRows) override {
    columns_.reset();
    trimmedRows_ = trimmedRows;
  }

  void add(u64 number, Row& cells) override {
    if (!columns_) return seekHeader(cells);
    const auto cell = [&](Column column) {
      const std::optional<size_t> index = (*columns_)[column];
      return index && *index < cells.size() ? trimmed(cells[*index]) : std::string_view();
    };
    const std::string_view name = cell(kName);
    const bool inTarget = name != "N/A";
    const bool inGolden = cell(kBenchName) != "N/A";
    const std::optional<RowName> row = splitRowName(inTarget ? name : cell(kBenchName));
    if (!row) {
      const bool hasChecksum = !cell(kChecksum).empty() || !cell(kBenchChecksum).empty();
      if (!hasChecksum || keyOf(name) == keyOf(kHeadings[kName]) || (!inTarget && !inGolden)) return;
      throw Refusal(
          fmt::format("row {} has checksums, but '{:.200}' does not name an input or output", number, name));
    }
    if (!trimmedRows_ && cells.size() < leastCells_)
      throw Refusal(fmt::format("row {} is truncated: it has only {} cells", number, cells.size()));

    if (row->operation != operation_.name) {
      flush();
      if (inTarget) order_.begin(row->operation, number);
      operation_.name = row->operation;
      operation_.unpaired = inTarget ? kOnlyInTarget : kOnlyInGolden;
    }
    if (inTarget && inGolden) operation_.unpaired.clear();
    if (operation_.pythonStack.empty() && valueOfCell(cell(kStack), "").kind != Value::Kind::Unrecorded)
      operation_.pythonStack = cell(kStack);
    Operand operand{std::string(row->operand), roleOf(row->operand),
                    inTarget ? valueOfCell(cell(kChecksum), cell(kDtype)) : Value{},
                    inGolden ? valueOfCell(cell(kBenchChecksum), cell(kBenchDtype)) : Value{}};
    if (operand.match == Match::equal && isRounded(operand.target))
      judgeByResult(operand, cell(kResult), number);
    operationBytes_ += operand.name.size() + operand.target.text.size() + operand.golden.text.size();
    operation_.operands.push_back(std::move(operand));
    requireEntryFits(operation_.operands.size(), operationBytes_);
  }

  static void judgeByResult(Operand& operand, std::string_view result, u64 number) {
    const std::string verdict = lowerCase(result);
    if (verdict == "error" || verdict == "different") {
      operand.match = Match::different;
      operand.note = "rounded by a spreadsheet; the Result column tells them apart";
    } else if (verdict != "pass" && operand.target.text != "0") {
      throw Refusal(fmt::format("in row {} a spreadsheet has turned a checksum into the number {}", number,
                                operand.target.text),
                    "use the file as msprobe wrote it, or import the MD5 columns as text");
    }
  }

  // Titles may come before it, and a sheet of notes has none.
  void seekHeader(const Row& cells) {
    const Columns columns = columnsOf(cells);
    const auto found = [](const Columns& each) {
      return std::ranges::count_if(each, [](std::optional<size_t> column) { return column.has_value(); });
    };
    if (found(columns) > found(nearestHeader_)) nearestHeader_ = columns;
    if (!columns[kName] || !columns[kChecksum] || !columns[kBenchChecksum]) return;
    columns_ = columns;
    hasHeader_ = true;
    // A cell after the last checksum shows that the checksum is whole.
    leastCells_ = std::min(cells.size(), *std::max(columns[kChecksum], columns[kBenchChecksum]) + 2);
  }

  void flush() {
    if (operation_.operands.empty()) return;
    rules_.apply(operation_);
    census_.count(operation_);
    (*visit_)(operation_);
    operation_ = {};
    operationBytes_ = 0;
  }

  RowOrder order_;
  Rules rules_;
  const Visitor* visit_;
  ComparisonCensus census_;
  Operation operation_;
  u64 operationBytes_ = 0;
  std::optional<Columns> columns_;
  Columns nearestHeader_;
  size_t leastCells_ = 0;
  bool hasHeader_ = false;
  bool trimmedRows_ = false;
};

class TableTrack : public Track {
 public:
  TableTrack(std::vector<std::string> parts, Place coordinates, std::optional<u32> rank)
      : Track(parts.front(), std::move(coordinates)), parts_(std::move(parts)), rank_(rank) {}

  void read(Survey& survey, const Visitor& visit) const override {
    TableReader reader(rank_, visit);
    for (const std::string& part : parts_) {
      if (!survey.attempt(part, [&] { reader.read(part); })) return;
    }
    reader.finish(survey);
  }

  Context contextOf(const Operation& operation, Survey& /*survey*/) const override {
    return {.pythonStack = framesIn(operation.pythonStack)};
  }

 private:
  std::vector<std::string> parts_;
  std::optional<u32> rank_;
};

}  // namespace

std::unique_ptr<Track> tableTrack(std::vector<std::string> parts, Place place, std::optional<u32> rank) {
  return std::make_unique<TableTrack>(std::move(parts), std::move(place), rank);
}

}  // namespace npusan::compare::msprobe
