// __gm__ is part of a mangled name on the device, and not on the host. These bridge the two.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

namespace npusan::pass {

// The same in every parse: the demangled signature without __gm__.
std::string portableNameOf(const llvm::Function& kernel);

// So that a file can launch another's kernel, whichever parse each one's host side comes from.
void giveStubsPortableNames(llvm::Module& host);

// Whether a device parse names a host function otherwise than the host's other files will.
bool hostSymbolsShowGm(const llvm::Module& module);

// Whether the module needs one of these functions, given by their symbols or, for templates, by their names.
bool callsAnyOf(const llvm::Module& module, const llvm::StringSet<>& functions);

}  // namespace npusan::pass
