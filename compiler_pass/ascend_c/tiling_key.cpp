#include "compiler_pass/ascend_c/tiling_key.h"

#include "compiler_pass/ascend_c/names.h"
#include "compiler_pass/ir/sites.h"

using namespace llvm;

namespace npusan::pass {
namespace {

GlobalVariable* unsetTilingKey(Module& module) {
  GlobalVariable* key = module.getNamedGlobal(name::kTilingKeyVariable);
  return key != nullptr && key->hasInitializer() && key->getInitializer()->isNullValue() ? key : nullptr;
}

}  // namespace

Gap missingTilingKey(StringRef place) {
  return {(place + " tests the tiling key, but none was given, so only key 0 was checked; compile with -D" +
           name::kTilingKeyMacro + "=KEY, once for each key")
              .str()};
}

void shareTilingKey(Module& module) {
  GlobalVariable* key = unsetTilingKey(module);
  if (key != nullptr && key->hasExternalLinkage()) key->setLinkage(GlobalValue::WeakAnyLinkage);
}

void watchTilingKey(Module& module, const Options& options) {
  GlobalVariable* key = unsetTilingKey(module);
  if (key == nullptr) return;
  if (any_of(key->users(), [key](const User* user) {
        return isa<StoreInst>(user) && getLoadStorePointerOperand(user) == key;
      }))
    return;
  for (User* user : key->users()) {
    if (auto* use = dyn_cast<Instruction>(user); use != nullptr && !isa<PHINode>(use))
      noteGapBefore(*use, missingTilingKey(placeOf(*use, options)));
  }
}

}  // namespace npusan::pass
