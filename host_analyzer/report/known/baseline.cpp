#include "host_analyzer/report/known/baseline.h"

#include <nlohmann/json.hpp>
#include <sstream>

#include "host_analyzer/base/input_error.h"
#include "recorder/base/names.h"

namespace npusan {
namespace {

using StoredJson = nlohmann::ordered_json;

// A parsed report that remembers where its members, and the items of those, start.
class StoredReport {
 public:
  struct Member {
    size_t offset;
    std::vector<std::pair<size_t, StoredJson>> items;
  };

  StoredReport(const std::string& file, std::string_view text) : file_(file), text_(text) {
    std::istringstream stream{std::string(text)};
    const auto position = [&stream]() -> size_t {
      return stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    };
    Member* member = &members[""];
    std::map<int, size_t> keysByDepth;
    const auto note = [&](int depth, StoredJson::parse_event_t event, const StoredJson& parsed) {
      using enum StoredJson::parse_event_t;
      if (depth > kMaxDepth) failAt(position(), "this is nested too deeply to be a report");
      if (event == object_start) keysByDepth[depth + 1] = 0;
      if (event == key && ++keysByDepth[depth] > kMaxKeys)
        failAt(position(), "this has too many keys to be a report");
      if (depth == 1 && event == key) member = &(members[parsed.get<std::string>()] = {position()});
      if (depth != 2 || event == key) return true;
      if (event != object_end && event != array_end) member->items.emplace_back(position(), nullptr);
      if (event == object_start || event == array_start) return true;
      // Items are kept out of their list, which the parser would search again after each.
      member->items.back().second = parsed;
      return false;
    };
    try {
      root = StoredJson::parse(stream, note);
    } catch (const StoredJson::exception& error) {
      // The library's own id and position come before the first colon.
      const std::string_view cause = error.what();
      failAt(position(),
             fmt::format("not JSON{:.200}", cause.substr(std::min(cause.find(':'), cause.size()))));
    }
  }

  // `offset` is just after the character meant.
  [[noreturn]] void failAt(size_t offset, std::string_view cause) const {
    throw InputError(file_, 1 + std::ranges::count(text_.substr(0, std::max<size_t>(offset, 1) - 1), '\n'),
                     cause);
  }

  StoredJson root;
  std::map<std::string, Member> members;

 private:
  static constexpr int kMaxDepth = 32;
  static constexpr size_t kMaxKeys = 10'000;  // of one object, which the parser searches for each new one

  std::string_view file_;
  std::string_view text_;
};

bool isFingerprint(const StoredJson& value) {
  constexpr size_t kDigits = 16;
  const auto* text = value.get_ptr<const std::string*>();
  return text != nullptr && text->size() == kDigits &&
         text->find_first_not_of("0123456789abcdef") == text->npos;
}

template <class Value>
Value required(const std::optional<Value>& value, const char* field) {
  if (!value)
    throw std::invalid_argument(fmt::format("this finding's \"{}\" is not as npusan wrote it", field));
  return *value;
}

std::string storedText(const StoredJson& object, const char* field, const char* absent = "") {
  if (!object.contains(field)) return absent;
  return required(object[field].is_string() ? std::optional(object[field].get<std::string>()) : std::nullopt,
                  field);
}

// Some tools write every number with a point or an exponent.
i64 storedNumber(const StoredJson& object, const char* field) {
  constexpr i64 kLimit = 2 * Region::kFar;
  if (!object.contains(field)) return 0;
  const StoredJson& value = object[field];
  if (value.is_number_integer()) return std::clamp(value.get<i64>(), -kLimit, kLimit);
  const double number =
      required(value.is_number() ? std::optional(value.get<double>()) : std::nullopt, field);
  return static_cast<i64>(std::clamp<double>(number, -kLimit, kLimit));
}

Range storedRange(const StoredJson& object) {
  const i64 address = storedNumber(object, "address");
  return {address, address + storedNumber(object, "size")};
}

// A finding without an "identity" shows in its other fields what its first occurrence was.
Identity identityFromFields(const StoredJson& stored) {
  const std::vector<Kind> kinds = allKinds();
  const auto kind =
      std::ranges::find(kinds, storedText(stored, "kind"), [](Kind each) { return infoOf(each).name; });
  if (kind == kinds.end() || !stored.contains("sites")) return {};
  Finding finding{*kind};
  for (const StoredJson& site : stored["sites"])
    finding.sites.push_back(
        {.access = storedText(site, "access"), .instruction = storedText(site, "instruction")});
  for (unsigned space = 0; space < kEnumSize<Space>; ++space) {
    if (nameOf(static_cast<Space>(space)) == storedText(stored, "space"))
      finding.space = static_cast<Space>(space);
  }
  // Pinned host memory has no space and no stored bytes, and so reads as far outside its buffer.
  finding.bytes = storedRange(stored);
  if (stored.contains("buffer")) finding.buffer = {.bounds = storedRange(stored["buffer"])};
  static const Stacks kNone;
  return identityOf(finding, kNone);
}

// Throws std::invalid_argument.
KnownFault faultOf(const StoredJson& stored) {
  if (!stored.contains("fingerprint") || !isFingerprint(stored["fingerprint"]))
    throw std::invalid_argument("this finding has no \"fingerprint\" of 16 hexadecimal digits");
  if (stored.contains("identity"))
    return {required(parseIdentity(storedText(stored, "identity")), "identity")};
  Identity identity = identityFromFields(stored);
  identity.fingerprint = std::stoull(storedText(stored, "fingerprint"), nullptr, 16);
  identity.severity = required(parseSeverity(storedText(stored, "severity", "error")), "severity");
  return {identity, static_cast<u64>(std::max<i64>(storedNumber(stored, "count"), 1))};
}

}  // namespace

void Baseline::add(const std::string& file, std::string_view text) {
  const StoredReport report(file, requireUtf8(file, text));
  const StoredJson& root = report.root;
  if (!root.contains("findings"))
    report.failAt(0, "there is no \"findings\" list; a baseline is what --report json:FILE writes");
  if (root.contains("schema") && root["schema"] != 1)
    report.failAt(
        report.members.at("schema").offset,
        fmt::format("\"schema\" is {:.40}, and this version of npusan reads 1", root["schema"].dump()));
  // A report that was itself made with a baseline keeps the older findings apart.
  for (const std::string list : {"findings", "baselined"}) {
    if (!root.contains(list)) continue;
    const StoredReport::Member& member = report.members.at(list);
    if (!root[list].is_array()) report.failAt(member.offset, fmt::format("\"{}\" is not a list", list));
    for (const auto& [offset, finding] : member.items) {
      try {
        faults_.push_back(faultOf(finding));
        for (const StoredJson& race : finding.value("folded", StoredJson::array()))
          faults_.push_back(faultOf(race));
      } catch (const std::invalid_argument& error) {
        report.failAt(offset, error.what());
      }
    }
  }
}

std::vector<bool> Baseline::covers(const Verdict& verdict) const {
  std::vector<bool> covered;
  for (const std::optional<size_t>& fault : matchFaults(faults_, verdict))
    covered.push_back(fault.has_value());
  return covered;
}

}  // namespace npusan
