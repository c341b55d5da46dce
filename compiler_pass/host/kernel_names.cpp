#include "compiler_pass/host/kernel_names.h"

#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/demangler.h"

using namespace llvm;

namespace npusan::pass {

std::string portableNameOf(const Function& kernel) {
  const Demangler demangler(kernel.getName().str());
  return demangler.understood() ? demangler.whole() : kernel.getName().str();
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
