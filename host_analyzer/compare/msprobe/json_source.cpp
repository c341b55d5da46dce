#include "host_analyzer/compare/msprobe/json_source.h"

#include <fcntl.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <array>

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/input_error.h"
#include "host_analyzer/compare/msprobe/limits.h"

namespace npusan::compare::msprobe {
namespace {

constexpr unsigned kPythonSyntax = rapidjson::kParseNanAndInfFlag | rapidjson::kParseNumbersAsStringsFlag;

// RapidJSON's handler. Numbers arrive as strings.
class TreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TreeBuilder> {
 public:
  bool Null() { return scalar(JsonValue::Kind::Null, ""); }
  bool Bool(bool value) { return scalar(JsonValue::Kind::Scalar, value ? "True" : "False"); }
  bool String(const char* text, size_t size, bool /*copy*/) {
    return scalar(JsonValue::Kind::Scalar, {text, size});
  }
  bool Key(const char* text, size_t size, bool /*copy*/) { return key_.assign(text, size), true; }
  bool StartObject() { return open(JsonValue::Kind::Object); }
  bool StartArray() { return open(JsonValue::Kind::Array); }
  bool EndObject(size_t /*members*/) { return close(); }
  bool EndArray(size_t /*items*/) { return close(); }

  JsonValue root;
  std::string_view section;
  std::function<void()> onMemberBegin;
  std::function<void(const JsonValue&)> onMember;

 private:
  bool isStreamed() const {
    return onMember && open_.size() == (section.empty() ? 1 : 2) && open_.back()->key == section &&
           open_.back()->kind == JsonValue::Kind::Object;
  }

  bool open(JsonValue::Kind kind) {
    requireRoomToNest(open_.size());
    requireEntryFits(++values_, 0);
    if (isStreamed()) onMemberBegin();
    JsonValue& value = open_.empty() ? root : open_.back()->items.emplace_back();
    value.kind = kind;
    value.key = std::exchange(key_, {});
    // Spares a tensor's members from being moved as they are added.
    constexpr size_t kTensorMembers = 10;
    constexpr u64 kOrdinaryValues = 10'000;
    if (kind == JsonValue::Kind::Object && values_ < kOrdinaryValues) value.items.reserve(kTensorMembers);
    open_.push_back(&value);
    return true;
  }

  bool close() {
    open_.pop_back();
    if (isStreamed()) {
      onMember(open_.back()->items.back());
      open_.back()->items.clear();
      values_ = 0;
    }
    return true;
  }

  bool scalar(JsonValue::Kind kind, std::string_view text) {
    open(kind);
    open_.back()->text = text;
    return close();
  }

  std::vector<JsonValue*> open_;
  std::string key_;
  u64 values_ = 0;
};

template <unsigned kFlags, class Stream>
JsonValue parse(Stream& stream, TreeBuilder& builder) {
  const rapidjson::ParseResult result =
      rapidjson::Reader().Parse < kPythonSyntax | kFlags > (stream, builder);
  if (!result.IsError()) return std::move(builder.root);
  if (stream.Peek() == '\0') {
    throw Refusal(fmt::format("the JSON is truncated: it ends at byte {}", stream.Tell()),
                  "copy the file again, or dump again and let the job end");
  }
  throw Refusal(fmt::format("the JSON is invalid at byte {}: {}", result.Offset(),
                            rapidjson::GetParseError_En(result.Code())));
}

}  // namespace

// RapidJSON's input stream, with a position that can be set.
class JsonFile::Bytes {
 public:
  using Ch = char;

  explicit Bytes(const std::string& path) : path_(path), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (file_.get() < 0) failWithErrno("cannot read " + path);
  }

  void rewind() {
    seek(0);
    const std::string_view start(next_, end_);
    seek(start.size() - requireUtf8(path_, start).size());
  }
  void seek(u64 offset) {
    beginEntry(offset);
    if (offset < start_ || offset - start_ >= static_cast<u64>(end_ - buffer_.data())) return fill(offset);
    next_ = buffer_.data() + (offset - start_);
  }
  void beginEntry(u64 offset) { entry_ = offset; }

  char Peek() const { return *next_; }
  char Take() {
    const char byte = *next_;
    if (++next_ >= end_) fill(start_ + (end_ - buffer_.data()));
    return byte;
  }
  size_t Tell() const { return start_ + (next_ - buffer_.data()); }

  // The parser names these, and calls them only when it parses in place.
  char* PutBegin() { std::abort(); }
  void Put(char /*byte*/) { std::abort(); }
  size_t PutEnd(char* /*begin*/) { std::abort(); }

 private:
  void fill(u64 offset) {
    requireEntryFits(0, offset - entry_);
    const ssize_t got = TEMP_FAILURE_RETRY(
        pread(file_.get(), buffer_.data(), buffer_.size() - 1, static_cast<off_t>(offset)));
    if (got < 0) failWithErrno("cannot read " + path_);
    start_ = offset;
    next_ = buffer_.data();
    end_ = next_ + got;
    buffer_[got] = '\0';
  }

  std::string path_;
  FileDescriptor file_;
  std::array<char, 16 << 10> buffer_{};
  const char* next_ = buffer_.data();
  const char* end_ = next_;
  u64 start_ = 0;  // of the buffer in the file
  u64 entry_ = 0;
};

const JsonValue& JsonValue::operator[](std::string_view name) const {
  static const JsonValue null;
  const auto member = std::ranges::find(items, name, &JsonValue::key);
  return member == items.end() ? null : *member;
}

bool JsonValue::has(std::string_view name) const { return !(*this)[name].key.empty(); }

std::string JsonValue::summary() const {
  if (kind == Kind::Null) return "None";
  if (kind == Kind::Scalar) return text;
  std::string list = "[";
  for (const JsonValue& item : items) {
    if (&item != &items.front()) list += ", ";
    list += item.summary();
  }
  return list += ']';
}

JsonValue parseJson(const std::string& text) {
  rapidjson::StringStream stream(text.c_str());
  TreeBuilder builder;
  return parse<0>(stream, builder);
}

JsonFile::JsonFile(const std::string& path) : bytes_(std::make_unique<Bytes>(path)) {}

JsonFile::~JsonFile() = default;

JsonValue JsonFile::stream(std::string_view section, const MemberVisitor& visit) {
  bytes_->rewind();
  u64 offset = 0;
  TreeBuilder builder;
  builder.section = section;
  builder.onMemberBegin = [&] { bytes_->beginEntry(offset = bytes_->Tell() - 1); };
  builder.onMember = [&](const JsonValue& member) { visit(member, offset); };
  return parse<0>(*bytes_, builder);
}

JsonValue JsonFile::objectAt(u64 offset) {
  bytes_->seek(offset);
  TreeBuilder builder;
  return parse<rapidjson::kParseStopWhenDoneFlag>(*bytes_, builder);
}

}  // namespace npusan::compare::msprobe
