// What a mangled name says about a function. With opaque pointers, nothing else in the IR tells a
// reference to a tensor from any other.
#pragma once

#include <llvm/IR/Function.h>

#include <optional>
#include <string>

namespace npusan::pass {

struct Signature {
  std::string owner;  // its class, without namespace or template arguments
  llvm::SmallVector<std::string> ownerArguments;
  std::string name;
  // The types of the IR arguments. Empty for `this`, a returned object, and those that cannot be matched up.
  llvm::SmallVector<std::string> arguments;
  std::optional<unsigned> self;  // the argument that is `this`
};

// A quick test that spares most functions from being demangled: whether any of these words is in its name.
bool mayMention(const llvm::Function& function, llvm::ArrayRef<llvm::StringRef> words);

// Whether that class is the function's own, or in the type of a parameter or template argument.
bool mentionsClass(const llvm::Function& function, llvm::StringRef name);

// Nothing unless the function is in namespace AscendC.
std::optional<Signature> signatureOf(const llvm::Function& function);

// Whether `type` is an instance of that class template of AscendC, or a reference to one.
bool isInstanceOf(llvm::StringRef type, llvm::StringRef name);

}  // namespace npusan::pass
