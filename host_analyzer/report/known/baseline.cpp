#include "host_analyzer/report/known/baseline.h"

#include <sstream>

#include "host_analyzer/base/input_error.h"
#include "host_analyzer/report/json.h"

namespace npusan {
namespace {

// A parsed report that remembers where its members, and the items of those, start.
class Document {
 public:
  Document(const std::string& file, std::string_view text) : file_(file), text_(text) {
    std::istringstream stream{std::string(text)};
    std::string member;
    const auto note = [&](int depth, Json::parse_event_t event, const Json& parsed) {
      using enum Json::parse_event_t;
      const size_t offset = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
      if (depth > kMaxDepth) failAt(offset, "this is nested too deeply to be a report");
      if (depth == 1 && event == key) starts_[member = parsed.get<std::string>()] = {offset};
      if (depth == 2 && (event == object_start || event == array_start || event == value))
        starts_[member].push_back(offset);
      return true;
    };
    try {
      root = Json::parse(stream, note);
    } catch (const Json::exception& error) {
      // The library's own id and position come before the first colon.
      const std::string_view cause = error.what();
      failAt(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in),
             fmt::format("not JSON{:.200}", cause.substr(std::min(cause.find(':'), cause.size()))));
    }
  }

  // Item 0 is the member itself.
  [[noreturn]] void fail(const std::string& member, size_t item, std::string_view cause) const {
    failAt(starts_.contains(member) ? starts_.at(member).at(item) : 0, cause);
  }

  Json root;

 private:
  static constexpr int kMaxDepth = 32;

  // `offset` is just after the character meant.
  [[noreturn]] void failAt(size_t offset, std::string_view cause) const {
    throw InputError(file_, 1 + std::ranges::count(text_.substr(0, std::max<size_t>(offset, 1) - 1), '\n'),
                     cause);
  }

  std::string_view file_;
  std::string_view text_;
  std::map<std::string, std::vector<size_t>> starts_;
};

bool isFingerprint(const Json& value) {
  constexpr size_t kDigits = 16;
  const auto* text = value.get_ptr<const std::string*>();
  return text != nullptr && text->size() == kDigits &&
         text->find_first_not_of("0123456789abcdef") == text->npos;
}

}  // namespace

void Baseline::add(const std::string& file, std::string_view text) {
  const Document document(file, requireUtf8(file, text));
  const Json& report = document.root;
  if (!report.contains("findings"))
    document.fail("findings", 0,
                  "there is no \"findings\" list; a baseline is what --report json:FILE writes");
  if (report.contains("schema") && report["schema"] != 1)
    document.fail(
        "schema", 0,
        fmt::format("\"schema\" is {:.40}, and this version of npusan reads 1", report["schema"].dump()));
  // A report that was itself made with a baseline keeps the older findings apart.
  for (const std::string list : {"findings", "baselined"}) {
    if (!report.contains(list)) continue;
    if (!report[list].is_array()) document.fail(list, 0, fmt::format("\"{}\" is not a list", list));
    size_t item = 0;
    for (const Json& finding : report[list]) {
      ++item;
      if (!finding.contains("fingerprint") || !isFingerprint(finding["fingerprint"]))
        document.fail(list, item, "this finding has no \"fingerprint\" of 16 hexadecimal digits");
      ++known_[finding["fingerprint"].get<std::string>()];
    }
  }
}

}  // namespace npusan
