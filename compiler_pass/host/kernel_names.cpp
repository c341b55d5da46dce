#include "compiler_pass/host/kernel_names.h"

#include <llvm/Demangle/Demangle.h>

#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/demangler.h"

using namespace llvm;

namespace npusan::pass {

std::string portableNameOf(const Function& kernel) {
  // LLVM 19 cannot read the mangling of __bf16. A float of 17 bits stands in for it.
  const std::string symbol = replaceAll(kernel.getName().str(), "DF16b", "DF17_");
  if (!Demangler(symbol).understood()) return kernel.getName().str();
  return withoutGm(replaceAll(demangle(symbol), "_Float17", "__bf16"));
}

void giveStubsPortableNames(Module& host) {
  for (Function& stub : make_filter_range(host, isKernel)) {
    if (stub.hasLocalLinkage()) continue;
    stub.setName(portableNameOf(stub));
    if (stub.hasComdat()) stub.setComdat(host.getOrInsertComdat(stub.getName()));
  }
}

bool hostSymbolsShowGm(const Module& module) {
  return any_of(module, [](const Function& function) {
    return !isKernel(function) && !isDeviceFunction(function) && !function.isDiscardableIfUnused() &&
           function.getName().contains(kGmQualifier);
  });
}

bool callsAnyOf(const Module& module, const StringSet<>& functions) {
  return !functions.empty() && any_of(module, [&functions](const Function& function) {
    return function.isDeclaration() &&
           (functions.contains(function.getName()) || functions.contains(sourceNameOf(function)));
  });
}

}  // namespace npusan::pass
