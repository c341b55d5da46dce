// Whether the user's copy of Ascend C has the names that npusan goes by.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <optional>

#include "compiler_pass/ir/gaps.h"

namespace npusan::pass {

// What the front end knows about a source file that it has parsed.
class ParsedSource {
 public:
  struct Declaration {
    bool isClass = false;          // and not a struct
    std::optional<int64_t> value;  // of an enumerator
  };

  virtual ~ParsedSource() = default;
  // `header` is relative to the library's root.
  virtual bool includes(llvm::StringRef header) const = 0;
  // Each name must be declared right in the one before: not inherited, and not in an inline namespace.
  virtual std::optional<Declaration> find(llvm::ArrayRef<llvm::StringRef> qualifiedName) const = 0;
};

// `servesMessages` if the source was parsed for a cube core of its own.
std::optional<Gap> firstMissingName(const ParsedSource& source, bool servesMessages);

// `what` completes "the Ascend C library ...".
Gap libraryMiss(const llvm::Twine& what, bool hidesEffects = false);

}  // namespace npusan::pass
