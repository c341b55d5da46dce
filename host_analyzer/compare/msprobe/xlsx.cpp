// An XLSX file is a ZIP archive of XML: a list of sheets, the strings that cells share, and each sheet.
#include <expat.h>
#include <fmt/format.h>
#include <minizip/unzip.h>

#include <deque>
#include <set>

#include "host_analyzer/compare/msprobe/limits.h"
#include "host_analyzer/compare/msprobe/names.h"
#include "host_analyzer/compare/msprobe/table.h"

namespace npusan::compare::msprobe {
namespace {

constexpr size_t kMaxSharedBytes = size_t{1} << 30U;

// The format allows 32,767 characters.
void requireCellFits(size_t bytes) {
  if (bytes > size_t{1} << 20U) throw Refusal("a cell is larger than 1 MiB");
}

// Writers choose their own namespace prefixes.
std::string_view localName(std::string_view name) { return name.substr(name.find(':') + 1); }

class Attributes {
 public:
  explicit Attributes(const char** pairs) : pairs_(pairs) {}

  std::string_view operator[](std::string_view name) const {
    for (const char** pair = pairs_; *pair != nullptr; pair += 2) {
      if (localName(pair[0]) == name) return pair[1];
    }
    return "";
  }

 private:
  const char** pairs_;
};

struct XmlHandler {
  std::function<void(std::string_view element, Attributes)> begin;
  // `text` is what follows the last tag.
  std::function<void(std::string_view element, const std::string& text)> end = [](auto&&...) {};
};

class XmlParser {
 public:
  XmlParser(std::string part, XmlHandler handler) : part_(std::move(part)), handler_(std::move(handler)) {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* name, const char** attributes) {
          guarded(self, [=](XmlParser& parser) {
            requireRoomToNest(parser.depth_++);
            parser.text_.clear();
            parser.bytesSinceTag_ = 0;
            parser.handler_.begin(localName(name), Attributes(attributes));
          });
        },
        [](void* self, const char* name) {
          guarded(self, [=](XmlParser& parser) {
            --parser.depth_;
            parser.handler_.end(localName(name), parser.text_);
          });
        });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
      guarded(self, [=](XmlParser& parser) { requireCellFits(parser.text_.append(text, size).size()); });
    });
  }

  // An empty block ends the document.
  void feed(const char* block, int size) {
    requireCellFits(bytesSinceTag_ += size);  // Expat keeps an unfinished tag or comment whole
    const XML_Status status = XML_Parse(parser_.get(), block, size, size == 0 ? 1 : 0);
    if (failure_) std::rethrow_exception(failure_);
    if (status == XML_STATUS_OK) return;
    throw Refusal(
        fmt::format("its {} is damaged: {}", part_, XML_ErrorString(XML_GetErrorCode(parser_.get()))));
  }

 private:
  // No exception may cross the C library.
  static void guarded(void* self, const std::function<void(XmlParser&)>& action) {
    auto& parser = *static_cast<XmlParser*>(self);
    try {
      if (!parser.failure_) action(parser);
    } catch (...) {
      parser.failure_ = std::current_exception();
      XML_StopParser(parser.parser_.get(), XML_FALSE);
    }
  }

  std::string part_;
  XmlHandler handler_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate(nullptr), XML_ParserFree};
  std::string text_;
  size_t depth_ = 0;
  size_t bytesSinceTag_ = 0;
  std::exception_ptr failure_;
};

class Archive {
 public:
  explicit Archive(const std::string& file) : zip_(unzOpen64(file.c_str()), unzClose) {
    if (!zip_) throw Refusal("it is not an XLSX workbook, or is truncated or encrypted");
  }

  void parse(const std::string& part, XmlHandler handler) {
    constexpr int kAnyLetterCase = 2;
    if (unzLocateFile(zip_.get(), part.c_str(), kAnyLetterCase) != UNZ_OK)
      throw Refusal("it is not a whole XLSX workbook: it has no " + part);
    const Refusal damage(fmt::format("its {} is damaged", part));
    if (unzOpenCurrentFile(zip_.get()) != UNZ_OK) throw Refusal(damage);
    XmlParser parser(part, std::move(handler));
    std::vector<char> block(size_t{64} << 10U);
    for (int got = 1; got > 0; parser.feed(block.data(), got)) {
      got = unzReadCurrentFile(zip_.get(), block.data(), block.size());
      if (got < 0) throw Refusal(damage);
    }
    if (unzCloseCurrentFile(zip_.get()) != UNZ_OK) throw Refusal(damage);
  }

 private:
  std::unique_ptr<void, int (*)(unzFile)> zip_;
};

// A string may be cut into runs. Those in <rPh> are a pronunciation guide.
class RichText {
 public:
  void begin(std::string_view element) { inGuide_ |= element == "rPh"; }
  void end(std::string_view element, const std::string& text) {
    if (element == "rPh") inGuide_ = false;
    if (!inGuide_ && (element == "t" || element == "v")) requireCellFits(text_.append(text).size());
  }
  std::string take() { return std::exchange(text_, {}); }

 private:
  std::string text_;
  bool inGuide_ = false;
};

std::deque<std::string> readSharedStrings(Archive& archive, const std::string& part) {
  std::deque<std::string> strings;
  size_t bytes = 0;
  RichText string;
  archive.parse(part, {[&](std::string_view element, Attributes) { string.begin(element); },
                       [&](std::string_view element, const std::string& text) {
                         string.end(element, text);
                         if (element == "si")
                           bytes += sizeof(std::string) + strings.emplace_back(string.take()).size();
                         if (bytes > kMaxSharedBytes) throw Refusal("its strings take more than 1 GiB");
                       }});
  return strings;
}

// From a reference such as AB12, counting from 0.
std::optional<size_t> columnOf(std::string_view reference) {
  constexpr size_t kLetters = 26;
  constexpr size_t kLongestName = 4;  // one more than the format allows
  size_t column = 0;
  for (const char letter : reference.substr(0, kLongestName)) {
    if (letter >= 'A' && letter <= 'Z') column = column * kLetters + (letter - 'A' + 1);
  }
  return column == 0 ? std::nullopt : std::optional(column - 1);
}

void readSheet(Archive& archive, const std::string& part, const std::deque<std::string>& strings,
               RowSink& sink) {
  Row cells;
  u64 row = 0;
  size_t rowBytes = 0;
  RichText value;
  bool shared = false;
  const auto begin = [&](std::string_view element, Attributes attributes) {
    value.begin(element);
    if (element == "row") row = parseNumber<u64>(attributes["r"]).value_or(row + 1);
    if (element != "c") return;
    // Empty cells are left out.
    cells.resize(std::max(cells.size(), columnOf(attributes["r"]).value_or(0)));
    shared = attributes["t"] == "s";
  };
  const auto end = [&](std::string_view element, const std::string& text) {
    value.end(element, text);
    if (element == "c") {
      std::string& cell = cells.emplace_back(value.take());
      if (shared && !cell.empty()) {
        const size_t index = parseNumber<size_t>(cell).value_or(strings.size());
        if (index >= strings.size()) throw Refusal(fmt::format("row {} refers to a missing string", row));
        cell = strings[index];
      }
      requireRowFits(row, cells.size(), rowBytes += cell.size());
    } else if (element == "row") {
      sink.add(row, cells);
      cells.clear();
      rowBytes = 0;
    }
  };
  sink.beginSheet(true);
  archive.parse(part, {begin, end});
}

}  // namespace

void readXlsx(const std::string& file, RowSink& sink) {
  Archive archive(file);
  std::map<std::string, std::string, std::less<>> worksheets;  // by relationship
  std::string sharedStrings;
  archive.parse("xl/_rels/workbook.xml.rels", {[&](std::string_view /*element*/, Attributes attributes) {
                  const std::string target(attributes["Target"]);
                  const std::string part = target.starts_with('/') ? target.substr(1) : "xl/" + target;
                  if (attributes["Type"].ends_with("/worksheet")) worksheets.emplace(attributes["Id"], part);
                  if (attributes["Type"].ends_with("/sharedStrings")) sharedStrings = part;
                }});
  std::vector<std::string> sheets;
  archive.parse("xl/workbook.xml", {[&](std::string_view element, Attributes attributes) {
                  const auto sheet = worksheets.find(attributes["id"]);
                  if (element == "sheet" && sheet != worksheets.end()) sheets.push_back(sheet->second);
                }});
  const std::deque<std::string> strings =
      sharedStrings.empty() ? std::deque<std::string>() : readSharedStrings(archive, sharedStrings);
  for (std::set<std::string> read; const std::string& sheet : sheets) {
    if (!read.insert(lowerCase(sheet)).second) throw Refusal(fmt::format("it lists {} twice", sheet));
    readSheet(archive, sheet, strings, sink);
  }
}

}  // namespace npusan::compare::msprobe
