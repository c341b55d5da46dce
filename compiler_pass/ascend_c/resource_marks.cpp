#include "compiler_pass/ascend_c/resource_marks.h"

#include <llvm/IR/InstIterator.h>

#include <map>

#include "compiler_pass/ascend_c/names.h"
#include "compiler_pass/ascend_c/signature.h"
#include "compiler_pass/ascend_c/tensor_marks.h"
#include "compiler_pass/ir/sites.h"
#include "compiler_pass/marks/type_names.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// The name of the member that this is the address of, or an empty string.
StringRef memberAt(const Value* address) {
  const auto* member = dyn_cast<GetElementPtrInst>(address);
  return member != nullptr && member->getNumIndices() == 2 && member->getSourceElementType()->isStructTy()
             ? member->getName().rtrim("0123456789")
             : "";
}

// Where the buffers of a TQue, TBuf or TQueBind lie. GM stands for a place that is not known.
u32 positionOfBuffers(StringRef type) {
  const SmallVector<std::string> arguments = templateArgumentsOf(type);
  if (isInstanceOf(type, name::kPlainQueue) || isInstanceOf(type, name::kPlainBuffer))
    return numberIn(arguments[0]).value_or(0);
  if (!isInstanceOf(type, name::kQueue) || arguments.size() < 2) return 0;
  const u32 destination = numberIn(arguments[1]).value_or(0);
  const bool leaves =
      destination == name::valueOfPosition("GM") || destination == name::valueOfPosition("CO2");
  return leaves ? numberIn(arguments[0]).value_or(0) : destination;
}

class ResourceMarker {
 public:
  void learnMembers(const Function& function) {
    for (const Instruction& instruction : instructions(function)) {
      const StringRef member = memberAt(&instruction);
      if (!is_contained({name::kPoolStart, name::kPoolBytes, name::kBufferList}, member)) continue;
      places_[{cast<GetElementPtrInst>(instruction).getSourceElementType(), member}] =
          cast<ConstantInt>(instruction.getOperand(2))->getZExtValue();
    }
  }

  void markStores(Function& function, const Signature& signature) const {
    const bool inits = signature.name == name::kInitBuffer && signature.arguments.size() > 1;
    for (BasicBlock& block : function) {
      Value* address = nullptr;
      for (Instruction& instruction : make_early_inc_range(block)) {
        auto* store = dyn_cast<StoreInst>(&instruction);
        const StringRef member = store != nullptr ? memberAt(store->getPointerOperand()) : "";
        if (member.empty()) continue;
        auto* place = cast<GetElementPtrInst>(store->getPointerOperand());
        const bool ofBuffer = place->getSourceElementType()->getStructName().contains(name::kBuffer);
        if (ofBuffer && member == name::kBufferAddress) {
          address = store->getValueOperand();
        } else if (ofBuffer && member == name::kBufferBytes && address != nullptr) {
          TensorMarker(store, *store)
              .buffer(place->getPointerOperand(), inits ? positionOfBuffers(signature.arguments[1]) : 0,
                      address, store->getValueOperand());
        } else if (inits && member == name::kBufferCount) {
          markBufferCount(*store, *place);
        } else if (inits && member == name::kPoolTop) {
          markPoolTop(*store, *place);
        }
      }
    }
  }

 private:
  std::optional<unsigned> placeOfSibling(const GetElementPtrInst& member, StringRef name) const {
    const auto known = places_.find({member.getSourceElementType(), name});
    return known != places_.end() ? std::optional(known->second) : std::nullopt;
  }

  void markBufferCount(StoreInst& store, const GetElementPtrInst& member) const {
    const std::optional<unsigned> list = placeOfSibling(member, name::kBufferList);
    const auto* array =
        list ? dyn_cast<ArrayType>(member.getSourceElementType()->getStructElementType(*list)) : nullptr;
    if (array == nullptr) return;
    TensorMarker(&store, store)
        .rule(Rule::BufferCount, store.getValueOperand(),
              ConstantInt::get(llvm::Type::getInt64Ty(store.getContext()), array->getNumElements()));
  }

  void markPoolTop(StoreInst& store, GetElementPtrInst& member) const {
    const std::optional<unsigned> start = placeOfSibling(member, name::kPoolStart);
    const std::optional<unsigned> bytes = placeOfSibling(member, name::kPoolBytes);
    if (!start || !bytes) return;
    IRBuilder<> builder(&store);
    const auto read = [&](unsigned place) {
      LoadInst* load = builder.CreateLoad(
          store.getValueOperand()->getType(),
          builder.CreateStructGEP(member.getSourceElementType(), member.getPointerOperand(), place));
      load->setNoSanitizeMetadata();
      return load;
    };
    Value* used = builder.CreateSub(store.getValueOperand(), read(*start));
    Value* size = read(*bytes);
    TensorMarker(&store, store).rule(Rule::PoolSize, used, size);
  }

  std::map<std::pair<const llvm::Type*, StringRef>, unsigned> places_;
};

void markEventIds(Function& function) {
  for (BasicBlock& block : function) {
    auto* end = dyn_cast<ReturnInst>(block.getTerminator());
    if (end == nullptr || end->getReturnValue() == nullptr) continue;
    Value* id = end->getReturnValue();
    if (id->getType()->isIntegerTy())
      TensorMarker(end, *end).rule(Rule::EventId, id, ConstantInt::get(id->getType(), kEventIds - 1));
  }
}

void markScratch(Function& function, const Signature& signature, const Options& options) {
  const bool pops = signature.name == name::kPopStackBuffer;
  if (pops ? !isInstanceOf(signature.arguments.front(), name::kLocalTensor) : function.arg_size() != 2)
    return;
  for (User* user : function.users()) {
    auto* call = dyn_cast<CallInst>(user);
    if (call == nullptr || !call->getDebugLoc()) continue;
    TensorMarker after(call->getNextNode(), *call);
    if (!isLibraryFunction(*call->getFunction(), options)) {
      if (pops) after.localOrigin(call->getArgOperand(0));
    } else if (pops) {
      after.scratch(call->getArgOperand(0));
    } else {
      after.scratch(call->getArgOperand(0), call->getArgOperand(1));
    }
  }
}

}  // namespace

void markLibraryResources(Module& module, const Options& options) {
  if (!tensorOfUnknownLayout(module).empty()) return;
  std::vector<std::pair<Function*, Signature>> functions;
  ResourceMarker marker;
  for (Function& function : module) {
    if (function.isDeclaration() ||
        !mayMention(function, {name::kPipe, name::kPlainBuffer, name::kPlainQueue, name::kPopStackBuffer,
                               name::kFixedScratch}) ||
        !isLibraryFunction(function, options))
      continue;
    std::optional<Signature> signature = signatureOf(function);
    if (!signature) continue;
    marker.learnMembers(function);
    functions.emplace_back(&function, std::move(*signature));
  }
  for (const auto& [function, signature] : functions) {
    marker.markStores(*function, signature);
    if (signature.owner == name::kPipe && is_contained(name::kEventSources, signature.name))
      markEventIds(*function);
    if (function->arg_size() > 0 &&
        is_contained({name::kPopStackBuffer, name::kFixedScratch}, signature.name))
      markScratch(*function, signature, options);
  }
}

}  // namespace npusan::pass
