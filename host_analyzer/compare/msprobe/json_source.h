// JSON as Python writes it, NaN and Infinity included, read one member at a time.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan::compare::msprobe {

struct JsonValue {
  enum class Kind : u8 { Null, Scalar, Array, Object };

  // A null value if there is no such member.
  const JsonValue& operator[](std::string_view name) const;
  bool has(std::string_view name) const;
  // On one line and without quotes, as in [2, 3].
  std::string summary() const;

  Kind kind = Kind::Null;
  std::string key;
  std::string text;  // a number stays as it was written
  std::vector<JsonValue> items;
};

// Everything here throws Refusal for what is not JSON.
JsonValue parseJson(const std::string& text);

class JsonFile {
 public:
  // `offset` is where the member starts, if it is an object.
  using MemberVisitor = std::function<void(const JsonValue& member, u64 offset)>;

  explicit JsonFile(const std::string& path);
  ~JsonFile();

  // Visits the members of the object named `section`, or if that is empty of the outermost one, and
  // forgets each. Returns the rest of the file.
  JsonValue stream(std::string_view section, const MemberVisitor& visit);
  JsonValue objectAt(u64 offset);

 private:
  class Bytes;
  std::unique_ptr<Bytes> bytes_;
};

}  // namespace npusan::compare::msprobe
