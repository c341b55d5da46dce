#include "operators/cases/csv_cases.h"

#include <csv.h>

#include "operators/cases/json_values.h"

namespace npusan::op {
namespace {

constexpr StringRef kShapesColumn = "input_shapes";

std::vector<Words> rowsOf(const std::string& file, StringRef text) {
  // Spreadsheets choose the separator by locale.
  const size_t heading = text.find_insensitive(kShapesColumn);
  if (heading == StringRef::npos)
    throw UsageError(fmt::format("{} is not JSON, and has no column {}", file, kShapesColumn.str()));
  const StringRef header = text.substr(text.find_last_of("\r\n", heading) + 1).split('\n').first;
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(&parser, std::ranges::max({',', ';', '\t', '|'}, {},
                                          [header](char each) { return header.count(each); }));
  std::vector<Words> rows(1);
  const auto endCell = [](void* cell, size_t size, void* all) {
    static_cast<std::vector<Words>*>(all)->back().push_back(
        StringRef(static_cast<char*>(cell), size).trim().str());
  };
  const auto endRow = [](int /*terminator*/, void* all) {
    static_cast<std::vector<Words>*>(all)->emplace_back();
  };
  const std::string lines = replaceAll(text, "\r\n", "\n");
  const bool valid = csv_parse(&parser, lines.data(), lines.size(), endCell, endRow, &rows) == lines.size() &&
                     csv_fini(&parser, endCell, endRow, &rows) == 0;
  csv_free(&parser);
  if (!valid) throw UsageError(fmt::format("{}: row {} is not CSV: it has a stray quote", file, rows.size()));
  return rows;
}

// Null if it is none.
llvm::json::Value pythonLiteral(StringRef cell) {
  std::string json;
  const std::string text = replaceAll(cell, "\"", "'");
  bool quoted = true;
  for (const StringRef part : llvm::split(text, '\'')) {
    std::string piece = part.str();
    quoted = !quoted;
    if (quoted) {
      json += stringLiteralOf(piece);
      continue;
    }
    for (const auto& [from, to] : {std::pair{" ", ""},
                                   {"\u00a0", ""},
                                   {"(", "["},
                                   {")", "]"},
                                   {",]", "]"},
                                   {",}", "}"},
                                   {"None", "null"}})
      piece = replaceAll(piece, from, to);
    json += StringRef(piece).lower();
  }
  if (!isShallow(json)) return nullptr;
  return llvm::expectedToOptional(llvm::json::parse(json)).value_or(nullptr);
}

class CsvRow {
 public:
  CsvRow(const Words& header, const Words& cells) : header_(header), cells_(cells) {}

  StringRef cell(StringRef column) const {
    const size_t place =
        llvm::find_if(header_, [column](StringRef name) { return name.equals_insensitive(column); }) -
        header_.begin();
    return place < std::min(header_.size(), cells_.size()) ? StringRef(cells_[place]) : "";
  }

  // False if there are more tensors than ports.
  bool addTensors(const std::string& side, const std::vector<Port>& ports, bool withShapes,
                  std::map<std::string, std::string>& texts) const {
    const llvm::json::Value shapes = pythonLiteral(cell(side + "_shapes"));
    const llvm::json::Value types = pythonLiteral(cell(side + "_dtypes"));
    const llvm::json::Value formats = pythonLiteral(cell(side + "_formats"));
    if (itemsOf(&shapes).size() > ports.size()) return false;
    for (const auto& [place, shape] : llvm::enumerate(itemsOf(&shapes))) {
      Words parts;
      if (place < itemsOf(&types).size() && !shape.getAsNull()) {
        const std::string type = wordsOf(itemsOf(&types)[place]);
        parts.push_back(type.substr(0, type.find(',')));
      }
      if (withShapes) parts.push_back(shapeWordsOf(shape));
      // ND stands for any format that only names the axes.
      const TensorFormat* format =
          place < itemsOf(&formats).size() ? findFormat(wordsOf(itemsOf(&formats)[place])) : nullptr;
      if (withShapes && format != nullptr && !shape.getAsNull() &&
          (!format->plain || (format->rank != 0 && llvm::is_contained(ports[place].formats, format->number))))
        parts.emplace_back(format->name);
      texts[ports[place].name] = llvm::join(parts, ":");
    }
    return true;
  }

 private:
  const Words& header_;
  const Words& cells_;
};

}  // namespace

std::vector<CaseText> readCsvCases(const std::string& file, StringRef text, const Signature& signature) {
  const Definition& definition = signature.definition;
  std::vector<CaseText> cases;
  const Words* header = nullptr;
  const std::vector<Words> rows = rowsOf(file, text);
  for (const auto& [number, cells] : llvm::enumerate(rows)) {
    if (llvm::any_of(cells, [](StringRef cell) { return cell.equals_insensitive(kShapesColumn); }))
      header = &cells;
    if (header == nullptr || header == &cells) continue;
    const CsvRow row(*header, cells);
    const std::string enabled = wordsOf(pythonLiteral(row.cell("is_enabled")));
    if (row.cell(kShapesColumn).empty() || enabled == "0" || enabled == "false") continue;
    CaseText& added =
        cases.emplace_back(fmt::format("{}: row {}", file, number + 1), row.cell("op_name").str(), true);
    if (!row.addTensors("input", definition.inputs, true, added.inputs) ||
        !row.addTensors("output", definition.outputs, !definition.infersShapes, added.outputs))
      added.inputs.clear();
    for (const char* column : {"input_shapes", "input_dtypes", "attributes"}) {
      if (const StringRef cell = row.cell(column);
          !cell.empty() && cell != "None" && pythonLiteral(cell).getAsNull())
        added.flaw = fmt::format("its {} are no Python literal", column);
    }
    if (const llvm::json::Value attributes = pythonLiteral(row.cell("attributes"));
        attributes.getAsObject() != nullptr) {
      for (const auto& [name, value] : *attributes.getAsObject())
        added.attributes[name.str()] = wordsOf(value);
    }
  }
  return cases;
}

}  // namespace npusan::op
