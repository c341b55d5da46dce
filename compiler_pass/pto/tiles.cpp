#include "compiler_pass/pto/tiles.h"

#include <llvm/IR/InstIterator.h>

#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/demangler.h"
#include "compiler_pass/ir/gaps.h"
#include "compiler_pass/marks/marks.h"
#include "compiler_pass/marks/type_names.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// A template whose arguments are a location, an element type, and then the factors of its element count.
struct TileClass {
  StringLiteral name;
  StringLiteral mangled;  // how the symbols of its methods go on
  unsigned factors;
};
constexpr TileClass kTileClasses[] = {{"pto::Tile", "3pto4TileI", 2}, {"pto::ConvTile", "3pto8ConvTileI", 1}};
constexpr StringLiteral kMangledNamespace = "3pto";
constexpr StringLiteral kGivesPointer = "data";
constexpr StringLiteral kTakesAddress = "assignData";

// Without what says that it is a nested name, or a const method.
StringRef nestedNameOf(const Function& function) {
  StringRef name = function.getName();
  return name.consume_front("_ZNK") || name.consume_front("_ZN") ? name : "";
}

Gap tileMiss(const Twine& what) {
  return {("the PTO library " + what + ", so tiles were not held to their bounds; use a version of it that " +
           "npusan knows")
              .str()};
}

bool isTilePointer(const Value& value) {
  return value.getType()->isPointerTy() && isOnChip(value.getType()->getPointerAddressSpace());
}

// Elements that are no plain numbers are structs of one byte, unless the module says otherwise.
u64 bytesOfTileElement(const Module& module, StringRef type) {
  if (const u64 bytes = bytesOfElement(type)) return bytes;
  StructType* layout = StructType::getTypeByName(module.getContext(), ("struct." + type).str());
  return layout != nullptr && layout->isSized() ? module.getDataLayout().getTypeAllocSize(layout) : 1;
}

std::optional<u64> bytesOfTile(const Module& module, StringRef type, const TileClass& tileClass) {
  const SmallVector<std::string> arguments = templateArgumentsOf(type);
  if (arguments.size() < 2 + tileClass.factors || numberIn(arguments[1])) return std::nullopt;
  u64 bytes = bytesOfTileElement(module, arguments[1]);
  for (const StringRef factor : ArrayRef(arguments).slice(2, tileClass.factors)) {
    if (factor.starts_with("(") || !numberIn(factor)) return std::nullopt;
    bytes *= *numberIn(factor);
  }
  return bytes;
}

void tagTilePointer(Instruction& pointer, u64 bytes) {
  if (!isTilePointer(pointer)) return;
  IRBuilder<> builder(pointer.getNextNode());
  CallInst* tagged = addTag(builder, Tag::Tile, pointer.getType(), {&pointer, builder.getInt64(bytes)});
  pointer.replaceUsesWithIf(tagged, [tagged](const Use& use) { return use.getUser() != tagged; });
}

void markTileOrigin(Function& method, u64 bytes) {
  Argument* pointer = method.getArg(method.arg_size() - 1);
  if (!isTilePointer(*pointer)) return;
  IRBuilder<> builder(method.back().getTerminator());
  addMark(builder, "tile_origin",
          {builder.getInt32(pointer->getType()->getPointerAddressSpace()),
           builder.CreatePtrToInt(pointer, builder.getInt64Ty()), builder.getInt64(bytes)});
}

// True if it is the method that gives out the pointer.
bool markTileMethod(Function& method, const TileClass& tileClass) {
  const Demangler demangler(method.getName().str());
  const std::optional<u64> bytes =
      demangler.understood() ? bytesOfTile(*method.getParent(), demangler.scope(), tileClass) : std::nullopt;
  if (!bytes) {
    noteGapBefore(*method.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(),
                  tileMiss("has other template parameters for " + tileClass.name));
    return true;
  }
  const std::string name = demangler.baseName();
  if (name == kTakesAddress) {
    markTileOrigin(method, *bytes);
    return false;
  }
  // Such as SetValue, which reads the member itself.
  for (Instruction& instruction : instructions(method)) {
    if (isa<LoadInst>(instruction) && !isa<AllocaInst>(instruction.getOperand(0)))
      tagTilePointer(instruction, *bytes);
  }
  if (name != kGivesPointer) return false;
  // It returns a reference to the member.
  for (User* call : method.users()) {
    for (User* user : call->users()) {
      if (auto* load = dyn_cast<LoadInst>(user)) tagTilePointer(*load, *bytes);
    }
  }
  return true;
}

}  // namespace

TileMarker::TileMarker(Module& module) : module_(module) {
  SmallVector<Function*> functions;
  for (Function& function : module) {
    if (!function.isDeclaration() && nestedNameOf(function).starts_with(kMangledNamespace))
      functions.push_back(&function);
  }
  bool givesPointers = false;
  bool movesTiles = false;
  for (Function* function : functions) {
    libraryFunctions_.insert(function->getSubprogram());
    for (const TileClass& tileClass : kTileClasses) {
      if (nestedNameOf(*function).starts_with(tileClass.mangled))
        givesPointers |= markTileMethod(*function, tileClass);
    }
    movesTiles = movesTiles || (function->getName().contains("4TileI") &&
                                any_of(instructions(*function), [](const Instruction& instruction) {
                                  const table::Overload* intrinsic = intrinsicOf(instruction);
                                  return intrinsic != nullptr && intrinsic->row->pipe != Pipe::S;
                                }));
  }
  if (movesTiles && !givesPointers)
    noteGapOnEntry(module, tileMiss("has no " + kTileClasses[0].name + "::" + kGivesPointer));
}

void TileMarker::finish() const {
  for (CallInst* origin : marksOf(module_, "tile_origin")) {
    const DILocation* frame = origin->getDebugLoc();
    while (frame != nullptr && frame->getInlinedAt() != nullptr &&
           libraryFunctions_.contains(frame->getScope()->getSubprogram()))
      frame = frame->getInlinedAt();
    origin->setDebugLoc(frame);
  }
}

}  // namespace npusan::pass
