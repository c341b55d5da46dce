// The parts of a function's name, as its source spells them.
#pragma once

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Function.h>

#include <string>

namespace npusan::pass {

class Demangler {
 public:
  explicit Demangler(std::string symbol);

  // The others may be called only if this holds.
  bool understood() const { return understood_; }
  bool isConstructorOrDestructor() const { return parts_.isCtorOrDtor(); }
  std::string whole() const;
  std::string scope() const;
  std::string baseName() const;
  std::string parameters() const;

 private:
  std::string symbol_;  // which parts_ goes on reading
  llvm::ItaniumPartialDemangler parts_;
  bool understood_;
};

// Without the suffix of a side.
std::string symbolOf(const llvm::Function& function);

// Without its scope, template arguments and parameters. The symbol itself if it cannot be read.
std::string sourceNameOf(const llvm::Function& function);

// How __gm__ shows in a symbol, mangled or not. A Demangler leaves it out.
constexpr llvm::StringLiteral kGmQualifier = "CLgeneric";

std::string replaceAll(std::string text, llvm::StringRef old, llvm::StringRef replacement);

}  // namespace npusan::pass
