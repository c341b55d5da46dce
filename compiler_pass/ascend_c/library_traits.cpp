#include "compiler_pass/ascend_c/library_traits.h"

#include "compiler_pass/ascend_c/names.h"
#include "compiler_pass/ascend_c/signature.h"
#include "compiler_pass/ir/sites.h"

using namespace llvm;

namespace npusan::pass {
namespace {

std::optional<FrameRole> roleOf(const Signature& function) {
  const StringRef owner = function.owner;
  if (is_contained(name::kBareSyncs, function.name) || is_contained(name::kBareLocks, function.name))
    return FrameRole::BareSync;
  if (function.name == name::kSetValue) return FrameRole::ElementStore;
  if (owner == name::kServer || owner.starts_with(name::kService) || function.name == name::kClearWorkspace ||
      function.name == name::kWorkspaceHook)
    return FrameRole::Server;
  return std::nullopt;
}

bool mayHaveRole(const Function& function) {
  return mayMention(function, name::kBareSyncs) || mayMention(function, name::kBareLocks) ||
         mayMention(function, {name::kSetValue, name::kServer, name::kService, name::kClearWorkspace,
                               name::kWorkspaceHook});
}

// A tensor's operator() returns a reference, so the access itself lies in the caller.
void markAccessesThroughResult(Function& accessor) {
  for (User* call : accessor.users()) {
    for (User* user : call->users()) {
      if (getLoadStorePointerOperand(user) == call) rememberTensorApi(*cast<Instruction>(user));
    }
  }
}

}  // namespace

void rememberLibraryTraits(Module& module, const Options& options) {
  for (Function& function : module) {
    const bool global = mentionsClass(function, name::kGlobalTensor);
    const bool onTensor = global || mentionsClass(function, name::kLocalTensor);
    const bool candidate = mayHaveRole(function);
    if (function.isDeclaration() || (!onTensor && !candidate) || !isLibraryFunction(function, options))
      continue;
    const std::optional<Signature> signature = candidate ? signatureOf(function) : std::nullopt;
    const std::optional<FrameRole> role = signature ? roleOf(*signature) : std::nullopt;
    if (role) rememberRole(function, *role);
    // The vendor's auto-sync sees library calls on tensors, except GlobalTensor::SetValue.
    if (!onTensor || (global && role == FrameRole::ElementStore)) continue;
    rememberTensorApi(function);
    if (function.getSubprogram()->getName().starts_with("operator")) markAccessesThroughResult(function);
  }
}

}  // namespace npusan::pass
