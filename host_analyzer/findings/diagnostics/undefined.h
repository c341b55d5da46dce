// Uses of values that nothing has given.
#pragma once

#include "host_analyzer/base/memory_object.h"
#include "host_analyzer/base/mode.h"
#include "host_analyzer/findings/verdict.h"
#include "recorder/records/scalar.h"

namespace npusan::fault {

// LeftOver is what a queue's buffer held when it was allocated again. Padding is that of an allocation.
enum class Undefinedness : u8 { NeverWritten, LeftOver, Padding, UnsetRegister };

// Why some bytes are undefined.
struct UndefinedOrigin {
  Undefinedness cause = Undefinedness::NeverWritten;
  Register unset = Register::Inert;
  std::optional<FindingSite> firstRead;  // if the bytes were made from others
  std::string kernel;                    // of that read
  std::string tensor;                    // that it read, if a framework has allocated it
  StackId tensorMadeAt = kNoStack;
};

struct UndefinedRead {
  static constexpr Kind kKind = Kind::UninitializedRead;
  FindingSite site;
  Mode mode;
  const MemoryObject& object;
  Range shown;      // the whole operand if none of it is defined
  Range undefined;  // its first such stretch
  const UndefinedOrigin& origin;
  bool strict = false;
};
Finding describe(const UndefinedRead& fault);

struct UndefinedDownload {
  static constexpr Kind kKind = Kind::UninitializedRead;
  FindingSite site;
  const MemoryObject& allocation;
  Range undefined;
  const UndefinedOrigin& origin;
  bool strict;
};
Finding describe(const UndefinedDownload& fault);

struct UnsetRegisterRead {
  static constexpr Kind kKind = Kind::UninitializedRead;
  FindingSite site;
  Register name;
};
Finding describe(const UnsetRegisterRead& fault);

struct UnsetScalar {
  static constexpr Kind kKind = Kind::UninitializedRead;
  FindingSite site;
  ValueUse use;
  StackId source;             // a declaration or a division, if it is known
  std::string_view variable;  // empty for a division
};
Finding describe(const UnsetScalar& fault);

}  // namespace npusan::fault
